"""Cost, time, tokens and size, in words and as columns."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from leaderboard.analysis.board import COMPLETE
from leaderboard.analysis.statistics import TIE
from leaderboard.analysis.usage import KNOWN
from leaderboard.present.layout import Note
from leaderboard.present.markup import join
from leaderboard.present.tables import Column, Row

_SAME = 1.05  # amounts within this ratio are called the same


def significant(amount: float, digits: int = 3) -> str:
    """Never with an exponent, and never rounded to zero: 0.00556, 0.110, 1,205."""
    power = int(f"{amount:.{digits - 1}e}".partition("e")[2])
    return f"{amount:,.{max(0, digits - 1 - power)}f}" if amount else "0"


def size(parameters: float) -> str:
    unit, letter = (
        (1e12, "T") if parameters >= 9.995e11 else (1e9, "B") if parameters >= 9.995e8 else (1e6, "M")
    )
    return f"{parameters / unit:.3g}{letter}"


def _tokens(mean: float) -> str:
    return f"{mean:,.{int(0 < mean < 10)}f}"


_PREPOSITIONS = {"cost": "at", "seconds": "taking", "output_tokens": "with"}  # "at 7 times the cost"


class Measure(NamedTuple):
    title: str
    write: Callable[[float], str]
    noun: str  # "7 times the cost"
    least: str = ""  # "the cheapest run"
    phrase: str = ""  # "scores 39.0 at $0.00556 a response"
    axis: str = ""


MEASURES = {
    "cost": Measure(
        "Cost",
        lambda x: f"${significant(x)}",
        "cost",
        "cheapest",
        "at {} a response",
        "Cost of one response, in US dollars",
    ),
    "seconds": Measure(
        "Time",
        lambda x: f"{significant(x)} s",
        "time",
        "fastest",
        "in {} a response",
        "Time for one response",
    ),
    "input_tokens": Measure("Tokens in", _tokens, "input tokens"),
    "output_tokens": Measure(
        "Tokens out",
        _tokens,
        "output tokens",
        "briefest",
        "with {} output tokens a response",
        "Output tokens in one response",
    ),
    "parameters": Measure("Size", size, "model size", "smallest", "with {} parameters", "Parameters"),
}
_MEAN = "The mean for one response, with all its turns and votes, on the questions that the view counts."
_HELP = {
    "cost": f"{_MEAN} In US dollars; ≈ marks an estimate from a list price.",
    "input_tokens": f"{_MEAN} Cached tokens are included.",
    "output_tokens": f"{_MEAN} Reasoning tokens are included.",
    "parameters": "The number of parameters, from the model's details.",
}


def amount(row: Any, measure: str) -> str:
    if pd.isna(row[measure]):
        return "–"
    return "≈" * bool(measure == "cost" and row["cost_estimated"]) + MEASURES[measure].write(row[measure])


def partly_known(row: Any, measure: str) -> str:
    share = row.get(KNOWN + measure, 100)
    return f"known for {math.floor(share) or 'under 1'}%" if 0 < share < 100 * COMPLETE - TIE else ""


def known(rows: pd.DataFrame) -> list[str]:
    return [measure for measure in MEASURES if measure in rows and rows[measure].count()]


def columns(rows: pd.DataFrame) -> list[Column]:
    """One for each measure that some row has."""

    def column(measure: str) -> Column:
        def hover(row: Row) -> str:
            return f"Estimated from {row.list_price}" if measure == "cost" and row.cost_estimated else ""

        return Column(
            measure,
            MEASURES[measure].title,
            _HELP.get(measure, _MEAN),
            text=lambda row: amount(row, measure),
            under=lambda row: partly_known(row, measure),
            hover=hover,
            css="number",
            optional=measure != "cost",
        )

    return list(map(column, known(rows)))


def estimates(rows: pd.DataFrame) -> str | None:
    if not rows.cost_estimated.any():
        return None
    return (
        "≈ is an estimate from the recorded tokens and the list price in genai-prices on the run's date. "
        "Where a model's details give input_price and output_price, those are used instead."
    )


def price_of_lead(pair: pd.DataFrame, difference: float) -> str:
    """The run that is ahead against the other: "at 7 times the cost", or else in time or tokens."""
    ahead, behind = (pair.iloc[row] for row in ((0, 1) if difference > -TIE else (1, 0)))
    for measure in _PREPOSITIONS:
        if all(run[measure] > 0 and not partly_known(run, measure) for run in (ahead, behind)):
            is_estimate = measure == "cost" and pair.cost_estimated.any()
            noun = "estimated " * bool(is_estimate) + MEASURES[measure].noun
            return f"{_PREPOSITIONS[measure]} {times(ahead[measure] / behind[measure], noun)}"
    return ""


def times(ratio: float, noun: str) -> str:
    if 1 / _SAME < ratio < _SAME:
        return f"about the same {noun}"
    figure = significant(ratio if ratio > 1 else 100 * ratio, 2).removesuffix(".0")
    return f"{figure} times the {noun}" if ratio > 1 else f"{figure}% of the {noun}"


def summary(row: Any) -> str:
    """As much as is known of "$0.00556, 6.16 s, 255 input tokens and 478 output tokens"."""
    parts = []
    for measure in ("cost", "seconds", "input_tokens", "output_tokens"):
        if pd.notna(row[measure]):
            unit, share = (
                f" {MEASURES[measure].noun}" * measure.endswith("tokens"),
                partly_known(row, measure),
            )
            parts.append(amount(row, measure) + unit + f" ({share})" * bool(share))
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def per_response(pair: pd.DataFrame) -> list[str]:
    """A sentence for each of two runs; none if nothing is known of either."""
    said = [summary(run) for _, run in pair.iterrows()]
    lines = [
        f"A response of {side} takes {text}." if text else f"{side} has no recorded usage."
        for side, text in zip("AB", said, strict=True)
    ]
    return [*lines, *filter(None, [estimates(pair)])] if any(said) else []


def pair_note(pair: pd.DataFrame) -> Note | None:
    return Note(join(lines, " ")) if (lines := per_response(pair)) else None
