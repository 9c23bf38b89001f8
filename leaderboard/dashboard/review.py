"""Overruling a verdict in the drill-down: the form, the history and the undo."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup

from leaderboard.dashboard import access, links
from leaderboard.dashboard.colours import verdict_badge
from leaderboard.dashboard.markup import badge, caption, join, link, muted, notice, show, strong, tag
from leaderboard.errors import LeaderboardError
from leaderboard.records import REVIEW, Response, Verdict
from leaderboard.store import reviews
from leaderboard.store.database import Database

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
        st.session_state["refusal"] = str(error)


def say_refusal() -> None:
    with st.container():  # always there, so that what follows keeps its place
        if refusal := st.session_state.pop("refusal", None):
            notice("Nothing was saved: ", refusal, tone="bad")


def override_form(db: Database, response: Response, counted: Verdict) -> None:
    """`counted` is the verdict that the page shows."""
    assert response.id is not None
    response_id, standing = response.id, reviews.standing(response.verdicts)
    locked, note_key = not access.may_write(), f"note-{response_id}"

    def author() -> str:
        st.session_state["reviewer"] = st.session_state[f"author-{response_id}"].strip()
        return reviewer()

    def mark(correct: bool) -> None:
        def override() -> None:
            reviews.override(db, response_id, correct, author(), st.session_state[note_key])
            st.session_state[note_key] = ""

        write(override)

    def undo() -> None:
        write(lambda: reviews.undo(db, response_id, author(), expected=standing[-1]))

    with st.container(border=True):
        show(tag("h3", "", "Overrule this verdict"))
        say_refusal()
        if locked:
            caption(access.READ_ONLY)
        with (
            st.form(f"override-{response_id}", border=False, enter_to_submit=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            st.session_state.setdefault(f"author-{response_id}", reviewer())
            st.text_input(
                "Your name", key=f"author-{response_id}", max_chars=LONGEST_NAME, width=180, disabled=locked
            )
            st.text_input("Why", key=note_key, max_chars=_LONGEST_NOTE, disabled=locked)
            st.form_submit_button("✓ Mark correct", on_click=mark, args=(True,), disabled=locked)
            st.form_submit_button("✗ Mark wrong", on_click=mark, args=(False,), disabled=locked)
            if standing:
                st.form_submit_button(
                    "Undo the last review", on_click=undo, disabled=locked, icon=":material/undo:"
                )
        if reviews.counting(standing) and counted.grader != REVIEW:
            caption(
                ["The grader filter shows ", strong(counted.grader), " alone. "],
                link("Show the verdict in effect.", links.here(grader=None), "stay"),
            )
        if history := reviews.history(response.verdicts):
            entries = [_entry(entry, standing) for entry in reversed(history)]
            show(tag("h3", "", "History, the latest first"), entries)


def _entry(entry: Verdict, standing: list[Verdict]) -> Markup:
    if reviews.is_undo(entry):
        what, state = badge("Undo"), None
    else:
        what = badge("? Can't tell") if entry.correct is None else verdict_badge(entry)
        state = "in effect" if entry is reviews.counting(standing) else "superseded"
        state = state if any(entry is review for review in standing) else "undone"
    when = entry.time and f"{entry.time[:16].replace('T', ' ')} UTC"
    return tag(
        "div",
        "verdict",
        tag(
            "p",
            "",
            what,
            " by ",
            strong(entry.author or "an unnamed author"),
            " ",
            muted(join([when, state], " · ")),
        ),
        tag("div", "prose", entry.reason),
    )
