"""Reviews: verdicts that someone gave in person. The log only grows, so an undo is an entry too.

A `review` entry with no verdict means "can't tell" if it names a sample, and otherwise undoes the latest review
that still stands. Only the last entry decides a response. So if an earlier review should count again, a copy of
it is added after such an entry.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime

from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError
from leaderboard.records import REVIEW, Verdict, latest_verdicts
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.rows import VERDICT_COLUMNS, verdict_from
from leaderboard.store.verdicts import append_verdicts, latest
from leaderboard.text import storable

LOOK_AGAIN = "Look again: the question or its gold answer has changed since this review. "


def is_undo(entry: Verdict) -> bool:
    return entry.score is None and entry.sample is None


def standing(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """The reviews among a response's verdicts that have not been undone, oldest first."""
    return _replay(verdicts)[0]


def history(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Every review and every undo, oldest first, without the repeats."""
    return _replay(verdicts)[1]


def counting(reviews: list[Verdict]) -> Verdict | None:
    """The standing review that decides the response."""
    return next((review for review in reversed(reviews) if review.score is not None), None)


def override(db: Database, response_id: int, score: float, author: str, note: str = "") -> None:
    """Overrule the graders on one response, with a score from 0 to 1. No estimate from a sample changes."""
    reason = storable(note.strip()) or None
    _record(db, response_id, author, lambda _: Verdict.scoring(REVIEW, score, reason=reason))


def decide(
    db: Database, response_id: int, score: float | None, author: str, sample: str, note: str = ""
) -> None:
    """A blind verdict on a response of a random sample. None is "can't tell"."""
    reason = f"{'Could not be decided' if score is None else 'Reviewed blind'} in the random sample {sample}."
    reason = f"{reason} {storable(note.strip())}".rstrip()
    _record(db, response_id, author, lambda _: Verdict.scoring(REVIEW, score, reason=reason, sample=sample))


def undo(db: Database, response_id: int, author: str, *, expected: Verdict | None = None) -> None:
    """Take back the latest standing review; with `expected`, only if it is still that one."""

    def entry(reviews: list[Verdict]) -> Verdict:
        if not reviews:
            raise LeaderboardError("this response has no review to undo")
        if expected is not None and reviews[-1] != expected:
            raise LeaderboardError("this response has been reviewed again since; undo that review first")
        return Verdict(
            REVIEW, None, reason=f"Undid the review by {reviews[-1].author or 'an unnamed author'}."
        )

    _record(db, response_id, author, entry)


def ask_to_look_again(connection: DuckDBPyConnection, response_ids: list[int]) -> None:
    """The reviews of these responses still count, with `LOOK_AGAIN` before their reasons until the next review."""
    these = f"grader = '{REVIEW}' AND response_id IN {numbers_in(response_ids)}"
    query = f"SELECT response_id, {VERDICT_COLUMNS} FROM {latest(these)} WHERE score IS NOT NULL"
    found = (
        [(row[0], verdict_from(row[1:])) for row in connection.execute(query).fetchall()]
        if response_ids
        else []
    )
    if flagged := [
        (at, replace(review, reason=LOOK_AGAIN + (review.reason or "")))
        for at, review in found
        if not _is_flagged(review)
    ]:
        append_verdicts(connection, flagged)


def _is_flagged(entry: Verdict) -> bool:
    return (entry.reason or "").startswith(LOOK_AGAIN)


def sample_verdicts(db: Database, sample: str) -> dict[int, Verdict]:
    """For each response, the standing review given in this sample. A later override does not replace it."""
    logs = defaultdict(list)
    for response_id, *row in db.rows(
        f"""
        SELECT response_id, {VERDICT_COLUMNS} FROM verdict_log WHERE grader = $1
        AND response_id IN (SELECT response_id FROM verdict_log WHERE sample = $2) ORDER BY verdict_id
        """,
        [REVIEW, sample],
    ):
        logs[response_id].append(verdict_from(row))
    return {
        response_id: review
        for response_id, log in logs.items()
        for review in standing(log)
        if review.sample == sample
    }


def _replay(verdicts: Iterable[Verdict]) -> tuple[list[Verdict], list[Verdict]]:
    reviews: list[Verdict] = []
    acts: list[Verdict] = []
    for entry in verdicts:
        if entry.grader != REVIEW or _repeats(entry, current := counting(reviews)):
            continue
        if current and _is_flagged(entry):
            reviews = [entry if review is current else review for review in reviews]
            acts = [entry if act is current else act for act in acts]
        else:
            reviews = reviews[:-1] if is_undo(entry) else [*reviews, entry]
            acts.append(entry)
    return reviews, acts


def _repeats(entry: Verdict, review: Verdict | None) -> bool:
    said = ("score", "author", "reason", "sample")
    return review is not None and all(getattr(entry, name) == getattr(review, name) for name in said)


def _record(db: Database, response_id: int, author: str, write: Callable[[list[Verdict]], Verdict]) -> None:
    """Read the history and add to it in one transaction, so that two reviewers cannot cross."""
    if not author.strip():
        raise LeaderboardError("a review needs the reviewer's name")
    with db.writing() as connection:
        primary, log = _log_of(connection, int(response_id))
        now = datetime.now(UTC).isoformat(timespec="seconds")
        entry = replace(write(standing(log)), author=storable(author.strip()), time=now)
        graded = latest_verdicts(log).get(primary)
        entry = replace(entry, scale=graded.scale if graded else None)
        if graded and graded.score == entry.score is not None:
            # Confirming a verdict keeps what was read from the reply, and that it was cut off or unreadable.
            entry = replace(entry, status=graded.status, extracted=graded.extracted)
        entries = [entry]
        if entry.score is None and (earlier := counting(standing([*log, entry]))):
            entries.append(replace(earlier, time=now))
        append_verdicts(connection, [(int(response_id), each) for each in entries])


def _log_of(connection: DuckDBPyConnection, response_id: int) -> tuple[str, list[Verdict]]:
    found = connection.execute(
        "SELECT primary_grader FROM responses JOIN runs USING (run_id) WHERE response_id = ?",
        [response_id],
    ).fetchall()
    if not found:
        raise LeaderboardError("this response has been removed or replaced; open it again")
    log = connection.execute(
        f"SELECT {VERDICT_COLUMNS} FROM verdict_log WHERE response_id = ? ORDER BY verdict_id", [response_id]
    ).fetchall()
    return found[0][0], [verdict_from(row) for row in log]
