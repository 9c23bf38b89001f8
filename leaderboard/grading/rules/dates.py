"""Dates, in whichever order they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from leaderboard.grading.rules.vocabulary import MONTHS
from leaderboard.grading.rules.words import Word
from leaderboard.text.reasoning import Span

_NUMERIC = re.compile(r"(?<![\d/.-])(\d{1,4})([/.-])(\d{1,2})\2(\d{1,4})(?![\d/-])")


class Date(NamedTuple):
    year: int | None
    month: int
    day: int | None
    span: Span

    def gives(self, wanted: "Date") -> bool:
        """Whether this has every part of `wanted`. It may be more exact."""
        return all(part in (None, mine) for mine, part in zip(self[:3], wanted[:3], strict=True))


def find_dates(text: str, words: list[Word]) -> Iterator[Date]:
    for index, word in enumerate(words):
        if word.plain in MONTHS and (date := _around_month(words, index)):
            yield date
    for found in _NUMERIC.finditer(text):
        first, middle, last = int(found[1]), int(found[3]), int(found[4])
        if len(found[1]) == 4:
            yield Date(first, middle, last, found.span())
        elif len(found[4]) == 4:  # 4/7/1776 is read both ways
            orders = [(first, middle), (middle, first)]
            yield from (Date(last, month, day, found.span()) for month, day in orders if month <= 12)


def _around_month(words: list[Word], index: int) -> Date | None:
    def number(at: int, low: int, high: int) -> int | None:
        key = words[at].key if 0 <= at < len(words) else ""
        return int(key) if len(key) <= 4 and key.isdecimal() and low <= int(key) <= high else None

    def skipping(at: int, step: int) -> int:
        return at + step if 0 <= at < len(words) and words[at].plain in ("of", "the") else at

    first = last = index
    before, after = skipping(index - 1, -1), skipping(index + 1, 1)
    if day := number(after, 1, 31):
        last, after = after, skipping(after + 1, 1)
    elif day := number(before, 1, 31):
        first = before
    if year := number(after, 100, 2999):
        last = after
    if not (day or year):
        return None
    return Date(year, MONTHS[words[index].plain], day, (words[first].start, words[last].end))
