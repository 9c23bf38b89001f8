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
_UNCLOSED = re.compile(f"[\u202a\u202b\u202d\u202e](?!{_OTHER}\u202c)|[\u2066-\u2068](?!{_OTHER}\u2069)")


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
    separated = [each for part in parts if not _is_empty(part) for each in (separator, part)]
    return Markup("", "", separated[1:], {})


def _is_empty(part: Part) -> bool:
    if isinstance(part, list):
        return all(map(_is_empty, part))
    return part is None or (isinstance(part, str | Markup) and not part)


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


def html(part: Part) -> str:
    """The part as HTML, which a browser shows character for character."""
    if isinstance(part, Markup):
        inner = "".join(map(html, part.parts))
        if not part.name:
            return inner
        written = f' class="{escape(part.css)}"' if part.css else ""
        for key, value in part.attributes.items():
            written += f' {key.replace("_", "-")}="{escape(str(value))}"' if value else ""
        return f"<{part.name}{written}>" + ("" if part.name in ("wbr", "img") else f"{inner}</{part.name}>")
    if isinstance(part, list):
        return "".join(map(html, part))
    text = "" if part is None else escape(str(part))
    return text if text.isascii() else _UNCLOSED.sub(r"<bdi>\g<0></bdi>", text)


def escape(text: str) -> str:
    """Text as HTML. A browser would drop NUL, and turn a carriage return into a line feed."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace('"', "&#34;").replace("'", "&#39;").replace("\r", "&#13;").replace("\0", "␀")


def link(text: Part, href: str | None, css: str = "", title: str = "") -> Markup:
    """A link to an address from `Urls`; plain text if there is none."""
    return tag("a", css, text, href=href, title=title, data_page="link") if href else join([text])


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
    return tag("div", "literal", parts, text[done:])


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
    return tag("a", "tile", *parts, href=href, data_page="link") if href else tag("div", "tile", *parts)


def tiles(*made: Markup) -> Markup:
    """A row of `tile`s, which wraps on a narrow screen."""
    return tag("div", "tiles", *made)
