"""What corrections and reviews have done to a benchmark's questions and to its board."""

from dataclasses import dataclass, replace

import pandas as pd

from leaderboard.actions.correct.golds import in_words
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.board import rank
from leaderboard.analysis.common_datasets import on_common_datasets
from leaderboard.analysis.scope import Scope
from leaderboard.changes import Log, OnQuestion
from leaderboard.records import Response
from leaderboard.store import corrections, facts, reads, reviews
from leaderboard.store.database import Database


@dataclass(frozen=True, eq=False)
class Effect:
    golds: int
    left_out: int
    overruled: int
    moves: pd.DataFrame  # the rows whose `place` differs from their `published` one


def changes_of(db: Database, response: Response) -> tuple[int, list[OnQuestion], str]:
    """The number of the response's question, the entries in effect on that, and the id of its last entry."""
    number, log = corrections.question_of(db, response.id or 0), facts.log(db, response.run.benchmark)
    return number, in_effect_on(log, number), log.last(number)


def in_effect_on(log: Log, number: int) -> list[OnQuestion]:
    return [
        each for each in log.on(number) if isinstance(each, OnQuestion) and log.state(each) == "in effect"
    ]


def corrected_golds(db: Database, benchmark: str) -> dict[int, str]:
    """Each corrected gold answer in words, by question number."""
    return {
        number: in_words(each) for number, each in corrections.in_effect(facts.log(db, benchmark)).items()
    }


def is_changed(db: Database, benchmark: str) -> bool:
    """Whether any correction or review stands."""
    return bool(facts.log(db, benchmark).standing(OnQuestion)) or not reviews.overrides(db, benchmark).empty


def first_response(db: Database, number: int) -> Response | None:
    return next(iter(reads.responses_by_id(db, list(corrections.responses_to(db, [number]))[:1])), None)


def effect_on(db: Database, scope: Scope) -> Effect | None:
    """What corrections and reviews have done to this board. None if they touch nothing that it counts."""
    if not is_changed(db, scope.benchmark):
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
    left_out = numbers & corrections.left_out(db, scope.benchmark)
    golds = (numbers - left_out) & corrected_golds(db, scope.benchmark).keys()
    given = reviews.overrides(db, scope.benchmark)
    counted = given.ranked & given.question_no.isin(numbers) & given.run_id.isin(stored)
    overruled = 0 if scope.view.grader else int((counted & (given.score != given.graded)).sum())
    if not (golds or left_out or overruled):
        return None
    before, after = rank(published).set_index("run_id").place, rank(corrected)
    both = after.assign(published=after.run_id.map(before)).dropna(subset=["place", "published"])
    return Effect(len(golds), len(left_out), overruled, both[both.place != both.published])
