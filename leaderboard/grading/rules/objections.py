"""Mentions of an accepted answer that do not count."""

import re

from leaderboard.grading.rules.passages import Passage
from leaderboard.grading.rules.stance import alternative, hedged, ruled_out
from leaderboard.grading.rules.words import read_words
from leaderboard.text.reasoning import Span

_INVENTED_OPTIONS = re.compile(r"^\(?A[.)] .{1,200}\n+\(?B[.)] .{1,200}(?:\n+\(?[C-J][.)] .{1,200})+", re.M)
_OPERAND = re.compile(r" ?(?:[-+*/×÷x^]|\\times|\\cdot|plus|minus|times) ?\$?\d[^=\n]{0,40}=| ?= ?\$?\d")
_OPERATOR = re.compile(r"\d ?(?:[-+*/×÷x^]|\\times|\\cdot|plus|minus|times) ?\$?$")
_TWO_QUANTITIES = re.compile(r"\d ?([a-z%]+),? \(?or [\d.,]+ ?([a-z%]*)")
_NAMING = re.compile(r"\b(?:called|known as|referred to as)\b")
SHORT_REPLY = 12  # words
_RESULT = re.compile(r"\d\)? ?= ?\$?(-?\d[\d,]{0,20}(?:\.\d+)?)")
_CHECKING = re.compile(r"check|verif|confirm|indeed|because|since|\(", re.IGNORECASE)
_ITEM = r"(?:(?:an?|the) )?\w{1,30}(?: \w{1,30})??"
_LIST = re.compile(rf"\b{_ITEM}(?:, {_ITEM}){{1,8}},? and {_ITEM}\b", re.IGNORECASE)


def objection_to(reply: Passage, span: Span, accepted_keys: set[str], question: str | None) -> str | None:
    """Why this mention is not the reply's answer, as the end of a sentence."""
    text = reply.text
    if ruled_out(text, span, question):
        return "rules it out"
    if hedged(text, span):
        return "only as a possibility"
    if _is_one_of_several(reply, span, accepted_keys):
        return "only as one of several possibilities"
    if question and _is_in_copied_list(text, span, question):
        return "only in a list that it copies from the question"
    if text[span[1] - 1].isdigit() and _is_working(text, span):
        return "only as a step in its working"
    return None


def _is_one_of_several(reply: Passage, span: Span, accepted_keys: set[str]) -> bool:
    text, (start, end) = reply.text, span
    listings = _INVENTED_OPTIONS.finditer(text, max(0, start - 1000), end + 1000)
    if any(listing.start() < start < listing.end() for listing in listings):
        return True
    other = alternative(text, span)
    if not other or any(word.key in accepted_keys for word in read_words(other)):
        return False
    before = text[max(0, start - 60) : start].lower()
    if "either" in before:
        return True
    if other[0].isdigit() and text[start].isdigit():
        units = _TWO_QUANTITIES.search(text[max(0, start - 30) : end + 30])
        return not units or units[1] == units[2]  # "24 hours, or 86,400 seconds" is one answer
    # In prose, "apoptosis or programmed cell death" is one answer under two names.
    both_names = other.istitle() and text[start].isupper() and not _NAMING.search(before)
    return both_names or len(reply.words) <= SHORT_REPLY


def _is_in_copied_list(text: str, span: Span, question: str) -> bool:
    start, end = span
    return any(
        found.start() <= start < found.end() and found[0].lower() in question.lower()
        for found in _LIST.finditer(text, max(0, start - 100), end + 100)
        if " and " not in text[start:end]
    )


def _is_working(text: str, span: Span) -> bool:
    """A number that goes into a sum, or that comes out of one and is followed by another."""
    start, end = span
    before, after = text[max(0, start - 12) : start], text[end : end + 200]
    if "=" in after[:60] and (_OPERAND.match(after) or _OPERATOR.search(before)):
        return True
    later = _RESULT.search(after) if before.rstrip(" $").endswith("=") else None
    return later is not None and not _CHECKING.search(after, 0, later.start())
