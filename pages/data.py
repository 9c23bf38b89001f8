"""Where do these results come from?"""

import json
from contextlib import suppress

import streamlit as st

from leaderboard.actions import starter
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import access, controls, filters, links, managing, uploading
from leaderboard.dashboard.fetching import show_catalogue
from leaderboard.dashboard.markup import Part, caption, heading, headline, join, literal, notice, strong, tag
from leaderboard.dashboard.run_columns import model_column
from leaderboard.dashboard.shell import NothingToShow, run_page
from leaderboard.dashboard.tables import Column, Row, table
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count, preview


def show(db: Database) -> None:
    runs = reads.runs(db)
    if runs.empty:
        with suppress(NothingToShow):
            filters.explain_empty()
    else:
        responses = count(sum(reads.response_counts(db).values()), "response")
        headline(
            strong(responses),
            f" in {count(len(runs), 'run')}, from {count(runs.model.nunique(), 'model')}",
            f" on {count(runs.benchmark.nunique(), 'benchmark')}.",
        )
    uploading.show_last_import()
    if access.may_write():
        heading("Upload results")
        uploading.show_upload(db)
    else:
        notice(access.READ_ONLY, tone="plain")
    if len(runs):
        show_runs(db)
    show_catalogue(db)
    if access.may_write():
        managing.confirm_removal(db)


def show_runs(db: Database) -> None:
    heading("Runs")
    runs = reads.runs(db)
    with filters.bar():
        options = [filters.ALL, *reads.benchmarks(db)]
        if benchmark := controls.select("Benchmark", "benchmark", options, titles={filters.ALL: "All"}):
            runs = runs[runs.benchmark == benchmark]
        if text := controls.search("Find models", "models"):
            runs = runs[runs.model.str.contains(text, case=False, regex=False)]
        if access.may_write() and (shipped := list(starter.shipped_runs(db).run_id)):
            st.button("Remove the starter results…", on_click=managing.ask_to_remove, args=(shipped,))
    if runs.empty:
        caption("No run matches.")
        return
    runs = runs.assign(
        responses=runs.run_id.map(reads.response_counts(db)), graders=runs.graders.map(", ".join)
    )
    columns = [
        Column(
            "benchmark",
            "Benchmark",
            href=lambda row: links.fresh(
                links.HOME, benchmark=row.benchmark, format=row.format, method=row.method
            ),
        ),
        model_column(db, runs[["model"]]),
        Column("method", "Run", text=lambda row: join([FORMATS[row.format], row.method, row.label], ", ")),
        Column("responses", "Responses", href=lambda row: links.questions_of(row, benchmark=row.benchmark)),
        Column(
            "primary_grader",
            "Grader",
            "The primary grader, over all that have graded this run.",
            under=lambda row: row.graders if row.graders != row.primary_grader else None,
        ),
        Column("origin", "Origin", text=lambda row: preview(row.origin, 200), under=settings, css="wide"),
        Column("imported", "Stored", text=lambda row: row.imported[:10], hover=lambda row: row.imported),
    ]
    table(runs, columns, "runs", size=10)
    if access.may_write():
        managing.show_controls(db, runs)


def settings(run: Row) -> Part:
    if not (known := json.loads(run.settings)):
        return None
    return tag(
        "details",
        "",
        tag("summary", "", "Settings"),
        literal(json.dumps(known, indent=1, ensure_ascii=False)[:20_000]),
    )


run_page("data", show)
