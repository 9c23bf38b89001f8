"""A page's blocks as a terminal shows them: sentences and tables, with flags in place of links."""

import shlex
from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

from leaderboard.cli import output
from leaderboard.errors import flag
from leaderboard.present.charts import Chart
from leaderboard.present.layout import Beside, Block, Note
from leaderboard.present.markup import Markup, Part
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.urls import Urls
from leaderboard.text import count
from leaderboard.view import FILTERS, Query, View

_OWN_LINE = ("p", "div", "h2", "h3", "ul", "li")
_MOST_VALUES = 4  # of one flag, in advice


def urls_for(page: str, view: View) -> Urls:
    """In a terminal, an address is the change of flags that leads there."""
    return Urls(page, view, {}, {}, locate=partial(_flags, page, view), medium="terminal")


def show(*sections: Iterable[Block]) -> None:
    """Print the blocks, with an empty line between them."""
    output.say("\n\n".join(text for blocks in sections for text in _rendered(blocks) if text))


def words(part: Part, *, with_flags: bool = True) -> str:
    """The part as plain text."""
    return "\n".join(filter(None, map(str.strip, _words(part, with_flags).split("\n"))))


def lines(part: Part, *, unfolded: bool) -> list[str]:
    """Evidence as lines. Literal text keeps its own, and what is folded is left out, or indented if `unfolded`."""
    if isinstance(part, list):
        return [line for each in part for line in lines(each, unfolded=unfolded)]
    if not isinstance(part, Markup) or part.name not in ("div", "details", "dl", "dd"):
        return words(part).splitlines()
    inner: list[Any] = list(part.parts)
    if part.css == "literal":
        return _verbatim(part).split("\n")
    if part.name == "dl":
        terms = [(words(term), lines(text, unfolded=unfolded)) for term, text in chain(*inner)]
        return [line for term, text in terms for line in _under(f"  {term}: {text[0]}", text[1:])]
    if part.name != "details":
        return lines(inner, unfolded=unfolded)
    title = [each for each in inner[0].parts if not (unfolded and "gist" in getattr(each, "css", ""))]
    first, *rest = words(title).split("\n")
    return _under(first, rest + (lines(inner[1:], unfolded=True) if unfolded else []))


def _under(first: str, rest: list[str]) -> list[str]:
    return [first, *(f"    {line}" for line in rest)]


def _verbatim(part: Part) -> str:
    if isinstance(part, Markup | list):
        return "".join(map(_verbatim, part.parts if isinstance(part, Markup) else part))
    return str(part)


def _rendered(blocks: Iterable[Block]) -> Iterable[str]:
    for block in blocks:
        match block:
            case Markup():
                yield words(block)
            case Note():
                yield words(block.text)
            case Table():
                yield _table(block)
            case Beside():
                for column in map(list, block.columns):
                    yield from () if any(isinstance(each, Chart) for each in column) else _rendered(column)


def _words(part: Part, with_flags: bool) -> str:
    if isinstance(part, list):
        return "".join(_words(each, with_flags) for each in part)
    if not isinstance(part, Markup):
        return "" if part is None else str(part).replace("\n", " ")
    css = part.css.split()
    if "on-screen" in css:
        return ""
    if "tile" in css:
        title, value, detail = (_words(each, False) for each in part.parts)
        return f"{title}: {value}" + f" ({detail})" * bool(detail) + "\n"
    text = _words(list(part.parts), with_flags)
    if part.name == "a" and with_flags and "target" not in part.attributes:
        return f"{text.removesuffix('.')} ({part.attributes['href']}){'.' * text.endswith('.')}"
    if part.name == "code":
        return f"`{text}`"
    if "badge" in css:
        return f"[{text}]"
    return f"\n{'- ' * (part.name == 'li')}{text}\n" if part.name in _OWN_LINE else text


def _table(table: Table) -> str:
    """Every row. Optional columns are left out, the last first, until each row fits on a line."""
    frame = table.complete(table.frame)
    rows = rows_of(frame)
    cells = {column: _cells(column, rows, "number" in column.style(frame)) for column in table.columns}
    optional = [column for column in cells if column.optional]
    while optional and not output.fits(list(chain(*cells.values()))):
        del cells[optional.pop()]
    more = len(table.columns) - len(cells)
    note = f"\n({count(more, 'more column')} in a wider terminal, or through a pipe)" * bool(more)
    return output.grid(list(chain(*cells.values()))) + note


def _cells(column: Column, rows: list[Row], is_number: bool) -> list[output.Cells]:
    """The line under a cell's value becomes a column of its own, unless the cell holds sentences."""
    lines = [[words(line, with_flags=False) for line in column.lines(row)] for row in rows]
    if "wide" in column.css:
        return [output.Cells(column.heading, ["\n".join(filter(None, each)) for each in lines])]
    values, under = ([each[side].replace("\n", ", ") for each in lines] for side in (0, 1))
    beside = [output.Cells("" if column.interval is None else "95% interval", under)] if any(under) else []
    return [output.Cells(column.heading, values, is_number), *beside]


def _flags(here: str, view: View, page: str, query: Query) -> str:
    """Empty where no change of filters leads from this command to that address."""
    if page != here or not query.keys() <= FILTERS.keys():
        return ""
    now, then, said = view.query(), View.from_query(query).query(), []
    for name, declared in FILTERS.items():
        if (values := [value for value in then.get(name, ()) if value]) == list(
            filter(None, now.get(name, ()))
        ):
            continue
        if not values:
            said.append(f"without {flag(name)}")
        elif declared.kind == "switch":
            said.append(flag(name) if declared.on is True else f"{flag(name)} {declared.on}")
        else:
            said += [f"{flag(name)} {shlex.quote(value)}" for value in values[:_MOST_VALUES]]
            said += ["..."] * (len(values) > _MOST_VALUES)
    return " ".join(said)
