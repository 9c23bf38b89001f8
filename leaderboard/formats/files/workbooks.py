"""Excel workbooks, read as the text that their cells show."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import IO, Any

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files.archives import Unpacker
from leaderboard.formats.files.opening import Noter
from leaderboard.formats.files.rows import (
    HEADER_SEARCH_ROWS,
    Grid,
    Headless,
    Known,
    TableRow,
    grid_rows,
    known_names,
)

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def workbook_rows(
    file: IO[bytes], name: str, known: Known, note: Noter, headless: Headless | None
) -> Iterator[TableRow]:
    """The rows of every visible sheet that has the table's columns."""
    try:
        with zipfile.ZipFile(file) as archive:
            Unpacker(file.seek(0, 2)).count(name, sum(entry.file_size for entry in archive.infolist()))
        with closing(_open(file, values=False)) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            scores = [_score(_grid(file, sheet), known) for sheet in sheets]
            best = max(scores, default=0)
            chosen = [sheet for sheet, score in zip(sheets, scores, strict=True) if score >= max(3, best - 2)]
            chosen = chosen or [sheets[scores.index(best)]]
            for sheet in book.worksheets:
                title = name if len(book.worksheets) == 1 else f"{name}, sheet {sheet.title!r}"
                if sheet in chosen:
                    yield from grid_rows(_grid(file, sheet), title, known, note, headless)
                elif _score(_grid(file, sheet), known) >= 0:
                    note(f"sheet {sheet.title!r} was skipped, as it is hidden or lacks the table's columns")
    except LeaderboardError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise LeaderboardError(
            f"{name}: not a readable workbook ({error}); save it again as xlsx or CSV"
        ) from None


def _open(file: IO[bytes], *, values: bool) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        return load_workbook(file, read_only=True, data_only=values)


def _score(grid: Grid, known: Known) -> int:
    rows = (cells for _, cells in islice(grid, HEADER_SEARCH_ROWS) if any(cells))
    return max((known_names(cells, known) for cells in rows), default=-1)


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some writers state them wrongly
    return enumerate(sheet.iter_rows(), 1)


def _grid(file: IO[bytes], sheet: Any) -> Grid:
    computed, width = None, 0
    for number, row in _cells(sheet):
        texts = [_text(cell) for cell in row]
        if any(cell.data_type == "f" for cell in row):
            # A formula with no saved result is text that a program wrote, such as the reply "=1+1".
            computed = computed or _cells(_open(file, values=True)[sheet.title])
            results = next(cells for at, cells in computed if at == number)
            texts = [
                text if result.value is None and result.data_type == "n" else _text(result)
                for text, result in zip(texts, results, strict=True)
            ]
        width = max(width, len(texts))
        yield number, texts + [""] * (width - len(texts))


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        shown = cell.number_format or ""
        if shown.endswith("%"):
            return f"{value * 100:.13g}%"
        if value == int(value) and abs(value) < 1e15:
            return str(int(value)).zfill(len(shown) if set(shown) == {"0"} else 0)
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value)
