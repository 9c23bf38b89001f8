"""Multiple choice against open: the same model and method, on the same questions."""

import numpy as np
import pandas as pd

from leaderboard.analysis import paired
from leaderboard.analysis.board import DATASET, rank
from leaderboard.analysis.paired import Pair
from leaderboard.analysis.scope import Scope, per_scope
from leaderboard.analysis.statistics import places, ratio
from leaderboard.view import OTHER_FORMAT

_SAME = ["model", "method", "label"]
_NAMES = {"accuracy_a": "mcq", "accuracy_b": "open", "difference": "gap"}
_NAMES |= {
    "only_a": "only_mcq",
    "only_b": "only_open",
    "unscored_a": "unscored_mcq",
    "unscored_b": "unscored_open",
}
_UNUSED = ["wins", "losses", "failed_a", "failed_b", "missing_a", "missing_b"]


@per_scope
def gap(scope: Scope) -> pd.DataFrame:
    """One row for each pair of runs that share a question, the best open score first."""
    pairs = paired_runs(scope.selecting(format=None).runs)
    found = paired.overall(scope, pairs).drop(columns=_UNUSED).rename(columns=_NAMES)
    rows = _runs(scope, pairs).join(found)[found.pairs > 0]
    return rows.assign(
        relative_drop=100 * ratio(rows.gap, rows.mcq),
        mcq_place=places(rows.mcq).astype(int),
        open_place=places(rows.open).astype(int),
    ).sort_values("open_place", kind="stable", ignore_index=True)


def with_datasets(scope: Scope, gaps: pd.DataFrame) -> pd.DataFrame:
    """The rows of `gap`, with a column `dataset:NAME` for each dataset in place of their measures."""
    pairs = [(scope.row_of(a), scope.row_of(b)) for a, b in zip(gaps.mcq_run, gaps.open_run, strict=True)]
    wide = paired.by_dataset(scope, pairs).pivot(columns="dataset", values="difference")
    return gaps[_SAME].join(wide.add_prefix(DATASET))


def with_other_format(scope: Scope, board: pd.DataFrame) -> pd.DataFrame:
    """Add each run's `gap` and its twin's score, `other_accuracy`, to a board of one format that has any.

    `guesses` marks a run that is no better than chance with the choices, whose gap says little.
    """
    if (format := scope.view.format) is None or (gaps := gap(scope)).empty:
        return board
    other = OTHER_FORMAT[format]
    twins = rank(scope.selecting(format=other))
    runs = pd.concat([board, twins]).set_index("run_id")
    added = gaps.assign(
        other_accuracy=gaps[f"{other}_run"].map(runs.accuracy), guesses=gaps.mcq_run.map(runs.at_chance)
    )
    return board.join(added.set_index(f"{format}_run")[["other_accuracy", "gap", "guesses"]], on="run_id")


def paired_runs(runs: pd.DataFrame) -> list[Pair]:
    """The index labels of each multiple-choice run and its open twin."""
    keys = zip(*(runs[name].tolist() for name in [*_SAME, "format"]), strict=True)
    rows = dict(zip(keys, runs.index, strict=True))
    return [
        (row, rows[twin])
        for key, row in rows.items()
        if key[-1] == "mcq" and (twin := (*key[:-1], "open")) in rows
    ]


def _runs(scope: Scope, pairs: list[Pair]) -> pd.DataFrame:
    runs, (mcq, open) = scope.scores.runs, np.array(pairs, int).reshape(-1, 2).T
    ids = {"mcq_run": runs.run_id.array[mcq], "open_run": runs.run_id.array[open]}
    return pd.DataFrame({name: pd.array(runs[name].to_numpy()[mcq], "str") for name in _SAME} | ids)
