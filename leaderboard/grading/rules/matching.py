"""Decide whether an open reply gives an accepted answer."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from leaderboard.grading.reading import Reading
from leaderboard.grading.rules.doubts import SHORT_REPLY, doubt_about
from leaderboard.grading.rules.mentions import WAYS
from leaderboard.grading.rules.passages import Passage, Wanted
from leaderboard.grading.rules.reply import answering_part, sentences
from leaderboard.grading.rules.stance import alternative, hedged
from leaderboard.grading.rules.statements import corrected_at, statements
from leaderboard.grading.rules.vocabulary import COUNTRY_NAMES
from leaderboard.grading.rules.words import read_words
from leaderboard.text import normalise, preview
from leaderboard.text.reasoning import Span, blank

_BARE_LABEL = re.compile(r"(?:(?:the )?answer(?: is|:) )?(?:option )?[(\[*]{0,3}([a-z])[)\].*]{0,4}")
_POLAR = {"yes": True, "true": True, "no": False, "false": False}
_POLAR_WORD = re.compile(r"\b(?:(not |n't )?(true|false|yes)\b|no\b(?! ?\w| ?-\w))", re.IGNORECASE)
_STATED = re.compile(r"[\s:*]{0,40}((?:[^\n.]|\.(?=\S)|(?<=\b[A-Z])\.|(?<=\b[A-Z][a-z])\.){1,300})")
# "The answer is based on ..." speaks of the answer, and gives none.
_REMARK = re.compile(
    r"(?:\w+ly |therefore |not |quite )?(?:based on|subject to|dependent on|up for|likely to|as follows"
    r"|(?:clear|simple|obvious|straightforward|complex|complicated|correct|accurate)(?:$|[,:;]| and | but ))"
)
_COMPUTED = re.compile(r"-?\$?[\d.,/]+|true|false", re.IGNORECASE)
_LIST_NUMBER = re.compile(
    r"^[ \t]{0,8}(?:Step )?\d{1,2}[.):](?= +\S)|\[\^?\d{1,2}\^?\](?=[\[.])", re.MULTILINE
)
_MENTIONS_TRIED = 50


def match_answer(
    reply: str, accepted: Sequence[str], question: str | None = None, *, cut_off: bool = False
) -> Reading:
    text = answering_part(reply, question)
    if not text.strip():
        return Reading("The reply has no answer of its own." if reply.strip() else "The reply is empty.")
    whole = len(text) - len(text.lstrip()), len(text.rstrip())
    said = normalise(text).removesuffix(".")
    for answer in accepted:
        if said == normalise(answer).removesuffix("."):
            return _match(True, f"The reply is the accepted answer {_quoted(answer)}.", text, whole)
    label = _BARE_LABEL.fullmatch(said)
    if label and not any(normalise(answer).strip("(). ") == label[1] for answer in accepted):
        return _match(False, "The reply is only an option's label, and no options were shown.", text, whole)

    text = blank(text, _list_numbers(text))
    if accepted and not any(character.isalnum() for character in "".join(accepted)):
        return _symbols(text, accepted, whole)
    start, end = _final_answer(text) or (0, len(text))
    if cut_off and not start and _is_still_working(text, accepted):
        return Reading("The reply has not reached its answer.")
    passage = Passage(" " * start + text[start:end])
    if accepted and all(normalise(answer).rstrip(".") in _POLAR for answer in accepted):
        return _yes_or_no(passage.text, accepted) or _no_match(text, accepted, whole)
    found = _search(passage, accepted, question)
    return found or _no_match(text, accepted, (start, end) if start else whole)


def _list_numbers(text: str) -> list[Span]:
    """Steps' numbers and footnote marks. A list starts at 1, so "4. There are four" opens with its answer."""
    found = list(_LIST_NUMBER.finditer(text))
    opens_with_answer = found and found[0].start() == 0 and re.fullmatch(r" *(?!1\.)\d+\.", found[0][0])
    return [number.span() for number in (found[1:] if opens_with_answer else found)]


def _final_answer(text: str) -> Span | None:
    """Where the reply announces or corrects its answer. What it said on the way does not count."""
    corrected = corrected_at(text)
    for cue in islice(statements(text), _MENTIONS_TRIED):
        if cue.start() < corrected:
            break
        stated = _STATED.match(text, cue.end())
        if not stated or not read_words(stated[1]) or stated[1].rstrip().endswith(":"):
            continue
        if _REMARK.match(stated[1]):
            continue
        is_heading = cue[0].rstrip().endswith((":", "r")) and len(stated[1].split()) > SHORT_REPLY
        return cue.end(), len(text) if is_heading else stated.end()
    return (corrected, len(text)) if 0 < len(text.rstrip()) - corrected < 200 and corrected else None


