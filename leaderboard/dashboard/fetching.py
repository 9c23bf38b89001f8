"""The catalogue of published results, and the buttons that fetch them."""

import streamlit as st

from leaderboard.actions import fetch
from leaderboard.dashboard import access
from leaderboard.dashboard.page import LivePage
from leaderboard.dashboard.uploading import progress_bar
from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.fetching.catalogue import find_entry
from leaderboard.present.imports import headline, on_page
from leaderboard.present.markup import (
    Markup,
    badge,
    caption,
    heading,
    join,
    link,
    notice,
    source_link,
    strong,
    tag,
)
from leaderboard.present.tables import Row, rows_of
from leaderboard.present.urls import HOME


def show_catalogue(page: LivePage) -> None:
    about = "Per-question results that others have published, downloaded from their publishers."
    page.show(heading("Published results", about))
    entries = rows_of(fetch.listing(page.db))
    for first in range(0, len(entries), 2):
        for column, entry in zip(st.columns(2), entries[first : first + 2], strict=False):
            with column, st.container(border=True, height="stretch"):
                page.show(_card(page, entry))
                if fetch_button(page, entry.name, "Fetch again" if entry.imported else "Fetch"):
                    st.rerun()


def offer_boards(page: LivePage, boards: Markup, missing: str | None) -> None:
    """The boards to begin with, and a button that fetches the `missing` one, of GPT-4's answers."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="content"):
            page.show(boards)
        if missing and fetch_button(page, "craft-md", "Fetch GPT-4's real answers"):
            page.go(**dict.fromkeys(page.query) | {"benchmark": missing})
            st.rerun()


def fetch_button(page: LivePage, name: str, label: str) -> bool:
    """True once the entry has been imported. Its report is kept for the Data page."""
    entry, allowed = find_entry(name), access.may_write()
    about = f"{entry.benchmark}: {entry.size}." if allowed else access.READ_ONLY
    if not st.button(label, f"fetch-{name}", about, icon=":material/download:", disabled=not allowed):
        return False
    access.require_writes()
    with st.container(width=10_000).empty():
        try:
            report = fetch.fetch_and_report(page.db, name, progress=progress_bar())
        except LeaderboardError as error:
            # The page has no control for a local copy, so the message's last words lead to the command.
            command = f" to “leaderboard fetch {name}”" * (option("source") in error.message)
            page.show(notice(on_page(error.message + command), tone="bad"))
            return False
        st.session_state["last import"] = report
        if report.summary.failed:
            more = link("See the whole report.", page.urls.to("data"))
            said = f"{headline(report.summary)} Left out: {on_page(report.summary.failed[0])}. "
            page.show(notice(said, more, tone="bad"))
        return not report.summary.failed


def _card(page: LivePage, entry: Row) -> Markup:
    name = strong(
        link(entry.benchmark, page.urls.to(HOME, benchmark=entry.benchmark) if entry.imported else None)
    )
    title = tag("p", "", name, " ", badge("✓ Imported", "good") if entry.imported else None)
    facts = join([entry.size, entry.licence, source_link(entry.citation, entry.url)], " · ")
    return join([title, tag("p", "", entry.about), caption(facts), caption(entry.caveats)])
