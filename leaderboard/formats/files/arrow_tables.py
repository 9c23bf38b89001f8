"""Parquet and clean CSV, as Arrow batches."""

import codecs
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files import limits
from leaderboard.formats.files.opening import open_bytes, open_seekable

_BATCH_BYTES = 24 * limits.MB
# Each cell is either quoted whole or has no quote. On such text all readers of CSV agree.
_CLEAN = r'\A(?:(?:"(?:[^"]|"")*"|[^"{0}\r\n\x00\x1a]*)(?:[{0}]|\r?\n))*\z'


class UnusualError(Exception):
    """The table has something that only reading it row by row can judge, or explain."""


def parquet_batches(path: Path, name: str, most_rows: int) -> Iterator[Any]:
    with open_seekable(path, name) as file:
        try:
            table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
            if fault := limits.unpacking_fault(
                sum(group.total_byte_size for group in groups), file.seek(0, 2)
            ):
                raise LeaderboardError(f"{name}: {fault}")
            for index, group in enumerate(groups):
                # With dictionary encoding the stated size understates the rows, so the first one is measured.
                if (probe := next(table.iter_batches(1, [index], use_threads=False), None)) is not None:
                    width = max(probe.nbytes, group.total_byte_size // group.num_rows, 1)
                    size = min(max(_BATCH_BYTES // width, 1), most_rows)
                    yield from table.iter_batches(size, [index], use_threads=False)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise unreadable_parquet(name, error) from None


def unreadable_parquet(name: str, error: Exception) -> LeaderboardError:
    cause = str(error).splitlines()[0].rstrip(".")
    return LeaderboardError(f"{name}: not a readable Parquet file ({cause}); get it again")


def csv_batches(path: Path, name: str, names: list[str]) -> Iterator[Any]:
    """Read a CSV file in batches, with all cells as text.

    It must be UTF-8, with exactly these names in its first line.
    """
    size = min(_BATCH_BYTES, limits.RECORD_CHARACTERS // 2)
    with open_bytes(path, name) as file:
        header = file.readline(size).decode("utf-8-sig", "replace").rstrip("\r\n")
        fitting = (
            mark
            for mark in ",\t;|"
            if "\r" not in header and next(csv.reader([header], delimiter=mark)) == names
        )
        if (separator := next(fitting, None)) is None:
            raise UnusualError
        while chunk := file.read(size):
            text, quotes = bytearray(chunk), chunk.count(b'"')
            while (quotes % 2 or not text.endswith(b"\n")) and (
                line := file.readline(size)
            ):  # to the row's end
                text += line
                quotes += line.count(b'"')
                if len(text) > 2 * size:
                    raise UnusualError
            yield from _parsed(bytes(text if text.endswith(b"\n") else text + b"\n"), separator, names)


def _parsed(text: bytes, separator: str, names: list[str]) -> list[Any]:
    if (
        codecs.BOM_UTF8 in text
        or not pc.match_substring_regex(pa.scalar(text), _CLEAN.format(separator)).as_py()
    ):
        raise UnusualError
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowException:
        raise UnusualError from None
    batches: list[Any] = table.to_batches()
    return batches


def column_values(column: Any) -> list[Any]:
    """The column's cells as Python values.

    Asking Arrow for maps as dicts slows every type, so only the columns that hold maps are asked so.
    """
    if column.null_count == len(column):
        return [None] * len(column)
    values: list[Any] = column.to_pylist(maps_as_pydicts="lossy" if "map<" in str(column.type) else None)
    return values
