"""Each run's accuracy, corrected for the mistakes that its judge made on a random sample."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.actions.judges.queue import Queue, check_size
from leaderboard.actions.selection import whole_scope
from leaderboard.analysis.common_datasets import on_common_datasets
from leaderboard.analysis.judges.agreement import Graders
from leaderboard.analysis.judges.ppi import Integers, Judged, Share, clustered_share
from leaderboard.analysis.scope import Scope, graded_by
from leaderboard.analysis.statistics import Floats
from leaderboard.errors import LeaderboardError
from leaderboard.records import REVIEW
from leaderboard.store import samples
from leaderboard.store.database import Database
from leaderboard.store.queries import grader_marks
from leaderboard.view import View

FEWEST = 10  # verdicts on a run, below which no interval can be trusted

_TOO_FEW = f"Needs {FEWEST} sampled verdicts."
COLUMNS = [
    *("model", "format", "method", "label", "grader", "reference", "accuracy", "corrected", "low", "high"),
    *("board_low", "board_high", "alone", "alone_low", "alone_high", "error_rate", "error_low", "error_high"),
    *("trust", "sampled", "note", "scale"),
]


def by_review(db: Database, scope: Scope, progress: Queue) -> pd.DataFrame:
    """The selected runs of a stored sample, against its reviews. With no `grader`, each run's primary one."""
    view, sample = scope.view, progress.sample
    _refuse_review(view.grader)
    if outside := sorted(set(view.datasets or ()) - set(sample.datasets)):
        raise LeaderboardError(f"the sample {sample.name} holds nothing of {outside[0]}; draw one that does")
    is_whole = not view.datasets and set(sample.datasets) >= set(scope.scores.datasets)
    scope = scope if is_whole else scope.selecting(datasets=view.datasets or sample.datasets)
    runs = scope.runs[scope.runs.run_id.isin(set(progress.order.values()))]
    decided = progress.decided
    sizes = Counter(progress.order[response_id] for response_id in decided)
    # This follows every key press, so a run is read only once it has enough reviews.
    unchanged = samples.unchanged_runs(db, sample, [run for run in runs.run_id if sizes[run] >= FEWEST])
    rows = []
    for run in runs.to_dict("records"):
        run_id, grader = run["run_id"], view.grader or run["primary_grader"]
        row: dict[Any, Any] = run | {"grader": grader, "reference": REVIEW, "sampled": sizes[run_id]}
        row["scale"] = _scale(db, scope, run_id, grader)
        if run_id in unchanged:
            board = _board_of(scope, run)
            marks = _marks(db, board, run_id, (grader, grader))
            truth = np.array([decided.get(number, np.nan) for number in marks.response_id], float)
            row |= _estimate(marks, np.flatnonzero(~np.isnan(truth)), truth, board)
        else:
            row["note"] = _TOO_FEW if sizes[run_id] < FEWEST else "The run has changed since the draw."
        rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS)


def by_reference(db: Database, scope: Scope, pair: Graders, *, size: int, seed: int) -> pd.DataFrame:
    """Each run's corrected accuracy, as if the reference had graded only `size` random responses of it."""
    check_size(size, seed)
    for grader in pair:
        _refuse_review(grader)
    rows = []
    for run in graded_by(scope.runs, *pair).to_dict("records"):
        # What the reference skipped could not have been drawn, so the estimate leaves it out too.
        board = _board_of(scope, run)
        marks = _marks(db, board, run["run_id"], pair).dropna(subset="by_reference")
        sampled = np.random.default_rng(seed).permutation(len(marks))[:size]
        estimate = _estimate(marks, sampled, marks.by_reference.to_numpy(), board)
        scale = _scale(db, scope, run["run_id"], pair[1])
        rows.append(run | {"grader": pair[0], "reference": pair[1], "scale": scale} | estimate)
    return pd.DataFrame(rows, columns=COLUMNS)


def _board_of(scope: Scope, run: dict[Any, Any]) -> Scope:
    """The board that the run is ranked on, which decides the datasets of its score."""
    return on_common_datasets(
        scope.selecting(models=(), label=None, format=run["format"], methods=[run["method"]])
    )


def _refuse_review(grader: str | None) -> None:
    if grader == REVIEW:
        raise LeaderboardError(
            "reviews may be hand-picked, so they count only through a stored random sample"
        )


def _scale(db: Database, scope: Scope, run_id: int, grader: str) -> str:
    graded = whole_scope(db, View(scope.benchmark, grader=grader))
    return graded.scores.scale([graded.row_of(run_id)], scope.counted)


def _marks(db: Database, scope: Scope, run_id: int, pair: Graders) -> pd.DataFrame:
    """The responses that the run's score counts. Where unscored ones count as wrong, they score 0."""
    marks = grader_marks.marks(db, run_id, *pair)
    marks = (
        marks.fillna({"by_grader": 0})
        if scope.scores.unscored == "wrong"
        else marks.dropna(subset="by_grader")
    )
    left_out = scope.left_out[scope.scores.runs.format[scope.row_of(run_id)]]
    return marks[marks.dataset.isin(scope.overall.view.datasets or ()) & ~marks.question_no.isin(left_out)]


def _estimate(marks: pd.DataFrame, sampled: Integers, truth: Floats, scope: Scope) -> dict[str, Any]:
    if marks.empty:
        return {"sampled": 0, "note": "The grader has scored none of these responses."}
    questions = marks.question_no.to_numpy()
    datasets = pd.Index(scope.overall.view.datasets or ()).get_indexer(pd.Index(marks.dataset))
    judged = Judged(marks.by_grader.to_numpy(), questions, datasets, scope.average)
    row = {"accuracy": 100 * judged.accuracy, "sampled": len(sampled), "note": ""}
    if len(sampled) < min(FEWEST, len(marks)):
        return row | {"note": _TOO_FEW}
    found = judged.correct(sampled, truth[sampled])
    errors = clustered_share(np.abs(judged.verdicts - truth)[sampled], questions[sampled])
    return (
        row
        | _percentages(found.general, "corrected", "board_low", "board_high")
        | _percentages(found.corrected, "corrected", "low", "high")
        | _percentages(found.alone, "alone", "alone_low", "alone_high")
        | _percentages(errors, "error_rate", "error_low", "error_high")
        | {"trust": found.trust}
    )


def _percentages(share: Share, *names: str) -> dict[str, float]:
    return {name: 100 * value for name, value in zip(names, share, strict=True)}
