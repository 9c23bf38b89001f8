"""Who made a change, why and when."""

from datetime import UTC, datetime
from typing import TypedDict

from leaderboard.errors import LeaderboardError, option
from leaderboard.text import storable


class Signature(TypedDict):
    author: str
    reason: str
    time: str


def signed(author: str, reason: str, *, undo: bool = False) -> Signature:
    if not author.strip():
        raise LeaderboardError(f"say who makes this change, with {option('author')}")
    if not (undo or reason.strip()):
        raise LeaderboardError(f"give the reason for this change, with {option('reason')}")
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    return Signature(author=storable(author.strip()), reason=storable(reason.strip()), time=now)
