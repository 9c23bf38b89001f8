"""Evidence for a reader: a short stretch of text with the matching parts marked."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import Indel

from leaderboard.text import normalise, preview
from leaderboard.text.cutting import whole_words

WIDTH = 900
_TOKEN = re.compile(r"\w+|[^\w\s]")
_MOST_TOKENS = 3000

Span = tuple[int, int]


class Excerpt(NamedTuple):
    title: str
    text: str
    spans: tuple[Span, ...] = ()


def excerpt(
    title: str, text: str, spans: Iterable[Span | None] = (), *, around: int | None = None
) -> Excerpt:
    """A long text is cut to the stretch round `around`, by default its first mark."""
    marks = sorted(span for span in spans if span)
    if len(text) <= WIDTH:
        return Excerpt(title, text, tuple(marks))
    centre = around if around is not None else marks[0][0] if marks else 0
    start = max(0, min(centre - WIDTH // 3, len(text) - WIDTH))
    start, end = whole_words(text, start, start + WIDTH)
    lead = "…" if start else ""
    shift = len(lead) - start
    kept = ((max(a, start) + shift, min(b, end) + shift) for a, b in marks if a < end and b > start)
    return Excerpt(title, lead + text[start:end] + ("…" if end < len(text) else ""), tuple(kept))


def marked(title: str, text: str) -> Excerpt:
    return excerpt(title, text, [(0, len(text))])


def quoted(text: str) -> str:
    return f"“{preview(text, 60)}”"


def side_by_side(first_title: str, first: str, second_title: str, second: str) -> tuple[Excerpt, Excerpt]:
    """Two texts with the wording that they share marked in both, each cut to where they first differ."""
    ours, theirs = (
        list(_TOKEN.finditer(text[: _MOST_TOKENS * 4]))[:_MOST_TOKENS] for text in (first, second)
    )
    codes = Indel.opcodes(*([normalise(token[0]) for token in tokens] for tokens in (ours, theirs)))
    least = min(3, len(ours), len(theirs))  # a stray "the" is no match
    blocks = [block for block in codes.as_matching_blocks() if block.size >= max(least, 1)]
    left = [(ours[block.a].start(), ours[block.a + block.size - 1].end()) for block in blocks]
    right = [(theirs[block.b].start(), theirs[block.b + block.size - 1].end()) for block in blocks]
    return (
        excerpt(first_title, first, left, around=left[0][1] if left else None),
        excerpt(second_title, second, right, around=right[0][1] if right else None),
    )
