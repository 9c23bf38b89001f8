"""One model's lead over another: as reported, under each method that they share, and as reproduced."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from math import nan
from typing import Any

import pandas as pd

from leaderboard.actions.claims.finder import (
    RUN_HERE,
    Finder,
    Reproduction,
    figure_of,
    is_share,
    same_method,
)
from leaderboard.actions.claims.reported import names
from leaderboard.actions.claims.reproductions import selected
from leaderboard.actions.differences import differences_between
from leaderboard.actions.scope import scope_of
from leaderboard.analysis import paired
from leaderboard.analysis.claims import noise
from leaderboard.analysis.claims.figures import REPLICATION
from leaderboard.analysis.claims.noise import Figure
from leaderboard.analysis.scores import LEFT_OUT
from leaderboard.errors import LeaderboardError
from leaderboard.view import View

BEST, SHARED, REPRODUCED = "best reported", "reported", "reproduced"

_BOARD = ["benchmark", "dataset", "format", "metric"]
COLUMNS = [*_BOARD, "a", "b", "basis", "method_a", "method_b", "score_a", "score_b", "lead", "low", "high"]
COLUMNS += ["like_for_like", "source", *LEFT_OUT, "differences"]


def leads(finder: Finder, a: str, b: str) -> pd.DataFrame:
    """A minus B, on each board where both have a figure: the overall ones, unless datasets are selected."""
    who = names(finder.db)
    if who(a) == who(b):
        raise LeaderboardError(f"{a} and {b} are one model; name two")
    found = _reported(finder, replace(finder.view, models=(a, b)))
    rows: list[dict[str, Any]] = []
    for _, board in found.groupby(_BOARD, sort=False):
        ours, theirs = (list(board[board.who == who(name)].itertuples()) for name in (a, b))
        if ours and theirs:
            rows += _board_leads(finder, ours, theirs)
    return pd.DataFrame(rows, columns=COLUMNS)


def doubtful_leads(finder: Finder) -> list[pd.DataFrame]:
    """`leads` of the neighbours in a reported order whose lead does not hold up, the largest first."""
    found, doubtful = _reported(finder, finder.view), []
    for _, board in found[~found.with_run].groupby(_BOARD, sort=False):
        ordered = board.sort_values("value", ascending=False, kind="stable").groupby("who", sort=False)
        for ours, theirs in pairwise(list(model.itertuples()) for _, model in ordered):
            rows = list(_board_leads(finder, ours, theirs))
            if any(_casts_doubt(rows[0], row) for row in rows[1:]):
                doubtful.append(pd.DataFrame(rows, columns=COLUMNS))
    return sorted(doubtful, key=lambda frame: -frame.lead.iloc[0])


def reported_models(finder: Finder) -> list[str]:
    """The models with an overall figure, the highest first."""
    found = _reported(finder, View(finder.view.benchmark))
    return found.sort_values("value", ascending=False, kind="stable").drop_duplicates("who").model.tolist()


def _casts_doubt(best: dict[str, Any], other: dict[str, Any]) -> bool:
    """The order is reversed under a shared method, or a reproduction rules the lead out and finds none."""
    if other["basis"] == SHARED:
        return bool(best["lead"] > 0 > other["lead"])
    return bool(other["low"] <= 0 and best["lead"] > other["high"])


def _reported(finder: Finder, view: View) -> pd.DataFrame:
    found = selected(finder.db, view, finder.known)
    found = found[(found.origin != REPLICATION) & (bool(view.datasets) | (found.dataset == ""))]
    return found[found.method.isin(view.methods)] if view.methods else found


def _board_leads(finder: Finder, ours: list[Any], theirs: list[Any]) -> Iterator[dict[str, Any]]:
    scale = finder.scale_of(ours[0])
    a, b = (max(claims, key=lambda claim: claim.value) for claims in (ours, theirs))
    board = {name: getattr(a, name) for name in _BOARD} | {"a": a.model, "b": b.model}

    def reported(basis: str, x: Any, y: Any) -> dict[str, Any]:
        first, second = figure_of(x, scale), figure_of(y, scale)
        return board | _row(basis, x, y, first.value, second.value, _apart(first, second))

    yield reported(BEST, a, b)
    for x, y in product(ours, theirs):
        if same_method(x.method, y.method) and (x, y) != (a, b):
            yield reported(SHARED, x, y)
    for x, y in product(finder.replications(a), finder.replications(b)):
        if same_method(x.method, y.method) and _study(x) == _study(y):
            yield board | _row(REPRODUCED, x, y, x.figure.value, y.figure.value, _apart(x.figure, y.figure))
    for x, y in product(finder.runs(a), finder.runs(b)):
        if x.view and (x.view, x.method, x.scale) == (y.view, y.method, y.scale):
            scores = (x.figure.value, y.figure.value, _apart(x.figure, y.figure))
            scope = scope_of(finder.db, x.view, joined=x.run.run_id < 0 or y.run.run_id < 0)
            rows = scope.row_of(x.run.run_id), scope.row_of(y.run.run_id)
            pair = paired.overall(scope, [rows]).iloc[0]
            if is_share(a.metric):  # then the runs pair, on the questions that both have scored
                first, second = (
                    Figure(pair[name]).on(x.scale).value for name in ("accuracy_a", "accuracy_b")
                )
                lead = Figure(pair.difference, pair.low, pair.high).on(x.scale, is_difference=True)
                scores = (first, second, lead)
            if pd.notna(scores[0]):
                left_out = {name: pair[name] for name in LEFT_OUT}
                differing = differences_between(finder.db, scope, rows)
                row = _row(REPRODUCED, x, y, *scores) | {"source": RUN_HERE, "differences": differing}
                yield (
                    board
                    | row
                    | left_out
                    | {"like_for_like": row["like_for_like"] and not differing.are_known}
                )


def _study(replication: Reproduction) -> str:
    """Its source, without the versions in brackets."""
    return replication.source.partition("(")[0].strip()


def _apart(a: Figure, b: Figure) -> Figure:
    """An interval only where both sample sizes are known."""
    found = noise.minus(a, b)
    return found._replace(low=nan, high=nan) if pd.isna([a.low, b.low]).any() else found


def _row(basis: str, x: Any, y: Any, score_a: float, score_b: float, lead: Figure) -> dict[str, Any]:
    return {
        "basis": basis,
        **{"method_a": x.method, "method_b": y.method, "score_a": score_a, "score_b": score_b},
        **dict(zip(("lead", "low", "high"), lead, strict=True)),
        "like_for_like": same_method(x.method, y.method),
        "source": "; ".join(dict.fromkeys((x.source, y.source))),
    }
