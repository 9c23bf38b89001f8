"""How much of the difference between a run and a reported figure is the grader's doing."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.actions.claims.finder import is_share
from leaderboard.actions.scope import scope_of
from leaderboard.analysis import statistics
from leaderboard.analysis.board import COMPLETE, rank
from leaderboard.analysis.claims import noise
from leaderboard.analysis.judges.agreement import are_twins
from leaderboard.analysis.statistics import Floats, ratio
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import REVIEW, RULES, Counting
from leaderboard.store import reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.queries.outcomes import unreadable
from leaderboard.text import count
from leaderboard.view import View

COLUMNS = ["unreadable", "guessing_explains", "other_grader", "grader_explains", "explanation"]
_PAGE = 500


@dataclass(frozen=True)
class Cause:
    """The run's score under another way of grading, as a change in points."""

    name: str
    points: float
    grader: str = ""


def with_causes(db: Database, rows: pd.DataFrame) -> pd.DataFrame:
    """Add `COLUMNS` to the rows of `claims` in which a run here misses a reported accuracy."""
    missed = rows[
        rows.run_id.notna() & (rows.noise != noise.MATCHES) & rows.metric.map(is_share).astype(bool)
    ]
    missed = missed[missed.assumed_format.isna()]  # there, the format may be the cause
    missed = missed[missed.scale.isna()]  # the causes are in percentage points
    found = {row.Index: _explain(row, *_causes(db, row)) for row in missed.itertuples()}
    added = pd.DataFrame(list(found.values()), index=list(found), columns=COLUMNS)
    return rows.join(
        added.astype({"unreadable": "Int64", "guessing_explains": float, "grader_explains": float})
    )


def _causes(db: Database, row: Any) -> tuple[int, list[Cause]]:
    """The run's unreadable replies, and the alternatives to its grading."""
    view: View = row.view
    scope = scope_of(db, view, joined=row.run_id < 0)
    scores, place, counted = scope.scores, scope.row_of(row.run_id), scope.counted
    stored = scores.runs.graders[place]
    found = []
    for other in [name for name in stored if name not in (row.grader, REVIEW)]:
        board = rank(scope_of(db, replace(view, grader=other), joined=row.run_id < 0)).set_index("run_id")
        if row.run_id in board.index and board.questions[row.run_id] >= COMPLETE * row.reproduced_questions:
            points = board.accuracy[row.run_id] - row.reproduced
            if abs(points) > 1e-9 or not are_twins(other, row.grader):
                found.append(Cause(f"graded by {other}", points, other))
    counts = {name: values[place] for name, values in scores.counts.items()}

    def gain(more_right: Floats) -> float:
        shares = ratio(more_right, counts["counted"])
        total = scores.by_dataset(np.nan_to_num(shares))[counted]
        return 100 * float(statistics.mean(scores.sums.n[place, counted], total, scope.average))

    if not (missing := int(scores.totals["no_answer"][place, counted].sum())):
        return 0, found
    rescued = None if RULES in stored else _right_by_rules(db, tuple(scores.run_ids(place)), view.grader)
    if rescued is not None:
        more_right: Floats = np.array([rescued[number] for number in scores.questions.question_no], float)
        found.append(Cause(f"with those replies read by {RULES}", gain(more_right), RULES))
    if view.format == "mcq" and counts["options"].any():
        guessed = ratio(counts["no_answer"], counts["options"])
        found.append(Cause("with a random guess for each unreadable reply instead", gain(guessed)))
    return missing, found


@per_revision(size=64)
def _right_by_rules(db: Database, run_ids: tuple[int, ...], grader: str | None) -> Counter[int] | None:
    """For each question, the unreadable replies that `rules` finds right. Nothing is stored."""
    questions = {
        response: question
        for run_id in run_ids
        for response, question in unreadable(db, run_id, Counting(grader)).items()
    }
    ids = list(questions)
    pages = (reads.responses_by_id(db, ids[start : start + _PAGE]) for start in range(0, len(ids), _PAGE))
    right = (
        questions[r.id] for page in pages for r in page if r.id is not None and grade_by_rules(r).correct
    )
    return Counter(right) if ids else None


def _extent(difference: float, change: float) -> str:
    """How much nearer to the reported figure a change brings the score. One that passes it may bring it no nearer."""
    left = difference + change
    share = 1 - abs(left / difference)
    if share > 0.995:
        return "explains all of the difference"
    if left * difference < 0:
        return f"passes the reported figure by {abs(left):.2f} points, and so does not explain it"
    return f"explains {f'{share:.0%}' if share >= 0.005 else 'none'} of the difference"


def _explain(row: Any, missing: int, found: list[Cause]) -> dict[str, Any]:
    replies = count(missing, "reply", "replies")
    sentences = (
        [f"The grader, {row.grader}, read no answer in {replies}, counted as wrong."] if missing else []
    )
    for cause in found:
        sentences.append(
            f"{cause.name[0].upper()}{cause.name[1:]}, the run scores {row.reproduced + cause.points:.2f} "
            f"({cause.points:+.2f}), which {_extent(row.difference, cause.points)}."
        )
    graders = [cause for cause in found if cause.grader]
    regraded = min(graders, key=lambda cause: cause.grader != RULES, default=None)
    return {
        "unreadable": missing,
        "guessing_explains": next((cause.points for cause in found if not cause.grader), None),
        "other_grader": regraded and regraded.grader,
        "grader_explains": regraded and regraded.points,
        "explanation": " ".join(sentences),
    }
