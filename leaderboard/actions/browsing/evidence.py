"""One response in full, among all the responses to its question."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from leaderboard.actions.browsing.answers import Answer, answers
from leaderboard.analysis.scope import Scope, filter_runs
from leaderboard.pictures import Picture
from leaderboard.records import IN_EFFECT, Counting, Response
from leaderboard.store import pictures, reads
from leaderboard.store.database import Database
from leaderboard.store.queries import questions as stored
from leaderboard.view import run_name


class Named(NamedTuple):
    """What a link says of one of a question's responses."""

    run: str  # empty where the link names none
    which: tuple[str, int, int]  # variant, trial and attempt


@dataclass(frozen=True)
class Wanted:
    """What a link says of a question. One id can stand for unrelated ones: the run, else the number, decides."""

    question_id: str
    dataset: str | None
    number: int
    response: Named
    beside: Named


@dataclass(frozen=True, eq=False)
class Evidence:
    db: Database
    counting: Counting
    shown: list[Response]  # the one that is wanted, and any that is to stand beside it
    keys: pd.DataFrame  # every response to the question, with its run
    gone: list[str]  # the runs whose response the link names in vain

    @property
    def response(self) -> Response:
        return self.shown[0]

    def siblings(self, response: Response) -> pd.DataFrame:
        """The keys of the same run's responses."""
        return self.keys[self.keys.name == run_name(response.run)]

    def answers(self, keys: pd.DataFrame) -> list[Answer]:
        return answers(self.db, keys, self.counting)


def evidence(db: Database, scope: Scope, wanted: Wanted) -> Evidence | None:
    """The response that is wanted; else the first of a selected run, open before multiple choice."""
    if (keys := _responses(db, scope, wanted)).empty:
        return None
    (own, is_own_gone), (other, is_other_gone) = _chosen(keys, wanted.response), _chosen(keys, wanted.beside)
    fallbacks = (
        runs.sort_values("format", ascending=False, kind="stable")
        for runs in (filter_runs(keys, scope.view), keys)
    )
    first = next(rows for rows in (own, *fallbacks) if len(rows))
    ids = dict.fromkeys([first.response_id.iloc[0], *other.response_id[:1]])
    gone = [wanted.response.run] * is_own_gone + [wanted.beside.run] * is_other_gone
    shown = reads.responses_by_id(db, list(ids), scope.view.counting)
    return Evidence(db, scope.view.counting, shown, keys, gone) if shown else None


def _chosen(keys: pd.DataFrame, wanted: Named) -> tuple[pd.DataFrame, bool]:
    """The key of that response, or else those of its run; and whether the link names one that is gone."""
    own = keys[keys.name == wanted.run]
    exact = own[(own[["variant", "trial", "attempt"]] == list(wanted.which)).all(axis=1)]
    return exact if len(exact) else own, bool(wanted.run) and (exact if any(wanted.which) else own).empty


def responses(db: Database, ids: list[int]) -> dict[int | None, Response]:
    """By id, without those that are gone."""
    return {response.id: response for response in reads.responses_by_id(db, ids)}


def bare_responses(db: Database, ids: list[int]) -> dict[int, Response]:
    """`responses` without their verdicts and transcripts."""
    return reads.bare_responses(db, ids)


def stored_picture(db: Database, digest: str) -> Picture | None:
    return pictures.find_picture(db, digest)


def _responses(db: Database, scope: Scope, wanted: Wanted) -> pd.DataFrame:
    found = stored.find(db, scope.benchmark, wanted.question_id)
    numbers = (
        found.question_no if wanted.dataset is None else found.question_no[found.dataset == wanted.dataset]
    )
    runs, (ours, theirs) = scope.scores.runs, scope.scores.twins
    columns = scope.scores.questions.question_no.to_numpy()

    def keys(question_no: int) -> pd.DataFrame:
        both = (int(question_no), *map(int, columns[theirs[columns[ours] == question_no]]))
        return stored.response_keys(db, both, tuple(runs.run_id)).merge(runs, on="run_id")

    candidates = [keys(no) for no in sorted(numbers, key=lambda no: no != wanted.number)] or [keys(-1)]
    for frame in candidates if len(candidates) > 1 else ():
        own = stored.briefs(db, frame.response_id[frame.name == wanted.response.run].tolist(), IN_EFFECT)
        if any(row["question_id"] == wanted.question_id for row in own.values()):
            return frame
    return candidates[0]
