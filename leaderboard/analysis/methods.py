"""What each prompting method is worth."""

from collections import defaultdict

import numpy as np
import pandas as pd

from leaderboard.analysis import paired
from leaderboard.analysis.board import estimate, rank
from leaderboard.analysis.scope import Scope, stored
from leaderboard.analysis.scores import LEFT_OUT
from leaderboard.analysis.statistics import ALPHA, TIE

_PLAIN_METHODS = ("zero-shot", "zero_shot", "direct")


def method_grid(scope: Scope, baseline: str) -> pd.DataFrame:
    """`rank`'s rows, each with its paired `difference` from the same model's run under the baseline method."""
    board, same = rank(scope), ["model", "format", "label"]
    base = board[board.method == baseline][[*same, "run_id"]].rename(columns={"run_id": "base_run"})
    runs = board[board.method != baseline][[*same, "run_id"]].merge(base, on=same)[["run_id", "base_run"]]
    found = paired.overall(scope, [(scope.row_of(a), scope.row_of(b)) for a, b in runs.to_numpy()])
    grid = board.merge(runs.join(found[["difference", "p_value", *LEFT_OUT]]), on="run_id", how="left")
    return grid.assign(baseline=baseline, significant=grid.p_value <= ALPHA)


def is_outscored(scope: Scope) -> bool:
    """Whether some run under a method that the view hides scores higher than every run that it shows."""
    shown = scope.rows()
    hidden = np.setdiff1d(scope.selecting(methods=()).rows(), shown)
    if not (len(shown) and len(hidden)):
        return False
    best = [np.nan_to_num(estimate(scope, rows).value).max() for rows in (shown, hidden)]
    return bool(best[1] > best[0] + TIE)


def opening_method(runs: pd.DataFrame, format: str | None) -> str:
    """The method that a board opens on. It is none, for all, where one would split a joined row.

    So it is for agents: what competes is a model with its scaffold.
    """
    runs = runs[runs.format == format] if format else runs
    if runs.is_agent.any() and runs.method.nunique() > 1:
        return ""
    method = default_method(stored(runs))
    joins = [runs.method[list(parts)] for parts in runs.parts if parts]
    return "" if any(methods.nunique() > 1 and (methods == method).any() for methods in joins) else method


def default_method(runs: pd.DataFrame) -> str:
    """The method that most models share. A tie goes to the plainest, then to the one stored first."""
    models, first = defaultdict[str, set[str]](set), dict[str, int]()
    for run_id, method, model in sorted(
        zip(*(runs[n].tolist() for n in ("run_id", "method", "model")), strict=True)
    ):
        models[method].add(model)
        first.setdefault(method, run_id)
    return min(
        models, key=lambda name: (-len(models[name]), name not in _PLAIN_METHODS, first[name]), default=""
    )
