"""Which page of a site shows what a dashboard's address asks for. Each page has one rule, in `_RULES`.

A rule finds no page where that would have nothing to show, so no link or tab leads to an empty one.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd

from leaderboard.actions.contents import details_of
from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.actions.publication import Publication, PublishedContents
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import scope_of
from leaderboard.actions.selection import groups_of
from leaderboard.analysis.claims.figures import REPLICATION
from leaderboard.analysis.gap import gap
from leaderboard.analysis.groups import members
from leaderboard.analysis.judges.agreement import Graders, grader_pairs
from leaderboard.analysis.scope import Scope, filter_runs, graded_by
from leaderboard.present import frontier, trend
from leaderboard.present.choices import ALL
from leaderboard.present.filters import opening_view
from leaderboard.present.urls import HOME
from leaderboard.site.checks import Checks
from leaderboard.site.files import digest
from leaderboard.view import FILTERS, Query, View

State = dict[str, str]  # a page's own parameters
Found = tuple[View, State] | None
_MOST_PAIRS = 10  # of graders. A log with many metrics has hundreds, and the most telling come first.


@dataclass(frozen=True, eq=False)
class Routes:
    """Of one benchmark."""

    publication: Publication
    contents: PublishedContents
    checks: Checks
    with_text: bool
    boards: dict[tuple[View, str | None], View | None] = field(
        default_factory=dict
    )  # what `_board` has found
    _views: dict[str, View | None] = field(default_factory=dict)
    _openings: dict[View, View] = field(default_factory=dict)
    _aspects: dict[View, list[str]] = field(default_factory=dict)
    _graders: dict[View, dict[Graders, pd.DataFrame]] = field(default_factory=dict)

    def find(self, page: str, query: Query) -> Found:
        """The view and the parameters of the site's page for this address. None if it has no such page."""
        if not (rule := _RULES.get(page)):
            return None
        own = {name for name in query if name not in FILTERS or name in rule.state}
        filters = {name: values for name, values in query.items() if name not in own}
        # A board has thousands of links, but only a few views.
        if (key := repr((page, filters))) not in self._views:
            self._views[key] = self._within(rule, View.from_query(filters))
        if not own <= set(rule.state) or not (within := self._views[key]):
            return None
        return rule.settle(self, within, {name: query[name][-1] for name in own})

    def as_comparison(self, query: Query) -> Query:
        """The address of a pair's list, as one on Compare."""
        names = {"of": "a", "against": "b", "outcome": "show"}
        found = {names.get(name, name): values for name, values in query.items()}
        if (only := found.get("show", [""])[-1]).startswith("only_"):  # of one format
            runs = self.publication.scope().scores.runs.set_index("name")
            found["show"] = ["only_a" if only == f"only_{runs.format[found['a'][-1]]}" else "only_b"]
        return found

    @cached_property
    def models(self) -> set[str]:
        return set(self.publication.runs.model)

    def opening(self, **narrower: Any) -> View:
        """The board that the Leaderboard opens on, under the site's filters and these."""
        if (view := replace(self.publication.view, **narrower)) not in self._openings:
            rows = self.contents.among(self.publication.scope().scores.runs)
            graded = graded_by(rows, grader) if (grader := self.publication.view.grader) else rows
            self._openings[view] = opening_view(view, graded if len(graded) else rows)
        return self._openings[view]

    def study(self, view: View) -> Study:
        return Study(self.publication.db, scope_of(self.publication.db, view), lifts_method=False)

    def aspects(self, view: View) -> list[str]:
        """Those of robustness that are measured on some task."""
        if view not in self._aspects:
            study = self.study(view)
            self._aspects[view] = [each.name for each in study.available if len(study.task_gaps([each]))]
        return self._aspects[view]

    def graders(self, view: View) -> dict[Graders, pd.DataFrame]:
        """The pairs of graders that have scored some response in common, with their `GraderComparison.counts`."""
        if view not in self._graders:
            scope = scope_of(db := self.publication.db, view)
            pairs = grader_pairs(scope.selecting(grader=None))
            counted = ((pair, GraderComparison(db, scope, pair).counts) for pair in pairs)
            self._graders[view] = dict(islice((each for each in counted if len(each[1])), _MOST_PAIRS))
        return self._graders[view]

    def _within(self, rule: "Rule", view: View) -> View | None:
        """The view of the page that shows these numbers, if it only narrows the site's."""
        own = self.publication.view
        view = replace(view, **{name: getattr(own, name) for name in rule.lifted})
        datasets = members(groups_of(self.publication.db, str(own.benchmark)), view.datasets or ())
        chosen: dict[str, Any] = {
            "datasets": sorted(datasets or own.datasets or ()),
            "methods": view.methods or own.methods,
            "format": view.format or own.format,
            **{name: getattr(view, name) for name in rule.free},
        }
        narrowed = replace(own, **chosen)
        is_inside = (
            replace(replace(view, models=own.models, label=own.label), **chosen) == narrowed
            and (not own.datasets or set(datasets) <= set(own.datasets))
            and (not own.methods or set(narrowed.methods or ()) <= set(own.methods))
            and (not narrowed.format or narrowed.format in set(self.publication.runs.format))
        )
        return narrowed if is_inside else None


