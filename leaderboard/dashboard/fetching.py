"""The catalogue of published results, and the buttons that fetch them."""

from functools import partial

import streamlit as st

from leaderboard.actions import Database, fetch
from leaderboard.actions.import_results.background import imports_of
from leaderboard.actions.import_results.report import ImportReport
from leaderboard.dashboard import access, forms, importing
from leaderboard.dashboard.page import LivePage
from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.fetching.catalogue import find_entry
from leaderboard.present.markup import (
    Markup,
    badge,
    caption,
    foldout,
    heading,
    join,
    link,
    source_link,
    strong,
    tag,
)
from leaderboard.present.tables import Row, rows_of
from leaderboard.present.urls import HOME
from leaderboard.records import Progress


def show_catalogue(page: LivePage) -> None:
    """A read-only visitor sees only the entries that have been imported, for their credits and limits."""
    entries = rows_of(fetch.listing(page.db))
    if access.may_write():
        page.show(heading("Fetch published results", "Other people's results, question by question."))
    elif entries := [entry for entry in entries if entry.imported]:
        page.show(heading("Sources"))
    for first in range(0, len(entries), 2):
        for column, entry in zip(st.columns(2), entries[first : first + 2], strict=False):
            with column, st.container(border=True, height="stretch", gap="xsmall"):
                with st.container(horizontal=True, vertical_alignment="center"):
                    page.show(_title(page, entry))
                    fetch_button(page, entry.name, "Fetch again" if entry.imported else "Fetch")
                page.show(_description(entry))


def offer_boards(page: LivePage, boards: Markup, missing: str | None) -> None:
    """The boards to begin with, and a button that fetches the `missing` one, of GPT-4's answers."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="content"):
            page.show(boards)
        if missing:
            fetch_button(page, "craft-md", "Fetch GPT-4's real answers")


def fetch_button(page: LivePage, name: str, label: str) -> None:
    """A button that starts to fetch an entry of the catalogue. A read-only visitor gets none."""
    entry = find_entry(name)

    def begin() -> None:
        if not any(job.subject == entry.benchmark and job.outcome is None for job in imports_of(page.db)):
            importing.start(page.db, entry.benchmark, partial(_fetch, page.db, name))

    if access.may_write():
        st.button(
            label,
            f"fetch-{name}",
            f"{entry.benchmark}: {entry.size}.",
            icon=":material/download:",
            on_click=forms.write,
            args=(begin, importing.PLACE),
        )


def _fetch(db: Database, name: str, progress: Progress) -> ImportReport:
    try:
        return fetch.fetch_and_report(db, name, progress=progress)
    except LeaderboardError as error:
        # The page has no control for a local copy, so the message's last words lead to the command.
        command = f" to “leaderboard fetch {name}”" * (option("source") in error.message)
        raise LeaderboardError(error.message + command) from None


def _title(page: LivePage, entry: Row) -> Markup:
    board = page.urls.to(HOME, benchmark=entry.benchmark) if entry.imported else None
    mark = badge("✓ Imported", "good") if entry.imported and access.may_write() else None
    return tag("p", "", strong(link(entry.benchmark, board)), " ", mark)


def _description(entry: Row) -> Markup:
    size = None if entry.imported else entry.size
    facts = join([source_link(entry.citation, entry.url), entry.licence, size], " · ")
    limits = foldout("Limits of these results", entry.caveats, "caption")
    return join([tag("p", "", entry.about), caption(facts), limits])
