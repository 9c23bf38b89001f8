"""Which page of a site shows what a dashboard's address asks for. Each page has one rule, in `_RULES`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

from leaderboard.actions.contents import details_of
from leaderboard.actions.publication import Publication, PublishedContents
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.selection import groups_of
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.groups import members
from leaderboard.analysis.scope import filter_runs
from leaderboard.present import frontier, trend
from leaderboard.present.filters import opening_view
from leaderboard.present.urls import HOME
from leaderboard.view import FILTERS, Query, View

State = dict[str, str]  # a page's own parameters
Found = tuple[View, State] | None


@dataclass(frozen=True, eq=False)
class Routes:
    """Of one benchmark."""

    publication: Publication
    contents: PublishedContents
    with_text: bool

    def find(self, page: str, query: Query) -> Found:
        """The view and the parameters of the site's page for this address. None if it has no such page."""
        if not (rule := _RULES.get(page)):
            return None
        own = {name for name in query if name not in FILTERS or name in rule.state}
        view = View.from_query({name: query[name] for name in query.keys() - own})
        if not own <= set(rule.state) or not (within := self._within(rule, view)):
            return None
        return rule.settle(self, within, {name: query[name][-1] for name in own})

    def opening(self, **narrower: Any) -> View:
        """The board that the Leaderboard opens on, under the site's filters and these."""
        rows = self.contents.among(self.publication.scope().scores.runs)
        return opening_view(replace(self.publication.view, **narrower), rows)

    @cached_property
    def robustness_formats(self) -> list[str]:
        """Those in which Robustness has something to show. The one to open on comes first."""
        publication = self.publication
        present = [name for name in ("open", "mcq") if name in set(publication.runs.format)]
        scopes = {name: publication.scope(joined=False, format=name) for name in present}
        measured = [
            name for name in present if Study(publication.db, scopes[name], lifts_method=False).available
        ]
        return [*measured, *(name for name in present if name == "mcq" and name not in measured)]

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
            replace(view, models=own.models, label=own.label, **chosen) == narrowed
            and (not own.datasets or set(datasets) <= set(own.datasets))
            and (not own.methods or set(narrowed.methods or ()) <= set(own.methods))
            and own.format in (None, narrowed.format)
        )
        return narrowed if is_inside else None


def _board(routes: Routes, view: View, state: State) -> Found:
    """Only a board that joins the formats has both. One with no choice of method has the usual one."""
    publication = routes.publication
    view = replace(view, format=view.format or publication.board(view).view.format)
    runs = filter_runs(publication.runs, View(format=view.format))
    if runs.method.nunique() == 1 or filter_runs(runs, view).empty:
        usual = routes.opening(format=view.format, methods=None).methods
        view = replace(view, methods=usual or publication.view.methods)
    return (
        None if "versus" in state and state["versus"] not in _measures(publication, view) else (view, state)
    )


def _measures(publication: Publication, view: View) -> list[str]:
    """What a board's scores can be set against. A board of one dataset has no such pages."""
    if view.datasets != publication.view.datasets:
        return []
    scope = publication.board(view)
    return [*frontier.offered(scope, details_of(publication.db, scope.runs.model)), *trend.offered(scope)]


def _gap(routes: Routes, view: View, state: State) -> Found:
    return (view, state) if paired_runs(routes.publication.runs) else None


def _robustness(routes: Routes, view: View, state: State) -> Found:
    return (view, state if routes.with_text else {}) if view.format in routes.robustness_formats else None


def _model(routes: Routes, view: View, state: State) -> Found:
    return (view, state) if state.get("model") in set(routes.publication.runs.model) else None


def _audit(routes: Routes, view: View, state: State) -> Found:
    return (view, state) if routes.with_text or not state else None


def _of_texts(routes: Routes, view: View, state: State) -> Found:
    return (view, state) if routes.with_text else None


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
    # A weak slice is pooled, and may be a tag's.
    "questions": Rule(_of_texts, ["of", "against", "outcome", "status"], free=["average", "tags"]),
    "compare": Rule(_of_texts, ["a", "b"]),
}
