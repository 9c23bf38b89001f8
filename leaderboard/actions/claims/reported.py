"""The reported figures: those that ship with the product and those that were imported."""

from collections.abc import Callable, Iterable
from dataclasses import astuple
from functools import cache, lru_cache, partial
from typing import NamedTuple

import pandas as pd

from leaderboard.analysis.claims import boards
from leaderboard.analysis.claims.figures import REPLICATION, Names, figure_table
from leaderboard.formats.tables.facts import shipped_facts
from leaderboard.records import Alias, Claim, Fact
from leaderboard.store import facts, reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.queries.outcomes import model_versions
from leaderboard.text import normalise

Aliases = tuple[tuple[str, str], ...]  # each other name, and its model


class Known(NamedTuple):
    """The figures to check, and the runs to check them against."""

    figures: pd.DataFrame
    runs: pd.DataFrame  # rows of `store.reads.runs`
    versions: Callable[[int], Iterable[str]]  # of a run's model, by the run's id


def known(db: Database) -> Known:
    return Known(figures(db), reads.runs(db), partial(model_versions, db))


def shipped_figures() -> pd.DataFrame:
    return _figures((), ())


@cache
def _shipped() -> list[Fact]:
    return list(shipped_facts())


@per_revision()
def names(db: Database) -> Names:
    return Names(_aliases(db))


@per_revision()
def figures(db: Database) -> pd.DataFrame:
    """Every `Claim`, with `who` (its key in `names`) and `version`. A stored one replaces a shipped one."""
    return _figures(tuple(facts.claims(db)), _aliases(db))


def _aliases(db: Database) -> Aliases:
    """A stored alias replaces the shipped one of the same name; a rename only adds a name."""
    stored, renamed = facts.aliases(db), facts.renames(db)
    shipped = [(item.alias, item.model) for item in _shipped() if isinstance(item, Alias)]
    return (*(pair for pair in shipped if pair[0] not in stored or pair[0] in renamed), *stored.items())


# Cached by what they are made of, which most writes leave as it is.
@lru_cache(maxsize=4)
def _figures(stored: tuple[Claim, ...], aliases: Aliases) -> pd.DataFrame:
    shipped = [item for item in _shipped() if isinstance(item, Claim)]
    return figure_table(map(astuple, [*shipped, *stored]), Names(aliases))


def benchmarks(among: Known) -> list[str]:
    """The benchmarks with figures: first those with results here, the latest leading; then the replicated ones."""
    found, runs = among.figures, among.runs
    latest = runs.groupby(runs.benchmark.map(normalise)).run_id.max()
    replicated = set(found.benchmark[found.origin == REPLICATION])
    spellings = {normalise(name): name for name in found.benchmark}
    spellings |= {normalise(name): name for name in runs.benchmark if normalise(name) in spellings}
    order = sorted(spellings, key=lambda key: (-latest.get(key, -1), spellings[key] not in replicated))
    return [spellings[key] for key in order]


@per_revision()
def published_boards(db: Database) -> list[str]:
    return boards.benchmarks(figures(db))
