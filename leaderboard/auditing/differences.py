"""Which differences between two questions, or two answers, matter."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import Literal

from rapidfuzz.distance import Indel

from leaderboard.text import normalise
from leaderboard.text.phrases import find_phrase

_FILLERS = frozenset(("a", "an", "the", "please"))
_PRONOUNS = frozenset(("he", "him", "his", "she", "her", "they", "them", "their"))
_FUNCTION_WORDS = re.compile(
    "a|an|the|of|in|on|at|to|for|from|by|with|as|and|or|is|are|was|were|be|been|has|have|had|do|does|did|it|its"
    "|this|that|these|those|what|which|who|how|why|when|where|following|one|most|best|likely"
)
_HARMLESS = re.compile(
    "what|what's|which|is|are|of|following|these|that|it|do|does|one|exactly|value|name|find|compute"
    "|calculate|determine|evaluate|give|state|tell|me"
)
_TURNS_MEANING = re.compile(
    r"not?|never|cannot|except|without|only|per|.*[\d\W].*"
    r"|first|second|third|last|next|least|most|best|worst|\w{3,}est"  # each picks another thing of a kind
)
_WORD = re.compile(r"[^\W\d_]{3}")
_BY_CHANCE = ("yes", "no", "true", "false", "0")
_SAMPLE = 2000
_RESPELT = 0.7  # the similarity from which two words count as forms of one

Change = Literal["none", "addition", "meaning"]


def words(text: str) -> list[str]:
    """The words of a normalised text, without articles, quotes and sentence punctuation. Symbols stay."""
    bare = (word.rstrip(".,;:?\"'").lstrip("\"'") for word in text.split() if word not in _FILLERS)
    return [word for word in bare if word]


def skeleton(text: str) -> str:
    """Equal for two texts that differ only in case, spacing, articles and sentence punctuation."""
    folded = normalise(text)
    return " ".join(words(folded)) or folded


def content(text: str) -> list[str]:
    """The words that carry a normalised text's meaning."""
    return [word for word in words(text) if not _FUNCTION_WORDS.fullmatch(word)]


def change(first: str, second: str) -> Change:
    """How two normalised texts differ: in nothing that matters, by one plain word, or in meaning."""
    ours, theirs = (list(filterfalse(_HARMLESS.fullmatch, words(text))) for text in (first, second))
    edits = Indel.editops(ours, theirs).as_list()
    if not edits or first.replace(" ", "") == second.replace(" ", ""):
        return "none"
    (kind, a, b, *_), *more = edits
    word = ours[a] if kind == "delete" else theirs[b]
    return "meaning" if more or _TURNS_MEANING.fullmatch(word) else "addition"


def changes_subject(first: str, second: str) -> bool:
    """Whether each of two normalised texts has a word of substance with nothing like it in the other."""
    ours, theirs = ({w for w in content(text) if not _HARMLESS.fullmatch(w)} for text in (first, second))
    return all(
        any(all(Indel.normalized_similarity(word, other) < _RESPELT for other in b - a) for word in a - b)
        for a, b in ((ours, theirs), (theirs, ours))
    )


def changes_pronoun(first: str, second: str) -> bool:
    """Whether each of two normalised texts has a pronoun that the other lacks."""
    ours, theirs = (_PRONOUNS.intersection(words(text)) for text in (first, second))
    return bool(ours - theirs and theirs - ours)


def same_answer(first: Iterable[str], second: Iterable[str], *, loosely: bool = False) -> bool:
    """Whether two lists of accepted answers meet. Loosely, "Paris" also meets "Paris, France"."""
    ours, theirs = {skeleton(answer) for answer in first}, {skeleton(answer) for answer in second}
    if ours & theirs or not loosely:
        return bool(ours & theirs)
    return any(find_phrase(a, b) or find_phrase(b, a) or _same_number(a, b) for a in ours for b in theirs)


def same_options(first: Iterable[str], second: Iterable[str]) -> bool:
    """Whether two questions have the same options, in any order."""
    return sorted(map(skeleton, first)) == sorted(map(skeleton, second))


def _same_number(first: str, second: str) -> bool:
    try:
        return float(first.replace(",", "")) == float(second.replace(",", ""))
    except ValueError:
        return False


class Habits:
    """What is common in one dataset, and so is no sign of a leak or a duplicate: wording, stems and answers."""

    def __init__(self, stems: Sequence[str], answers: Iterable[Iterable[str]]) -> None:
        """`answers` has each question's options, or else its gold answers."""
        self._size = len(stems)
        self._stems = Counter(stems)
        self._answers = Counter(form for accepted in answers for form in set(map(skeleton, accepted)))
        sample = stems[:: max(1, len(stems) // _SAMPLE)]
        often = min(max(8, len(sample) / 20), max(3, len(sample) / 2))
        counts = Counter(trigram for stem in sample for trigram in set(_trigrams(words(stem))))
        self._keywords: dict[str, set[str]] = {}
        self._template = {trigram for trigram, count in counts.items() if count >= often}

    def own(self, stem: str) -> str:
        """The stem without the wording that the dataset shares."""
        split = words(stem)
        starts = (at for at, each in enumerate(_trigrams(split)) if each in self._template)
        shared = {at + step for at in starts for step in range(3)}
        return " ".join(word for at, word in enumerate(split) if at not in shared)

    def keywords(self, stem: str) -> set[str]:
        """The words of a stem's `own` part, or of all of it if it has none."""
        if stem not in self._keywords:
            self._keywords[stem] = set(re.findall(r"\w+", self.own(stem)) or re.findall(r"\w+", stem))
        return self._keywords[stem]

    def is_stock(self, stem: str) -> bool:
        """Whether a stem is too common or too bare to identify a question, as "Which is true?" is."""
        return self._stems[stem] > 3 or len(content(stem)) < 2

    def is_formula(self, stem: str) -> bool:
        """Whether a stem adds only numbers and symbols to the wording that the dataset shares."""
        return not _WORD.search(self.own(stem))

    def is_telling(self, answer: str) -> bool:
        """Whether sharing this answer is a sign of one question. Two often share "yes" by chance."""
        form = skeleton(answer)
        return form not in _BY_CHANCE and self._answers[form] <= max(3, self._size / 50)


def _trigrams(split: Sequence[str]) -> Iterable[tuple[str, str, str]]:
    return zip(split, split[1:], split[2:], strict=False)
