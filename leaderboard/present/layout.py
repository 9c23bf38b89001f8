"""The blocks that a page is made of. A front end renders them from the top down."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeGuard

from leaderboard.present.charts import Chart, Figure
from leaderboard.present.markup import Markup, Part, foldout, join, tag
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls
from leaderboard.text import count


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
    placeholder: str = ""  # what it says while it is empty
    labelled: bool = True  # whether its label is shown; it is not where the values speak for themselves
    outdates: Callable[[Any], Iterable[str]] = lambda new: ()  # the parameters that a new value clears

    @property
    def value(self) -> str:
        return self.values[-1] if self.values else ""

    @property
    def is_idle(self) -> bool:
        """Whether there is nothing to choose, so that it is not shown."""
        return self.kind in ("list", "buttons") and len(self.options) < 2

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


@dataclass(frozen=True)
class Note:
    """A remark on the page's answer. Wherever a page gives it, it is shown in the strip under the headline."""

    sentence: Part
    link: Part = None
    matters: bool = False  # it could change the answer, so it is not folded away

    @property
    def text(self) -> Markup:
        return join([self.sentence, self.link], " ")


class Form:
    """The place of something that a front end draws itself, such as a form that writes, and what it is about."""

    def __init__(self, name: str, *about: Any) -> None:
        self.name, self.about = name, about


class Beside(NamedTuple):
    """Columns, which a narrow screen stacks."""

    columns: Sequence[Iterable[Block]]
    widths: Sequence[int] = ()


class Section(NamedTuple):
    """One run's part of a page that has every run's. A link that names the run leads here."""

    run: str
    title: Part
    blocks: Iterable[Block]


Block = Markup | Note | Table | Chart | Bar | Form | Beside | Section | None
Blocks = Iterator[Block]


def is_headline(block: Block) -> TypeGuard[Markup]:
    return isinstance(block, Markup) and block.css == "headline"


def with_notes(blocks: Blocks) -> Blocks:
    """Gather the notes into one strip, under the first headline or else at the end."""
    notes = []
    for block in blocks:
        if isinstance(block, Note):
            notes.append(block)
            continue
        yield block
        if is_headline(block):
            break
    rest = list(blocks)
    yield _strip(notes + [block for block in rest if isinstance(block, Note)])
    yield from (block for block in rest if not isinstance(block, Note))


def _strip(notes: list[Note]) -> Markup | None:
    shown, folded = (
        [tag("div", "note", each.text) for each in notes if bool(each.matters) == is_shown]
        for is_shown in (True, False)
    )
    title = count(len(folded), "more note" if shown else "note")
    more = foldout(title, folded) if folded else None
    return tag("div", "notes", shown, more, role="note") if notes else None


def rows_beside(draw: Callable[[], Figure], description: str, table: Table, urls: Urls) -> Beside:
    """A table, beside a chart with a row for each of its rows. The table is `about` some runs."""
    height = 60 + 35 * min(len(table.frame), table.size)
    subject = "; ".join(filter(None, (" against ".join(table.about.values()), table.part(urls))))
    view = replace(urls.view, format=None, methods=None)  # the runs' names say these
    return Beside([[Chart(lambda: draw().with_layout(height=height), description, subject, view)], [table]])
