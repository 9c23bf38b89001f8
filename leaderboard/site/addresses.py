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
from leaderboard.actions.publication import Publication, PublishedContents
from leaderboard.present.urls import Urls
from leaderboard.site.checks import Checks
from leaderboard.site.files import Files, digest
from leaderboard.site.routes import Routes
from leaderboard.view import Query, View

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
    def checks(self) -> Checks:
        return Checks(self.publication, self.files.privacy, self.with_text)

    @cached_property
    def routes(self) -> Routes:
        return Routes(self.publication, self.contents, self.checks, self.with_text)

    def urls(self, target: Target, *, from_top: bool = False) -> Urls:
        def from_the_top(page: str, query: Query) -> str:
            return (found := self.locate(page, query)) and f"{self.folder}/{found}"

        state = {name: [value] for name, value in target.parameters}
        locate = from_the_top if from_top else self.locate
        return Urls(
            target.page,
            target.view,
            state,
            self.colours,
            locate=locate,
            medium="site",
            may_write=False,
            picture=self._picture,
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
        own = self.publication.view
        if (benchmark := View.from_query(query).benchmark) != own.benchmark:
            other = self.neighbours.get(str(benchmark)) if page == "model" else None
            href = other and other.locate(page, other.publication.view.query() | {"model": query["model"]})
            return f"../{other.folder}/{href}" if other and href else ""
        if not (found := self.routes.find(page, query)):
            return ""
        within, state = found
        if page == "compare":  # each dataset's board has other rivals, and a list for each pair is too many
            is_overall = within.datasets == own.datasets
            return self._list(within, {"of": state["a"], "against": state["b"]}) if is_overall else ""
        if page == "questions":
            return self._list(within, state)
        anchor = f"#{run_anchor(state.pop('run'))}" if "run" in state else ""
        return self._ask_for(Target(page, within, tuple(sorted(state.items())))) + anchor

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
