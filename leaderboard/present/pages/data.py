"""Where do these results come from?"""

import json
from dataclasses import replace

import pandas as pd

from leaderboard.actions.changes import changes as changes_of
from leaderboard.actions.define import definition
from leaderboard.present import advice, changes, choices, definitions, filters
from leaderboard.present.choices import ALL
from leaderboard.present.layout import Bar, Blocks, Form
from leaderboard.present.markup import (
    Markup,
    Part,
    bullets,
    caption,
    foldout,
    heading,
    headline,
    link,
    literal,
    strong,
    tag,
)
from leaderboard.present.page import Page
from leaderboard.present.phrases import moment, setting
from leaderboard.present.published import board_title
from leaderboard.present.runs import model_column
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.urls import HOME, Urls, address
from leaderboard.present.withholding import public_origin, public_settings
from leaderboard.records import UNSPECIFIED
from leaderboard.text import count, preview
from leaderboard.view import View

_PAGE_OF_RUNS = 10


def blocks(page: Page) -> Blocks:
    runs = page.contents.runs
    yield advice.no_results(page.urls) if runs.empty else _answer(page)
    yield Form("upload")
    yield from _runs(page) if len(runs) else ()
    yield Form("catalogue")
    if names := page.published_boards:
        yield heading("Published boards", "Scores as their authors reported them, without the responses.")
        yield bullets(link(board_title(name), address(HOME, {"reported": [name]})) for name in names)


def _answer(page: Page) -> Markup:
    runs, boards = page.contents.runs, page.contents.benchmarks
    return headline(
        strong(count(int(page.contents.response_counts().sum()), "response")),
        f" in {count(len(runs), 'run')}, from {count(runs.model.nunique(), 'model')} on ",
        link(boards[0], page.urls.to(HOME, benchmark=boards[0]))
        if len(boards) == 1
        else count(len(boards), "benchmark"),
        ".",
    )


def _runs(page: Page) -> Blocks:
    runs, boards = page.contents.runs, page.contents.benchmarks
    benchmark = choices.select(page, "Benchmark", "benchmark", {ALL: "All"} | {name: name for name in boards})
    search = choices.search(page, "Model name", "models", "Find models")
    row = [replace(benchmark, outdates=lambda new: filters.names_of_benchmark(page))] * (len(boards) > 1)
    if len(runs) > _PAGE_OF_RUNS or search.value:
        row.append(search)
    yield heading("Runs")
    yield Bar(row) if row else None
    runs = page.contents.runs_of(benchmark.value) if benchmark.value else runs
    runs = runs[runs.model.str.contains(search.value, case=False, regex=False)]
    if runs.empty:
        yield caption("No run matches.")
        return
    runs = runs.assign(responses=page.contents.response_counts(), graders=runs.graders.map(", ".join))
    if page.secrets:
        runs["origin"] = runs.origin.map(public_origin)
        runs["settings"] = [json.dumps(public_settings(json.loads(each))) for each in runs.settings]
    newest_first = runs.sort_values("imported", ascending=False, kind="stable").drop(columns="shipped")
    yield Table("runs", newest_first, _columns(page.urls, runs), size=_PAGE_OF_RUNS)
    yield Form("manage runs", runs)
    defined = definition(page.db, shown := benchmark.value or page.contents.latest(page.contents.benchmarks))
    yield from definitions.described(defined)
    yield Form("define", defined)
    yield heading(
        f"Changes to {shown}", "Corrections, reviews, dismissals, renames and definitions are in one log."
    )
    log = page.urls.to("audit", benchmark=shown, changes=1)
    yield tag(
        "p",
        "",
        changes.in_effect(changes_of(page.db, shown, with_renames=page.may_write).log),
        " ",
        link("See the log of changes.", log),
    )


def _columns(urls: Urls, runs: pd.DataFrame) -> list[Column]:
    board = Column(
        "benchmark",
        href=lambda row: urls.to(HOME, benchmark=row.benchmark, format=row.format, method=row.method),
    )
    asked = Column(
        "method",
        "How it was asked",
        "The format, prompting method and label.",
        text=setting,
        href=lambda row: urls.under(View(row.benchmark)).questions(row),
    )
    says_something = len(runs[["format", "method", "label"]].drop_duplicates()) > 1 or any(
        (runs.method != UNSPECIFIED) | (runs.label != "")
    )
    return [
        *[board] * (runs.benchmark.nunique() > 1),
        model_column(urls, runs[["model"]]),
        *[asked] * says_something,
        Column("responses"),
        Column(
            "primary_grader",
            "Graded by",
            "The primary grader, whose verdicts count unless you choose another.",
            under=_other_graders,
        ),
        Column(
            "origin",
            "Came from",
            "The run's origin: the kind of file and its name, or the command that made it.",
            text=lambda row: preview(row.origin, 200),
            under=_settings,
            css="wide",
        ),
        Column(
            "imported", "Added", text=lambda row: row.imported[:10], hover=lambda row: moment(row.imported)
        ),
    ]


def _other_graders(run: Row) -> Part:
    others = [name for name in run.graders.split(", ") if name not in ("", run.primary_grader)]
    return f"also {', '.join(others)}" if others else None


def _settings(run: Row) -> Part:
    if not (known := json.loads(run.settings)):
        return None
    written = json.dumps(known, indent=1, ensure_ascii=False)[:20_000]
    return foldout("Settings", literal(written))
