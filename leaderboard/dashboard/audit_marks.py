"""The audit's flags on other pages. The audit runs in the background, so a page never waits for it."""

import streamlit as st

from leaderboard.actions.audit.background import job_for
from leaderboard.actions.audit.flags import flags
from leaderboard.auditing.report import Flags
from leaderboard.dashboard.page import Page
from leaderboard.present.markup import caption, link


def current_flags(page: Page) -> Flags | None:
    return flags(page.db, str(page.view.benchmark), page.view.grader, wait=False)


def await_flags(page: Page) -> None:
    """Say why there are none yet, and draw the page again when there are."""
    audited = (page.db, str(page.view.benchmark), page.view.grader)
    if job_for(*audited).failed:
        why = link("See why.", page.urls.to("audit"))
        page.show(caption("The audit did not finish, so no row is marked. ", why))
        return

    @st.fragment(run_every=2)
    def watch() -> None:
        if job_for(*audited).done:
            st.rerun()
        page.show(caption("The audit is running; its flags will appear here."))

    watch()
