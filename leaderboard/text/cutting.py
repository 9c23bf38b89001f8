"""Fitting long texts into limited room."""

from collections.abc import Iterable


def allowance(lengths: Iterable[int], room: int) -> int:
    """The greatest length that texts can be cut to, so that together they fit in `room`."""
    ordered, left = sorted(lengths), room
    for done, length in enumerate(ordered):
        if length > (share := left // (len(ordered) - done)):
            return share
        left -= length
    return room


def without_middle(text: str, most: int) -> str:
    """At most this many characters, half from each end, around a line that counts the rest."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[len(text) - half :]}"
