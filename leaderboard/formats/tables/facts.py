"""Tables of what is known beside the results: reported figures, other names of models, and model details."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from leaderboard.errors import LeaderboardError
from leaderboard.formats import coerce
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.coerce import CellError
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import RECORDS, Vocabulary
from leaderboard.formats.tables.table_files import named_rows, table_columns
from leaderboard.paths import DATA_DIR
from leaderboard.records import Alias, Claim, ModelDetails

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
_PRICES = ("input_price", "output_price", "cached_price")
_DETAILS = Vocabulary(
    {
        "model": _MODEL,
        "organisation": "organization org developer",
        "family": "",
        "parameters": "params",
        "billions": "parameters_b params_b parameters_billions",
        "open_weights": "open_weight",
        "tuning": "",
        **dict.fromkeys(_PRICES, ""),
    }
)
_ORIGINS = ("measured", "quoted", "replication")
_SCALES = {"k": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9, "t": 1e12}


def shipped_facts() -> list[Claim | Alias]:
    """The published figures that come with the product, and the aliases that tie them to results."""
    figures, aliases = (
        Source(DATA_DIR / name, name, name) for name in ("published-figures.csv", "aliases.csv")
    )
    return [*_read_claims(figures), *_read_aliases(aliases)]


def _columns(file: InputFile, vocabulary: Vocabulary) -> set[str]:
    """The table's columns in our terms, unless its rows are about single questions."""
    columns = table_columns(file) or frozenset()
    per_question = RECORDS.ours(columns) & {"question", "question_id", "prompt", "response"}
    return set() if per_question else vocabulary.ours(columns)


def _read(
    vocabulary: Vocabulary, make: Callable[[TableRow], Fact], key: Callable[[Fact], Hashable], source: Source
) -> Iterator[Fact]:
    seen: dict[Hashable, tuple[Fact, int]] = {}
    for row in named_rows(source, vocabulary):
        fact = make(row)
        earlier, number = seen.setdefault(key(fact), (fact, row.number))
        if earlier != fact:
            raise row.refuse(None, f"it contradicts row {number}; delete one, or say what tells them apart")
    if not seen:
        raise LeaderboardError(f"{source.name}: it has no rows under its header; add some")
    yield from (fact for fact, _ in seen.values())


def _read_claims(source: Source) -> Iterator[Claim]:
    given = source.options
    below_one: list[TableRow | None] = []  # None for each accuracy that can only be a percentage

    def claim(row: TableRow) -> Claim:
        text = row.name
        metric, written = text("metric") or "accuracy", row.required("value", coerce.name)
        metric = "accuracy" if metric.lower() in ("accuracy", "acc") else metric
        value = row.read("value", _figure)
        if metric == "accuracy":
            if not 0 <= value <= 100:
                raise row.refuse("value", f"{value:g} is not an accuracy; write a percentage from 0 to 100")
            below_one.append(row if value <= 1 and not written.endswith("%") else None)
        return Claim(
            given["benchmark"] or text("benchmark") or source.collection,
            row.required("model", coerce.name),
            value,
            text("dataset") or given["dataset"] or "",
            row.read("format", coerce.answer_format) or given["format"] or "",
            text("method") or given["method"] or "",
            given["label"] or text("label"),
            metric,
            row.read("questions", coerce.whole),
            text("size"),
            row.read("origin", _origin),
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
    figure = coerce.number(coerce.name(value).removesuffix("%"))
    if figure is None:
        raise CellError(f"{coerce.shown(value)} is not a figure; write one, or delete the row")
    return figure


def _origin(value: Any) -> str:
    word = coerce.name(value).lower()
    if word and word not in _ORIGINS:
        raise CellError(f"{coerce.shown(value)} is not an origin; write {', '.join(_ORIGINS)}, or nothing")
    return word


def _read_aliases(source: Source) -> Iterator[Alias]:
    def alias(row: TableRow) -> Alias:
        return Alias(row.required("alias", coerce.name), row.required("model", coerce.name))

    return _read(_ALIASES, alias, lambda fact: fact.alias, source)


def _details(row: TableRow) -> ModelDetails:
    organisation, family, tuning = (
        row.name(column) or None for column in ("organisation", "family", "tuning")
    )
    billions = row.read("billions", coerce.number)
    parameters = row.read("parameters", _parameters) or (round(billions * 1e9) if billions else None)
    prices = [row.read(column, _price) for column in _PRICES]
    for column, price in zip(_PRICES[:2], prices, strict=False):
        if price is None and set(prices) != {None}:
            raise row.refuse(
                None, f"it has a price but no {column}; give input_price and output_price, or neither"
            )
    return ModelDetails(
        row.required("model", coerce.name),
        organisation,
        family,
        parameters,
        row.read("open_weights", coerce.truth),
        tuning,
        *prices,
    )


def _price(value: Any) -> float | None:
    price = coerce.dollars(value)
    if price and price < 0.001:
        raise CellError(
            f"{coerce.shown(value)} looks like the price of one token; write that of a million, as 2.50"
        )
    return price


def _parameters(value: Any) -> float | None:
    written = coerce.name(value).lower()
    if scaled := re.fullmatch(rf"(.*\d) ?({'|'.join(_SCALES)})", written):
        return round(_figure(scaled[1]) * _SCALES[scaled[2]])
    amount = None if written in ("unknown", "undisclosed", "?") else coerce.number(written)
    if amount is not None and amount < 10_000:
        raise CellError(
            f"{coerce.shown(value)} could be millions or billions; write it as 135M, 7B or 7000000000"
        )
    return amount


def _has_claims(file: InputFile) -> bool:
    columns = _columns(file, _CLAIMS)
    # A table of only models and scores is probably a summary of the results beside it, so it is not read.
    return columns >= {"model", "value"} and not columns.isdisjoint(("benchmark", "source", "url"))


def _has_details(file: InputFile) -> bool:
    columns = _columns(file, _DETAILS)
    return (
        "model" in columns
        and len(columns) > 1
        and "correct" not in RECORDS.ours(table_columns(file) or set())
    )


READERS = [
    Reader("reported figures", _has_claims, _read_claims),
    Reader("aliases", lambda file: _columns(file, _ALIASES) == {"alias", "model"}, _read_aliases),
    Reader("model details", _has_details, partial(_read, _DETAILS, _details, lambda fact: fact.model)),
]
