"""What an import adds to the definitions of its benchmarks."""

from collections.abc import Iterable
from dataclasses import replace

from leaderboard.records import Definition
from leaderboard.store import facts, reads
from leaderboard.store.database import Database


def new_definitions(db: Database, declared: Iterable[Definition]) -> list[Definition]:
    """The first declaration of each part that is not yet defined, unless it could change a stored score."""
    first: dict[Definition, Definition] = {}
    for part in declared:
        first.setdefault(replace(part, value=""), part)
    return [part for part in first.values() if _is_open(db, part)]


def _is_open(db: Database, part: Definition) -> bool:
    if facts.definitions(db, part.benchmark).get(part.name, part.dataset, part.format) is not None:
        return False
    # A cluster changes only intervals. A group's average is open only while both ways give the same figures.
    if part.name in ("cluster", "group_average"):
        return True
    stored = reads.datasets(db, part.benchmark)
    return part.dataset not in stored if part.dataset else not stored
