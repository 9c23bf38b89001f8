"""The worked examples of `K-shot`, none of which may give the question away."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.forms import shuffled
from leaderboard.models.methods import Shown
from leaderboard.records import Example, Question
from leaderboard.text import count, normalise
from leaderboard.text.options import option_index

_T = TypeVar("_T")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_PART = re.compile(r"(.*\d)(?:[\W_]?\(?[a-h]\)?|[\W_]*(?:part|sub|q)[\W_]*\w{1,3}|#\d+)", re.IGNORECASE)
_HASH = re.compile(r"[0-9a-f]{8}")
_OVERLAP = 0.7  # of the shorter question's words
_PASSAGE = 10  # words in a row
# What most of the questions hold is their template and shows no kinship, given this many to tell by.
_TEMPLATE_WORD, _TEMPLATE_PASSAGE = 4, 8

_SPLIT = re.compile(r"[_-](?:dev|train|val|validation|test)$")  # `anatomy_dev` has examples for `anatomy`


@dataclass(frozen=True, slots=True)
class Marks:
    """What two questions are compared by."""

    exact: set[Hashable]  # sharing any one of these is enough
    words: set[str]

    def akin(self, other: "Marks") -> bool:
        if not self.exact.isdisjoint(other.exact):
            return True
        shared = len(self.words & other.words)
        return shared > 0 and shared >= _OVERLAP * min(len(self.words), len(other.words))


class Kinship:
    """Tells which questions would give another away: itself, a near-duplicate, or a part of the same problem.

    It errs towards kin, since passing over an example costs nothing.
    """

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


class ExamplePool:
    """Every question of a dataset gets the same examples, except any that would give it away."""

    def __init__(self, pool: Sequence[Question], tested: Sequence[Question], shots: int, seed: int) -> None:
        self._shots, self._has_pictures = shots, any(question.pictures for question in pool)
        self._pool = [
            question for question in shuffled(pool, seed) if _has_answer(question) and not question.pictures
        ]
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, question in enumerate(self._pool):
            self._places[_SPLIT.sub("", question.dataset)].append(place)
        known: dict[str, list[Question]] = defaultdict(list)
        for question in chain(tested, pool):
            known[question.dataset].append(question)
        self._kinships = {dataset: Kinship(questions) for dataset, questions in known.items()}
        self._marks: dict[tuple[str, int], Marks] = {}

    def choose(self, question: Question) -> list[Example]:
        own = self._kinships[question.dataset].marks(question)
        chosen: dict[str, Example] = {}
        for example, marks in self._candidates(question):
            if not own.akin(marks):
                chosen.setdefault(example["question"], example)
                if len(chosen) == self._shots:
                    return list(chosen.values())
        raise LeaderboardError(
            f"{self._shots}-shot: question {question.question_id} in {question.dataset} has only "
            f"{count(len(chosen), 'example')} with an answer that would not give it away"
            f"{', and with no picture' * self._has_pictures}; "
            f"give more with {option('examples')} FILE, or use fewer shots"
        )

    def _candidates(self, question: Question) -> Iterator[tuple[Example, Marks]]:
        """Those that came with the question, then its dataset's, then any."""
        kinship = self._kinships[question.dataset]
        for example in question.examples or []:
            yield example, kinship.marks(Question("", "", example["question"]))
        for place in chain(self._places[_SPLIT.sub("", question.dataset)], range(len(self._pool))):
            other = self._pool[place]
            if (key := (question.dataset, place)) not in self._marks:
                self._marks[key] = kinship.marks(other)
            yield (
                {"question": Shown(other.text, other.choices).body, "answer": other.gold[0]},
                self._marks[key],
            )


def _has_answer(question: Question) -> bool:
    if not question.gold or not question.gold[0].strip():
        return False
    return not question.choices or option_index(question.gold[0], question.choices) is not None
