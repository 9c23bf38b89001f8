"""A source's own scale, such as ratings from 1 to 10, and how it maps to scores from 0 to 1."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from leaderboard.errors import LeaderboardError, option

FAILED = -1  # what judging scripts write for a failed call
NO_SCALE = (
    ", and its scale is not known."  # ends the reason of a verdict, after the value that it could not score
)


class Scale(NamedTuple):
    """The worst and the best value. It is written `WORST:BEST`, so `1:0` is an error rate."""

    worst: float
    best: float

    @classmethod
    def parse(cls, text: str) -> "Scale":
        try:
            worst, best = map(float, str(text).split(":"))
        except ValueError:
            worst = best = math.nan
        if not math.isfinite(best - worst) or worst == best:
            raise LeaderboardError(
                f"{option('scale')} {text}: write the worst value and then the best, such as 1:10, "
                "or 100:0 where lower is better"
            )
        return cls(worst + 0, best + 0)

    def __str__(self) -> str:
        return f"{self.worst:.15g}:{self.best:.15g}"

    @property
    def span(self) -> float:
        """Negative where lower is better."""
        return self.best - self.worst

    @property
    def digits(self) -> int:
        """The decimals to show of a mean."""
        return 1 if abs(self.span) >= 50 else 2 if abs(self.span) >= 2 else 3

    @property
    def words(self) -> str:
        return f"from {min(self):g} to {max(self):g}" + " (lower is better)" * (self.span < 0)

    def holds(self, value: float) -> bool:
        return min(self) <= value <= max(self)

    def is_failure(self, value: float) -> bool:
        return value == FAILED and not self.holds(value)

    def reaches(self, value: float, threshold: float) -> bool:
        return value <= threshold if self.span < 0 else value >= threshold

    def score(self, value: float) -> float:
        return abs((value - self.worst) / self.span)

    def value(self, score: Any) -> Any:
        """The inverse of `score`, for a number or an array."""
        return self.worst + score * self.span


SHARE = Scale(0, 1)
PERCENT = Scale(0, 100)  # how a score is shown that has no scale of its own


def scale_of(text: object) -> Scale:
    """A stored scale, which may be missing."""
    return Scale.parse(text) if isinstance(text, str) and text else PERCENT


def common_scale(texts: Iterable[str]) -> str:
    """The scale that all have, or else none."""
    return found.pop() if len(found := set(texts)) == 1 else ""
