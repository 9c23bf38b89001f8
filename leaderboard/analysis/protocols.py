"""The protocols of a board's rows, and where they differ."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Scores
from leaderboard.definitions import Definitions
from leaderboard.errors import listed
from leaderboard.protocols import Protocol, differences
from leaderboard.records import SOURCE

_FLAGGED = ("metric", "judge", "task_version", "shots", "limit")


def protocols_of(scope: Scope, row: int) -> dict[str, Protocol]:
    """A row's protocol on each selected dataset that it was asked, under the grader that counts."""
    runs, names, found = scope.scores.runs, scope.scores.datasets, {}
    for part in runs.parts.iat[row] or [row]:
        settings, grader = runs.settings.iat[part], runs.grader.iat[part]
        for place in scope.shown[scope.asked[part, scope.shown]]:
            found[names[place]] = _protocol(settings, names[place], grader)
    return found


class Unusual(NamedTuple):
    """A setting's value that some rows of a board have, and no more than half of those that record the setting."""

    setting: str
    value: str
    usual: str | None  # the value that more than half have, if there is one
    run_ids: tuple[int, ...]
    datasets: list[str]


def unusual(scope: Scope) -> list[Unusual]:
    """Where the rows of a board are known to differ in their metric, judge, task version, shots or limit."""
    found: defaultdict[tuple[str, str, str | None, tuple[int, ...]], list[str]] = defaultdict(list)
    for dataset, protocols in _by_dataset(scope).items():
        holders: defaultdict[Protocol, list[int]] = defaultdict(list)
        for run_id, protocol in protocols.items():
            holders[Protocol(**{name: getattr(protocol, name) for name in _FLAGGED})].append(run_id)
        pairs = combinations(holders, 2)
        for setting in sorted(
            {each.setting for a, b in pairs for each in differences(a, b) if each.is_known}
        ):
            having = {
                run_id: each.settings[setting]
                for run_id, each in protocols.items()
                if setting in each.settings
            }
            sizes = Counter(having.values())
            usual = next((value for value, size in sizes.items() if 2 * size > len(having)), None)
            for value in sorted(sizes.keys() - {usual}):
                run_ids = tuple(run_id for run_id, own in having.items() if own == value)
                found[setting, str(value), usual, run_ids].append(dataset)
    return [Unusual(*key, datasets) for key, datasets in found.items()]


def in_brief(found: Sequence[Unusual], run_id: int) -> str:
    """How one row's protocol is not the others', as in "judge: gpt-4 (essays)"."""
    own = (each for each in found if run_id in each.run_ids)
    return "; ".join(f"{each.setting}: {each.value} ({listed(each.datasets, 4)})" for each in own)


def limited(scope: Scope) -> dict[tuple[int, int], dict[str, list[int]]]:
    """The run ids that a limit let ask only part of a dataset: by questions asked and available, then by dataset."""
    found: dict[tuple[int, int], dict[str, list[int]]] = {}
    for dataset, protocols in _by_dataset(scope).items():
        for run_id, protocol in protocols.items():
            if (asked := protocol.questions_allowed) and protocol.available and asked < protocol.available:
                found.setdefault((asked, protocol.available), {}).setdefault(dataset, []).append(run_id)
    return found


def _by_dataset(scope: Scope) -> dict[str, dict[int, Protocol]]:
    """The protocols of a board's rows, by dataset and run id. Empty where none has recorded anything."""
    runs = scope.scores.runs
    found: defaultdict[str, dict[int, Protocol]] = defaultdict(dict)
    if "settings" in runs and (runs.grader.nunique() > 1 or (runs.settings != "{}").any()):
        for row in scope.rows():
            run_id = int(runs.run_id.iat[row])
            for dataset, protocol in protocols_of(scope, row).items():
                found[dataset][run_id] = protocol
    return found


def by_defined_metrics(scores: Scores, definitions: Definitions) -> Scores:
    """The scores without those that a run has by another metric than its dataset's. It stays asked, but unscored.

    The column `lacks` of the runs names the datasets' metrics that each lacks.
    """
    places = {name: place for place, name in enumerate(scores.datasets)}
    named = {part.dataset for part in definitions.parts if part.name == "metric"}.intersection(places)
    runs = scores.runs
    lacks: list[dict[str, str]] = [{} for _ in runs.index]
    for row, (format, settings, grader) in enumerate(runs[["format", "settings", "grader"]].to_numpy()):
        for dataset in named:
            own = _protocol(settings, dataset, grader)
            if metric := definitions.lacked_metric(dataset, format, own.metric, own.tool):
                lacks[row][dataset] = metric
    counts = scores.counts
    if any(lacks):
        keep = np.ones(scores.counts["responses"].shape, bool)
        for row, datasets in enumerate(lacks):
            for name in datasets:
                keep[row, scores.span(places[name])] = False
        counts = {
            name: values if name in ("responses", "options") else values * keep
            for name, values in counts.items()
        }
    return replace(scores, runs=runs.assign(lacks=pd.Series(lacks, dtype=object)), counts=counts)


@lru_cache(maxsize=50_000)
def _protocol(settings: str, dataset: str, grader: str) -> Protocol:
    """A source's metric and judge hold only for its own verdicts."""
    tool, _, metric = grader.partition(":")
    recorded = Protocol.read(
        _parsed(settings), dataset, metric.removesuffix("graded").removesuffix(":") or None
    )
    if tool == SOURCE:
        return recorded
    return replace(recorded, metric=None, judge=grader)


@lru_cache(maxsize=4)
def _parsed(settings: str) -> Any:
    return json.loads(settings)
