"""Pairs of responses to one question where only the case changed, and the verdict with it."""

import json
from functools import cache
from typing import Any

import pandas as pd

from leaderboard.analysis.phrases import transcript
from leaderboard.analysis.robustness import aspects
from leaderboard.analysis.robustness.aspects import METHOD, TRIAL, Aspect
from leaderboard.analysis.robustness.cases import ALL_DATASETS
from leaderboard.records import Response
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.view import View

ENDS = ("right", "wrong")
TEXTS = ["question_id", *(f"{name}_{end}" for end in ENDS for name in ("case", "prompt", "reply"))]
_COLUMNS = ["question_no", "case_right", "case_wrong", "response_id_right", "response_id_wrong"]


def flips(db: Database, selection: View, run_ids: tuple[int, ...], aspect: Aspect, task: str) -> pd.DataFrame:
    """One row for each question of a task that is right under one case and wrong under another."""
    rows = aspects.case_rows(db, aspects.scope_of(db, selection), run_ids, aspect).dropna(subset="correct")
    if task != ALL_DATASETS:
        rows = rows[rows.dataset == task]
    same = ["question_no"] if aspect in (TRIAL, METHOD) else ["question_no", "trial"]
    rows = rows[[*same, "response_id", "case", "correct", "tags"]].astype({"tags": "str"})
    pairs = rows[rows.correct == 1].merge(rows, on=same, suffixes=("_right", "_wrong"))
    pairs = pairs[pairs.case_right != pairs.case_wrong]
    # Where variants differ in several ways, only the closest pairs differ in nothing but the case.
    distances = pd.Series(list(map(cache(_distance), pairs.tags_right, pairs.tags_wrong)), pairs.index, float)
    closest = distances == distances.groupby([pairs.case_right, pairs.case_wrong]).transform("min")
    found = pairs[closest & (pairs.correct_wrong == 0)].drop_duplicates("question_no")
    return found[_COLUMNS].reset_index(drop=True)


def with_texts(db: Database, found: pd.DataFrame) -> pd.DataFrame:
    """Add TEXTS, and each end's whole `response_*`. The question stands in for an unrecorded prompt."""
    ids = [*found.response_id_right, *found.response_id_wrong]
    stored = {response.id: response for response in reads.responses_by_id(db, ids)}
    found = found[found.response_id_right.isin(stored) & found.response_id_wrong.isin(stored)]
    columns: dict[str, list[Any]] = {}
    for end in ENDS:
        responses = [stored[number] for number in found[f"response_id_{end}"]]
        columns |= {
            "question_id": [response.question_id for response in responses],
            f"response_{end}": responses,
            f"prompt_{end}": [_prompt(response) for response in responses],
            f"reply_{end}": [response.response or "" for response in responses],
        }
    return found.assign(**columns)


def _prompt(response: Response) -> str:
    prompt = response.prompt or response.question or ""
    return prompt[0]["content"] if isinstance(prompt, list) and len(prompt) == 1 else transcript(prompt)


def _distance(one: str, other: str) -> int:
    """The number of tags in which two responses differ."""
    return len({name for name, _ in json.loads(one).items() ^ json.loads(other).items()})
