"""What several responses on one page have in common is drawn once. A repeat is a link to the first."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, fields

from leaderboard.present.markup import Markup, html, tag
from leaderboard.present.urls import Urls

SHORT = 60  # characters; a link in place of fewer would save little, and cost a reader a click


@dataclass(frozen=True)
class Sharing(Urls):
    """The addresses of a page that writes each text once, and what it has drawn."""

    ids: Iterator[int] = field(kw_only=True)  # numbers that nothing else in its file has taken
    firsts: dict[Hashable, Markup] = field(default_factory=dict)
    repeats: dict[Hashable, Markup] = field(default_factory=dict)


def sharing(urls: Urls, ids: Iterator[int]) -> Sharing:
    return Sharing(**{each.name: getattr(urls, each.name) for each in fields(Urls)}, ids=ids)


def once(urls: Urls, draw: Callable[..., Markup], *values: Hashable, words: str = "Show it") -> Markup:
    """`draw(urls, *values)`; or a link with these words, where a `Sharing` page has drawn the same before.

    What it returns must go on the page, as a later link may lead to it.
    """
    if not isinstance(urls, Sharing):
        return draw(urls, *values)
    if (first := urls.firsts.get(key := (draw, values))) is None:
        urls.firsts[key] = first = draw(urls, *values)
        return first
    if key not in urls.repeats:
        urls.repeats[key] = _link_to(first, words, urls.ids) if len(html(first)) > SHORT else first
    return urls.repeats[key]


def _link_to(first: Markup, words: str, ids: Iterator[int]) -> Markup:
    """Give the first an id, which it needs only now, and link to it."""
    first.name, first.attributes = first.name or "div", {**first.attributes, "id": str(next(ids))}
    return tag("a", "", words, href=f"#{first.attributes['id']}")
