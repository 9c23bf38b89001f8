"""Graded plain records, read in columns.

The rules are those of `plain_rows`, run once for each distinct value. At anything unusual, a fault included,
this gives up with `UnusualError`, and the file is read again row by row. So both ways give the same messages.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leaderboard.columns import Coded, Codes, ResponseColumns
from leaderboard.errors import LeaderboardError
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files.arrow_tables import UnusualError, column_values, csv_batches, parquet_batches
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables import plain
from leaderboard.formats.tables.columns import Layout
from leaderboard.formats.tables.plain_rows import PLACE, Reading
from leaderboard.formats.tables.question_cells import position, row_options
from leaderboard.formats.tables.sample_lists import is_plural
from leaderboard.formats.tables.table_files import table_kind
from leaderboard.formats.tables.verdict_cells import USAGE
from leaderboard.records import Item, Response, RunKey, Verdict
from leaderboard.text import text_id
from leaderboard.text.options import as_label

T = TypeVar("T")
Memory = dict[object, dict[Any, Any]]  # for each way of converting cells, what it has made of them
Answers = tuple[tuple[str, ...], tuple[str, ...]]

_DETAILS = ("variant", "trial", "attempt", "ranked", "tags", "examples")
_USAGE = {
    ours: USAGE[ours] for ours in USAGE if ours not in ("finish_reason", "error")
}  # these bear on verdicts
_OUTCOME = ("correct", "status", "grader")
_TEXTS = ("question", "prompt", "response", "extracted", "reason")
_SUPPORTED = {
    *PLACE,
    *_DETAILS,
    *_USAGE,
    *_OUTCOME,
    *_TEXTS,
    "milliseconds",
    "question_id",
    "choices",
    "gold",
}
_MAY_BE_CHAT = r'(?s)\A(?:"["\\]*\[|\[.*role)'
_BATCH_ROWS = 100_000
_REMEMBERED = 150_000  # distinct values of one kind
_APART = "\x1f"
_ALIKE_IN_FILES = ("offered", "answers", "ids", "details")  # they depend on nothing but their cells
_NO_RUN = RunKey("", "", "open")


def read(source: Source) -> Iterator[Item | ResponseColumns]:
    kind, options, reading = table_kind(source.path), source.options, Reading(source)
    if kind not in ("parquet", "delimited") or options.questions or options.repeats or options.wide:
        raise UnusualError
    try:
        first, layout = next(reading.rows(), (None, Layout()))
        if first is None or not _is_supported(layout):
            raise UnusualError
        table, names = _Table(reading, first, layout), list(first.cells)
        batches = (
            parquet_batches(source.path, source.name, _BATCH_ROWS)
            if first.typed
            else csv_batches(source.path, source.name, names)
        )
        for batch in batches:
            yield table.columns(batch)
        table.check_keys()
    except (LeaderboardError, coerce.CellError, pa.ArrowException):
        raise UnusualError from None
    yield from plain.run_items(reading, table.graders, table.ranked)


def _is_supported(layout: Layout) -> bool:
    columns = layout.columns
    return (
        _SUPPORTED >= columns.keys() >= {"correct"}
        and ("question_id" in columns or "question" in columns)
        and not columns.keys() >= {"seconds", "milliseconds"}
        and ("gold" in columns or "label" not in columns)
        and ("response" in columns or "prompt" not in columns)
        and not any(is_plural(columns.get(ours, "")) for ours in ("response", "extracted", "correct"))
    )


class _Table:
    def __init__(self, reading: Reading, first: TableRow, layout: Layout) -> None:
        self._reading, self._first, self._layout = reading, first, layout
        self._own: Memory = {}
        self._shared: Memory = reading.source.shared.setdefault("converted cells", {})
        self._noted: set[str | None] = set()
        self._keys: list[Codes] = []
        self._batch: dict[str, Any] = {}
        self._size = 0
        self.graders: Counter[tuple[RunKey, tuple[str, ...]]] = Counter()
        self.ranked: set[RunKey] = set()

    def columns(self, batch: Any) -> ResponseColumns:
        self._batch, self._size = dict(zip(batch.schema.names, batch.columns, strict=True)), len(batch)
        if self._batch.keys() != self._first.cells.keys():  # a path or a folder's name gave a column
            raise UnusualError
        layout, reading = self._layout, self._reading
        texts = {ours: self._text(ours) for ours in _TEXTS}
        questions = _coded(texts["question"])
        offered = self._each(
            "offered", [*self._named("choices"), *layout.options], lambda row: row_options(row, layout)
        )
        has_choices = np.array([bool(choices) for choices, _ in offered.values])[offered.codes]
        places = self._each(
            None,
            self._named(*PLACE),
            lambda row, has: reading.place(row, layout, has),
            Coded([False, True], has_choices.astype(np.int64)),
        )
        is_open = Coded(
            [False, True],
            np.array([key.format == "open" for key, _ in places.values], np.int64)[places.codes],
        )
        answers = self._each(
            "answers", [*self._named("choices", "gold"), *layout.options], self._answers, is_open
        )
        ids = (
            self._each("ids", self._named("question_id"), self._id)
            if "question_id" in layout.columns
            else _ids_of(questions)
        )
        examples = [column for pair in layout.examples for column in pair]
        details = self._each(
            "details", [*self._named(*_DETAILS), *layout.tags.values(), *examples], self._details
        )
        verdicts = self._each("verdicts", self._named(*_OUTCOME), self._verdicts)
        found = ResponseColumns(
            places,
            ids,
            questions,
            answers,
            details,
            self._usage(),
            texts["prompt"],
            texts["response"],
            verdicts,
            _labels(texts["extracted"], answers, is_open),
            texts["reason"],
        )
        self._count(found)
        return found

    def check_keys(self) -> None:
        keys = np.concatenate(self._keys)
        keys.sort()
        if (keys[1:] == keys[:-1]).any() or len({names[:1] for _, names in self.graders}) > 1:
            raise UnusualError

    def _named(self, *ours: str) -> list[str]:
        return [self._layout.columns[each] for each in ours if each in self._layout.columns]

    def _text(self, ours: str) -> Any:
        if not (names := self._named(ours)):
            return pa.nulls(self._size, pa.string())
        column = _undictionaried(self._batch[names[0]])
        if not (_is_text(column.type) or pa.types.is_null(column.type)):
            raise UnusualError
        column = column.cast(pa.string())
        column.validate(full=True)
        if ours in ("question", "prompt") and pc.any(pc.match_substring_regex(column, _MAY_BE_CHAT)).as_py():
            raise UnusualError
        if not pc.any(empty := pc.equal(column, "")).as_py():
            return column
        if ours == "response" and not self._first.typed:
            self._reading.read_blanks(Response(_NO_RUN, "", "", response=""))
        keeps_empty = ours == "response" or (self._first.typed and ours in ("question", "prompt"))
        return column if keeps_empty else pc.if_else(empty, None, column)

    def _each(
        self, kind: str | None, names: list[str], convert: Callable[..., T], *more: Coded[Any]
    ) -> Coded[T]:
        """`convert` on each distinct combination of these cells, as a row, and of `more`."""
        parts = [*(_coded(self._batch[name]) for name in names), *more]
        combined = _combined(parts, self._size)
        meanings = {theirs: ours for ours, theirs in self._layout.columns.items()}
        way = (
            kind,
            self._first.typed,
            *((name, meanings.get(name), self._batch[name].type) for name in names),
        )
        known = self._own.pop(way, None) or self._shared.pop(way, {})
        if len(known) > _REMEMBERED:
            known.clear()
        notes = len(self._reading.source.notes)
        for key in combined.values:
            if key not in known:
                cells = {name: _cell(value) for name, value in zip(names, key, strict=False)}
                known[key] = convert(TableRow(cells, 0, "", self._first.typed), *key[len(names) :])
        if len(self._reading.source.notes) > notes:
            self._noted.add(kind)
        # A file for each run asks the same questions again. But each file must get its own notes.
        (self._shared if kind in _ALIKE_IN_FILES and kind not in self._noted else self._own)[way] = known
        return Coded(list(map(known.__getitem__, combined.values)), combined.codes)

    def _id(self, row: TableRow) -> str:
        found = self._reading.given_id(row, self._layout)
        if not found or found == self._layout.columns["question_id"]:  # a header that is repeated
            raise UnusualError
        return found

    def _answers(self, row: TableRow, is_open: bool) -> Answers:
        response, offered = (
            Response(_NO_RUN._replace(format="open" if is_open else "mcq"), "", ""),
            row_options(row, self._layout),
        )
        if offered[0] and any(
            position(gold) is not None for gold in row.read(self._layout.columns.get("gold"), coerce.answers)
        ):
            raise UnusualError  # what such a number means depends on its dataset
        self._reading.read_answers(row, self._layout, response, offered)
        return tuple(response.choices or ()), tuple(response.gold)

    def _details(self, row: TableRow) -> Response:
        self._reading.read_details(row, self._layout, response := Response(_NO_RUN, "", ""))
        return response

    def _usage(self) -> dict[str, Coded[Any]]:
        """Nearly every row has a usage of its own, so each column is read by itself."""
        usage = {}
        for ours, convert in (_USAGE | {"milliseconds": _seconds}).items():
            for name in self._named(ours):
                cells = _coded(self._batch[name])
                usage[ours.removeprefix("milli")] = Coded(list(map(convert, cells.values)), cells.codes)
        return usage

    def _verdicts(self, row: TableRow) -> list[Verdict]:
        layout = replace(
            self._layout,
            columns={ours: theirs for ours, theirs in self._layout.columns.items() if ours in _OUTCOME},
        )
        return self._reading.outcomes.verdicts(row, layout, Response(_NO_RUN, "", ""), None)

    def _count(self, found: ResponseColumns) -> None:
        """Keep what is needed at the file's end: a hash of each row's key, and each run's graders."""
        if not self._first.typed and self._layout.columns.get("question", "") in found.questions.values:
            raise UnusualError  # a header that is repeated
        details = [(each.variant, each.trial, each.attempt) for each in found.details.values]
        keys = np.zeros(self._size, np.int64)
        for part in (found.places, found.question_ids, Coded(details, found.details.codes)):
            keys = keys * 1_000_003 ^ np.fromiter(map(hash, part.values), np.int64)[part.codes]
        self._keys.append(keys)
        graded = _combined([found.places, found.verdicts], self._size)
        for ((run, _), verdicts), times in zip(
            graded.values, np.bincount(graded.codes).tolist(), strict=True
        ):
            self.graders[run, tuple(verdict.grader for verdict in verdicts)] += times
        ranked = np.array([each.ranked for each in found.details.values])[found.details.codes]
        self.ranked.update(found.places.values[code][0] for code in np.unique(found.places.codes[ranked]))


