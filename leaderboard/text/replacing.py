"""Replacing many known texts at once, also where a preview has cut one short."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

_START, _TELLING = 5, 8  # characters: those that are searched for, and the fewest that give a text away


class Replacements:
    """The time that it takes hardly grows with the number of texts, as long as many start alike."""

    def __init__(self, whole: Mapping[str, str], cut: str) -> None:
        """`whole` has what stands for each text, and `cut` is what stands for the start of one."""
        self._whole, self._cut, self._sorted = whole, cut, sorted(whole)
        self._starts = {text[:_START] for text in whole}
        self._lengths = sorted(set(map(len, whole)), reverse=True)

    def made_in(self, text: str) -> str:
        """From left to right, and the longest at each place."""
        if not (starts := list(filter(text.__contains__, self._starts))):
            return text
        pieces, done = list[str](), 0
        for at in sorted(at for start in starts for at in _places(start, text)):
            if at >= done and (found := self._found(text[at : at + self._lengths[0]])):
                pieces += text[done:at], self._whole.get(found, self._cut)
                done = at + len(found)
        return "".join([*pieces, text[done:]])

    def _found(self, text: str) -> str:
        """The longest known text that this one starts with, or the start of one before an ellipsis."""
        whole = next((text[:length] for length in self._lengths if text[:length] in self._whole), "")
        head, ellipsis, _ = text.partition("…")
        if ellipsis and len(head) >= max(_TELLING, len(whole)):
            place = bisect_left(self._sorted, head)
            if any(each.startswith(head) for each in self._sorted[place : place + 1]):
                return head
        return whole


def _places(sought: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(sought, at + 1)) >= 0:
        yield at
