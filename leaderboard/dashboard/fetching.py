"""The catalogue of published results, and the buttons that fetch them."""

import streamlit as st

from leaderboard.actions import fetch
from leaderboard.dashboard import access, links
from leaderboard.dashboard.markup import badge, heading, link, muted, notice, show, source_link, strong, tag
from leaderboard.dashboard.tables import rows_of
from leaderboard.dashboard.uploading import progress_bar
from leaderboard.errors import LeaderboardError, spelled
from leaderboard.formats.fetching.catalogue import find_entry
from leaderboard.store.database import Database


def show_catalogue(db: Database) -> None:
    heading(
        "Published results",
        "Per-question results that others have published, downloaded from their publishers.",
    )
    entries = rows_of(fetch.listing(db))
    for first in range(0, len(entries), 2):
        for column, entry in zip(st.columns(2), entries[first : first + 2], strict=False):
            with column, st.container(border=True, height="stretch"):
                board = links.fresh(links.HOME, benchmark=entry.benchmark) if entry.imported else None
                show(
                    tag(
                        "p",
                        "",
                        strong(link(entry.benchmark, board)),
                        " ",
                        badge("✓ Imported", "good") if entry.imported else None,
                    ),
                    tag("p", "", entry.about),
                    tag(
                        "p",
                        "caption",
                        entry.size,
                        " · ",
                        entry.licence,
                        " · ",
                        source_link(entry.citation, entry.url),
                    ),
                    tag("p", "caption", muted(entry.caveats)),
                )
                if fetch_button(db, entry.name, "Fetch again" if entry.imported else "Fetch"):
                    st.rerun()


def fetch_button(db: Database, name: str, label: str) -> bool:
    """True once the entry has been imported. Its report is kept for the Data page."""
    entry, allowed = find_entry(name), access.may_write()
    about = f"{entry.benchmark}: {entry.size}." if allowed else access.READ_ONLY
    if not st.button(label, f"fetch-{name}", about, icon=":material/download:", disabled=not allowed):
        return False
    access.require_writes()
    with st.container(width=10_000).empty():
        try:
            report = fetch.fetch_and_report(db, name, progress=progress_bar())
        except LeaderboardError as error:
            notice(str(error), tone="bad")
            return False
        st.session_state["last import"] = report
        if report.summary.failed:
            notice(
                spelled(report.summary.failed[0]),
                " ",
                link("See the whole report.", links.fresh("data")),
                tone="bad",
            )
        return not report.summary.failed
