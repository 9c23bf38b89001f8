"""Resolve a view: the one place where its filters become runs and questions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.actions.selection import whole_scope
from leaderboard.actions.tags import tagged
from leaderboard.analysis.common_datasets import on_common_datasets
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Scores
from leaderboard.errors import LeaderboardError
from leaderboard.paths import Location
from leaderboard.store import corrections
from leaderboard.store.cache import per_revision
from leaderboard.store.conversions import kept_questions
from leaderboard.store.database import Database
from leaderboard.view import FORMATS, MIXED, Filters, View, view_of

_ROW_FORMATS = (*FORMATS, MIXED)


def open_scope(
    db: Location | None, filters: Mapping[str, Any], accepted: type = Filters, *, joined: bool = False
) -> Scope:
    """The scope that a public function's or a command's filters ask for, of those that it accepts."""
    return scope_of(Database(db), view_of(filters, accepted), joined=joined, models_share=True)


def scope_of(db: Database, view: View, *, joined: bool = False, models_share: bool = False) -> Scope:
    """With `unflagged`, this waits for the audit.

    What ranks or compares models asks for `joined` rows. What studies grading or prompts takes the stored runs.

    On a page, a choice of models narrows the rows and keeps the board's shared questions. For a command, with
    `models_share`, they are the questions that the chosen models share.
    """
    scope = _switched(db, whole_scope(db, view, joined=joined), models_share)
    if not view.tags:
        return scope
    scores, others = _tagged(db, scope.benchmark, scope.scores, view.tags)
    return replace(
        scope,
        scores=scores,
        left_out={key: others | more if more else others for key, more in scope.left_out.items()},
    )


def boards_with(db: Database, scope: Scope, runs: pd.DataFrame) -> list[Scope]:
    """A stored run is ranked on the board in view if it is there, and else on that of its own format and method."""
    in_view, view = scope.apart.runs.index, scope.view
    views = dict.fromkeys(
        replace(
            view,
            format=format,
            methods=[method] if view.methods and method not in view.methods else view.methods,
        )
        for row, format, method in zip(runs.index, runs.format, runs.method, strict=True)
        if row not in in_view
    )
    boards = [*scope.boards, *(scope_of(db, each, joined=True) for each in views)]
    return list(map(on_common_datasets, boards))


@per_revision(size=8)
def _tagged(
    db: Database, benchmark: str, scores: Scores, tags: Sequence[str]
) -> tuple[Scores, frozenset[int]]:
    keep = tagged(db, benchmark, scores, tags)
    return scores.among(keep), frozenset(scores.questions.question_no[~keep].tolist())


def _switched(db: Database, scope: Scope, models_share: bool) -> Scope:
    view = scope.view
    dropped = frozenset() if view.as_published else corrections.left_out(db, scope.benchmark)
    if not (view.shared or view.unflagged or view.kept or dropped):
        return scope
    if view.unflagged:
        from leaderboard.actions.audit.background import flags  # slow to import

        dropped |= flags(db, scope.benchmark, view.grader).removed_by(view.flagged_by)
    if view.kept:
        if (kept := kept_questions(db, scope.benchmark)) is None:
            raise LeaderboardError(
                f"{scope.benchmark}: no questions have been kept yet; run `leaderboard convert` first"
            )
        dropped |= frozenset(scope.scores.questions.question_no.tolist()) - kept
    # Each format shares its own questions, whichever is shown: a link to the other keeps its figure.
    sharers = scope if models_share else scope.selecting(models=(), label=None)
    boards = [sharers.selecting(format=format).rows() for format in FORMATS] + [sharers.rows(MIXED)]
    if len(boards[-1]):
        boards = [sharers.rows()] * len(_ROW_FORMATS)
    sharing = tuple(tuple(rows.tolist()) if view.shared else () for rows in boards)
    narrowed, left_out = _narrowed(db, scope.scores, dropped, sharing)
    return replace(scope, scores=narrowed, left_out=left_out)


@per_revision(size=2)
def _narrowed(
    db: Database, scores: Scores, dropped: frozenset[int], sharing: tuple[tuple[int, ...], ...]
) -> tuple[Scores, dict[str, frozenset[int]]]:
    numbers = scores.questions.question_no.to_numpy()
    keep = np.array([~np.isin(numbers, list(dropped)) & scores.scored[list(rows)].all(0) for rows in sharing])
    left_out = {
        format: frozenset(numbers[~kept].tolist()) for format, kept in zip(FORMATS, keep, strict=False)
    }
    return scores.keeping(keep[[_ROW_FORMATS.index(format) for format in scores.runs.format]]), left_out
