"""A benchmark's whole log of changes, and taking back one of its entries."""

from dataclasses import dataclass

import pandas as pd

from leaderboard.actions.correct import Corrected, undo_correction
from leaderboard.actions.rename import Renaming, undo_rename
from leaderboard.actions.signing import undo_of
from leaderboard.changes import MODELS, Log, OnQuestion, Redefinition, Rename
from leaderboard.records import Change, Signature
from leaderboard.store import changes as store
from leaderboard.store import corrections, facts, reviews
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.reviews import Review

__all__ = ["Changes", "Review", "changes", "made_with", "undo"]


@dataclass(frozen=True, eq=False)
class Changes:
    log: Log  # with the benchmark's reviews, and every rename
    reviewed: pd.DataFrame  # the responses that the reviews are of, by their ids
    unreached: frozenset[str]  # the ids of the corrections that change no response


@per_revision(size=2)
def changes(db: Database, benchmark: str, *, with_renames: bool = True) -> Changes:
    logs = (
        facts.log(db, benchmark),
        facts.log(db, MODELS) if with_renames else Log(),
        reviews.log(db, benchmark),
    )
    return Changes(
        Log(entry for log in logs for entry in log.entries),
        reviews.reviewed(db, benchmark).set_index("response_id"),
        frozenset(entry.id for entry in corrections.unreached(db, benchmark)),
    )


def made_with(log: Log, review: Review) -> list[Review]:
    """The standing reviews that one press gave, this one among them. They share its time to the microsecond."""
    if "." not in review.time:
        return [review]
    return [each for each in log.standing(Review) if (each.time, each.author) == (review.time, review.author)]


def undo(db: Database, log: Log, entry: Change, signature: Signature) -> Corrected | Renaming | int:
    """Take back one entry of the log. Returns what that did, or how many entries it took back."""
    if isinstance(entry, OnQuestion) and entry.number is not None:
        return undo_correction(db, entry, signature)
    if isinstance(entry, Rename):
        return undo_rename(db, entry, signature)
    if isinstance(entry, Review):
        return reviews.record(db, [undo_of(each, signature) for each in made_with(log, entry)], {})
    if isinstance(entry, Redefinition):
        from leaderboard.actions.define import undo_definition  # it imports the graders, which is slow

        return undo_definition(db, entry, signature)
    with db.writing() as connection:
        return store.record(connection, undo_of(entry, signature))
