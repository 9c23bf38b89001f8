"""`leaderboard.rename`."""

from leaderboard.paths import Location
from leaderboard.store.database import Database
from leaderboard.store.renaming import Renaming, latest_renaming, rename_model, undo_rename

__all__ = ["Renaming", "latest_renaming", "rename", "renamed"]


def rename(old: str, new: str, *, undo: bool = False, db: Location | None = None) -> None:
    """Rename a model everywhere. Later imports under the old name follow.

    If a model has the new name already, the two are merged. With `undo`, this rename is taken back; it must be
    the latest.
    """
    renamed(Database(db), old, new, undo=undo)


def renamed(db: Database, old: str, new: str, *, undo: bool = False) -> Renaming:
    return (undo_rename if undo else rename_model)(db, old, new)
