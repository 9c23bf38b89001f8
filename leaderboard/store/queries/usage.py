"""A benchmark's usage tallies, as arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leaderboard.store.database import Database, numbers_in

Amounts = tuple[NDArray[Any], NDArray[Any]]  # for each question: the total, and the responses that it covers
_LISTS = ("question_no", "total", "known")
_AT_ONCE = 200_000  # questions times runs


def usage_tallies(
    db: Database, benchmark: str
) -> tuple[pd.Index, dict[int, dict[str, Amounts]], dict[int, str]]:
    """The questions' numbers; the amounts, by run and measure; and the list price behind each estimated cost."""
    amounts: dict[int, dict[str, Amounts]] = {}
    with db.reading() as connection:
        runs = connection.execute(
            """
            SELECT run_id, string_agg(DISTINCT list_price, ' and ' ORDER BY list_price) FILTER (estimated)
            FROM (SELECT run_id, bool_or(estimated) AS estimated FROM usage_tallies GROUP BY run_id)
            JOIN runs USING (run_id) LEFT JOIN prices USING (run_id)
            WHERE benchmark = ? GROUP BY run_id ORDER BY run_id
            """,
            [benchmark],
        ).fetchall()
        asked = connection.execute("SELECT question_no FROM questions WHERE benchmark = ?", [benchmark])
        numbers = pd.Index(asked.df().question_no)
        for run_ids in _batches([run_id for run_id, _ in runs], len(numbers)):
            found = connection.sql(
                f"FROM usage_tallies WHERE run_id IN {numbers_in(run_ids)}"
            ).to_arrow_table()
            keys = found.select(["run_id", "measure"]).to_pandas()
            for (run_id, measure), rows in keys.groupby(["run_id", "measure"]).indices.items():
                own, *lists = (
                    found[name].take(rows).combine_chunks().flatten().to_numpy() for name in _LISTS
                )
                places = numbers.get_indexer(own)
                total, known = (_spread(values, places, len(numbers)) for values in lists)
                amounts.setdefault(int(run_id), {})[measure] = (total, known)
    return numbers, amounts, {run_id: price for run_id, price in runs if price}


def _batches(run_ids: list[int], questions: int) -> Iterator[list[int]]:
    size = max(1, _AT_ONCE // max(questions, 1))
    return (run_ids[start : start + size] for start in range(0, len(run_ids), size))


def _spread(values: NDArray[Any], places: NDArray[np.intp], size: int) -> NDArray[Any]:
    """An array with these values at these places.

    In the smallest type that will do: a result then takes about 16 bytes in all, not 48.
    """
    is_whole = values.max() < 2**32 and (values == np.trunc(values)).all()
    spread = np.zeros(size, np.min_scalar_type(int(values.max())) if is_whole else np.float32)
    spread[places] = values
    return spread
