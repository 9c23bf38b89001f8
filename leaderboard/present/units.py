"""Figures from 0 to 100, as a reader sees them: on the source's own scale, where there is one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.errors import listed
from leaderboard.present.phrases import number
from leaderboard.scales import Scale, common_scale, scale_of


@dataclass(frozen=True)
class Units:
    written: str = ""  # the scale, as it is stored
    graded: bool = False  # there is partial credit, so a score is no accuracy
    is_difference: bool = False

    @classmethod
    def of(cls, rows: Any) -> "Units":
        """Those of a row, or those that all the rows of a frame share."""
        found = (getattr(rows, name, "") for name in ("scale", "graded"))
        scales, graded = (each.tolist() if isinstance(each, pd.Series) else [each] for each in found)
        return cls(common_scale(map(str, scales)), any(graded))

    @classmethod
    def within(cls, scope: Scope, rows: Any = None) -> "Units":
        """Those of the overall score of some rows of the scores; by default, of the selected runs."""
        rows = np.asarray(scope.runs.index if rows is None else rows, int)
        scores = scope.scores
        return cls(scores.scale(rows, scope.counted), bool(scores.is_graded(rows, scope.counted).any()))

    @property
    def scale(self) -> Scale:
        return scale_of(self.written)

    @property
    def apart(self) -> "Units":
        """For differences between two scores."""
        return replace(self, is_difference=True)

    @property
    def out_of(self) -> str:
        """What follows a score in a sentence."""
        if not self.written:
            return ""
        return ", where lower is better" if self.scale.span < 0 else f" of {self.scale.best:g}"

    @property
    def axis(self) -> str:
        if self.written:
            return f"Mean score, {self.scale.words}"
        return "Mean score (%)" if self.graded else "Accuracy (%)"

    def value(self, percent: Any) -> Any:
        return percent * (self.scale.span / 100) + self.scale.worst * (not self.is_difference)

    def number(self, percent: Any, sign: bool = False) -> str:
        ends = self.value(0), self.value(100)
        return number(percent if pd.isna(percent) else self.value(percent), sign, self.scale.digits, ends)

    def score(self, percent: Any) -> str:
        """A score with its unit, for a sentence: "64.7%", or "7.79" before `out_of`."""
        return self.number(percent) + "%" * (not self.written and not pd.isna(percent))

    def heading(self, title: str) -> str:
        """A column's title, with the unit of its figures."""
        if self.is_difference:
            return f"{title} (points)"
        return f"{title} ({min(self.scale):g}–{max(self.scale):g})" if self.written else f"{title} (%)"

    def points(self, difference: float) -> str:
        """The size of a difference."""
        return number(abs(self.apart.value(difference)), digits=self.scale.digits)

    def interval(self, row: Any, prefix: str = "", sign: bool = False) -> str:
        """A row's `low` and `high`, whose names may have a prefix."""
        ends = [getattr(row, f"{prefix}low"), getattr(row, f"{prefix}high")]
        return (
            ""
            if pd.isna(ends[0])
            else " to ".join(self.number(end, sign) for end in sorted(ends, key=self.value))
        )

    def restated(self, rows: pd.DataFrame, *names: str) -> pd.DataFrame:
        """For a chart or a terminal: these columns on the scale, and `low` and `high` if the rows have them."""
        if not self.written:
            return rows
        found = rows.assign(**{name: self.value(rows[name]) for name in names})
        if "low" not in rows:
            return found
        low, high = np.sort([self.value(rows.low), self.value(rows.high)], axis=0)
        return found.assign(low=low, high=high)


PLAIN = Units()


def scale_note(scope: Scope, rows: Any = None, *, in_points: bool = False) -> str:
    """What the scores are, unless all are right or wrong. With `in_points`, they are shown from 0 to 100."""
    rows = scope.runs.index if rows is None else rows
    units, scores = Units.within(scope, rows), scope.scores
    if units.written and not in_points:
        return f"Scores are means on the source's own scale, {units.scale.words}."
    own = dict.fromkeys(scores.scale([row], [at]) for row in rows for at in scope.counted)
    if scales := [scale_of(written).words for written in own if written]:
        return f"Scores {listed(scales)} count here from 0 for the worst to 100 for the best."
    return "Partial credit counts: a score is the mean share of full marks." * units.graded
