"""What every page starts with. A direct URL can run a page without `app.py`, so each page calls `run_page`."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from leaderboard.actions import starter, visiting
from leaderboard.dashboard import access, navigation
from leaderboard.dashboard.page import NothingToShow, Page, html
from leaderboard.errors import LeaderboardError
from leaderboard.present import look, saving
from leaderboard.present.imports import on_page
from leaderboard.present.markup import notice, page_title
from leaderboard.present.urls import PAGES, Urls

_HERE = Path(__file__).parent


def run_page(name: str, body: Callable[[Page], None]) -> None:
    entry, page = PAGES[name], Page(name)
    st.set_page_config(f"{entry.title} · Marksheet", look.ICON, layout="wide")
    page.reclaim()
    st.html(look.STYLE)
    with st.container(key="script"):
        st.html(f"<style>{_joined(saving.PRINT_STYLE, _HERE / 'streamlit.css')}</style>")
        script = _joined(_HERE / "links.js", saving.SCRIPT, saving.PRINT_SCRIPT)
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)

    def show_bar() -> None:
        with top:
            html(navigation.bar(Urls(name, page.view, {}, {})))

    top = st.empty()
    show_bar()
    html(page_title(entry.title, entry.question))
    # Keyed by page, so that nothing of the last page lingers while this one loads.
    with st.container(key=f"page-{name}"):
        try:
            if access.may_write():
                starter.load_at_first_launch(page.db, lambda: st.spinner("Loading the starter results…"))
            else:
                page.db = visiting.readable(page.db, lambda: st.spinner("Loading the results…"))
            body(page)
        except NothingToShow:
            pass
        except LeaderboardError as error:
            page.show(notice(on_page(error.message), tone="bad"))
    show_bar()  # again, now that the page has chosen its defaults
    page.pin()


def _joined(*files: Path) -> str:
    return "".join(file.read_text(encoding="utf-8") for file in files)
