"""Decide which responses, across runs, answer the same question.

Ids alone will not do: real files renumber their questions, and reuse an id for another question.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from leaderboard.text import normalise

ABSENT = 0
_WORD = re.compile(r"\w{4,}")
_NUMBER = re.compile(r"\d+")
_COMMON_WORDS = frozenset(
    ("what", "which", "where", "when", "does", "following", "these", "that", "this", "with")
)


class Wording(NamedTuple):
    """One form of a question, as hashes of its normalised parts."""

    question_id: str
    stem: int
    choices: int
    gold: int


@lru_cache(maxsize=16)  # trials and formats of one question come together
def stem_key(text: str | None) -> int:
    return _hash(normalise(text)) if text else ABSENT


def choices_key(choices: Sequence[str] | None) -> int:
    return _hash("\n".join(sorted(map(normalise, choices)))) if choices else ABSENT


def _hash(text: str) -> int:
    return int.from_bytes(
        hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).digest(), signed=True
    )


def _same_question(ours: Wording, theirs: Wording) -> bool:
    """A stem such as "Which is true?" is another question when its choices and its answer both differ."""
    return ours.choices == theirs.choices or ABSENT in (ours.choices, theirs.choices)


def _always(ours: Wording, theirs: Wording) -> bool:
    return True


# Strongest evidence first. Each gives the key to look up, or None where it does not apply.
_RULES: list[tuple[Callable[[Wording], Hashable], Callable[[Wording, Wording], bool]]] = [
    (lambda w: (w.stem, w.choices, w.gold) if w.stem else None, _always),
    (lambda w: (w.question_id, w.stem) if w.stem else None, _same_question),
    (lambda w: (w.stem, w.gold) if w.stem and w.gold else None, _always),
    (lambda w: w.stem or None, _same_question),
]


def pair_by_text(incoming: Iterable[Wording], known: Sequence[tuple[int, Wording]]) -> dict[str, int]:
    """Map one run's ids in one dataset to known questions. No two ids share one, so repeats stay apart."""
    found: dict[str, int] = {}
    taken: set[int] = set()
    waiting = list(incoming)
    for key_of, agrees in _RULES:
        waiting = [wording for wording in waiting if wording.question_id not in found]
        if not waiting:
            break
        index: defaultdict[Hashable, list[tuple[int, Wording]]] = defaultdict(list)
        for entry in known:
            if entry[0] not in taken and (key := key_of(entry[1])) is not None:
                index[key].append(entry)
        for wording in waiting:
            if wording.question_id in found:
                continue
            for number, theirs in index.get(key_of(wording), ()):
                if number not in taken and agrees(wording, theirs):
                    found[wording.question_id] = number
                    taken.add(number)
                    break
    return found


def related(ours: str | None, theirs: str | None, our_gold: str | None, their_gold: str | None) -> bool:
    """Whether two different texts under one id can be the same question, edited or reworded."""
    if not ours or not theirs:
        return True
    short, long = sorted((normalise(ours[:5000]), normalise(theirs[:5000])), key=len)
    if len(short) >= 12 and short != long and f" {short} " in f" {long} ":
        return True
    golds = {normalise(gold) for gold in (our_gold, their_gold) if gold}
    if short == long or len(golds) > 1:
        return False
    gold = golds.pop() if our_gold and their_gold else ""
    if len(gold) > 2 and gold not in ("yes", "true", "false") and not gold.isdigit():
        return bool((set(_WORD.findall(short)) & set(_WORD.findall(long))) - _COMMON_WORDS)
    return fuzz.ratio(short, long) >= 90 and _NUMBER.findall(short) == _NUMBER.findall(long)
