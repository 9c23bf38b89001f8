"""Text with structure, which a browser gets as HTML and a terminal as words.

Streamlit reads Markdown and LaTeX in most of its elements, and fetches the images that they name. So text from
files and models reaches a page only as a part of a `Markup`, and `html` escapes every such part.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import Formatter
from typing import Literal

Tone = Literal["plain", "info", "good", "bad", "warn"]
Part = object  # a Markup, a list of parts, None for nothing, or any other value as its text
# A control of the writing direction that the next control does not close. It would turn the rest of the line round.
_OTHER = "[^\u202a-\u202e\u2066-\u2069]*"
_CLOSING = dict.fromkeys("\u202a\u202b\u202d\u202e", "\u202c") | dict.fromkeys("\u2066\u2067\u2068", "\u2069")
_READ = ("title", "aria_label", "data_title", "data_subtitle")  # the attributes that a reader sees or hears
_UNCLOSED = re.compile(  # it begins with one set of characters, which lets the search skip ahead
    "[\u202a\u202b\u202d\u202e\u2066-\u2068]"
    f"(?!(?<=[\u202a-\u202e]){_OTHER}\u202c|(?<=[\u2066-\u2068]){_OTHER}\u2069)"
)
# Elements that stand for a class. Only site.css knows them.
_BRIEF = {
    ("strong", ""): "b",
    ("span", "muted"): "i",
    ("div", "role"): "h4",
    ("div", "prose"): "p",
    ("dl", "prose"): "dl",
    ("ul", "options prose"): "ul",
}


@dataclass(slots=True, eq=False)
class Markup:
    """An HTML element; or, without a name, some parts one after another."""

    name: str
    css: str
    parts: Sequence[Part]
    attributes: Mapping[str, object]

    def __add__(self, other: Part) -> "Markup":
        return join([self, other])

    def __bool__(self) -> bool:
        return bool(self.name or self.parts)


def tag(name: str, css: str = "", /, *parts: Part, **attributes: object) -> Markup:
    """An element: `tag("td", "number", 3, title="…")`. An attribute that is None or empty is left out."""
    return Markup(name, css, parts, attributes)


def foldout(summary: Part, content: Part, css: str = "", is_open: bool = False) -> Markup:
    """Content that opens with a click on its summary."""
    parts = summary if isinstance(summary, list) else [summary]  # the terminal leaves some of them out
    return tag("details", css, tag("summary", "", *parts), content, open=is_open)


def join(parts: Iterable[Part], separator: str = "") -> Markup:
    """The parts that are not empty, with the separator between them."""
    kept = [part for part in parts if not _is_empty(part)]
    if separator:
        kept = [each for part in kept for each in (separator, part)][1:]
    return Markup("", "", kept, {})


def _is_empty(part: Part) -> bool:
    if isinstance(part, list):
        return all(map(_is_empty, part))
    return part is None or (isinstance(part, (str, Markup)) and not part)


def say(template: str, *parts: Part) -> Markup:
    """A sentence: `say("**{}** scores {}.", model, score)`. The template is the app's own text, never a user's."""
    values = iter(parts)
    spans = [
        [[words, next(values) if has_value else None] for words, has_value in span]
        for span in _spans(template)
    ]
    return join(strong(span) if place % 2 else span for place, span in enumerate(spans))


@lru_cache(maxsize=1000)
def _spans(template: str) -> list[list[tuple[str, bool]]]:
    """The template's plain and bold spans in turn, each as its words and whether a value follows them."""
    parsed = map(Formatter().parse, template.split("**"))
    return [[(words, field is not None) for words, field, *_ in span] for span in parsed]


def html(part: Part, *, brief: bool = False) -> str:
    """The part as HTML, which a browser shows character for character. `brief` spells its tags in fewer bytes."""
    pieces: list[str] = []
    _write([part], pieces.append, brief)
    return "".join(pieces)


def _write(parts: Iterable[Part], add: Callable[[str], None], brief: bool) -> None:
    """A site writes millions of parts, so a text costs no call of its own."""
    for part in parts:
        if isinstance(part, Markup):
            start, end = _tags(part.name, part.css, brief)
            add(f"{start[:-1]}{_attributes(part.attributes)}>" if part.attributes else start)
            _write(part.parts, add, brief)
            add(end)
        elif isinstance(part, list):
            _write(part, add, brief)
        elif part is not None:
            text = str(part)
            if "&" in text or "<" in text or ">" in text or "\r" in text or "\0" in text:
                text = escape_text(text)
            add(text if text.isascii() else _UNCLOSED.sub(_isolated, text))


def closed(text: str) -> str:
    """The text with each open control of direction closed, for a tooltip, a menu or a chart, which take no tags."""
    return text if text.isascii() else _UNCLOSED.sub(lambda it: it[0] + _CLOSING[it[0]], text)


