// The search, the filters of a list, and the comparison of any two runs. Python has made every statistic.
// The address holds the state: a list's run is its #fragment, so that the plain list finds it too.
(() => {
  const form = document.querySelector("form.finder");
  if (!form) return;
  const setup = JSON.parse(form.dataset.setup);
  const [answer, found] = ["answer", "found"].map((name) => document.querySelector(`.finder-${name}`));
  const runs = new Map([...form.querySelectorAll("[name=run] [data-format], [name=a] option")].map((run) => [run.value, run]));
  const [FEW, STEP] = [8, 100]; // rows: a pair has few at first, as the grid follows them
  const WIDTH = 160; // characters of a question

  // A page on disk may not fetch a file, but it may run one.
  const requests = {};
  const load = (src) =>
    (requests[src] ??= new Promise((resolve, onerror) => {
      const script = Object.assign(document.createElement("script"), { src, onerror, onload: () => resolve(script.data) });
      document.head.append(script);
    }));

  const loadQuestions = async () => {
    const only = setup.only && new Set(setup.only);
    return (await Promise.all(setup.questions.map(load)))
      .flat()
      .map(([number, dataset, id, href, text, more, gold, right, scored, twin]) => ({ number, dataset, id, href, text, more, gold, right, scored, twin }))
      .filter(({ number, dataset }) => setup.datasets.includes(dataset) && (!only || only.has(number)));
  };

  const loadCells = async (run) => {
    const rows = await load(`answers-${run}.js`);
    return new Map(rows.map(([number, href, verdict, answer, right, scored, statuses]) => [number, { run, href, verdict, answer, right, scored, statuses }]));
  };

  // Text becomes a text node, and so is never read as markup.
  const element = (name, properties, ...parts) => {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...parts.flat().filter((part) => part || part === 0));
    return made;
  };
  const strong = (text) => element("strong", {}, element("bdi", {}, text));
  const sentence = (className, ...parts) => element("p", { className }, ...parts);
  const figure = (number) => number.toLocaleString("en", { maximumFractionDigits: 2 });
  const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
  const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
  const share = ({ right, scored }) => right / scored;

  // A search finds the questions that hold all of its words, in any case.
  const patterns = (search) => (search.match(/\S+/g) ?? []).map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu"));
  const texts = ({ text, more, gold, id }) => [text, more, gold, id];
  const holds = (question, sought) => sought.every((word) => texts(question).some((text) => word.test(text)));

  const excerpt = (text, [word]) => {
    const match = word?.exec(text);
    const start = match?.index > WIDTH / 2 ? text.lastIndexOf(" ", match.index - WIDTH / 3) + 1 || match.index : 0;
    const [from, to] = match ? [match.index, match.index + match[0].length] : [0, 0];
    const end = Math.max(Math.max(start, from - WIDTH / 2) + WIDTH, to);
    const before = text.slice(Math.max(start, from - WIDTH / 2), from);
    const cut = (is) => (is ? "…" : "");
    return [cut(from > before.length), before, match && element("mark", {}, match[0]), text.slice(to, end), cut(end < text.length)];
  };

  const questionCell = (question, href, sought) => {
    const { text, more, gold, id, dataset } = question;
    const elsewhere = sought.length && !sought[0].test(text) && sought[0].test(more);
    const place = `${dataset} / ${id.slice(0, WIDTH / 2)}${setup.counted.includes(dataset) ? "" : " (not in the overall score)"}`;
    const under = (...parts) => element("div", { className: "under" }, element("bdi", {}, ...parts));
    return element(
      "td",
      { className: "wide" },
      element("a", { href }, element("bdi", {}, excerpt(text || id, sought))),
      elsewhere ? under(excerpt(more, sought)) : null,
      under(place, gold && [" · gold: ", ...excerpt(gold, sought)]),
    );
  };

  const address = (question, cell) => (cell.href.startsWith("#") ? question.href.split("#")[0] : "") + cell.href;

  // Two responses in one file open side by side.
  const beside = (href, other) => {
    const [[file, anchor], [otherFile, otherAnchor]] = [href.split("#"), other.split("#")];
    return file === otherFile ? `${file}?with=${otherAnchor}#${anchor}` : href;
  };

  const answerCell = (cell, href, whose) => {
    const [sign, tone] = !cell.scored ? ["?", "plain"] : ({ 1: ["✓", "good"], 0: ["✗", "bad"] }[share(cell)] ?? ["◐", "plain"]);
    const badge = element("span", { className: `badge ${tone}` }, `${sign} ${cell.verdict}`);
    const owner = whose && element("div", { className: "under whose" }, element("bdi", {}, runs.get(cell.run).text));
    return element("td", { className: "wide quarter" }, owner, element("a", { href }, badge, " ", element("bdi", {}, cell.answer)));
  };

  const table = (headings, items, cells) => {
    if (!items.length) return [];
    const body = element("tbody", {});
    const more = element("button", { type: "button" });
    const grow = (rows) => {
      body.append(...items.slice(body.rows.length, body.rows.length + rows).map((item) => element("tr", {}, cells(item))));
      more.textContent = `Show more (${figure(items.length - body.rows.length)} left)`;
      more.hidden = items.length === body.rows.length;
    };
    more.addEventListener("click", () => grow(STEP));
    grow(setup.pairs ? FEW : STEP);
    const heading = (title, column) => element("th", { scope: "col", className: body.rows[0].cells[column].className }, title);
    const head = element("thead", {}, element("tr", {}, headings.map(heading)));
    return [element("div", { className: "scroller" }, element("table", {}, head, body)), more];
  };

  const matching = (number, noun, conditions) => {
    const quoted = conditions.filter(Boolean).map((each) => `“${each}”`).join(" and ");
    return quoted ? [strong(count(number, noun)), number === 1 ? " matches " : " match ", element("bdi", {}, quoted)] : ["The list has ", strong(count(number, noun))];
  };
  const shownTitle = () => (form.show.value === "all" ? "" : form.show.selectedOptions[0].text);

  // Partial credit is both right and wrong, as a question with mixed trials is.
  const OUTCOMES = {
    all: () => true,
    right: ({ right }) => right > 0,
    wrong: ({ right, scored }) => right < scored,
    mixed: ({ right, scored }) => right > 0 && right < scored,
  };

  const list = async ({ run, show, order, search = "", among }) => {
    const sought = patterns(search);
    const isStatus = !(show in OUTCOMES);
    const chosen = run !== "all" ? [run] : (among?.split(".").filter((each) => runs.has(each)) ?? setup.stored);
    const isOfRuns = run !== "all" || show !== "all" || among;
    // The list behind a figure has the datasets of that figure. A search looks everywhere.
    const isListed = (question) => (sought.length ? holds(question, sought) : !isOfRuns || setup.counted.includes(question.dataset));
    const questions = (await loadQuestions()).filter(isListed);
    const byRun = isOfRuns ? await Promise.all(chosen.map(loadCells)) : [];
    const cellsOf = ({ number }) => byRun.flatMap((cells) => cells.get(number) ?? []);
    const conditions = [shownTitle(), search.trim()];
    const ordered = (items) => (order === "hardest" ? items.toSorted((a, b) => (share(a) || 0) - (share(b) || 0) || b.scored - a.scored) : items);
    const whose = among && run === "all" ? [` in ${count(chosen.length, "run")}. `, element("a", { href: location.pathname }, "Show all runs.")] : ["."];

    if (run === "all" && show === "all") {
      const total = (question, name) => (among ? sum(cellsOf(question), (cell) => cell[name]) : question[name]);
      const items = questions.map((each) => ({ ...each, right: total(each, "right"), scored: total(each, "scored") }));
      const cells = (each) => [
        questionCell(each, each.href, sought),
        element("td", { className: "number" }, each.scored ? `${figure(each.right)} of ${figure(each.scored)}` : "–"),
      ];
      return [[], [sentence("said", matching(items.length, "question", conditions), whose), ...table(["Question", setup.tally], ordered(items), cells)]];
    }

    const fits = isStatus ? (cell) => show in cell.statuses : OUTCOMES[show];
    const items = questions.flatMap((question) => cellsOf(question).filter(fits).map((cell) => ({ ...cell, question })));
    const asked = new Set(items.map(({ question }) => question)).size;
    const said = isStatus
      ? [...matching(sum(items, (each) => each.statuses[show]), "response", conditions), `, on ${count(asked, "question")}`]
      : matching(asked, "question", conditions);
    const cells = (each) => [questionCell(each.question, address(each.question, each), sought), answerCell(each, address(each.question, each), run === "all")];
    return [[], [sentence("said", said, whose), ...table(["Question", "Answer"], ordered(items), cells)]];
  };

  const verdict = async (a, b) => {
    const pairs = await load(setup.pairs);
    const places = [a, b].map((run) => pairs.runs.indexOf(run));
    const [first, second] = [Math.min(...places), Math.max(...places)];
    const names = [a, b].map((run) => strong(runs.get(run).text));
    // The pairs are in the order (0, 1), (0, 2), … (1, 2), …
    const at = first * pairs.runs.length - (first * (first + 1)) / 2 + second - first - 1;
    const cell = (name) => pairs[name].values[pairs[name].places[at]];
    if (!cell("shared")) return [sentence("headline", names[0], " and ", names[1], " have no scored question in common.")];
    const [side, evidence] = [cell("side"), `${cell("p")} on ${count(cell("shared"), "shared question")}`];
    const [ahead, behind] = side * (places[1] - places[0]) < 0 ? names.toReversed() : names;
    const said = side
      ? [ahead, " leads ", behind, " by ", strong(cell("points")), ` points${cell("scale")}, which `, strong(cell("verdict"))]
      : [ahead, " and ", behind, " score the same"];
    const ends = cell("low") === "–" ? "" : `The 95% interval of the ${side ? "lead" : "difference"} is ${cell("low")} to ${cell("high")} points.`;
    const [kindA, kindB] = places.map((place) => pairs.kinds[place]);
    const unlike = pairs.unlike[kindA][kindB].map((line) => element("li", {}, line));
    const warning = element("div", { className: "notice warn" }, strong("These runs were not asked and scored alike:"), element("ul", {}, unlike));
    return [...(unlike.length ? [warning] : []), sentence("headline", said, ` (${evidence}).`), sentence("caption", ends)];
  };

  // A run is right on a question if most of its trials are.
  const TIE = 1e-9;
  const PAIR_OUTCOMES = {
    differ: (a, b) => Math.abs(a - b) > TIE,
    only_a: (a, b) => a > 0.5 && b <= 0.5,
    only_b: (a, b) => a <= 0.5 && b > 0.5,
    both: (a, b) => a > 0.5 && b > 0.5,
    neither: (a, b) => a <= 0.5 && b <= 0.5,
    all: () => true,
  };

  const pair = async ({ a, b, show, search = "" }) => {
    if (a === b) return [[element("div", { className: "notice info" }, "A and B are the same run. Choose two different ones.")], []];
    const said = await verdict(a, b);
    if (!setup.questions) return [said, []];
    const [questions, ours, theirs] = await Promise.all([loadQuestions(), loadCells(a), loadCells(b)]);
    const byNumber = new Map((await Promise.all(setup.questions.map(load))).flat().map(([number, , , href]) => [number, { href }]));
    const crosses = runs.get(a).dataset.format !== runs.get(b).dataset.format;
    const shared = questions.flatMap((question) => {
      const { number, twin, dataset } = question;
      // Across formats, B may have been asked the same question under another dataset's name.
      const other = crosses && twin !== null && !theirs.get(number)?.scored && !ours.get(twin)?.scored ? twin : number;
      const [x, y] = [ours.get(number), theirs.get(other)];
      if (!(x?.scored && y?.scored && setup.counted.includes(dataset))) return [];
      return { question, x, y, lead: share(x) - share(y), hrefs: [address(question, x), address(byNumber.get(other), y)] };
    });
    if (!shared.length) return [said, []];
    const sought = patterns(search);
    const items = shared.filter(({ question, x, y }) => PAIR_OUTCOMES[show](share(x), share(y)) && holds(question, sought));
    const better = (sign) => figure(shared.filter(({ lead }) => sign * lead > TIE).length);
    const cells = ({ question, x, y, hrefs }) => [
      questionCell(question, beside(...hrefs), sought),
      answerCell(x, beside(...hrefs), true),
      answerCell(y, beside(...hrefs.toReversed()), true),
    ];
    const isEvery = show === "differ" && !sought.length;
    const listed = isEvery ? ["They differ on ", strong(count(items.length, "question")), ": "] : [...matching(items.length, "question", [shownTitle(), search.trim()]), ". In all, "];
    const tally = sentence("said", listed, `A did better on ${better(1)} and B on ${better(-1)}.`);
    const headings = [a, b].map((run, side) => element("bdi", {}, `${"AB"[side]}: ${runs.get(run).text}`));
    return [said, [tally, ...table(["Question", ...headings], items.toSorted((x, y) => Math.abs(y.lead) - Math.abs(x.lead)), cells)]];
  };

  const fields = [...form.elements];
  const isDefault = (field) => field.value === (field.options ? field.options[0].value : "") && !"ab".includes(field.name);

  const read = () => {
    const asked = new URLSearchParams(location.search);
    asked.set("run", location.hash.slice(1));
    form.reset();
    const unknown = fields.filter((field) => {
      const value = asked.get(field.name);
      const isKnown = !field.options || [...field.options].some((option) => option.value === value);
      if (value && isKnown) field.value = value;
      return value && !isKnown && field.name !== "show";
    });
    document.querySelector(".finder-gone").hidden = !unknown.length;
  };

  const write = () => {
    const asked = new URLSearchParams(location.search);
    for (const field of fields.filter(({ name }) => name !== "run")) {
      if (isDefault(field)) asked.delete(field.name);
      else asked.set(field.name, field.value);
    }
    const fragment = form.run && !isDefault(form.run) ? `#${form.run.value}` : "";
    history.replaceState(null, "", `${location.pathname}${asked.size ? "?" : ""}${asked}${fragment}`);
    document.querySelector(".finder-gone").hidden = true;
  };

  let latest = 0;
  const draw = async () => {
    const turn = ++latest;
    const state = Object.fromEntries([...new URLSearchParams(location.search), ...fields.map(({ name, value }) => [name, value])]);
    for (const focus of document.querySelectorAll(".focus")) focus.classList.toggle("chosen", focus.id === state.run);
    for (const link of document.querySelectorAll("[data-choice=dataset] a")) Object.assign(link, { search: location.search, hash: location.hash });
    form.ariaBusy = true;
    const failed = () => [[element("div", { className: "notice bad" }, "A file of this site could not be loaded.")], []];
    const parts = await (setup.pairs ? pair : list)(state).catch((error) => (error instanceof Event ? failed() : Promise.reject(error)));
    if (turn !== latest) return; // the reader has typed on
    answer.replaceChildren(...parts[0]);
    found.replaceChildren(...parts[1]);
    form.ariaBusy = false;
  };

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => (write(), draw()));
  addEventListener("hashchange", () => (read(), draw()));
  read();
  draw();
})();
