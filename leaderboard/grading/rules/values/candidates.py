"""The values that a reply names, and which of those in one sentence is meant as the answer."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from leaderboard.grading.rules.values.gold import Gold
from leaderboard.grading.rules.values.literals import find_literals
from leaderboard.grading.rules.values.quantities import SCALE
from leaderboard.grading.rules.values.terms import find_terms
from leaderboard.grading.rules.values.units import asked_unit, known_unit
from leaderboard.grading.rules.vocabulary import FUNCTION_WORDS
from leaderboard.grading.rules.words import read_words
from leaderboard.text.reasoning import Span

_NEXT_WORD = re.compile(r" ([A-Za-z/]+)\b")
_OPERATION = re.compile(r" (?:squared|cubed|factorial|and a half)")
_EXPLAINS = re.compile(r"\b(?:because|since|as there|which|when|where|given|after|if)\b|\((?=[a-z])")
_POINTS_AT = re.compile(
    r"(?:\b(?:is|are|be|was|of|equals|returns?|gives?|get)|[=:])[\s*`$]*(?:\w+ly |about )?$"
)


class Term(NamedTuple):
    text: str  # with a number word as digits
    span: Span


@dataclass
class Candidates:
    """The terms of one reply that are of the gold answer's kind."""

    text: str
    gold: Gold
    question: str

    def within(self, span: Span) -> list[Term]:
        text = self.text
        if self.gold.is_only_code:
            return [Term(text[start:end], (start, end)) for start, end in find_literals(text, span)]
        terms = [self._with_unit(place) for place in find_terms(text, span)]
        for word in read_words(text[slice(*span)]) if self.gold.quantity else ():
            start, end = span[0] + word.start, span[0] + word.end
            is_spelled = word.number and not word.ordinal and text[start].isalpha()
            if is_spelled and not any(term.span[0] < end and start < term.span[1] for term in terms):
                term = self._with_unit((start, end))
                terms.append(term._replace(text=word.key + term.text[end - start :]))
        return sorted(terms, key=lambda term: term.span)

    def _with_unit(self, span: Span) -> Term:
        """A term takes in the words around it that change its value: "minus 3", "1.5 million", "5 kg"."""
        start, end = span
        if sign := re.search(r"(?<![\d)] )\b(?:minus|negative) $", self.text[max(0, start - 12) : start]):
            start -= len(sign[0])
        if more := _OPERATION.match(self.text, end) or SCALE.match(self.text, end):
            end = more.end()
        if word := _NEXT_WORD.match(self.text, end):
            has_unit = self.gold.is_also_words or (known_unit(word[1]) and asked_unit(self.question))
            is_unit = has_unit and word[1] not in FUNCTION_WORDS
            end = word.end() if is_unit or word[1] == "percent" else end
        return Term(self.text[start:end], (start, end))

    def likeliest(self, terms: list[Term], span: Span) -> list[Term]:
        """Choose among the terms of a sentence by how likely they are to be its answer.

        Each sign of being the answer narrows the terms down, unless none of them has it.
        """
        text = self.text
        aside = _EXPLAINS.search(text, terms[0].span[1], span[1])
        for is_likely in (
            lambda term: text.endswith("**", 0, term.span[0]),
            lambda term: not aside or term.span[0] < aside.start(),
            lambda term: bool(re.search(r"\d|\\", term.text)),
            lambda term: not self.is_given(term),
            lambda term: (
                "=" in term.text or _POINTS_AT.search(text[max(0, term.span[0] - 30) : term.span[0]])
            ),
        ):
            terms = list(filter(is_likely, terms)) or terms
        return terms

    def is_given(self, term: Term) -> bool:
        numbers = [word.key for word in read_words(term.text) if word.number]
        return (len(numbers) == 1 and numbers[0] in self._given) or (
            len(term.text) > 2 and term.text in self.question
        )

    @cached_property
    def _given(self) -> set[object]:
        """The numbers that the question states, which a reply repeats without meaning them as its answer."""
        return {word.key for word in read_words(self.question[-1500:]) if word.number}
