"""Start an upload or a fetch, follow it on every page, and show its report."""

from functools import partial

import streamlit as st

from leaderboard.actions import Database
from leaderboard.actions.import_results.background import (
    BackgroundImport,
    Work,
    forget_import,
    imports_of,
    start_import,
)
from leaderboard.dashboard import access, forms
from leaderboard.dashboard.page import LivePage
from leaderboard.present import imports
from leaderboard.present.markup import heading

PLACE = "import"  # where `forms.write` leaves a refusal
_QUICK = 1.0  # seconds. An import that ends within them is already in the page that follows the press.


def start(db: Database, subject: str, work: Work) -> None:
    """For a button's callback, through `forms.write`."""
    start_import(db, subject, work).join(_QUICK)


def show_panel(page: LivePage) -> None:
    """Float over the page the imports that are running, and those whose end nobody has been told."""
    followed = [job for job in imports_of(page.db) if not job.is_announced]

    # It redraws only itself: a rerun of the page from here could overtake a click, and undo it.
    @st.fragment(run_every=1 if any(job.outcome is None for job in followed) else None)
    def follow() -> None:
        for job in followed if access.may_write() else ():
            if (outcome := job.outcome) is None:
                page.show(imports.running(job.subject, job.step))
                continue
            job.is_announced = True
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                page.show(imports.ending(job.subject, outcome))
                st.button("Close", f"close-{id(job)}", type="tertiary", on_click=close, args=(job,))

    def close(job: BackgroundImport) -> None:
        followed[:] = [each for each in followed if each is not job]

    with st.container(key="imports", gap="xsmall"):
        page.show(st.session_state.pop(f"outcome-{PLACE}", None))
        if followed:
            follow()


def show_reports(page: LivePage) -> None:
    """The whole report of each import that has ended, until it is dismissed or another begins."""
    for place, job in enumerate(imports_of(page.db)):
        if job.outcome is not None:
            with st.container(border=True):
                page.show(heading(f"Import of {job.subject}"))
                page.show(imports.report_blocks(job.outcome, f"imported{place or ''}"))
                dismiss = (partial(forget_import, page.db, job), PLACE)
                st.button("Dismiss", f"dismiss-{id(job)}", on_click=forms.write, args=dismiss)
