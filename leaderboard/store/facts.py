"""What is known beside the results: claims, aliases, model details, excluded datasets and the like."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from leaderboard.changes import MODELS, Log, Redefinition, Rename, renamed_models, without_renames
from leaderboard.definitions import Definitions
from leaderboard.records import (
    Alias,
    Change,
    Claim,
    Conversion,
    Definition,
    Exclusion,
    Fact,
    ModelDetails,
    RunKey,
)
from leaderboard.store import changes
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.usage import reprice

# The table of each kind, and the columns that identify a row: a later fact replaces an earlier one.
_TABLES: dict[type[Fact], tuple[str, list[str]]] = {
    Claim: (
        "claims",
        ["benchmark", "model", "dataset", "format", "method", "label", "metric", "origin", "source"],
    ),
    Alias: ("aliases", ["alias"]),
    Conversion: ("conversions", ["benchmark", "dataset", "question_id", "stem_key"]),
    ModelDetails: ("models", ["model"]),
    Exclusion: ("exclusions", ["benchmark", "dataset"]),
    Definition: ("definitions", ["benchmark", "name", "dataset", "format"]),
}


def stored_facts(db: Database) -> list[Fact]:
    with db.reading() as connection:
        entries = [entry for log in changes.read(connection).values() for entry in log.entries]
        return [*(fact for kind in _TABLES for fact in _read(connection, kind)), *entries]


def save_facts(db: Database, facts: Sequence[Fact]) -> None:
    stored = stored_facts(db) if facts else []
    facts = list(_merged(facts, stored))
    if set(facts) <= set(stored):
        return
    with db.writing() as connection:
        write_facts(connection, facts)
        reprice(connection)


def write_facts(connection: DuckDBPyConnection, facts: Sequence[Fact]) -> None:
    changes.add(connection, (fact for fact in facts if isinstance(fact, Change)))
    for kind, (table, key) in _TABLES.items():
        rows = [astuple(fact) for fact in facts if isinstance(fact, kind)]
        if rows:
            frame = pd.DataFrame(rows, columns=[column.name for column in fields(kind)], dtype=object)
            connection.register("facts", frame.drop_duplicates(key, keep="last"))
            same = " AND ".join(f"{table}.{column} = facts.{column}" for column in key)
            connection.execute(f"DELETE FROM {table} USING facts WHERE {same}")
            connection.execute(f"INSERT INTO {table} BY NAME FROM facts")


def _merged(facts: Sequence[Fact], stored: Sequence[Fact]) -> Iterator[Fact]:
    details = {fact.model: fact for fact in stored if isinstance(fact, ModelDetails)}
    for fact in facts:
        if isinstance(fact, ModelDetails):
            fact = details[fact.model] = fact.over(details.get(fact.model, fact))
        yield fact


@per_revision()
def _small_tables(db: Database) -> dict[type[Fact], Any]:
    """The facts that nearly every report needs, by kind."""
    with db.reading() as connection:
        tables: dict[type[Fact], Any] = {Change: changes.read(connection)}
        return tables | {kind: _read(connection, kind) for kind in (Claim, Alias, Exclusion, Definition)}


def _read(connection: DuckDBPyConnection, kind: Any) -> list[Fact]:
    return [kind(*row) for row in connection.execute(f"FROM {_TABLES[kind][0]}").fetchall()]


def claims(db: Database) -> list[Claim]:
    return list(_small_tables(db)[Claim])


def aliases(db: Database) -> dict[str, str]:
    """Each other name, and the model that it stands for."""
    return {each.alias: each.model for each in _small_tables(db)[Alias]} | renames(db)


def renames(db: Database) -> dict[str, str]:
    return renamed_models(log(db, MODELS))


def log(db: Database, benchmark: str) -> Log:
    """A benchmark's log of changes, without its reviews."""
    logs: dict[str, Log] = _small_tables(db)[Change]
    return logs.get(benchmark) or Log()


def first_key(db: Database, run: RunKey) -> RunKey:
    """The run's key with its model's first name, which no rename or undo alters."""
    return without_renames(run, log(db, MODELS).standing(Rename))


@per_revision()
def model_details(db: Database) -> pd.DataFrame:
    return db.frame("FROM models ORDER BY model")


@per_revision()
def definitions(db: Database, benchmark: str) -> Definitions:
    """What the imports declared, under what the log has changed."""
    own = [each for each in _small_tables(db)[Definition] if each.benchmark == benchmark]
    own += [
        Definition(benchmark, *part)
        for each in log(db, benchmark).standing(Redefinition)
        for part in each.parts
    ]
    latest = {(each.name, each.dataset, each.format): each for each in own}
    return Definitions(latest[place] for place in sorted(latest))


@per_revision()
def exclusions(db: Database, benchmark: str) -> dict[str, str]:
    """Each dataset that is left out of the overall score, and why."""
    return {each.dataset: each.reason for each in _small_tables(db)[Exclusion] if each.benchmark == benchmark}