def _board(routes: Routes, view: View, state: State) -> Found:
    if (key := (view, state.get("versus"))) not in routes.boards:  # every pair's link asks for the same one
        routes.boards[key] = _board_view(routes, *key)
    return (found, state) if (found := routes.boards[key]) else None


def _board_view(routes: Routes, view: View, versus: str | None) -> View | None:
    """Only a board that joins the formats has both. One with no choice of method has the usual one."""
    publication = routes.publication
    view = replace(view, format=view.format or publication.board(view).view.format)
    runs = filter_runs(publication.runs, View(format=view.format))
    if runs.method.nunique() == 1 or filter_runs(runs, view).empty:
        usual = routes.opening(format=view.format, methods=None).methods
        view = replace(view, methods=usual or publication.view.methods)
    if versus is not None and not _can_chart(publication, view, versus):
        return None
    # The site opens on its first board whatever that holds, as it has no other to open on.
    return view if _has_rows(publication.board(view)) or view == routes.opening() else None


def _has_rows(board: Scope) -> bool:
    runs = board.runs.loc[board.rows()]
    runs = graded_by(runs, board.view.grader) if board.view.grader else runs
    return bool(board.scores.totals["responses"][runs.index][:, board.shown].any())


def _can_chart(publication: Publication, view: View, versus: str) -> bool:
    """Whether a board's scores can be set against a measure or a time. A board of one dataset has no such pages."""
    if view.datasets != publication.view.datasets:
        return False
    scope = publication.board(view)
    details = details_of(publication.db, scope.runs.model)
    if versus in frontier.offered(scope, details):
        return frontier.has_points(scope, versus, details)
    return versus in trend.offered(scope)


def _gap(routes: Routes, view: View, state: State) -> Found:
    return (view, state) if len(gap(scope_of(routes.publication.db, view))) else None


def _robustness(routes: Routes, view: View, state: State) -> Found:
    """Multiple choice has selection bias to show, even where nothing else is measured."""
    if not view.format:
        return None
    measured = routes.aspects(view)
    if not routes.with_text:
        return (view, {}) if measured else None
    if measured and "task" in state and "aspect" not in state:  # or the task's page would be written twice
        state = state | {"aspect": routes.study(view).opening_aspect(state["task"]).name}
    if "aspect" in state:
        return (view, state) if state["aspect"] in measured else None
    return (view, state) if measured or (not state and len(routes.study(view).biases())) else None


def _model(routes: Routes, view: View, state: State) -> Found:
    return (view, state) if state.get("model") in routes.models else None


def _audit(routes: Routes, view: View, state: State) -> Found:
    if "changes" in state and not routes.checks.changes.log.entries:
        return None
    return (view, state) if routes.with_text or not state else None


