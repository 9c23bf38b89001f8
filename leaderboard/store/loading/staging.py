"""Hold an import on disk, outside the lock, until it is known to be good."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from leaderboard.records import SOURCE, Response, RunKey
from leaderboard.store.loading.pairing import choices_key, stem_key
from leaderboard.store.rows import RESPONSE_FIELDS, VERDICT_FIELDS, Row, response_row, to_arrow, verdict_row
from leaderboard.text.options import option_text

_BUFFER_BYTES = 48 << 20
_ROW_OVERHEAD = 700
_RESPONSES = RESPONSE_FIELDS | {
    "seq": pa.int64(),
    "source": pa.int32(),
    "stem_key": pa.int64(),
    "choices_key": pa.int64(),
    "gold_key": pa.int64(),
    "gold_text": pa.string(),
    "marks": pa.string(),
    "failed": pa.bool_(),
}
_VERDICTS = VERDICT_FIELDS | {"seq": pa.int64(), "position": pa.int32(), "implied": pa.bool_()}


@dataclass(frozen=True)
class Part:
    """Some of one run's rows, from one source."""

    source: int
    responses: str
    verdicts: str
    size: int  # roughly its bytes in memory


@dataclass
class _Buffer:
    responses: list[Row] = field(default_factory=list)
    verdicts: list[Row] = field(default_factory=list)
    size: int = 0


class Stage:
    def __init__(self, folder: Path) -> None:
        self.parts: defaultdict[RunKey, list[Part]] = defaultdict(list)
        self._folder = folder
        self._buffers: defaultdict[tuple[RunKey, int], _Buffer] = defaultdict(_Buffer)
        self._bytes = 0
        self._sequence, self._files = count(), count()

    def add(self, response: Response, source: int, *, implied: bool = False) -> None:
        """`implied`: the verdicts are ours, not the file's, so they never alter a response already stored."""
        buffer, seq, row = self._buffers[response.run, source], next(self._sequence), response_row(response)
        marks, failed, size = "", False, _ROW_OVERHEAD
        for position, verdict in enumerate(response.verdicts):
            cells = verdict_row(verdict)
            buffer.verdicts.append((*cells, seq, position, implied))
            size += _text_bytes(cells)
            failed = failed or verdict.status == "error"
            if verdict.grader.startswith(SOURCE):
                marks += f"{verdict.grader}={verdict.correct};"
        gold = response.gold[0] if response.gold else None
        if gold and response.choices:
            gold = option_text(gold, response.choices)
        keys = (stem_key(response.question), choices_key(response.choices), stem_key(gold))
        buffer.responses.append((*row, seq, source, *keys, gold, marks, failed and not response.response))
        size += _text_bytes(row)
        buffer.size += size
        self._bytes += size
        if self._bytes > _BUFFER_BYTES:
            self.flush()

    def flush(self) -> None:
        for (run, source), buffer in self._buffers.items():
            stem = self._folder / f"staged-{next(self._files)}"
            part = Part(source, f"{stem}-responses.parquet", f"{stem}-verdicts.parquet", buffer.size)
            for path, rows, fields in (
                (part.responses, buffer.responses, _RESPONSES),
                (part.verdicts, buffer.verdicts, _VERDICTS),
            ):
                pq.write_table(to_arrow(rows, fields), path, use_dictionary=False, write_statistics=False)
            self.parts[run].append(part)
        self._buffers.clear()
        self._bytes = 0

    def discard(self, source: int) -> None:
        for key in [key for key in self._buffers if key[1] == source]:
            del self._buffers[key]
        for run, parts in list(self.parts.items()):
            parts[:] = [part for part in parts if part.source != source]
            if not parts:
                del self.parts[run]


def _text_bytes(row: Row) -> int:
    return sum([len(cell) for cell in row if type(cell) is str])
