"""Wording that the command line and the pages share."""

from typing import Any

import pandas as pd

from leaderboard.records import Message, Verdict

FORMATS = {"mcq": "Multiple choice", "open": "Open"}
STATUSES = {"no_answer": "No answer", "truncated": "Cut off", "error": "Failed call", "unjudged": "Unjudged"}


def rank_range(row: Any) -> str:
    if pd.isna(row.rank_best):
        return "partial"
    return str(row.rank_best) if row.rank_best == row.rank_worst else f"{row.rank_best}–{row.rank_worst}"


def shortfalls_by_status(row: Any) -> dict[str, str]:
    """The responses behind a board's row that were not plain right or wrong."""
    kinds = {"unscored": "unscored", "no_answer": "no answer", "truncated": "cut off"}
    return {name: f"{getattr(row, name):,} {kind}" for name, kind in kinds.items() if getattr(row, name)}


def shortfalls(row: Any) -> str:
    return ", ".join(shortfalls_by_status(row).values())


def outcome(verdict: Verdict) -> str:
    return STATUSES.get(verdict.status) or ("Correct" if verdict.correct else "Wrong")


def transcript(prompt: str | list[Message]) -> str:
    return (
        prompt
        if isinstance(prompt, str)
        else "\n".join(f"[{turn['role']}] {turn['content']}" for turn in prompt)
    )
