"""A model's runs in order of step or date, and the datasets on which it has fallen from an earlier level."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from leaderboard.analysis import board, drops, statistics
from leaderboard.analysis.protocols import protocols_of
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.statistics import ALPHA, Weighting, ratio

Axis = Literal["step", "date"]
OVERALL = ""  # in place of a dataset's name
_BEFORE_ONSET = 4  # runs


class Series(NamedTuple):
    """Runs of one model, format and method, the earliest first."""

    rows: Places
    times: list[Any]  # each run's step, or its date as a timestamp
    label: str = ""  # what tells it from another series of that model


class Fall(NamedTuple):
    """A run that is significantly below an earlier one on a dataset. Both are rows of the scores."""

    row: int
    dataset: str
    earlier: int
    drop: float  # in points of 100, on the questions that both have scored
    p_value: float  # corrected for the number of looks


class _Part(NamedTuple):
    name: str
    datasets: Places
    average: Weighting


def series_of(scope: Scope, over: Axis) -> list[Series]:
    """Each model's runs that have a step or a date, if there are several.

    Where two of them have the same one, their labels divide them into series.
    """
    runs, alike, found = scope.runs.loc[scope.rows()], defaultdict(list), []
    for row, *key in zip(runs.index, runs.model, runs.format, runs.method, strict=True):
        alike[tuple(key)].append(row)
    for rows in (rows for rows in alike.values() if len(rows) > 1):
        times = {row: time for row in rows if (time := _time(scope, row, over)) is not None}
        is_tied, labelled = len(set(times.values())) < len(times), defaultdict(list)
        for row in sorted(times, key=times.__getitem__):
            labelled[_label_apart_from(runs.label[row], times[row]) if is_tied else ""].append(row)
        found += [
            Series(np.array(own), [times[row] for row in own], label) for label, own in labelled.items()
        ]
    return [series for series in found if series.times[0] < series.times[-1]]


def _time(scope: Scope, row: int, over: Axis) -> Any:
    """A run whose datasets were asked one after another has the time of the last."""
    known = {getattr(protocol, over) for protocol in protocols_of(scope, row).values()} - {None}
    if over == "date":
        known = set(pd.to_datetime(list(known), utc=True, format="ISO8601", errors="coerce").dropna())
    return max(known, default=None)


def _label_apart_from(label: str, time: Any) -> str:
    """The label without the run's own date or step. A bare number is the step only if none is named so."""
    if isinstance(time, pd.Timestamp):
        own = r"(date=)?\d{4}-\d\d-\d\d[\dT:.+Z-]*"
    else:
        own = (r"step\W?" if "step" in label else r"(?<![\d.])") + rf"0*{time:.15g}\b"
    return re.sub(own, "", label, count=1).strip(" ,-_")


def falls(scope: Scope, every: Sequence[Series]) -> list[Fall]:
    """Test each run against each earlier one, overall and on each dataset or group.

    These looks share a level of 5%, by Bonferroni's correction. The gate's test holds so far into the tail.
    """
    parts = [
        _Part(name, datasets, columns.average)
        for columns in scope.columns
        for name, datasets in zip(columns.names, columns.datasets, strict=True)
    ]
    parts += [_Part(OVERALL, scope.counted, scope.average)] * (len(parts) > 1)
    looks = len(parts) * sum(len(series.rows) * (len(series.rows) - 1) // 2 for series in every)
    found: dict[tuple[int, str], Fall] = {}
    for series in every:
        for row, earlier, part in _suspects(scope, series, parts, ALPHA / looks):
            if (row, part.name) in found:
                continue
            values, step = drops.score_changes(scope, (row, earlier), part.datasets)
            changes = drops.within(scope, values, step, part.datasets, part.average)
            if changes and (p := looks * changes.p_below(0)) <= ALPHA:
                found[row, part.name] = Fall(row, part.name, earlier, -100 * changes.mean, p)
    return list(found.values())


def _suspects(
    scope: Scope, series: Series, parts: list[_Part], level: float
) -> Iterator[tuple[int, int, _Part]]:
    """For each run and part, the earlier runs with its largest and its clearest drop, of those that a z-test finds."""
    times = pd.factorize(pd.Series(series.times))[0]
    for part in parts:
        has = board.complete(scope, series.rows) if part.name == OVERALL else np.ones(len(times), bool)
        later, earlier = (series.rows[at] for at in np.nonzero((times[:, None] > times) & np.outer(has, has)))
        if not len(later):
            continue
        sums = scope.scores.differences(later, earlier, part.datasets).sums
        change = statistics.difference(sums, part.average)
        z = ratio(change.value, change.se)
        suspect = ndtr(z) <= level
        for row in np.unique(later[suspect]):
            own = np.flatnonzero(suspect & (later == row))
            for pair in dict.fromkeys([own[change.value[own].argmin()], own[z[own].argmin()]]):
                yield int(row), int(earlier[pair]), part


def onset(scores: Sequence[float], peak: int, first_fall: int) -> int:
    """Where a decline starts: the first place after the peak from which all scores are below the few before it."""
    places = range(peak + 1, first_fall)
    return next((at for at in places if max(scores[at:]) < min(scores[:at][-_BEFORE_ONSET:])), first_fall)


def history(scope: Scope, every: Sequence[Series]) -> pd.DataFrame:
    """A line for each run and dataset, in order, and one for its `OVERALL` score if there are several datasets.

    Where a run has `fallen`, the line has that `Fall`. `first_fall` marks the first such line of a series and dataset.
    """
    runs = pd.concat(
        scope.runs.loc[series.rows, board.RUN_COLUMNS].assign(
            row=series.rows, time=series.times, series=number, series_label=series.label
        )
        for number, series in enumerate(every)
    )
    scores = board.dataset_scores(scope)
    if scores.dataset.nunique() > 1:
        scores = pd.concat([_overall(scope, every), scores])
    fallen = pd.DataFrame(falls(scope, every), columns=Fall._fields).astype(Fall.__annotations__)
    lines = runs.merge(scores, on="run_id").merge(fallen, how="left", on=["row", "dataset"])
    lines["fallen"] = lines.earlier.notna()
    lines["first_fall"] = lines.fallen & (lines.groupby(["series", "dataset"]).fallen.cumsum() == 1)
    return lines


def _overall(scope: Scope, every: Sequence[Series]) -> pd.DataFrame:
    """A run that lacks a part of the benchmark has no overall score to set beside the others'."""
    rows = np.concatenate([series.rows[board.complete(scope, series.rows)] for series in every])
    found = board.estimate(scope, rows)
    return pd.DataFrame(
        {
            "run_id": scope.scores.runs.run_id.to_numpy()[rows],
            "dataset": OVERALL,
            "accuracy": 100 * found.value,
            "low": 100 * found.low,
            "high": 100 * found.high,
            "se": 100 * found.se,
            "questions": found.n.astype(int),
            "scale": [scope.scores.scale([row], scope.counted) for row in rows],
            "graded": scope.scores.is_graded(rows, scope.counted).any(1),
        }
    )
