"""Keep each run's prices, and the tallies of its usage. The view `priced` says what one response cost.

A list price is settled once, when a run first has token counts on a dataset. Only the user's own prices change later.
"""

import json
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from leaderboard.prices import Rates, find_price, noon
from leaderboard.store import changes
from leaderboard.store.rows import QUESTIONS_IN_ROW


def tally_usage(connection: DuckDBPyConnection, run_ids: Iterable[int]) -> None:
    """Price what is new in these runs and count their usage afresh, after their responses have changed."""
    these = _among(run_ids)
    connection.execute(f"DELETE FROM usage_tallies WHERE {these}")
    with_usage = f"SELECT DISTINCT run_id FROM responses WHERE {these} AND usage IS NOT NULL"
    if used := connection.execute(with_usage).fetchall():
        these = _among(run_id for (run_id,) in used)
        _settle_list_prices(connection, these)
        _set_own_prices(connection, these)
        _tally(connection, these)


def reprice(connection: DuckDBPyConnection) -> None:
    """Apply the user's own prices afresh, after a model's details or names have changed."""
    if changed := _set_own_prices(connection, "true"):
        connection.execute(f"DELETE FROM usage_tallies WHERE {_among(changed)}")
        _tally(connection, _among(changed))


def list_rates(
    settings: Mapping[str, Any], names: Iterable[str], version: str | None, stored: date
) -> list[Rates]:
    """The list price of calls with these settings, which were stored on that day. Empty where it is not known.

    `names` are all that the run's model has had. They count only where the settings name none, and must agree.
    """
    said = {name: value for name, value in settings.items() if isinstance(value, str)}
    # lighteval counts tokens only for a model that it runs itself.
    if said.get("backend") == "local" or said.get("tool") == "lighteval":
        return []
    found = (
        find_price(name, said.get("base_url"), version)
        for name in ([said["model"]] if "model" in said else names)
    )
    prices = {str(price): price for price in found if price}
    if len(prices) != 1:
        return []
    [price] = prices.values()
    if when := _time(said.get("date") or said.get("created", "")):  # the second is Inspect's, in format 2
        return price.rates(when)
    is_our_run = said.get("backend") == "server"  # and so was stored as it was asked
    return price.rates(noon(stored)) if is_our_run or not price.changed_before(stored) else []


def _time(written: str) -> datetime | None:
    try:
        return datetime.fromisoformat(written) if ":" in written else noon(date.fromisoformat(written))
    except ValueError:
        return None


def _settle_list_prices(connection: DuckDBPyConnection, where: str) -> None:
    """Add the missing rows of `prices`. An unknown price gets one too, so that it stays unknown."""
    unsettled = connection.execute(f"""
        SELECT run_id, any_value(settings), any_value(imported), list(DISTINCT (dataset, version)), any_value(model)
        FROM (
            SELECT DISTINCT run_id, dataset, version FROM priced
            WHERE {where} AND input_tokens IS NOT NULL AND output_tokens IS NOT NULL AND above IS NULL
        ) JOIN runs USING (run_id) GROUP BY run_id
    """).fetchall()
    rows, renamed = [], changes.renames(connection) if unsettled else {}
    for run_id, text, imported, parts, model in unsettled:
        names = [model, *(old for old, new in renamed.items() if new == model)]
        settings, stored = json.loads(text), date.fromisoformat(imported[:10])
        for dataset, version in parts:
            own = settings.get(dataset)
            found = list_rates(settings | own if isinstance(own, dict) else settings, names, version, stored)
            rows += [(run_id, dataset, version, *rates) for rates in found or [Rates()]]
    if rows:
        columns = ["run_id", "dataset", "model_version", *Rates._fields]
        connection.register("settled", pd.DataFrame(rows, columns=columns, dtype=object))
        connection.execute("INSERT INTO prices BY NAME FROM settled")


def _set_own_prices(connection: DuckDBPyConnection, where: str) -> list[int]:
    """Give each run the user's prices under any of its model's names. Returns the runs that changed."""
    meant = dict(connection.execute("FROM aliases").fetchall()) | changes.renames(connection)
    given = dict(
        connection.execute("""
            SELECT model, [input_price, output_price, coalesce(cached_price, input_price)]
            FROM models WHERE input_price IS NOT NULL
        """).fetchall()
    )
    changed = []
    runs = f"SELECT DISTINCT run_id, model, own FROM prices JOIN runs USING (run_id) WHERE {where}"
    for run_id, model, before in connection.execute(runs).fetchall():
        main = meant.get(model, model)
        names = [model, main, *sorted(name for name in meant if meant[name] == main)]
        if (now := next((given[name] for name in names if name in given), None)) != before:
            connection.execute("UPDATE prices SET own = ? WHERE run_id = ?", [now, run_id])
            changed.append(run_id)
    return changed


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
