"""Users' own SQL, read-only."""

import duckdb
import pandas as pd
from pandas.api.types import infer_dtype

from leaderboard.errors import LeaderboardError
from leaderboard.store.damage import is_damage
from leaderboard.store.database import Database, first_line

_DTYPES = {"integer": "Int64", "floating": "float64", "decimal": "float64", "boolean": "boolean"}


def run_query(db: Database, query: str) -> pd.DataFrame:
    with db.reading(sandboxed=True) as connection:
        try:
            statements = connection.extract_statements(query)
            if len(statements) != 1 or statements[0].type.name not in ("SELECT", "EXPLAIN"):
                raise LeaderboardError(
                    "sql is read-only: give one SELECT, over the views `results`, `verdicts` and `parts`"
                )
            result = connection.execute(query)
            names = [column[0] for column in result.description]
            rows = result.fetchall()
        except duckdb.Error as error:
            if is_damage(error):
                raise
            raise LeaderboardError(
                f"{first_line(error)} (sql is read-only; `DESCRIBE results` lists the columns)"
            ) from None
    # Python's own values: whole numbers stay whole beside a null, and a repeated name keeps both columns.
    unique = [name if name not in names[:place] else f"{name}_{place}" for place, name in enumerate(names)]
    frame = pd.DataFrame(rows, columns=unique, dtype=object)
    kinds = {name: _DTYPES.get(infer_dtype(frame[name]), object) for name in frame}
    return frame.astype({name: kind for name, kind in kinds.items() if _fits(frame[name], kind)})


def _fits(values: pd.Series, kind: object) -> bool:
    return kind != "Int64" or all(value is None or abs(value) < 2**63 for value in values)
