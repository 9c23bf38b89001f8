"""Reviews: verdicts that someone gave in person.

They are entries of the log of changes, and are kept among their response's verdicts, so that they are exported,
replaced and removed with it. An undo is a verdict with no score, which names in `undoes` what it takes back.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from leaderboard.changes import Log, Undo, mark
from leaderboard.errors import LeaderboardError
from leaderboard.records import REVIEW, Change, Verdict, latest_verdicts
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, among, numbers_in
from leaderboard.store.rows import RESPONSE_KEY, RUN_KEY, VERDICT_COLUMNS, verdict_from
from leaderboard.store.verdicts import insert_verdicts, latest, settle

LOOK_AGAIN = "Look again: the question or its gold answer has changed since this review. "
_REVIEWS = f"grader = '{REVIEW}'"


@dataclass(frozen=True, kw_only=True)
class Review(Change):
    response_id: int
    verdict: Verdict = field(compare=False)  # with no score, it means "can't tell"

    @property
    def target(self) -> Hashable:
        return ("response", self.response_id)

    @property
    def content(self) -> Hashable:
        return self.verdict.score, self.verdict.sample, self.author, self.reason

    def supersedes(self, earlier: Change) -> bool:
        return self.verdict.score is not None


def log_of(response_id: int, verdicts: Iterable[Verdict], benchmark: str = "") -> Log:
    """The log of one response's reviews."""
    reviews = [verdict for verdict in verdicts if verdict.grader == REVIEW]
    # An import may bring an earlier review later. One with no time keeps its place.
    times = [""]
    for each in reviews:
        times.append(each.time if each.time and each.time[:4].isdigit() else times[-1])
    entries: dict[str, Change] = {}
    for _, verdict in sorted(zip(times[1:], reviews, strict=True), key=lambda each: each[0]):
        author, reason, time = (text or "" for text in (verdict.author, verdict.reason, verdict.time))
        place = sum(entry.time == time for entry in entries.values())
        signed: dict[str, Any] = {"benchmark": benchmark, "author": author, "reason": reason, "time": time}
        signed["id"] = f"{response_id}-{mark(time, author, place)}"
        entry: Change = Review(response_id=response_id, verdict=verdict, **signed)
        standing = Log(entries.values()).standing(Review) if entries else []
        current = counting(standing)
        if verdict.undoes:
            entry = Undo(entry=f"{response_id}-{verdict.undoes}", **signed)
        elif verdict.score is None and verdict.sample is None:  # format 2 always undid the latest
            if not standing:
                continue
            entry = Undo(entry=standing[-1].id, **signed)
        elif current and (_is_flagged(verdict) or ("." not in time and entry.content == current.content)):
            # No new entry: a flagged copy, or the copy by which format 2 let an earlier review count again.
            entry = replace(current, verdict=verdict, reason=reason)
        entries[entry.id] = entry
    return Log(entries.values())


def counting(standing: Sequence[Review]) -> Review | None:
    """The standing review that decides the response."""
    return next((review for review in reversed(standing) if review.verdict.score is not None), None)


@per_revision(size=2)
def log(db: Database, benchmark: str) -> Log:
    """The log of a benchmark's reviews, response by response."""
    with db.reading() as connection:
        runs = connection.execute("SELECT run_id FROM runs WHERE benchmark = ?", [benchmark]).fetchall()
        found = _verdicts(connection, f"{_REVIEWS} AND run_id IN {numbers_in(run for (run,) in runs)}")
    return Log(entry for at, own in found.items() for entry in log_of(at, own.values(), benchmark).entries)


def sample_verdicts(db: Database, sample: str) -> dict[int, Review]:
    """For each response, the standing review given in this sample. A later override does not replace it."""
    with db.reading() as connection:
        drawn = "response_id IN (SELECT response_id FROM verdict_log WHERE sample = ?)"
        found = _verdicts(connection, f"{_REVIEWS} AND {drawn}", [sample])
    return {
        at: review
        for at, own in found.items()
        for review in log_of(at, own.values()).standing(Review)
        if review.verdict.sample == sample
    }


def record(db: Database, entries: Sequence[Review | Undo], seen: Mapping[int, str]) -> int:
    """Add reviews and undos, all or none, and return how many were new. `seen` is by response id."""
    ids = [response_of(each.entry) if isinstance(each, Undo) else each.response_id for each in entries]
    with db.writing() as connection:
        primaries = dict(
            connection.execute(
                f"SELECT response_id, primary_grader FROM responses JOIN runs USING (run_id) "
                f"WHERE {among('response_id', ids)}"
            ).fetchall()
        )
        if primaries.keys() != set(ids):
            raise LeaderboardError("this response has been removed or replaced; open it again")
        stored, added = _verdicts(connection, among("response_id", ids)), []
        for at, entry in zip(ids, entries, strict=True):
            if admitted := log_of(at, stored[at].values()).admit(entry, seen.get(at)):
                added.append(
                    (at, _verdict(admitted, latest_verdicts(stored[at].values()).get(primaries[at])))
                )
        if added:
            runs = insert_verdicts(connection, added)
            set_aside(connection, among("response_id", ids))
            settle(connection, runs)
        return len(added)


