"""One aspect of one run, reduced to a few numbers a task."""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leaderboard.analysis import statistics
from leaderboard.analysis.robustness import cases
from leaderboard.analysis.robustness.comparison import Comparison
from leaderboard.analysis.statistics import TIE, Floats
from leaderboard.view import Average


@dataclass(frozen=True, eq=False)
class TaskGap:
    """Shares, from 0 to 1."""

    task: str
    cases: list[str]
    accuracy: statistics.Estimate  # of each case
    questions: int
    paired: bool
    gap: float
    chance: float  # the mean gap with the cases shuffled
    chance_high: float  # and its 95th percentile
    p_value: float

    @property
    def beyond_chance(self) -> bool:
        return self.gap > self.chance_high + TIE


@dataclass(frozen=True, eq=False)
class Measured:
    tasks: list[TaskGap]
    resampled: Floats  # `value` in each bootstrap draw

    @property
    def value(self) -> float:
        return 1 - float(np.mean([task.gap for task in self.tasks]))

    @property
    def chance(self) -> float:
        return 1 - float(np.mean([task.chance for task in self.tasks]))


def summarise(found: list[Comparison]) -> Measured | None:
    """Each task's gap, and the aspect's bootstrap draws. None where no task has two cases."""
    if not found:
        return None
    gaps = [np.ptp(comparison.resampled_means(), axis=1) for comparison in found]
    return Measured([_task_gap(comparison) for comparison in found], 1 - np.mean(gaps, axis=0))


def resampled_accuracy(responses: pd.DataFrame, average: Average) -> Floats:
    """A run's accuracy in the same bootstrap draws as its aspects."""
    tasks = cases.whole_tasks(responses)
    weights = [len(task.questions) if average == "micro" else 1 for task in tasks]
    return np.asarray(np.average([task.resampled_means()[:, 0] for task in tasks], axis=0, weights=weights))


def _task_gap(found: Comparison) -> TaskGap:
    # Seeded by the task, so that a filter never changes a mark.
    chance = found.chance_gaps(np.random.default_rng(zlib.crc32(found.task.encode())))
    sums = (found.counts, np.nansum(found.scores, axis=0), np.nansum(found.scores**2, axis=0))
    return TaskGap(
        found.task,
        found.cases,
        statistics.accuracy(statistics.Sums.of(values[:, None].astype(float) for values in sums), "micro"),
        len(found.questions),
        found.paired,
        found.gap,
        float(chance.mean()),
        float(np.quantile(chance, 1 - statistics.ALPHA, method="higher")),
        float((1 + (chance >= found.gap - TIE).sum()) / (1 + len(chance))),
    )
