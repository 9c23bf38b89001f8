// Fits charts and wide tables to paper. A browser lays the page out again for printing, but redraws neither.
if (!window.marksheetPrinting) {
  window.marksheetPrinting = true;
  const PAPER = 700; // pixels within the margins of A4, which is narrower than Letter
  const CHART = 860; // a chart is drawn this wide and scaled to the paper, unless it asks for a `meta.width`
  const INK = "#1c2128";
  const ON_WHITE = {
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
    font: { family: "Helvetica, Arial, sans-serif", color: INK },
    margin: { pad: 6 },
  };
  const SMALLEST = 0.75; // a table that would have to shrink further is split
  const undo = [];

  // The stand-in is drawn off screen. Plotly has finished a plain chart by the time that `newPlot` returns.
  const redraw = (chart) => {
    const [width, height] = [chart.layout.meta?.width ?? CHART, chart.layout.height];
    const draft = document.body.appendChild(document.createElement("div"));
    const layout = structuredClone({ ...chart.layout, template: { layout: ON_WHITE }, width, height });
    Plotly.newPlot(draft, structuredClone(chart.data), layout, { staticPlot: true }).finally(() => Plotly.purge(draft));
    const picture = new DOMParser().parseFromString(Plotly.Snapshot.toSVG(draft), "text/html").body.firstChild;
    draft.remove();
    picture.setAttribute("class", "printed");
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    return picture;
  };

  // Each part repeats the columns that name the row, and takes as many of the others as fit.
  const split = (table) => {
    const heads = [...table.rows[0].cells];
    const widths = heads.map((head) => head.offsetWidth);
    const naming = Math.max(1, heads.slice(0, 2).findLastIndex((head) => head.matches(".name")) + 1);
    const room = PAPER / SMALLEST - widths.slice(0, naming).reduce((sum, width) => sum + width);
    const groups = [];
    let used = Infinity;
    for (let column = naming; column < heads.length; column++) {
      if ((used += widths[column]) > room) {
        groups.push([]);
        used = widths[column];
      }
      groups.at(-1).push(column);
    }
    return groups.map((columns) => {
      const part = table.cloneNode(true);
      for (const cell of [...part.querySelectorAll("th, td")].reverse()) {
        if (cell.cellIndex >= naming && !columns.includes(cell.cellIndex)) cell.remove();
      }
      return part;
    });
  };

  const refit = (scroller) => {
    const copy = scroller.cloneNode(true);
    copy.removeAttribute("data-table");
    copy.style.width = `${PAPER}px`;
    scroller.after(copy);
    const table = copy.firstElementChild;
    if (table.offsetWidth > PAPER / SMALLEST && table.rows[0].cells.length > 2) copy.replaceChildren(...split(table));
    const widest = Math.max(...[...copy.children].map((part) => part.offsetWidth));
    for (const part of copy.children) part.style.zoom = Math.min(1, PAPER / widest);
    copy.style.width = "";
    copy.classList.add("printed");
    return copy;
  };

  addEventListener("beforeprint", () => {
    for (const [selector, fitted] of [[".js-plotly-plot", redraw], [".scroller[data-table]", refit]]) {
      for (const original of document.querySelectorAll(selector)) {
        const standIn = fitted(original);
        original.after(standIn);
        original.classList.add("unprinted");
        undo.push(() => (standIn.remove(), original.classList.remove("unprinted")));
      }
    }
  });
  addEventListener("afterprint", () => undo.splice(0).forEach((step) => step()));
}
