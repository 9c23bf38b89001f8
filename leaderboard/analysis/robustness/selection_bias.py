"""Multiple choice: a liking for some labels, whatever stands beside them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leaderboard.analysis import statistics
from leaderboard.analysis.statistics import TIE, ratio

BY_LABEL = ["option", "picked", "right", "accuracy", "low", "high", "questions"]
OVERALL = ["favourite", "excess", "position_gap", "every_order", "some_order", "mean_order", "rotated"]
_HABIT = 60  # percent of a run's picks


@dataclass(frozen=True)
class Bias:
    """`labels` says how often each option is `picked` and is `right`, and the accuracy when it is right.

    The first two are shares of the responses whose pick is known. Every order of the options counts.
    """

    labels: pd.DataFrame
    orders: dict[str, float]  # of the `rotated` questions, `every_order` is right however the options stand
    picks: int

    @property
    def overall(self) -> dict[str, object]:
        """The `favourite` label is picked `excess` points more often than it is right."""
        excess = (self.labels.picked - self.labels.right).set_axis(self.labels.option).dropna()
        accuracy = self.labels.accuracy
        return self.orders | {
            "favourite": excess.idxmax() if excess.max() > TIE else None,
            "excess": excess.max(),
            "position_gap": accuracy.max() - accuracy.min() if accuracy.count() > 1 else np.nan,
        }

    def shares(self, label: str) -> "pd.Series[float]":
        return self.labels[self.labels.option == label].iloc[0][["picked", "right"]]

    @property
    def habit(self) -> pd.Series | None:
        """The label that gets most of the picks, where that is surely far more often than it is right."""
        least = 100 * statistics.wilson(self.labels.picked / 100, self.picks)[0]
        found = self.labels[(self.labels.picked >= _HABIT) & (least > 1.5 * self.labels.right)]
        return found.iloc[0] if len(found) else None


def bias(rows: pd.DataFrame) -> Bias | None:
    """From one run's `case_rows` by position. None if nothing is scored."""
    scored = rows.dropna(subset="correct")
    return Bias(_labels(scored), _orders(rows), int(scored.picked.count())) if len(scored) else None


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
    return pd.DataFrame(dict(zip(BY_LABEL, columns, strict=True)))


def _orders(rows: pd.DataFrame) -> dict[str, float]:
    """A question counts if it was asked in several orders and all are scored. Each trial stands alone."""
    grouped = rows.groupby(["question_no", "trial"])
    whole = (grouped.layout.nunique() > 1) & (grouped.correct.count() == grouped.size())
    questions = grouped.correct.agg(["min", "max", "mean"])[whole].groupby("question_no").mean()
    every, some, mean = 100 * questions.mean()
    return {"every_order": every, "some_order": some, "mean_order": mean, "rotated": len(questions)}
