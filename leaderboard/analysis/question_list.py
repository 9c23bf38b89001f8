"""The questions behind a number."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.paired import Pair
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Counts, Mask, Places
from leaderboard.analysis.statistics import ratio
from leaderboard.records import Verdict

Outcome = Literal["right", "wrong", "mixed", "both", "only_mcq", "only_open", "neither"]
StatusFilter = Literal["no_answer", "truncated", "error", "unjudged", "unscored", "unsure"]
Disagreement = Literal["graders", "models"]

# Whether most trials were right with the choices, and without them.
_ACROSS_FORMATS = {"both": (1, 1), "only_mcq": (1, 0), "only_open": (0, 1), "neither": (0, 0)}


@dataclass(frozen=True)
class QuestionFilter:
    """A question is kept if one and the same run meets every condition."""

    outcome: Outcome | None = None
    status: StatusFilter | None = None
    disagree: Disagreement | None = None
    search: str = ""
    # These two pick out agents' trials. With either, only transcripts are searched.
    ending: str | None = None  # an outcome, or an ending, as `trials.with_endings` names them
    within: Literal["transcripts", "calls"] | None = None

    @property
    def picks_trials(self) -> bool:
        return bool(self.ending or (self.within and self.search.strip()))

    def order(self, format: str, verdict: Verdict) -> tuple[bool, bool]:
        """Sorts first the response to show: one that was asked for, and if possible a scored one."""
        statuses = ("error", "unjudged") if self.status == "unscored" else (self.status or verdict.status,)
        rights = {"right": (1, 1), "wrong": (0, 0), **_ACROSS_FORMATS}.get(self.outcome or "")
        fits = rights is None or verdict.passes == rights[format == "open"]
        has_status = verdict.sure is False if self.status == "unsure" else verdict.status in statuses
        return not (has_status and fits), verdict.score is None


def matching_cells(
    scope: Scope, rows: Places, wanted: QuestionFilter, among: Collection[int] | None = None
) -> Mask:
    """Rows x questions: where these runs meet the filter, `among` some numbers if given. No text is read.

    Partial credit is both right and wrong, as a question with mixed trials is.
    """
    scores = scope.scores
    right, scored = scores.earned[rows], scores.counts["counted"][rows]
    cells: Mask = (scores.counts["responses"][rows] > 0) & np.isin(scores.dataset_of, scope.shown)
    if wanted.outcome in _ACROSS_FORMATS:
        cells &= _across_formats(scope, rows, *_ACROSS_FORMATS[wanted.outcome])
    elif wanted.outcome:
        cells &= ((right > 0) | (wanted.outcome == "wrong")) & (
            (right < scored) | (wanted.outcome == "right")
        )
    if wanted.status:
        cells &= with_status(scores.counts, wanted.status, rows) > 0
    if wanted.disagree == "graders":
        cells &= scores.counts["disputed"][rows] > 0
    elif wanted.disagree:
        cells &= _models_disagree(scope, rows)
    if among is not None:
        cells &= np.isin(scores.questions.question_no, list(among))
    return cells


def with_status(counts: Mapping[str, Counts], status: str, rows: Places) -> Counts:
    """How many responses have this status, in some rows of a `Scores`' counts or totals."""
    if status not in ("unscored", "unjudged"):
        return counts[status][rows]
    unscored: Counts = counts["responses"][rows] - counts["scored"][rows]
    return unscored - counts["error"][rows] if status == "unjudged" else unscored


def questions_of(scope: Scope, rows: Places, cells: Mask, status: StatusFilter | None) -> pd.DataFrame:
    """The questions that have one of the `matching_cells`.

    `row` is the first run that matches. `right`, `scored` and `with_status` count all the runs' responses,
    and partial credit adds its share to `right`.
    """
    scores, keep = scope.scores, cells.any(0)
    totals = {"right": scores.earned[rows], "scored": scores.counts["counted"][rows]}
    if status:
        totals["with_status"] = with_status(scores.counts, status, rows)
    found = scores.questions.assign(**{name: _summed(values) for name, values in totals.items()})[keep]
    first = rows[cells[:, keep].argmax(0)] if keep.any() else rows[:0]
    return found.assign(share=100 * ratio(found.right, found.scored), row=first)


def beside(scope: Scope, pair: Pair, questions: pd.DataFrame) -> pd.DataFrame:
    """Those of run A's questions that B has scored too, with B's counts, its question's number and A's `lead`."""
    scores, (a, b) = scope.scores, pair
    columns = scores.partners(a, b)[questions.index]
    return questions.assign(
        other_no=scores.questions.question_no.to_numpy()[columns],
        other_right=_summed(scores.earned[[b]])[columns],
        other_scored=scores.counts["counted"][b, columns].astype(int),
        lead=100 * (scores.values[a, questions.index] - scores.values[b, columns]).round(12),
    ).dropna(subset="lead")


def _summed(counts: Counts) -> Counts:
    total: Counts = counts.sum(0, float if counts.dtype.kind == "f" else np.int32)
    return total


def _across_formats(scope: Scope, rows: Places, with_choices: int, without: int) -> Mask:
    """Rows x questions, for the runs that have a twin in the other format."""
    found, place = np.zeros((len(rows), len(scope.scores.questions)), bool), pd.Index(rows)
    for pair in paired_runs(scope.scores.runs):
        if pair[0] in place or pair[1] in place:
            mcq, open = scope.scores.aligned(*pair)
            fits = ((mcq > 0.5) == with_choices) & ((open > 0.5) == without) & ~np.isnan(mcq - open)
            for row, columns in zip(pair, (fits, scope.scores.partners(*pair)[fits]), strict=True):
                if row in place:
                    found[place.get_loc(row), columns] = True
    return found


def _models_disagree(scope: Scope, rows: Places) -> Mask:
    """Under one format and method, one model is mostly right and another is not."""
    runs = scope.scores.runs
    rivals = runs.loc[rows] if runs.model[rows].nunique() > 1 else runs
    found = np.zeros((len(runs), len(scope.scores.questions)), bool)
    for _, group in rivals.groupby(["format", "method"]):
        values = scope.scores.values[group.index]
        found[group.index] = (values > 0.5).any(0) & (values <= 0.5).any(0)
    return found[rows]
