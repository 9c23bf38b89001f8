"""Whether sampling noise can explain the difference between two figures."""

from math import hypot, isnan, nan
from typing import NamedTuple

from leaderboard.analysis.statistics import wilson
from leaderboard.scales import PERCENT, Scale

MATCHES, WITHIN, BEYOND, UNKNOWN = "matches", "within noise", "beyond noise", "noise unknown"


class Figure(NamedTuple):
    """A percentage with its 95% interval, which is NaN where the sample size is not known."""

    value: float
    low: float = nan
    high: float = nan

    @classmethod
    def reported(cls, value: float, questions: float) -> "Figure":
        if not (questions > 0 and 0 <= value <= 100):
            return cls(value)
        low, high = wilson(value / 100, questions)
        return cls(value, 100 * float(low), 100 * float(high))

    def on(self, scale: Scale, *, is_difference: bool = False) -> "Figure":
        """The figure on a source's own scale."""
        if scale == PERCENT:
            return self
        value, *ends = (each * scale.span / 100 + scale.worst * (not is_difference) for each in self)
        return Figure(value, *sorted(ends))

    @property
    def reach(self) -> tuple[float, float]:
        """How far the interval goes down and up. A figure with no sample size is taken as exact."""
        return (0, 0) if isnan(self.low) else (self.value - self.low, self.high - self.value)


def minus(a: Figure, b: Figure) -> Figure:
    """Newcombe's interval for independent samples, which errs on the wide side where questions are shared."""
    difference = a.value - b.value
    if isnan(a.low) and isnan(b.low):
        return Figure(difference)
    return Figure(
        difference, difference - hypot(a.reach[0], b.reach[1]), difference + hypot(a.reach[1], b.reach[0])
    )


def verdict(reproduced: Figure, reported: Figure) -> str:
    difference = minus(reproduced, reported)
    if abs(difference.value) <= rounding(reported.value):
        return MATCHES
    if difference.low <= 0 <= difference.high:
        return WITHIN
    return UNKNOWN if isnan(reproduced.low) else BEYOND


def rounding(value: float) -> float:
    """Half a unit in the last decimal of a printed figure, taken to have one or two."""
    return (0.05 if round(value, 1) == value else 0.005) + 1e-9
