"""The protocols of a board's rows, and where they differ."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Any

from leaderboard.analysis.scope import Scope
from leaderboard.protocols import Protocol
from leaderboard.records import SOURCE


def protocols_of(scope: Scope, row: int) -> dict[str, Protocol]:
    """A row's protocol on each selected dataset that it was asked, under the grader that counts."""
    runs, names, found = scope.scores.runs, scope.scores.datasets, {}
    for part in runs.parts.iat[row] or [row]:
        settings, grader = runs.settings.iat[part], runs.grader.iat[part]
        for place in scope.shown[scope.asked[part, scope.shown]]:
            found[names[place]] = _protocol(settings, names[place], grader)
    return found


@lru_cache(maxsize=50_000)
def _protocol(settings: str, dataset: str, grader: str) -> Protocol:
    """A source's metric and judge hold only for its own verdicts."""
    recorded = Protocol.read(_parsed(settings), dataset)
    if grader == SOURCE:
        return recorded
    if grader.startswith(f"{SOURCE}:"):
        return replace(recorded, metric=grader.removeprefix(f"{SOURCE}:"), judge=None)
    return replace(recorded, metric=None, judge=grader)


@lru_cache(maxsize=4)
def _parsed(settings: str) -> Any:
    return json.loads(settings)
