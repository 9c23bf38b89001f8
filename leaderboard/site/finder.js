// The filters of a list, and the comparison of any two runs. Python has made every statistic.
// The address holds the state: a list's run is its #fragment, so that the plain list finds it too.
(() => {
  const form = document.querySelector("form.finder");
  if (!form) return;
  const setup = JSON.parse(form.dataset.setup);
  const [gone, answer, found] = ["gone", "answer", "found"].map((name) => document.querySelector(`.finder-${name}`));
  const runOptions = [...form.querySelectorAll("[name=run] [data-format], [name=a] option")];
  const runs = new Map(runOptions.map((option) => [option.value, option]));
  const { patterns, excerpt } = searching;
  const [FEW, STEP] = [8, 100]; // rows: a pair has few at first, as the grid follows them

  // ---- The data. A page on disk may not fetch a file, but it may run one.

  const requests = {};
  const load = (src) =>
    (requests[src] ??= new Promise((resolve, onerror) => {
      const script = element("script", { src, onerror, onload: () => resolve(script.data) });
      document.head.append(script);
    }));

  // The fields are in the order of `Question` and `Cell` in index.py.
  const asQuestion = ([number, dataset, id, href, text, more, gold, right, scored, twin]) =>
    ({ number, dataset, id, href, text, more, gold, right, scored, twin });
  const asCell = ([number, href, verdict, answer, right, scored, statuses]) =>
    ({ number, href, verdict, answer, right, scored, statuses });
  const byNumber = (items) => new Map(items.map((item) => [item.number, item]));

  const loadQuestions = async () => (await Promise.all(setup.questions.map(load))).flat().map(asQuestion);
  const loadCells = async (run) => byNumber((await load(`answers-${run}.js`)).map((row) => ({ ...asCell(row), run })));

  const only = setup.only && new Set(setup.only);
  const isHere = ({ number, dataset }) => setup.datasets.includes(dataset) && (!only || only.has(number));
  const isCounted = ({ dataset }) => setup.counted.includes(dataset);
  const holds = ({ text, more, gold, id }, sought) =>
    sought.every((word) => [text, more, gold, id].some((each) => word.test(each)));
  const share = ({ right, scored }) => right / scored;
  const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

  // ---- Sentences and tables

  const isolated = (...parts) => element("bdi", {}, parts);
  const strong = (text) => element("strong", {}, isolated(text));
  const sentence = (className, ...parts) => element("p", { className }, parts);
  const notice = (tone, ...parts) => element("div", { className: `notice ${tone}` }, parts);
  const under = (...parts) => element("div", { className: "under" }, parts);
  const phoneHeading = (text) => element("div", { className: "under whose" }, isolated(text));
  const figure = (number) => number.toLocaleString("en", { maximumFractionDigits: 2 });
  const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

  const matching = (number, noun) => {
    const shown = form.show.value === "all" ? "" : form.show.selectedOptions[0].text;
    const conditions = [shown, form.search.value.trim()].filter(Boolean);
    const quoted = conditions.map((each) => (/^["“].*["”]$/.test(each) ? each : `“${each}”`)).join(" and ");
    const counted = strong(count(number, noun));
    return quoted ? [counted, number === 1 ? " matches " : " match ", isolated(quoted)] : ["The list has ", counted];
  };

  const address = (question, cell) => (cell.href.startsWith("#") ? question.href.split("#")[0] : "") + cell.href;

  // Two responses in one file open side by side.
  const beside = (href, other) => {
    const [[file, anchor], [otherFile, otherAnchor]] = [href.split("#"), other.split("#")];
    return file === otherFile ? `${file}?with=${otherAnchor}#${anchor}` : href;
  };

  const questionCell = (question, href, sought) => {
    const { text, more, gold, id, dataset } = question;
    const elsewhere = sought.filter((word) => !word.test(text));
    return element(
      "td",
      { className: "wide" },
      element("a", { href }, isolated(excerpt(text || id, sought))),
      elsewhere.some((word) => word.test(more)) && under(isolated(excerpt(more, elsewhere))),
      under(
        [isolated(dataset), " / ", isolated(excerpt(id, elsewhere))],
        !isCounted(question) && " (not in the overall score)",
        gold && [" · gold: ", isolated(excerpt(gold, elsewhere))],
      ),
    );
  };

  const SIGNS = { 1: ["✓", "good"], 0: ["✗", "bad"], NaN: ["?", "plain"] }; // by a cell's share
  const answerCell = (cell, href, whose) => {
    const [sign, tone] = SIGNS[share(cell)] ?? ["◐", "plain"];
    const badge = element("span", { className: `badge ${tone}` }, `${sign} ${cell.verdict}`);
    const link = element("a", { href }, badge, " ", isolated(cell.answer));
    return element("td", { className: "wide quarter" }, whose && phoneHeading(whose), link);
  };

  const table = (headings, items, cells) => {
    if (!items.length) return [];
    const body = element("tbody");
    const more = element("button", { type: "button" });
    const grow = (size) => {
      const rows = items.slice(body.rows.length, body.rows.length + size).map((item) => element("tr", {}, cells(item)));
      body.append(...rows);
      more.textContent = `Show more (${figure(items.length - body.rows.length)} left)`;
      more.hidden = items.length === body.rows.length;
      return rows;
    };
    // The keyboard goes on at the first new row.
    more.addEventListener("click", () => grow(STEP)[0].querySelector("a").focus({ preventScroll: true }));
    grow(history.state?.rows || (setup.pairs ? FEW : STEP));
    const heading = (title, column) =>
      element("th", { scope: "col", className: body.rows[0].cells[column].className }, isolated(title));
    const head = element("thead", {}, element("tr", {}, headings.map(heading)));
    return [element("div", { className: "scroller" }, element("table", {}, head, body)), more];
  };

  // ---- A list

  // Partial credit is both right and wrong, as a question with mixed trials is. Any other choice is a status.
  const OUTCOMES = {
    all: () => true,
    right: ({ right }) => right > 0,
    wrong: ({ right, scored }) => right < scored,
    mixed: ({ right, scored }) => right > 0 && right < scored,
  };
  const ORDERS = { stored: () => 0, hardest: (a, b) => (share(a) || 0) - (share(b) || 0) || b.scored - a.scored };

  const tallyTable = (questions, sought) =>
    table(["Question", setup.tally], questions, (each) => {
      const tally = each.scored ? `${figure(each.right)} of ${figure(each.scored)}` : "–";
      const cell = element("td", { className: "number" }, phoneHeading(`${setup.tally}:`), tally);
      return [questionCell(each, each.href, sought), cell];
    });

  const answerTable = (cells, sought, namesRuns) =>
    table(["Question", "Answer"], cells, (cell) => {
      const href = address(cell.question, cell);
      return [questionCell(cell.question, href, sought), answerCell(cell, href, namesRuns && runs.get(cell.run).text)];
    });

  // `among` limits "All runs" to those of the board that the reader came from.
  const list = async ({ run, show, order, search, among }) => {
    const sought = patterns(search);
    const some = run === "all" && among?.split(".").filter((each) => runs.has(each));
    const isTally = run === "all" && show === "all";
    const isWhole = isTally && !some;
    const chosen = isWhole ? [] : run === "all" ? some || setup.stored : [run];
    const [every, ...byRun] = await Promise.all([loadQuestions(), ...chosen.map(loadCells)]);
    // The list behind a figure has the datasets of that figure. A search looks everywhere.
    const isListed = (question) => (sought.length ? holds(question, sought) : isWhole || isCounted(question));
    const questions = every.filter(isHere).filter(isListed);
    const cellsOf = ({ number }) => byRun.flatMap((cells) => cells.get(number) ?? []);
    const lifted = element("a", { href: location.pathname }, "Show all runs.");
    const said = (...parts) => sentence("said", parts, some ? [` in ${count(some.length, "run")}. `, lifted] : ".");

    if (isTally) {
      const total = (question, name) => (some ? sum(cellsOf(question), (cell) => cell[name]) : question[name]);
      const items = questions.map((each) => ({ ...each, right: total(each, "right"), scored: total(each, "scored") }));
      return { found: [said(matching(items.length, "question")), ...tallyTable(items.sort(ORDERS[order]), sought)] };
    }
    const fits = OUTCOMES[show] ?? ((cell) => show in cell.statuses);
    const fitting = (question) => cellsOf(question).filter(fits).map((cell) => ({ ...cell, question }));
    const cells = questions.flatMap(fitting);
    const asked = new Set(cells.map(({ question }) => question)).size;
    const size = OUTCOMES[show]
      ? matching(asked, "question")
      : [matching(sum(cells, (cell) => cell.statuses[show]), "response"), `, on ${count(asked, "question")}`];
    return { found: [said(size), ...answerTable(cells.sort(ORDERS[order]), sought, run === "all")] };
  };

  // ---- A pair

  // What pairs.py wrote of two runs, turned round if need be so that A is first.
  const loadPair = async (a, b) => {
    const pairs = await load(setup.pairs);
    const places = [a, b].map((run) => pairs.runs.indexOf(run));
    const [first, second] = [Math.min(...places), Math.max(...places)];
    // The pairs are in the order (0, 1), (0, 2), … (1, 2), …
    const at = first * pairs.runs.length - (first * (first + 1)) / 2 + second - first - 1;
    const test = Object.entries(pairs.tests).map(([name, { values, places }]) => [name, values[places[at] ?? 0]]);
    const { side, ...said } = Object.fromEntries(test);
    const [kindA, kindB] = places.map((place) => pairs.kinds[place]);
    return {
      ...said,
      side: first === places[0] ? side : -side,
      unlike: pairs.unlike[kindA][kindB],
      own: places.map((place) => pairs.own[place]),
      gap: pairs.gaps[`${a} ${b}`],
    };
  };

  const scores = ({ gap, own, shared }) => {
    if (gap) return `On the shared questions, A scores ${gap.scores[0]} and B ${gap.scores[1]}.`;
    const [a, b] = own.map(([score, questions]) => `${score} on ${count(questions, "question")}`);
    const isUneven = own.some(([, questions]) => questions !== shared);
    return `A scores ${a}, and B ${b}.${isUneven ? " Only the questions that both have scored are compared." : ""}`;
  };

  const verdict = (pair, [a, b]) => {
    if (!pair.shared) return [sentence("headline", a, " and ", b, " have no scored question in common.")];
    const [ahead, behind] = pair.side < 0 ? [b, a] : [a, b];
    const lead = [strong(pair.points), ` points${pair.scale}, which `, strong(pair.verdict)];
    const said = pair.side ? [ahead, " leads ", behind, " by ", lead] : [a, " and ", b, " score the same"];
    const measured = pair.side ? "lead" : "difference";
    const interval = `The 95% interval of the ${measured} is ${pair.low} to ${pair.high} points. `;
    const unlike = element("ul", {}, pair.unlike.map((line) => element("li", {}, line)));
    return [
      ...(pair.unlike.length ? [notice("warn", strong("These runs were not asked and scored alike:"), unlike)] : []),
      sentence("headline", said, ` (${pair.p} on ${count(pair.shared, "shared question")}).`),
      sentence("caption", pair.low !== "–" && interval, scores(pair)),
    ];
  };

  // Each question that both runs have scored, with their cells and the addresses of those.
  const loadShared = async (a, b) => {
    const [every, ours, theirs] = await Promise.all([loadQuestions(), loadCells(a), loadCells(b)]);
    const numbered = byNumber(every);
    const crosses = runs.get(a).dataset.format !== runs.get(b).dataset.format;
    return every.filter(isHere).filter(isCounted).flatMap((question) => {
      const { number, twin } = question;
      // Across formats, B may have been asked the same question under another dataset's name.
      const other = crosses && twin !== null && !theirs.get(number)?.scored && !ours.get(twin)?.scored ? twin : number;
      const [x, y] = [ours.get(number), theirs.get(other)];
      if (!x?.scored || !y?.scored) return [];
      const hrefs = [address(question, x), address(numbered.get(other), y)];
      return { question, x, y, lead: share(x) - share(y), hrefs };
    });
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

  // The figure that Format gap gives for an outcome, which is not always the share of the questions listed.
  const outcomeShare = (percent, shared) => {
    if (!percent) return [];
    const isSplit = shared.some(({ x, y }) => share(x) % 1 || share(y) % 1);
    const split = " Mixed trials and partial credit add their part to that, and are listed as right above one half.";
    const said = ["Weighted as the scores are, this outcome has a share of ", strong(percent), "."];
    return [sentence("caption", said, isSplit && split)];
  };

  const comparison = async ({ a, b, show, search }) => {
    if (a === b) return { answer: [notice("info", "A and B are the same run. Choose two different ones.")] };
    const [pair, names] = [await loadPair(a, b), [a, b].map((run) => runs.get(run).text)];
    const answer = verdict(pair, names.map(strong));
    const shared = setup.questions ? await loadShared(a, b) : [];
    if (!shared.length) return { answer };

    const sought = patterns(search);
    const items = shared
      .filter(({ question, x, y }) => PAIR_OUTCOMES[show](share(x), share(y)) && holds(question, sought))
      .sort((one, other) => Math.abs(other.lead) - Math.abs(one.lead));
    const listed =
      show === "differ" && !sought.length
        ? ["They differ on ", strong(count(items.length, "question")), ": "]
        : [matching(items.length, "question"), ". In all, "];
    const better = (sign) => figure(shared.filter(({ lead }) => sign * lead > TIE).length);
    const tally = sentence("said", listed, `A did better on ${better(1)} and B on ${better(-1)}.`);
    const sides = [`A: ${names[0]}`, `B: ${names[1]}`];
    const rows = table(["Question", ...sides], items, ({ question, x, y, hrefs: [ours, theirs] }) => [
      questionCell(question, beside(ours, theirs), sought),
      answerCell(x, beside(ours, theirs), sides[0]),
      answerCell(y, beside(theirs, ours), sides[1]),
    ]);
    return { answer, found: [tally, ...outcomeShare(pair.gap?.[show], shared), ...rows] };
  };

  // ---- The controls and the address

  const fields = [...form.elements];
  // Another page opens on another pair, so an address always names both runs.
  const isDefault = ({ name, value, options }) => !["a", "b"].includes(name) && value === (options?.[0].value ?? "");

  // The query and the fragment that give what the controls now show.
  const chosen = () => {
    const asked = new URLSearchParams(location.search);
    for (const field of fields.filter(({ name }) => name !== "run")) {
      if (isDefault(field)) asked.delete(field.name);
      else asked.set(field.name, field.value);
    }
    return { search: String(asked), hash: form.run && !isDefault(form.run) ? form.run.value : "" };
  };

  let latest = 0;
  const draw = async () => {
    const turn = ++latest;
    const state = Object.fromEntries([...new URLSearchParams(location.search), ...new FormData(form)]);
    for (const focus of document.querySelectorAll(".focus")) focus.classList.toggle("chosen", focus.id === state.run);
    for (const link of document.querySelectorAll("[data-choice=dataset] a")) Object.assign(link, chosen());
    form.setAttribute("aria-busy", true);
    const drawn = await (setup.pairs ? comparison : list)(state).catch((error) => {
      if (!(error instanceof Event)) throw error;
      return { answer: [notice("bad", "A file of this site could not be loaded.")] };
    });
    if (turn !== latest) return; // the reader has typed on
    answer.replaceChildren(...(drawn.answer ?? []));
    found.replaceChildren(...(drawn.found ?? []));
    if (history.state) scrollTo(0, history.state.top);
    form.setAttribute("aria-busy", false);
  };

  const followAddress = () => {
    const asked = new URLSearchParams(location.search);
    asked.set("run", location.hash.slice(1));
    form.reset();
    gone.hidden = true;
    for (const field of fields.filter(({ name }) => asked.get(name))) {
      const value = asked.get(field.name);
      if (!field.options || [...field.options].some((option) => option.value === value)) field.value = value;
      else if (["run", "a", "b"].includes(field.name)) gone.hidden = false;
    }
    draw();
  };

  const followControls = () => {
    history.replaceState(null, "", Object.assign(new URL(location), chosen()));
    gone.hidden = true;
    draw();
  };

  // Back returns to the row that was opened.
  const rememberPlace = ({ target }) => {
    const rows = found.querySelector("tbody")?.rows.length;
    if (target.closest("a, button")) history.replaceState({ rows, top: scrollY }, "");
  };

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", followControls);
  document.querySelector("main").addEventListener("click", rememberPlace);
  addEventListener("hashchange", followAddress);
  followAddress();
})();
