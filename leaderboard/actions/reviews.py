"""People's own verdicts: giving one, taking it back, and a response's history of them."""

from dataclasses import dataclass

from leaderboard.records import Response, Verdict
from leaderboard.store import reviews
from leaderboard.store.reviews import decide, override, undo

__all__ = ["History", "decide", "history", "override", "undo"]


@dataclass(frozen=True)
class History:
    entries: list[
        tuple[Verdict, str]
    ]  # the latest first: each is "in effect", "superseded", "undone" or "undo"
    last: Verdict | None  # what an undo would take back

    @property
    def overrules(self) -> bool:
        return any(state == "in effect" for _, state in self.entries)


def history(response: Response) -> History:
    standing = reviews.standing(response.verdicts)

    def state(entry: Verdict) -> str:
        if not any(entry is review for review in standing):
            return "undo" if reviews.is_undo(entry) else "undone"
        return "in effect" if entry is reviews.counting(standing) else "superseded"

    entries = [(entry, state(entry)) for entry in reversed(reviews.history(response.verdicts))]
    return History(entries, standing[-1] if standing else None)
