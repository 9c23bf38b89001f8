"""How the ranking and the format gap move with the grader."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from leaderboard.analysis import paired
from leaderboard.analysis.board import COMPLETE, rank
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.scope import Scope, graded_by
from leaderboard.analysis.statistics import places

SIDES = ("grader", "reference")
_RUN = ["run_id", "model", "format", "method", "label"]
_GAP = {"gap": "difference", "low": "low", "high": "high", "pairs": "pairs"}


def ranking(graded: Sequence[Scope]) -> pd.DataFrame:
    """Each run's accuracy and place under either grader, given a scope for each.

    Places follow the board of a format and method, among the runs that both graders have scored nearly whole.
    """
    pair = [str(scope.view.grader) for scope in graded]
    frame = graded_by(graded[0].runs, *pair)[_RUN].assign(grader=pair[0], reference=pair[1])
    measures = ["accuracy", "low", "high", "questions", "coverage", "place", "scale"]
    for side, scope in zip(SIDES, graded, strict=True):
        boards = [rank(scope.selecting(methods=[method])) for method in scope.runs.method.unique()]
        board = pd.concat(boards or [rank(scope)]).set_index("run_id")
        frame = frame.join(board[measures].add_prefix(f"{side}_"), "run_id", "inner")
    whole = frame[(frame[["grader_coverage", "reference_coverage"]] >= 100 * COMPLETE).all(axis=1)]
    for side in SIDES:
        scores = (-whole[f"{side}_place"].astype(float)).groupby([whole.format, whole.method])
        frame[f"{side}_place"] = scores.transform(places).astype("Int64")
    frame["change"] = frame.grader_accuracy - frame.reference_accuracy
    return frame.dropna(subset="change").sort_values(
        ["format", "method", "reference_accuracy"], ascending=[False, True, False], ignore_index=True
    )


def gaps(usual: Scope, graded: Sequence[Scope]) -> pd.DataFrame:
    """The format gap under either grader, for each model whose open run both have graded.

    Judges seldom grade multiple choice. Unless both have, that side keeps its `usual` verdicts, so that the
    whole change is the graders'.
    """
    pair, runs = [str(scope.view.grader) for scope in graded], usual.scores.runs
    shared = runs.index.isin(graded_by(runs, *pair).index)
    twins = [(mcq, open) for mcq, open in paired_runs(usual.selecting(format=None).runs) if shared[open]]
    frame = runs.loc[[open for _, open in twins], ["model", "method", "label"]].reset_index(drop=True)
    frame = frame.assign(grader=pair[0], reference=pair[1])
    for side, scope in zip(SIDES, graded, strict=True):
        counts = {
            name: np.where(shared[:, None], scope.scores.counts[name], values)
            for name, values in usual.scores.counts.items()
        }
        found = paired.overall(replace(usual, scores=replace(usual.scores, counts=counts)), twins)
        frame = frame.assign(**{f"{side}_{name}": found[source] for name, source in _GAP.items()})
    frame["change"] = frame.grader_gap - frame.reference_gap
    return frame.dropna(subset="change").reset_index(drop=True)
