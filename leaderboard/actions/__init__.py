"""One module for each public function: the only place where the store meets the other layers.

A front end opens a `Database` and hands it to an action. It never reads one itself.
"""

from leaderboard.store.database import Database
from leaderboard.store.readers import close_idle

__all__ = ["Database", "close_idle"]
