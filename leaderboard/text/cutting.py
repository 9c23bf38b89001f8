"""Fitting long texts into limited room."""

import re
from collections.abc import Iterable

_LONGEST_WORD = 250  # characters: more than a key or a path has
_REST_OF_WORD = re.compile(rf"[!-~]{{0,{_LONGEST_WORD}}}(?![!-~])")


def allowance(lengths: Iterable[int], room: int) -> int:
    """The greatest length that texts can be cut to, so that together they fit in `room`."""
    ordered, left = sorted(lengths), room
    for done, length in enumerate(ordered):
        if length > (share := left // (len(ordered) - done)):
            return share
        left -= length
    return room


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """The stretch, widened so that it splits no word: half of a key or a path could not be recognised."""

    def rest(across: str) -> int:
        """How far the word that the first character is in goes on after it."""
        return max(found.end() - 1, 0) if (found := _REST_OF_WORD.match(across)) else 0

    start = max(start, 0)
    before, after = text[max(start - _LONGEST_WORD, 0) : start + 1], text[end - 1 : end + _LONGEST_WORD]
    return start - rest(before[::-1]), end + rest(after)


def without_middle(text: str, most: int) -> str:
    """At most this many characters, half from each end, around a line that counts the rest."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[len(text) - half :]}"
