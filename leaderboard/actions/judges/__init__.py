"""`leaderboard.judges`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Unpack, get_args

import pandas as pd

from leaderboard.actions import report_keys
from leaderboard.actions.judges import correction, queue
from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.judges.agreement import Breakdown, agreement, grader_pairs
from leaderboard.analysis.scope import Scope
from leaderboard.errors import LeaderboardError, check_names, option
from leaderboard.paths import Location
from leaderboard.records import REVIEW
from leaderboard.store.database import Database
from leaderboard.view import Filters, View, view_of

Show = Literal["agreement", "disagreements", "ranking", "gap", "corrected"]


@dataclass(frozen=True)
class JudgesOptions:
    reference: str | None = None
    show: Show = "agreement"
    by: Sequence[Breakdown] | None = None
    sample: str | None = None
    size: int | None = None
    seed: int = 0

    def check(self, view: View) -> None:
        check_names("view", [self.show], get_args(Show))
        show, sample, size = map(option, ("show", "sample", "size"))
        if self.by and self.show != "agreement":
            raise LeaderboardError(
                f"{option('by')} breaks down the agreement, not {show} {self.show}; leave one of them out"
            )
        if (self.sample or self.size is not None) and self.show != "corrected":
            raise LeaderboardError(f"{sample} and {size} go with {show} corrected")
        if view.unscored == "wrong" and self.show not in ("ranking", "gap"):
            raise LeaderboardError(
                f"{option('unscored')} wrong changes a score, so it goes with {show} ranking or gap"
            )
        if self.sample and self.size is not None:
            raise LeaderboardError(
                f"{sample} names a stored review sample and {size} draws a new one; give only one"
            )


@dataclass(frozen=True)
class Judgement:
    rows: pd.DataFrame
    mistakes: queue.Mistakes | None = None  # where a review sample corrects the scores

    def report(self, show: Show) -> pd.DataFrame:
        """The rows, with only the keys that are published."""
        return self.rows.filter(report_keys.JUDGES[show])


def judges(
    *,
    db: Location | None = None,
    reference: str | None = None,
    show: Show = "agreement",
    by: Breakdown | Sequence[Breakdown] | None = None,
    sample: str | None = None,
    size: int | None = None,
    seed: int = 0,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """Compare graders: every pair, or those that `grader` and `reference` leave.

    `show="corrected"` uses the stored review `sample` (default: the newest); or, given a `size`, that many
    random verdicts of the reference on each run.
    """
    request = JudgesOptions(reference, show, [by] if isinstance(by, str) else by, sample, size, seed)
    found = judge_graders(Database(db), view_of(filters), request)
    rows = found.report(show)
    if show == "corrected" and size is None:
        rows.attrs["mistakes"] = found.mistakes
    return rows


def judge_graders(db: Database, view: View, request: JudgesOptions) -> Judgement:
    request.check(view)
    scope = scope_of(db, view)
    if request.show == "corrected" and request.size is None:
        return _by_review(db, scope, request)
    pairs = grader_pairs(scope, request.reference)
    if request.show == "agreement":
        return Judgement(
            agreement([GraderComparison(db, scope, pair).counts for pair in pairs], request.by or ())
        )
    if REVIEW not in (request.reference, view.grader):
        pairs = [pair for pair in pairs if REVIEW not in pair] or pairs
    if not pairs:
        raise LeaderboardError("no selected run has been graded twice; add a grader with `leaderboard grade`")
    if request.size is None:
        report = {"gap": "gaps"}.get(request.show, request.show)
        frames = [getattr(GraderComparison(db, scope, pair), report)() for pair in pairs]
    else:
        frames = [
            correction.by_reference(db, scope, pair, size=request.size, seed=request.seed) for pair in pairs
        ]
    return Judgement(pd.concat(frames, ignore_index=True))


def _by_review(db: Database, scope: Scope, request: JudgesOptions) -> Judgement:
    if request.reference not in (None, REVIEW):
        raise LeaderboardError(
            f"say with {option('size')} how many of {request.reference}'s verdicts to sample on each run"
        )
    if (name := request.sample or next(iter(queue.queues(db, scope.benchmark)), None)) is None:
        raise LeaderboardError(
            f"{scope.benchmark}: no random sample has been reviewed; draw one on the Judges page, "
            f"or sample another grader's verdicts with {option('size')}"
        )
    progress = queue.queue(db, scope.benchmark, name)
    rows = correction.by_review(db, scope, progress).assign(sample=name)
    return Judgement(rows, queue.mistakes(db, progress, scope.view.grader))
