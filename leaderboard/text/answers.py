"""Answers, written out for a reader."""

from collections.abc import Sequence

from leaderboard.records import Response
from leaderboard.text.options import option_index, option_label


def answer_text(answer: str, format: str, choices: Sequence[str] | None) -> str:
    """An option as "B. Copper"; any other answer as it is."""
    index = option_index(answer, choices) if format == "mcq" else None
    return answer if index is None or not choices else f"{option_label(index)}. {choices[index]}"


def gold_text(response: Response) -> str | None:
    return (
        " | ".join(answer_text(gold, response.run.format, response.choices) for gold in response.gold) or None
    )
