"""Reads the responses that the robustness analysis compares, and remembers what it measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from leaderboard.actions.contents import details_of
from leaderboard.actions.scope import scope_of
from leaderboard.actions.tags import descriptive
from leaderboard.analysis import board, gap
from leaderboard.analysis.robustness import aspects, breakdown, measuring, selection_bias, sizes
from leaderboard.analysis.robustness.aspects import (
    METHOD,
    MOST_CASES,
    POSITION,
    SCORED,
    Aspect,
    Variety,
    runs_in,
)
from leaderboard.analysis.robustness.score import KEY, Entry, score_board
from leaderboard.analysis.robustness.selection_bias import Bias
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import Floats
from leaderboard.store import reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.queries import outcomes
from leaderboard.view import View


class _Counted(NamedTuple):
    """All that decides the figures of some runs, so that a change of other filters measures nothing again."""

    run_ids: tuple[int, ...]
    view: View
    left_out: frozenset[int]


@dataclass(frozen=True, eq=False)
class Study:
    """The robustness of a scope's runs."""

    db: Database
    scope: Scope
    lifts_method: bool = True  # whether the comparison of methods may look beyond a filter to one
    _entries: dict[tuple[Aspect, ...], list[Entry]] = field(default_factory=dict, init=False)

    @cached_property
    def available(self) -> list[Aspect]:
        """The aspects that some selected run can be broken down along."""
        runs, compared = runs_in(self.scope.runs), self._for([METHOD])
        return [
            aspect
            for aspect in self._variety.candidates(runs)
            if self._variety.may_have(runs_in(compared.runs) if aspect is METHOD else runs, aspect)
            and (aspect is not METHOD or self._methods_share_questions())
        ]

    def measurable(self) -> list[tuple[str, str]]:
        """Each format and method in which the selected models have an aspect, the selected format first."""
        runs = self.scope.selecting(format=None, methods=()).runs
        found = [
            (format, method)
            for format, method in dict.fromkeys(zip(runs.format, runs.method, strict=True))
            if self.selecting(format=format, methods=[method]).available
        ]
        return sorted(found, key=lambda each: each[0] != self.scope.view.format)

    def describes_questions(self, aspect: Aspect) -> bool:
        return aspect.name.startswith("tag:") and aspect.tag in self._variety.descriptive

    def opening_aspect(self, task: str | None = None) -> Aspect:
        """The first that has flipped answers to show; else the first that is measured at all."""
        measured = []
        for aspect in self.available:
            gaps = self.task_gaps([aspect])
            if len(gaps := gaps[gaps.task == task] if task and len(gaps) else gaps):
                if (gaps.paired & (gaps.gap > 0)).any():
                    return aspect
                measured.append(aspect)
        return [*measured, *self.available][0]

    def selecting(self, **changes: Any) -> "Study":
        return replace(self, scope=self.scope.selecting(**changes))

    def named(self, name: str) -> Aspect:
        return aspects.named(name, outcomes.tag_counts(self.db, self.scope.benchmark))

    def entries(self, wanted: Sequence[Aspect]) -> list[Entry]:
        if (key := tuple(wanted)) not in self._entries:
            self._entries[key] = self._measured(wanted)
        return self._entries[key]

    def _measured(self, wanted: Sequence[Aspect]) -> list[Entry]:
        ranked = board.rank(self._for(wanted)).dropna(subset="accuracy")
        readable = {aspect: self._variety.may_have(runs_in(ranked), aspect) for aspect in wanted}
        groups: dict[object, list[Any]] = {}
        for run in ranked.itertuples():
            groups.setdefault(
                (run.model, run.format, run.label) if METHOD in wanted else run.run_id, []
            ).append(run)
        found = []
        for runs in groups.values():
            ids = tuple(sorted(int(run.run_id) for run in runs))
            key = {name: ", ".join(sorted({getattr(run, name) for run in runs})) for name in [*KEY, "grader"]}
            tried = {a: _measure(self.db, self._counted(ids), a) for a in wanted if ids[0] in readable[a]}
            measured = {aspect: result for aspect, result in tried.items() if result}
            draws = [_accuracy_draws(self.db, self._counted((run_id,))) for run_id in ids if measured]
            found.append(Entry(key | {"run_ids": ids}, runs, measured, draws))
        return found

    def scores(self, wanted: Sequence[Aspect] = SCORED) -> pd.DataFrame:
        return score_board(self.entries(wanted), wanted)

    def task_gaps(self, wanted: Sequence[Aspect] = SCORED) -> pd.DataFrame:
        return breakdown.task_gaps(self.entries(wanted))

    def case_rows(self, run_ids: tuple[int, ...], aspect: Aspect) -> pd.DataFrame:
        return _case_rows(self.db, self._counted(run_ids), aspect)

    def bias(self, run_id: int) -> Bias | None:
        return _bias(self.db, self._counted((run_id,)))

    def biases(self) -> pd.DataFrame:
        """One row for each multiple-choice run, with its whole `bias`."""
        keys = [entry.key for entry in self.entries([]) if entry.key["format"] == "mcq"]
        rows = [key | b.overall | {"bias": b} for key in keys if (b := self.bias(key["run_ids"][0]))]
        return pd.DataFrame(rows, columns=[*KEY, *selection_bias.OVERALL, "bias", "run_ids"])

    def profile(self) -> pd.DataFrame:
        """One row for each run and aspect that it has, with its most brittle task."""
        frames = []
        for aspect in self.available:
            gaps = self.task_gaps([aspect]).sort_values("gap", ascending=False, kind="stable")
            if len(worst := gaps.drop_duplicates("run_ids")[["run_ids", "task", "gap"]]):
                frames.append(
                    self.scores([aspect])
                    .merge(worst, on="run_ids")
                    .assign(title=aspect.title, name=aspect.name)
                )
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def by_size(self, scores: pd.DataFrame) -> pd.DataFrame:
        """A benchmark with one format borrows the gap from the benchmark that has it for most of these models."""
        details = details_of(self.db, scores.model).rename_axis("model").reset_index().query("parameters > 0")

        def paired_models(benchmark: str) -> int:
            runs = reads.runs(self.db, benchmark)
            return len({runs.model[row] for row, _ in gap.paired_runs(runs)} & set(details.model))

        scope = self.scope
        if len(details) and not paired_models(scope.benchmark):
            scope = scope_of(self.db, View(max(reads.benchmarks(self.db), key=paired_models)))
        gaps = gap.gap(scope).assign(benchmark=scope.benchmark)
        return sizes.by_size(details, scores.assign(benchmark=self.scope.benchmark), gaps)

    @cached_property
    def _variety(self) -> Variety:
        return _variety(self.db, self.scope.benchmark, self.scope.overall.view.datasets or ())

    def _methods_share_questions(self) -> bool:
        """Whether the methods have questions in common.

        They share none where each dataset has its own number of shots.
        """
        scope = self._for([METHOD])
        alike = scope.runs.groupby(["model", "format", "label"])
        return any((scope.scores.scored[runs.index].sum(0) > 1).any() for _, runs in alike)

    def _for(self, wanted: Sequence[Aspect]) -> Scope:
        """A filter to one method leaves nothing to compare across methods, so it is lifted there."""
        lifted = self.lifts_method and METHOD in wanted and len(self.scope.view.methods or ()) == 1
        return self.scope.selecting(methods=()) if lifted else self.scope

    def _counted(self, run_ids: tuple[int, ...]) -> _Counted:
        format = self.scope.scores.runs.format.iat[self.scope.row_of(run_ids[0])]
        return _Counted(tuple(map(int, run_ids)), self._counting, self.scope.left_out[format])

    @cached_property
    def _counting(self) -> View:
        view = replace(self.scope.overall.view, models=(), methods=(), format=None, label=None)
        return replace(view, average=self.scope.averaging, unscored=self.scope.scores.unscored)


