"""Signs that a reply has the accepted answer's words, and yet puts something else forward."""

import re
from collections.abc import Iterator

from leaderboard.grading.rules.passages import Passage
from leaderboard.grading.rules.reply import sentences
from leaderboard.grading.rules.statements import second_thought
from leaderboard.grading.rules.vocabulary import FUNCTION_WORDS, KINDS, word_set
from leaderboard.grading.rules.words import Word
from leaderboard.text.reasoning import Span

_PHRASE = r"(?P<phrase>\w[\w'’-]*(?: \w[\w'’-]*){0,3}?)\**(?= ?[,;(—]| - |[.!](?:\s|$)|\s*$)"
_OPENING = re.compile(rf"[\s*:]*{_PHRASE}")
_COMPLEMENT = re.compile(rf"(?:\b(?:is|was|are|were|be)|\b[Ii]t['’]s) \**{_PHRASE}")
_IT_IS = re.compile(rf"(?:\b[Ii]t(?: is|['’]s| was| \w+ be)|\bNo[.,]) \**{_PHRASE}")
_LIST = re.compile(r"(?:[^,.\d]{1,25}, ){2,}[^,.\d]{1,25}\.?\s*")
_RELATED = re.compile(r"(?:\w of|\bnear|\bafter|\bbefore|\bnext to) (?:the )?$")
_NEGATION = re.compile(r"(?:\b(?:not|never|hardly)|n['’]t)(?: \w+){0,3} $")
_ASIDES = word_set("yes no sure well ok okay certainly course sorry hello however actually not so first")
_PHRASE_WORDS = 6  # a reply of so few words is a phrase, not a sentence


def has_rival(reply: Passage, span: Span, expected: set[str]) -> bool:
    """Whether something else stands in the answer's place.

    `expected` has the words of the question and of every accepted answer, which are no rivals.
    """
    text, (start, end) = reply.text, span
    said = [word for word in reply.words if start <= word.start < end]
    known = {word.key for word in said} | expected

    def new_words(first: int, last: int) -> list[Word]:
        return [
            word
            for word in reply.words
            if first <= word.start < last and word.key not in known and not _is_filler(word)
        ]

    before = text[max(0, start - 60) : start]
    if text.startswith("?", end) or _NEGATION.search(before):
        return True
    if any(new_words(*phrase) for phrase in _put_forward(text, span)):
        return True
    if _LIST.fullmatch(text.lstrip()) and len(new_words(0, len(text))) > 1:
        return True
    if len(reply.words) <= _PHRASE_WORDS and _RELATED.search(before) and new_words(0, start):
        return True  # "the son of Henry VIII"
    if not all(word.number for word in said):
        return False
    # A year or a row of numbers has a rival in another of its size: "It began in 1945 and ended in 1949."
    sentence = next((part for part in sentences(text) if start < part[1]), span)
    sizes = {len(word.key) for word in said}
    return any((word.number and len(word.key) in sizes) or word.key == "bc" for word in new_words(*sentence))


def _put_forward(text: str, mention: Span) -> Iterator[Span]:
    """Phrases that stand where an answer would: "Sydney, which ...", "It is Sydney, ...", "but it is Sydney"."""
    start, end = mention
    if text[start].isdigit() or text.endswith(" by ", 0, start):
        return  # "on 4 July, 1776" and "Hyde, played by Flemyng" complete the phrase before them
    opening = _OPENING.match(text)
    if opening and opening.end() < start and not _is_a_lead_in(opening["phrase"]):
        yield opening.span("phrase")
    is_name = text[start].isupper()
    for found in _COMPLEMENT.finditer(text, 0, start):
        if found.end() < start - 1 and (
            found["phrase"].istitle() if is_name else _is_a_thing(found["phrase"])
        ):
            yield found.span("phrase")
    turn = second_thought(text, end)
    for found in _IT_IS.finditer(text, end):
        if (turn is not None and turn < found.end()) or (is_name and found["phrase"].istitle()):
            yield found.span("phrase")


def _is_a_thing(phrase: str) -> bool:
    """ "the liver" may be an answer, and "stored in the soil" is not."""
    return not FUNCTION_WORDS.intersection(phrase.split()[1:])


def _is_a_lead_in(phrase: str) -> bool:
    """ "In the film," and "According to legend," only set the scene."""
    first = phrase.split()[0].lower()
    return (first in FUNCTION_WORDS and first not in ("a", "an", "the")) or first.endswith(
        ("ing", "ed", "ly")
    )


def _is_filler(word: Word) -> bool:
    return word.plain in FUNCTION_WORDS or word.plain in KINDS or word.plain in _ASIDES
