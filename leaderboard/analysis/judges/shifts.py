"""How the ranking and the format gap move with the grader."""

from dataclasses import replace

import numpy as np
import pandas as pd

from leaderboard.actions.selection import filter_runs, resolve, select_runs
from leaderboard.analysis.board import COMPLETE, rank
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.judges.agreement import Graders, graded_by
from leaderboard.analysis.paired import measure, pair_sums
from leaderboard.analysis.scores import Scores, scores_for
from leaderboard.store.database import Database
from leaderboard.view import View

SIDES = ("grader", "reference")
_RUN = ["run_id", "model", "format", "method", "label"]
_GAP = {"gap": "difference", "low": "low", "high": "high", "pairs": "pairs"}


def ranking(db: Database, selection: View, pair: Graders) -> pd.DataFrame:
    """Each run's accuracy and place under either grader.

    Places are within a format and method, among the runs that both graders have scored nearly whole.
    """
    frame = graded_by(select_runs(db, selection), *pair)[_RUN].assign(grader=pair[0], reference=pair[1])
    measures = ["accuracy", "low", "high", "questions", "coverage"]
    for side, grader in zip(SIDES, pair, strict=True):
        board = (
            rank(db, replace(selection, grader=grader)).set_index("run_id")[measures].add_prefix(f"{side}_")
        )
        frame = frame.join(board, on="run_id", how="inner")
    whole = frame[(frame[["grader_coverage", "reference_coverage"]] >= 100 * COMPLETE).all(axis=1)]
    for side in SIDES:
        scores = whole[f"{side}_accuracy"].astype(float).round(9).groupby([whole.format, whole.method])
        frame[f"{side}_place"] = scores.rank(ascending=False, method="min").astype("Int64")
    frame["change"] = frame.grader_accuracy - frame.reference_accuracy
    return frame.dropna(subset="change").sort_values(
        ["format", "method", "reference_accuracy"], ascending=[False, True, False], ignore_index=True
    )


def gaps(db: Database, selection: View, pair: Graders) -> pd.DataFrame:
    """The format gap under either grader, for each model whose open run both have graded.

    Judges seldom grade multiple choice. Unless both have, that side keeps its verdicts in effect, so that the
    whole change is the graders'.
    """
    selection = resolve(db, replace(selection, format=None, grader=None))
    usual = scores_for(db, selection)
    shared = usual.runs.run_id.isin(graded_by(select_runs(db, selection), *pair).run_id).to_numpy()
    twins = [(mcq, open) for mcq, open in paired_runs(filter_runs(usual.runs, selection)) if shared[open]]
    frame = usual.runs.loc[[open for _, open in twins], ["model", "method", "label"]].reset_index(drop=True)
    frame = frame.assign(grader=pair[0], reference=pair[1])
    for side, grader in zip(SIDES, pair, strict=True):
        found = {source: np.empty(0) for source in _GAP.values()}
        if twins:
            values = np.where(
                shared[:, None], scores_for(db, replace(selection, grader=grader)).values, usual.values
            )
            mixed = Scores(usual.runs, usual.questions, usual.counts, values, usual.excluded)
            found = measure(pair_sums(mixed, twins, mixed.counted(selection)), selection.average)
        frame = frame.assign(**{f"{side}_{name}": found[source] for name, source in _GAP.items()})
    frame["change"] = frame.grader_gap - frame.reference_gap
    return frame.dropna(subset="change").reset_index(drop=True)
