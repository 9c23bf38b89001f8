"""What is known beside the results: claims, aliases, model details, excluded datasets and the like."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from leaderboard.definitions import Definitions
from leaderboard.records import (
    Alias,
    Claim,
    Conversion,
    Correction,
    Definition,
    Dismissal,
    Exclusion,
    Fact,
    ModelDetails,
    Rename,
)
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
    Rename: ("renames", ["old"]),
    Conversion: ("conversions", ["benchmark", "dataset", "question_id", "stem_key"]),
    ModelDetails: ("models", ["model"]),
    Exclusion: ("exclusions", ["benchmark", "dataset"]),
    Correction: ("corrections", ["benchmark", "dataset", "question_id", "stem_key", "time"]),
    Dismissal: ("dismissals", ["benchmark", "finding", "time"]),
    Definition: ("definitions", ["benchmark", "name", "dataset", "format"]),
}


def stored_facts(db: Database) -> list[Fact]:
    with db.reading() as connection:
        return [fact for kind in _TABLES for fact in _read(connection, kind)]


def save_facts(db: Database, facts: Sequence[Fact]) -> None:
    stored = stored_facts(db) if facts else []
    facts = list(_merged(facts, stored))
    if set(facts) <= set(stored):
        return
    with db.writing() as connection:
        write_facts(connection, facts)
        reprice(connection)


def write_facts(connection: DuckDBPyConnection, facts: Sequence[Fact]) -> None:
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
def _small_tables(db: Database) -> dict[type[Fact], list[Any]]:
    """The facts that nearly every report needs, by kind. They are read together, as connecting costs more."""
    kinds = (Claim, Alias, Rename, Exclusion, Definition)
    with db.reading() as connection:
        return {kind: _read(connection, kind) for kind in kinds}


def _read(connection: DuckDBPyConnection, kind: type[Fact]) -> list[Fact]:
    return [kind(*row) for row in connection.execute(f"FROM {_TABLES[kind][0]}").fetchall()]


def claims(db: Database) -> list[Claim]:
    return _small_tables(db)[Claim]


def aliases(db: Database) -> dict[str, str]:
    """Each other name, and the model that it stands for."""
    return {each.alias: each.model for each in _small_tables(db)[Alias]} | renames(db)


def renames(db: Database) -> dict[str, str]:
    return {each.old: each.new for each in _small_tables(db)[Rename]}


@per_revision()
def model_details(db: Database) -> pd.DataFrame:
    return db.frame("FROM models ORDER BY model")


@per_revision()
def definitions(db: Database, benchmark: str) -> Definitions:
    own = [each for each in _small_tables(db)[Definition] if each.benchmark == benchmark]
    return Definitions(sorted(own, key=lambda each: (each.name, each.dataset, each.format)))


@per_revision()
def exclusions(db: Database, benchmark: str) -> dict[str, str]:
    """Each dataset that is left out of the overall score, and why."""
    return {each.dataset: each.reason for each in _small_tables(db)[Exclusion] if each.benchmark == benchmark}
