"""What every page starts with. A direct URL can run a page without `app.py`, so each page calls `run_page`."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from leaderboard.actions import starter
from leaderboard.dashboard import navigation
from leaderboard.dashboard.markup import muted, notice, show, tag
from leaderboard.errors import LeaderboardError
from leaderboard.store.database import Database

_HERE = Path(__file__).parent
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" '
    'fill="#1d5fae"/><path d="M8 17l6 6 10-13" fill="none" stroke="#fff" stroke-width="4"/></svg>'
)


class NothingToShow(Exception):
    """Ends a page that has already said why it is empty."""


def run_page(name: str, body: Callable[[Database], None]) -> None:
    entry = navigation.PAGES[name]
    st.set_page_config(f"{entry.title} · Marksheet", _ICON, layout="wide")
    st.session_state["page"] = name
    st.session_state["benchmark_shown"] = None
    st.html(_HERE / "style.css")
    with st.container(key="script"):
        st.html(
            f"<script>{(_HERE / 'links.js').read_text(encoding='utf-8')}</script>",
            unsafe_allow_javascript=True,
        )
    navigation.show_bar(name)
    show(tag("div", "title", tag("h1", "", entry.title), muted(entry.question)))
    db = Database()
    # Keyed by page, so that nothing of the last page lingers while this one loads.
    with st.container(key=f"page-{name}"):
        try:
            starter.load_at_first_launch(db, lambda: st.spinner("Loading the starter results…"))
            body(db)
        except NothingToShow:
            pass
        except LeaderboardError as error:
            notice(str(error), tone="bad")
