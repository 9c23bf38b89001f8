"""Where a dashboard's address leads on the site.

A link asks for its page, which is then written. So no link is dead, and no page is written that nothing links to.
An address that the site has no page for, or that reaches outside its filters, gives no link.
"""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from leaderboard.actions.browsing.evidence import stored_picture
from leaderboard.actions.contents import details_of
from leaderboard.actions.publication import Publication, PublishedContents
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.selection import groups_of
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.groups import members
from leaderboard.analysis.scope import filter_runs
from leaderboard.present import frontier, trend
from leaderboard.present.filters import opening_view
from leaderboard.present.urls import HOME, Urls
from leaderboard.site.files import Files, digest
from leaderboard.view import FILTERS, Query, View

# The parameters that each page can have, besides the view's.
_STATE = {
    HOME: {"versus"},
    "gap": set(),
    "robustness": {"aspect", "task", "run"},
    "model": {"model"},
    "audit": {"check", "changes"},
    "questions": {"of", "against", "outcome", "status"},
    "compare": {"a", "b"},
}
_RESPONSE = ("run", "in", "question", "variant", "trial", "attempt")


class Target(NamedTuple):
    """What a link leads to: a page, under a view, with its own parameters."""

    page: str
    view: View
    parameters: tuple[tuple[str, str], ...] = ()

    @property
    def state(self) -> dict[str, str]:
        return dict(self.parameters)


