"""A row of any table, and how a grid of text becomes rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

from leaderboard.errors import LeaderboardError
from leaderboard.formats import coerce
from leaderboard.formats.files import limits
from leaderboard.formats.files.opening import Noter
from leaderboard.text import count, preview

T = TypeVar("T")
Known = Callable[[str], bool]  # whether a column's name is one that the caller reads
Headless = Callable[[list[str]], list[str]]  # column names for a first row that is data, else none
Grid = Iterator[tuple[int, list[str]]]  # (row number, cells)

HEADER_SEARCH_ROWS = 30


@dataclass(slots=True)
class TableRow:
    """One row of a table.

    `cells` maps each column's name to its value. In CSV and xlsx every value is text, empty or not.
    """

    cells: dict[str, Any]
    number: int
    prefix: str  # "results.csv, row"
    typed: bool = False  # JSON and Parquet tell null from empty text
    spellings: Mapping[str, str] | None = None  # the file's own names, where `cells` has ours
    unnested: Mapping[str, Any] | None = None  # the cells as they were, before paths into them became columns

    @property
    def place(self) -> str:
        return f"{self.prefix} {self.number}"

    def read(self, column: str | None, convert: Callable[[Any], T]) -> T:
        """Convert the cell of this column, or refuse it by its place. An absent column reads as None."""
        try:
            return convert(None if column is None else self.cells.get(column))
        except coerce.CellError as error:
            raise self.refuse(column, str(error)) from None

    def text(self, column: str | None) -> str | None:
        return self.read(column, coerce.text)

    def name(self, column: str | None) -> str:
        return self.read(column, coerce.name)

    def required(self, column: str, convert: Callable[[Any], str | None] = coerce.text) -> str:
        if not (value := self.read(column, convert)) or value.isspace():
            raise self.refuse(column, "it is missing or empty; fill it in")
        return value

    def refuse(self, column: str | None, cause: str) -> LeaderboardError:
        if column and self.spellings:
            column = self.spellings.get(column, column)
        where = self.place if column is None else f"{self.place}, column {preview(column, 60)!r}"
        return LeaderboardError(f"{where}: {cause}")


def json_row(value: Any, number: int, prefix: str) -> TableRow:
    row = TableRow(value, number, prefix, True)
    if type(value) is not dict:
        raise row.refuse(None, 'it is not a JSON object; write each record as {"column": value, ...}')
    return row


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's name in one spelling: `question_id` for `Question ID`, `questionId` and `question-id`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).casefold()).strip("_")


def known_names(cells: Sequence[str], known: Known) -> int:
    """Count the cells that name a known column.

    Single letters do not count: they are answers as often as they are names.
    """
    return len({cell for cell in cells if 1 < len(cell.strip()) < 100 and known(cell.strip())})


def header_index(rows: Sequence[Sequence[str]], known: Known) -> int:
    """The row that names the most known columns; else the first that is about as full as the rest."""
    scores = [known_names(cells, known) for cells in rows]
    if max(scores) >= 2:
        return scores.index(max(scores))
    filled = [sum(1 for cell in cells if cell.strip()) for cells in rows]
    return next(index for index, size in enumerate(filled) if size * 2 > max(filled))


def grid_rows(
    grid: Grid, name: str, known: Known, note: Noter, headless: Headless | None = None
) -> Iterator[TableRow]:
    """Rows under their header. `headless` names the columns of a table whose first row names none."""
    filled, repeats = _filled(grid, name), 0
    start = _start(filled)
    if not start:
        return
    prefix = f"{name}, row"
    index = header_index([cells for _, cells in start], known)
    number, header = start[index]
    if index:
        note(f"{count(index, 'row')} above row {number} taken for a title and skipped")
    if headless and known_names(header, known) < 2 and (names := headless(header)):
        header, body = [], start[index:]
    else:
        names, body = _names(header, TableRow({}, number, prefix)), start[index + 1 :]
    width = len(names)
    needed = max((at + 1 for at, cell in enumerate(header) if cell.strip()), default=width)
    for number, cells in chain(body, filled):
        if cells == header or (cells[0][:1] == "\ufeff" and [cells[0][1:], *cells[1:]] == header):
            limits.check_skipped(name, repeats := repeats + 1, number)
            note("the header is repeated further down, and was skipped there")
            continue
        if len(cells) != width:
            if len(cells) < needed or any(map(str.strip, cells[width:])):
                raise TableRow({}, number, prefix).refuse(
                    None,
                    f"it has {count(len(cells), 'cell')} where the table has {count(width, 'column')}; "
                    "complete or delete the row, and put quotes round text that holds the separator",
                )
            cells = (cells + [""] * width)[:width]
        yield TableRow(dict(zip(names, cells, strict=False)), number, prefix)


def _filled(grid: Grid, name: str) -> Grid:
    blank = 0
    for number, cells in grid:
        if any(map(str.strip, cells)):
            yield number, cells
        else:
            limits.check_skipped(name, blank := blank + 1, number)


def _start(grid: Grid) -> list[tuple[int, list[str]]]:
    """The rows among which the header is sought. No title is as long as a megabyte."""
    rows, size = [], 0
    for row in islice(grid, HEADER_SEARCH_ROWS):
        rows.append(row)
        if (size := size + sum(map(len, row[1]))) > limits.MB:
            break
    return rows


def _names(header: list[str], row: TableRow) -> list[str]:
    if len(header) > limits.COLUMNS:
        raise row.refuse(
            None, f"it has more than the limit of {limits.COLUMNS:,} columns; write a row a response"
        )
    names = [cell.strip() or f"(column {at})" for at, cell in enumerate(header, 1)]
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise row.refuse(name, "two columns have this name; rename or delete one")
    return names
