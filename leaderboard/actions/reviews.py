"""People's own verdicts: giving one, taking it back, and a response's history of them."""

from leaderboard.actions.signing import signed, undo_of
from leaderboard.changes import Log
from leaderboard.records import REVIEW, Counting, Response, Signature, Verdict, latest_verdicts
from leaderboard.scales import SHARE, Scale
from leaderboard.store import corrections, facts, reads, reviews
from leaderboard.store.database import Database
from leaderboard.store.reviews import Review

__all__ = [
    "Review",
    "decide",
    "history",
    "last_of",
    "override",
    "rating_scale",
    "review",
    "undo",
    "why_uncounted",
]


def override(
    db: Database, response_id: int, score: float, author: str, note: str = "", seen: str | None = None
) -> bool:
    """Overrule the graders on one response, with a score from 0 to 1. Returns whether that is a new entry."""
    return _record(db, review(response_id, score, signed(author, note)), seen)


def decide(
    db: Database,
    response_id: int,
    score: float | None,
    author: str,
    sample: str,
    note: str = "",
    seen: str | None = None,
) -> bool:
    """As `override`, for a blind verdict on a response of a random sample. None is "can't tell"."""
    reason = f"{'Could not be decided' if score is None else 'Reviewed blind'} in the random sample {sample}."
    return _record(db, review(response_id, score, signed(author, f"{reason} {note.strip()}"), sample), seen)


def review(response_id: int, score: float | None, signature: Signature, sample: str | None = None) -> Review:
    verdict = Verdict.scoring(REVIEW, score, sample=sample)
    return Review(benchmark="", response_id=int(response_id), verdict=verdict, **signature)


def _record(db: Database, entry: Review, seen: str | None) -> bool:
    return bool(reviews.record(db, [entry], {} if seen is None else {entry.response_id: seen}))


def undo(db: Database, entry: Review, author: str) -> None:
    reason = f"Undid the review by {entry.author or 'an unnamed author'}."
    reviews.record(db, [undo_of(entry, signed(author, reason))], {})


def history(response: Response) -> Log:
    return reviews.log_of(response.id or 0, response.verdicts)


def last_of(response: Response) -> tuple[Review | None, str]:
    """The response's latest standing review, and the id of its last entry, which a form sends as `seen`."""
    log = history(response)
    return next(reversed(log.standing(Review)), None), log.entries[-1].id if log.entries else ""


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
    if corrections.question_of(db, response.id or 0) in corrections.left_out(db, benchmark):
        return "this question has been left out"
    if response.dataset in facts.exclusions(db, benchmark):
        return f"{response.dataset} is not in the overall score"
    if counting.as_published:
        return "the filter “As published” leaves out every review"
    if counting.grader not in (None, REVIEW):
        return f"the grader filter counts {counting.grader} alone"
    return None
