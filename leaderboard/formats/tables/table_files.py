"""Rows from a table file of any kind: CSV, TSV, JSON, JSON Lines, Parquet or xlsx, compressed or not."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any, Literal
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from leaderboard.errors import LeaderboardError
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files import limits
from leaderboard.formats.files.delimited import delimited_grid
from leaderboard.formats.files.json_io import (
    JsonStream,
    first_record,
    json_lines,
    open_json,
    read_json,
)
from leaderboard.formats.files.opening import Noter, head, head_bytes, ignore, open_bytes, suffix
from leaderboard.formats.files.rows import Headless, Known, TableRow, fold, grid_rows, json_row
from leaderboard.formats.files.workbooks import workbook_rows
from leaderboard.formats.tables.columns import Layout, Vocabulary, listing

Kind = Literal["delimited", "json", "parquet", "xlsx"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
}
# Names under which an object holds its list of records.
_LISTS = ("results", "records", "data", "rows", "items", "responses", "questions", "samples", "predictions")
_MOST_LAYOUTS = 1000
_BATCH_BYTES = 16 * limits.MB


def table_kind(path: Path) -> Kind | None:
    """By the contents where they tell, else by the name."""
    named = _KINDS.get(suffix(path))
    if not path.is_file() or not (named or suffix(path) in ("", ".txt", ".dat", ".xls")):
        return None
    start = head_bytes(path, 8)
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(b"PK\x03\x04"):
        return "xlsx"
    text = head(path, 4096).lstrip()
    if text.startswith("{") or (text.startswith("[") and text[1:].lstrip().startswith("{")):
        return "json"
    separated = "\0" not in text and any(mark in text for mark in ",;\t")
    return named or ("delimited" if separated else None)


def read_rows(
    path: Path,
    name: str,
    known: Known = lambda column: False,
    note: Noter = ignore,
    *,
    headless: Headless | None = None,
    sniffing: bool = False,
) -> Iterator[TableRow]:
    """Stream the rows. `known` helps to find the separator, the sheet, and the header below a title."""
    with open_bytes(path, name):
        kind = table_kind(path)
    if kind == "delimited":
        yield from grid_rows(delimited_grid(path, name, known, note, sniffing), name, known, note, headless)
    elif kind == "json":
        yield from _json_rows(path, name, note, sniffing)
    elif kind is not None:
        with _seekable(path, name) as file:
            if kind == "xlsx":
                yield from workbook_rows(file, name, known, note, headless)
            else:
                yield from _parquet_rows(file, name, _partition(path), sniffing)
    else:
        raise LeaderboardError(f"{name}: not a table; save it as CSV, TSV, JSON, JSON Lines, Parquet or xlsx")


def laid_out(rows: Iterable[TableRow], vocabulary: Vocabulary) -> Iterator[tuple[TableRow, Layout, bool]]:
    """Each row with the layout of its columns, and whether it is the first with those columns."""
    layouts: dict[tuple[str, ...], Layout] = {}
    for row in rows:
        if (layout := layouts.get(names := tuple(row.cells))) is not None:
            yield row, layout, False
            continue
        layout = vocabulary.layout(row, complete=not layouts)
        if len(layouts) > _MOST_LAYOUTS:
            layouts.clear()
        layouts[names] = layout
        yield row, layout, True


def named_rows(source: Source, vocabulary: Vocabulary) -> Iterator[TableRow]:
    """Rows under the vocabulary's names. Other columns are dropped, with a note."""
    vocabulary = vocabulary.with_map(source.options.columns)
    for row, layout, new in laid_out(
        read_rows(source.path, source.name, vocabulary.knows, source.note), vocabulary
    ):
        if new and layout.ignored:
            source.note(f"ignored {listing(layout.ignored)}")
        row.cells, row.spellings = (
            {ours: row.cells[theirs] for ours, theirs in layout.columns.items()},
            layout.columns,
        )
        yield row


def first_row(path: Path, known: Known = lambda column: False) -> dict[str, Any] | None:
    """The first row's cells, for telling formats apart: empty with no rows, None if it is unreadable."""
    try:
        with closing(read_rows(path, path.name, known, sniffing=True)) as rows:  # type: ignore[type-var]
            return next((row.cells for row in rows), {})
    except LeaderboardError:
        return None


