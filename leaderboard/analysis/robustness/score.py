"""The score board: accuracy times robustness, with intervals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.analysis import statistics
from leaderboard.analysis.robustness.aspects import SCORED, Aspect
from leaderboard.analysis.robustness.measuring import Measured
from leaderboard.analysis.statistics import Floats

KEY = ["model", "format", "method", "label"]
_FIGURES = [
    *("score", "score_low", "score_high", "accuracy", "accuracy_low", "accuracy_high"),
    *("robustness", "robustness_low", "robustness_high", "robustness_chance"),
]
_COUNTS = ["aspects", "gaps", "beyond_chance", "questions"]


class Entry(NamedTuple):
    """A row of a report: one run or, across methods, all the runs that differ only in method."""

    key: dict[str, Any]  # KEY, `grader` and `run_ids`
    runs: list[Any]  # their rows of the leaderboard
    measured: dict[Aspect, Measured]
    accuracy_draws: list[Floats]  # of each run, where anything was measured


def score_board(found: Sequence[Entry], wanted: Sequence[Aspect]) -> pd.DataFrame:
    """Robustness is the mean of the wanted aspects that a run has; with none, it and the score are NaN.

    A run is `partial`, and listed after the others, if it lacks an aspect or a task that another run has:
    leaving out the brittle part must win nothing.
    """
    covered = [_covered(entry) for entry in found]
    everything = set().union(*covered)
    rows = [
        entry.key
        | _figures(entry)
        | {"partial": tasks != everything or any(pd.isna(run.place) for run in entry.runs)}
        for entry, tasks in zip(found, covered, strict=True)
    ]
    own = [aspect.name + suffix for suffix in ("", "_chance") for aspect in SCORED if aspect in wanted]
    frame = pd.DataFrame(rows, columns=[*KEY, "grader", *_FIGURES, *own, *_COUNTS, "partial", "run_ids"])
    frame = frame.astype(dict.fromkeys([*_FIGURES, *own], float) | {"partial": bool})
    return frame.sort_values(
        ["partial", "score", "accuracy"], ascending=[True, False, False], ignore_index=True
    )


def _covered(entry: Entry) -> set[tuple[str, ...]]:
    """Paired cases cover more than unpaired ones, whose gaps also hold the differences between questions."""
    tasks = [(aspect.name, task) for aspect, found in entry.measured.items() for task in found.tasks]
    paired = {(name, task.task, "paired") for name, task in tasks if task.paired}
    return {*paired, *((name, task.task) for name, task in tasks)}


def _figures(entry: Entry) -> dict[str, float]:
    measured, run = list(entry.measured.values()), entry.runs[0]
    accuracy = float(np.mean([run.accuracy for run in entry.runs])) / 100
    questions = max(run.questions for run in entry.runs)
    tasks = [task for aspect in measured for task in aspect.tasks]
    figures = {
        "accuracy": 100 * accuracy,
        "aspects": len(measured),
        "gaps": len(tasks),
        "beyond_chance": sum(task.beyond_chance for task in tasks),
        "questions": questions,
    }
    if len(entry.runs) == 1:
        figures |= {"accuracy_low": run.low, "accuracy_high": run.high}
    if not measured:
        return figures
    robustness = float(np.mean([aspect.value for aspect in measured]))
    robustness_draws = np.mean([aspect.resampled for aspect in measured], axis=0)
    accuracy_draws = np.mean(entry.accuracy_draws, axis=0)
    return (
        _estimate("accuracy", accuracy, accuracy_draws, questions)
        | figures
        | _estimate("robustness", robustness, robustness_draws, questions)
        | _estimate("score", accuracy * robustness, accuracy_draws * robustness_draws, questions)
        | {"robustness_chance": 100 * float(np.mean([aspect.chance for aspect in measured]))}
        | {aspect.name: 100 * found.value for aspect, found in entry.measured.items() if aspect in SCORED}
        | {f"{aspect.name}_chance": 100 * found.chance for aspect, found in entry.measured.items()}
    )


def _estimate(name: str, value: float, draws: Floats, questions: int) -> dict[str, float]:
    low, high = interval(value, draws, questions)
    return {name: 100 * value, f"{name}_low": 100 * low, f"{name}_high": 100 * high}


def interval(value: float, draws: Floats, questions: int) -> tuple[float, float]:
    """Wilson's interval at the effective sample size, as on the leaderboard."""
    spread, variance = value * (1 - value), float(draws.var(ddof=1))
    low, high = statistics.wilson(value, spread / variance if min(spread, variance) > 1e-12 else questions)
    return float(low), float(high)
