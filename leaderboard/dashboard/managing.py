"""Remove runs and rename models."""

import pandas as pd
import streamlit as st

from leaderboard.dashboard import access, filters
from leaderboard.dashboard.markup import bullets, notice, strong
from leaderboard.errors import LeaderboardError
from leaderboard.store import editing, reads
from leaderboard.store.database import Database
from leaderboard.text import count

_MOST_LISTED = 8


def show_controls(db: Database, runs: pd.DataFrame) -> None:
    names = {
        int(run_id): f"{key.benchmark}: {key}"
        for run_id, key in zip(runs.run_id, map(reads.run_key, runs.itertuples()), strict=True)
    }
    with st.expander("Remove runs", icon=":material/delete:"), filters.bar():
        chosen = st.multiselect(
            "Runs", list(names), format_func=names.__getitem__, placeholder=f"All {len(names)} listed above"
        )
        st.button("Remove…", on_click=ask_to_remove, args=(chosen or list(names),))
    with st.expander("Rename a model", icon=":material/edit:"), filters.bar():
        old = st.selectbox("Model", runs.model.unique(), key="rename-old")
        new = st.text_input("New name", key="rename-new", help="Later imports under the old name follow.")
        if st.button("Rename"):
            access.require_writes()
            editing.rename_model(db, old, new.strip())
            st.rerun()


def ask_to_remove(run_ids: list[int]) -> None:
    st.session_state["removing"] = run_ids


def confirm_removal(db: Database) -> None:
    runs = reads.runs(db)
    runs = runs[runs.run_id.isin(st.session_state.get("removing", []))]
    if runs.empty:
        return
    responses = int(runs.run_id.map(reads.response_counts(db)).sum())
    names = [f"{run.benchmark}: {reads.run_key(run)}" for run in runs.head(_MOST_LISTED).itertuples()]
    more = [f"and {len(runs) - _MOST_LISTED} more"] if len(runs) > _MOST_LISTED else []

    @st.dialog("Remove these runs?", on_dismiss=lambda: ask_to_remove([]))
    def ask() -> None:
        what = f"{count(len(runs), 'run')} with {count(responses, 'response')}"
        notice(
            strong(what),
            ", and all their verdicts and reviews, will be gone for good.",
            bullets([*names, *more]),
            tone="warn",
        )
        with st.container(horizontal=True):
            sure, cancelled = st.button("Remove for good", type="primary"), st.button("Keep them")
        if sure:
            try:
                access.require_writes()
                editing.remove_runs(db, runs.run_id.tolist())
            except LeaderboardError as error:  # a dialog runs outside `run_page`
                notice(str(error), tone="bad")
                return
        if sure or cancelled:
            ask_to_remove([])
            st.rerun()

    ask()
