"""Decide which responses, across runs, answer the same question.

Ids alone will not do: real files renumber their questions, and reuse an id for another question.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from leaderboard.records import Part
from leaderboard.text import normalise
from leaderboard.text.options import option_text
from leaderboard.text.transcripts import picture_keys

ABSENT = 0
_WORD = re.compile(r"\w{4,}")
_MADE_ID = re.compile(r"[0-9a-f]{12}(#\d+)?")
_NUMBER = re.compile(r"\d+")
_COMMON_WORDS = frozenset(
    ("what", "which", "where", "when", "does", "following", "these", "that", "this", "with")
)


class Wording(NamedTuple):
    """One form of a question: hashes of its normalised parts, then the texts that `_related` reads."""

    question_id: str
    stem: int
    choices: int
    gold: int
    pictures: int
    text: str | None
    gold_text: str | None
    has_twin: bool = False  # its run has the same words and options with another answer, as beside two images

    @property
    def has_own_id(self) -> bool:
        """Ids that were made from the text number its twins in the order of the file, which proves nothing."""
        return not (self.has_twin and _MADE_ID.fullmatch(self.question_id))


@lru_cache(maxsize=16)  # trials and formats of one question come together
def stem_key(text: str | None) -> int:
    return _hash(normalise(text)) if text else ABSENT


def answer_keys(choices: Sequence[str] | None, gold: Sequence[str]) -> tuple[int, int, str | None]:
    """The keys of the choices and of the gold answer, and that answer's text."""
    text = option_text(gold[0], choices) if gold else None
    return _hash("\n".join(sorted(map(normalise, choices)))) if choices else ABSENT, stem_key(text), text


def pictures_key(pictures: list[Part] | None) -> int:
    return _hash("\n".join(picture_keys(pictures))) if pictures else ABSENT


def _hash(text: str) -> int:
    return int.from_bytes(
        hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).digest(), signed=True
    )


def _show_other_pictures(ours: Wording, theirs: Wording) -> bool:
    """Under one id, another picture may be a resized copy. Under two, it makes another question."""
    differ = ours.pictures != theirs.pictures and ABSENT not in (ours.pictures, theirs.pictures)
    return differ and ours.question_id != theirs.question_id


def _same_question(ours: Wording, theirs: Wording) -> bool:
    """A stem such as "Which is true?" is another question when its choices and its answer both differ."""
    return ours.choices == theirs.choices or ABSENT in (ours.choices, theirs.choices)


def _related(ours: Wording, theirs: Wording) -> bool:
    """Whether two different texts under one id can be the same question, edited or reworded."""
    if not ours.text or not theirs.text:
        return True
    short, long = sorted((normalise(ours.text), normalise(theirs.text)), key=len)
    if len(short) >= 12 and short != long and f" {short} " in f" {long} ":
        return True
    golds = {normalise(gold) for gold in (ours.gold_text, theirs.gold_text) if gold}
    if short == long or len(golds) > 1:
        return False
    gold = golds.pop() if ours.gold_text and theirs.gold_text else ""
    if len(gold) > 2 and gold not in ("yes", "true", "false") and not gold.isdigit():
        fewer, more = sorted(({*_WORD.findall(text)} - _COMMON_WORDS for text in (short, long)), key=len)
        return bool(fewer) and 2 * len(fewer & more) > len(fewer)
    return fuzz.ratio(short, long) >= 90 and _NUMBER.findall(short) == _NUMBER.findall(long)


# Strongest evidence first: what two wordings must share (None: it does not apply), and any further test.
_RULES: list[tuple[Callable[[Wording], Hashable], Callable[[Wording, Wording], bool] | None]] = [
    (lambda w: (w.question_id, w.stem, w.choices, w.gold), None),
    (lambda w: (w.question_id, w.stem, w.choices) if w.has_own_id else None, None),
    (lambda w: (w.stem, w.choices, w.gold) if w.stem else None, None),
    (lambda w: (w.question_id, w.stem) if w.stem and w.has_own_id else None, _same_question),
    (lambda w: (w.stem, w.gold) if w.stem and w.gold else None, None),
    (lambda w: None if w.has_twin else w.stem or None, _same_question),
    (lambda w: w.question_id if w.has_own_id else None, _related),
]


def _with_twins(asked: Mapping[int, Wording]) -> dict[int, Wording]:
    golds: defaultdict[tuple[int, int], dict[str, int]] = defaultdict(dict)
    for wording in asked.values():
        golds[wording.stem, wording.choices].setdefault(wording.question_id, wording.gold)
    twins = {key for key, by_id in golds.items() if key[0] and len(set(by_id.values())) > 1}
    return {
        at: each._replace(has_twin=True) if (each.stem, each.choices) in twins else each
        for at, each in asked.items()
    }


class KnownQuestions:
    """The questions of one dataset, with every wording under which they have been seen."""

    def __init__(self) -> None:
        self._seen: defaultdict[object, dict[tuple[int, Wording], None]] = defaultdict(dict)
        self._first: dict[int, Wording] = {}

    def add(self, number: int, wording: Wording) -> None:
        """Record a wording of a question.

        A question is always compared by its first texts, so that it cannot drift from edit to edit.
        """
        first = self._first.setdefault(number, wording)
        wording = wording._replace(text=first.text, gold_text=first.gold_text, has_twin=False)
        for key in filter(None, (wording.question_id, wording.stem)):
            self._seen[key][number, wording] = None

    def pair(self, asked: Mapping[int, Wording], settled: Mapping[str, int]) -> dict[str, int]:
        """The question of each of one run's ids. No two ids share one, so repeats stay apart.

        `settled` are the ids that the run already has. A wording that pairs with nothing is added, under
        its number in `asked`.
        """
        asked = _with_twins(asked)
        found, taken = dict(settled), set(settled.values())
        keys = dict.fromkeys(key for wording in asked.values() for key in (wording.question_id, wording.stem))
        candidates = dict.fromkeys(entry for key in keys for entry in self._seen.get(key, ()))
        for key_of, agrees in _RULES:
            index: defaultdict[Hashable, list[tuple[int, Wording]]] = defaultdict(list)
            for entry in candidates:
                if entry[0] not in taken and (key := key_of(entry[1])) is not None:
                    index[key].append(entry)
            for wording in asked.values() if index else ():
                for number, theirs in () if wording.question_id in found else index.get(key_of(wording), ()):
                    if number in taken or _show_other_pictures(wording, theirs):
                        continue
                    if agrees is None or agrees(wording, theirs):
                        found[wording.question_id] = number
                        taken.add(number)
                        break
        for number, wording in asked.items():
            self.add(found.setdefault(wording.question_id, number), wording)
        return found
