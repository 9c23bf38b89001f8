"""Each question, and each run's answer to it in brief: what a site's lists show, and what its search reads."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.actions.correct.effect import corrected_golds
from leaderboard.analysis.question_list import with_status
from leaderboard.analysis.scope import Scope
from leaderboard.present.phrases import outcome
from leaderboard.present.questions.cards import asked
from leaderboard.present.questions.listing import STATUS_FILTERS, tally
from leaderboard.present.tables import Row
from leaderboard.present.units import Units
from leaderboard.records import Response, RunKey
from leaderboard.site.addresses import Addresses
from leaderboard.site.routes import run_anchor
from leaderboard.text import preview
from leaderboard.text.answers import answer_text, gold_text

_WIDTH = 100  # characters of an answer
_CHARACTERS = 4_000_000  # of questions, in one file


class Question(NamedTuple):
    number: int
    dataset: str
    id: str
    href: str
    text: str
    more: str  # its options and other wordings, for the search
    gold: str


class Cell(NamedTuple):
    """One run's ranked responses to one question."""

    number: int
    href: str
    verdict: str
    answer: str
    right: float  # partial credit adds its share
    scored: int
    statuses: dict[str, int]


class _Brief(NamedTuple):
    href: str
    verdict: str
    answer: str


class Index:
    """Of one benchmark. It is filled as the questions' pages are written, so the responses are read once."""

    def __init__(self, site: Addresses) -> None:
        self.site, self.questions = site, dict[int, Question]()
        self._urls, self._public = site.urls(site.home), site.files.privacy.text
        self._golds = corrected_golds(site.publication.db, str(site.publication.view.benchmark))
        self._briefs = defaultdict[RunKey, dict[int, _Brief]](dict)

    def add(self, row: Any, responses: list[Response]) -> None:
        """Take in a question whose page has been written. The responses are as published, and sorted by run."""
        number, public = int(row.question_no), self._public
        ranked = [each for each in responses if each.ranked]
        first, *others = dict.fromkeys(filter(None, map(asked, ranked + responses))) or [""]
        options = dict.fromkeys(choice for each in responses for choice in each.choices or ())
        self.questions[number] = Question(
            number,
            public(row.dataset),
            public(row.question_id),
            self._urls.question(row, no=number),
            public(first),
            " · ".join(map(public, [*options, *others])),
            public(self._golds.get(number) or gold_text((ranked or responses)[0]) or ""),
        )
        for run, own in groupby(ranked, key=lambda each: each.run):
            self._briefs[run][number] = self._brief(list(own))

    def _brief(self, responses: list[Response]) -> _Brief:
        """Of several trials, the first that came out as most did."""
        passes = 2 * sum(each.counted.passes for each in responses) > len(responses)
        shown = next(each for each in responses if each.counted.passes == passes)
        verdict = shown.counted
        answer = answer_text(verdict.extracted or "", shown.run.format, shown.choices)
        said = self._public(answer) if answer else shown.response  # before it is cut, which could split a key
        return _Brief(self._urls.response(shown), outcome(verdict), preview(said or "", _WIDTH))

    @cached_property
    def scope(self) -> Scope:
        return self.site.publication.scope()

    @cached_property
    def cells(self) -> dict[str, dict[int, Cell]]:
        """By the run's name, and then by the question's number."""
        runs = self.site.rows(self.scope)
        return {name: {each.number: each for each in self._cells(row)} for row, name in runs.name.items()}

    def _cells(self, row: Any) -> Iterator[Cell]:
        scores, briefs = self.scope.scores, dict[int, _Brief]()
        for run in self.scope.stored_runs(scores.runs.run_id[row]).itertuples():
            briefs |= self._briefs[RunKey(*(getattr(run, name) for name in RunKey._fields))]
        units = [Units.within(self.scope.selecting(datasets=[name]), [row]) for name in scores.datasets]
        counts = {name: with_status(scores.counts, name, row) for name in STATUS_FILTERS}
        counts = {name: values.tolist() for name, values in counts.items() if values.any()}
        numbers, responses = scores.questions.question_no.tolist(), scores.counts["responses"][row]
        earned, counted = scores.earned[row].tolist(), scores.counts["counted"][row].tolist()
        for at in np.flatnonzero((responses > 0) & np.isin(numbers, list(briefs))).tolist():
            href, verdict, answer = briefs[numbers[at]]
            if responses[at] > 1 and counted[at]:
                verdict = tally(Row(right=earned[at], scored=counted[at]), units=units[scores.dataset_of[at]])
            statuses = {name: values[at] for name, values in counts.items() if values[at]}
            yield Cell(numbers[at], href, verdict, answer, earned[at], counted[at], statuses)

    @cached_property
    def scripts(self) -> list[str]:
        """Write what `finder.js` reads. Returns the files of questions; each run's answers have one more."""
        for name, cells in self.cells.items():
            rows = [each._replace(href=self._from_question(each)) for each in cells.values()]
            self._write(f"answers-{run_anchor(name)}", rows)
        columns = self.scope.scores.questions.question_no.to_numpy()
        twins = dict(zip(*(columns[side].tolist() for side in self.scope.scores.twins), strict=True))
        totals = self.totals.reindex(list(self.questions), fill_value=0).itertuples(index=False)
        listed = [
            (*each, *total, twin if (twin := twins.get(each.number)) in self.questions else None)
            for each, total in zip(self.questions.values(), totals, strict=True)
        ]
        ends = accumulate(len(each.text) + len(each.more) for each in self.questions.values())
        parts = groupby(zip(ends, listed, strict=True), key=lambda pair: pair[0] // _CHARACTERS)
        return [self._write(f"questions-{part + 1}", [row for _, row in rows]) for part, rows in parts]

    @cached_property
    def totals(self) -> pd.DataFrame:
        """By question number: how many of all the runs' responses are `right`, of those `scored`."""
        scores, rows = self.scope.scores, self.scope.rows_of(self.site.publication.runs.run_id)
        totals = {"right": scores.earned[rows].sum(0), "scored": scores.counts["counted"][rows].sum(0)}
        return pd.DataFrame(totals, scores.questions.question_no)

    def _from_question(self, cell: Cell) -> str:
        """Most responses are in their question's file, whose name need not be repeated."""
        return cell.href.removeprefix(self.questions[cell.number].href.partition("#")[0])

    def _write(self, name: str, rows: object) -> str:
        return self.site.files.write_data(f"{self.site.folder}/{name}", rows)
