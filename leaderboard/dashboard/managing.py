"""The Data page's forms: upload, remove runs and rename models."""

from functools import partial

import pandas as pd
import streamlit as st

from leaderboard.actions.remove import changes_lost, remove_runs
from leaderboard.actions.rename import renamed
from leaderboard.actions.signing import signed
from leaderboard.dashboard import access, controls, forms, importing, uploading
from leaderboard.dashboard.page import LivePage
from leaderboard.errors import LeaderboardError
from leaderboard.present.corrections import lost_with_runs, renaming
from leaderboard.present.imports import on_page
from leaderboard.present.markup import bullets, caption, notice, say
from leaderboard.records import RunKey
from leaderboard.text import count

_MOST_LISTED = 8


def show_upload(page: LivePage) -> None:
    forms.say_outcome(page, "data")
    if access.may_write():
        with st.container():  # one element, so that what follows keeps its place
            uploading.show_upload(page)
            importing.show_reports(page)


def show_controls(page: LivePage, runs: pd.DataFrame) -> None:
    """For the runs that are listed."""
    if not access.may_write():
        page.show(caption(access.READ_ONLY))
        return
    names = _names(runs)
    if shipped := list(page.contents.runs.query("shipped").run_id):
        st.button("Remove the starter results…", on_click=_ask_to_remove, args=(shipped,))
    with st.expander("Remove runs", icon=":material/delete:"), controls.bar():
        chosen = st.multiselect(
            "Runs", list(names), format_func=names.__getitem__, placeholder=f"All {len(names)} listed above"
        )
        st.button("Remove…", on_click=_ask_to_remove, args=(chosen or list(names),))
    with st.expander("Rename a model", icon=":material/edit:"):
        _rename_form(page, list(runs.model.unique()))
    forms.say_outcome(page, "rename")
    _confirm_removal(page)


def _rename_form(page: LivePage, models: list[str]) -> None:
    state = st.session_state

    def rename(old: str, new: str) -> str:
        state["merging"] = None
        done = renamed(page.db, old, new, signed(*signature(), needs=()))
        state["rename-old"], state["rename-new"] = None, ""
        return renaming(done) + " The log of changes can undo it."

    def begin() -> str | None:
        old, new = state["rename-old"], state["rename-new"].strip()
        if old is None:
            raise LeaderboardError("choose the model to rename")
        if new == old or new not in set(page.contents.runs.model):
            return rename(old, new)
        state["merging"] = (old, new)
        return None

    with controls.bar():
        st.selectbox("Model", models, None, key="rename-old")
        st.text_input("New name", key="rename-new", help="Later imports under the old name follow.")
        signature: forms.Signer = forms.signature("rename")
        st.button("Rename", on_click=forms.write, args=(begin, "rename"))
    if names := state.get("merging"):
        asked = say("**{}** is another model here. Merge the runs of **{}** into it?", *reversed(names))
        page.show(notice(asked, tone="warn"))
        with controls.bar():
            st.button("Merge them", on_click=forms.write, args=(partial(rename, *names), "rename"))
            st.button("Keep them apart", on_click=lambda: state.update(merging=None))


def _ask_to_remove(run_ids: list[int]) -> None:
    st.session_state["removing"] = run_ids


def _confirm_removal(page: LivePage) -> None:
    runs = page.contents.runs
    runs = runs[runs.run_id.isin(st.session_state.get("removing", []))]
    if runs.empty:
        return
    responses = int(page.contents.response_counts()[runs.index].sum())
    names = list(_names(runs.head(_MOST_LISTED)).values())
    more = [f"and {len(runs) - _MOST_LISTED} more"] if len(runs) > _MOST_LISTED else []

    @st.dialog("Remove these runs?", on_dismiss=lambda: _ask_to_remove([]))
    def ask() -> None:
        what = f"{count(len(runs), 'run')} with {count(responses, 'response')}"
        warning = say(
            "**{}**, and {}, will be gone for good.", what, lost_with_runs(changes_lost(page.db, runs))
        )
        page.show(notice(warning, bullets([*names, *more]), tone="warn"))
        with st.container(horizontal=True):
            sure, cancelled = st.button("Remove for good", type="primary"), st.button("Keep them")
        if sure:
            try:
                access.require_writes()
                remove_runs(page.db, runs.run_id.tolist())
            except LeaderboardError as error:  # a dialog runs outside `run_page`
                page.show(notice(on_page(error.message), tone="bad"))
                return
            forms.report(f"Removed {what}.", "data")
        if sure or cancelled:
            _ask_to_remove([])
            st.rerun()

    ask()


def _names(runs: pd.DataFrame) -> dict[int, str]:
    keys = (RunKey(*key) for key in runs[list(RunKey._fields)].to_numpy())
    return {int(run_id): f"{key.benchmark}: {key}" for run_id, key in zip(runs.run_id, keys, strict=True)}
