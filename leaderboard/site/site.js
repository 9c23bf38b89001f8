// Everything here is an extra: without it, each number, table and reply is still on its page.
document.documentElement.classList.add("scripted");

// Text becomes a text node, and so is never read as markup. Parts may be nested, and empty ones are left out.
const element = (name, properties, ...parts) => {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...parts.flat(Infinity).filter(Boolean));
  return made;
};

// A click on a heading sorts down, then up, then back.
for (const table of document.querySelectorAll("[data-table] > table")) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headings = [...table.tHead.rows[0].cells];
  if (rows.length < 2) continue;
  headings.forEach((heading, column) => {
    const button = element("button", { type: "button" }, ...heading.childNodes);
    heading.append(button);
    const isNumeric = rows.some((row) => "sort" in row.cells[column].dataset);
    const value = ({ cells }) => (isNumeric ? Number(cells[column].dataset.sort ?? NaN) : cells[column].textContent);
    const ascending = (a, b) => (isNumeric ? a - b : a.localeCompare(b, undefined, { numeric: true }));
    button.addEventListener("click", () => {
      const order = { null: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      for (const each of headings) each.removeAttribute("aria-sort");
      if (!order) return body.append(...rows);
      heading.setAttribute("aria-sort", order);
      const [known, missing] = [true, false].map((is) => rows.filter((row) => is !== Number.isNaN(value(row))));
      known.sort((a, b) => ascending(value(a), value(b)) * (order === "ascending" ? 1 : -1));
      body.append(...known, ...missing);
    });
  });
}

// On a phone, a row of choices scrolls.
for (const chosen of document.querySelectorAll(".choices > .active")) {
  chosen.parentElement.scrollLeft = chosen.offsetLeft - chosen.parentElement.clientWidth / 2;
}

// What several responses share is in the file once, and a repeat is a link to it.
for (const link of document.querySelectorAll('.format a[href^="#"]')) {
  const copy = document.getElementById(link.hash.slice(1)).cloneNode(true);
  for (const each of [copy, ...copy.querySelectorAll("[id]")]) each.removeAttribute("id");
  link.replaceWith(copy);
}

// A response's first line gets its verdict, and a link to it.
for (const response of document.querySelectorAll(".format article")) {
  const words = response.querySelector(":scope > p") ?? response.insertAdjacentElement("afterbegin", element("p"));
  if (words.textContent) words.replaceChildren(" · ", element("bdi", {}, ...words.childNodes));
  words.prepend(response.querySelector(".verdict > .badge").cloneNode(true));
  words.append(" · ", element("a", { href: `${location.pathname}#${response.id}` }, "link"));
}

// `?with=A#B` brings two responses together. B stays where it is, since an element that moves ceases to be `:target`.
const pair = [location.hash.slice(1), new URLSearchParams(location.search).get("with")].map((id) =>
  document.getElementById(id)?.closest("article"),
);
if (pair.every(Boolean) && pair[0] !== pair[1]) {
  const runs = pair.map((response) => response.parentElement);
  const openings = runs.map((run) => run.parentElement.querySelector(".opening"));
  if (openings[0] !== openings[1]) {
    runs.forEach((run, side) => run.querySelector("b").after(element("i", {}, openings[side].firstChild.textContent)));
    runs[1].append(element("details", {}, element("summary", {}, "Its question"), openings[1].lastChild.cloneNode(true)));
  }
  const sides = runs[0] === runs[1] ? pair : runs;
  sides[0].after(sides[1]);
  for (const side of sides) side.classList.add("paired");
  for (const run of new Set(runs)) {
    const others = [...run.querySelectorAll("article")].filter((response) => !pair.includes(response));
    if (others.length) run.append(element("details", {}, element("summary", {}, "Its other responses"), ...others));
    run.open = true;
  }
}

// A long reply opens at the words that decided its verdict.
const showMarks = (run) => {
  for (const mark of run.querySelectorAll(".literal > mark:first-of-type")) {
    const box = mark.parentElement;
    box.scrollTop += mark.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
  }
};
document.addEventListener("toggle", ({ target }) => target.open && showMarks(target), true);
const openTarget = () => document.getElementById(location.hash.slice(1))?.closest("details")?.setAttribute("open", "");
addEventListener("hashchange", openTarget);
openTarget();

const drawCharts = () => {
  const { color, fontFamily } = getComputedStyle(document.body);
  const look = { paper_bgcolor: "transparent", plot_bgcolor: "transparent", font: { color, family: fontFamily } };
  for (const plot of document.querySelectorAll("[data-figure]")) {
    const { data, layout, config } = JSON.parse(plot.dataset.figure);
    // A legend beside the plot needs more room than a phone has, so such a chart scrolls.
    const needsRoom = layout.showlegend && layout.legend?.orientation !== "h";
    plot.style.minWidth = needsRoom ? "40rem" : "";
    Plotly.react(plot, data, { ...layout, template: { layout: look } }, { ...config, responsive: true });
  }
};
addEventListener("DOMContentLoaded", drawCharts);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
