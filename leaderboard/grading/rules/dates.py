"""Dates, in whichever order they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from leaderboard.grading.rules.vocabulary import MONTHS
from leaderboard.grading.rules.words import Word, read_words
from leaderboard.text.reasoning import Span

_NUMERIC = re.compile(r"(?<![\d/.-])(\d{1,4})([/.-])(\d{1,2})\2(\d{1,4})(?![\d/-])")


class Date(NamedTuple):
    year: int | None
    month: int | None
    day: int | None
    span: Span

    def gives(self, wanted: "Date") -> bool:
        """Whether this has every part of `wanted`. It may be more exact."""
        return all(part in (None, mine) for mine, part in zip(self[:3], wanted[:3], strict=True))


def same_date(text: str, accepted: str) -> Span | None:
    """Where the text first has the accepted date, or a date within the accepted year or month."""
    wanted = _only_date(accepted)
    return next((date.span for date in _exact_dates(text) if date.gives(wanted)), None) if wanted else None


def other_date(text: str, accepted: str, question: str) -> Span | None:
    """Where the text first has a date, if none of its dates can be the accepted one."""
    wanted = _only_date(accepted)
    dates = _exact_dates(text) if wanted else []
    dates = [date for date in dates if text[slice(*date.span)] not in question or date == dates[-1]]
    fits = wanted and any(date.gives(wanted) or wanted.gives(date) for date in dates)
    return dates[0].span if dates and not fits else None


def _only_date(text: str) -> Date | None:
    text = re.sub(r"^(?:[Ii]n|[Oo]n) ", "", text.strip(" ."))
    return next((date for date in _exact_dates(text) if date.span == (0, len(text))), None)


def _exact_dates(text: str) -> list[Date]:
    """The dates and the lone years, in order, without those that can be read in two ways."""
    dates = list(find_dates(text, read_words(text))) if re.search(r"\d", text) else []
    years = [
        Date(int(year[0]), None, None, year.span())
        for year in re.finditer(r"\b(?:1\d|20)\d\d\b", text)
        if not any(date.span[0] <= year.start() < date.span[1] for date in dates)
    ]
    unique = [date for date in dates if sum(date.span == other.span for other in dates) == 1]
    return sorted([*unique, *years], key=lambda date: date.span)


def find_dates(text: str, words: list[Word], question: str = "") -> Iterator[Date]:
    for index, word in enumerate(words):
        if word.plain in MONTHS and (date := _around_month(words, index)):
            yield date
    for found in _NUMERIC.finditer(text):
        first, middle, last = int(found[1]), int(found[3]), int(found[4])
        if len(found[1]) == 4:
            yield Date(first, middle, last, found.span())
        elif len(found[4]) == 4:  # 4/7/1776 is read both ways, unless the question says which
            orders = [(first, middle)] * ("DD/MM" not in question) + [(middle, first)] * (
                "MM/DD" not in question
            )
            yield from (Date(last, month, day, found.span()) for month, day in set(orders) if month <= 12)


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
