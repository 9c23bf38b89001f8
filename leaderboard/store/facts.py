"""What is known beside the results: claims, aliases, model details, excluded datasets and the like."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields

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
        return [
            kind(*row)
            for kind, (table, _) in _TABLES.items()
            for row in connection.execute(f"FROM {table}").fetchall()
        ]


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
def claims(db: Database) -> pd.DataFrame:
    return db.frame("FROM claims")


@per_revision()
def aliases(db: Database) -> dict[str, str]:
    """Each other name, and the model that it stands for."""
    return dict(db.rows("SELECT alias, model FROM aliases UNION ALL SELECT old, new FROM renames"))


def renames(db: Database) -> dict[str, str]:
    return dict(db.rows("SELECT old, new FROM renames"))


@per_revision()
def model_details(db: Database) -> pd.DataFrame:
    return db.frame("FROM models ORDER BY model")


@per_revision()
def definitions(db: Database, benchmark: str) -> Definitions:
    rows = db.rows("FROM definitions WHERE benchmark = ? ORDER BY ALL", [benchmark])
    return Definitions(Definition(*row) for row in rows)


@per_revision()
def exclusions(db: Database, benchmark: str) -> dict[str, str]:
    """Each dataset that is left out of the overall score, and why."""
    return dict(db.rows("SELECT dataset, reason FROM exclusions WHERE benchmark = ?", [benchmark]))
