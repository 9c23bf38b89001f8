"""What the entry of a change records: who made it, why and when, and the question by its id and wording."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypedDict

from leaderboard.errors import LeaderboardError, option
from leaderboard.records import Correction, Response, RunKey
from leaderboard.store import corrections, reads
from leaderboard.store.database import Database
from leaderboard.store.loading.pairing import answer_keys, stem_key
from leaderboard.text import storable


class QuestionKey(TypedDict):
    question_id: str
    stem_key: int
    choices_key: int


def question_key(response: Response) -> QuestionKey:
    return QuestionKey(
        question_id=response.question_id,
        stem_key=stem_key(response.question),
        choices_key=answer_keys(response.choices, ())[0],
    )


def placed_in(db: Database, runs: Collection[RunKey]) -> dict[Correction, Correction]:
    """The corrections whose questions these runs have only under another id or wording, each renamed so.

    An export of those runs needs that, or an import of it would not find the questions.
    """
    history = [(number, each) for number, each in corrections.history(db) if number is not None]
    found = corrections.responses_to(db, [number for number, _ in history])
    held: defaultdict[int, list[Response]] = defaultdict(list)
    for response in reads.responses_by_id(db, list(found)) if found else ():
        if response.run in runs:
            held[found[response.id or 0][0]].append(response)
    moved, standing = {}, corrections.standing(db)
    for number, each in history:
        # A variant that kept its own answer must not become the one that was corrected.
        is_standing_gold = each.action == "gold" and each == standing.get(number)
        fitting = [r for r in held[number] if r.corrected_gold is not None or not is_standing_gold]
        if fitting and all(replace(each, **question_key(response)) != each for response in held[number]):
            moved[each] = replace(each, **question_key(fitting[0]))
    return moved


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
