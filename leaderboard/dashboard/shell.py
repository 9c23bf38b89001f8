"""What every page starts with. A direct URL can run a page without `app.py`, so each page calls `run_page`."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from leaderboard.actions import starter, visiting
from leaderboard.actions.audit.background import job_for
from leaderboard.dashboard import (
    access,
    correcting,
    defining,
    fetching,
    forms,
    importing,
    managing,
    reviewing,
)
from leaderboard.dashboard.page import LivePage, show_html
from leaderboard.present import look, pages, saving
from leaderboard.present.layout import Form
from leaderboard.present.markup import caption, html, link, page_title
from leaderboard.present.urls import PAGES

_HERE = Path(__file__).parent


def run_page(name: str) -> None:
    if not access.is_answered():
        st.text(access.OTHER_NAME)
        return
    entry, page = PAGES[name], LivePage(name)
    st.set_page_config(f"{entry.title} · Marksheet", look.ICON, layout="wide")
    page.reclaim()
    st.html(look.STYLE)
    with st.container(key="script"):
        st.html(f"<style>{_joined(saving.PRINT_STYLE, _HERE / 'streamlit.css')}</style>")
        script = _joined(_HERE / "links.js", saving.SCRIPT, saving.PRINT_SCRIPT)
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)

    def show_navigation() -> None:
        with top:
            show_html(html(pages.navigation(page)))

    top = st.empty()
    show_navigation()
    show_html(html(page_title(entry.title, entry.question)))
    importing.show_panel(page)
    # Keyed by page, so that nothing of the last page lingers while this one loads.
    with st.container(key=f"page-{name}"), forms.contained(page):
        if access.may_write():
            starter.load_at_first_launch(page.db, lambda: st.spinner("Loading the starter results…"))
        else:
            page.db = visiting.readable(page.db, lambda: st.spinner("Loading the results…"))
        for block in pages.described(page):
            if isinstance(block, Form):
                with forms.contained(page):
                    _FORMS[block.name](page, *block.about)
            else:
                page.show(block)
    show_navigation()  # again, now that the page has chosen its defaults
    page.pin()


def _await_audit(page: LivePage, run_ids: set[int]) -> None:
    """Say why there are no flags yet, and offer them if these runs or their questions get any."""
    job, urls = job_for(page.db, str(page.view.benchmark), page.view.grader), page.urls

    # It redraws only itself: a rerun of the page from here could overtake a click, and undo it.
    @st.fragment(run_every=None if job.done else 2)
    def watch() -> None:
        if not job.done:
            page.show(caption("The audit is running."))
        elif job.failed:
            why = link("See why.", urls.to("audit"))
            page.show(caption("The audit did not finish, so no row is marked. ", why))
        elif run_ids & (flags := job.report().flags).runs.keys() or flags.questions:
            page.show(caption("The audit has finished. ", link("Show its flags.", urls.here(), "stay")))
        else:
            page.show(caption("The audit has finished, and flags nothing here."))

    watch()


# What stands in each place that a page leaves for the dashboard.
_FORMS: dict[str, Callable[..., None]] = {
    "audit running": _await_audit,
    "first boards": fetching.offer_boards,
    "catalogue": fetching.show_catalogue,
    "upload": managing.show_upload,
    "manage runs": managing.show_controls,
    "define": defining.show_form,
    "review response": reviewing.review_response,
    "review list": reviewing.review_list,
    "review sample": reviewing.review_sample,
    "draw sample": reviewing.draw_form,
    "correct question": correcting.question_form,
    "outcome of correcting": correcting.say_outcome,
    "finding": correcting.finding_form,
    "overrule in bulk": correcting.bulk_form,
    "undo change": correcting.undo_form,
}


def _joined(*files: Path) -> str:
    return "".join(file.read_text(encoding="utf-8") for file in files)
