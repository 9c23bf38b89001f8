"""The forms in which questions are asked: a sample, a format, an order of the options."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from leaderboard.records import Format, Question
from leaderboard.text.options import as_label, label_set, option_index, option_label, option_text

_BY_POSITION = re.compile(
    r"\b(?i:(?:all|none|both|neither|either|any)(?: of)?(?: the)? (?:above|below|preceding|foregoing))\b"
    r"|^(?i:both |neither |either |options? |only )?"
    r"\(?[A-Ja-j]\)?(?:(?:,|,? (?:and|or|nor|&)) \(?[A-Ja-j]\)?)+(?!\w)"
)


def shuffled(questions: Sequence[Question], seed: int) -> list[Question]:
    """An order that depends on the seed and the ids, and not on the file's order or on Python's version."""
    return sorted(
        questions, key=lambda q: hashlib.blake2b(ascii((seed, q.dataset, q.question_id)).encode()).digest()
    )


def stratified_sample(
    questions: Sequence[Question], size: int, seed: int, *, even: bool = False
) -> list[Question]:
    """`size` questions, with all their variants: one from each dataset, and the rest in proportion, or `even`ly.

    A larger sample with the same seed contains the smaller, so it extends a stored run.
    """
    datasets: dict[str, dict[str, None]] = defaultdict(dict)
    for question in shuffled(questions, seed):
        datasets[question.dataset][question.question_id] = None
    places = {
        (dataset, question_id): number if even else number and (number + 0.5) / len(ids)
        for dataset, ids in datasets.items()
        for number, question_id in enumerate(ids)
    }
    kept = set(sorted(places, key=places.__getitem__)[:size])
    return [question for question in questions if (question.dataset, question.question_id) in kept]


def in_format(questions: Sequence[Question], format: Format) -> list[Question]:
    """The questions as that format asks them. Multiple choice leaves out those that have no choices."""
    if format == "open":
        return [_without_choices(question) for question in questions]
    return [_with_labels(question) for question in questions if question.choices]


def rotations(question: Question) -> Iterator[Question]:
    """The question as it is, then each cyclic shift of its options. Only the first counts on the board."""
    choices = question.choices or []
    right = [option_index(gold, choices) for gold in question.gold]
    for shift in range(len(choices) if can_rotate(question) else 1):
        gold = [_shifted(answer, choices, shift) for answer in question.gold]
        position = {"answer_position": gold[0]} if len(right) == 1 and right[0] is not None else {}
        yield replace(
            question,
            choices=choices[-shift:] + choices[:-shift],
            gold=gold,
            variant=f"{question.variant} rotation {shift}".strip() if shift else question.variant,
            tags=question.tags | position | {"rotation": str(shift)},
            ranked=question.ranked and not shift,
        )


def _shifted(gold: str, choices: list[str], shift: int) -> str:
    indexes = [option_index(answer, choices) for answer in label_set(gold, choices) or [gold]]
    labels = [option_label((index + shift) % len(choices)) for index in indexes if index is not None]
    return ", ".join(sorted(labels)) or gold


def can_rotate(question: Question) -> bool:
    """Whether the options can move. "All of the above" or "both A and B" would change its meaning."""
    return not any(_BY_POSITION.search(choice.strip()) for choice in question.choices or [])


def _with_labels(question: Question) -> Question:
    return replace(question, gold=[as_label(gold, question.choices) for gold in question.gold])


def _without_choices(question: Question) -> Question:
    choices = question.choices
    sets = (label_set(gold, choices) or [gold] for gold in question.gold)
    answers = [
        *(" and ".join(option_text(gold, choices) for gold in golds) for golds in sets),
        *question.accepted,
    ]
    return replace(question, choices=None, gold=list(dict.fromkeys(answers)), accepted=[])
