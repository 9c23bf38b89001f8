"""People's own verdicts: giving one, taking it back, and a response's history of them."""

from dataclasses import dataclass

from leaderboard.actions.correct.changes import correction_of
from leaderboard.records import REVIEW, Counting, Response, Verdict, latest_verdicts
from leaderboard.scales import SHARE, Scale
from leaderboard.store import corrections, facts, reads, reviews
from leaderboard.store.database import Database
from leaderboard.store.reviews import decide, override, undo

__all__ = ["History", "decide", "history", "override", "rating_scale", "undo", "why_uncounted"]


@dataclass(frozen=True)
class History:
    entries: list[
        tuple[Verdict, str]
    ]  # the latest first: each is "in effect", "superseded", "undone" or "undo"
    last: Verdict | None  # what an undo would take back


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


def why_uncounted(db: Database, response: Response, counting: Counting) -> str | None:
    """Why a review of this response leaves the board's overall score as it is, if it does."""
    benchmark = response.run.benchmark
    if not response.ranked:
        return "this response is not part of the score"
    if correction_of(db, response.id or 0)[0] in corrections.left_out(db, benchmark):
        return "this question has been left out"
    if response.dataset in facts.exclusions(db, benchmark):
        return f"{response.dataset} is not in the overall score"
    if counting.as_published:
        return "the filter “As published” leaves out every review"
    if counting.grader not in (None, REVIEW):
        return f"the grader filter counts {counting.grader} alone"
    return None


def history(response: Response) -> History:
    standing = reviews.standing(response.verdicts)

    def state(entry: Verdict) -> str:
        if not any(entry is review for review in standing):
            return "undo" if reviews.is_undo(entry) else "undone"
        return "in effect" if entry is reviews.counting(standing) else "superseded"

    entries = [(entry, state(entry)) for entry in reversed(reviews.history(response.verdicts))]
    return History(entries, standing[-1] if standing else None)
