"""The forms of one person's name."""

import re
from collections.abc import Iterator

from leaderboard.grading.rules.passages import Passage, Wanted, is_variant
from leaderboard.grading.rules.vocabulary import ARTICLES, ROMAN, TITLES, word_set
from leaderboard.grading.rules.words import Word
from leaderboard.text.reasoning import Span

_PARTICLES = word_set("de da di del van von der la le bin al")
_ASKS_FOR_PERSON = re.compile(r"\bwho(?:m|se)?\b", re.IGNORECASE)
# Only those that are not simply the start of the name, as "Sam" is.
_SHORT_FORMS = (
    "william bill billy, robert bob bobby, richard dick rick, james jim jimmy, michael mike mick, "
    "david dave, anthony tony, thomas tom tommy, edward ted eddie, theodore ted teddy, "
    "charles charlie chuck, joseph joe, andrew andy, stephen steven steve, nicholas nick, "
    "john jack johnny, henry harry hank, lawrence larry, elizabeth liz beth betty, "
    "margaret maggie peggy, katherine catherine kate cathy, jennifer jenny, susan sue"
)
_NICKNAMES = [word_set(group) for group in _SHORT_FORMS.split(", ")]


def same_person(reply: Passage, wanted: Wanted) -> Iterator[Span]:
    """A name with middle names added or dropped, with initials, or a surname with no other first name."""
    names = [word for word in wanted.words if word.plain not in TITLES]
    if len(names) > 3 and names[-1].plain in ROMAN:
        names.pop()
    if not 2 <= len(names) <= 5 or not all(wanted.is_capitalised(w) or w.plain in _PARTICLES for w in names):
        return
    if any(word.number or word.plain in ROMAN for word in names[-1:]) or "," in wanted.passage.text:
        return
    asks_who = bool(_ASKS_FOR_PERSON.search(wanted.question.text))
    for last in reply.find(names[-1]):
        first = last
        while first > max(0, last - 4) and _continues_name(reply, first):
            first -= 1
        given = [word for word in reply.words[first:last] if word.plain not in TITLES | _PARTICLES | ARTICLES]
        if not given:
            follower = reply.neighbour(last, 1)
            ends = follower is None or not reply.capitalised(last + 1)
            if asks_who and ends and names[-1].key not in wanted.question.places:
                yield reply.span(last, last)
        elif asks_who:
            if any(
                _same_name(word, name) for word in given for name in names[:-1] if len(word.plain) > 1
            ) or (
                given[0].plain[0] == names[0].plain[0]
                and (_is_initials(reply, given[0]) or _is_initials(wanted.passage, names[0]))
            ):
                yield reply.span(first, last)
        elif given[0].key == names[0].key and (len(given) == 1 or len(names) == 2):
            yield reply.span(first, last)


def _continues_name(reply: Passage, index: int) -> bool:
    """Whether the word before this one belongs to the same name."""
    previous = reply.words[index - 1]
    gap = reply.text[previous.end : reply.words[index].start]
    if gap.strip(' \u00a0"“”-' + "." * _is_initials(reply, previous)):
        return False
    return reply.capitalised(index - 1) or previous.plain in _PARTICLES


def _is_initials(passage: Passage, word: Word) -> bool:
    return len(word.plain) <= 3 and passage.text[word.start : word.end].isupper()


def _same_name(word: Word, name: Word) -> bool:
    if any({word.plain, name.plain} <= group for group in _NICKNAMES):
        return True
    short, long = sorted((word.plain, name.plain), key=len)
    return short == long or (len(short) >= 3 and long.startswith(short)) or is_variant(short, long)
