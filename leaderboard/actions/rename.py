"""`leaderboard.rename`."""

from typing import NamedTuple

from leaderboard.actions.signing import signed, undo_of
from leaderboard.changes import MODELS, Rename, new_names
from leaderboard.errors import LeaderboardError
from leaderboard.paths import Location
from leaderboard.records import Signature
from leaderboard.store import facts, reads, renaming
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database


class Renaming(NamedTuple):
    entry: Rename
    runs: int | None  # that changed their name; None if it had been done already
    undone: bool = False


def rename(
    old: str,
    new: str,
    *,
    undo: bool = False,
    reason: str = "",
    author: str | None = None,
    db: Location | None = None,
) -> None:
    """Rename a model everywhere. Later imports under the old name follow.

    If a model has the new name already, the two are merged. With `undo`, this rename is taken back.
    """
    renamed(Database(db), old, new, signed(author, reason, needs=()), undo=undo)


def renamed(db: Database, old: str, new: str, signature: Signature, *, undo: bool = False) -> Renaming:
    if not undo:
        return Renaming(*renaming.rename_model(db, old, new, signature))
    log = facts.log(db, MODELS)
    made = [each for each in log.entries if isinstance(each, Rename)]
    for entry in reversed([*made, *log.standing(Rename)]):
        if (entry.old, entry.new) == (old, new):
            return undo_rename(db, entry, signature)
    raise LeaderboardError(f"{old} was never renamed to {new}, so there is nothing to undo")


def undo_rename(db: Database, entry: Rename, signature: Signature) -> Renaming:
    return Renaming(entry, renaming.undo_rename(db, entry, undo_of(entry, signature)), undone=True)


@per_revision()
def former_names(db: Database) -> dict[str, str]:
    """Each name that a model has had and none has now, with the model's name now."""
    log = facts.log(db, MODELS)
    names = new_names(
        (subject.new, subject.old) if entry.is_undo else (subject.old, subject.new)
        for entry in log.entries
        if isinstance(subject := log.subject(entry), Rename)
    )
    models = set(reads.runs(db).model)
    return {old: new for old, new in names.items() if old not in models and new in models}
