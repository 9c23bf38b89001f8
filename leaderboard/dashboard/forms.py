"""What the forms that write share: refusing, saying what was done, and asking who and why."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from leaderboard.dashboard import access
from leaderboard.dashboard.page import LivePage
from leaderboard.errors import LeaderboardError, spelled
from leaderboard.present.imports import control_name, on_page
from leaderboard.present.markup import notice

Signer = Callable[[], tuple[str, str]]  # gives a name and a reason
LONGEST_NAME, LONGEST_NOTE = 80, 2000
_FIELDS = {
    "author": "“Author”",
    "reason": "“Reason”",
    "exclude": "“Leave the question out”",
    "undo": "“Undo”",
}


def reviewer() -> str:
    """The name last given in this browser session."""
    return str(st.session_state.get("reviewer", ""))


def write(action: Callable[[], object], place: str = "") -> None:
    """Run a write from a button's callback. A callback cannot draw, so the outcome waits for `say_outcome`.

    That is the refusal, or the sentence that the action returns.
    """
    try:
        access.require_writes()
        if isinstance(done := action(), str):
            report(done, place)
    except LeaderboardError as error:
        why = spelled(error.message, lambda keyword: _FIELDS.get(keyword) or control_name(keyword))
        st.session_state[f"outcome-{place}"] = notice("Nothing was saved: ", why, tone="bad")


def report(done: str, place: str) -> None:
    st.session_state[f"outcome-{place}"] = notice(done, tone="good")


@contextmanager
def contained(page: LivePage) -> Iterator[None]:
    """An error in this part of a page is shown in its place, and the rest of the page is still drawn."""
    try:
        yield
    except LeaderboardError as error:
        page.show(notice(on_page(error.message), tone="bad"))


def say_outcome(page: LivePage, place: str = "") -> None:
    with st.container():  # always there, so that what follows keeps its place
        page.show(st.session_state.pop(f"outcome-{place}", None))


def signature(form: str) -> Signer:
    """Draw the fields for a name and a reason. Returns what reads them in a callback."""
    st.session_state.setdefault(f"{form}-author", reviewer())
    st.text_input("Author", key=f"{form}-author", max_chars=LONGEST_NAME, width=180)
    st.text_input("Reason", key=f"{form}-reason", max_chars=LONGEST_NOTE)

    def read() -> tuple[str, str]:
        st.session_state["reviewer"] = st.session_state[f"{form}-author"].strip()
        return reviewer(), st.session_state[f"{form}-reason"]

    return read


def button(
    label: str, action: Callable[[], object], place: str, *, primary: bool = False, key: str | None = None
) -> None:
    """A form's button that writes. With an entry's id in its `key`, a second press cannot reach the next entry."""
    look: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    st.form_submit_button(label, key=key, on_click=write, args=(action, place), type=look)