def response_of(entry_id: str) -> int:
    return int(entry_id.partition("-")[0])


def _verdict(entry: Review | Undo, graded: Verdict | None) -> Verdict:
    if isinstance(entry, Undo):
        verdict = Verdict(REVIEW, None, undoes=entry.entry.partition("-")[2])
    elif graded and graded.score == entry.verdict.score is not None:
        # Confirming a verdict keeps what was read from the reply, and that it was cut off or unreadable.
        verdict = replace(entry.verdict, status=graded.status, extracted=graded.extracted)
    else:
        verdict = entry.verdict
    scale = graded.scale if graded else None
    return replace(verdict, author=entry.author, reason=entry.reason or None, time=entry.time, scale=scale)


def set_aside(connection: DuckDBPyConnection, where: str) -> None:
    """Leave each response one review that is not set aside: the one that its log decides on."""
    several = "QUALIFY count(*) OVER (PARTITION BY response_id) > 1 OR set_aside"
    wrong = []
    for at, own in _verdicts(connection, f"{_REVIEWS} AND {where} {several}").items():
        standing = log_of(at, own.values()).standing(Review)
        # With none to count, "can't tell" or an undo leaves the response to its graders.
        kept = counting(standing) or next(reversed(standing), None)
        chosen = kept.verdict if kept else next((v for v in reversed(own.values()) if v.score is None), None)
        wrong += [number for number, each in own.items() if bool(each.set_aside) == (each is chosen)]
    if wrong:
        connection.execute(
            f"UPDATE verdict_log SET set_aside = if(set_aside, NULL, true) WHERE {among('verdict_id', wrong)}"
        )


def ask_to_look_again(connection: DuckDBPyConnection, response_ids: list[int]) -> None:
    """The reviews of these responses still count, with `LOOK_AGAIN` before their reasons. `settle` must follow."""
    these = f"{_REVIEWS} AND {among('response_id', response_ids)}"
    query = f"SELECT response_id, {VERDICT_COLUMNS} FROM {latest(these)} WHERE score IS NOT NULL"
    rows = connection.execute(query).fetchall() if response_ids else []
    reviews = ((at, verdict_from(row)) for at, *row in rows)
    if flagged := [
        (at, replace(review, reason=LOOK_AGAIN + (review.reason or "")))
        for at, review in reviews
        if not _is_flagged(review)
    ]:
        insert_verdicts(connection, flagged)
        set_aside(connection, these)


def _is_flagged(verdict: Verdict) -> bool:
    return (verdict.reason or "").startswith(LOOK_AGAIN)


def _verdicts(
    connection: DuckDBPyConnection, where: str, parameters: Sequence[object] = ()
) -> defaultdict[int, dict[int, Verdict]]:
    """By response id and verdict id, oldest first."""
    found = defaultdict[int, dict[int, Verdict]](dict)
    query = f"SELECT response_id, verdict_id, {VERDICT_COLUMNS} FROM verdict_log WHERE {where} ORDER BY 2"
    for response_id, verdict_id, *row in connection.execute(query, parameters).fetchall():
        found[response_id][verdict_id] = verdict_from(row)
    return found


@per_revision()
def reviewed(db: Database, benchmark: str) -> pd.DataFrame:
    """Each response that has had a review: the `score` of the one in effect, if any, and its primary grader's."""
    return db.frame(
        f"""
        WITH reviews AS (
            SELECT response_id, question_no, r.run_id, {RUN_KEY}, {RESPONSE_KEY}, ranked, primary_grader, score, sample
            FROM {latest(_REVIEWS)} JOIN responses r USING (response_id)
            JOIN runs ON runs.run_id = r.run_id WHERE benchmark = ?
        )
        SELECT * FROM reviews LEFT JOIN (
            SELECT response_id, arg_max_null(v.score, verdict_id) AS graded FROM verdict_log v
            JOIN reviews USING (response_id) WHERE grader = primary_grader AND set_aside IS NULL GROUP BY response_id
        ) USING (response_id)
        """,
        [benchmark],
    )


def overrides(db: Database, benchmark: str) -> pd.DataFrame:
    """The rows of `reviewed` that a review decides."""
    return reviewed(db, benchmark).dropna(subset="score")
