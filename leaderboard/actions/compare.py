"""Two runs, paired; and the gate between a new run and an old one."""

from dataclasses import dataclass
from math import nan
from typing import Any

import pandas as pd

from leaderboard.actions import report_keys
from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.differences import Differences, differences_between
from leaderboard.actions.scope import scope_of
from leaderboard.actions.without_text import relabelled, relabelled_view
from leaderboard.analysis import paired
from leaderboard.analysis.gate import FailOn, Gate, gate
from leaderboard.analysis.own_scale import with_mean_differences
from leaderboard.analysis.power import Reach, reach
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.analysis.scope import Scope, filter_runs
from leaderboard.analysis.statistics import ALPHA
from leaderboard.errors import LeaderboardError, listed, option, suggestion
from leaderboard.scales import Scale, scale_of
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.relabelled import Relabelled


@dataclass(frozen=True, eq=False)
class Comparison:
    scope: Scope
    pair: paired.Pair
    names: tuple[str, str]  # as the user gave them, but for a withheld label
    result: pd.Series  # a row of `paired.overall`
    used: pd.DataFrame
    gate: Gate | None
    reach: Reach | None  # where the result is inconclusive
    differences: Differences
    with_text: bool  # whether a report of it may show questions, prompts and answers

    @property
    def row(self) -> pd.DataFrame:
        """The figures that are public."""
        a, b = self.scope.scores.runs.name[list(self.pair)]
        used = {f"{name}_{side}": self.used[name][row] for name in self.used for row, side in enumerate("ab")}
        reached = self.reach._asdict() if self.reach else dict.fromkeys(Reach._fields, nan)
        found = pd.DataFrame([{"a": a, "b": b, **self.result, **used, **reached}])
        return with_mean_differences(found)[report_keys.COMPARE]

    def broken(self, db: Database, most: int) -> tuple[int, pd.DataFrame]:
        """How many questions A did worse on, and the clearest of them, from the failed datasets first.

        In each row `answer` is B's, and `other` is A's. Without text there is no row, as an id can be a text.
        """
        listing = Listing(db, self.scope, QuestionFilter("right"), (self.pair[1], self.pair[0]))
        failed = [each.dataset for each in self.gate.failures if each.kind == "score"] if self.gate else []
        lost = listing.questions.query("lead > 0")
        lost = lost.assign(failed=lost.dataset.isin(failed))
        first = lost.sort_values(["failed", "lead"], ascending=False, kind="stable").head(
            most * self.with_text
        )
        return len(lost), listing.with_answers(first) if len(first) else first

    def failed_calls(self, db: Database, most: int) -> tuple[int, pd.DataFrame]:
        """On how many questions a call of A failed, and the first of them, each with its `error`."""
        listing = Listing(db, self.scope, QuestionFilter(status="error"), self.pair[:1])
        if listing.questions.empty or not self.with_text:
            return len(listing.questions), listing.questions[:0]
        first = listing.with_answers(listing.questions.head(most))
        calls = reads.responses_by_id(db, [answer.response_id for answer in first.answer])
        errors = [(call.usage or {}).get("error") or call.counted.reason or "" for call in calls]
        return len(listing.questions), first.assign(error=errors)


def compared(
    db: Database,
    scope: Scope,
    a: str,
    b: str,
    *,
    fail_on: FailOn | None = None,
    gated: bool = False,
    margin: float | None = None,
    with_text: bool = True,
) -> Comparison:
    """Compare A with B, and gate it if any keyword is given. The margin is in the points that scores are shown in."""
    if not with_text:
        db = relabelled(db)
        a, b = (_relabelled_name(db, name, _find_run(scope, name)) for name in (a, b))
        scope = scope_of(db, relabelled_view(db, scope.view), joined=True, models_share=True)
    pair = (_find_run(scope, a).Index, _find_run(scope, b).Index)
    differing = differences_between(db, scope, pair)
    result, decided = paired.overall(scope, [pair]).iloc[0], None
    inconclusive = result.p_value > ALPHA
    if fail_on or gated or margin is not None:
        if pair[0] == pair[1]:
            raise LeaderboardError(f"{a} and {b} are the same run, so the gate could never fail; name two")
        for metric in differing.metrics:
            raise LeaderboardError(
                f"{a} is scored by {metric.a} and {b} by {metric.b}, so the gate cannot compare them; "
                f"choose a metric that both have with `leaderboard define --metric`, or name a {option('grader')}"
            )
        decided = gate(scope, pair, _points_of_100(margin or 0, scale_of(result.scale)), fail_on)
        # Where every call of the new run failed, nothing is shared either, but that is a regression.
        if not result.pairs and not (result.unscored_a and decided.failures):
            raise LeaderboardError(
                f"{a} and {b} have no scored question in common, so the gate cannot compare them"
            )
        inconclusive = decided.verdict == "inconclusive"
    found = reach(scope, pair, decided.margin if decided else 0) if inconclusive else None
    return Comparison(
        scope, pair, (a, b), result, paired.usage(scope, pair), decided, found, differing, with_text
    )


def _points_of_100(margin: float, scale: Scale) -> float:
    if not 0 <= margin < abs(scale.span):
        raise LeaderboardError(
            f"{option('margin')} {margin:g}: give 0 or more points and less than {abs(scale.span):g}, "
            f"as these scores run {scale.words}"
        )
    return 100 * margin / abs(scale.span)


def _relabelled_name(db: Relabelled, name: str, run: Any) -> str:
    return name.replace(f":{run.label}", f":{db.label(run.benchmark, run.label)}")


def _find_run(scope: Scope, name: str) -> Any:
    """The rows of the board come first, but a run that one of them joins can be named too."""
    runs, every = (
        list(rows.itertuples()) for rows in (scope.runs, filter_runs(scope.scores.runs, scope.view))
    )
    found = (
        [run for run in runs if run.model == name]
        or [run for run in every if run.name == name]
        or [run for run in runs if _fits(run, name)]
        or [run for run in every if _fits(run, name)]
    )
    if len(found) == 1:
        return found[0]
    choices = listed([str(run.name) for run in found or runs], 30) or "none is left by the filters"
    if found:
        cure = f"add {option('format')} and {option('method')}, or write one of: {choices}"
        raise LeaderboardError(f"{name} names {len(found)} runs; {cure}")
    meant = suggestion(name, scope.runs["name" if ":" in name else "model"])
    raise LeaderboardError(f"no run is named {name!r}; {meant}choose from: {choices}")


def _fits(run: Any, name: str) -> bool:
    parts = set(name.removeprefix(f"{run.model}:").split(":"))
    return name.startswith(f"{run.model}:") and parts <= {run.format, run.method, run.label}
