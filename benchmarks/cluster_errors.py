"""Whether intervals cover, and how often equal runs raise an alarm, when questions come in clusters.

Every run is simulated, and goes to the product's own statistics with no database between. A cluster has a
difficulty that all runs share, and each run has its own luck with it, as with a passage that it misreads.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from leaderboard.analysis import statistics, trend
from leaderboard.analysis.gate import gate
from leaderboard.analysis.power import reach
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Scores
from leaderboard.analysis.statistics import ALPHA, Floats, holm
from leaderboard.analysis.weak_slices import against_others
from leaderboard.view import View

Random = np.random.Generator
CHECKPOINTS, RIVALS, SLICES = 8, 6, 2


@dataclass(frozen=True)
class Design:
    sizes: Sequence[int]  # of the clusters
    accuracy: float = 0.7
    spread: float = (
        0.7  # of a cluster's difficulty, and of a run's luck with it; a question's own is 1 for each
    )
    drop: float = 0  # in points: the first run's, in a weak slice or on all its questions
    is_known: bool = True  # whether the statistics are told of the clusters

    @cached_property
    def clusters(self) -> np.ndarray:
        return np.repeat(range(len(self.sizes)), self.sizes)

    @cached_property
    def questions(self) -> pd.DataFrame:
        found = pd.DataFrame({"dataset": "main", "cluster": self.clusters})
        return found if self.is_known else found[["dataset"]]

    def marks(self, rng: Random, draws: int, runs: int, worse: np.ndarray | bool = True) -> Floats:
        """Draws x runs x questions. The runs of a draw share their questions."""

        def noise(rows: int) -> Floats:
            shared = rng.normal(0, self.spread, (draws, rows, len(self.sizes)))[..., self.clusters]
            return shared + rng.normal(size=shared.shape)

        accuracy = self.accuracy - np.outer(np.arange(runs) == 0, worse) * self.drop / 100
        return np.asarray(noise(1) + noise(runs) < ndtri(accuracy) * np.sqrt(2 + 2 * self.spread**2), float)

    def scope(self, marks: Floats) -> Scope:
        runs = pd.DataFrame({"format": ["open"] * len(marks)})
        counts = dict.fromkeys(("responses", "scored", "counted"), np.ones_like(marks))
        counts |= dict.fromkeys(("options", "error", "credit"), np.zeros_like(marks)) | {"correct": marks}
        return Scope(View(average="macro"), Scores(runs, self.questions, counts, {}, {}), {}, NotImplemented)


def coverage(design: Design, rng: Random, draws: int) -> float:
    """The share of a run's intervals that hold its true score."""
    found = statistics.accuracy(design.scope(design.marks(rng, draws, 1)[:, 0]).scores.sums, "macro")
    truth = design.accuracy - design.drop / 100
    return float(np.mean((found.low <= truth) & (truth <= found.high)))


def _differences(design: Design, rng: Random, draws: int) -> statistics.Sums:
    marks = design.marks(rng, draws, 2)
    return design.scope(marks[0]).scores.sums_of(marks[:, 0] - marks[:, 1])


def paired_coverage(design: Design, rng: Random, draws: int) -> float:
    found, truth = statistics.difference(_differences(design, rng, draws), "macro"), -design.drop / 100
    return float(np.mean((found.low <= truth) & (truth <= found.high)))


def compare_alarms(design: Design, rng: Random, draws: int) -> float:
    return float(np.mean(statistics.p_value(_differences(design, rng, draws), "macro", True) <= ALPHA))


def gate_alarms(design: Design, rng: Random, draws: int) -> float:
    return float(
        np.mean([not gate(design.scope(marks), (0, 1)).passed for marks in design.marks(rng, draws, 2)])
    )


def slice_alarms(design: Design, rng: Random, draws: int) -> float:
    """Each cluster lies in one slice, as a passage has one topic."""
    slices, names = design.clusters % SLICES, list(map(str, range(SLICES)))
    labels = design.clusters if design.is_known and max(design.sizes) > 1 else None
    found = (
        against_others(marks[0], marks[1:], slices, names, labels).p_value.to_numpy()
        for marks in design.marks(rng, draws, 1 + RIVALS, slices == 0)
    )
    return float(np.mean([holm(p).any() for p in found]))


def trend_alarms(design: Design, rng: Random, draws: int) -> float:
    """The first run is the latest."""
    series = [trend.Series(np.arange(CHECKPOINTS)[::-1], list(range(CHECKPOINTS)))]
    every = design.marks(rng, draws, CHECKPOINTS)
    return float(np.mean([bool(trend.falls(design.scope(marks), series)) for marks in every]))


DESIGNS = {
    "600 questions, 1 to a cluster": Design([1] * 600),
    "600 questions, 4 to a cluster": Design([4] * 150),
    "600 questions, 10 to a cluster": Design([10] * 60),
    "12 clusters of 4": Design([4] * 12),
    "12 clusters of 10": Design([10] * 12),
    "12 clusters of 2 to 24": Design(range(2, 25, 2)),
    "12 clusters of 10, 90% right": Design([10] * 12, accuracy=0.9),
    "12 clusters of 10, strongly tied": Design([10] * 12, spread=2),
    "12 clusters of 10, not tied": Design([10] * 12, spread=0),
    "10 to a cluster, taken as independent": Design([10] * 60, is_known=False),
}
# Each with its draws, as a multiple of the number asked for.
MEASURES: dict[str, tuple[Callable[[Design, Random, int], float], int]] = {
    "a score's coverage": (coverage, 10),
    "a difference's": (paired_coverage, 10),
    "Compare": (compare_alarms, 10),
    "the gate": (gate_alarms, 1),
    "weak slices": (slice_alarms, 1),
    "the trend": (trend_alarms, 1),
}


def main(draws: int = 1000) -> None:
    rng = np.random.default_rng(0)
    print(f"Coverage and false alarms: {', '.join(MEASURES)}")
    for name, design in DESIGNS.items():
        shares = (measure(design, rng, times * draws) for measure, times in MEASURES.values())
        print(f"  {name}: {', '.join(f'{share:.1%}' for share in shares)}", flush=True)
    print(f"A true drop that is found by: {', '.join(list(MEASURES)[2:])}")
    for name, drop in (("600 questions, 10 to a cluster", 20.0), ("12 clusters of 10", 30.0)):
        design = replace(DESIGNS[name], drop=drop)
        shares = (measure(design, rng, times * draws // 4) for measure, times in list(MEASURES.values())[2:])
        print(f"  {drop:g} points, {name}: {', '.join(f'{share:.0%}' for share in shares)}", flush=True)
    print("What the gate is said to find 80% of the time")
    for name in ("600 questions, 10 to a cluster", "12 clusters of 10"):
        design = DESIGNS[name]
        said = (reach(design.scope(marks), (0, 1)) for marks in design.marks(rng, 100, 2))
        drop = float(np.median([found.detectable for found in said if found]))
        print(
            f"  {name}: {drop:.1f} points, found in {gate_alarms(replace(design, drop=drop), rng, draws // 2):.0%}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
