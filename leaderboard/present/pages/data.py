"""Where do these results come from?"""

import json
from dataclasses import replace

import pandas as pd

from leaderboard.present import advice, choices, filters
from leaderboard.present.choices import ALL
from leaderboard.present.layout import Bar, Blocks, Form
from leaderboard.present.markup import Part, caption, heading, headline, literal, strong, tag
from leaderboard.present.page import Page
from leaderboard.present.phrases import moment, setting
from leaderboard.present.runs import model_column
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.urls import HOME, Urls
from leaderboard.present.withholding import public_origin, public_settings
from leaderboard.text import count, preview
from leaderboard.view import View


def blocks(page: Page) -> Blocks:
    if (runs := page.contents.runs).empty:
        yield advice.no_results(page.urls)
    else:
        yield headline(
            strong(count(int(page.contents.response_counts().sum()), "response")),
            f" in {count(len(runs), 'run')}, from {count(runs.model.nunique(), 'model')}",
            f" on {count(runs.benchmark.nunique(), 'benchmark')}.",
        )
    yield Form("upload")
    yield from _runs(page) if len(runs) else ()
    yield Form("catalogue")


def _runs(page: Page) -> Blocks:
    benchmarks = {ALL: "All"} | {name: name for name in page.contents.benchmarks}
    benchmark, search = (
        choices.select(page, "Benchmark", "benchmark", benchmarks),
        choices.search(page, "Find models", "models"),
    )
    yield heading("Runs")
    yield Bar([replace(benchmark, outdates=lambda new: filters.names_of_benchmark(page)), search])
    runs = page.contents.runs_of(benchmark.value) if benchmark.value else page.contents.runs
    runs = runs[runs.model.str.contains(search.value, case=False, regex=False)]
    if runs.empty:
        yield caption("No run matches.")
        return
    runs = runs.assign(responses=page.contents.response_counts(), graders=runs.graders.map(", ".join))
    if page.secrets:
        runs["origin"] = runs.origin.map(public_origin)
        runs["settings"] = [json.dumps(public_settings(json.loads(each))) for each in runs.settings]
    yield Table("runs", runs.drop(columns="shipped"), _columns(page.urls, runs), size=10)
    yield Form("manage runs", runs)


def _columns(urls: Urls, runs: pd.DataFrame) -> list[Column]:
    return [
        Column(
            "benchmark",
            href=lambda row: urls.to(HOME, benchmark=row.benchmark, format=row.format, method=row.method),
        ),
        model_column(urls, runs[["model"]]),
        Column(
            "method", "Run", text=setting, href=lambda row: urls.under(View(row.benchmark)).questions(row)
        ),
        Column("responses"),
        Column(
            "primary_grader",
            "Grader",
            "The primary grader, over all that have graded this run.",
            under=lambda row: row.graders if row.graders != row.primary_grader else None,
        ),
        Column("origin", text=lambda row: preview(row.origin, 200), under=_settings, css="wide"),
        Column(
            "imported", "Stored", text=lambda row: row.imported[:10], hover=lambda row: moment(row.imported)
        ),
    ]


def _settings(run: Row) -> Part:
    if not (known := json.loads(run.settings)):
        return None
    written = json.dumps(known, indent=1, ensure_ascii=False)[:20_000]
    return tag("details", "", tag("summary", "", "Settings"), literal(written))
