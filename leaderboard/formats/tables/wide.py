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
from leaderboard.formats.files.rows import TableRow, fold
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
_ROW_NUMBERS = re.compile(r"\(column \d+\)|Unnamed: \d+|index")
# A name made of these words alone describes the question, or sums up the models.
_DESCRIBING = re.compile(
    r"((note|remark|comment|source|origin|url|link|file|language|lang|domain|type|kind|group|section|chapter|exam|"
    r"date|year|time|timestamp|author|annotator|reviewer|explanation|rationale|solution|hint|context|passage|title|"
    r"length|word|token|point|weight|total|sum|mean|average|avg|count|number|num|n|no|of|id|row|question|created|"
    r"updated|at|by|name|tag|version|accuracy|majority|agreement|score)s?(_|$))+|(is|has)_(?!correct).+"
)
_FEWEST_TO_JUDGE = 10  # replies, before a column that never gives the gold answer is taken for no model's


def lengthened(rows: Iterable[TableRow], vocabulary: Vocabulary, source: Source) -> Iterator[TableRow]:
    """Yield a row for each model of each row.

    Every column that means nothing else is a model's. An empty cell is no response.
    """
    rest = iter(rows)
    if not (start := list(islice(rest, _SURVEY_ROWS))):
        return
    header = replace(start[0], cells={name: None for row in start for name in row.cells})
    layout = vocabulary.layout(header)
    models = _models(start, layout)
    strays = [layout.columns[ours] for ours in dict.fromkeys(_PARTS.values()) if ours in layout.columns]
    strays += _strays(start, layout, models)
    models = {model: parts for model, parts in models.items() if model not in strays}
    if not models or "model" in layout.columns:
        raise header.refuse(
            None, f"it has no column for each model, but {listing(header.cells)}; leave out {option('wide')}"
        )
    for ours, said in ("response", "responses"), ("correct", "verdicts"):
        if columns := [parts[ours] for parts in models.values() if ours in parts]:
            source.warn(
                f"read {listing(columns)} as models' {said}; {option('columns')} tags.NAME=NAME keeps one out"
            )
    if strays:
        source.warn(
            f"ignored {listing(strays)} as no model's; if one is, end its name in _response or _correct"
        )
    theirs = {*strays, *(column for parts in models.values() for column in parts.values())}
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
    matches = {name: _NAMED.fullmatch(name) for name in layout.ignored if not _ROW_NUMBERS.fullmatch(name)}
    owners = sorted({named["model"] or named["of"] for named in matches.values() if named}, key=len)[::-1]
    for column, named in matches.items():
        if _DESCRIBING.fullmatch(fold(column)):
            models[column] = {}
        elif named:
            models[named["model"] or named["of"]][_PARTS[(named["part"] or named["first"]).lower()]] = column
        elif owner := next((each for each in owners if column.startswith((f"{each}_", f"{each} "))), None):
            models[owner][column[len(owner) + 1 :]] = column
        else:
            models[column][_meaning(rows, column, layout.columns.get("gold"))] = column
    return models


def _strays(rows: list[TableRow], layout: Layout, models: dict[str, dict[str, str]]) -> list[str]:
    """Columns that only describe the question. Their names show it, or that they alone could never be right."""
    gold = layout.columns.get("gold")

    def can_score(parts: dict[str, str]) -> bool:
        if "correct" in parts or not gold:
            return "correct" in parts
        has_options = bool(layout.options) or "choices" in layout.columns  # a reply may name one in any way
        return has_options or _may_answer(rows, parts.get("extracted") or parts["response"], gold)

    hopeless = [model for model, parts in models.items() if parts and not can_score(parts)]
    if len(hopeless) == sum(map(bool, models.values())):
        hopeless = []
    # Most models have a version or a size in their names.
    bare = [name for name in hopeless if models[name] == {"response": name} and not re.search(r"\d", name)]
    return [model for model, parts in models.items() if not parts or model in bare]


def _may_answer(rows: list[TableRow], column: str, gold: str) -> bool:
    pairs = [
        (set(_words(cell)), coerce.as_texts(coerce.structure(row.cells.get(gold))))
        for row in rows
        if not coerce.is_blank(cell := row.cells.get(column))
    ]
    found = (said.issuperset(_words(each)) for said, golds in pairs for each in golds)
    return len(pairs) < _FEWEST_TO_JUDGE or any(found)


def _words(cell: Any) -> list[str]:
    return re.findall(r"\w+", (coerce.as_text(cell) or "").casefold())


def _meaning(rows: list[TableRow], column: str, gold: str | None) -> str:
    """Whether a model's column holds its verdicts or its responses.

    Truth values and scores are verdicts, unless the gold answers are written in the same way.
    """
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
        "digit" if cell[0].isdigit() else "verdict" if coerce.is_verdict_word(cell) else "word"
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
