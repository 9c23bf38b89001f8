"""`leaderboard.rename`."""

from leaderboard.paths import Location
from leaderboard.store import editing
from leaderboard.store.database import Database


def rename(old: str, new: str, *, db: Location | None = None) -> None:
    """Rename a model everywhere. Later imports under the old name follow."""
    editing.rename_model(Database(db), old, new)
