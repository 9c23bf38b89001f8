"""A table with a column for each model, as a row for each response."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from leaderboard.errors import option
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import Vocabulary, listing

_SURVEY_ROWS = 1000
# A model may have several columns, such as `gpt-4o_response` and `gpt-4o_correct`.
_PARTS = {
    **dict.fromkeys(("response", "output", "answer", "prediction", "completion"), "response"),
    **dict.fromkeys(("is_correct", "correct", "verdict", "score", "judge"), "correct"),
    "extracted": "extracted",
}
_PART = "|".join(_PARTS)
_NAMED = re.compile(
    rf"(?P<model>.+?)[ _.:-]+(?P<part>{_PART})|(?P<first>{_PART})[ _.:-]+(?P<of>.+)", re.IGNORECASE
)
# Row numbers, as pandas saves them, and remarks.
_NO_MODEL = re.compile(r"\(column \d+\)|Unnamed: \d+|index|(note|remark|comment)s?", re.IGNORECASE)


def lengthened(rows: Iterable[TableRow], vocabulary: Vocabulary, source: Source) -> Iterator[TableRow]:
    """Every column that means nothing else is a model's. An empty cell is no response."""
    rest = iter(rows)
    if not (start := list(islice(rest, _SURVEY_ROWS))):
        return
    header = replace(start[0], cells={name: None for row in start for name in row.cells})
    layout = vocabulary.layout(header)
    gold = layout.columns.get("gold")
    models: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for column in (name for name in layout.ignored if not _NO_MODEL.fullmatch(name)):
        if named := _NAMED.fullmatch(column):
            models[named["model"] or named["of"]][_PARTS[(named["part"] or named["first"]).lower()]] = column
        else:
            models[column][_meaning(start, column, gold)] = column
    if not models or "model" in layout.columns:
        raise header.refuse(
            None, f"it has no column for each model, but {listing(header.cells)}; leave out {option('wide')}"
        )
    for ours, said in ("response", "responses"), ("correct", "verdicts"):
        if columns := [parts[ours] for parts in models.values() if ours in parts]:
            source.warn(
                f"read {listing(columns)} as models' {said}; {option('columns')} tags.NAME=NAME keeps one out"
            )
    theirs = {column for parts in models.values() for column in parts.values()}
    for row in chain(start, rest):
        if late := row.cells.keys() - header.cells.keys():
            raise row.refuse(
                min(late), f"the first {_SURVEY_ROWS:,} records lack it; give them this column too"
            )
        shared = {name: cell for name, cell in row.cells.items() if name not in theirs}
        for model, parts in models.items():
            own = {ours: row.cells.get(column) for ours, column in parts.items()}
            if all(map(coerce.is_blank, own.values())):
                source.warn("an empty cell was read as a question that the model was not asked")
            else:
                yield replace(row, cells=shared | own | {"model": model}, spellings=parts)


def _meaning(rows: list[TableRow], column: str, gold: str | None) -> str:
    """Yes, no, 1 and 0 are verdicts, unless the gold answers are such words too. With no gold, so are numbers."""
    if gold and _all_read(rows, gold, coerce.truth):
        return "response"
    return (
        "correct" if _all_read(rows, column, coerce.truth, *([] if gold else [coerce.number])) else "response"
    )


def _all_read(rows: list[TableRow], column: str, *converters: Callable[[Any], object]) -> bool:
    def reads(value: Any, convert: Callable[[Any], object]) -> bool:
        try:
            convert(value)
        except coerce.CellError:
            return False
        return True

    return all(any(reads(row.cells.get(column), convert) for convert in converters) for row in rows)
