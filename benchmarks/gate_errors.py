"""How often the gate fails an equally good run, how often it fails a worse one, and whether its power figures hold.

Every run is simulated. The scores go to the product's own `gate` and `reach`, with no database between.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

from leaderboard.analysis.gate import gate
from leaderboard.analysis.power import reach
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Scores
from leaderboard.view import Average, View

_RUNS = pd.DataFrame({"format": ["open", "open"]})
_HARDNESS = 1.5  # the spread of the questions' difficulty, against a model's noise of 1
UNEQUAL = tuple(np.geomspace(2, 400, 57).astype(int))


@dataclass(frozen=True)
class Case:
    """A new run and an old one, on questions that are drawn afresh each time."""

    sizes: Sequence[int]
    accuracy: float = 0.7
    drop: float = 0  # the new run's, in points
    only_first: bool = False  # the drop and the `lost` calls are in the first dataset alone
    margin: float = 0
    trials: tuple[int, int] = (1, 1)
    ratings: str = ""  # "even": from 1 to 10. "skewed": the old run always has 7, and the new one mostly 6.
    failures: float = 0  # the share of both runs' calls
    lost: float = 0  # more of the new run's
    average: Average = "macro"

    @cached_property
    def _questions(self) -> pd.DataFrame:
        return pd.DataFrame({"dataset": np.repeat([f"d{n:02}" for n in range(len(self.sizes))], self.sizes)})

    def draw(self, rng: np.random.Generator) -> Scope:
        size = sum(self.sizes)
        touched = np.arange(size) < (self.sizes[0] if self.only_first else size)
        hardness = rng.normal(0, _HARDNESS, size)
        new, old = (self._counts(rng, hardness, side, touched * (side == 0)) for side in (0, 1))
        counts = {name: np.array([new[name], old[name]]) for name in new}
        return Scope(
            View(average=self.average), Scores(_RUNS, self._questions, counts, {}, {}), {}, NotImplemented
        )

    def _counts(self, rng: np.random.Generator, hardness: Any, side: int, worse: Any) -> dict[str, Any]:
        shape = (self.trials[side], len(hardness))
        skill = ndtri(self.accuracy - worse * self.drop / 100) * np.hypot(_HARDNESS, 1)
        marks = (rng.random(shape) < ndtr(skill - hardness)).astype(float)
        if self.ratings == "even":
            quality = expit(1 - hardness / 2 + rng.normal(0, 0.7, shape)) - worse * self.drop / 100
            marks = np.floor(9 * quality + rng.random(shape)).clip(0, 9) / 9
        elif self.ratings == "skewed":
            marks = np.full(shape, 6 / 9) if side else np.where(rng.random(shape) < 0.25, 1, 5 / 9)
        scored = rng.random(shape) >= self.failures + worse * self.lost
        return {
            "responses": np.full(len(hardness), shape[0]),
            "options": np.zeros(len(hardness)),
            "scored": scored.sum(0),
            "counted": scored.sum(0),
            "error": (~scored).sum(0),
            "correct": (scored & (marks == 1)).sum(0),
            "credit": (scored * marks * (marks < 1)).sum(0),
        }


def failing(case: Case, draws: int, seed: int = 0) -> float:
    """The share of pairs that fail the gate."""
    rng = np.random.default_rng(seed)
    return float(np.mean([bool(gate(case.draw(rng), (0, 1), case.margin).failures) for _ in range(draws)]))


def stated_power(case: Case, draws: int) -> tuple[float, float, int, float]:
    """The median `detectable` of equal runs, and how often that drop fails the gate.

    Then the median `questions_needed` of pairs that show half that drop, and how often so many find it.
    """
    rng = np.random.default_rng(1)
    drop = float(
        np.median(
            [found.detectable for _ in range(200) if (found := reach(case.draw(rng), (0, 1), case.margin))]
        )
    )
    half = replace(case, drop=(drop + case.margin) / 2)
    pilots = [found for _ in range(400) if (found := reach(half.draw(rng), (0, 1), case.margin))]
    pilots.sort(key=lambda found: abs(found.target - (half.drop - case.margin)))
    growth = np.median([found.questions_needed for found in pilots[:40]]) / sum(case.sizes)
    grown = replace(half, sizes=[round(size * growth) for size in case.sizes])
    return drop, failing(replace(case, drop=drop), draws), sum(grown.sizes), failing(grown, draws)


EQUAL: dict[str, dict[str, Any]] = {
    "right or wrong": {},
    "right or wrong, micro": {"average": "micro"},
    "97% right": {"accuracy": 0.97},
    "5 trials each": {"trials": (5, 5)},
    "5 trials against 1, 90% right": {"trials": (5, 1), "accuracy": 0.9},
    "ratings": {"ratings": "even"},
    "ratings, skewed": {"ratings": "skewed"},
    "10% of calls fail": {"failures": 0.1},
    "40% of calls fail, 3 trials": {"failures": 0.4, "trials": (3, 3)},
    "worse by just the margin of 3": {"drop": 3, "margin": 3},
}
SIZES = {
    "1 x 20": [20],
    "1 x 1,000": [1000],
    "57 x 5": [5] * 57,
    "57 x 100": [100] * 57,
    "57 unequal": UNEQUAL,
}
WORSE = {
    **{f"7 points, {n:,} questions": Case([n], drop=7) for n in (200, 500, 1000, 2000)},
    "7 points, 2,000 questions, margin 3": Case([2000], drop=7, margin=3),
    "2 points, 57 x 100": Case([100] * 57, drop=2),
    **{
        f"{drop} points on one dataset of 57 x {n}": Case([n] * 57, drop=drop, only_first=True)
        for drop, n in ((20, 100), (30, 100), (40, 100), (60, 30))
    },
    "0.7 on ratings from 1 to 10, 80 questions": Case([80], drop=70 / 9, ratings="even"),
    **{f"40% of calls fail, {n} questions": Case([n], lost=0.4) for n in (20, 50)},
    "5% of calls fail against 1%, 1,000 questions": Case([1000], failures=0.01, lost=0.04),
    "40% of calls fail on one dataset of 57 x 100": Case([100] * 57, lost=0.4, only_first=True),
}
PLANNED = {
    "30 questions": Case([30]),
    "200 questions": Case([200]),
    "2,000 questions": Case([2000]),
    "200 questions, 97% right": Case([200], accuracy=0.97),
    "200 questions, 99.5% right": Case([200], accuracy=0.995),
    "1,000 questions, 99% right": Case([1000], accuracy=0.99),
    "100 questions, 90% right": Case([100], accuracy=0.9),
    "200 questions, 5 trials": Case([200], trials=(5, 5)),
    "500 questions, margin 3": Case([500], margin=3),
    "80 ratings": Case([80], ratings="even"),
    "57 unequal": Case(UNEQUAL),
}


def main(draws: int = 500) -> None:
    print(f"Equally good runs that fail, of {draws:,} pairs each: {', '.join(SIZES)}")
    for seed, (name, how) in enumerate(EQUAL.items()):
        rates = [failing(Case(sizes, **how), draws, seed) for sizes in SIZES.values()]
        print(f"  {name}: {', '.join(f'{rate:.1%}' for rate in rates)}", flush=True)
    print(f"Worse runs that fail, of {draws // 2:,} pairs each")
    for name, case in WORSE.items():
        print(f"  {name}: {failing(case, draws // 2):.0%}", flush=True)
    print("What is said to be found 80% of the time")
    for name, case in PLANNED.items():
        said = "a drop of {:.1f} is found in {:.0%}; half of it, on {:,} questions, in {:.0%}"
        print(f"  {name}: {said.format(*stated_power(case, draws // 2))}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
