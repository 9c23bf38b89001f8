"""Multiple choice: a liking for some labels, whatever stands beside them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.analysis import statistics
from leaderboard.analysis.robustness import aspects
from leaderboard.analysis.robustness.aspects import POSITION
from leaderboard.analysis.robustness.score import KEY, entries
from leaderboard.analysis.statistics import ratio
from leaderboard.store import reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.view import View

_BY_LABEL = ["option", "picked", "right", "accuracy", "low", "high", "questions"]
_OVERALL = ["favourite", "excess", "position_gap", "every_order", "some_order", "mean_order", "rotated"]


def by_label(db: Database, selection: View) -> pd.DataFrame:
    """For each run and option label: how often it is `picked` and is `right`, and the accuracy when it is.

    The first two are shares of the responses whose pick is known. Every order of the options counts.
    """
    rows = [key | row for key, labels, _ in _runs(db, selection) for row in labels.to_dict("records")]
    return pd.DataFrame(rows, columns=[*KEY, *_BY_LABEL, "run_ids"])


def summary(db: Database, selection: View) -> pd.DataFrame:
    """For each run: the `favourite` label, picked `excess` points more often than it is right.

    Of the `rotated` questions, `every_order` is the share that is right however the options stand.
    """
    rows = []
    for key, labels, orders in _runs(db, selection):
        excess = (labels.picked - labels.right).set_axis(labels.option).dropna()
        liking = {"favourite": excess.idxmax(), "excess": excess.max()} if len(excess) else {}
        if liking and excess.max() < 1e-9:
            liking["favourite"] = None
        gap = labels.accuracy.max() - labels.accuracy.min() if labels.accuracy.count() > 1 else np.nan
        rows.append(key | liking | {"position_gap": gap} | orders)
    return pd.DataFrame(rows, columns=[*KEY, *_OVERALL, "run_ids"])


def elsewhere(db: Database, selection: View) -> list[str]:
    """The benchmarks with multiple-choice runs that a selection does not show."""
    runs = reads.runs(db).query("format == 'mcq'")
    shown = selection.benchmark if selection.format != "open" else None
    return [name for name in runs.benchmark.unique() if name != shown]


def _runs(db: Database, selection: View) -> Iterator[tuple[dict[Any, Any], pd.DataFrame, dict[str, float]]]:
    scope = aspects.scope_of(db, selection)
    for entry in entries(db, selection, []):
        if entry.key["format"] == "mcq" and (found := _measure(db, scope, entry.key["run_ids"])):
            yield entry.key, *found


@per_revision(size=500)
def _measure(
    db: Database, scope: View, run_ids: tuple[int, ...]
) -> tuple[pd.DataFrame, dict[str, float]] | None:
    rows = aspects.case_rows(db, scope, run_ids, POSITION)
    return (_labels(rows.dropna(subset="correct")), _orders(rows)) if rows.correct.count() else None


def _labels(rows: pd.DataFrame) -> pd.DataFrame:
    known = rows.dropna(subset="picked")
    labels = sorted({*rows.gold.unique(), *known.picked.unique()}, key=lambda label: (len(label), label))
    picked, right = (
        known[column].value_counts().reindex(labels, fill_value=0) for column in ("picked", "gold")
    )
    scores = rows.groupby(["gold", "question_no"]).correct.mean()
    sums = ((scores**power).groupby("gold").sum().reindex(labels, fill_value=0) for power in range(3))
    found = statistics.accuracy(statistics.Sums(*(s.to_numpy(float)[:, None] for s in sums)), "micro")
    shares = (ratio(picked, len(known)), ratio(right, len(known)), found.value, found.low, found.high)
    columns = (labels, *(100 * share for share in shares), found.n.astype(int))
    return pd.DataFrame(dict(zip(_BY_LABEL, columns, strict=True)))


def _orders(rows: pd.DataFrame) -> dict[str, float]:
    """A question counts if it was asked in several orders and all are scored. Each trial stands alone."""
    grouped = rows.groupby(["question_no", "trial"])
    whole = (grouped.layout.nunique() > 1) & (grouped.correct.count() == grouped.size())
    questions = grouped.correct.agg(["min", "max", "mean"])[whole].groupby("question_no").mean()
    every, some, mean = 100 * questions.mean()
    return {"every_order": every, "some_order": some, "mean_order": mean, "rotated": len(questions)}
