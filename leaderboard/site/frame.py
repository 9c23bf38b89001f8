"""What surrounds every page: the bar of a benchmark's pages, the title and the footer."""

from dataclasses import replace
from datetime import date

from leaderboard.present.markup import (
    Markup,
    Part,
    brand,
    caption,
    join,
    link,
    muted,
    notice,
    page_title,
    tag,
)
from leaderboard.present.urls import HOME, PAGES
from leaderboard.site.addresses import Addresses, Target
from leaderboard.site.documents import Document

WITHHELD = "This site has scores only. Its questions, gold answers, prompts and replies are withheld."
_BY_VIEW = (HOME, "gap", "robustness", "judges")  # each has many files, so its title says which this is


def bar(up: str, group: str, tabs: list[Markup]) -> Markup:
    method = link("Method", f"{up}method.html")
    return tag("nav", "", brand(f"{up}index.html"), muted(group), tabs, method, aria_label="Pages")


def footer(up: str, day: date | None) -> Part:
    """The many pages of evidence have no date, so that publishing again changes only what has changed."""
    made = f"Published on {written(day)} with Marksheet. " if day else None
    return [made, link("How these figures were made.", f"{up}method.html")]


def written(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def document(
    site: Addresses,
    target: Target,
    heading: str = "",
    *opening: Part,
    day: date | None = None,
    path: str = "",
) -> Document:
    entry, own = PAGES[target.page], site.publication.view
    active = "cost" if target.state.get("versus") == "cost" else target.page
    tabs = [link(name, href, "active" * (key == active)) for key, (name, href) in site.tabs.items()]
    filters, shown = own.words()[1:], replace(target.view, models=(), tags=()).words()
    return Document(
        path or site.path(target),
        " · ".join([heading or entry.title, *(shown if target.page in _BY_VIEW else shown[:1])]),
        site.urls(target),
        bar("../", str(own.benchmark), tabs),
        footer("../", day),
        [
            page_title(
                heading or entry.title, join(shown, " · ") if target.page in _BY_VIEW else entry.question
            ),
            caption("This site is limited to ", join(filters, " · "), ".") if filters else None,
            None if site.with_text else notice(WITHHELD),
            *opening,
        ],
    )
