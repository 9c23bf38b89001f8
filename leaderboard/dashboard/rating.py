"""The control in which a person gives a rating."""

import streamlit as st

from leaderboard.errors import LeaderboardError
from leaderboard.scales import Scale


def rating_input(scale: Scale, key: str, *, disabled: bool = False) -> None:
    """It has no bounds of its own, as a form would silently send the last value that was within them."""
    step = 1.0 if abs(scale.span) > 2 else 0.05
    label = f"Rating, {scale.words}"
    st.number_input(label, value=None, step=step, format="%g", key=key, width=200, disabled=disabled)


def given_score(scale: Scale, key: str) -> float:
    if (rating := st.session_state[key]) is None or not scale.holds(rating):
        raise LeaderboardError(f"give a rating {scale.words}")
    return scale.score(rating)