@dataclass(eq=False)
class Addresses:
    """Of one benchmark, whose pages share a folder."""

    publication: Publication
    contents: PublishedContents
    files: Files
    colours: Mapping[str, str]
    with_text: bool
    neighbours: Mapping[str, "Addresses"]  # by benchmark
    write_list: Callable[["Addresses", Target], dict[str, str]]
    tabs: dict[str, tuple[str, str]] = field(default_factory=dict)  # each one's title and address
    waiting: deque[Target] = field(default_factory=deque)
    # By a response's `_RESPONSE`; and by a question's number, and by its dataset and id.
    evidence: dict[Any, str] = field(default_factory=dict)
    _names: dict[Target, str] = field(default_factory=dict)
    _sections: dict[Target, dict[str, str]] = field(default_factory=dict)
    _found: dict[str, str] = field(default_factory=dict)
    _pictures: dict[str, str] = field(default_factory=dict)  # each one's file, by digest

    @cached_property
    def folder(self) -> str:
        return self.files.name(str(self.publication.view.benchmark))

    @cached_property
    def pages(self) -> set[str]:
        """Those that it has."""
        has = {
            "gap": paired_runs(self.publication.runs),
            "robustness": self.robustness_formats,
            "questions": self.with_text,
            "compare": self.with_text,
        }
        return {HOME, "model", "audit", *(page for page in has if has[page])}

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

    def opening(self, **narrower: Any) -> View:
        """The board that the Leaderboard opens on, under the site's filters and these."""
        rows = self.contents.among(self.publication.scope().scores.runs)
        return opening_view(replace(self.publication.view, **narrower), rows)

    def urls(self, target: Target, *, from_top: bool = False) -> Urls:
        def from_the_top(page: str, query: Query) -> str:
            return (found := self.locate(page, query)) and f"{self.folder}/{found}"

        state = {name: [value] for name, value in target.parameters}
        locate = from_the_top if from_top else self.locate
        return Urls(
            target.page, target.view, state, self.colours, locate=locate, medium="site", picture=self._picture
        )

    def _picture(self, digest: str) -> str:
        """A picture is written when a page first shows it, so the site has no other."""
        if (
            self.with_text
            and digest not in self._pictures
            and (found := stored_picture(self.publication.db, digest))
        ):
            self._pictures[digest] = f"picture-{found.digest[:24]}.{found.kind}"
            self.files.copy(f"{self.folder}/{self._pictures[digest]}", found.content)
        return self._pictures.get(digest, "")

    def path(self, target: Target) -> str:
        return f"{self.folder}/{self._names[target]}"

    def sections(self, target: Target) -> dict[str, str]:
        """Write a list unless it is written. Only then is it known which of its files has each dataset."""
        if target not in self._sections:
            self._sections[target] = self.write_list(self, target)
        return self._sections[target]

    def locate(self, page: str, query: Query) -> str:
        if "question" in query:
            return self._evidence({name: values[-1] for name, values in query.items()})
        if (key := repr((page, query))) not in self._found:
            self._found[key] = self._locate(page, query)
        return self._found[key]

    def _evidence(self, asked: dict[str, str]) -> str:
        if "run" in asked:
            return self.evidence.get(tuple(asked.get(name, "") for name in _RESPONSE), "")
        return self.evidence.get(int(asked["no"]) if "no" in asked else (asked["in"], asked["question"]), "")

    def _locate(self, page: str, query: Query) -> str:
        view, own = View.from_query(query), self.publication.view
        state = {name: values[-1] for name, values in query.items() if name not in FILTERS}
        if view.benchmark != own.benchmark:
            other = self.neighbours.get(str(view.benchmark)) if page == "model" else None
            found = other and other.locate(page, other.publication.view.query() | {"model": query["model"]})
            return f"../{other.folder}/{found}" if other and found else ""
        if page == "model":
            state["model"], view = query["model"][-1], own
        if (
            page not in self.pages
            or not state.keys() <= _STATE[page]
            or not (within := self._within(page, view))
        ):
            return ""
        if page == "compare":  # each dataset's board has other rivals, and a list for each pair is too many
            is_overall = within.datasets == own.datasets
            return self._list(within, {"of": state["a"], "against": state["b"]}) if is_overall else ""
        if page == "questions":
            return self._list(within, state)
        if page == "model" and state["model"] not in set(self.publication.runs.model):
            return ""
        if not self.with_text and page in ("audit", "robustness"):
            if page == "audit" and state:
                return ""
            state = {}
        if page == "robustness" and within.format not in self.robustness_formats:
            return ""
        if page == HOME:
            within = self._board(within)
            if "versus" in state and state["versus"] not in self._measures(within):
                return ""
        anchor = f"#{run_anchor(state.pop('run'))}" if "run" in state else ""
        return self._ask_for(Target(page, within, tuple(sorted(state.items())))) + anchor

    def _board(self, view: View) -> View:
        """Only a board that joins the formats has both. One with no choice of method has the usual one."""
        view = replace(view, format=view.format or self.publication.board(view).view.format)
        runs = filter_runs(self.publication.runs, View(format=view.format))
        if runs.method.nunique() == 1 or filter_runs(runs, view).empty:
            usual = self.opening(format=view.format, methods=None).methods
            return replace(view, methods=usual or self.publication.view.methods)
        return view

    def _measures(self, view: View) -> list[str]:
        """What a board's scores can be set against. A board of one dataset has no such pages."""
        if view.datasets != self.publication.view.datasets:
            return []
        scope = self.publication.board(view)
        return [
            *frontier.offered(scope, details_of(self.publication.db, scope.runs.model)),
            *trend.offered(scope),
        ]

    def _within(self, page: str, view: View) -> View | None:
        """The view of the page that shows these numbers, if it only narrows the site's."""
        own = self.publication.view
        datasets = members(groups_of(self.publication.db, str(own.benchmark)), view.datasets or ())
        chosen: dict[str, Any] = {
            "datasets": sorted(datasets or own.datasets or ()),
            "methods": view.methods or own.methods,
            "format": view.format or own.format,
        }
        if page == "questions":  # a weak slice is pooled, and may be a tag's
            chosen |= {"average": view.average, "tags": view.tags}
        narrowed = replace(own, **chosen)
        is_inside = (
            replace(view, models=own.models, label=own.label, **chosen) == narrowed
            and (not own.datasets or set(datasets) <= set(own.datasets))
            and (not own.methods or set(narrowed.methods or ()) <= set(own.methods))
            and own.format in (None, narrowed.format)
        )
        # These pages show every run at once, so one file serves each choice of runs.
        lifted = {"audit": ("datasets", "methods", "format"), "robustness": ("methods",), "gap": ("format",)}
        return (
            replace(narrowed, **{name: getattr(own, name) for name in lifted.get(page, ())})
            if is_inside
            else None
        )

    def _list(self, view: View, state: dict[str, str]) -> str:
        """One dataset of a run is a section of the run's whole list."""
        own, section = self.publication.view, ""
        if "of" in state:
            view = replace(view, methods=own.methods, format=own.format)
        if view.datasets and len(view.datasets) == 1:
            section, view = dataset_anchor(view.datasets[0]), replace(view, datasets=own.datasets)
        whole = self._ask_for(target := Target("questions", view, tuple(sorted(state.items()))))
        return self.sections(target).get(section, whole) if section else whole

    def _ask_for(self, target: Target) -> str:
        """A page is named by what sets it apart from the site's view, so its address outlasts a change of the data."""
        if target not in self._names:
            own = self.publication.view.query()
            apart = {name: values for name, values in target.view.query().items() if values != own.get(name)}
            words = " ".join([target.page, *target.state.values(), *chain.from_iterable(apart.values())])
            self._names[target] = self.files.name(words, apart, target.parameters)
            self.waiting.append(target)
        return f"{self._names[target]}.html"


def dataset_anchor(dataset: str) -> str:
    return f"d{digest(dataset)}"


def run_anchor(run: str) -> str:
    return f"r{digest(run)}"
