"""A benchmark's definition, and what the other ways of counting would change."""

import pandas as pd

from leaderboard.analysis.other_counts import first_by_other_average, first_with_unscored_wrong, other_average
from leaderboard.analysis.scope import Scope
from leaderboard.present import runs
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import caption, heading, offer
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.urls import Urls
from leaderboard.scales import Scale
from leaderboard.view import FORMATS

AVERAGES = {"macro": "gives every dataset the same weight", "micro": "gives every question the same weight"}
UNSCORED = {"skip": "are left out", "wrong": "count as wrong"}


def described(rows: pd.DataFrame) -> Blocks:
    """The rows of `define`. A column that no dataset has a value in is left out."""
    if rows.empty:
        yield caption("It has no ranked responses, so there is nothing to define.")
        return
    first = rows.iloc[0]
    yield heading(
        f"Definition of {first.benchmark}",
        f"The overall score {AVERAGES[first.average]} ({first.average}). "
        f"Failed calls and unjudged responses {UNSCORED[first.unscored]}.",
    )
    columns = [
        Column("dataset"),
        Column("format", text=lambda row: FORMATS[row.format]),
        Column("metric", help="A run that was scored by another metric is listed apart."),
        Column("scale", text=lambda row: Scale.parse(row.scale).words),
        Column("group", text=_group),
        Column("clustered_by", "Clusters by", "Questions that share this are sampled as one."),
    ]
    shown = [column for column in columns if rows[column.key].notna().any()]
    yield Table("definition", rows.drop(columns="metrics", errors="ignore"), shown, size=10)


def notes(urls: Urls, scope: Scope, ranked: pd.DataFrame) -> Blocks:
    """Where the benchmark is not counted in the usual way, and where another way would change first place."""
    scores, view = scope.scores, scope.view
    if scores.average == "micro" and not view.average and len(scope.counted) > 1:
        yield Note(f"As this benchmark defines, the overall score {AVERAGES['micro']}.")
    if scores.unscored == "wrong" and not view.unscored:
        yield Note(f"As this benchmark defines, failed calls and unjudged responses {UNSCORED['wrong']}.")
    if len(ranked) < 2:
        return
    average, names = other_average(scope), dict(zip(ranked.run_id, runs.labels(ranked, ranked), strict=True))
    for said, first, change in (
        (f"With the {average} average", first_by_other_average(scope, ranked), {"average": average}),
        ("If unscored responses counted as wrong", first_with_unscored_wrong(scope, ranked), {"unscored": 1}),
    ):
        if first:
            way = offer("Count it that way.", urls.here(**change), "stay")
            who = " and ".join(names[run_id] for run_id in first) if len(first) < 3 else f"{len(first)} runs"
            would = "tie for" if len(first) > 1 else "be"
            yield Note(f"{said}, {who} would {would} first.", way, matters=True)


def _group(row: Row) -> str:
    return "" if pd.isna(row.group) else f"{row.group} ({row.group_average})"
