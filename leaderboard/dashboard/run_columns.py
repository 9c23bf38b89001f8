"""Columns and labels for rows that stand for runs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.analysis.board import DATASET
from leaderboard.analysis.phrases import rank_range, shortfalls_by_status
from leaderboard.dashboard import links
from leaderboard.dashboard.colours import model_name
from leaderboard.dashboard.markup import Part, badge, join, link
from leaderboard.dashboard.tables import Column, Row, interval, number
from leaderboard.store.database import Database

RANK_HELP = (
    "The best and worst rank that the evidence allows: "
    "paired tests against every other row, with Holm's correction."
)


def varying(frame: pd.DataFrame, names: tuple[str, ...] = ("method", "label", "grader")) -> list[str]:
    """What tells these rows apart, besides the model."""
    return [name for name in names if name in frame and frame[name].nunique() > 1]


def labels(rows: pd.DataFrame, among: pd.DataFrame) -> list[str]:
    names = ["model", *varying(among, ("method", "label"))]
    return [" · ".join(filter(None, values)) for values in rows[names].to_numpy()]


def model_column(db: Database, frame: pd.DataFrame, more: Callable[[Row], Part] = lambda row: None) -> Column:
    """Rows that differ in method, label or grader are marked."""
    marks = varying(frame)

    def under(row: Row) -> Part:
        return join([*(badge(row[name], title=name) for name in marks if row[name]), more(row)], " ")

    return Column(
        "model",
        "Model",
        text=lambda row: model_name(db, row.model, row.get("benchmark")),
        under=under,
        hover=lambda row: row.model,
    )


def rank_column() -> Column:
    return Column("place", "Rank", RANK_HELP, text=rank_range, css="name")


def score_column(title: str = "Overall") -> Column:
    return Column(
        "accuracy",
        title,
        "The percentage right, over its 95% interval. Click a score for the questions behind it.",
        under=interval,
        href=links.questions_of,
        css="number lead",
    )


def coverage_column() -> Column:
    return Column(
        "coverage",
        "Coverage",
        "The share of the questions that this run has scored. Failed calls and unjudged responses are unscored, "
        "and leave the denominator. Replies with no readable answer, and cut-off ones, count as wrong.",
        text=lambda row: "100%" if row.coverage == 100 else f"{number(min(row.coverage, 99.9))}%",
        under=_shortfalls,
        css="number notes",
    )


def _shortfalls(row: Row) -> Part:
    return [
        link(text, links.questions_of(row, status=status))
        for status, text in shortfalls_by_status(row).items()
    ]


def dataset_columns(
    frame: pd.DataFrame, href: Callable[[Any, str], str | None], excluded: dict[str, str] | None = None
) -> list[Column]:
    """One shaded column for each `dataset:NAME`, on one scale."""
    keys = [key for key in frame if str(key).startswith(DATASET)]
    scores = frame[keys].to_numpy(float)
    known = scores[~np.isnan(scores)]
    low, high = (known.min(), known.max()) if known.size else (0, 0)

    def column(key: str) -> Column:
        name = key.removeprefix(DATASET)
        reason = (excluded or {}).get(name)
        return Column(
            key,
            f"{name} †" if reason else name,
            f"Left out of the overall score: {reason}" if reason else "",
            href=lambda row: href(row, name),
            shade=lambda row: 0 if reason else (row[key] - low) / (high - low) if high > low else 0.3,
            css="number tight",
        )

    return [column(str(key)) for key in keys]
