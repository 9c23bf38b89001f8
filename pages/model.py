"""What is known about one model?"""

from dataclasses import replace

import pandas as pd
import streamlit as st

from leaderboard.analysis import gap as gaps
from leaderboard.analysis import models
from leaderboard.analysis.board import rank
from leaderboard.analysis.phrases import FORMATS, rank_range
from leaderboard.analysis.robustness.breakdown import profile
from leaderboard.dashboard import charts, controls, filters, links, run_columns, welcome
from leaderboard.dashboard.audit_marks import show_model_flags
from leaderboard.dashboard.colours import colour_of
from leaderboard.dashboard.markup import (
    Part,
    caption,
    heading,
    headline,
    join,
    link,
    notice,
    strong,
    tile,
    tiles,
)
from leaderboard.dashboard.shell import run_page
from leaderboard.dashboard.tables import Column, Row, interval, number, page_of, rows_of, table
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View


def show(db: Database) -> None:
    every = reads.runs(db)
    homes = list(every.benchmark[every.model == st.query_params.get("model")].unique())
    with filters.bar():
        selection = filters.shared_filters(db, prefer=filters.default_benchmark(db, homes) if homes else None)
        runs = reads.runs(db, selection.benchmark)
        names = dict.fromkeys([*rank(db, selection).model, *runs.model])
        model = controls.select("Model", "model", names, width=260)
    standings = models.standings(db, selection, model, runs.method[runs.model == model])
    if standings.empty:
        notice(
            strong(model),
            " has no ranked response in these datasets. ",
            link("Show all.", links.here(dataset=None)),
        )
        return
    main = models.main_run(standings, selection)
    headline(strong(model), " ", standing(main), f" on {selection.benchmark} (", described(main), ").")
    others = [name for name in every.benchmark[every.model == model].unique() if name != selection.benchmark]
    elsewhere = join((link(name, links.model(model, benchmark=name)) for name in others), ", ")
    if facts := join([*models.describe(db, model), ["also on ", elsewhere] if others else None], " · "):
        caption(facts)
    show_tiles(db, selection, standings, main)
    show_datasets(db, selection, main)
    heading("Runs", "Each is ranked among the runs of its own format and method.")
    columns = [
        Column("method", "Run", text=described),
        Column("place", "Rank", run_columns.RANK_HELP, text=place, href=board_of, css="name"),
        run_columns.score_column(),
        run_columns.coverage_column(),
        Column("questions", "Questions"),
        Column("grader", "Grader"),
    ]
    table(standings, columns, "runs")
    show_robustness(db, replace(selection, models=[model], methods=None, format=None))
    show_model_flags(db, str(selection.benchmark), standings)
    welcome.say_if_starter(db, selection.benchmark)


def described(run: Row | pd.Series) -> str:
    return ", ".join(filter(None, (FORMATS[run["format"]].lower(), run["method"], run["label"])))


def place(run: Row | pd.Series) -> str:
    return "partial" if pd.isna(run.place) else f"{rank_range(run)} of {run.rivals}"


def board_of(run: Row) -> str:
    return links.to(links.HOME, format=run.format, method=run.method)


def standing(run: pd.Series) -> Part:
    if pd.isna(run.accuracy):
        return "has no scored response"
    score = ["scores ", link(strong(number(run.accuracy)), links.questions_of(run))]
    return [score, " in a partial run" if pd.isna(run.place) else f" and ranks {place(run)}"]


def show_tiles(db: Database, selection: View, standings: pd.DataFrame, main: pd.Series) -> None:
    twins = standings[(standings.method == main.method) & (standings.label == main.label)]
    made = [
        tile(
            FORMATS[run.format],
            number(run.accuracy),
            f"{interval(run)} · rank {place(run)}",
            links.questions_of(run),
        )
        for run in rows_of(twins)
    ]
    found = gaps.gap(db, replace(selection, models=[main.model], methods=[main.method], label=main.label))
    made += [
        tile(
            "Format gap",
            number(gap.gap),
            f"{interval(gap)} · {count(gap.pairs, 'pair')}",
            links.to("gap", method=gap.method),
        )
        for gap in rows_of(found)
    ] or [tile("Format gap", "–", "needs a run in each format")]
    tiles(*made)


def show_datasets(db: Database, selection: View, run: pd.Series) -> None:
    found = models.weakest_datasets(db, selection, run)
    if len(found) < 2:
        return
    heading("Weakest datasets first", f"For the run above ({described(run)}).")
    columns = [
        Column("dataset", "Dataset"),
        Column(
            "accuracy",
            "Score",
            href=lambda row: links.questions_of(run, dataset=row.dataset, outcome="wrong"),
            help="Click one for the questions that it missed.",
        ),
        Column("others", "Others", "The mean of the other runs of this format and method."),
        Column("lead", "Lead", text=lambda row: number(row.lead, sign=True), shade=lambda row: row.lead / 40),
        Column("questions", "Questions"),
    ]
    left, right = st.columns(2)
    with left:
        rows = page_of(found, "datasets")[0]
        made = charts.intervals(
            list(rows.dataset), rows, "accuracy", colour_of(db, run.model), "Accuracy (%)"
        )
        charts.show_chart(made.update_layout(height=60 + 35 * len(rows)), "Accuracy by dataset")
    with right:
        table(found, columns, "datasets")


def show_robustness(db: Database, selection: View) -> None:
    found = profile(db, selection)
    details = link("See the breakdown.", links.to("robustness"))
    if found.empty:
        heading("Robustness", "Not measured: no run here varies its wording, its option order or its trials.")
        return
    heading(
        "Robustness", "100 minus the largest accuracy gap between cases that should not matter. ", details
    )
    columns = [
        Column("aspect", "Aspect"),
        Column(
            "method",
            "Run",
            text=lambda row: ", ".join(
                filter(None, (FORMATS.get(row.format, "").lower(), row.method, row.label))
            ),
        ),
        Column("robustness", "Robustness", css="number lead"),
        Column("robustness_chance", "By chance", "What noise alone would give, with samples of this size."),
        Column("task", "Most brittle on", under=lambda row: f"a gap of {number(row.gap)} points"),
    ]
    table(found, columns, "robustness")


run_page("model", show)
