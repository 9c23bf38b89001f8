"""HTML in which users' text stays text.

Streamlit reads Markdown and LaTeX in most of its elements, and fetches the images that they name. So text from
files and models reaches a page only through `tag`, which escapes everything that is not already `Markup`.
"""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from markupsafe import Markup, escape

Tone = Literal["plain", "info", "good", "bad", "warn"]
Part = object  # Markup is kept, None is left out, a list is joined, and anything else is escaped


def join(parts: Iterable[Part], separator: str = "") -> Markup:
    return Markup(_html(separator).join(filter(None, map(_html, parts))))


def _html(part: Part) -> str:
    """On plain strings: a site has millions of tags, and making a `Markup` of each piece took most of its time."""
    if isinstance(part, Markup):
        return part
    if part is None:
        return ""
    if isinstance(part, list):
        return "".join(map(_html, part))
    text = str(part).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace('"', "&#34;").replace("'", "&#39;")


def say(template: str, *parts: Part) -> Markup:
    """`say("**{}** scores {}.", model, score)`. The template is the app's own text, and never a user's."""
    bold = re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", str(escape(template)))
    return Markup(bold).format(*(join([part]) for part in parts))


def tag(name: str, css: str = "", /, *parts: Part, **attributes: object) -> Markup:
    """`tag("td", "number", 3, title="…")`. An attribute that is None or empty is left out."""
    written = f' class="{_html(css)}"' if css else ""
    for key, value in attributes.items():
        written += f' {key.replace("_", "-")}="{_html(value)}"' if value else ""
    return Markup(f"<{name}{written}>{''.join(map(_html, parts))}</{name}>")


def link(text: Part, href: str | None, css: str = "", title: str = "") -> Markup:
    """A link to an address from `Urls`; plain text if there is none."""
    return tag("a", css, text, href=href, title=title, data_page="link") if href else join([text])


def offer(text: Part, href: str | None, css: str = "") -> Markup | None:
    """A link whose words invite a click, so it is left out where there is no address, as on a site."""
    return link(text, href, css) if href else None


def source_link(text: str, url: str) -> Markup:
    """A link to another site, whose address came from a file."""
    if not url.startswith(("https://", "http://")):
        return escape(text)
    return tag("a", "", text or url, href=url, target="_blank", rel="noopener noreferrer")


def strong(text: Part) -> Markup:
    return tag("strong", "", text)


def muted(*parts: Part) -> Markup:
    return tag("span", "muted", *parts)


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


def verbatim(html: Markup) -> str:
    """For a browser, which would drop NUL and turn a carriage return into a line feed."""
    return str(html).replace("\r", "&#13;").replace("\0", "␀")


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
    """Pages count from 1."""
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
    return link(parts, href, "tile") if href else tag("div", "tile", parts)


def tiles(*made: Markup) -> Markup:
    """A row of `tile`s, which wraps on a narrow screen."""
    return tag("div", "tiles", *made)
