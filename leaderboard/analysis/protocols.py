"""The protocols of a board's rows, and where they differ."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from operator import attrgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places, Scores
from leaderboard.definitions import Definitions
from leaderboard.errors import listed
from leaderboard.protocols import Protocol, differences
from leaderboard.records import SOURCE

_SHOWN = ("metric", "judge", "task_version", "shots", "limit", "available")  # on a board
# Kept for as long as the scores are, so that a change of filter reads no settings.
_coded: WeakKeyDictionary[Scores, tuple[list[Protocol], Places]] = WeakKeyDictionary()


def protocols_of(scope: Scope, row: int) -> dict[str, Protocol]:
    """A row's protocol on each selected dataset that it was asked, under the grader that counts."""
    runs, names, found = scope.scores.runs, scope.scores.datasets, {}
    for part in runs.parts.iat[row] or [row]:
        settings, grader = runs.settings.iat[part], runs.grader.iat[part]
        for place in scope.shown[scope.asked[part, scope.shown]]:
            found[names[place]] = _protocol(settings, names[place], grader)
    return found


def shown_protocols(scope: Scope, row: int) -> dict[str, Protocol]:
    """`protocols_of`, with only the settings that a board shows."""
    protocols, codes = _codes(scope)
    return {scope.scores.datasets[at]: protocols[codes[row, at]] for at in scope.shown if codes[row, at] >= 0}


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
    for dataset, holders in _by_dataset(scope).items():
        differing = (each for a, b in combinations(holders, 2) for each in differences(a, b) if each.is_known)
        for setting in sorted({each.setting for each in differing}):
            having: defaultdict[str, list[int]] = defaultdict(list)
            for protocol, run_ids in holders.items():
                if setting in protocol.settings:
                    having[protocol.settings[setting]] += run_ids
            known = sum(map(len, having.values()))
            usual = next((value for value, run_ids in having.items() if 2 * len(run_ids) > known), None)
            for value in sorted(having):
                if value != usual:
                    found[setting, value, usual, tuple(sorted(having[value]))].append(dataset)
    return [Unusual(*key, datasets) for key, datasets in found.items()]


def in_brief(found: Sequence[Unusual], run_id: int) -> str:
    """How one row's protocol is not the others', as in "judge: gpt-4 (essays)"."""
    own = (each for each in found if run_id in each.run_ids)
    return "; ".join(f"{each.setting}: {each.value} ({listed(each.datasets, 4)})" for each in own)


def limited(scope: Scope) -> dict[tuple[int, int], dict[str, list[int]]]:
    """The run ids that a limit let ask only part of a dataset: by questions asked and available, then by dataset."""
    found: dict[tuple[int, int], dict[str, list[int]]] = {}
    for dataset, holders in _by_dataset(scope).items():
        for protocol, run_ids in holders.items():
            if (asked := protocol.questions_allowed) and protocol.available and asked < protocol.available:
                found.setdefault((asked, protocol.available), {}).setdefault(dataset, []).extend(run_ids)
    return found


def _by_dataset(scope: Scope) -> dict[str, dict[Protocol, list[int]]]:
    """For each selected dataset, the run ids of the board's rows under each protocol, as far as a board shows it."""
    (protocols, codes), rows = _codes(scope), scope.rows()
    run_ids = scope.scores.runs.run_id.to_numpy()[rows]
    return {
        scope.scores.datasets[place]: {
            protocols[code]: run_ids[codes[rows, place] == code].tolist()
            for code in np.unique(codes[rows, place])
            if code >= 0
        }
        for place in scope.shown
    }


def _codes(scope: Scope) -> tuple[list[Protocol], Places]:
    if scope.scores not in _coded:
        _coded[scope.scores] = _code(scope)
    return _coded[scope.scores]


def _code(scope: Scope) -> tuple[list[Protocol], Places]:
    """The different protocols, and for rows x datasets the place of each among them; -1 where it was not asked."""
    every, places = scope.selecting(datasets=()), {name: at for at, name in enumerate(scope.scores.datasets)}
    codes = np.full((len(scope.scores.runs), len(places)), -1)
    found: dict[tuple[Any, ...], int] = {}
    for row in range(len(codes)):
        for dataset, protocol in protocols_of(every, row).items():
            codes[row, places[dataset]] = found.setdefault(attrgetter(*_SHOWN)(protocol), len(found))
    return [Protocol(**dict(zip(_SHOWN, values, strict=True))) for values in found], codes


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
