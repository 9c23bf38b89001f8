"""Who makes a change, why and when."""

import getpass
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

from leaderboard.changes import Undo
from leaderboard.errors import LeaderboardError, option
from leaderboard.records import Change, Signature
from leaderboard.text import storable


def signed(author: str | None, reason: str = "", needs: Collection[str] = ("author",)) -> Signature:
    """The signature of an entry made now. With no `author`, it is the login name."""
    author = _login() if author is None else author
    if "author" in needs and not author.strip():
        raise LeaderboardError(f"say who makes this change, with {option('author')}")
    if "reason" in needs and not reason.strip():
        raise LeaderboardError(f"give the reason for this change, with {option('reason')}")
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    return Signature(author=storable(author.strip()), reason=storable(reason.strip()), time=now)


def explained(author: str | None, reason: str) -> Signature:
    return signed(author, reason, needs=("author", "reason"))


def undo_of(entry: Change, signature: Signature) -> Undo:
    return Undo(benchmark=entry.benchmark, entry=entry.id, **signature)


def _login() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""
