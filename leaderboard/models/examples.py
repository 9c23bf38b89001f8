"""The worked examples of `K-shot`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.forms import shuffled
from leaderboard.models.kinship import Kinship, Marks
from leaderboard.models.methods.base import Shown
from leaderboard.records import Example, Question
from leaderboard.text import count
from leaderboard.text.options import option_index

_SPLIT = re.compile(r"[_-](?:dev|train|val|validation|test)$")  # `anatomy_dev` has examples for `anatomy`


class ExamplePool:
    """Every question of a dataset gets the same examples, except any that would give it away."""

    def __init__(self, pool: Sequence[Question], tested: Sequence[Question], shots: int, seed: int) -> None:
        self._shots = shots
        self._pool = [question for question in shuffled(pool, seed) if _has_answer(question)]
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
            f"{count(len(chosen), 'example')} with an answer that would not give it away; "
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
