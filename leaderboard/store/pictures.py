"""Pictures, each stored once under its digest.

DuckDB handles 2,048 rows at a time, and that many whole pictures would not fit in memory. So a row holds a piece.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from leaderboard.pictures import Picture
from leaderboard.store.database import Database
from leaderboard.store.rows import Cells, to_arrow

_PIECE_BYTES = 16 << 10
_PIECES_AT_ONCE = 2048
_FIELDS = {"digest": pa.string(), "start": pa.int32(), "content": pa.binary()}


def save_pictures(db: Database, files: Mapping[str, Path]) -> None:
    """Store the files, given by digest, that are not stored yet."""
    stored = db.rows("SELECT DISTINCT digest FROM picture_pieces") if files else []
    for batch in _batches({digest: files[digest] for digest in files.keys() - {each for (each,) in stored}}):
        with db.writing() as connection:
            connection.register("taken", to_arrow(batch, _FIELDS))
            connection.execute(
                "INSERT INTO picture_pieces FROM taken ANTI JOIN picture_pieces USING (digest)"
            )


def _batches(files: Mapping[str, Path]) -> Iterator[list[Cells]]:
    """The pieces of some whole pictures at a time."""
    batch: list[Cells] = []
    for digest in sorted(files):
        content = files[digest].read_bytes()
        batch += [
            (digest, at, content[at : at + _PIECE_BYTES]) for at in range(0, len(content), _PIECE_BYTES)
        ]
        if len(batch) >= _PIECES_AT_ONCE:
            yield batch
            batch = []
    if batch:
        yield batch


def find_picture(db: Database, digest: str) -> Picture | None:
    pieces = db.rows("SELECT content FROM picture_pieces WHERE digest = ? ORDER BY start", [digest])
    return Picture(b"".join(piece for (piece,) in pieces)) if pieces else None


def forget_unused_pictures(connection: DuckDBPyConnection) -> None:
    if connection.execute(
        "SELECT digest FROM picture_pieces LIMIT 1"
    ).fetchall():  # else no transcript is read
        connection.execute("""
            DELETE FROM picture_pieces WHERE NOT EXISTS (
                FROM (
                    SELECT unnest(pictures ->> '$[*].digest') FROM responses
                    UNION SELECT unnest(message ->> '$.parts[*].digest') FROM transcripts
                ) AS used (digest) WHERE used.digest = picture_pieces.digest
            )
        """)
