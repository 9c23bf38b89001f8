"""The answer that each chain of `cot@K` votes for, read as the `rules` grader reads it."""

import re

from leaderboard.grading.rules.choices import extract_choice
from leaderboard.grading.rules.matching import match_answer
from leaderboard.grading.rules.values.notation import plain
from leaderboard.grading.rules.values.quantities import read_quantity
from leaderboard.grading.rules.words import read_words
from leaderboard.models.methods.base import Shown
from leaderboard.models.methods.voting import Votes
from leaderboard.text import normalise


def read_votes(texts: list[str], shown: Shown) -> Votes:
    if shown.choices:
        return [extract_choice(text, shown.choices, shown.text).label for text in texts]
    # Answers that differ only in case, articles or the spelling of a number vote together.
    spellings: dict[tuple[str, ...], str] = {}
    answers = (match_answer(text, [], shown.text).extracted for text in texts)
    return [spellings.setdefault(_meaning(answer), answer) if answer else None for answer in answers]


def _meaning(answer: str) -> tuple[str, ...]:
    if (quantity := read_quantity(plain(answer))) and not quantity.unit:
        return (str(quantity.value),)
    if re.search(r"[\\(\[]", answer):  # a formula's words do not tell `2\sqrt{3}` from `2/\sqrt{3}`
        return (plain(answer).replace(" ", ""),)
    return tuple(word.key for word in read_words(answer)) or (normalise(answer),)
