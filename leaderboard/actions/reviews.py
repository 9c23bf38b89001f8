"""People's own verdicts: giving one, taking it back, and a response's history of them."""

from dataclasses import dataclass

from leaderboard.records import Response, Verdict, latest_verdicts
from leaderboard.scales import SHARE, Scale
from leaderboard.store import reads, reviews
from leaderboard.store.database import Database
from leaderboard.store.reviews import decide, override, undo

__all__ = ["History", "decide", "history", "override", "rating_scale", "undo"]


@dataclass(frozen=True)
class History:
    entries: list[
        tuple[Verdict, str]
    ]  # the latest first: each is "in effect", "superseded", "undone" or "undo"
    last: Verdict | None  # what an undo would take back

    @property
    def overrules(self) -> bool:
        return any(state == "in effect" for _, state in self.entries)


def rating_scale(db: Database, response: Response) -> Scale | None:
    """The scale on which a person reviews this response, or None where its run is only right or wrong.

    It does not depend on the response's own score, so it gives nothing away in a blind review.
    """
    runs = reads.runs(db, response.run.benchmark)
    for run in runs.itertuples():
        if reads.run_key(run) == response.run:
            graded = latest_verdicts(response).get(str(run.primary_grader))
            if graded and graded.scale:
                return Scale.parse(graded.scale)
            if (run.run_id, run.primary_grader) in reads.with_partial_credit(db):
                return SHARE
    return None


def history(response: Response) -> History:
    standing = reviews.standing(response.verdicts)

    def state(entry: Verdict) -> str:
        if not any(entry is review for review in standing):
            return "undo" if reviews.is_undo(entry) else "undone"
        return "in effect" if entry is reviews.counting(standing) else "superseded"

    entries = [(entry, state(entry)) for entry in reversed(reviews.history(response.verdicts))]
    return History(entries, standing[-1] if standing else None)
