"""Rows from a table file of any kind: CSV, TSV, JSON, JSON Lines, Parquet or xlsx, compressed or not."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from leaderboard.errors import LeaderboardError
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files.arrow_tables import column_values, parquet_batches, unreadable_parquet
from leaderboard.formats.files.delimited import delimited_grid
from leaderboard.formats.files.json_io import (
    JsonStream,
    first_record,
    json_lines,
    open_json,
    read_json,
)
from leaderboard.formats.files.names import suffix
from leaderboard.formats.files.opening import InputFile, Noter, ignore, looked_once, open_seekable
from leaderboard.formats.files.rows import Headless, Known, TableRow, fold, grid_rows, json_row, known_names
from leaderboard.formats.files.workbooks import workbook_rows
from leaderboard.formats.tables.columns import (
    RECORD_KEY,
    RECORD_VALUE,
    RECORDS,
    Vocabulary,
    laid_out,
    listing,
)
from leaderboard.formats.tables.nested import with_paths

Kind = Literal["delimited", "json", "parquet", "xlsx", "xls"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
}
# Names under which an object holds its list of records.
_LISTS = (
    "results",
    "records",
    "data",
    "rows",
    "items",
    "responses",
    "questions",
    "samples",
    "predictions",
    "details",
)
# Columns of the tables that are no plain records. They help to find the header.
_OF_OTHER_TABLES = {
    "os_answer",
    "os_eval",
    "value",
    "metric",
    "alias",
    "organisation",
    "family",
    "parameters",
    "organization",
    "open_weights",
    "tuning",
    "input_price",
    "output_price",
    "accuracy",
    "source",
}


def table_kind(file: InputFile) -> Kind | None:
    """The kind of table that a file is: by its contents where they tell, else by its name."""
    path = file.path
    named = _KINDS.get(suffix(path))
    if not path.is_file() or not (named or suffix(path) in ("", ".txt", ".dat", ".xls")):
        return None
    if file.start.startswith(b"PAR1"):
        return "parquet"
    if file.start.startswith(b"PK\x03\x04"):
        return "xlsx"
    if file.start.startswith(b"\xd0\xcf\x11\xe0"):  # Excel also puts a workbook with a password in this form
        return "xls"
    text = file.head[:4096].lstrip()
    if text.startswith("{") or (text.startswith("[") and text[1:].lstrip().startswith("{")):
        return "json"
    separated = "\0" not in text and any(mark in text for mark in ",;\t")
    return named or ("delimited" if separated else None)


def read_rows(
    file: InputFile,
    known: Known = lambda column: False,
    *,
    headless: Headless | None = None,
    sniffing: bool = False,
) -> Iterator[TableRow]:
    """Stream the rows. `known` helps to find the separator, the sheet, and the header below a title."""
    kind, path, name = table_kind(file), file.path, file.name
    note = ignore if sniffing else file.note
    if file.fault:
        raise file.fault
    if kind == "delimited":
        yield from grid_rows(delimited_grid(file, known, sniffing), name, known, note, headless)
    elif kind == "json":
        yield from _json_rows(file, known, note, sniffing)
    elif kind == "parquet":
        yield from _parquet_rows(path, name, sniffing)
    elif kind == "xlsx":
        with open_seekable(path, name) as contents:
            yield from workbook_rows(contents, name, known, note, headless)
    elif kind == "xls":
        raise LeaderboardError(
            f"{name}: it is an old Excel workbook (.xls), or has a password; save it as .xlsx, without a password"
        )
    else:
        raise LeaderboardError(f"{name}: not a table; save it as CSV, TSV, JSON, JSON Lines, Parquet or xlsx")


def named_rows(source: Source, vocabulary: Vocabulary) -> Iterator[TableRow]:
    """Rows under the vocabulary's names. Other columns are dropped, with a note."""
    vocabulary = vocabulary.with_map(source.options["columns"])
    rows = read_rows(source.file, vocabulary.knows)
    for row, layout, new in laid_out(with_paths(rows, source.options["columns"].values()), vocabulary):
        if new and layout.ignored:
            source.note(f"ignored {listing(layout.ignored)}")
        row.cells, row.spellings = (
            {ours: row.cells[theirs] for ours, theirs in layout.columns.items()},
            layout.columns,
        )
        yield row


def first_row(file: InputFile, known: Known = lambda column: False) -> dict[str, Any] | None:
    """The first row's cells, for telling formats apart: empty with no rows, None if it is unreadable."""
    try:
        with closing(read_rows(file, known, sniffing=True)) as rows:  # type: ignore[type-var]
            return next((row.cells for row in rows), {})
    except LeaderboardError:
        return None


@looked_once
def table_columns(file: InputFile) -> frozenset[str] | None:
    """The folded names of a table's columns; None if it is unreadable. Never raises."""
    if not table_kind(file):
        return frozenset()
    row = first_row(file, lambda name: RECORDS.knows(name) or fold(name) in _OF_OTHER_TABLES)
    return None if row is None else frozenset(map(fold, row))


