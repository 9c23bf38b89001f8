"""Graded plain records and Parquet exports, read in columns.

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

from leaderboard.columns import Coded, Codes, ResponseColumns, UsageColumns
from leaderboard.errors import LeaderboardError
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files.arrow_tables import UnusualError
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables import plain
from leaderboard.formats.tables.columns import Layout
from leaderboard.formats.tables.distinct import Distinct
from leaderboard.formats.tables.export_cells import listed_verdicts
from leaderboard.formats.tables.plain_batches import (
    AMOUNTS,
    BULKY,
    DETAILS,
    OF_RUNS,
    OUTCOME,
    TEXTS,
    in_batches,
)
from leaderboard.formats.tables.plain_layout import is_export
from leaderboard.formats.tables.plain_rows import PlainTable
from leaderboard.formats.tables.question_cells import own_labels, position, row_options
from leaderboard.formats.tables.usage_cells import NUMERIC, TWO_READINGS, row_usage
from leaderboard.records import Item, Response, RunKey, Usage, Verdict
from leaderboard.text import text_id
from leaderboard.text.options import as_label

T = TypeVar("T")
Answers = tuple[tuple[str, ...], tuple[str, ...]]

_MAY_BE_CHAT = r'(?s)\A(?:"["\\]*\[|\[.*role)'
_NO_RUN, _NO_MCQ_RUN = RunKey("", "", "open"), RunKey("", "", "mcq")


def read(source: Source) -> Iterator[Item | ResponseColumns]:
    table = PlainTable(source)
    try:
        first, layout, batches = in_batches(table)
        reader = _ColumnReader(table, first, layout)
        for batch in batches:
            yield reader.columns(batch)
        reader.check_keys()
    except (LeaderboardError, coerce.CellError, pa.ArrowException):
        raise UnusualError from None
    yield from plain.run_items(table, reader.graders, reader.ranked)


class _ColumnReader:
    def __init__(self, table: PlainTable, first: TableRow, layout: Layout) -> None:
        self._table, self._first, self._layout = table, first, layout
        self._places = Distinct[tuple[RunKey, str]]()
        # A file for each run asks the same questions again, so an import's files share what they have converted.
        self._shared: dict[object, Distinct[Any]] = table.source.shared.setdefault("converted cells", {})
        self._noted: dict[object, Distinct[Any]] = {}
        self._keys: list[Codes] = []
        self._batch: dict[str, Any] = {}
        self._size = 0
        self._is_export = is_export(layout)
        self.graders: Counter[tuple[RunKey, tuple[str, ...]]] = Counter()
        self.ranked: set[RunKey] = set()

    def columns(self, batch: Any) -> ResponseColumns:
        self._batch = dict(zip(batch.schema.names, map(_undictionaried, batch.columns), strict=True))
        self._size = len(batch)
        if self._batch.keys() != self._first.cells.keys():  # a path or a folder's name gave a column
            raise UnusualError
        if any(self._batch[name].null_count < self._size for name in self._named(*BULKY)):
            raise UnusualError
        layout, table = self._layout, self._table
        texts = {ours: self._text(ours) for ours in TEXTS}
        if not self._first.typed and texts["question"].index(layout.columns.get("question", "")).as_py() >= 0:
            raise UnusualError  # a header that is repeated
        if not self._first.typed and self._has_two_readings() and table.decimal_mark.mark == ",":
            raise UnusualError
        questions = self._shared.setdefault("questions", Distinct()).coded(
            [texts["question"]], lambda text: text
        )
        options = [*self._named("choices"), *layout.options]
        offered = self._each("offered", options, lambda row: bool(row_options(row, layout)[0]))
        places = self._converted(
            self._places,
            self._named(*table.runs.naming(layout), *OF_RUNS),
            lambda row, has_choices: table.runs.place(row, layout, has_choices),
            offered.spread(pa.array),
        )
        is_open = places.spread(_are_open)
        answers = self._each("answers", [*options, *self._named("gold")], self._answers, is_open)
        ids = (
            self._each("ids", self._named("question_id"), self._id)
            if "question_id" in layout.columns
            else self._shared.setdefault("made ids", Distinct()).coded([texts["question"]], _made_id)
        )
        examples = [column for pair in layout.examples for column in pair]
        detailed = [*self._named(*DETAILS), *layout.tags.values(), *examples]
        if _may_be_chats(texts["prompt"]) or "system_prompt" in layout.columns:
            detailed, texts["prompt"] = detailed + self._named("prompt", "system_prompt"), self._nulls()
        details = self._each("details", detailed, self._details)
        usage: UsageColumns
        if self._is_export:
            verdicts, usage = self._exported_verdicts(), self._exported_usage()
            texts["extracted"] = texts["reason"] = self._nulls()  # the verdicts have their own
            self._read_additions()
        else:
            verdicts, usage = (
                self._converted(Distinct(), self._named(*OUTCOME), self._verdicts),
                self._usage(),
            )
        found = ResponseColumns(
            places,
            ids,
            questions,
            answers,
            details,
            usage,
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
        has_several_graders = not self._is_export and len({names[:1] for _, names in self.graders}) > 1
        if (keys[1:] == keys[:-1]).any() or has_several_graders:
            raise UnusualError

    def _named(self, *ours: str) -> list[str]:
        return [self._layout.columns[each] for each in ours if each in self._layout.columns]

    def _nulls(self) -> Any:
        return pa.nulls(self._size, pa.string())

    def _has_two_readings(self) -> bool:
        found = (
            pc.match_substring_regex(self._batch[name], TWO_READINGS.pattern)
            for name in self._named(*NUMERIC)
        )
        return any(pc.any(cells).as_py() for cells in found)

    def _text(self, ours: str) -> Any:
        if not (names := self._named(ours)):
            return self._nulls()
        column = self._batch[names[0]]
        if not (_is_text(column.type) or pa.types.is_null(column.type)):
            raise UnusualError
        column = column.cast(pa.string())
        column.validate(full=True)
        if ours == "question" and not self._is_export and _may_be_chats(column):
            raise UnusualError
        if not pc.any(empty := pc.equal(column, "")).as_py():
            return column
        if ours == "response" and not self._first.typed:
            self._table.read_blanks(Response(_NO_RUN, "", "", response=""))
        keeps_empty = ours == "response" or (self._first.typed and ours in ("question", "prompt"))
        return column if keeps_empty else pc.if_else(empty, None, column)

    def _each(self, kind: str, names: list[str], convert: Callable[..., T], *more: Any) -> Coded[T]:
        """Convert cells that depend on nothing else. Other files share the work, unless it left a note."""
        meanings = {theirs: ours for ours, theirs in self._layout.columns.items()}
        way = (
            kind,
            self._first.typed,
            self._is_export,
            *((name, meanings.get(name), self._batch[name].type) for name in names),
        )
        known = self._noted.get(way) or self._shared.pop(way, None) or Distinct()
        notes = len(self._table.source.notes)
        found = self._converted(known, names, convert, *more)
        has_noted = way in self._noted or len(self._table.source.notes) > notes
        (self._noted if has_noted else self._shared)[way] = known
        return found

    def _converted(
        self, known: Distinct[T], names: list[str], convert: Callable[..., T], *more: Any
    ) -> Coded[T]:
        """Convert each distinct combination of these columns' cells.

        `convert` takes these cells as a row, and then a value from each of the arrays `more`.
        """

        def of_cells(*cells: Any) -> T:
            row = TableRow(dict(zip(names, cells, strict=False)), 0, "", self._first.typed)
            return convert(row, *cells[len(names) : len(names) + len(more)])

        columns = [*(self._batch[name] for name in names), *more]
        return known.coded(columns or [self._nulls()], of_cells)

    def _id(self, row: TableRow) -> str:
        found = self._table.given_id(row, self._layout)
        if not found or found == self._layout.columns["question_id"]:  # a header that is repeated
            raise UnusualError
        return found

    def _answers(self, row: TableRow, is_open: bool) -> Answers:
        response, offered = (
            Response(_NO_RUN if is_open else _NO_MCQ_RUN, "", ""),
            row_options(row, self._layout),
        )
        if (
            offered[0]
            and not self._is_export
            and any(
                position(gold) is not None
                for gold in row.read(self._layout.columns.get("gold"), coerce.answers)
            )
        ):
            raise UnusualError  # what such a number means depends on its dataset
        if own_labels(offered):
            raise UnusualError  # they are kept as a tag
        self._table.read_answers(row, self._layout, response, offered)
        return tuple(response.choices or ()), tuple(response.gold)

    def _details(self, row: TableRow) -> Response:
        self._table.read_details(row, self._layout, response := Response(_NO_RUN, "", ""))
        if response.transcript:  # it needs the reply too
            raise UnusualError
        if not row.typed:
            self._table.read_blanks(response)
        return response

    def _usage(self) -> dict[str, Coded[Any]]:
        """Read each column of usage by itself, since nearly every row has a combination of its own."""
        usage = {}
        for ours, convert in (AMOUNTS | {"milliseconds": _seconds}).items():
            for name in self._named(ours):
                usage[ours.removeprefix("milli")] = Distinct[Any]().coded([self._batch[name]], convert)
        return usage

    def _verdicts(self, row: TableRow) -> list[Verdict]:
        layout = replace(
            self._layout,
            columns={ours: theirs for ours, theirs in self._layout.columns.items() if ours in OUTCOME},
        )
        return self._table.outcomes.verdicts(row, layout, Response(_NO_RUN, "", ""), None)

    def _exported_verdicts(self) -> Coded[list[Verdict]]:
        def listed(row: TableRow) -> list[Verdict]:
            if not (verdicts := listed_verdicts(row, self._layout)):
                raise UnusualError
            return verdicts

        checked = [*self._named("verdicts", "correct", "grader"), *({"score"} & self._batch.keys())]
        return self._converted(Distinct(), checked, listed)

    def _exported_usage(self) -> Coded[Usage | None]:
        names = self._named("usage", "milliseconds", *AMOUNTS)
        return self._converted(Distinct(), names, lambda row: row_usage(row, self._layout, None))

    def _read_additions(self) -> None:
        if any(self._batch[name].null_count < self._size for name in self._named("review_samples")):
            raise UnusualError  # a place in a sample needs its whole row
        self._converted(
            Distinct(), self._named("additions"), lambda row: self._table.read_additions(row, self._layout)
        )

    def _count(self, found: ResponseColumns) -> None:
        """Keep what is needed at the file's end: a hash of each row's key, and each run's graders."""
        keys = np.zeros(self._size, np.int64)
        for part in (
            found.places.spread(_hashes),
            found.question_ids.spread(_hashes),
            found.details.spread(_forms),
        ):
            keys = keys * 1_000_003 ^ part.to_numpy()
        self._keys.append(keys)
        kinds = len(found.verdicts.values)
        pairs, counts = np.unique(found.places.codes * kinds + found.verdicts.codes, return_counts=True)
        for pair, times in zip(pairs.tolist(), counts.tolist(), strict=True):
            (run, _), verdicts = found.places.values[pair // kinds], found.verdicts.values[pair % kinds]
            self.graders[run, tuple(verdict.grader for verdict in verdicts)] += times
        ranked = found.details.spread(_are_ranked).to_numpy(zero_copy_only=False)
        self.ranked.update(found.places.values[code][0] for code in np.unique(found.places.codes[ranked]))


def _seconds(milliseconds: Any) -> float | None:
    return None if (waited := coerce.number(milliseconds)) is None else waited / 1000


def _may_be_chats(texts: Any) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, _MAY_BE_CHAT)).as_py())


def _is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def _undictionaried(column: Any) -> Any:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _are_open(places: Sequence[tuple[RunKey, str]]) -> Any:
    return pa.array([key.format == "open" for key, _ in places])


def _are_ranked(details: Sequence[Response]) -> Any:
    return pa.array([each.ranked for each in details])


def _hashes(values: Sequence[object]) -> Any:
    return pa.array(map(hash, values), pa.int64())


def _forms(details: Sequence[Response]) -> Any:
    return _hashes([(each.variant, each.trial, each.attempt) for each in details])


def _made_id(question: str | None) -> str:
    if not (question and question.strip()):
        raise UnusualError
    return text_id(question)


def _labels(extracted: Any, answers: Coded[Answers], is_open: Any) -> Any:
    """The answer to a multiple-choice question is kept as its option's label."""
    chosen = pc.and_not(extracted.is_valid(), is_open)
    questions = map(answers.values.__getitem__, answers.codes[chosen.to_numpy(zero_copy_only=False)].tolist())
    pairs = zip(extracted.filter(chosen).to_pylist(), questions, strict=True)
    labels = pa.array([as_label(answer, choices) for answer, (choices, _) in pairs], pa.string())
    return pc.replace_with_mask(extracted, chosen, labels)
