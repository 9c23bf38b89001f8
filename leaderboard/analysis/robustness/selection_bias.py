"""Multiple choice: a liking for some labels, whatever stands beside them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from leaderboard.analysis import statistics
from leaderboard.analysis.statistics import TIE, ratio

BY_LABEL = ["option", "picked", "right", "accuracy", "low", "high", "questions"]
OVERALL = [
    "favourite",
    "excess",
    "favourite_p",
    "position_gap",
    "every_order",
    "some_order",
    "mean_order",
    "rotated",
]
_HABIT = 60  # percent of a run's picks


@dataclass(frozen=True)
class Bias:
    """`labels` says how often each option is `picked` and is `right`, and the accuracy when it is right.

    The first two are shares of the responses whose pick is known. Every order of the options counts.
    """

    labels: pd.DataFrame
    orders: dict[str, float]  # of the `rotated` questions, `every_order` is right however the options stand
    picks: int
    p_value: float  # of the most over-picked label

    @property
    def overall(self) -> dict[str, object]:
        """The `favourite` label is picked `excess` points more often than it is right."""
        excess = (self.labels.picked - self.labels.right).set_axis(self.labels.option).dropna()
        accuracy = self.labels.accuracy
        return self.orders | {
            "favourite": excess.idxmax() if excess.max() > TIE else None,
            "excess": excess.max(),
            "favourite_p": self.p_value,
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
    if scored.empty:
        return None
    return Bias(_labels(scored), _orders(rows), int(scored.picked.count()), _p_value(scored))


def _p_value(rows: pd.DataFrame) -> float:
    """How likely some label would be this over-picked by chance. A question's responses count as one draw."""
    if (known := rows.dropna(subset="picked")).empty:
        return np.nan
    picked, right = (
        pd.crosstab(known.question_no, known[column].astype(str)) for column in ("picked", "gold")
    )
    surplus = picked.sub(right, fill_value=0)
    most = surplus[surplus.sum().idxmax()].to_numpy(float)
    if not most.any():
        return 1.0
    # Any of the labels could have come out on top, so the one-sided test is multiplied by their number.
    return min(1.0, surplus.shape[1] * float(ndtr(-most.sum() / np.linalg.norm(most))))


def _labels(rows: pd.DataFrame) -> pd.DataFrame:
    known = rows.dropna(subset="picked")
    labels = sorted({*rows.gold.unique(), *known.picked.unique()}, key=lambda label: (len(label), label))
    picked, right = (
        known[column].value_counts().reindex(labels, fill_value=0) for column in ("picked", "gold")
    )
    scores = rows.groupby(["gold", "question_no"]).correct.mean()
    sums = ((scores**power).groupby("gold").sum().reindex(labels, fill_value=0) for power in range(3))
    found = statistics.accuracy(statistics.Sums.of(s.to_numpy(float)[:, None] for s in sums), "micro")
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
