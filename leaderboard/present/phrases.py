"""Numbers and phrases that the command line and the pages share."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd

from leaderboard.analysis.statistics import ALPHA, TIE
from leaderboard.records import UNSPECIFIED, Message, Verdict
from leaderboard.scales import SHARE, scale_of
from leaderboard.text import count
from leaderboard.view import FORMATS, MIXED

ROW_FORMATS = FORMATS | {MIXED: "Both formats"}
STATUSES = {"no_answer": "No answer", "truncated": "Cut off", "error": "Failed call", "unjudged": "Unjudged"}
NOISE = {True: "is more than noise", False: "cannot be told from noise"}  # by whether a test is significant


def number(value: Any, sign: bool = False, digits: int = 1, ends: Sequence[float] = (0, 100)) -> str:
    """A figure as it is shown. Without a `sign`, one that is short of either of its `ends` is never rounded to it."""
    if pd.isna(value):
        return "–"
    # NumPy and Python round 6.85 differently, and so would two sums of it taken in another order.
    rounded = round(round(float(value), 9), digits) + 0
    if not sign and rounded in ends and min(ends) + TIE < value < max(ends) - TIE:
        bound, step = (">", -1) if rounded == max(ends) else ("<", 1)
        return bound + number(rounded + step / 10**digits, digits=digits)
    return f"{rounded:{'+' if sign else ''},.{digits}f}".replace("-", "−")


def moment(time: str | None) -> str:
    """A stored time, to the minute: "3 May 2026, 14:05 UTC". What is no ISO 8601 time stays as it is."""
    try:
        at = datetime.fromisoformat(time or "")
    except ValueError:
        return time or ""
    return f"{at.day} {at:%b %Y, %H:%M} {at.tzname() or ''}".rstrip()


def interval(row: Any, prefix: str = "", sign: bool = False) -> str:
    """A row's `low` and `high`, whose names may have a prefix."""
    low, high = getattr(row, f"{prefix}low"), getattr(row, f"{prefix}high")
    return "" if pd.isna(low) else f"{number(low, sign)} to {number(high, sign)}"


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2f}" if p >= 0.1 else f"p = {p:.3f}"


def setting(run: Any) -> str:
    """How a run asked its model: "open, zero-shot"."""
    method = None if run.method == UNSPECIFIED else run.method
    return ", ".join(filter(None, (ROW_FORMATS[run.format].lower(), method, run.label)))


def comparison(result: Any, a: str, b: str, price: str = "") -> str:
    """A paired comparison as a sentence. `price` is what the run that is ahead takes: "at 7 times the cost"."""
    if not result.pairs:
        return f"{a} and {b} have no scored question in common."
    ahead, behind = (a, b) if result.difference >= 0 else (b, a)
    evidence = f"{p_text(result.p_value)} on {count(int(result.pairs), 'shared question')}"
    if abs(result.difference) < TIE:
        return f"{a} and {b} score the same ({evidence})." + f" {a} does so {price}." * bool(price)
    verdict = NOISE[bool(result.p_value <= ALPHA)]
    evidence = f"({evidence}), {price}" if price else f"({evidence})"
    scale = scale_of(result.scale)
    points = number(abs(result.difference * (scale.span / 100)), digits=scale.digits)
    return f"{ahead} leads {behind} by {points} points{on_scale(result.scale)}, which {verdict} {evidence}."


def on_scale(written: str) -> str:
    """What follows a number of points, where the source has a scale of its own."""
    return f" on a scale {scale_of(written).words}" if written else ""


def near_chance(row: Any) -> str:
    """For a board's row whose interval reaches down to the chance level."""
    if not row.at_chance:
        return ""
    return "no better than chance" if row.accuracy <= row.chance + row.se else "not clearly above chance"


def rank_range(row: Any) -> str:
    if pd.isna(row.rank_best):
        return "partial"
    return str(row.rank_best) if row.rank_best == row.rank_worst else f"{row.rank_best}–{row.rank_worst}"


def shortfalls(row: Any) -> dict[str, str]:
    """The responses behind a board's row that were not plain right or wrong."""
    kinds = {"unscored": "unscored", "no_answer": "no answer", "truncated": "cut off", "unsure": "unsure"}
    return {name: f"{getattr(row, name):,} {kind}" for name, kind in kinds.items() if getattr(row, name)}


def mark(verdict: Verdict) -> str:
    """A scored verdict's value, as its grader gave it."""
    return f"{round((scale_of(verdict.scale) if verdict.scale else SHARE).value(verdict.score), 4):g}"


def outcome(verdict: Verdict) -> str:
    if verdict.scale and verdict.score is not None and verdict.status == "scored":
        scale = scale_of(verdict.scale)
        return (
            f"{mark(verdict)}, where lower is better"
            if scale.span < 0
            else f"{mark(verdict)} of {scale.best:g}"
        )
    if verdict.is_partial:
        return f"Partial credit of {verdict.score:.3g}"
    said = STATUSES.get(verdict.status) or ("Correct" if verdict.correct else "Wrong")
    return f"{said} (unsure)" if verdict.sure is False else said


def transcript(prompt: str | list[Message]) -> str:
    if isinstance(prompt, str):
        return prompt
    return "\n".join(f"[{turn['role']}] {turn['content']}" for turn in prompt)
