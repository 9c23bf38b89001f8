"""Is the difference between two runs more than noise?"""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from leaderboard.analysis import compare, questions
from leaderboard.analysis.board import rank
from leaderboard.analysis.compare import run_name
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import charts, controls, filters, links
from leaderboard.dashboard.colours import BLUE, GREY, ORANGE
from leaderboard.dashboard.markup import heading, headline, notice, tile, tiles
from leaderboard.dashboard.method_grid import show_method_grid
from leaderboard.dashboard.run_columns import varying
from leaderboard.dashboard.shell import run_page
from leaderboard.dashboard.tables import Column, interval, number, page_of, rows_of, table
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count, preview
from leaderboard.view import View


def show(db: Database) -> None:
    with filters.bar():
        usable = [name for name in reads.benchmarks(db) if len(reads.runs(db, name)) > 1]
        selection = filters.shared_filters(db, usable=usable, needs="two runs")
    runs = {run_name(run): run for run in rows_of(reads.runs(db, selection.benchmark))}
    titles = {
        name: " · ".join(filter(None, (run.model, FORMATS[run.format].lower(), run.method, run.label)))
        for name, run in runs.items()
    }
    # The filters choose the opening pair, and come first in the lists; any two runs can be compared.
    order = list(dict.fromkeys([*map(run_name, rows_of(rank(db, selection))), *runs]))
    with filters.bar():
        a = controls.select("Run A", "a", order, titles=titles, width=440)
        b = controls.select(
            "Run B", "b", order, next(name for name in order if name != a), titles=titles, width=440
        )
    if a == b:
        notice("A and B are the same run. Choose two different ones.")
    else:
        show_pair(db, replace(selection, methods=None, format=None), runs[a], runs[b])
    show_method_grid(db, selection)


def show_pair(db: Database, selection: View, a: Any, b: Any) -> None:
    result = compare.compare(db, selection, a.run_id, b.run_id).iloc[0]
    parts = ["model", *varying(pd.DataFrame([a, b]), ("format", "method", "label"))]
    name_a, name_b = (" · ".join(filter(None, (run[part] for part in parts))) for run in (a, b))
    headline(compare.in_words(result, name_a, name_b))
    if not result.pairs:
        return
    tiles(
        tile(
            f"A: {name_a}",
            number(result.accuracy_a),
            f"better on {count(int(result.wins), 'question')}",
            links.questions_of(a),
        ),
        tile(
            f"B: {name_b}",
            number(result.accuracy_b),
            f"better on {count(int(result.losses), 'question')}",
            links.questions_of(b),
        ),
        tile(
            "A minus B", number(result.difference, sign=True), f"95% interval {interval(result, sign=True)}"
        ),
    )
    if len(found := compare.dataset_differences(db, selection, a.run_id, b.run_id)) > 1:
        by_dataset(found, a, b)
    for column, name, winner, loser, key in zip(
        st.columns(2), (name_a, name_b), (a, b), (b, a), "ab", strict=True
    ):
        with column:
            won = questions.won_by(db, selection, winner.run_id, loser.run_id)
            heading(
                f"Only {key.upper()} got these right",
                f"{count(len(won), 'question')} where {name} did better, the clearest first.",
            )
            if len(won):
                show_won(db, won, winner, f"only_{key}")


def by_dataset(found: pd.DataFrame, a: Any, b: Any) -> None:
    heading(
        "By dataset", "A minus B. Grey: the interval includes zero. These are not corrected for their number."
    )
    left, right = st.columns(2)
    rows = page_of(found, "datasets")[0]
    colours = [
        BLUE if low > 0 else ORANGE if high < 0 else GREY
        for low, high in zip(rows.low, rows.high, strict=True)
    ]
    with left:
        made = charts.intervals(
            list(rows.dataset), rows, "difference", colours, "A minus B (points)", zero_line=True
        )
        charts.show_chart(made.update_layout(height=60 + 35 * len(rows)), "The difference by dataset")
    columns = [
        Column("dataset", "Dataset"),
        Column("accuracy_a", "A", href=lambda row: links.questions_of(a, dataset=row.dataset)),
        Column("accuracy_b", "B", href=lambda row: links.questions_of(b, dataset=row.dataset)),
        Column("difference", "A − B", text=lambda row: number(row.difference, sign=True)),
        Column("low", "95% interval", text=lambda row: interval(row, sign=True)),
        Column("pairs", "Pairs", "Questions that both have scored."),
    ]
    with right:
        table(found, columns, "datasets")


def show_won(db: Database, won: pd.DataFrame, winner: Any, name: str) -> None:
    question = Column(
        "question",
        "Question",
        text=lambda row: preview(row.question, 140) or row.question_id,
        under=lambda row: f"{row.dataset} · gold: {preview(row.gold, 60)}",
        href=lambda row: links.question(row.dataset, row.question_id, winner, no=row.question_no),
        css="wide",
    )
    lead = Column(
        "lead",
        "Lead",
        "In points; under 100 where the trials were mixed.",
        text=lambda row: number(row.lead, digits=0),
    )
    table(
        won,
        [question, lead] if (won.lead < 100).any() else [question],
        name,
        size=6,
        complete=lambda rows: questions.with_texts(db, rows),
    )


run_page("compare", show)
