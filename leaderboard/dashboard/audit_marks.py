"""The audit's flags on other pages. The audit runs in the background, so a page never waits for it."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from leaderboard.actions.audit.background import job_for
from leaderboard.actions.audit.flags import flags
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import controls, links
from leaderboard.dashboard.markup import Part, badge, bullets, caption, heading, link, show
from leaderboard.dashboard.tables import Row, rows_of
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View

_SWITCH = "unflagged"


class AuditMarks:
    def __init__(self, db: Database, selection: View) -> None:
        self._db, self._benchmark = db, str(selection.benchmark)
        self._leaving_out = st.query_params.get(_SWITCH) == "1"
        if self._leaving_out:
            with st.spinner("Auditing…"):
                flags(db, self._benchmark)
        self._flags = flags(db, self._benchmark, wait=False)

    def applied(self, selection: View) -> View:
        if not (self._flags and self._leaving_out):
            return selection
        return replace(selection, without=self._flags.questions)

    def badge(self, run: Row) -> Part:
        phrases = self._flags.runs.get(run.run_id) if self._flags else None
        return phrases and link(
            badge(f"⚑ {count(len(phrases), 'flag')}", "warn"), _findings(run), title="; ".join(phrases)
        )

    def show_switch(self) -> None:
        if self._flags is None:
            _await_audit(self._db, self._benchmark)
        elif self._flags.questions or self._leaving_out:
            with st.container(horizontal=True, vertical_alignment="center"):
                controls.toggle(
                    f"Leave out the {count(len(self._flags.questions), 'flagged question')}", _SWITCH
                )
                caption(link("See why the audit flags them.", links.to("audit")))


def show_model_flags(db: Database, benchmark: str, runs: pd.DataFrame) -> None:
    heading("Audit flags", link("See the whole audit.", links.to("audit")))
    if (found := flags(db, benchmark, wait=False)) is None:
        _await_audit(db, benchmark)
        return
    lines = [
        [
            f"{FORMATS[run.format]}, {run.method} {run.label}".strip(),
            ": ",
            link("; ".join(phrases), _findings(run)),
        ]
        for run in rows_of(runs)
        if (phrases := found.runs.get(run.run_id))
    ]
    show(bullets(lines) if lines else "No high or medium finding touches these runs.")


def _findings(run: Row) -> str:
    return links.to("audit", model=run.model, method=run.method, format=run.format)


def _await_audit(db: Database, benchmark: str) -> None:
    if job_for(db, benchmark).failed:
        caption("The audit did not finish, so no row is marked. ", link("See why.", links.to("audit")))
        return

    @st.fragment(run_every=2)
    def watch() -> None:
        if job_for(db, benchmark).done:
            st.rerun()
        caption("The audit is running; its flags will appear here.")

    watch()
