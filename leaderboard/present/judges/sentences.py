"""What the graders' agreement says, in sentences that the command line and the page share."""

from typing import Any

import pandas as pd

from leaderboard.actions.judges.queue import Mistakes
from leaderboard.present.phrases import number
from leaderboard.present.units import Units
from leaderboard.text import count

HAND_PICKED = "Reviews include overrides that someone chose to make, so agreement with them is no error rate."
HALF_MARKS = "For agreement and kappa, partial credit is right if it is more than half marks."


def kappa_text(kappa: float) -> str:
    return "undefined" if pd.isna(kappa) else f"{kappa:.2f}"


def agreement_text(row: Any) -> str:
    """Rounding must not hide a disagreement."""
    return f"{min(row.agreement, 99.9) if row.only_grader or row.only_reference else row.agreement:.1f}"


def headline(row: Any) -> str:
    """A row of `agreement`."""
    return (
        f"{row.grader} agrees with {row.reference} on {agreement_text(row)}% of "
        f"{count(row.responses, 'response')} (kappa {kappa_text(row.kappa)})."
    )


def leaning(row: Any) -> str:
    if not row.only_grader and not row.only_reference:
        return "They never disagree."
    accepts = f"accepts {count(row.only_grader, 'answer')} that {row.reference} rejects"
    if not row.only_reference:
        return f"{row.grader} {accepts}, and is never the stricter."
    if not row.only_grader:
        rejects = f"rejects {count(row.only_reference, 'answer')} that {row.reference} accepts"
        return f"{row.grader} {rejects}, and is never the more lenient."
    return f"{row.grader} {accepts}, and rejects {row.only_reference:,} that it accepts."


def change_units(row: Any) -> Units:
    """Those of the change in a row of `ranking`."""
    return Units(row.grader_scale if row.grader_scale == row.reference_scale else "").apart


def moves(ranking: pd.DataFrame) -> str:
    """The rows of `ranking`, of which there is at least one."""
    most, placed = ranking.iloc[ranking.change.abs().argmax()], ranking.dropna(subset="grader_place")
    if abs(most.change) < 1e-9:
        return "Every run scores the same under both graders."
    change = change_units(most).number(most.change, sign=True)
    text = f"From {most.reference} to {most.grader}, {most.model} moves most: {change} points."
    if len(placed) < 2:
        return text
    if moved := int((placed.grader_place != placed.reference_place).sum()):
        return f"{text} {moved:,} of {len(placed):,} runs {'changes' if moved == 1 else 'change'} place."
    return f"{text} The order stays the same."


def gap_moves(gaps: pd.DataFrame) -> str:
    first, rows = gaps.iloc[0], gaps[gaps.in_mean]
    said = f"The mean format gap is {number(rows.reference_gap.mean())} points under {first.reference} "
    said += f"and {number(rows.grader_gap.mean())} under {first.grader}"
    if len(rows) < len(gaps):
        said += f", leaving out {count(len(gaps) - len(rows), 'run')} that gave one letter to most questions"
    return said + "."


def error_rate(found: Mistakes, grader: str | None) -> str:
    value, low, high = (100 * share for share in found.rate)
    if found.graded:
        return (
            f"On the {count(found.reviewed, 'response')} reviewed, {grader or 'the primary grader'} is off by "
            f"{value:.1f}% of the scale on average (95% interval {low:.1f} to {high:.1f}): it was too generous to "
            f"{found.accepted:,} and too harsh on {found.rejected:,}."
        )
    return (
        f"{grader or 'The primary grader'} is wrong on {value:.1f}% of the "
        f"{count(found.reviewed, 'response')} reviewed (95% interval {low:.1f} to {high:.1f}): it accepted "
        f"{count(found.accepted, 'wrong answer')} and rejected {count(found.rejected, 'right one')}."
    )
