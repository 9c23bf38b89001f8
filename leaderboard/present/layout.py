"""The blocks that a page is made of. A front end renders them from the top down."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import plotly.graph_objects as go

from leaderboard.present.charts import Chart
from leaderboard.present.markup import Markup
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls


@dataclass(frozen=True)
class Choice:
    """A control, whose value is a parameter of the address.

    Streamlit reads the label, the help and the titles of buttons as Markdown, so those are never a user's text.
    """

    kind: Literal["list", "buttons", "several", "switch", "search"]
    label: str
    name: str  # the parameter
    values: Sequence[str]  # those in effect
    options: Mapping[str, str] = field(default_factory=dict)  # each value's title
    help: str | None = None
    placeholder: str = ""
    outdates: Callable[[Any], Iterable[str]] = lambda new: ()  # the parameters that a new value clears

    @property
    def value(self) -> str:
        return self.values[-1] if self.values else ""

    def changes(self, new: Any) -> dict[str, Any]:
        """What choosing this value does to the address."""
        value = ("1" if new else None) if self.kind == "switch" else new
        return dict.fromkeys(self.outdates(new)) | {self.name: value}


class Bar(NamedTuple):
    """A row of controls, and further ones in a menu at its end."""

    row: Sequence[Choice]
    menu: Sequence[Choice] = ()

    def adding(self, *row: Choice, menu: Sequence[Choice] = ()) -> Bar:
        return Bar([*self.row, *row], [*menu, *self.menu])

    def without(self, *names: str) -> Bar:
        return Bar(*([choice for choice in part if choice.name not in names] for part in self))


class Form:
    """The place of something that only the dashboard has, such as a form that writes, and what it is about."""

    def __init__(self, name: str, *about: Any) -> None:
        self.name, self.about = name, about


class Beside(NamedTuple):
    """Columns, which a narrow screen stacks."""

    columns: Sequence[Iterable[Block]]
    widths: Sequence[int] = ()


class Section(NamedTuple):
    """One run's part of a page that has every run's. A link that names the run leads here."""

    run: str
    title: str
    blocks: Iterable[Block]


Block = Markup | Table | Chart | Bar | Form | Beside | Section | None
Blocks = Iterator[Block]


def rows_beside(draw: Callable[[], go.Figure], description: str, table: Table, urls: Urls) -> Beside:
    """A table, beside a chart with a row for each of its rows. The table is `about` some runs."""
    height = 60 + 35 * min(len(table.frame), table.size)
    subject = " against ".join(table.about.values())
    view = replace(urls.view, format=None, methods=None)  # the runs' names say these
    return Beside([[Chart(lambda: draw().update_layout(height=height), description, subject, view)], [table]])