def _json_rows(path: Path, name: str, note: Noter, sniffing: bool) -> Iterator[TableRow]:
    """A list of records, an object that holds one, or records one after another."""
    first = first_record(path)
    if _is_by_column(first) and head(path).lstrip().startswith("{"):
        columns = read_json(path, name)
        for number, index in enumerate(next(iter(columns.values())), 1):
            yield json_row({key: cells[index] for key, cells in columns.items()}, number, f"{name}, record")
        return
    holder = next((key for key, value in first.items() if _holds_records(key, value)), None)
    if holder is None and not sniffing and _is_one_a_line(path):
        prefix = f"{name}, line"
        for number, value in json_lines(path, name, note):
            yield json_row(value, number, prefix)
        return
    with open_json(path, name, note, sniffing=sniffing) as stream:
        while token := stream.peek():
            if token == "[":
                yield from _list_rows(stream, name, {})
            elif holder is not None:
                yield from _held_rows(stream, name, holder, note)
            else:
                line = stream.line
                yield json_row(stream.value(), line, f"{name}, line")


def _is_by_column(first: dict[str, Any]) -> bool:
    """As pandas saves a frame by default: `{"model": {"0": "a", "1": "b"}, ...}`."""
    columns = list(first.values())
    return (
        len(columns) > 1
        and all(isinstance(cells, dict) and cells and cells.keys() == columns[0].keys() for cells in columns)
        and all(map(str.isdigit, columns[0]))
    )


def _holds_records(key: str, value: object) -> bool:
    return fold(key) in _LISTS and isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_one_a_line(path: Path) -> bool:
    line, ended, _ = head(path).lstrip().partition("\n")
    return bool(ended) and line.startswith("{") and isinstance(coerce.structure(line), dict)


def _held_rows(stream: JsonStream, name: str, holder: str, note: Noter) -> Iterator[TableRow]:
    """`{"model": "m", "results": [...]}`: the names before the list hold for every record."""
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
    for number, line in enumerate(stream.array(), 1):
        row = json_row(stream.value(), number, f"{name}, line {line}, record")
        if shared:
            row.cells = shared | row.cells
        yield row


@contextmanager
def _seekable(path: Path, name: str) -> Iterator[IO[bytes]]:
    with open_bytes(path, name) as file:
        if file.seekable():
            yield file
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def _partition(path: Path) -> dict[str, str | None]:
    """The columns that Hive's layout keeps in folder names: `benchmark=MMLU/model=a%2Fb/part-0.parquet`."""
    columns: dict[str, str | None] = {}
    for folder in path.absolute().parents:
        key, equals, value = folder.name.partition("=")
        if not equals:
            break
        columns[key] = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
    return columns


def _parquet_rows(file: IO[bytes], name: str, shared: dict[str, Any], sniffing: bool) -> Iterator[TableRow]:
    number, prefix = 0, f"{name}, row"
    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        names = table.schema_arrow.names
        groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
        if fault := limits.unpacking_fault(sum(group.total_byte_size for group in groups), file.seek(0, 2)):
            raise LeaderboardError(f"{name}: {fault}")
        for index in range(len(groups)):
            # With dictionary encoding the stated size understates the rows, so the first one is measured.
            probe = next(table.iter_batches(1, [index], use_threads=False), None)
            if probe is None:
                continue
            width = max(probe.nbytes, groups[index].total_byte_size // groups[index].num_rows, 1)
            size = 1 if sniffing else min(max(_BATCH_BYTES // width, 1), 2048)
            for batch in table.iter_batches(size, [index], use_threads=False):
                for values in zip(*map(_column_values, batch.columns), strict=True):
                    number, cells = number + 1, dict(zip(names, values, strict=True))
                    yield TableRow(shared | cells if shared else cells, number, prefix, True)
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise LeaderboardError(f"{name}: not a readable Parquet file ({cause}); get it again") from None


def _column_values(column: Any) -> list[Any]:
    """Asking Arrow for maps as dicts slows every type, so only the columns that hold maps are asked so."""
    if column.null_count == len(column):
        return [None] * len(column)
    values: list[Any] = column.to_pylist(maps_as_pydicts="lossy" if "map<" in str(column.type) else None)
    return values
