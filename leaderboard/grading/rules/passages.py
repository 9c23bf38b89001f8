"""A reply and an accepted answer, read into words for matching."""

from collections import defaultdict
from functools import cached_property

from leaderboard.grading.rules.dates import Date, find_dates
from leaderboard.grading.rules.spelling import derived, misspelt
from leaderboard.grading.rules.vocabulary import APPROXIMATELY, ARTICLES, FUNCTION_WORDS
from leaderboard.grading.rules.words import Word, read_words
from leaderboard.text.reasoning import Span


class Passage:
    """A text, indexed by word."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = read_words(text)
        self.places: defaultdict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(self.words):
            self.places[word.key].append(index)
        self._forms: dict[str, set[str]] = {}

    @cached_property
    def dates(self) -> list[Date]:
        return list(find_dates(self.text, self.words))

    @cached_property
    def _spellings(self) -> dict[str, set[tuple[str, str]]]:
        by_initial = defaultdict(set)
        for word in self.words:
            if len(word.plain) >= 5:
                by_initial[word.plain[0]].add((word.plain, word.key))
        return by_initial

    def forms(self, word: Word) -> set[str]:
        """The keys that count as `word` here: its own, and its misspellings."""
        if word.plain not in self._forms:
            near = self._spellings.get(word.plain[0], ()) if len(word.plain) >= 5 else ()
            akin = {key for plain, key in near if misspelt(plain, word.plain) or derived(plain, word.plain)}
            self._forms[word.plain] = {word.key} | akin
        return self._forms[word.plain]

    def find(self, word: Word) -> list[int]:
        return sorted(index for key in self.forms(word) for index in self.places.get(key, ()))

    def span(self, first: int, last: int) -> Span:
        return self.words[first].start, self.words[last].end

    def capitalised(self, index: int) -> bool:
        return self.text[self.words[index].start].isupper()

    def neighbour(self, index: int, step: int) -> Word | None:
        """The next word (step 1) or the previous one (step -1), unless punctuation comes between."""
        if not 0 <= index + step < len(self.words):
            return None
        left, right = sorted((index, index + step))
        gap = self.text[self.words[left].end : self.words[right].start]
        return self.words[index + step] if gap in ("", " ", "-", "\u00a0") else None


class Wanted:
    """An accepted answer, in the light of its question."""

    def __init__(self, text: str, question: Passage) -> None:
        self.passage = Passage(text)
        self.question = question
        words = self.passage.words
        self.words = [
            word
            for index, word in enumerate(words)
            if index == len(words) - 1
            or not (
                (word.plain in ARTICLES and not (index and text[word.start : word.end] == "A"))
                or (index == 0 and word.plain in APPROXIMATELY and words[1].number)
            )
        ]
        self.content = [
            word
            for word in self.words
            if word.plain not in FUNCTION_WORDS or text[word.start : word.end] == "A"
        ]

    @cached_property
    def dates(self) -> list[Date]:
        """The date that the answer is, if it is nothing else. An all-figure date can be read two ways."""
        dates = self.passage.dates
        return [date for date in dates if all(date.span[0] <= w.start < date.span[1] for w in self.content)]

    def is_capitalised(self, word: Word) -> bool:
        return self.passage.text[word.start].isupper()
