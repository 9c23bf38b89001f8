"""A list of questions, each with the response that put it there; or of the responses themselves."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from leaderboard.actions.browsing.answers import answers
from leaderboard.actions.browsing.trials import searched, trials_of
from leaderboard.actions.correct.effect import corrected_golds
from leaderboard.actions.robustness.study import Study
from leaderboard.analysis import question_list
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.analysis.robustness.aspects import POSITION, Aspect, comparisons
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Mask, Places
from leaderboard.store.database import Database
from leaderboard.store.queries import questions as stored
from leaderboard.text import preview


@dataclass(frozen=True, eq=False)
class Listing:
    """Of the scope's runs; or of the one run in `focus`; or of the questions that a pair in `focus` shares."""

    db: Database
    scope: Scope
    wanted: QuestionFilter
    focus: tuple[int, ...] = ()  # rows of the scores
    subset: frozenset[int] | None = None  # the ids of the responses that count, if not the ranked ones
    public: Callable[[str], str] | None = None  # gives a text as a visitor may see it

    @property
    def rows(self) -> Places:
        return np.array(self.focus[:1] or self.scope.runs.index, int)

    @property
    def is_of_responses(self) -> bool:
        """Whether the filter picks out responses, so that each has a row, and not each question."""
        wanted = self.wanted
        by_outcome = wanted.outcome in ("right", "wrong") and len(self.rows) > 1
        by_verdict = wanted.status or wanted.disagree == "graders" or by_outcome
        return not self.focus[1:] and bool(by_verdict or wanted.picks_trials)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """All the trials of those of the runs that are agents, whatever is wanted."""
        return trials_of(self.db, self.scope, np.array(self.focus or self.rows, int))

    @cached_property
    def matches(self) -> pd.DataFrame:
        """Those of the `trials` whose transcript holds the text that is searched for."""
        if not (text := self.wanted.search.strip()) or self.trials.empty:
            return pd.DataFrame(columns=["response_id", "question_no"])
        return searched(self.db, self.trials, text, self.public or str)

    @cached_property
    def _picked(self) -> pd.DataFrame:
        """The trials that the search, `within` and `ending` leave."""
        wanted = self.wanted
        if (found := self.trials if wanted.ending and not wanted.search.strip() else self.matches).empty:
            return self.matches
        if wanted.within == "calls" and "in_call" in found:
            found = found[found.in_call]
        return (
            found[(found.outcome == wanted.ending) | (found.ending == wanted.ending)]
            if wanted.ending
            else found
        )

    @cached_property
    def _cells(self) -> Mask:
        among = None
        if self.wanted.picks_trials:
            among = self._picked.question_no.tolist()
        elif text := self.wanted.search.strip():
            # Replies are searched only for chosen runs: reading every run's would take seconds.
            chosen = self.focus or (self.rows if self.scope.view.models else ())
            run_ids = tuple(run_id for row in chosen for run_id in self.scope.scores.run_ids(row))
            among = stored.search(self.db, self.scope.benchmark, text, run_ids, self.public)
            among = among + self.matches.question_no.tolist()
        # A list behind a board's figure has the datasets of the overall score.
        scope = self.scope.overall if len(self.rows) == 1 or self.wanted.status else self.scope
        return question_list.matching_cells(scope, self.rows, self.wanted, among)

    @cached_property
    def questions(self) -> pd.DataFrame:
        scope, focus = self.scope, self.focus
        found = question_list.questions_of(scope, self.rows, self._cells, self.wanted.status)
        return question_list.beside(scope, (focus[0], focus[1]), found) if focus[1:] else found

    @cached_property
    def responses(self) -> pd.DataFrame:
        """The response_id, run_id and question_no of the responses that are listed, in the questions' order.

        Of a pair, these are both runs' responses to the listed questions.
        """
        scores, wanted = self.scope.scores, self.wanted
        numbers = pd.Index(scores.questions.question_no)
        if self.focus[1:]:
            rows, conditions = np.array(self.focus), []
            cells = np.array([numbers.isin(self.questions[name]) for name in ("question_no", "other_no")])
        else:
            rows, cells = self.rows, self._cells
            wrong = "wrong or unscored" if self.scope.scores.unscored == "wrong" else "wrong"
            outcome = {"right": "right", "wrong": wrong}.get(wanted.outcome or "")
            conditions = [outcome, wanted.status, "graders" if wanted.disagree == "graders" else None]
        places = {run_id: at for at in np.flatnonzero(cells.any(1)) for run_id in scores.run_ids(rows[at])}
        found = stored.responses_that(
            self.db, tuple(filter(None, conditions)), tuple(places), self.scope.view.counting
        )
        found = self._counted(found)
        if wanted.picks_trials and not self.focus[1:]:
            found = found[found.response_id.isin(self._picked.response_id)]
        found = found.assign(place=found.run_id.map(places), column=numbers.get_indexer(found.question_no))
        found = found[(found.column >= 0) & cells[found.place.to_numpy(int), found.column]]
        return found.sort_values(["column", "place", "response_id"])[["response_id", "run_id", "question_no"]]

    def only(self, responses: pd.DataFrame) -> "Listing":
        """Count these responses of the run in focus, ranked or not, in place of its ranked ones."""
        scores = self.scope.scores.counting(self.focus[0], responses)
        scope = replace(self.scope.selecting(average="micro"), scores=scores)
        return replace(self, scope=scope, focus=(0,), subset=frozenset(responses.response_id))

    def of_case(self, aspect: Aspect, task: str, case: str) -> "Listing | None":
        """The responses behind one case's accuracy on the Robustness page."""
        study, run_id = Study(self.db, self.scope.apart), self.scope.scores.runs.run_id[self.focus[0]]
        for run_ids in (entry.key["run_ids"] for entry in study.entries([aspect]) if entry.measured):
            if run_id in run_ids:
                rows = study.case_rows(run_ids, aspect)
                for found in comparisons(rows, aspect):
                    if found.task == task and case in found.cases:
                        return self.only(rows[(rows.case == case) & rows.question_no.isin(found.questions)])
        return None

    def of_pick(self, label: str) -> "Listing | None":
        """The responses that picked one label, in any order of the options."""
        run_id = self.scope.scores.runs.run_id[self.focus[0]]
        rows = Study(self.db, self.scope).case_rows((run_id,), POSITION).dropna(subset="correct")
        return self.only(rows[rows.picked == label]) if (rows.picked == label).any() else None

    def with_texts(self, questions: pd.DataFrame) -> pd.DataFrame:
        """Add one-line previews, `question` and `gold`."""
        texts = stored.previews(self.db, questions.question_no.tolist()).fillna("")
        golds = {} if self.scope.view.as_published else corrected_golds(self.db, self.scope.benchmark)
        texts["gold"] = [
            golds.get(number, gold) for number, gold in zip(texts.question_no, texts.gold, strict=True)
        ]
        for column in ("question", "gold"):
            texts[column] = [preview(text, stored.PREVIEW_LENGTH) for text in texts[column]]
        return questions.merge(texts, on="question_no", how="left")

    def with_answers(self, questions: pd.DataFrame) -> pd.DataFrame:
        """For a page of questions: their texts, the `answer` that matches, and a pair's `other` answer."""
        found = self.with_texts(questions)
        across = self.wanted.outcome not in ("right", "wrong")
        other = QuestionFilter(self.wanted.outcome if across else "wrong")
        found["answer"] = self._answers(zip(found.row, found.question_no, strict=True), self.wanted)
        if self.focus[1:]:
            found["other"] = self._answers(((self.focus[1], number) for number in found.other_no), other)
        return found

    def with_replies(self, responses: pd.DataFrame) -> pd.DataFrame:
        """For a page of `responses`: their questions' texts, and each one's `answer`."""
        keys = stored.response_keys(self.db, tuple(responses.question_no), tuple(responses.run_id.unique()))
        keys = keys[keys.response_id.isin(responses.response_id)].merge(self.scope.scores.runs)
        found = {answer.response_id: answer for answer in answers(self.db, keys, self.scope.view.counting)}
        return self.with_texts(responses).assign(answer=responses.response_id.map(found).to_numpy())

    def _counted(self, keys: pd.DataFrame) -> pd.DataFrame:
        return keys[keys.ranked if self.subset is None else keys.response_id.isin(self.subset)]

    def _answers(self, cells: Iterable[tuple[int, int]], wanted: QuestionFilter) -> pd.Series:
        runs = self.scope.scores.runs
        run_ids = cache(self.scope.scores.run_ids)
        places = [[(run_id, number) for run_id in run_ids(row)] for row, number in cells]
        asked = pd.DataFrame([place for each in places for place in each], columns=["run_id", "question_no"])
        keys = stored.response_keys(self.db, tuple(asked.question_no), tuple(asked.run_id.unique()))
        found = answers(self.db, self._counted(keys).merge(asked).merge(runs), self.scope.view.counting)
        picked = set(self._picked.response_id)
        found.sort(
            key=lambda each: (*wanted.order(each.run.format, each.verdict), each.response_id not in picked)
        )
        first = {(answer.run_id, answer.question_no): answer for answer in reversed(found)}
        return pd.Series([next(filter(None, map(first.get, each)), None) for each in places], dtype=object)
