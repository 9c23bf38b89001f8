"""Hold an import on disk, outside the lock, until it is known to be good."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from leaderboard.columns import ResponseColumns
from leaderboard.records import Response, RunKey
from leaderboard.store.database import numbers_in
from leaderboard.store.engines import quoted
from leaderboard.store.loading.column_tables import column_tables
from leaderboard.store.loading.pairing import answer_keys, pictures_key, stem_key
from leaderboard.store.rows import (
    RESPONSE_FIELDS,
    VERDICT_FIELDS,
    Cells,
    response_row,
    to_arrow,
    turn_cells,
    verdict_row,
)

_BUFFER_BYTES = 48 << 20
_ROW_OVERHEAD = 700
# `run` and `source` number those of the import, and `seq` its responses.
_PLACE = {"run": pa.int32(), "source": pa.int32(), "seq": pa.int64()}
_KEYS = dict.fromkeys(("pictures_key", "stem_key", "choices_key", "gold_key"), pa.int64())
_RESPONSES = _PLACE | RESPONSE_FIELDS | _KEYS | {"gold_text": pa.string()}
_VERDICTS = _PLACE | {"number": pa.int64(), "implied": pa.bool_()} | VERDICT_FIELDS
_TURNS = {"seq": pa.int64(), "turn": pa.int32(), "message": pa.string()}
_FEW_VALUES = ["dataset", "variant", "grader", "status"]


def _filled(table: Any, fields: dict[str, Any], **more: Any) -> Any:
    """The table with further columns, each an array or one value for all rows."""
    columns = {
        name: pa.array(np.broadcast_to(values, len(table)).copy(), fields[name])
        for name, values in more.items()
    }
    return pa.table({name: columns[name] if name in columns else table[name] for name in fields})


@dataclass(frozen=True)
class _Part:
    responses: str
    verdicts: str
    runs: frozenset[int]
    turns: str | None  # of the transcripts, if it has any


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.runs: dict[RunKey, int] = {}
        self.sizes: Counter[int] = Counter()  # of each run: roughly its bytes in memory
        self._parts: list[_Part] = []
        self._discarded: set[int] = set()
        self._waiting: defaultdict[int, list[tuple[int, bool, Cells, list[Cells], list[str]]]] = defaultdict(
            list
        )
        self._bytes = 0
        self.responses = self.verdicts = 0  # how many are written, and so the next `seq` and `number`

    def add(self, response: Response, source: int, *, implied: bool = False) -> None:
        """Stage one response.

        `implied`: the verdicts are ours, not the file's, so they never alter a response already stored.
        """
        turns = turn_cells(response)
        row = (
            *response_row(response, turns),
            pictures_key(response.pictures),
            stem_key(response.question),
            *answer_keys(response.choices, response.gold),
        )
        verdicts = list(map(verdict_row, response.verdicts))
        run = self.runs.setdefault(response.run, len(self.runs))
        self._waiting[run].append((source, implied, row, verdicts, turns))
        size = _ROW_OVERHEAD + sum(
            [len(cell) for cells in (row, turns, *verdicts) for cell in cells if type(cell) is str]
        )
        self.sizes[run] += size
        self._bytes += size
        if self._bytes > _BUFFER_BYTES:
            self.flush()

    def flush(self) -> None:
        """Each run's rows are written together, so that reading one run later skips the others."""
        if not self._waiting:
            return
        responses, verdicts, turns = [], [], list[Cells]()
        for run, waiting in self._waiting.items():
            for source, implied, row, its_verdicts, its_turns in waiting:
                responses.append((run, source, self.responses, *row))
                turns += ((self.responses, *turn) for turn in enumerate(its_turns, 1))
                for cells in its_verdicts:
                    verdicts.append((run, source, self.responses, self.verdicts, implied, *cells))
                    self.verdicts += 1
                self.responses += 1
        self._write(to_arrow(responses, _RESPONSES), to_arrow(verdicts, _VERDICTS), self._waiting, turns)
        self._waiting.clear()
        self._bytes = 0

    def add_columns(self, batch: ResponseColumns, source: int) -> None:
        self.flush()
        numbers = [self.runs.setdefault(key, len(self.runs)) for key, _ in batch.places.values]
        runs = np.array(numbers, np.int32)[batch.places.codes]
        responses, verdicts, owners = column_tables(batch)
        if (np.diff(runs) < 0).any():
            order = np.argsort(runs, kind="stable")
            runs, responses, owners = runs[order], responses.take(order), np.argsort(order)[owners]
            verdicts, owners = verdicts.take(order := np.argsort(owners, kind="stable")), owners[order]
        seqs = self.responses + np.arange(len(runs))
        responses = _filled(responses, _RESPONSES, run=runs, source=source, seq=seqs)
        counted = self.verdicts + np.arange(len(owners))
        verdicts = _filled(
            verdicts,
            _VERDICTS,
            run=runs[owners],
            source=source,
            seq=seqs[owners],
            number=counted,
            implied=False,
        )
        self.responses, self.verdicts = self.responses + len(runs), self.verdicts + len(owners)
        width = (responses.nbytes + verdicts.nbytes) // len(runs)
        self.sizes.update({run: rows * width for run, rows in enumerate(np.bincount(runs).tolist()) if rows})
        self._write(responses, verdicts, np.unique(runs).tolist())

    def _write(self, responses: Any, verdicts: Any, runs: Iterable[int], turns: Sequence[Cells] = ()) -> None:
        stem = self.folder / f"staged-{len(self._parts)}"
        part = _Part(
            f"{stem}-responses.parquet",
            f"{stem}-verdicts.parquet",
            frozenset(runs),
            f"{stem}-turns.parquet" if turns else None,
        )
        if part.turns:  # in small pages, as DuckDB holds a whole one
            pq.write_table(
                to_arrow(turns, _TURNS),
                part.turns,
                compression="none",
                use_dictionary=False,
                write_batch_size=16,
            )
        for path, table in (part.responses, responses), (part.verdicts, verdicts):
            pq.write_table(
                table, path, compression="none", use_dictionary=_FEW_VALUES, write_statistics=["run"]
            )
        self._parts.append(part)

    def finish(self) -> None:
        """Write what is waiting, and give back the memory that reading took."""
        self.flush()
        pa.default_memory_pool().release_unused()

    def discard(self, source: int) -> None:
        self._discarded.add(source)

    def turn_files(self, runs: Iterable[int]) -> list[str]:
        """The files that hold these runs' transcripts, among others."""
        wanted = set(runs)
        return [part.turns for part in self._parts if part.turns and part.runs & wanted]

    def show(self, connection: DuckDBPyConnection, runs: Collection[int]) -> None:
        """Give the connection these runs' rows, as the views `staged` and `staged_verdicts`."""
        parts = [part for part in self._parts if not part.runs.isdisjoint(runs)]
        wanted = f"run IN {numbers_in(runs)} AND source NOT IN {numbers_in([-1, *self._discarded])}"
        files = {
            "staged": [part.responses for part in parts],
            "staged_verdicts": [part.verdicts for part in parts],
        }
        for view, paths in files.items():
            listed = ", ".join(map(quoted, paths))
            connection.execute(
                f"CREATE OR REPLACE TEMP VIEW {view} AS "
                f"FROM read_parquet([{listed}], hive_partitioning = false) WHERE {wanted}"
            )
