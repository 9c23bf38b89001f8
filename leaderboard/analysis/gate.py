"""The gate: whether a new run is worse than an old one, or has scored less of the benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from leaderboard.analysis import drops
from leaderboard.analysis.board import COMPLETE
from leaderboard.analysis.paired import Pair
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.statistics import TIE, Floats, Weighting, ratio

# How often each kind of test may fail an equally good run. They add up to 5%, and the datasets share theirs.
SCORE, DATASET_SCORES, COVERAGE, DATASET_COVERAGE = 0.025, 0.0125, 0.01, 0.0025
NEGLIGIBLE = 0.01  # so little lost coverage can hide a point at most

Kind = Literal["score", "coverage", "missing"]
FailOn = Literal["regression", "unproven"]


class Failure(NamedTuple):
    kind: Kind
    dataset: str | None  # None for the whole benchmark
    questions: int
    lost: float  # in points of 100: of the score, of the responses scored, or of the old run's questions
    p_value: float = np.nan


@dataclass(frozen=True)
class Gate:
    margin: float  # in points of 100
    failures: list[Failure]
    cleared: bool  # the overall score is shown to be no worse than the margin allows
    needs_proof: bool = False  # it must be `cleared` to pass

    @property
    def passed(self) -> bool:
        return not self.failures and (self.cleared or not self.needs_proof)

    @property
    def verdict(self) -> str:
        return "regression" if self.failures else "no regression" if self.cleared else "inconclusive"


class _Part(NamedTuple):
    name: str | None
    datasets: Places
    average: Weighting


def gate(scope: Scope, pair: Pair, margin: float = 0, fail_on: FailOn | None = None) -> Gate:
    """Test a new run against an old one, in that order, on the datasets of the overall score."""
    values, step = drops.score_changes(scope, pair, scope.counted)
    parts = [_Part(None, scope.counted, scope.average), *_datasets(scope), *_groups(scope)]
    tested = _changes(scope, values, step, parts)
    failures = [*_missing(scope, pair), *_lost_coverage(scope, pair)]
    for name, changes in tested.items():
        p = changes.p_below(-margin / 100)
        if p <= (SCORE if name is None else DATASET_SCORES / (len(tested) - 1)):
            failures.append(Failure("score", name, len(changes.values), -100 * changes.mean, p))
    failures.sort(key=lambda failure: (failure.kind == "score", failure.dataset is not None, -failure.lost))
    cleared = None in tested and tested[None].p_above(-margin / 100) <= SCORE
    return Gate(margin, failures, cleared, fail_on == "unproven")


def _missing(scope: Scope, pair: Pair) -> Iterator[Failure]:
    """The datasets in which the new run lacks too many questions.

    No chance keeps a question from being asked, so this needs no test. It is the board's rule for a partial run.
    """
    sums = scope.scores.paired(*pair)
    offered = scope.scores.by_dataset(scope.scores.beside(*pair, "scored") > 0)
    for place in scope.counted:
        if (missing := sums["missing_a"][place]) > (1 - COMPLETE) * offered[place] + TIE:
            share = 100 * missing / offered[place]
            yield Failure("missing", scope.scores.datasets[place], int(offered[place]), share)


def _lost_coverage(scope: Scope, pair: Pair) -> Iterator[Failure]:
    """On the old run's questions, the share of its responses that each run has scored."""
    scores, counts = scope.scores, scope.scores.counts
    new = counts["scored"][pair[0]] / counts["responses"][pair[0]].clip(1)
    old = ratio(scores.beside(*pair, "scored"), scores.beside(*pair, "responses"))
    if not (new < old).any():
        return
    tested = _changes(scope, new - old, 1, [_Part(None, scope.counted, "micro"), *_datasets(scope)])
    for name, changes in tested.items():
        if changes.mean >= -NEGLIGIBLE - TIE:
            continue
        # By cluster, a run on a few passages could pass though hundreds of its calls failed.
        p, size = changes._replace(error=None).p_below(0), len(changes.values)
        if name is not None and (changes.values == -1).all():
            # A small dataset that is lost whole cannot fail the test above, however rare failures are elsewhere.
            rate = 1 - np.mean([new, old], where=~np.isnan(old))
            p = min(p, float(rate * (1 - rate)) ** size)
        if p <= (COVERAGE if name is None else DATASET_COVERAGE / (len(tested) - 1)):
            yield Failure("coverage", name, size, -100 * changes.mean, p)


def _changes(
    scope: Scope, values: Floats, step: float, parts: list[_Part]
) -> dict[str | None, drops.Changes]:
    """The changes in each part that has any. A lone dataset is the whole benchmark, and is not tested twice."""
    every = {part.name: drops.within(scope, values, step, part.datasets, part.average) for part in parts}
    found = {name: changes for name, changes in every.items() if changes is not None}
    return found if len(found) > 2 else {name: found[name] for name in found if name is None}


def _datasets(scope: Scope) -> list[_Part]:
    return [_Part(scope.scores.datasets[place], np.array([place]), "micro") for place in scope.counted]


def _groups(scope: Scope) -> list[_Part]:
    return [_Part(group.names[0], group.datasets[0], group.average) for group in scope.overall.columns[1:]]
