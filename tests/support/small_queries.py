"""Make DuckDB quicker at the tests' many small queries, with no bearing on what they return."""

from functools import lru_cache

import duckdb

from leaderboard.store import engines


def use_one_thread():
    """Further threads only hand a few rows to and fro, at a cost that grows with the number of cores."""
    engines._SETTINGS["threads"] = 1


def parse_each_text_once():
    """The tests send the same SQL thousands of times, and parsing is a sixth of a small query's time."""
    execute, parsed = duckdb.DuckDBPyConnection.execute, lru_cache(4096)(_statements)

    def execute_parsed(connection, query, *parameters, **keywords):
        *earlier, last = parsed(query) or [query]
        for statement in earlier:
            execute(connection, statement)
        return execute(connection, last, *parameters, **keywords)

    duckdb.DuckDBPyConnection.execute = execute_parsed


def _statements(query):
    with duckdb.default_connection().cursor() as connection:  # one for each call, as any thread may ask
        return connection.extract_statements(query)
