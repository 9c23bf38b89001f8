// Saves a plotly.js chart as PNG or SVG: dark on white whatever the page's theme, under its title.
// It needs `window.Plotly`, and the buttons of saving.py.
if (!window.marksheetSaving) {
  window.marksheetSaving = true;
  const WIDTH = 1280;
  const LEAST_HEIGHT = 360;
  const PADDING = 24;
  const FONT = "Helvetica, Arial, sans-serif";
  const INK = "#1c2128";
  const TITLE = { size: 24, weight: "bold", fill: INK };
  const SUBTITLE = { size: 16, weight: "normal", fill: "#4d5560" };
  const ON_WHITE = {
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
    font: { family: FONT, size: 15, color: INK },
    margin: { pad: 6 },
  };
  const LONGEST_SIDE = 16000; // of a canvas, in the browsers that allow least

  const element = (name, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    return made;
  };

  // SVG does not wrap text. A word that is wider than a line is broken.
  const lines = (text, look) => {
    const ruler = document.createElement("canvas").getContext("2d");
    ruler.font = `${look.weight} ${look.size}px ${FONT}`;
    const fits = (line) => WIDTH - 2 * PADDING >= ruler.measureText(line).width;
    const words = text.split(/(?= )/).flatMap((word) => (fits(word) ? [word] : [...word]));
    const found = [""];
    for (const word of words) {
      if (fits(found.at(-1) + word)) found.push(found.pop() + word);
      else found.push(word.trimStart());
    }
    return found.filter(Boolean);
  };

  // XML has no way to write most control characters.
  const printable = (text) => text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");

  // The title stands above the plot, and not in it, where a legend of several lines would run into it.
  const asSvg = async (chart, { title, subtitle }) => {
    const layout = { ...chart.layout, template: { layout: ON_WHITE } };
    const size = { width: WIDTH - 2 * PADDING, height: Math.max(chart.layout.height, LEAST_HEIGHT) };
    const drawn = await Plotly.toImage({ data: chart.data, layout }, { format: "svg", imageDataOnly: true, ...size });
    const plot = new DOMParser().parseFromString(printable(drawn), "image/svg+xml").documentElement;
    const svg = element("svg", { "font-family": FONT });
    svg.appendChild(element("title", {})).textContent = title;
    svg.append(element("rect", { width: "100%", height: "100%", fill: "#fff" }));
    let y = PADDING / 2;
    for (const [text, look] of [[title, TITLE], [subtitle ?? "", SUBTITLE]]) {
      for (const line of lines(text, look)) {
        y += Math.round(1.5 * look.size);
        const place = { x: PADDING, y, fill: look.fill, "font-size": look.size, "font-weight": look.weight };
        svg.appendChild(element("text", place)).textContent = line;
      }
    }
    svg.appendChild(element("g", { transform: `translate(${PADDING},${y + PADDING})` })).append(...plot.children);
    const height = y + size.height + 2 * PADDING;
    for (const [key, value] of Object.entries({ width: WIDTH, height, viewBox: `0 0 ${WIDTH} ${height}` })) {
      svg.setAttribute(key, value);
    }
    return new Blob([printable(new XMLSerializer().serializeToString(svg))], { type: "image/svg+xml" });
  };

  const asPng = async (svg) => {
    const image = new Image();
    image.src = URL.createObjectURL(svg);
    await image.decode();
    const scale = Math.min(2, LONGEST_SIDE / image.height);
    const canvas = document.createElement("canvas");
    Object.assign(canvas, { width: scale * image.width, height: scale * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
  };

  document.addEventListener("click", async (event) => {
    const button = event.target.closest("button[data-save]");
    const chart = button?.closest(":has(.js-plotly-plot)")?.querySelector(".js-plotly-plot");
    if (!chart) return;
    const [about, kind] = [button.parentElement.dataset, button.dataset.save];
    const svg = await asSvg(chart, about);
    const href = URL.createObjectURL(kind === "png" ? await asPng(svg) : svg);
    const name = about.title.replaceAll("'", "").toLowerCase().match(/[\p{L}\p{N}_]+/gu).join("-");
    Object.assign(document.createElement("a"), { href, download: `${name}.${kind}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
