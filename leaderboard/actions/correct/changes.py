"""What people have changed in a benchmark, and what that did to its board."""

import json
from dataclasses import dataclass, replace

import pandas as pd

from leaderboard.actions.correct.golds import spelled_out
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.board import rank
from leaderboard.analysis.common_datasets import on_common_datasets
from leaderboard.analysis.scope import Scope
from leaderboard.records import Correction, Dismissal, Response
from leaderboard.store import corrections, reads
from leaderboard.store.database import Database


@dataclass(frozen=True, eq=False)
class Changes:
    corrections: list[tuple[int | None, Correction, bool]]  # the latest first; whether each stands
    dismissals: list[Dismissal]
    overrides: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Effect:
    golds: int
    left_out: int
    overruled: int
    moves: pd.DataFrame  # the rows whose `place` differs from their `published` one


def changes(db: Database, benchmark: str) -> Changes:
    standing = corrections.standing(db, benchmark)
    entries = [
        (number, each, number is not None and standing.get(number) == each)
        for number, each in reversed(corrections.history(db))
        if each.benchmark == benchmark
    ]
    dismissed = sorted(corrections.dismissals(db, benchmark).values(), key=lambda each: each.time)
    return Changes(entries, dismissed[::-1], corrections.overrides(db, benchmark))


def correction_of(db: Database, response_id: int) -> tuple[int, Correction | None]:
    """The number of the response's question, and the correction of it that stands."""
    number = corrections.question_of(db, response_id)
    return number, corrections.standing(db).get(number)


def corrected_golds(db: Database, benchmark: str) -> dict[int, str]:
    """Each corrected gold answer in words, by question number."""
    standing = corrections.standing(db, benchmark).items()
    return {
        no: spelled_out(each.gold, json.loads(each.options)) for no, each in standing if each.action == "gold"
    }


def first_response(db: Database, number: int) -> Response | None:
    return next(iter(reads.responses_by_id(db, list(corrections.responses_to(db, [number]))[:1])), None)


def effect_on(db: Database, scope: Scope) -> Effect | None:
    """What corrections and reviews have done to this board. None if they touch nothing that it counts."""
    standing, reviews = corrections.standing(db, scope.benchmark), corrections.overrides(db, scope.benchmark)
    if not standing and reviews.empty:
        return None
    published, corrected = (
        on_common_datasets(scope_of(db, replace(scope.view, as_published=each), joined=True))
        for each in (True, False)
    )
    stored = [run_id for ids in scope.runs.stored_ids for run_id in ids]
    questions = published.scores.questions
    shown = questions.dataset.isin([published.scores.datasets[place] for place in published.shown])
    answered = published.scores.counts["responses"][published.runs.index.to_numpy(int)].any(axis=0)
    numbers = set(questions.question_no[shown & answered])
    actions = [each.action for number, each in standing.items() if number in numbers]
    counted = reviews.ranked & reviews.question_no.isin(numbers) & reviews.run_id.isin(stored)
    overruled = 0 if scope.view.grader else int((counted & (reviews.score != reviews.graded)).sum())
    if not (actions or overruled):
        return None
    before, after = rank(published).set_index("run_id").place, rank(corrected)
    both = after.assign(published=after.run_id.map(before)).dropna(subset=["place", "published"])
    return Effect(
        actions.count("gold"), actions.count("exclude"), overruled, both[both.place != both.published]
    )
