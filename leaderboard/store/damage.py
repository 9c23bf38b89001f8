"""Find damage in a database file. DuckDB itself checks only the blocks that a query reads."""

from pathlib import Path

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection

_HEADERS, _BLOCK = 3 * 4096, 256 << 10
_SEED, _FACTOR = np.uint64(5381), np.uint64(0xBF58476D1CE4E5B9)
_SIGNS = ("Corrupt", "corrupt", "checksum", "Could not read enough bytes", "Serialization Error")


def is_damage(error: duckdb.Error) -> bool:
    return any(sign in str(error).partition("\n")[0] for sign in _SIGNS)


def sound_bytes(path: Path) -> int:
    """The size of the file's blocks if each has DuckDB's checksum, else 0.

    This is far quicker than reading every table, but a block that fails may be one that is not in use.
    """
    words, size = np.empty(_BLOCK // 8, np.uint64), 0
    with path.open("rb") as file:
        file.seek(_HEADERS)
        while read := file.readinto(words.data):
            if read < _BLOCK or words[0] != _SEED ^ np.bitwise_xor.reduce(words[1:] * _FACTOR):
                return 0
            size += read
    return size


def check_whole(connection: DuckDBPyConnection, sound: int) -> None:
    """Raises DuckDB's own error if a block in use is damaged or missing. `sound` is from `sound_bytes`."""
    [(expected,)] = connection.execute(
        "SELECT total_blocks * block_size FROM pragma_database_size() WHERE database_name = current_database()"
    ).fetchall()
    if sound < expected:
        tables = "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()"
        for (table,) in connection.execute(tables).fetchall():
            connection.execute(f'SELECT max(hash(COLUMNS(*))) FROM "{table}"').fetchall()
