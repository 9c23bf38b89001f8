"""The ways in which a reply can mention an accepted answer, strictest first."""

import re
from collections.abc import Callable, Iterator

from leaderboard.grading.rules.passages import Passage, Wanted
from leaderboard.grading.rules.people import same_person
from leaderboard.grading.rules.vocabulary import (
    ARTICLES,
    ASKS_FOR_ORDER,
    FUNCTION_WORDS,
    KINDS,
    ROMAN,
    word_set,
)
from leaderboard.grading.rules.words import Word
from leaderboard.text.reasoning import Span

_NUMERALS = {roman: str(value) for roman, value in ROMAN.items()}
_NUMERALS |= {value: roman for roman, value in _NUMERALS.items()}
_NEW_PLACES = word_set("north south east west new")
_NEGATIONS = word_set("not no non without never")


def verbatim(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    return (reply.span(*place) for place in _in_sequence(reply, wanted.words))


def respaced(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    """ "Abidali" for "Abid Ali", and "base ball" for "baseball"."""
    target = "".join(word.plain for word in wanted.words)
    if len(target) < 4 or any(word.number for word in wanted.words):
        return
    for first, word in enumerate(reply.words):
        if target.startswith(word.plain):
            joined = ""
            for last in range(first, min(first + len(wanted.words) + 2, len(reply.words))):
                joined += reply.words[last].plain
                if joined == target and reply.words[first].plain != wanted.words[0].plain:
                    yield reply.span(first, last)


def same_date(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    for date in wanted.dates:
        yield from (given.span for given in reply.dates if given.gives(date))


def same_year(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    """Asked "when", a year or a month is enough, unless the reply names some other day."""
    if not {"when", "year"} & wanted.question.places.keys():
        return
    for date in wanted.dates:
        if all(date.gives(given) for given in reply.dates if given.year in (date.year, None)):
            yield from (reply.span(index, index) for index in reply.places.get(str(date.year), ()))


def run_together(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    """Text copied from a web page loses spaces and gains footnote digits: "byAda Lovelacein 18431."."""
    answer = " ".join(wanted.passage.text.split())
    if not answer or answer not in reply.text:
        return
    escaped = re.escape(answer)
    patterns = []
    if answer[0].isupper() or answer[0].isdigit():
        patterns.append(rf"\b(?:the|in|on|of|by|is|was|and|are|from|at|to)({escaped})(?![\d]|[.,]\d|[a-z]\b)")
    if {"when", "year"} & wanted.question.places.keys() and re.search(r"\b(?:1\d|20)\d\d$", answer):
        patterns.append(rf"(?<!\d)({escaped})(?=[1-9]{{0,3}}(?![\d,]?\d))")
    elif " " in answer and answer.istitle() and len(answer.split()[-1]) > 3:
        patterns.append(rf"({escaped})(?=[a-z]{{2}})")
    for pattern in patterns:
        yield from (found.span(1) for found in re.finditer(pattern, reply.text))


def without_the_given(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    """The answer less what goes without saying: "Himadri" for "Himadri Station", asked for a station."""

    def is_given(word: Word) -> bool:
        is_kind = word.plain in KINDS and len(wanted.content) == 2
        return len(word.plain) > 1 and not word.number and (is_kind or word.key in wanted.question.places)

    fresh = [word for word in wanted.content if not is_given(word)]
    if (
        not fresh
        or len(fresh) == len(wanted.words)
        or (len(fresh[0].plain) == len(fresh) == 1 and not fresh[0].number)
    ):
        return
    if len(fresh) < len(wanted.content) and all(word.key in wanted.question.places for word in fresh):
        return
    has_of = "of" in wanted.passage.places
    for first, last in _in_sequence(reply, fresh):
        # Nothing else may stand where the missing words would: "skin biopsy" is not "muscle biopsy".
        before = reply.neighbour(first, -1) if fresh[0] is not wanted.content[0] or has_of else None
        after = reply.neighbour(last, 1) if fresh[-1] is not wanted.content[-1] else None
        if all(word is None or word.plain in FUNCTION_WORDS - {"of"} for word in (before, after)):
            yield reply.span(first, last)


def reworded(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    """Every key word of the answer, close together."""
    content = wanted.content
    is_sequence = len(content) == len(wanted.words) > 7  # such as a sorted list, where nothing may intrude
    is_a_formula = re.search(r"\w[*(]|\)\w", wanted.passage.text)
    if not 2 <= len(content) <= 30 or is_sequence or is_a_formula or wanted.passage.dates:
        return
    places = [reply.find(word) for word in content]
    if not all(places):
        return
    reach = 2 * len(wanted.words) + 4
    for anchor in min(places, key=len):
        near = range(max(0, anchor - reach), min(len(reply.words), anchor + reach + 1))
        chosen: list[int] = []
        for word in content:
            fits = [i for i in near if reply.words[i].key in reply.forms(word) and i not in chosen]
            if fits:
                chosen.append(min(fits, key=lambda i: abs(i - (chosen[-1] + 0.9 if chosen else anchor))))
        if (
            len(chosen) == len(content)
            and max(chosen) - min(chosen) <= reach
            and _keeps_sense(reply, wanted, chosen)
        ):
            yield reply.span(min(chosen), max(chosen))


def described_name(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    """A name without its description: "Argent" for "the British band Argent"."""
    words = wanted.words
    kinds = [
        index for index, word in enumerate(words) if word.plain in KINDS and not wanted.is_capitalised(word)
    ]
    if not kinds:
        return
    name = [word for word in words[kinds[-1] + 1 :] or words[: kinds[-1]] if word.plain != "of"]
    if all(map(wanted.is_capitalised, name)) and any(w.key not in wanted.question.places for w in name):
        yield from (reply.span(*place) for place in _in_sequence(reply, name))


def first_part(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    """ "Oslo" for "Oslo, Norway", and "Charles" for "Charles, Prince of Wales"."""
    head, *rest = re.split(r",| in ", wanted.passage.text, maxsplit=1)
    words = [word for word in wanted.words if word.end <= len(head)]
    if not rest or not words or any(word.number or word.plain == "and" for word in wanted.words):
        return
    is_a_place = len(wanted.passage.text.split(",")) <= 2 and all(map(wanted.is_capitalised, wanted.content))
    if is_a_place and any(word.key not in wanted.question.places for word in words):
        for first, last in _in_sequence(reply, words):
            if not re.fullmatch(r", [A-Z]\w+", reply.text[reply.words[last].end :]):  # "Portland, Maine"
                yield reply.span(first, last)


# Each way, with the words that a verdict's reason uses for it.
WAYS: list[tuple[Callable[[Passage, Wanted], Iterator[Span]], str]] = [
    (verbatim, "matches"),
    (same_date, "gives the date of"),
    (respaced, "matches, spacing aside,"),
    (same_person, "may be a form of the name in"),
    (without_the_given, "is the telling part of"),
    (first_part, "is the main part of"),
    (described_name, "is the name in"),
    (reworded, "has every key word of"),
    (run_together, "matches, spacing and footnote marks aside,"),
    (same_year, "is the year of"),
]


def _in_sequence(reply: Passage, words: list[Word]) -> Iterator[tuple[int, int]]:
    """The first and last word of each place where `words` follow one another."""
    if not words:
        return
    for first in reply.find(words[0]):
        index = first
        for word in words[1:]:
            forms = reply.forms(word) | {_NUMERALS.get(word.key)}
            index += 1
            if index < len(reply.words) and reply.words[index].key not in forms:
                index += reply.words[index].plain in ARTICLES
            if index >= len(reply.words) or reply.words[index].key not in forms:
                break
        else:
            if _stands_alone(reply, first, index, words):
                yield first, index


def _stands_alone(reply: Passage, first: int, last: int, words: list[Word]) -> bool:
    """Not the "2" of "CO2", the "C" of "C++", the "Virginia" of "West Virginia" or an article."""
    head, tail = reply.words[first], reply.words[last]
    before, after = reply.neighbour(first, -1), reply.neighbour(last, 1)
    if head.number and re.search(r"[A-Za-z]$", reply.text[max(0, head.start - 1) : head.start]):
        return False
    if (
        len(tail.plain) <= 3
        and not tail.number
        and re.match(r"[+#♯♭\d]", reply.text[tail.end : tail.end + 1])
    ):
        return False
    if before and before.plain in _NEW_PLACES and reply.capitalised(first - 1) and reply.capitalised(first):
        return False
    if len(words) == 1 and head.plain in ("a", "i"):
        return after is None or (before is not None and reply.text[head.start] == "A")
    return True


def _keeps_sense(reply: Passage, wanted: Wanted, chosen: list[int]) -> bool:
    """Order carries meaning ("dog bites man"), except in a list, a pair of words, or around "of"."""
    between = {reply.words[i].plain for i in range(min(chosen), max(chosen)) if i not in chosen}
    if _NEGATIONS & between or ("or" in between and "or" not in wanted.passage.places):
        return False
    if chosen == sorted(chosen):
        return True
    is_a_pair = len(chosen) == 2 and re.search(r"[a-z]{2} \w\w|[a-z]{2} \d", wanted.passage.text)
    may_move = is_a_pair or re.search(r",|&|\b(?:and|of)\b", wanted.passage.text)
    repeats = len({word.key for word in wanted.content}) < len(chosen)
    return bool(may_move) and not repeats and not ASKS_FOR_ORDER.search(wanted.question.text)
