"""Published figures on the Leaderboard and Format gap pages, always marked as reported."""

import pandas as pd
import streamlit as st

from leaderboard.analysis import reported
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import charts, controls, filters, links
from leaderboard.dashboard.colours import GREY
from leaderboard.dashboard.gap_figures import dumbbell
from leaderboard.dashboard.markup import (
    Part,
    badge,
    caption,
    heading,
    headline,
    join,
    link,
    notice,
    source_link,
    strong,
)
from leaderboard.dashboard.run_columns import dataset_columns, varying
from leaderboard.dashboard.tables import Column, Row, number, page_of, table
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count

_MARK = badge("Reported", "warn")


def show_reported_board(db: Database) -> None:
    with filters.bar():
        names = reported.benchmarks(db)
        benchmark = controls.select(
            "Published board", "reported", names, resets=["format", "method", "models"]
        )
        rows = reported.board(db, benchmark)
        if len(formats := {name: FORMATS[name] for name in ("open", "mcq") if name in set(rows.format)}) > 1:
            rows = rows[rows.format == controls.choice("Format", "format", formats)]
        if len(methods := list(rows.method.unique())) > 1:
            titles = {filters.ALL: "All methods"}
            method = controls.select(
                "Prompting method", "method", dict.fromkeys([*methods, filters.ALL]), titles=titles
            )
            rows = rows[rows.method == method] if method else rows
    best = rows.iloc[0]
    if pd.notna(best.overall):
        headline(
            _MARK,
            " ",
            strong(best.model),
            " has the highest published score, ",
            strong(f"{best.overall:g}"),
            ".",
        )
    measured = link("See the measured board.", links.fresh(links.HOME, benchmark=benchmark))
    notice(
        ["These figures are as published by ", _sources(rows), ", and were not measured here. "],
        "They have no intervals, and are not comparable with other boards. ",
        ["A linked score leads to that model's imported records. ", measured]
        if benchmark in reads.benchmarks(db)
        else [
            "To see the questions behind them, ",
            link("import their per-question records.", links.fresh("data")),
        ],
        tone="warn",
    )
    for place, (size, group) in enumerate(rows.groupby("size", sort=False)):
        heading(f"{str(size).capitalize()} models" if size else "Models")
        _board(benchmark, reported.placed(group), f"reported{place + 1}")


def show_reported_gaps(db: Database) -> None:
    drops, pairs = reported.figures(db, "mcq_to_open_drop"), reported.gaps(db)
    if drops.empty and pairs.empty:
        return
    heading(
        [_MARK, " Published gaps"], "Other models on other questions: not comparable with the figures above."
    )
    for drop in drops.itertuples():
        notice(
            [
                source_link(str(drop.source), str(drop.url)),
                " report that accuracy on ",
                drop.benchmark,
                " falls by ",
            ],
            [strong(f"about {drop.value:g}%"), f" without the choices, averaged over {drop.model}. "],
            "The source does not say whether that is in points or relative.",
            tone="plain",
        )
    if pairs.empty:
        return
    with filters.bar():
        groups = pairs.benchmark + ", " + pairs.method
        pairs = pairs[groups == controls.select("Published figures", "published", groups.unique(), width=260)]
    caption(
        f"{count(len(pairs), 'model')} as published by ",
        _sources(pairs),
        f"; their mean gap is {number(pairs.gap.mean())} points.",
    )
    left, right = st.columns([3, 2])
    with left:
        shown, _ = page_of(pairs, "published")
        charts.show_chart(
            dumbbell(list(shown.model), shown, [GREY] * len(shown)), "Published scores in both formats"
        )
    with right:
        columns = [
            Column("model", "Model"),
            Column("mcq", "Choices"),
            Column("open", "Open"),
            Column("gap", "Gap"),
        ]
        table(pairs, columns, "published")


def _board(benchmark: str, rows: pd.DataFrame, name: str) -> None:
    def questions(row: Row, dataset: str | None = None) -> str | None:
        if pd.isna(row.stored_as):
            return None
        return links.fresh(
            "questions", benchmark=benchmark, model=row.stored_as, format=row.format, dataset=dataset
        )

    marks = varying(rows, ("method", "label", "origin", "source"))
    shown = page_of(rows, name)[0].dropna(subset="overall")
    if len(shown):
        made = charts.intervals(list(shown.model), shown, "overall", GREY, "Reported accuracy (%)")
        charts.show_chart(made, f"Reported scores, table {name}")
    columns = [
        Column("place", "Place", "By the published overall figure. Nothing says how sure it is.", css="name"),
        Column("model", "Model", under=lambda row: " · ".join(filter(None, (row[mark] for mark in marks)))),
        Column(
            "overall",
            "Overall",
            text=lambda row: number(row.overall, digits=2),
            href=questions,
            css="number lead",
        ),
        *dataset_columns(rows.dropna(axis="columns", how="all"), questions),
    ]
    table(rows, columns, name)


def _sources(rows: pd.DataFrame) -> Part:
    return join(
        (source_link(source, url) for source, url in rows[["source", "url"]].drop_duplicates().to_numpy()),
        "; ",
    )
