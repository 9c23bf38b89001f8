"""The audit's flags on other pages. The audit runs in the background, so a page never waits for it."""

import streamlit as st

from leaderboard.actions.audit.background import flags, job_for
from leaderboard.auditing.report import CHECKS, REMOVING, Flags
from leaderboard.dashboard import controls
from leaderboard.dashboard.page import Page
from leaderboard.present.markup import caption, link, tag
from leaderboard.present.urls import Urls
from leaderboard.text import count


def current_flags(page: Page) -> Flags | None:
    return flags(page.db, str(page.view.benchmark), page.view.grader, wait=False)


def offer_clean_board(page: Page, urls: Urls, flags: Flags) -> None:
    """The switch that leaves out flagged questions and, once it is on, the choice of the checks that count."""
    if not (found := {name: len(numbers) for name, numbers in flags.spoiled.items() if numbers}):
        return
    chosen = [name for name in page.view.flagged_by or () if name in REMOVING] or list(found)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = f"Leave out the {count(len(flags.removed_by(chosen)), 'flagged question')}"
        controls.toggle(page, label, "unflagged")
        page.show(caption(link("See why the audit flags them.", urls.to("audit", format=None, method=None))))

    def pill(name: str) -> object:
        on = name in chosen
        others = [each for each in found if (each in chosen) != (each == name)]
        address = urls.here(flagged_by=others) if others else urls.here(flagged_by=None, unflagged=None)
        text = f"{'✓ ' * on}{CHECKS[name].title} ({found[name]:,})"
        return link(text, address, "pill stay" + " active" * on, "Keep these" if on else "Leave these out")

    if page.view.unflagged:
        page.show(tag("div", "pills", caption("Checks that count:"), *map(pill, found)))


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
