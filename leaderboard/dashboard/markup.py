"""HTML in which users' text stays text.

Streamlit reads Markdown and LaTeX in most of its elements, and fetches the images that they name. So text from
files and models reaches a page only through `tag`, which escapes everything that is not already `Markup`.
"""

from collections.abc import Iterable
from typing import Literal

import streamlit as st
from markupsafe import Markup, escape

Tone = Literal["plain", "info", "good", "bad", "warn"]
Part = object  # Markup is kept, None is left out, a list is joined, and anything else is escaped

# `st.html` dedents its input, and a browser drops NUL.
_KEPT = str.maketrans({"\n": "&#10;", "\r": "&#13;", "\0": "␀"})


def join(parts: Iterable[Part], separator: str = "") -> Markup:
    pieces = (join(part) if isinstance(part, list) else escape(part) for part in parts if part is not None)
    return escape(separator).join(piece for piece in pieces if piece)


def tag(name: str, css: str = "", /, *parts: Part, **attributes: object) -> Markup:
    """`tag("td", "number", 3, title="…")`. An attribute that is None or empty is left out."""
    given = {"class": css, **attributes}.items()
    written = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in given if value)
    return Markup(f"<{name}{written}>{join(parts)}</{name}>")


def link(text: Part, href: str | None, css: str = "", title: str = "") -> Markup:
    """A link to an address from `links`; plain text if there is none."""
    return tag("a", css, text, href=href, title=title, data_page="link") if href else join([text])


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


def show(*parts: Part) -> None:
    st.html(str(tag("div", "ms", *parts)).translate(_KEPT))


def headline(*parts: Part) -> None:
    """The page's answer, in a sentence."""
    show(tag("p", "headline", *parts))


def heading(text: Part, *explanation: Part) -> None:
    show(tag("h2", "", text), tag("p", "caption", *explanation) if explanation else None)


def caption(*parts: Part) -> None:
    show(tag("p", "caption", *parts))


def notice(*parts: Part, tone: Tone = "info") -> None:
    show(tag("div", f"notice {tone}", *parts, role="alert" if tone == "bad" else "note"))


def bullets(lines: Iterable[Part]) -> Markup:
    return tag("ul", "", [tag("li", "", line) for line in lines])


def tile(title: Part, value: Part, detail: Part = None, href: str | None = None) -> Markup:
    parts = [tag("span", "tile-title", title), tag("span", "tile-value", value), tag("span", "muted", detail)]
    return link(parts, href, "tile") if href else tag("div", "tile", parts)


def tiles(*made: Markup) -> None:
    """A row of `tile`s, which wraps on a narrow screen."""
    show(tag("div", "tiles", *made))
