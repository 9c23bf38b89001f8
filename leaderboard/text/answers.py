"""Answers, written out for a reader."""

from collections.abc import Sequence

from leaderboard.records import Response
from leaderboard.text.options import option_index, option_label, required_options


def answer_text(answer: str, format: str, choices: Sequence[str] | None) -> str:
    """An option as "B. Copper"; any other answer as it is."""
    index = option_index(answer, choices) if format == "mcq" else None
    return answer if index is None or not choices else f"{option_label(index)}. {choices[index]}"


def gold_text(response: Response) -> str | None:
    required = required_options(response)
    answers = (answer_text(gold, response.run.format, response.choices) for gold in required or response.gold)
    return (" and " if required else " | ").join(answers) or None