def _json_rows(file: InputFile, known: Known, note: Noter, sniffing: bool) -> Iterator[TableRow]:
    """A list of records, an object that holds one, or records one after another."""
    first, name = first_record(file), file.name
    if _is_by_column(first, known) and file.head.lstrip().startswith("{"):
        columns = read_json(file)
        for number, index in enumerate(next(iter(columns.values())), 1):
            yield json_row({key: cells[index] for key, cells in columns.items()}, number, f"{name}, record")
        return
    holder = next((key for key, value in first.items() if _holds_records(key, value)), None)
    may_be_ids = holder is None and not known_names(list(first), known)
    if may_be_ids and _are_answers(file, first):
        yield from _answer_rows(file, sniffing)
        return
    keyed = may_be_ids and _is_keyed(first)
    if holder is None and not keyed and not sniffing and _is_one_a_line(file):
        prefix = f"{name}, line"
        for number, value in json_lines(file):
            yield json_row(value, number, prefix)
        return
    with open_json(file, sniffing=sniffing) as stream:
        while token := stream.peek():
            if token == "[" or keyed:
                yield from _list_rows(stream, name, {})
            elif holder is not None:
                yield from _held_rows(stream, name, holder, note)
            else:
                line = stream.line
                yield json_row(stream.value(), line, f"{name}, line")


def _is_by_column(first: dict[str, Any], known: Known) -> bool:
    """Whether this is a frame as pandas saves it by default: `{"model": {"0": "a", "1": "b"}, ...}`."""
    columns = list(first.values())
    return (
        len(columns) > 1
        and all(isinstance(cells, dict) and cells and cells.keys() == columns[0].keys() for cells in columns)
        and (
            all(map(str.isdigit, columns[0]))
            or known_names(list(first), known) > max(known_names(list(columns[0]), known), 1)
        )
    )


def _is_keyed(value: object) -> bool:
    """Whether this is records under their ids, `{"0": {...}, "1": {...}}`: they then have the same keys."""
    if not (value and isinstance(value, dict) and all(isinstance(record, dict) for record in value.values())):
        return False
    first, *others = islice(value.values(), 20)
    alike = all(2 * len(first.keys() & other.keys()) > min(len(first), len(other)) for other in others)
    return alike and (bool(others) or any(map(str.isdigit, next(iter(value)))))


def _are_answers(file: InputFile, first: dict[str, Any]) -> bool:
    """Whether this is answers under their ids, `{"q1": "Paris"}`. Unlike a record's, these keys do not come again."""
    if not first or any(isinstance(value, dict) for value in first.values()):
        return False
    try:
        with open_json(file, sniffing=True) as stream:
            if stream.peek() != "{":
                return False
            stream.skip()
            return not stream.peek() or first.keys().isdisjoint(islice(stream.members(), 1))
    except LeaderboardError:
        return False


def _answer_rows(file: InputFile, sniffing: bool) -> Iterator[TableRow]:
    with open_json(file, sniffing=sniffing) as stream:
        while stream.peek():
            for key in stream.members():
                line = stream.line
                yield json_row({RECORD_KEY: key, RECORD_VALUE: stream.value()}, line, f"{file.name}, line")


def _holds_records(key: str, value: object) -> bool:
    is_list = isinstance(value, list) and bool(value) and isinstance(value[0], dict)
    return fold(key) in _LISTS and (is_list or _is_keyed(value))


def _is_one_a_line(file: InputFile) -> bool:
    line, ended, _ = file.head.lstrip().partition("\n")
    return bool(ended) and line.startswith("{") and isinstance(coerce.structure(line), dict)


def _held_rows(stream: JsonStream, name: str, holder: str, note: Noter) -> Iterator[TableRow]:
    """Yield the records of `{"model": "m", "results": [...]}`. The names before the list hold for every record."""
    shared: dict[str, Any] = {}
    late = False
    for key in stream.members():
        naming = fold(key) in ("model", "model_name", "benchmark", "dataset", "method", "format")
        if key == holder:
            yield from _list_rows(stream, name, shared)
            late = True
        elif naming and stream.peek() == '"':
            if late:
                raise LeaderboardError(f"{name}, line {stream.line}: put {key!r} before the list {holder!r}")
            shared[key] = stream.value()
        else:
            stream.skip()
            note(f"ignored {key!r}, which stands beside the list {holder!r}")


def _list_rows(stream: JsonStream, name: str, shared: dict[str, Any]) -> Iterator[TableRow]:
    """The records of a list, or of an object that holds them under their ids."""
    keyed = stream.peek() == "{"
    for number, key in enumerate(stream.members() if keyed else stream.array(), 1):
        prefix = f"{name}, line {stream.line}, record"
        row = json_row(stream.value(), number, prefix)
        if keyed:
            row.cells[RECORD_KEY] = key
        if shared:
            row.cells = shared | row.cells
        yield row


def _partition(path: Path) -> dict[str, str | None]:
    """The columns that Hive's layout keeps in folder names: `benchmark=MMLU/model=a%2Fb/part-0.parquet`."""
    columns: dict[str, str | None] = {}
    for folder in path.absolute().parents:
        key, equals, value = folder.name.partition("=")
        if not equals:
            break
        columns[key] = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
    return columns


def _parquet_rows(path: Path, name: str, sniffing: bool) -> Iterator[TableRow]:
    number, prefix, shared = 0, f"{name}, row", _partition(path)
    for batch in parquet_batches(path, name, 1 if sniffing else 2048):
        names = batch.schema.names
        for part in (batch[:1], batch[1:]):  # often the first row is all that is wanted
            try:
                columns = list(map(column_values, part.columns))
            except (ValueError, OverflowError) as error:
                raise unreadable_parquet(name, error) from None
            for values in zip(*columns, strict=True):
                number, cells = number + 1, dict(zip(names, values, strict=True))
                yield TableRow(shared | cells if shared else cells, number, prefix, True)
