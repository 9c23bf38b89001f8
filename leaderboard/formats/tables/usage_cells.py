"""What a plain record says that its call used, and how its table writes numbers."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from typing import Any, cast

from leaderboard.formats import coerce
from leaderboard.formats.files.opening import Noter
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import Layout, Vocabulary, laid_out
from leaderboard.models.token_counts import KEYS, finish_reason, token_counts
from leaderboard.records import Usage

TWO_READINGS = re.compile(r"^\s*\$?-?[1-9]\d{0,2}[.,]\d{3}\s*$")  # its mark is for thousands, or for decimals
_DECIMAL = re.compile(r"\s*\$?-?\d+([.,])\d+ ?%?\s*")
_SURVEY_ROWS = 200


def _failure(value: Any) -> str | None:
    written = str(value) if isinstance(value, dict | list) and value else coerce.name(value or None)
    return None if written.lower() in (*coerce.GAPS, "false", "0", "no") else written


USAGE = {
    "input_tokens": coerce.whole,
    "output_tokens": coerce.whole,
    "cached_tokens": coerce.whole,
    "cache_write_tokens": coerce.whole,
    "reasoning_tokens": coerce.whole,
    "cost": coerce.dollars,
    "seconds": coerce.seconds,
    "finish_reason": lambda cell: finish_reason(coerce.name(cell)),
    "error": _failure,
}
NUMERIC = ("correct", "milliseconds", *(ours for ours in USAGE if ours not in ("finish_reason", "error")))


def plain_usage(usage: dict[str, Any]) -> dict[str, Any]:
    """A server's usage object, with its token counts under our names."""
    return token_counts(usage) | {key: value for key, value in usage.items() if key not in KEYS}


def row_usage(row: TableRow, layout: Layout, response: str | None) -> Usage | None:
    usage = layout.optional(row, "usage", coerce.mapping)
    if usage:
        usage = plain_usage(usage)
    if (waited := layout.optional(row, "milliseconds", coerce.number)) is not None:
        usage = (usage or {}) | {"seconds": waited / 1000}
    for ours, convert in USAGE.items():
        # Beside a reply, a column named "error" describes a mistake, not a failed call.
        if ours in layout.columns and not (ours == "error" and response):
            value = layout.optional(row, ours, convert)
            usage = usage if value is None else (usage or {}) | {ours: value}
    return cast(Usage | None, usage)


class DecimalMark:
    """Tells from a table's other numbers, such as `0,5`, whether its `1.200` and `1,250` are thousands."""

    def __init__(self, rows: Callable[[], Iterable[TableRow]], vocabulary: Vocabulary, note: Noter) -> None:
        """`rows` reads the table afresh."""
        self._rows, self._vocabulary, self._note = rows, vocabulary, note

    @cached_property
    def mark(self) -> str | None:
        """The point or the comma, if the first rows show one of them and not the other."""
        marks = {
            found[1]
            for row, layout, _ in islice(laid_out(self._rows(), self._vocabulary), _SURVEY_ROWS)
            for cell in _numbers(row, layout).values()
            if (found := _DECIMAL.fullmatch(cell)) and not TWO_READINGS.match(cell)
        }
        return marks.pop() if len(marks) == 1 else None

    def settle(self, row: TableRow, layout: Layout) -> None:
        """Rewrite the row's numbers that have two readings, so that they have the table's."""
        for column, cell in _numbers(row, layout).items():
            if TWO_READINGS.match(cell) and self.mark:
                row.cells[column] = cell.replace("." if self.mark == "," else ",", "").replace(",", ".")
                if self.mark == ",":
                    self._note(
                        "its numbers have decimal commas, so 1,250 was read as 1.25, and 1.250 as 1250"
                    )


def _numbers(row: TableRow, layout: Layout) -> dict[str, str]:
    columns = (layout.columns[ours] for ours in NUMERIC if ours in layout.columns)
    return {column: cell for column in columns if type(cell := row.cells[column]) is str}
