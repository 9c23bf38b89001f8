"""Keep each run's prices, and the tallies of its usage. The view `priced` says what one response cost."""

import json
from collections.abc import Iterable
from typing import Any

from duckdb import DuckDBPyConnection

from leaderboard.prices import Rates, find_price
from leaderboard.store.rows import QUESTIONS_IN_ROW

_UNKNOWN = (None,) * len(Rates._fields)


def tally_usage(connection: DuckDBPyConnection, run_ids: Iterable[int]) -> None:
    """Price these runs and count their usage afresh, after their responses have changed."""
    these = _among(run_ids)
    connection.execute(f"DELETE FROM prices WHERE {these}; DELETE FROM usage_tallies WHERE {these}")
    with_usage = f"SELECT DISTINCT run_id FROM responses WHERE {these} AND usage IS NOT NULL"
    if used := connection.execute(with_usage).fetchall():
        these = _among(run_id for (run_id,) in used)
        connection.execute(f"""
            INSERT INTO prices (run_id, model_version)
            SELECT run_id, if(min(version) = max(version), min(version), NULL)
            FROM priced WHERE {these} AND usage IS NOT NULL GROUP BY run_id HAVING count(output_tokens) > 0
        """)
        _set_prices(connection, these)
        _tally(connection, these)


def reprice(connection: DuckDBPyConnection) -> None:
    """Price every run afresh, after a model's details or names have changed."""
    if changed := _set_prices(connection, "true"):
        connection.execute(f"DELETE FROM usage_tallies WHERE {_among(changed)}")
        _tally(connection, _among(changed))


def _set_prices(connection: DuckDBPyConnection, where: str) -> list[int]:
    """The user's prices under any of the model's names, or else its list price. Returns the runs that changed."""
    meant = dict(connection.execute("FROM aliases UNION ALL FROM renames").fetchall())
    given = connection.execute(
        "SELECT model, input_price, output_price, cached_price FROM models WHERE input_price IS NOT NULL"
    ).fetchall()
    own = {
        model: Rates(read, written, read if cached is None else cached, read, None)
        for model, read, written, cached in given
    }
    columns, changed = ", ".join(Rates._fields), []
    runs = f"SELECT run_id, model, model_version, settings, {columns} FROM prices JOIN runs USING (run_id)"
    for run_id, model, version, settings, *before in connection.execute(f"{runs} WHERE {where}").fetchall():
        main = meant.get(model, model)
        names = [model, main, *sorted(name for name in meant if meant[name] == main)]
        rates = next((own[name] for name in names if name in own), None)
        rates = rates or _list_price([version, *names] if version else names, json.loads(settings))
        if (now := rates or _UNKNOWN) != tuple(before):
            change = ", ".join(f"{name} = ?" for name in Rates._fields)
            connection.execute(f"UPDATE prices SET {change} WHERE run_id = ?", [*now, run_id])
            changed.append(run_id)
    return changed


def _list_price(names: list[str], settings: dict[str, Any]) -> Rates | None:
    """Nobody bills a model that ran on this computer."""
    if settings.get("backend") == "local":
        return None
    server = settings.get("base_url")
    found = (find_price(name, server if isinstance(server, str) else None) for name in names)
    return next((price.rates for price in found if price), None)


def _tally(connection: DuckDBPyConnection, where: str) -> None:
    """A failed call is left out, or it would make its run look quick and cheap."""
    connection.execute(f"""
        INSERT INTO usage_tallies BY NAME
        WITH answered AS (
            SELECT run_id, question_no, cost_estimated, input_tokens::DOUBLE AS input_tokens,
                output_tokens::DOUBLE AS output_tokens, seconds, cost
            FROM priced WHERE {where} AND ranked AND NOT failed
        ), sums AS (
            SELECT run_id, measure, question_no, sum(amount) AS total, count(*) AS known,
                bool_or(cost_estimated AND measure = 'cost') AS estimated
            FROM answered UNPIVOT (amount FOR measure IN (input_tokens, output_tokens, seconds, cost)) GROUP BY ALL
        )
        SELECT run_id, measure, list(question_no) AS question_no, list(total) AS total, list(known) AS known,
            coalesce(bool_or(estimated), false) AS estimated
        FROM sums GROUP BY run_id, measure, question_no // {QUESTIONS_IN_ROW}
    """)


def _among(run_ids: Iterable[int]) -> str:
    return f"run_id IN ({', '.join(str(int(run_id)) for run_id in run_ids) or 'NULL'})"
