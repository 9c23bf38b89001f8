"""Rank on the datasets that most runs share, so that one run's extra dataset leaves no other unranked."""

from dataclasses import replace

import numpy as np

from leaderboard.analysis.board import complete
from leaderboard.analysis.scope import Scope


def boards(scope: Scope) -> list[Scope]:
    """One scope for each set of runs that are ranked together."""
    return [on_common_datasets(each) for each in scope.boards]


def on_common_datasets(scope: Scope) -> Scope:
    """One board's scope, without the datasets that at most half its runs have.

    Nothing is left out where the user named the datasets, or where no more runs would rank.
    """
    rows, scores = scope.rows(), scope.scores
    if scope.view.datasets or not len(rows):
        return scope
    holders = scope.asked[np.ix_(rows, scope.counted)].sum(0)
    rare = {
        scores.datasets[place]: int(runs)
        for place, runs in zip(scope.counted, holders, strict=True)
        if 0 < 2 * runs <= len(rows)
    }
    if not rare or 2 * holders.max() <= len(rows):
        return scope
    narrowed = replace(scope, rare=rare)
    return narrowed if complete(narrowed, rows).sum() > complete(scope, rows).sum() else scope
