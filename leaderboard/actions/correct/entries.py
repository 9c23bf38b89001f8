"""How an entry of the log names its question: by an id and a wording, which hold in any database."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import TypedDict

from leaderboard.changes import OnQuestion
from leaderboard.records import Change, Response, RunKey
from leaderboard.store import corrections, facts, reads
from leaderboard.store.database import Database
from leaderboard.store.loading.pairing import answer_keys, stem_key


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


def placed_in(db: Database, runs: Collection[RunKey]) -> dict[Change, Change]:
    """The entries whose questions these runs have only under another id or wording, each renamed so.

    An export of those runs needs that, or an import of it would not find the questions.
    """
    logs = [facts.log(db, benchmark) for benchmark in {run.benchmark for run in runs}]
    entries = [each for log in logs for each in log.entries if isinstance(each, OnQuestion)]
    numbers = [each.number for each in entries if each.number is not None]
    found = corrections.responses_to(db, numbers) if numbers else {}
    held: defaultdict[int | None, list[Response]] = defaultdict(list)
    for response in reads.responses_by_id(db, list(found)) if found else ():
        if response.run in runs:
            held[found[response.id or 0][0]].append(response)
    moved: dict[Change, Change] = {}
    in_effect = {each for log in logs for each in corrections.in_effect(log).values()}
    for each in entries:
        # A variant that kept its own answer must not become the one that was corrected.
        fitting = [r for r in held[each.number] if r.corrected_gold is not None or each not in in_effect]
        if fitting and all(replace(each, **question_key(response)) != each for response in held[each.number]):
            moved[each] = replace(each, **question_key(fitting[0]))
    return moved
