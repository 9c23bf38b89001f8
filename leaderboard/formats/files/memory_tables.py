"""A pandas or Arrow table, saved as Parquet so that it is read as a file would be."""

from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from leaderboard.errors import LeaderboardError


@runtime_checkable
class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: None = None) -> object: ...


MemoryTable = pd.DataFrame | ArrowTable


def save_table(table: MemoryTable, path: Path) -> Path:
    """Write the table to `path`, whose name stands for it in messages."""
    try:
        saved = _from_frame(table) if isinstance(table, pd.DataFrame) else pa.table(table)
        if len(set(saved.column_names)) < saved.num_columns:
            raise ValueError("two columns have one name")
        # Parquet cannot hold a column of nothing but empty objects.
        hollow = [field.name for field in saved.schema if field.type == pa.struct([])]
        pq.write_table(saved.drop_columns(hollow), path)
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        cause = "; ".join(map(str, error.args))
        raise LeaderboardError(
            f"{path.name}: Arrow cannot hold it ({cause}); give each column a name of its own and values of one "
            "type, such as text"
        ) from None
    return path


def _from_frame(frame: pd.DataFrame) -> Any:
    """The frame as an Arrow table. An index becomes a column only if it has a name."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return pa.Table.from_pandas(frame.reset_index(named).rename(columns=str), preserve_index=False)
