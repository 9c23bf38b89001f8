"""Which questions would give another away: itself, a near-duplicate, or another part of the same problem."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from leaderboard.records import Question
from leaderboard.text import normalise

_T = TypeVar("_T")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_PART = re.compile(r"(.*\d)(?:[\W_]?\(?[a-h]\)?|[\W_]*(?:part|sub|q)[\W_]*\w{1,3}|#\d+)", re.IGNORECASE)
_HASH = re.compile(r"[0-9a-f]{8}")
_OVERLAP = 0.7  # of the shorter question's words
_PASSAGE = 10  # words in a row
# What most of the questions hold is their template and shows no kinship, given this many to tell by.
_TEMPLATE_WORD, _TEMPLATE_PASSAGE = 4, 8


@dataclass(frozen=True, slots=True)
class Marks:
    exact: set[Hashable]  # sharing any one of these is enough
    words: set[str]

    def akin(self, other: "Marks") -> bool:
        if not self.exact.isdisjoint(other.exact):
            return True
        shared = len(self.words & other.words)
        return shared > 0 and shared >= _OVERLAP * min(len(self.words), len(other.words))


class Kinship:
    """It errs towards kin, since passing over an example costs nothing."""

    def __init__(self, questions: Sequence[Question]) -> None:
        # A sample shows a template as well as all the questions would.
        distinct = list({(q.dataset, q.question_id): q.text for q in questions}.values())
        texts = [_words(text) for text in dict.fromkeys(distinct[:: len(distinct) // 500 + 1])]
        self._template_words = _in_most([set(words) for words in texts], _TEMPLATE_WORD)
        self._template_passages = _in_most([_passages(words) for words in texts], _TEMPLATE_PASSAGE)

    def marks(self, question: Question) -> Marks:
        words = _words(question.text)
        part = None if _HASH.search(question.question_id) else _PART.fullmatch(question.question_id)
        exact: set[Hashable] = {
            " ".join(words),
            (question.dataset, part[1] if part else question.question_id),
            *(_passages(words) - self._template_passages),
        }
        return Marks(exact, set(words) - self._template_words)


def _words(text: str) -> list[str]:
    return _WORD.findall(normalise(text))


def _passages(words: list[str]) -> set[int]:
    return {hash(tuple(words[start : start + _PASSAGE])) for start in range(len(words) - _PASSAGE + 1)}


def _in_most(sets: list[set[_T]], at_least: int) -> set[_T]:
    counts = Counter(member for members in sets for member in members)
    return {member for member, number in counts.items() if number >= at_least and 2 * number > len(sets)}
