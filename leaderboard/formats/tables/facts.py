"""Tables of what is known beside the results: reported figures, other names of models, and model details."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.tables import cells
from leaderboard.formats.tables.cells import CellError, read_cell
from leaderboard.formats.tables.columns import Vocabulary
from leaderboard.formats.tables.record_columns import RECORDS, table_columns
from leaderboard.formats.tables.rows import Row
from leaderboard.formats.tables.table_files import named_rows
from leaderboard.paths import DATA_DIR
from leaderboard.records import Alias, Claim, ModelDetails, Note

Fact = TypeVar("Fact", Claim, Alias, ModelDetails)

_MODEL = "model_name model_id"
_CLAIMS = Vocabulary(
    {
        "model": _MODEL,
        "value": "accuracy score",
        "questions": "n",
        "url": "link",
        **dict.fromkeys(("benchmark", "dataset", "size", "format", "method", "label"), ""),
        **dict.fromkeys(("metric", "origin", "source"), ""),
    }
)
_ALIASES = Vocabulary({"alias": "", "model": _MODEL})
_DETAILS = Vocabulary(
    {
        "model": _MODEL,
        "organisation": "organization org developer",
        "family": "",
        "parameters": "params",
        "billions": "parameters_b params_b parameters_billions",
        "open_weights": "open_weight",
        "tuning": "",
    }
)
_ORIGINS = ("measured", "quoted", "replication")
_SCALES = {"k": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9, "t": 1e12}


def shipped_facts() -> list[Claim | Alias]:
    """The published figures that come with the product, and the aliases that tie them to results."""
    items = (
        item
        for reader, name in ((CLAIMS, "published-figures.csv"), (ALIASES, "aliases.csv"))
        for item in reader.read(Source(DATA_DIR / name, name, name))
    )
    return [item for item in items if isinstance(item, Claim | Alias)]


def _columns(path: Path, vocabulary: Vocabulary) -> set[str]:
    """The table's columns in our terms, unless its rows are about single questions."""
    columns = table_columns(path) or frozenset()
    per_question = RECORDS.ours(columns) & {"question", "question_id", "prompt", "response"}
    return set() if per_question else vocabulary.ours(columns)


def _read(
    vocabulary: Vocabulary, make: Callable[[Row], Fact], key: Callable[[Fact], Hashable], source: Source
) -> Iterator[Fact | Note]:
    notes: dict[str, None] = {}
    seen: dict[Hashable, tuple[Fact, int]] = {}
    for row in named_rows(source, vocabulary, notes.setdefault):
        fact = make(row)
        earlier, number = seen.setdefault(key(fact), (fact, row.number))
        if earlier != fact:
            raise row.refuse(None, f"it contradicts row {number}; delete one, or say what tells them apart")
    if not seen:
        raise LeaderboardError(f"{source.name}: it has no rows under its header; add some")
    yield from (fact for fact, _ in seen.values())
    yield from map(Note, notes)


def _model(row: Row) -> str:
    return cells.required_name(row, "model")


def _read_claims(source: Source) -> Iterator[Claim | Note]:
    given = source.options
    below_one: list[Row | None] = []  # None for each accuracy that can only be a percentage

    def claim(row: Row) -> Claim:
        def text(column: str) -> str:
            return read_cell(row, column, cells.name)

        metric, written = text("metric") or "accuracy", cells.required_name(row, "value")
        metric = "accuracy" if metric.lower() in ("accuracy", "acc") else metric
        value = read_cell(row, "value", _figure)
        if metric == "accuracy":
            if not 0 <= value <= 100:
                raise row.refuse("value", f"{value:g} is not an accuracy; write a percentage from 0 to 100")
            below_one.append(row if value <= 1 and not written.endswith("%") else None)
        return Claim(
            given.benchmark or text("benchmark") or source.collection,
            _model(row),
            value,
            text("dataset") or given.dataset or "",
            read_cell(row, "format", cells.answer_format) or given.format or "",
            text("method") or given.method or "",
            given.label or text("label"),
            metric,
            read_cell(row, "questions", cells.whole),
            text("size"),
            read_cell(row, "origin", _origin),
            text("source") or source.path.name,
            text("url"),
        )

    yield from _read(
        _CLAIMS, claim, lambda fact: replace(fact, value=0, questions=None, size="", url=""), source
    )
    if below_one and below_one[0] and all(below_one):
        raise below_one[0].refuse(
            "value",
            "every accuracy is at most 1, so they may be fractions; write percentages, as 70.1 or 0.7%",
        )


def _figure(value: Any) -> float:
    figure = cells.number(cells.name(value).removesuffix("%"))
    if figure is None:
        raise CellError(f"{cells.shown(value)} is not a figure; write one, or delete the row")
    return figure


def _origin(value: Any) -> str:
    word = cells.name(value).lower()
    if word and word not in _ORIGINS:
        raise CellError(f"{cells.shown(value)} is not an origin; write {', '.join(_ORIGINS)}, or nothing")
    return word


def _alias(row: Row) -> Alias:
    return Alias(cells.required_name(row, "alias"), _model(row))


def _details(row: Row) -> ModelDetails:
    organisation, family, tuning = (
        read_cell(row, column, cells.name) or None for column in ("organisation", "family", "tuning")
    )
    billions = read_cell(row, "billions", cells.number)
    parameters = read_cell(row, "parameters", _parameters) or (round(billions * 1e9) if billions else None)
    return ModelDetails(
        _model(row), organisation, family, parameters, read_cell(row, "open_weights", cells.truth), tuning
    )


def _parameters(value: Any) -> float | None:
    written = cells.name(value).lower()
    if scaled := re.fullmatch(rf"(.*\d) ?({'|'.join(_SCALES)})", written):
        return round(_figure(scaled[1]) * _SCALES[scaled[2]])
    amount = None if written in ("unknown", "undisclosed", "?") else cells.number(written)
    if amount is not None and amount < 10_000:
        raise CellError(
            f"{cells.shown(value)} could be millions or billions; write it as 135M, 7B or 7000000000"
        )
    return amount


def _has_claims(path: Path) -> bool:
    columns = _columns(path, _CLAIMS)
    # A bare summary of scores beside the results is not a set of claims.
    return columns >= {"model", "value"} and not columns.isdisjoint(("benchmark", "source", "url"))


def _has_details(path: Path) -> bool:
    columns = _columns(path, _DETAILS)
    return (
        "model" in columns
        and len(columns) > 1
        and "correct" not in RECORDS.ours(table_columns(path) or set())
    )


CLAIMS = Reader("reported figures", _has_claims, _read_claims)
ALIASES = Reader(
    "aliases",
    lambda path: _columns(path, _ALIASES) == {"alias", "model"},
    partial(_read, _ALIASES, _alias, lambda fact: fact.alias),
)
DETAILS = Reader("model details", _has_details, partial(_read, _DETAILS, _details, lambda fact: fact.model))
READERS = [CLAIMS, ALIASES, DETAILS]
