"""Datasets whose gold answers are a few class labels, such as "positive" and "negative"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import TypeVar

from leaderboard.records import Question, Response

T = TypeVar("T")

_MOST = 20  # labels
_QUESTIONS_EACH = 2  # with fewer questions to a label, the dataset may only be small
_LONGEST = 40  # characters
_AHEAD = 1000  # responses


class ClassLabels:
    """The gold answers of each dataset so far, for as long as they are few."""

    def __init__(self, seen: Iterable[Response | Question] = ()) -> None:
        self._labels: defaultdict[str, set[str]] = defaultdict(set)
        self._questions: defaultdict[str, set[str]] = defaultdict(set)
        self.see(seen)

    def see(self, items: Iterable[Response | Question]) -> None:
        for item in items:
            labels, questions = self._labels[item.dataset], self._questions[item.dataset]
            if len(labels) <= _MOST:
                labels.update(item.gold)
                if len(questions) < _MOST * _QUESTIONS_EACH:
                    questions.add(item.question_id)

    def reading_ahead(self, items: Iterable[T]) -> Iterator[T]:
        """The items in their order. Responses that wait for a verdict are seen some way before they are given."""
        for are_ungraded, group in groupby(
            items, lambda item: isinstance(item, Response) and not item.verdicts
        ):
            while are_ungraded and (batch := list(islice(group, _AHEAD))):
                self.see(item for item in batch if isinstance(item, Response))
                yield from batch
            yield from group

    def of(self, dataset: str) -> list[str]:
        """The dataset's labels, or none if its answers are not a closed set."""
        labels = self._labels[dataset]
        are_few = 1 < len(labels) <= min(_MOST, len(self._questions[dataset]) / _QUESTIONS_EACH)
        are_words = are_few and all(label[:1].isalpha() and len(label) <= _LONGEST for label in labels)
        return sorted(labels) if are_words else []
