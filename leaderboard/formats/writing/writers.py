"""Write an export's records as CSV, JSON or Parquet, a few at a time."""

import csv
import gzip
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.files import limits
from leaderboard.formats.files.spreadsheet_text import guard
from leaderboard.formats.writing.export_rows import Record
from leaderboard.records import RunKey

Writer = Callable[[Path, Iterable[Record]], None]

_TEXT = pa.string()
_VERDICT = pa.struct(
    {"grader": _TEXT, "correct": pa.bool_(), "status": _TEXT, "extracted": _TEXT, "reason": _TEXT}
    | {"span": pa.list_(pa.int32())}
    | dict.fromkeys(("judge_model", "prompt", "reply", "author", "time", "sample"), _TEXT)
    | {"score": pa.float64(), "sure": pa.bool_(), "rules_version": pa.int32(), "scale": _TEXT}
    | {"corrected_gold": _TEXT, "undoes": _TEXT, "set_aside": pa.bool_()}
)
# Every other column is text. Lists and objects of no fixed shape are written there as JSON.
_TYPES = {
    "choices": pa.list_(_TEXT),
    "tags": pa.map_(_TEXT, _TEXT),
    "trial": pa.int32(),
    "attempt": pa.int32(),
    "ranked": pa.bool_(),
    "correct": pa.bool_(),
    "score": pa.float64(),
    "sure": pa.bool_(),
    "verdicts": pa.list_(_VERDICT),
}
_PARTITIONS = RunKey._fields[:2]
_NEVER_NULL = ("label", "variant")
_GROUP_CHARACTERS = 32 << 20
_GROUP_ROWS = 20_000
# What Hive escapes in a folder's name, and what Windows forbids there. Spark does not decode escaped UTF-8.
_UNSAFE = re.compile(r"""[\x00-\x1f\x7f"#%'*/:=?\\{\[\]^<>|]|[ .]\Z|^_""")

_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def writer_for(path: Path) -> Writer:
    name = path.name.lower()
    if name.endswith(".parquet"):
        return write_parquet
    for ending, write in _TEXT_WRITERS.items():
        if name.removesuffix(".gz").endswith(ending):
            return partial(_write_text, write, name.endswith(".gz"))
    raise LeaderboardError(
        f"{path}: end the name in .parquet, {', '.join(_TEXT_WRITERS)} (with .gz to compress), "
        f"or pass {option('partitioned')} for a folder of Parquet files"
    )


def write_partitions(root: Path, records: Iterable[Record]) -> None:
    """A Parquet file for each run, in folders named `benchmark=B/model=M`."""
    spellings: dict[str, Path] = {}
    for number, (key, run) in enumerate(groupby(records, itemgetter(*RunKey._fields))):
        folder = root
        for column, value in zip(_PARTITIONS, key, strict=False):
            folder /= f"{column}={_UNSAFE.sub(lambda match: f'%{ord(match[0]):02X}', value)}"
            if spellings.setdefault(str(folder).casefold(), folder).name != folder.name and folder.exists():
                raise LeaderboardError(
                    f"{value}: this disk cannot tell apart names that differ in case; export one file"
                )
        folder.mkdir(parents=True, exist_ok=True)
        write_parquet(folder / f"part-{number:05}.parquet", run, _PARTITIONS)


def write_parquet(path: Path, records: Iterable[Record], without: Collection[str] = ()) -> None:
    writer = None
    try:
        for group in _row_groups(records):
            schema = pa.schema({name: _TYPES.get(name, _TEXT) for name in group[0] if name not in without})
            writer = writer or pq.ParquetWriter(path, schema, compression="zstd", compression_level=9)
            writer.write_table(pa.Table.from_pylist(group, schema))
    finally:
        if writer:
            writer.close()


def _row_groups(records: Iterable[Record]) -> Iterator[list[Record]]:
    group: list[Record] = []
    size = 0
    for record in records:
        record = {name: value if name in _TYPES else _as_text(value) for name, value in record.items()}
        for verdict in record["verdicts"]:
            verdict["prompt"] = _as_text(verdict.get("prompt"))
        parts = (record, *record["verdicts"])
        size += sum(len(value) for part in parts for value in part.values() if type(value) is str)
        group.append(record)
        if size > _GROUP_CHARACTERS or len(group) == _GROUP_ROWS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _as_text(value: Any) -> str | None:
    return value if value is None or type(value) is str else _json(value)


def _write_text(
    write: Callable[[IO[str], Iterable[Record]], None], compress: bool, path: Path, records: Iterable[Record]
) -> None:
    with (
        gzip.open(path, "wt", 6, encoding="utf-8", newline="")
        if compress
        else path.open("w", encoding="utf-8", newline="")
    ) as file:
        write(file, map(_readable, records))


def _readable(record: Record) -> Record:
    """The record, unless its pictures make it a longer line than an import reads."""
    in_turns = (turn["parts"] for turn in record["transcript"] or ())
    size = sum(len(part.get("source", "")) for part in chain(record["pictures"] or (), *in_turns))
    if size > 0.9 * limits.RECORD_CHARACTERS:
        raise LeaderboardError(
            f"question {record['question_id']} of {record['model']} has {limits.size_text(size)} of pictures, "
            "which is too much for one line of text; end the name in .parquet"
        )
    return record


def _write_delimited(separator: str, file: IO[str], records: Iterable[Record]) -> None:
    writer = csv.writer(file, delimiter=separator)
    for number, record in enumerate(records):
        if not number:
            writer.writerow(record)
        writer.writerow([_cell(name, value) for name, value in record.items()])


def _cell(name: str, value: Any) -> str:
    if value is None or value == {} or (value == "" and name in _NEVER_NULL):
        return ""
    return guard(value) if type(value) is str else _json(value)


def _write_lines(file: IO[str], records: Iterable[Record]) -> None:
    file.writelines(f"{_json(record)}\n" for record in records)


def _write_list(file: IO[str], records: Iterable[Record]) -> None:
    file.write("[")
    file.writelines(f"{',' if number else ''}\n{_json(record)}" for number, record in enumerate(records))
    file.write("\n]\n")


_TEXT_WRITERS: dict[str, Callable[[IO[str], Iterable[Record]], None]] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".jsonl": _write_lines,
    ".json": _write_list,
}
