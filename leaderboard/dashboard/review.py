"""Overruling a verdict in the drill-down: the form, the history and the undo."""

from collections.abc import Callable

import streamlit as st

from leaderboard.actions import reviews
from leaderboard.dashboard import access
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.rating import given_score, rating_input
from leaderboard.errors import LeaderboardError
from leaderboard.present.markup import caption, link, notice, say, tag
from leaderboard.present.phrases import on_page
from leaderboard.present.questions.cards import review_history
from leaderboard.records import REVIEW, Response, Verdict
from leaderboard.scales import SHARE

LONGEST_NAME, _LONGEST_NOTE = 80, 2000


def reviewer() -> str:
    """The name last given in this browser session."""
    return str(st.session_state.get("reviewer", ""))


def write(action: Callable[[], object]) -> None:
    """Run a write from a button's callback. A refusal waits for `say_refusal`, as a callback cannot draw."""
    try:
        access.require_writes()
        action()
    except LeaderboardError as error:
        st.session_state["refusal"] = on_page(error.message)


def say_refusal(page: Page) -> None:
    with st.container():  # always there, so that what follows keeps its place
        if refusal := st.session_state.pop("refusal", None):
            page.show(notice("Nothing was saved: ", refusal, tone="bad"))


def override_form(page: Page, response: Response, counted: Verdict) -> None:
    """`counted` is the verdict that the page shows."""
    assert response.id is not None
    response_id, history = response.id, reviews.history(response)
    locked, note_key = not access.may_write(), f"note-{response_id}"
    scale, rating_key = reviews.rating_scale(page.db, response), f"rating-{response_id}"

    def author() -> str:
        st.session_state["reviewer"] = st.session_state[f"author-{response_id}"].strip()
        return reviewer()

    def mark(correct: bool | None) -> None:
        """None takes the rating."""

        def override() -> None:
            score = given_score(scale or SHARE, rating_key) if correct is None else correct
            reviews.override(page.db, response_id, score, author(), st.session_state[note_key])
            st.session_state[note_key] = ""

        write(override)

    def undo() -> None:
        write(lambda: reviews.undo(page.db, response_id, author(), expected=history.last))

    with st.container(border=True):
        page.show(tag("h3", "", "Overrule this verdict"))
        say_refusal(page)
        if locked:
            page.show(caption(access.READ_ONLY))
        with (
            st.form(f"override-{response_id}", border=False, enter_to_submit=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            st.session_state.setdefault(f"author-{response_id}", reviewer())
            st.text_input(
                "Your name", key=f"author-{response_id}", max_chars=LONGEST_NAME, width=180, disabled=locked
            )
            st.text_input("Why", key=note_key, max_chars=_LONGEST_NOTE, disabled=locked)
            if scale:
                rating_input(scale, rating_key, disabled=locked)
                st.form_submit_button("Give this rating", on_click=mark, args=(None,), disabled=locked)
            if scale in (None, SHARE):
                st.form_submit_button("✓ Mark correct", on_click=mark, args=(True,), disabled=locked)
                st.form_submit_button("✗ Mark wrong", on_click=mark, args=(False,), disabled=locked)
            if history.last:
                st.form_submit_button(
                    "Undo the last review", on_click=undo, disabled=locked, icon=":material/undo:"
                )
        if history.overrules and counted.grader != REVIEW:
            cure = link("Show the verdict in effect.", page.urls.here(grader=None), "stay")
            page.show(caption(say("The grader filter shows **{}** alone. {}", counted.grader, cure)))
        page.show(review_history(history) if history.entries else None)