@per_revision()
def benchmarks_with_score(db: Database) -> list[str]:
    """The benchmarks that seem to have one of the score's four aspects."""
    varieties = {name: _variety(db, name, tuple(reads.datasets(db, name))) for name in reads.benchmarks(db)}
    return [
        name
        for name, variety in varieties.items()
        if any(variety.may_have(runs_in(reads.runs(db, name)), aspect) for aspect in SCORED)
    ]


@per_revision()
def _variety(db: Database, benchmark: str, datasets: Sequence[str]) -> Variety:
    tags = outcomes.tag_counts(db, benchmark)
    everywhere = tags.responses == tags.run_id.map(reads.response_counts(db))
    splitting = tags[(tags.cases <= MOST_CASES) & ((tags.cases > 1) | ~everywhere)]
    runs: dict[Any, set[int]] = {tag: set(ids) for tag, ids in splitting.groupby("tag").run_id}
    return Variety(datasets, runs, outcomes.runs_with_trials(db), descriptive(db, benchmark))


def _responses(db: Database, counted: _Counted) -> pd.DataFrame:
    view, methods = counted.view, reads.runs(db).set_index("run_id").method
    frames = [
        outcomes.outcomes(db, run, view.counting).assign(method=methods[run]) for run in counted.run_ids
    ]
    rows = pd.concat(frames)
    rows = rows[rows.dataset.isin(view.datasets or ()) & ~rows.question_no.isin(counted.left_out)]
    return rows.fillna({"correct": 0}) if view.unscored == "wrong" else rows


@per_revision(size=48)  # the page of each task reads the same runs
def _case_rows(db: Database, counted: _Counted, aspect: Aspect) -> pd.DataFrame:
    rows = _responses(db, counted)
    if aspect is POSITION:
        rows = rows.join(outcomes.picks(db, counted.run_ids[0], counted.view.counting), on="response_id")
    return aspects.case_rows(rows, aspect)


@per_revision(size=2000)
def _measure(db: Database, counted: _Counted, aspect: Aspect) -> measuring.Measured | None:
    return measuring.summarise(aspects.comparisons(_case_rows(db, counted, aspect), aspect))


@per_revision(size=500)
def _accuracy_draws(db: Database, counted: _Counted) -> Floats:
    return measuring.resampled_accuracy(_responses(db, counted), counted.view.average or "macro")


@per_revision(size=500)
def _bias(db: Database, counted: _Counted) -> Bias | None:
    return selection_bias.bias(_case_rows(db, counted, POSITION))