def _judges(routes: Routes, view: View, state: State) -> Found:
    """A pair of graders has a page for their agreement in each format, and one for each side's disagreements."""
    own, shown = routes.publication.view, state.get("view")
    if own.grader or view.datasets != own.datasets or not view.format:  # one grader has no pair
        return None
    models, view = None if view.models == own.models else view.models, replace(view, models=own.models)
    if shown == "review":
        kept: State = {name: state[name] for name in ("view", "sample") if name in state}
        return (view, kept) if routes.checks.samples else None
    for (grader, reference), counts in routes.graders(view).items():
        pair = {"judge": grader, "reference": reference}
        if all(state.get(name) in (None, pair[name]) for name in pair):
            if shown != "disagreements":
                return view, pair
            listed = _disagreements(counts, state.get("side"), models) if routes.with_text else None
            return (view, pair | listed) if listed else None
    return None


def _disagreements(counts: pd.DataFrame, side: str | None, models: Sequence[str] | None) -> State | None:
    """Those of the side that has more, unless one is named. A model's are a section of that page.

    No page has both sides, so a count of both has one only if a side is empty.
    """
    counts = counts[counts.model.isin(models)] if models else counts
    sizes = {name: counts[f"only_{name}"].sum() for name in ("grader", "reference")}
    if side == ALL and all(sizes.values()):
        return None
    if not sizes[side := side or max(sizes, key=sizes.__getitem__)]:
        return None
    return {"view": "disagreements", "side": side} | ({"run": models[-1]} if models else {})


def _claims(routes: Routes, view: View, state: State) -> Found:
    return (view, state) if (routes.checks.claims.figures.origin != REPLICATION).any() else None


def _questions(routes: Routes, view: View, state: State) -> Found:
    """One list serves every run, and every choice of runs."""
    if not routes.with_text:
        return None
    publication, found = routes.publication, dict[str, str]()
    if show := state.get("status") or state.get("outcome"):
        found["show"] = show
    if "of" in state:
        found["run"] = state["of"]
    elif len(among := filter_runs(publication.runs, view)) < len(publication.runs):
        found["among"] = ".".join(map(run_anchor, among.name))
    own = publication.view
    view = replace(_simplest(publication, view), methods=own.methods, format=own.format)
    return view, found


def _compare(routes: Routes, view: View, state: State) -> Found:
    """Each overall board has one, with its grid of pairs. A choice of datasets has one for all its boards."""
    own, view = routes.publication.view, _simplest(routes.publication, view)
    if routes.publication.listed < 2:
        return None
    if view.has_questions_of(own):
        return _board(routes, view, state)
    return replace(view, format=own.format, methods=own.methods), state


def _simplest(publication: Publication, view: View) -> View:
    """The view without the choices that change no figure, each of which would take a file."""
    own, names = publication.view, view.datasets or publication.datasets
    is_usual = len(names) == 1 or view.average == own.average or view.average == publication.scope().averaging
    return replace(
        view,
        datasets=own.datasets if set(names) == set(publication.datasets) else view.datasets,
        average=own.average if is_usual else view.average,
    )


def run_anchor(run: str) -> str:
    return f"r{digest(run)}"


class Rule(NamedTuple):
    settle: Callable[[Routes, View, State], Found]  # given a view that only narrows the site's
    state: Collection[str] = ()  # the parameters that the page can have, besides the view's
    lifted: Collection[str] = ()  # fields of the view that are always the site's own
    free: Collection[str] = ()  # and those that may be anything


_RULES = {
    HOME: Rule(_board, ["versus"]),
    "gap": Rule(_gap, lifted=["format"]),
    "robustness": Rule(_robustness, ["aspect", "task", "run"], lifted=["methods"]),
    "model": Rule(_model, ["model"], lifted=[each.name for each in fields(View)]),
    "audit": Rule(_audit, ["check", "changes"], lifted=["datasets", "methods", "format"]),
    "judges": Rule(
        _judges, ["view", "judge", "reference", "side", "sample"], lifted=["methods"], free=["models"]
    ),
    "claims": Rule(_claims, lifted=["datasets", "methods", "format"]),
    # A weak slice is pooled, and may be a tag's.
    "questions": Rule(_questions, ["of", "outcome", "status"], free=["average", "tags"]),
    "compare": Rule(_compare, ["a", "b", "show"], free=["average", "tags"]),
}
