// Finding words in a text, and cutting the text down to them.
const searching = (() => {
  const WIDTH = 160; // characters of an excerpt
  const ALIKE = [/['‘’ʼ]/, /["“”„]/, /[-‐‑–—−]/]; // keyboards differ in these

  // An accented letter may be stored as one character or as two.
  const letter = (sign) => {
    if (sign === " ") return "\\s+";
    const forms = new Set([sign, sign.normalize("NFD")].map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")));
    return ALIKE.find((signs) => signs.test(sign))?.source ?? `(?:${[...forms].join("|")})`;
  };

  // One for each word, and for each phrase in quotation marks. They match in any case.
  const patterns = (search) =>
    [...search.normalize().replace(/\s+/g, " ").matchAll(/["“„]([^"“”]+)["“”]|\S+/g)].map(
      ([word, phrase]) => new RegExp([...(phrase ?? word)].map(letter).join(""), "iu"),
    );

  // The place nearest to `at`, on the way to `limit`, that is between two words, or else between two characters.
  const boundary = (text, at, limit) => {
    if (at <= 0 || at >= text.length) return Math.max(0, Math.min(at, text.length));
    const step = Math.sign(limit - at);
    for (let place = at; place !== limit && Math.abs(place - at) < WIDTH / 8; place += step) {
      if (/\s/.test(text[place])) return place + (step > 0);
    }
    return /[\udc00-\udfff]/.test(text[at]) ? at + step : at;
  };

  // The parts of a line around the first of the patterns that the text has, or else its start.
  const excerpt = (text, sought) => {
    const match = sought.map((pattern) => pattern.exec(text)).find(Boolean);
    const [from, to] = match ? [match.index, match.index + match[0].length] : [0, 0];
    const start = to > WIDTH * 0.75 ? boundary(text, from - WIDTH / 4, from) : 0;
    const end = boundary(text, Math.max(start + WIDTH, to), to);
    const [before, after] = [text.slice(start, from), text.slice(to, end)];
    return [start ? "…" : "", before, match && element("mark", {}, match[0]), after, end < text.length ? "…" : ""];
  };

  return { patterns, excerpt };
})();