def _symbols(text: str, accepted: Sequence[str], whole: Span) -> Reading:
    """An answer such as "] )" has no words: all of it must be there, and nothing more."""
    cue = next(statements(text), None)
    stated = _STATED.match(text, cue.end()) if cue else None
    span = stated.span(1) if stated else whole
    said = "".join(text[slice(*span)].split())
    for answer in accepted:
        if "".join(answer.split()) in (said, said.rstrip(".").strip('`"')):
            return _match(True, f"The reply gives the accepted answer {_quoted(answer)}.", text, span)
    return _no_match(text, accepted, span)


def _is_still_working(text: str, accepted: Sequence[str]) -> bool:
    """Unfinished sums and logic mention many numbers and truth values, the right one among them by chance."""
    if not all(_COMPUTED.fullmatch(answer.strip()) for answer in accepted[:1]):
        return False
    return "=" in text and len(list(islice(sentences(text), 4))) == 4 and len(text.split(".")[0].split()) > 3


def _search(reply: Passage, accepted: Sequence[str], question: str | None) -> Reading | None:
    asked = Passage(question or "")
    answers = [(answer, Wanted(form, asked)) for answer in accepted for form in _forms(answer)]
    keys = {word.key for _, wanted in answers for word in wanted.words}
    refused = None
    for way, verb in WAYS:
        for answer, wanted in answers:
            for span in islice(way(reply, wanted), _MENTIONS_TRIED):
                doubt = doubt_about(reply, span, keys, question)
                said = _quoted(reply.text[slice(*span)])
                if doubt is None:
                    return _match(
                        True, f"{said} {verb} the accepted answer {_quoted(answer)}.", reply.text, span
                    )
                refused = refused or _match(
                    False, f"The reply mentions {said}, but {doubt}.", reply.text, span
                )
        if refused:
            return refused._replace(extracted=preview(reply.text.strip()))
    return None


def _forms(answer: str) -> Iterator[str]:
    """ "total cost (TC)" is met by either part. "f(x)" and "iron (III) oxide" are not split."""
    yield answer
    for names in COUNTRY_NAMES:
        if answer.removeprefix("the ").removeprefix("The ") in names:
            yield from names
    either = re.fullmatch(r"([^,]{2,}) or ([^,]{2,})", answer)
    if either and len(either[1].split()) == len(either[2].split()):
        yield from either.groups()
    if years := re.fullmatch(r"(\d\d)(\d\d)[-–—/](?:\1)?(\d\d)", answer):
        yield from (f"{years[1]}{years[2]}-{century}{years[3]}" for century in ("", years[1]))
    if aside := re.fullmatch(r"([^()]{3,}) \(([^()]+)\)\.?", answer):
        yield aside[1]
        if aside[2].isupper() and aside[2].isalpha() and len(aside[2]) > 1:
            yield aside[2]


def _yes_or_no(text: str, accepted: Sequence[str]) -> Reading | None:
    found = _POLAR_WORD.search(text)
    if not found:
        return None
    if alternative(text, found.span()) or hedged(text, found.span()):
        return _match(False, "The reply does not commit to either answer.", text, found.span())
    given = _POLAR[(found[2] or "no").lower()] != bool(found[1])
    correct = any(_POLAR[normalise(answer).rstrip(".")] == given for answer in accepted)
    reason = f"The reply says {_quoted(found[0])}, and the accepted answer is {_quoted(accepted[0])}."
    return _match(correct, reason, text, found.span())


def _no_match(text: str, accepted: Sequence[str], span: Span) -> Reading:
    listed = " or ".join(map(_quoted, accepted[:3])) + (
        ", or any other accepted answer" * (len(accepted) > 3)
    )
    is_part = len(text[slice(*span)].strip()) < len(text.strip())
    subject = (
        f"The reply's final answer, {_quoted(text[slice(*span)].strip(' :*'))}," if is_part else "The reply"
    )
    return Reading(
        f"{subject} does not give {listed}.", False, preview(text[slice(*span)]), span if is_part else None
    )


def _match(correct: bool, reason: str, text: str, span: Span) -> Reading:
    return Reading(reason, correct, preview(text[slice(*span)]), span)


def _quoted(text: str) -> str:
    return f"“{preview(text, 60)}”"
