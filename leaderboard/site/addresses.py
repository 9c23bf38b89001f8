"""Where a dashboard's address leads on the site.

A link asks for its page, which is then written. So no link is dead, and no page is written that nothing links to.
An address that the site has no page for, or that reaches outside its filters, gives no link.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from leaderboard.actions.browsing.evidence import stored_picture
from leaderboard.actions.publication import Publication, PublishedContents
from leaderboard.analysis.scope import Scope
from leaderboard.present.urls import HOME, Urls
from leaderboard.site.checks import Checks
from leaderboard.site.files import Files
from leaderboard.site.routes import Routes, run_anchor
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
    tabs: dict[str, tuple[str, str]] = field(default_factory=dict)  # each one's title and address
    waiting: deque[Target] = field(default_factory=deque)
    # By a response's `_RESPONSE`; and by a question's number, and by its dataset and id.
    evidence: dict[Any, str] = field(default_factory=dict)
    _names: dict[Target, str] = field(default_factory=dict)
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

    @property
    def home(self) -> Target:
        return Target(HOME, self.publication.view)

    def rows(self, scope: Scope) -> pd.DataFrame:
        """The rows of a scope's scores that are published."""
        return self.contents.among(scope.scores.runs)

    def rows_asked(self, scope: Scope) -> pd.DataFrame:
        """Those of the `rows` that were asked something in the scope's datasets."""
        rows = self.rows(scope)
        return rows[rows.index.isin(np.flatnonzero(scope.asked[:, scope.shown].any(1)))]

    def is_slice(self, view: View) -> bool:
        """Whether the view has only the questions with some tag, beyond the site's own filters."""
        return set(view.tags or ()) != set(self.publication.view.tags or ())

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
        if (benchmark := query.get("benchmark", [None])[-1]) != own.benchmark:
            other = self.neighbours.get(str(benchmark)) if page == "model" else None
            href = other and other.locate(page, other.publication.view.query() | {"model": query["model"]})
            return f"../{other.folder}/{href}" if other and href else ""
        if "against" in query:
            page, query = "compare", self.routes.as_comparison(query)
        if not (found := self.routes.find(page, query)):
            return ""
        within, state = found
        fragment = f"#{run_anchor(state.pop('run'))}" if "run" in state else ""
        # One file serves every value of these, which `finder.js` reads.
        asked: dict[str, str] = {name: run_anchor(state.pop(name)) for name in ("a", "b") if name in state}
        asked |= {name: state.pop(name) for name in ("show", "among") if name in state}
        file = self._ask_for(Target(page, within, tuple(sorted(state.items()))))
        return f"{file}?{urlencode(asked)}".removesuffix("?") + fragment

    def _ask_for(self, target: Target) -> str:
        """A page is named by what sets it apart from the site's view, so its address outlasts a change of the data."""
        if target not in self._names:
            own = self.publication.view.query()
            apart = {name: values for name, values in target.view.query().items() if values != own.get(name)}
            words = " ".join([target.page, *target.state.values(), *chain.from_iterable(apart.values())])
            self._names[target] = self.files.name(words, apart, target.parameters)
            self.waiting.append(target)
        return f"{self._names[target]}.html"
