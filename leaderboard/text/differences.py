"""Where two prompts differ, word by word."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from leaderboard.text.cutting import whole_words

Spans = Sequence[tuple[int, int]]

_WORD = re.compile(r" ?\w+| ?\S|\s")
_GAP = "[…]"
_MOST_WORDS = 4000  # aligning more would take seconds, so a longer stretch differs as a whole


def differences(first: Sequence[str], second: Sequence[str]) -> tuple[list[Spans], list[Spans]]:
    """For each text of two lists, such as the turns of two chats, the characters that the other list lacks."""
    ours, theirs = ([_WORD.findall(text) for text in texts] for texts in (first, second))
    only_ours, only_theirs = _unmatched(
        *([word for text in texts for word in text] for texts in (ours, theirs))
    )
    return _spans(ours, only_ours), _spans(theirs, only_theirs)


def abridged(text: str, spans: Spans, stretches: Spans) -> tuple[str, Spans]:
    """Only these stretches of a text, with an ellipsis for each gap; and where its `spans` then lie."""
    shown, done, moved = "", 0, list[tuple[int, int]]()
    for start, end in sorted(whole_words(text, *each) for each in stretches):
        shown += _GAP * (start > done)
        start, done = max(start, done), max(end, done)
        shift = len(shown) - start
        moved += [(max(a, start) + shift, min(b, done) + shift) for a, b in spans if a < done and b > start]
        shown += text[start:done]
    return shown + _GAP * (done < len(text)), moved


def _unmatched(a: list[str], b: list[str]) -> tuple[set[int], set[int]]:
    """The places of the words of each list that have no partner in the other."""
    start = _common_start(a, b)
    end = _common_start(a[start:][::-1], b[start:][::-1])
    a, b = a[start : len(a) - end], b[start : len(b) - end]
    only_a, only_b = (set(range(start, start + len(words))) for words in (a, b))
    if max(len(a), len(b)) <= _MOST_WORDS:
        for at_a, at_b, size in SequenceMatcher(None, a, b).get_matching_blocks():
            only_a.difference_update(range(start + at_a, start + at_a + size))
            only_b.difference_update(range(start + at_b, start + at_b + size))
    return only_a, only_b


def _common_start(a: list[str], b: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, a, b)))


def _spans(texts: list[list[str]], marked: set[int]) -> list[Spans]:
    """The marked words as ranges of characters. The words are numbered through all the texts."""
    found: list[Spans] = []
    place = 0
    for words in texts:
        spans: list[tuple[int, int]] = []
        start = 0
        for word in words:
            end = start + len(word)
            if place in marked:
                continues = spans and spans[-1][1] == start
                spans.append((spans.pop()[0] if continues else start, end))
            start, place = end, place + 1
        found.append(spans)
    return found
