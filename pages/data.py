"""Where do these results come from?"""

import json

import streamlit as st

from leaderboard.dashboard import access, controls, forms, managing, uploading
from leaderboard.dashboard.controls import ALL
from leaderboard.dashboard.fetching import show_catalogue
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.shell import run_page
from leaderboard.present import advice
from leaderboard.present.markup import Part, caption, heading, headline, literal, notice, strong, tag
from leaderboard.present.phrases import moment, setting
from leaderboard.present.runs import model_column
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.urls import HOME
from leaderboard.present.withholding import public_origin, public_settings
from leaderboard.text import count, preview
from leaderboard.view import View


def show(page: Page) -> None:
    runs = page.contents.runs
    if runs.empty:
        page.show(advice.no_results(page.urls))
    else:
        responses = count(int(page.contents.response_counts().sum()), "response")
        page.show(
            headline(
                strong(responses),
                f" in {count(len(runs), 'run')}, from {count(runs.model.nunique(), 'model')}",
                f" on {count(runs.benchmark.nunique(), 'benchmark')}.",
            )
        )
    forms.say_outcome(page, "data")
    uploading.show_last_import(page)
    if access.may_write():
        page.show(heading("Upload results"))
        with forms.contained(page):
            uploading.show_upload(page)
    else:
        page.show(notice(access.READ_ONLY, tone="plain"))
    if len(runs):
        with forms.contained(page):
            show_runs(page)
    with forms.contained(page):
        show_catalogue(page)
    if access.may_write():
        managing.confirm_removal(page)


def show_runs(page: Page) -> None:
    page.show(heading("Runs"))
    runs = page.contents.runs
    with controls.bar():
        options = {ALL: "All"} | {name: name for name in page.contents.benchmarks}
        if benchmark := controls.select(
            page, "Benchmark", "benchmark", options, keeps=list(page.view.for_any_benchmark().query())
        ):
            runs = runs[runs.benchmark == benchmark]
        if text := controls.search(page, "Find models", "models"):
            runs = runs[runs.model.str.contains(text, case=False, regex=False)]
        if access.may_write() and (shipped := list(page.contents.runs.query("shipped").run_id)):
            st.button("Remove the starter results…", on_click=managing.ask_to_remove, args=(shipped,))
    if runs.empty:
        page.show(caption("No run matches."))
        return
    runs = runs.assign(responses=page.contents.response_counts(), graders=runs.graders.map(", ".join))
    if page.secrets:
        runs["origin"] = runs.origin.map(public_origin)
        runs["settings"] = [json.dumps(public_settings(json.loads(each))) for each in runs.settings]
    columns = [
        Column(
            "benchmark",
            "Benchmark",
            href=lambda row: page.urls.to(
                HOME, benchmark=row.benchmark, format=row.format, method=row.method
            ),
        ),
        model_column(page.urls, runs[["model"]]),
        Column(
            "method",
            "Run",
            text=setting,
            href=lambda row: page.urls.under(View(row.benchmark)).questions(row),
        ),
        Column("responses"),
        Column(
            "primary_grader",
            "Grader",
            "The primary grader, over all that have graded this run.",
            under=lambda row: row.graders if row.graders != row.primary_grader else None,
        ),
        Column("origin", text=lambda row: preview(row.origin, 200), under=settings, css="wide"),
        Column(
            "imported", "Stored", text=lambda row: row.imported[:10], hover=lambda row: moment(row.imported)
        ),
    ]
    page.show(Table("runs", runs.drop(columns="shipped"), columns, size=10))
    if access.may_write():
        managing.show_controls(page, runs)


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
