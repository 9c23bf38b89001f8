"""What surrounds every page: the bar of a benchmark's pages, the title and the footer."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

from markupsafe import Markup

from leaderboard.actions.contents import Contents
from leaderboard.present.advice import STARTER
from leaderboard.present.markup import Part, brand, caption, join, link, muted, notice, page_title, tag
from leaderboard.present.saving import in_words
from leaderboard.present.urls import HOME, PAGES
from leaderboard.site.addresses import Addresses, Place
from leaderboard.site.documents import Document

WITHHELD = "This site has scores only. Its questions, gold answers, prompts and replies are withheld."
_MOST_PILLS = 14
_BY_VIEW = (HOME, "gap", "robustness")  # each has many files, so its title says which this is


def bar(up: str, group: str, tabs: list[Markup]) -> Markup:
    named = tag("div", "group", tag("span", "group-name", group), tabs, link("Method", f"{up}method.html"))
    return tag("nav", "", brand(f"{up}index.html"), named, aria_label="Pages")


def footer(up: str, day: date | None) -> Part:
    """The many pages of evidence have no date, so that publishing again changes only what has changed."""
    made = f"Published on {written(day)} with Marksheet. " if day else None
    return [made, link("How these figures were made.", f"{up}method.html")]


def written(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def document(
    site: Addresses, place: Place, heading: str = "", *opening: Part, day: date | None = None, path: str = ""
) -> Document:
    entry, own = PAGES[place.page], site.publication.view
    active = "cost" if place.state.get("versus") == "cost" else place.page
    tabs = [link(name, href, "active" * (key == active)) for key, (name, href) in site.tabs.items()]
    filters, shown = in_words(own)[1:], in_words(replace(place.view, models=(), tags=()))
    return Document(
        path or site.path(place),
        " · ".join([heading or entry.title, *(shown if place.page in _BY_VIEW else shown[:1])]),
        site.urls(place),
        bar("../", str(own.benchmark), tabs),
        footer("../", day),
        [
            page_title(
                heading or entry.title, join(shown, " · ") if place.page in _BY_VIEW else entry.question
            ),
            caption("This site is limited to ", join(filters, " · "), ".") if filters else None,
            None if site.with_text else notice(WITHHELD),
            *opening,
        ],
    )


def pills(label: str, choices: Mapping[str, str], here: str) -> Markup | None:
    """Links that stand in for one of the dashboard's controls. `choices` has each one's title and address."""
    made = [link(name, href, "pill" + " active" * (href == here)) for name, href in choices.items() if href]
    if len(made) < 2:
        return None
    if len(made) <= _MOST_PILLS:
        return tag("div", "pills choices", muted(label), made)
    chosen = next((name for name, href in choices.items() if href == here), "several")
    return tag("details", "", tag("summary", "", f"{label}: {chosen}"), tag("div", "pills", made))


def starter_note(site: Addresses) -> Markup | None:
    runs = Contents(site.publication.db).runs
    return caption(STARTER) if runs.shipped[runs.run_id.isin(site.publication.runs.run_id)].any() else None
