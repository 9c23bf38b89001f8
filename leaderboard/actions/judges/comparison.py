"""Two graders, on the responses that both have scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from leaderboard.actions.gap import gaps_and_habits
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.judges import agreement, shifts
from leaderboard.analysis.judges.agreement import Breakdown, Graders
from leaderboard.analysis.scope import Scope, graded_by
from leaderboard.records import REVIEW, Response, latest_verdicts
from leaderboard.store import reads, reviews
from leaderboard.store.database import Database
from leaderboard.store.queries import grader_marks
from leaderboard.text.answers import gold_text

_AT_ONCE = 2000  # whole responses, which bounds the memory
_RUN = ["model", "format", "method", "label"]
_RESPONSE = ["dataset", "question_id", "variant", "trial", "attempt", "question", "response"]
_VERDICTS = [side + part for side in shifts.SIDES for part in ("", "_correct", "_reason")]


@dataclass(frozen=True, eq=False)
class GraderComparison:
    db: Database
    scope: Scope
    pair: Graders

    @cached_property
    def counts(self) -> pd.DataFrame:
        """The confusion matrices, by run and dataset.

        They are counted once for the whole benchmark, so that a change of filter reads nothing.
        """
        every, scope = graded_by(self.scope.scores.runs, *self.pair), self.scope
        counts = pd.concat(
            grader_marks.confusions(
                self.db, tuple(every.run_id[every.format == format]), *self.pair, left_out
            )
            for format, left_out in scope.left_out.items()
        ).merge(scope.runs[["run_id", "model"]], on="run_id")
        counts = counts[counts.dataset.isin(scope.view.datasets)] if scope.view.datasets else counts
        return counts.assign(grader=self.pair[0], reference=self.pair[1])

    @property
    def has_partial_credit(self) -> bool:
        given = {(run_id, grader) for run_id in self.scope.runs.run_id for grader in self.pair}
        return not given.isdisjoint(reads.with_partial_credit(self.db))

    @property
    def has_overrides(self) -> bool:
        """Whether one of the two is the reviews, and some of those compared were not given blind."""
        if REVIEW not in self.pair:
            return False
        given = reviews.overrides(self.db, self.scope.benchmark)
        chosen = given[given["sample"].isna()].merge(self.counts[["run_id", "dataset"]])
        return any(row.question_no not in self.scope.left_out[str(row.format)] for row in chosen.itertuples())

    def agreement(self, by: Sequence[Breakdown] = ()) -> pd.DataFrame:
        return agreement.agreement([self.counts], by)

    def ranking(self) -> pd.DataFrame:
        return shifts.ranking([self._under(grader) for grader in self.pair])

    def gaps(self) -> pd.DataFrame:
        """The format gaps under each grader.

        `in_mean` is false for a model that keeps to one letter, as on the Format gap page.
        """
        usual, same = self._under(None), ["model", "method", "label"]
        rows = shifts.gaps(usual, [self._under(grader) for grader in self.pair])
        telling = pd.MultiIndex.from_frame(gaps_and_habits(self.db, usual).telling[same])
        in_mean = pd.MultiIndex.from_frame(rows[same]).isin(telling)
        return rows.assign(in_mean=in_mean | (not in_mean.any()))

    def disputed(self, accepted: bool | None = None, start: int = 0, limit: int | None = None) -> list[int]:
        """The ids of the responses on which they differ. `accepted` keeps those that the first passed, or failed."""
        cells = [
            name for name, by in (("only_grader", True), ("only_reference", False)) if accepted in (None, by)
        ]
        sizes = self.counts.groupby("run_id")[cells].sum().sum(axis=1)
        end = int(sizes.sum()) if limit is None else start + limit
        ids = []
        # The counts say which runs a page lies in, so only those are read.
        for run_id, size, before in zip(sizes.index, sizes, np.cumsum(sizes) - sizes, strict=True):
            if not size or before + size <= start or before >= end:
                continue
            found = grader_marks.disputed(self.db, run_id, *self.pair)
            left_out = self.scope.left_out[self.scope.scores.runs.format[self.scope.row_of(run_id)]]
            found = found[found.dataset.isin(self.counts.dataset) & ~found.question_no.isin(left_out)]
            found = found if accepted is None else found[found.by_grader == accepted]
            ids += found.response_id.iloc[max(start - before, 0) : end - before].tolist()
        return ids

    def disagreements(
        self,
        *,
        accepted: bool | None = None,
        start: int = 0,
        limit: int | None = None,
        public: Callable[[Response], Response] | None = None,
    ) -> pd.DataFrame:
        """The `disputed` responses, with their texts and both verdicts. `public` withholds what is private."""
        ids, rows = self.disputed(accepted, start, limit), []
        for first in range(0, len(ids), _AT_ONCE):
            for stored in reads.responses_by_id(self.db, ids[first : first + _AT_ONCE]):
                response = public(stored) if public else stored
                verdicts = [latest_verdicts(response)[grader] for grader in self.pair]
                texts = [*(getattr(response, name) for name in _RESPONSE), gold_text(response)]
                said = [part for v in verdicts for part in (v.grader, v.passes, v.reason)]
                rows.append((response.id, *response.run[1:], *texts, *said))
        return pd.DataFrame(rows, columns=["response_id", *_RUN, *_RESPONSE, "gold", *_VERDICTS])

    def _under(self, grader: str | None) -> Scope:
        return scope_of(self.db, replace(self.scope.view, grader=grader))
