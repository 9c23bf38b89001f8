"""Where a reply has an accepted answer word for word."""

import re
import unicodedata

from leaderboard.grading.rules.dates import same_date
from leaderboard.grading.rules.vocabulary import ASKS_FOR_FORM
from leaderboard.text.reasoning import Span

_DISPENSABLE = re.compile(
    r"^(?:[Tt]he|[Aa]n|a) (?=\w\w)|^(?:[Ii]n|about|approximately) (?=[\dA-Z])|(?<=\w{4}) \([A-Z]{2,}\)$"
)
_NAME = re.compile(r"([A-Z]\w+)((?: [A-Z][\w.]+){0,2}) ([A-Z]\w\w+)")
_PUNCTUATION = str.maketrans("–—‑’“”\u00a0", '---\'"" ')
_ABOUT_WRITING = re.compile(
    r"(?i)`|\b(?:translat|german|code\b|program|python|java|keyword|identifier|command|constant|symbol|gene\b|print)"
)
_FOOTNOTE = r"(?:[1-9]{1,3}(?=\.(?!\d)|$))?"


def word_for_word(text: str, accepted: str, question: str) -> Span | None:
    """The first place that has all of the accepted answer, in its order, with its signs."""
    wanted, text = (each.translate(_PUNCTUATION) for each in (accepted.strip().removesuffix("."), text))
    if ASKS_FOR_FORM.search(question):
        pattern = re.escape(wanted)
    elif date := same_date(text, wanted):
        return date
    else:
        is_prose = len(text.split(maxsplit=5)) > 5
        pattern = "|".join(_spellings(_DISPENSABLE.sub("", wanted.replace('"', "")), question, is_prose))
        if is_prose and re.search(r"[^\W\d]{4}$|[a-z]{2} [\d, ]*\d{4}$", wanted):
            pattern = f"(?:{pattern}){_FOOTNOTE}"
    found = re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text)
    return found.span() if found and found[0] else None


def _spellings(wanted: str, question: str, is_prose: bool) -> list[str]:
    """Patterns for the ways of writing an answer that leave it the same."""
    words = re.split(r"\s+|(?<=[a-z]{2})-(?=[a-z]{2})|(?<=[A-Z]\.)(?=[A-Z]\.)", wanted)
    if len(wanted) < 3 or _ABOUT_WRITING.search(question):
        return [re.escape(wanted)]  # co is not cobalt, nor `string` Java's `String`
    parts = [
        f"(?i:{word[0]}){word[1:]}" if re.fullmatch("[A-Za-z][a-z]+", word) else re.escape(word)
        for word in words
    ]
    space = r"(?:\s+|(?<=[a-z])-|(?<=\.))"
    patterns = [space.join(parts)]
    if re.search(r"\b[a-z]{4,}$", wanted):
        patterns = [patterns[0].removesuffix("s") + "s?"]
    if len(words) > 1 and re.search(rf"(?i)\b(?:which|what) (?:\w+ )?{re.escape(words[-1])}\b", question):
        patterns.append(space.join(parts[:-1]))  # "Which gland?" "The thyroid."
    if (name := _NAME.fullmatch(wanted)) and re.search(r"\b[Ww]ho\b", question):
        patterns.append(rf"{name[1]} {'' if name[2] else '[A-Z][.] '}{name[3]}")  # without the middle names
    if is_prose and len(words) > 1 and wanted.istitle() and not wanted.isascii():
        patterns.append(re.escape(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", wanted))))
    return patterns