def _seconds(milliseconds: Any) -> float | None:
    return None if (waited := coerce.number(milliseconds)) is None else waited / 1000


def _is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def _undictionaried(column: Any) -> Any:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _coded(column: Any) -> Coded[Any]:
    """The values can be hashed: a list of texts is a tuple."""
    column = _undictionaried(column)
    if is_list := pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        items = column.flatten()
        if not _is_text(items.type) or items.null_count or pc.any(pc.match_substring(items, _APART)).as_py():
            raise UnusualError
        joined = pc.binary_join(column.cast(pa.list_(pa.string())), _APART)
        column = pc.if_else(pc.equal(pc.list_value_length(column), 0), None, joined)
    encoded = column.dictionary_encode(null_encoding="encode")
    values = column_values(encoded.dictionary)
    if is_list:
        values = [None if value is None else tuple(value.split(_APART)) for value in values]
    return Coded(values, encoded.indices.to_numpy().astype(np.int64))


def _cell(value: Any) -> Any:
    return list(value) if type(value) is tuple else value


def _combined(parts: Sequence[Coded[Any]], size: int) -> Coded[tuple[Any, ...]]:
    """Distinct combinations, in the order in which they first occur."""
    codes = np.zeros(size, np.int64)
    for part in parts:
        codes = (
            pa.array(codes * len(part.values) + part.codes)
            .dictionary_encode()
            .indices.to_numpy()
            .astype(np.int64)
        )
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    columns = [map(part.values.__getitem__, part.codes[firsts].tolist()) for part in parts]
    return Coded(list(zip(*columns, strict=True)) if parts else [()], codes)


def _ids_of(questions: Coded[str | None]) -> Coded[str]:
    if not all(text and text.strip() for text in questions.values):
        raise UnusualError
    return Coded([text_id(text or "") for text in questions.values], questions.codes)


def _labels(extracted: Any, answers: Coded[Answers], is_open: Coded[bool]) -> Any:
    """The answer to a multiple-choice question is kept as its option's label."""
    rows = np.flatnonzero((is_open.codes == 0) & extracted.is_valid().to_numpy(zero_copy_only=False))
    if not len(rows):
        return extracted
    pairs = _combined([_coded(extracted.take(rows)), Coded(answers.values, answers.codes[rows])], len(rows))
    labels = pa.array([as_label(answer, choices) for answer, (choices, _) in pairs.values], pa.string())
    return pc.replace_with_mask(extracted, np.isin(np.arange(len(extracted)), rows), labels.take(pairs.codes))
