"""A reply and an accepted answer, read into words for matching."""

from collections import defaultdict
from functools import cached_property

from rapidfuzz.distance import OSA

from leaderboard.grading.rules.dates import Date, find_dates
from leaderboard.grading.rules.vocabulary import APPROXIMATELY, ARTICLES, FUNCTION_WORDS
from leaderboard.grading.rules.words import Word, read_words
from leaderboard.text.reasoning import Span


def is_variant(word: str, other: str) -> bool:
    """Whether a long word is the other misspelt, or its adjective. Ireland is not Iceland, nor nitrite nitrate."""
    short, long = sorted((word, other), key=len)
    if len(short) < 6 or short[0] != long[0] or not (short + long).isalpha():
        return False
    keeps_its_ends = len(short) < len(long) or (short[:2] == long[:2] and short[-3] == long[-3])
    is_misspelt = keeps_its_ends and OSA.distance(short, long, score_cutoff=1) == 1
    return is_misspelt or long in (f"{short}al", f"{short}ic")


class Passage:
    """A text, indexed by word."""

    def __init__(self, text: str, question: str = "") -> None:
        self.text, self._question = text, question
        self.words = read_words(text)
        self.places: defaultdict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(self.words):
            self.places[word.key].append(index)
        self._forms: dict[str, set[str]] = {}

    @cached_property
    def dates(self) -> list[Date]:
        return list(find_dates(self.text, self.words, self._question))

    def forms(self, word: Word) -> set[str]:
        """The keys that count as `word` here: its own, and its variants."""
        if word.plain not in self._forms:
            near = self.words if len(word.plain) >= 6 else ()
            self._forms[word.plain] = {word.key} | {w.key for w in near if is_variant(w.plain, word.plain)}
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
        self.passage = Passage(text, question.text)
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
