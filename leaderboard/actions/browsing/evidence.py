"""One response in full, among all the responses to its question."""

from dataclasses import dataclass, replace

import pandas as pd

from leaderboard.actions.browsing.answers import Answer, answers
from leaderboard.analysis.scope import Scope, filter_runs
from leaderboard.records import IN_EFFECT, Counting, Response, Verdict
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries import questions as stored


@dataclass(frozen=True)
class Wanted:
    """What a link says of a response. One id can stand for unrelated questions: the run, else the number, decides."""

    question_id: str
    dataset: str | None = None
    number: int = -1
    run: str = ""
    which: tuple[str, int, int] | None = None  # variant, trial and attempt


@dataclass(frozen=True, eq=False)
class Evidence:
    db: Database
    counting: Counting
    response: Response
    counted: Verdict
    keys: pd.DataFrame  # every response to the question, with its run
    as_wanted: bool  # False where the link names a response that is gone

    @property
    def siblings(self) -> pd.DataFrame:
        """The keys of the same run's responses."""
        return self.keys[self.keys.run_id.isin(self.keys.run_id[self.keys.response_id == self.response.id])]

    def showing(self, altered: Response) -> "Evidence":
        """With a copy of the response whose texts differ, and whose verdicts are in the same order."""
        pairs = zip(self.response.verdicts, altered.verdicts, strict=True)
        counted = next((new for old, new in pairs if old is self.counted), self.counted)
        return replace(self, response=altered, counted=counted)

    def answers(self, keys: pd.DataFrame) -> list[Answer]:
        return answers(self.db, keys, self.counting)


def evidence(db: Database, scope: Scope, wanted: Wanted) -> Evidence | None:
    """The response that is wanted; else the first of a selected run, open before multiple choice."""
    if (keys := _responses(db, scope, wanted)).empty:
        return None
    own = keys[keys.name == wanted.run]
    exact = own[(own[["variant", "trial", "attempt"]] == list(wanted.which or ("", 0, 0))).all(axis=1)]
    others = (
        runs.sort_values("format", ascending=False, kind="stable")
        for runs in (filter_runs(keys, scope.view), keys)
    )
    chosen = next(rows for rows in (exact, own, *others) if len(rows)).iloc[0]
    as_wanted = not wanted.run or bool(len(exact if wanted.which else own))
    for response in reads.responses_by_id(db, [chosen.response_id], scope.view.counting):
        return Evidence(db, scope.view.counting, response, response.counted, keys, as_wanted)
    return None


def responses(db: Database, ids: list[int]) -> dict[int | None, Response]:
    """By id, without those that are gone."""
    return {response.id: response for response in reads.responses_by_id(db, ids)}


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
        if (
            stored.briefs(db, frame[frame.name == wanted.run], IN_EFFECT).question_id == wanted.question_id
        ).any():
            return frame
    return candidates[0]
