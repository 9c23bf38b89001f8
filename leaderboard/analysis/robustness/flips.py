"""Pairs of responses to one question where only the case changed, and the verdict with it."""

import json
from functools import cache

import pandas as pd

from leaderboard.analysis.robustness.aspects import METHOD, TRIAL, Aspect
from leaderboard.analysis.robustness.cases import ALL_DATASETS

_COLUMNS = ["question_no", "case_right", "case_wrong", "response_id_right", "response_id_wrong"]


def flips(rows: pd.DataFrame, aspect: Aspect, task: str) -> pd.DataFrame:
    """From `case_rows`: each question of a task that is right under one case and wrong under another.

    Partial credit is right if it is more than half marks.
    """
    rows = rows.dropna(subset="correct")
    if task != ALL_DATASETS:
        rows = rows[rows.dataset == task]
    same = ["question_no"] if aspect in (TRIAL, METHOD) else ["question_no", "trial"]
    rows = rows[[*same, "response_id", "case", "correct", "tags"]].astype({"tags": "str"})
    pairs = rows[rows.correct > 0.5].merge(rows, on=same, suffixes=("_right", "_wrong"))
    pairs = pairs[pairs.case_right != pairs.case_wrong]
    # Where variants differ in several ways, only the closest pairs differ in nothing but the case.
    distances = pd.Series(list(map(cache(_distance), pairs.tags_right, pairs.tags_wrong)), pairs.index, float)
    closest = distances == distances.groupby([pairs.case_right, pairs.case_wrong]).transform("min")
    found = pairs[closest & (pairs.correct_wrong <= 0.5)].drop_duplicates("question_no")
    return found[_COLUMNS].reset_index(drop=True)


def _distance(one: str, other: str) -> int:
    """The number of tags in which two responses differ."""
    return len({name for name, _ in json.loads(one).items() ^ json.loads(other).items()})
