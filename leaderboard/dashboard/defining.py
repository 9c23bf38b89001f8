"""The Data page's form for a benchmark's definition."""

from typing import Any

import pandas as pd
import streamlit as st

from leaderboard.actions import tags
from leaderboard.actions.define import counting_parts, last_change, redefine, scoring_parts
from leaderboard.actions.signing import signed
from leaderboard.dashboard import access, controls, forms
from leaderboard.dashboard.page import LivePage
from leaderboard.view import FILTERS, View

_UNSCORED = {"skip": "Left out", "wrong": "Wrong"}
_AS_IT_IS = "As it is"


def show_form(page: LivePage, rows: pd.DataFrame) -> None:
    """`rows` are the definition as it is shown. Only what the user changes is stored."""
    if not access.may_write() or rows.empty:
        return
    now, state = rows.iloc[0], st.session_state
    seen = last_change(page.db, now.benchmark)

    def key(name: str) -> str:
        """With the log's last entry, so that the fields start afresh from each stored definition."""
        return f"define-{name}-{now.benchmark}-{now.average}-{now.unscored}-{seen}"

    def save() -> str:
        counting = {
            name: state[key(name)] for name in ("average", "unscored") if state[key(name)] != now[name]
        }
        scoring = {name: state.get(key(name)) for name in ("metric", "cluster")}
        scoring["scale"] = state[key("scale")].strip() or None
        parts = [
            *counting_parts(page.db, now.benchmark, View(**counting)),
            *scoring_parts(page.db, now.benchmark, state[key("datasets")], **scoring),
        ]
        if not (parts and redefine(page.db, now.benchmark, parts, signed(*signature(), needs=()), seen)):
            return "Nothing was changed."
        return "The definition is saved. Every page and report now follows it."

    def choose(label: str, name: str, titles: Any, value: str | None = None) -> None:
        at = None if value is None else list(titles).index(value)
        st.selectbox(label, list(titles), at, titles.get, key(name), placeholder=_AS_IT_IS)

    with st.expander("Change the definition", icon=":material/rule:"), st.form("define", border=False):
        with controls.bar():
            choose("Average", "average", FILTERS["average"].choices, now.average)
            choose("Unscored responses", "unscored", _UNSCORED, now.unscored)
        with controls.bar():
            st.multiselect(
                "For these datasets", rows.dataset.unique(), key=key("datasets"), placeholder="All"
            )
            if metrics := sorted(set().union(*rows.metrics)):
                choose("Metric", "metric", {name: name for name in metrics})
            st.text_input("Scale", key=key("scale"), placeholder="Worst:best, as in 1:10", width=200)
            if names := list(tags.descriptive(page.db, now.benchmark)):
                choose("Cluster by tag", "cluster", {"": "No clusters"} | {name: name for name in names})
        with controls.bar():
            signature: forms.Signer = forms.signature("define")
        forms.button("Save the definition", save, "define", primary=True)
    forms.say_outcome(page, "define")