def _isolated(control: re.Match[str]) -> str:
    return f"<bdi>{control[0]}</bdi>"


@lru_cache(maxsize=1000)
def _tags(name: str, css: str, brief: bool) -> tuple[str, str]:
    """An element's start and end."""
    if not name:
        return "", ""
    if brief and (name, css) in _BRIEF:
        name, css = _BRIEF[name, css], ""
    written = f" class={css}" if brief and css.isalpha() else _attributes({"class": css})
    return f"<{name}{written}>", "" if name in ("wbr", "img", "input") else f"</{name}>"


def _attributes(attributes: Mapping[str, object]) -> str:
    written = ""
    for key, value in attributes.items():
        if value:
            text = closed(str(value)) if key in _READ else str(value)
            written += f" {key.replace('_', '-')}={_quoted(text)}"
    return written


def _quoted(text: str) -> str:
    """An attribute's value. JSON is full of double quotes, so it stands between single ones."""
    if text.startswith('{"'):
        return "'" + escape_text(text).replace("'", "&#39;") + "'"
    return f'"{escape(text)}"'


def escape_text(text: str) -> str:
    """Text as an element's content. A browser would drop NUL, and turn a carriage return into a line feed."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("\r", "&#13;").replace("\0", "␀")


def escape(text: str) -> str:
    """Text as HTML that is safe in an attribute too."""
    return escape_text(text).replace('"', "&#34;").replace("'", "&#39;")


def link(text: Part, href: str | None, css: str = "", title: str = "") -> Markup:
    """A link to an address from `Urls`; plain text if there is none."""
    return tag("a", css, text, href=href, title=title) if href else join([text])


def offer(text: Part, href: str | None, css: str = "") -> Markup | None:
    """A link whose words invite a click, so it is left out where it has no address."""
    return link(text, href, css) if href else None


def source_link(text: str, url: str) -> Markup:
    """A link to another site, whose address came from a file."""
    if not url.startswith(("https://", "http://")):
        return join([text])
    return tag("a", "", text or url, href=url, target="_blank", rel="noopener noreferrer")


def strong(text: Part) -> Markup:
    return tag("strong", "", text)


def muted(*parts: Part) -> Markup:
    return tag("span", "muted", *parts)


def on_screen(*parts: Part) -> Markup:
    """Words about a chart, a colour or a click, which a terminal leaves out."""
    return tag("span", "on-screen", *parts)


def term(text: Part, meaning: str) -> Markup:
    return tag("abbr", "", text, title=meaning) if meaning else join([text])


def badge(text: Part, tone: Tone = "plain", title: str = "") -> Markup:
    return tag("span", f"badge {tone}", text, title=title)


def literal(text: str, spans: Iterable[tuple[int, int]] = ()) -> Markup:
    """A block that shows text character for character, with some ranges of it highlighted."""
    parts: list[Part] = []
    done = 0
    for start, end in sorted(spans):
        if end > (start := max(start, done)):
            parts += [text[done:start], tag("mark", "", text[start:end])]
            done = end
    return tag("div", "literal", *parts, text[done:])


def headline(*parts: Part) -> Markup:
    """The page's answer, in a sentence."""
    return tag("p", "headline", *parts)


def heading(text: Part, *explanation: Part) -> Markup:
    return join([tag("h2", "", text), caption(*explanation) if explanation else None])


def caption(*parts: Part) -> Markup:
    return tag("p", "caption", *parts)


def notice(*parts: Part, tone: Tone = "info") -> Markup:
    return tag("div", f"notice {tone}", *parts, role="alert" if tone == "bad" else "note")


def code(text: str) -> Markup:
    return tag("code", "", text)


def bullets(lines: Iterable[Part]) -> Markup:
    return tag("ul", "", [tag("li", "", line) for line in lines])


def pager(where: str, page: int, last: int, address: Callable[[int], str], css: str = "") -> Markup:
    """Links to the first, previous, next and last page. Pages count from 1."""
    steps = {"First": 1, "‹ Previous": page - 1, "Next ›": page + 1, "Last": last}
    links = [
        link(text, address(to), css) if 1 <= to <= last and to != page else muted(text)
        for text, to in steps.items()
    ]
    return tag("div", "pager", muted(where), links)


def page_title(text: Part, beside: Part) -> Markup:
    return tag("div", "title", tag("h1", "", text), muted(beside))


def brand(href: str) -> Markup:
    return link([tag("span", "tick", "✓"), "Marksheet"], href, "brand")


def tile(title: Part, value: Part, detail: Part = None, href: str | None = None) -> Markup:
    parts = [tag("span", "tile-title", title), tag("span", "tile-value", value), tag("span", "muted", detail)]
    return tag("a", "tile", *parts, href=href) if href else tag("div", "tile", *parts)


def tiles(*made: Markup) -> Markup:
    """A row of `tile`s, which wraps on a narrow screen."""
    return tag("div", "tiles", *made)
