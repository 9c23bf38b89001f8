"""Overruling a verdict in the drill-down: the form, the history and the undo."""

import streamlit as st

from leaderboard.actions import reviews
from leaderboard.dashboard import access
from leaderboard.dashboard.forms import LONGEST_NAME, LONGEST_NOTE, reviewer, say_outcome, write
from leaderboard.dashboard.page import LivePage
from leaderboard.dashboard.rating import given_score, rating_input
from leaderboard.present.markup import caption, link, say, tag
from leaderboard.present.questions.cards import review_history
from leaderboard.records import REVIEW, Response, Verdict
from leaderboard.scales import SHARE


def override_form(page: LivePage, response: Response, counted: Verdict) -> None:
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

        def override() -> str:
            score = given_score(scale or SHARE, rating_key) if correct is None else correct
            reviews.override(page.db, response_id, score, author(), st.session_state[note_key])
            st.session_state[note_key] = ""
            return "Your verdict is saved, and counts on the board."

        write(override)

    def undo() -> None:
        write(lambda: reviews.undo(page.db, response_id, author(), expected=history.last))

    with st.container(border=True):
        page.show(tag("h3", "", "Overrule this verdict"))
        say_outcome(page)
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
            st.text_input("Why", key=note_key, max_chars=LONGEST_NOTE, disabled=locked)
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
