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
from leaderboard.formats.tables.columns import Layout, Vocabulary, listing

_SURVEY_ROWS = 1000
# A model may have several columns, such as `gpt-4o_response` and `gpt-4o_correct`.
_PARTS = {
    **dict.fromkeys(("response", "output", "answer", "prediction", "completion"), "response"),
    **dict.fromkeys(("is_correct", "correct", "verdict", "score", "judge_score", "judge"), "correct"),
    **dict.fromkeys(("extracted", "extracted_answer"), "extracted"),
}
_PART = "|".join(_PARTS)
_NAMED = re.compile(
    rf"(?P<model>.+?)[ _.:-]+(?P<part>{_PART})|(?P<first>{_PART})[ _.:-]+(?P<of>.+)", re.IGNORECASE
)
# Row numbers, as pandas saves them, and remarks.
_NO_MODEL = re.compile(r"\(column \d+\)|Unnamed: \d+|index|(note|remark|comment)s?", re.IGNORECASE)
_VERDICT_WORD = re.compile(r"correct|wrong|pass|fail|[✓✔✅✗✘❌]", re.IGNORECASE)


def lengthened(rows: Iterable[TableRow], vocabulary: Vocabulary, source: Source) -> Iterator[TableRow]:
    """Every column that means nothing else is a model's. An empty cell is no response."""
    rest = iter(rows)
    if not (start := list(islice(rest, _SURVEY_ROWS))):
        return
    header = replace(start[0], cells={name: None for row in start for name in row.cells})
    layout = vocabulary.layout(header)
    models = _models(start, layout)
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
            if all(coerce.is_blank(own.get(ours)) for ours in _PARTS.values()):
                source.warn("an empty cell was read as a question that the model was not asked")
            else:
                yield replace(row, cells=shared | own | {"model": model}, spellings=parts)


def _models(rows: list[TableRow], layout: Layout) -> dict[str, dict[str, str]]:
    """Each model's columns, by their meaning. Beside `m_response`, `m_cost` is a column of `m`, and no model."""
    models: defaultdict[str, dict[str, str]] = defaultdict(dict)
    matches = {name: _NAMED.fullmatch(name) for name in layout.ignored if not _NO_MODEL.fullmatch(name)}
    owners = sorted({named["model"] or named["of"] for named in matches.values() if named}, key=len)[::-1]
    for column, named in matches.items():
        if named:
            models[named["model"] or named["of"]][_PARTS[(named["part"] or named["first"]).lower()]] = column
        elif owner := next((each for each in owners if column.startswith((f"{each}_", f"{each} "))), None):
            models[owner][column[len(owner) + 1 :]] = column
        else:
            models[column][_meaning(rows, column, layout.columns.get("gold"))] = column
    return models


def _meaning(rows: list[TableRow], column: str, gold: str | None) -> str:
    """Truth values and scores are verdicts, unless the gold answers are written in the same way."""
    if not gold:
        return "correct" if _all_read(rows, column, coerce.truth, coerce.number) else "response"
    if not _all_read(rows, column, coerce.truth):
        has_digits = any(re.search(r"\d", str(row.cells.get(gold))) for row in rows)
        return "correct" if not has_digits and _all_read(rows, column, coerce.truth, _share) else "response"
    if not _all_read(rows, gold, coerce.truth):
        return "correct"
    own, golds = _spellings(rows, column), _spellings(rows, gold)
    if not own or own & golds:
        return "response"
    if own == {"verdict"} or not golds:
        return "correct"
    raise rows[0].refuse(
        column, f"it could hold replies or verdicts; name it {column}_response or {column}_correct"
    )


def _spellings(rows: list[TableRow], column: str) -> set[str]:
    """The ways in which a column of truth values writes them."""
    cells = [coerce.name(cell) for row in rows if coerce.truth(cell := row.cells.get(column)) is not None]
    return {
        "digit" if cell[0].isdigit() else "verdict" if _VERDICT_WORD.search(cell) else "word"
        for cell in cells
    }


def _share(value: Any) -> None:
    if not 0 <= (coerce.number(value) or 0) <= 1:
        raise coerce.CellError


def _all_read(rows: list[TableRow], column: str, *converters: Callable[[Any], object]) -> bool:
    def reads(value: Any, convert: Callable[[Any], object]) -> bool:
        try:
            convert(value)
        except coerce.CellError:
            return False
        return True

    return all(any(reads(row.cells.get(column), convert) for convert in converters) for row in rows)
