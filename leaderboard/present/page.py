"""One visit to a page: its address, its data, and what the visitor may see."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.audit.acting import undismissed
from leaderboard.actions.audit.background import current_report
from leaderboard.actions.changes import Changes, changes
from leaderboard.actions.claims import reported
from leaderboard.actions.contents import Contents, details_of
from leaderboard.actions.judges.queue import Queue, queues
from leaderboard.actions.selection import resolve
from leaderboard.actions.tags import carried, offered, untagged
from leaderboard.auditing.report import Flags, Report
from leaderboard.present.layout import Block, Blocks
from leaderboard.present.markup import Markup
from leaderboard.present.runs import palette_for
from leaderboard.present.urls import Urls, changed
from leaderboard.present.withholding import Secrets
from leaderboard.view import FILTERS, Query, View

CHOOSING_MODELS = frozenset({"model", "label"})  # these filters do not follow the user to another page


class Stop(Exception):
    """Ends a page, or a part of one, with these blocks, which say why there is no more."""

    def __init__(self, *blocks: Block) -> None:
        self.blocks = blocks


class Page:
    """What a page's function is given. A front end overrides what it limits, or what it cannot wait for."""

    limits = View()  # the widest view that may be shown
    with_text = True  # whether questions, gold answers and replies may be shown

    def __init__(self, name: str, db: Database, query: Query) -> None:
        self.name, self.db, self.arrived = name, db, query
        self.query = dict(query)  # the controls fill in its defaults, and take out unknown names
        self.ignored: Query = {}  # what the address asks for in vain
        self.filters: Collection[str] = FILTERS  # those that act on this page
        self.own = set(CHOOSING_MODELS)  # parameters with a filter's name, which mean something else here
        self.notices: list[Markup] = []  # about the address; they stand under the controls
        self.narrowed: list[str] = []  # what its own controls leave out, in words for a saved chart

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.db)

    @cached_property
    def secrets(self) -> Secrets | None:
        """What is kept from this visitor, if anything."""
        return None

    @property
    def view(self) -> View:
        """The filters that act on this page."""
        return self._view_of(self.filters)

    @property
    def address_view(self) -> View:
        """All the filters in the address. Links carry those that do not act here too."""
        return self._view_of(FILTERS)

    @property
    def urls(self) -> Urls:
        state = {
            name: values for name, values in self.query.items() if name in self.own or name not in FILTERS
        }
        return Urls(self.name, self.address_view, state, self.colours, may_write=self.may_write)

    @cached_property
    def colours(self) -> Mapping[str, str]:
        return palette_for(details_of(self.db, self.contents.runs.sort_values("run_id").model).organisation)

    @property
    def figures(self) -> pd.DataFrame:
        """The reported figures that may be shown."""
        return reported.figures(self.db)

    @property
    def claims(self) -> reported.Known:
        """What the Claims page may show."""
        return reported.known(self.db)

    @property
    def samples(self) -> Mapping[str, Queue]:
        """The benchmark's review samples that may be shown, by name."""
        return queues(self.db, str(self.view.benchmark))

    @property
    def published_boards(self) -> list[str]:
        return reported.published_boards(self.db)

    @property
    def may_write(self) -> bool:
        """Whether to offer what leads to a form."""
        return self.secrets is None

    @property
    def is_reviewing(self) -> bool:
        """Whether the review of the page's list of responses stands in place of the list."""
        return self.may_write and self.get("review") == "1"

    def tags(self, benchmark: str) -> dict[str, list[str]]:
        """The tags to slice by, with their values. A visitor gets none that is withheld, or only of hidden runs."""
        found, secrets = offered(self.db, benchmark), self.secrets
        if not (found and secrets):
            return found
        own = carried(self.db, benchmark, self.contents.runs.run_id)
        return {
            tag: values for tag, values in found.items() if tag in own and all(map(secrets.shows, values))
        }

    def get(self, name: str) -> str | None:
        return self.query[name][-1] if name in self.query else None

    def set(self, **changes: Any) -> None:
        self.query = changed(self.query, changes)

    def go(self, **changes: Any) -> None:
        """Change the address at the user's wish. Tables return to their first page."""
        self.set(**{name: None for name in self.query if name.endswith("_page")} | changes)

    def waiting(self, doing: str) -> AbstractContextManager[object]:
        """Surround work that takes a while."""
        return nullcontext()

    def report(self) -> Report:
        """The benchmark's audit, with its dismissed findings."""
        return current_report(self.db, str(self.view.benchmark), self.view.grader)

    def findings(self) -> tuple[Report, pd.DataFrame]:
        """The benchmark's audit, and those of its findings that the view covers."""
        report = undismissed(self.db, self.report())
        return report, report.findings(resolve(self.db, self.view), untagged(self.db, self.view))

    def flags(self) -> Flags | None:
        """What the audit marks on a board. It is None where the front end does not wait for the audit."""
        return undismissed(self.db, self.report()).flags

    def changes(self) -> Changes:
        """A read-only visitor sees no rename, as a model is often renamed to hide a path."""
        return changes(self.db, str(self.view.benchmark), with_renames=self.may_write)

    def _view_of(self, names: Collection[str]) -> View:
        own = (name for name in self.query if name in names and name not in self.own)
        return _view(tuple((name, *self.query[name]) for name in own), self.limits)


@lru_cache(maxsize=64)
def _view(parameters: tuple[tuple[str, ...], ...], limits: View) -> View:
    """Cached, because a page asks for its view at every step."""
    view = View.from_query({name: values for name, *values in parameters})
    return replace(view, models=limits.models or view.models, label=limits.label or view.label)


def contained(blocks: Blocks) -> Blocks:
    """The blocks up to a `Stop`, and then its own."""
    try:
        yield from blocks
    except Stop as stop:
        yield from stop.blocks
