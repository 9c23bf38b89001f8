"""Find a phrase in a text, whatever its case and spacing."""

import re
from collections.abc import Sequence

_SPACE = re.compile(r"\s+")
_STARTS_WORD = re.compile(r"(?<![\w-])(?<!\d[.,/])")
_ENDS_WORD = re.compile(r"(?!\w|[.,/]\d)")


def find_phrase(text: str, phrase: str) -> tuple[int, int] | None:
    """Where `text` has the phrase as whole words, in any case and spacing: 4 is not in 3.4, -4 or 42."""
    folded, parts = _lower(text), _lower(phrase).split()
    at = folded.find(parts[0]) if parts and all(part in folded for part in parts) else -1
    while at >= 0:
        end = at + len(parts[0])
        for part in parts[1:]:
            gap = _SPACE.match(folded, end)
            if not (gap and folded.startswith(part, gap.end())):
                break
            end = gap.end() + len(part)
        else:
            if _STARTS_WORD.match(folded, at) and _ENDS_WORD.match(folded, end):
                return at, end
        at = folded.find(parts[0], at + 1)
    return None


def without(text: str, passages: Sequence[str]) -> str:
    """The text with these passages blanked out, by spaces, so that every position stays the same."""
    for passage in passages:
        if passage and passage in text:
            text = text.replace(passage, " " * len(passage))
        elif len(passage) > 20 and (span := find_phrase(text, passage)):
            text = text[: span[0]] + " " * (span[1] - span[0]) + text[span[1] :]
    return text


def _lower(text: str) -> str:
    """Lower case of the same length. The dotted capital I is the one letter that would become two."""
    return text.replace("İ", "I").lower()
