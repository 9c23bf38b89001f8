"""Responses in brief."""

from dataclasses import dataclass

import pandas as pd

from leaderboard.records import Counting, RunKey, Verdict
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries import questions as stored
from leaderboard.text import preview
from leaderboard.text.answers import answer_text
from leaderboard.text.options import option_text

WIDTH = 160
_COPIED = ("response_id", "run_id", "question_no", "dataset", "question_id", "variant", "trial", "attempt")


@dataclass(frozen=True)
class Answer:
    """One response, short enough for a table's cell."""

    response_id: int
    run_id: int
    question_no: int
    run: RunKey
    dataset: str
    question_id: str
    variant: str
    trial: int
    attempt: int
    choices: list[str]
    text: str
    gist: str  # the same without an option's label, which depends on the order of the options
    verdict: Verdict


def answers(db: Database, keys: pd.DataFrame, counting: Counting) -> list[Answer]:
    """`keys` has the columns of `response_keys` and of its runs."""
    rows = [dict(zip(keys.columns, values, strict=True)) for values in keys.to_numpy(object)]
    briefs, found = stored.briefs(db, keys.response_id.tolist(), counting), []
    for row in (row | briefs[row["response_id"]] for row in rows if row["response_id"] in briefs):
        choices, read = row["choices"] or [], row["extracted"] or ""
        reply = row["response"] or ""
        found.append(
            Answer(
                run=RunKey(*(row[name] for name in reads.KEY_COLUMNS)),
                choices=choices,
                text=preview(answer_text(read, row["format"], choices) or reply, WIDTH),
                gist=preview(option_text(read, choices if row["format"] == "mcq" else None) or reply, WIDTH),
                verdict=Verdict(
                    row["graded_by"] or "",
                    row["correct"],
                    row["status"],
                    reason=row["reason"],
                    score=row["score"],
                    sure=row["sure"],
                    scale=row["scale"],
                ),
                **{name: row[name] for name in _COPIED},
            )
        )
    return found
