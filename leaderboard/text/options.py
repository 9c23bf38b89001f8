"""A question's options: their labels, and which one an answer names."""

from collections.abc import Sequence
from functools import cache

from leaderboard.text import normalise


@cache
def option_label(index: int) -> str:
    """A, B, ..., Z, AA, AB, ..."""
    rest, last = divmod(index, 26)
    return (option_label(rest - 1) if rest else "") + chr(ord("A") + last)


def option_index(answer: str | None, choices: Sequence[str] | None) -> int | None:
    """The option that a label or an option's text names. A label wins where both would fit."""
    if answer is None or not choices:
        return None
    labels = list(map(option_label, range(len(choices))))
    if answer in labels:
        return labels.index(answer)
    if answer in choices:
        return choices.index(answer)
    folded = normalise(answer)
    for names in (choices, labels):
        for index, name in enumerate(names):
            if normalise(name) == folded:
                return index
    return None


def option_text(answer: str, choices: Sequence[str] | None) -> str:
    """The text that an answer stands for: answers are compared across runs by text, not by label."""
    index = option_index(answer, choices)
    return answer if index is None or choices is None else choices[index]
