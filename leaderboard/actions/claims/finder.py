"""The reproductions of one reported figure: the runs here, and others' replications."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import nan
from statistics import fmean
from typing import Any

import pandas as pd

from leaderboard.actions.claims.reported import Known, known, names
from leaderboard.actions.correct.effect import is_changed
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.board import COMPLETE, rank
from leaderboard.analysis.claims.figures import REPLICATION
from leaderboard.analysis.claims.noise import Figure, rounding
from leaderboard.analysis.other_counts import other_average
from leaderboard.analysis.protocols import protocols_of
from leaderboard.analysis.scope import Scope
from leaderboard.protocols import NO_LIMIT
from leaderboard.records import SOURCE, UNSPECIFIED
from leaderboard.scales import PERCENT, Scale, scale_of
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count, normalise
from leaderboard.view import MIXED, Average, View

RUN_HERE = "run here"
ACCURACY, LMENTRY = "accuracy", "lmentry_score"
PROVENANCE = ["method", "questions", "version", "origin", "source", "url"]

_ROUNDED_MEAN = 0.1


@dataclass(frozen=True)
class Reproduction:
    figure: Figure
    method: str
    questions: float
    version: str
    origin: str
    source: str
    url: str = ""
    run: Any = None  # for a run here: its row of the scores, with its `origin`,
    view: View | None = None  # and the board that gives the figure
    warnings: tuple[str, ...] = ()
    assumed_format: str = ""  # the run's, where the figure states none and could be of either
    notes: tuple[str, ...] = ()  # unlike `warnings`, they leave it like for like
    average: Average | None = None
    scale: Scale = PERCENT  # of `figure`, and so of the reported one


def stated(method: str) -> bool:
    return method not in ("", UNSPECIFIED)


def same_method(a: str, b: str) -> bool:
    """Spelling aside. A method that is not stated is like no other."""
    return stated(a) and method_key(a) == method_key(b)


def method_key(method: str) -> str:
    """The same for every spelling of a method."""
    return normalise(method).replace("_", "-").replace(" ", "-").replace("zero-", "0-")


def is_share(metric: str) -> bool:
    """Whether it is a percentage of questions, which has binomial noise."""
    return metric == ACCURACY or metric.startswith(f"{SOURCE}:")


def figure_of(claim: Any, scale: Scale = PERCENT) -> Figure:
    """A sample size gives no interval for a mean rating, whose spread is not known."""
    return Figure.reported(
        claim.value, claim.questions if is_share(claim.metric) and scale == PERCENT else nan
    )


def _scale_of(claim: Any, row: Any) -> Scale:
    """The run's own scale, if the figure can be on it. A log's figures are percentages already."""
    scale = scale_of(row.scale) if claim.metric == ACCURACY and not claim.with_run else PERCENT
    return scale if scale.span > 0 and scale.holds(claim.value) else PERCENT


def _matches(claim: Any, value: float) -> bool:
    return bool(abs(value - claim.value) <= rounding(claim.value))


def _limits(scope: Scope, row: int) -> list[str]:
    limits = {each.limit for each in protocols_of(scope, row).values()} - {None, NO_LIMIT}
    return [f"The run was made with a limit of {', '.join(sorted(map(str, limits)))}."] if limits else []


class Finder:
    """Finds reproductions, by default `among` all that is known. It ranks each board only once."""

    def __init__(self, db: Database, view: View, among: Known | None = None) -> None:
        self.db, self.view, self.known = db, view, among or known(db)
        self._board, self._joined = cache(self._ranked), cache(self._joined_rows)
        self._figures: dict[tuple[str, str], list[Any]] = defaultdict(list)
        self._runs: dict[tuple[str, str], list[Any]] = defaultdict(list)
        who = names(db)
        for figure in self.known.figures.itertuples():
            self._figures[normalise(str(figure.benchmark)), str(figure.who)].append(figure)
        stored = self.known.runs
        for run in stored.assign(stored_ids=stored.run_id.map(lambda run_id: (run_id,))).itertuples():
            self._runs[normalise(str(run.benchmark)), who(str(run.model))].append(run)

    def closest(self, claim: Any) -> Iterator[Reproduction]:
        """A figure's reproductions: of each kind, those by its own method; failing any, all the others."""
        for kind in (self.replications(claim), self.runs(claim)):
            yield from [other for other in kind if same_method(claim.method, other.method)] or kind

    def scale_of(self, claim: Any) -> Scale:
        """What the figure is on, going by the runs that reproduce it."""
        return next((run.scale for run in self.runs(claim)), PERCENT)

    def stored_run(self, benchmark: str, row: Any, dataset: str) -> Reproduction | None:
        """The run whose records a published board's figure stands for. One by another method is not it."""
        for claim in self._figures[normalise(benchmark), names(self.db)(row.model)]:
            same = all(getattr(claim, name) == row[name] for name in ("format", "method", "label", "source"))
            if same and (claim.dataset, claim.metric) == (dataset, ACCURACY):
                runs = self.runs(claim)
                unstated = [run for run in runs if not (stated(run.method) and stated(claim.method))]
                return next(
                    iter([run for run in runs if same_method(run.method, claim.method)] or unstated), None
                )
        return None

    def replications(self, claim: Any) -> list[Reproduction]:
        return [
            Reproduction(figure_of(other), *(getattr(other, name) for name in PROVENANCE))
            for other in self._figures[normalise(claim.benchmark), claim.who]
            if other.origin == REPLICATION
            and (normalise(other.dataset), other.metric) == (normalise(claim.dataset), claim.metric)
            and (other.format == claim.format or not (other.format and claim.format))
        ]

    def runs(self, claim: Any) -> list[Reproduction]:
        """A joined row stands in for its runs where the figure covers datasets of several of them."""
        stored = self._runs[normalise(claim.benchmark), claim.who]
        models = dict.fromkeys((run.benchmark, run.model) for run in stored if len(stored) > 1)
        joined = [row for benchmark, model in models for row in self._joined(benchmark) if row.model == model]
        found = self._measured(
            claim, [] if claim.dataset or claim.with_run or claim.metric == LMENTRY else joined
        )
        parts = {run_id for each in found for run_id in each.run.stored_ids}
        return found + self._measured(claim, [run for run in stored if run.run_id not in parts])

    def _joined_rows(self, benchmark: str) -> list[Any]:
        rows = scope_of(self.db, View(benchmark), joined=True).scores.runs.query("run_id < 0")
        origins = self.known.runs.set_index("run_id").origin
        rows = rows.loc[list(map(set(origins.index).issuperset, rows.stored_ids))]
        named = ["; ".join(origins[list(run_ids)].unique()) for run_ids in rows.stored_ids]
        return list(rows.assign(origin=named).itertuples())

    def _measured(self, claim: Any, runs: list[Any]) -> list[Reproduction]:
        return [
            found
            for run in runs
            if claim.format in ("", run.format)
            and self.view.format in (None, run.format)
            and self.view.label in (None, run.label)
            # A log's own figure speaks only of the run that it came with.
            and (not claim.with_run or (run.method, run.label) == (claim.method, claim.label))
            and (found := self._measure(claim, run))
        ]

    def _measure(self, claim: Any, run: Any) -> Reproduction | None:
        stored = {normalise(name): name for name in reads.datasets(self.db, run.benchmark)}
        parts = [claim.dataset] if claim.dataset else self._parts(claim)
        datasets = [stored[key] for key in map(normalise, parts) if key in stored]
        grader = self.view.grader if claim.metric in (ACCURACY, LMENTRY) else claim.metric
        if (claim.dataset and not datasets) or grader not in (None, *run.graders):
            return None
        view = View(
            run.benchmark,
            datasets,
            format=None if run.format == MIXED else run.format,
            grader=grader,
            average=self.view.average or ("macro" if claim.metric == LMENTRY else None),
            unscored=self.view.unscored,
            as_published=self.view.as_published,
        )
        row = self._row(view, claim, run.run_id)
        if row is None or pd.isna(row.accuracy):
            return None
        warnings = []
        if len(datasets) < len(parts):
            warnings.append(f"Only {len(datasets)} of the figure's {len(parts)} datasets are here by name.")
        if row.questions < COMPLETE * claim.questions:
            warnings.append(f"The run has {row.questions:,} of {count(int(claim.questions), 'question')}.")
        elif row.partial:
            warnings.append("The run is partial.")
        formats = {each.format for each in self._runs[normalise(claim.benchmark), claim.who]}
        assumed = run.format if not claim.format and len(formats) > 1 and run.format != MIXED else ""
        if assumed:
            kind = "multiple-choice" if assumed == "mcq" else "open"
            warnings.append(f"The figure states no format, so it may not be of this {kind} run.")
        scale = _scale_of(claim, row)
        if not claim.with_run and scale_of(getattr(row, "scale", "")).span < 0:
            warnings.append(
                "Lower is better on the run's own scale, but it counts here from 0 to 100 for the best."
            )
        if (published := self._as_published(view, claim, row)) is not None:
            warnings.append(
                f"Corrections or reviews made here change the run's score; as published it is "
                f"{scale.value(published / 100):.2f}."
            )
        scope = scope_of(self.db, view, joined=run.run_id < 0)
        if not claim.with_run:
            warnings += _limits(scope, scope.row_of(run.run_id))
        version = ", ".join(
            dict.fromkeys(name for each in run.stored_ids for name in self.known.versions(each))
        )
        provenance = (run.method, row.questions, version, RUN_HERE, run.origin, "")
        figure = Figure(row.accuracy, row.low, row.high).on(scale)
        notes = (
            () if _matches(claim, figure.value) else tuple(self._matching_counts(claim, scope, row, scale))
        )
        return Reproduction(
            figure, *provenance, run, view, tuple(warnings), assumed, notes, scope.averaging, scale
        )

    def _matching_counts(self, claim: Any, scope: Scope, row: Any, scale: Scale) -> Iterator[str]:
        """Say if the other average, counting the unscored as wrong, or both, would give the reported figure."""
        average = other_average(scope)
        ways: dict[str, dict[str, Any]] = {}
        if len(scope.counted) > 1 and claim.metric != LMENTRY:
            ways[f"With the {average} average"] = {"average": average}
        if scope.scores.unscored == "skip" and claim.metric != LMENTRY and row.unscored:
            ways |= {
                f"{said} and unscored responses as wrong": way | {"unscored": "wrong"}
                for said, way in ways.items()
            }
            ways["With unscored responses as wrong"] = {"unscored": "wrong"}
        for said, way in sorted(ways.items(), key=lambda each: len(each[1])):
            other = self._row(replace(scope.view, **way), claim, row.run_id)
            if other and _matches(claim, value := scale.value(other.accuracy / 100)):
                yield f"{said}, the run scores {value:.2f}, which matches."
                return

    def _row(self, view: View, claim: Any, run_id: int) -> Any:
        return self._board(view, claim.metric == LMENTRY, run_id < 0).get(run_id)

    def _as_published(self, view: View, claim: Any, row: Any) -> float | None:
        """The run's score without the changes made here, if that is another."""
        benchmark = str(view.benchmark)
        if not is_changed(self.db, benchmark):
            return None
        found = self._row(replace(view, as_published=True), claim, row.run_id)
        return (
            float(found.accuracy) if found is not None and abs(found.accuracy - row.accuracy) > 1e-6 else None
        )

    def _ranked(self, view: View, lmentry: bool, joined: bool) -> dict[Any, Any]:
        if lmentry:
            board = Study(self.db, scope_of(self.db, view)).scores().explode("run_ids")
            board = board.assign(
                run_id=board.run_ids, accuracy=board.score, low=board.score_low, high=board.score_high
            )
        else:
            board = rank(scope_of(self.db, view, joined=joined)).assign(
                partial=lambda rows: rows.place.isna()
            )
        return {row.run_id: row for row in board.itertuples()}

    def _parts(self, claim: Any) -> list[str]:
        """The datasets whose mean an overall figure is, going by its source's other figures; else none."""
        same = ("format", "method", "label", "metric", "origin", "source")
        parts = {
            other.dataset: other.value
            for other in self._figures[normalise(claim.benchmark), claim.who]
            if other.dataset and all(getattr(other, name) == getattr(claim, name) for name in same)
        }
        is_mean = len(parts) > 1 and abs(fmean(parts.values()) - claim.value) <= _ROUNDED_MEAN
        return list(parts) if is_mean else []
