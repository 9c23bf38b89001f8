"""Decide whether a reply gives an accepted answer that is words."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from leaderboard.grading.assessment import Assessment, quoted
from leaderboard.grading.rules.certainty import (
    doubt_about_accepting,
    doubt_about_objecting,
    doubt_about_rejecting,
)
from leaderboard.grading.rules.conclusions import concludes, is_looping, is_unfinished, shows_working
from leaderboard.grading.rules.final import Final
from leaderboard.grading.rules.language import NOT_ENGLISH, is_foreign
from leaderboard.grading.rules.mentions import LOOSE_WAYS, WAYS
from leaderboard.grading.rules.objections import SHORT_REPLY, objection_to
from leaderboard.grading.rules.passages import Passage, Wanted
from leaderboard.grading.rules.reply import list_numbers, sentences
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
_MENTIONS_TRIED = 50


def match_words(
    text: str, marked: Final | None, accepted: Sequence[str], question: str | None, cut_off: bool
) -> Assessment:
    """Grade a reply against accepted answers that are words.

    `text` is the reply's own text, and `marked` the answer that it sets apart, if any.
    """
    if marked:
        start, end = marked.span
        if not text[start:end].strip('" '):
            return Assessment("The reply's answer is empty.")
        inner = match_words(text[start:end], None, accepted, question, False)
        span = inner.span or (0, end - start)
        return inner._replace(span=(start + span[0], start + span[1]))
    whole = len(text) - len(text.lstrip()), len(text.rstrip())
    said = normalise(text).removesuffix(".")
    for answer in accepted:
        if said == normalise(answer).removesuffix("."):
            return _match(True, f"The reply is the accepted answer {quoted(answer)}.", text, whole)
    label = _BARE_LABEL.fullmatch(said)
    if label and not any(normalise(answer).strip("(). ") == label[1] for answer in accepted):
        return _match(False, "The reply is only an option's label, and no options were shown.", text, whole)

    text = blank(text, list_numbers(text))
    if accepted and not any(character.isalnum() for character in "".join(accepted)):
        return _symbols(text, accepted, whole)
    final = _final_answer(text)
    is_working = not final and shows_working(text, "")
    if not final and (cut_off or is_looping(text)) and is_unfinished(text, cut_off, is_working):
        final = next(
            (first for first in islice(sentences(text), 1) if _is_an_answer(text, first, accepted)), None
        )
        if not final:
            return Assessment("The reply stops before it reaches an answer.")
    elif is_working:
        final = next((last for last in list(sentences(text))[1:][-1:] if concludes(text, last)), None)
    start, end = final or (0, len(text))
    passage, asked = Passage(" " * start + text[start:end]), Passage(question or "")
    if accepted and all(normalise(answer).rstrip(".") in _POLAR for answer in accepted):
        found = _yes_or_no(passage.text, accepted)
    else:
        found = _search(passage, accepted, asked)
    wanted = [Wanted(answer, asked) for answer in accepted]
    if not found:
        doubt = doubt_about_rejecting(passage, wanted)
        found = _no_match(text, accepted, final or whole)._replace(doubt=doubt)
    elif found.correct and found.span and not found.doubt:
        found = found._replace(
            doubt=doubt_about_accepting(passage, found.span, wanted, announced=bool(final))
        )
    if is_foreign(blank(passage.text, [found.span] if found.correct and found.span else [])):
        return found._replace(doubt=NOT_ENGLISH)
    return found


def _is_an_answer(text: str, sentence: Span, accepted: Sequence[str]) -> bool:
    """Whether a sentence is short and gives an accepted answer, as "Oslo." does before an explanation."""
    passage = Passage(text[slice(*sentence)])
    found = (
        _search(passage, accepted, Passage(""))
        if len(passage.words) <= SHORT_REPLY and "=" not in passage.text
        else None
    )
    return bool(found and found.correct and sentence[1] < len(text.rstrip()))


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


def _symbols(text: str, accepted: Sequence[str], whole: Span) -> Assessment:
    """An answer such as "] )" has no words: all of it must be there, and nothing more."""
    cue = next(statements(text), None)
    stated = _STATED.match(text, cue.end()) if cue else None
    span = stated.span(1) if stated else whole
    said = "".join(text[slice(*span)].split())
    for answer in accepted:
        if "".join(answer.split()) in (said, said.rstrip(".").strip('`"')):
            return _match(True, f"The reply gives the accepted answer {quoted(answer)}.", text, span)
    return _no_match(text, accepted, span)


def _search(reply: Passage, accepted: Sequence[str], asked: Passage) -> Assessment | None:
    answers = [(answer, Wanted(form, asked)) for answer in accepted for form in _forms(answer)]
    keys = {word.key for _, wanted in answers for word in wanted.words}
    refused = None
    for way, verb in WAYS:
        for answer, wanted in answers:
            for span in islice(way(reply, wanted), _MENTIONS_TRIED):
                objection = objection_to(reply, span, keys, asked.text or None)
                said = quoted(reply.text[slice(*span)])
                if objection is None:
                    found = _match(
                        True, f"{said} {verb} the accepted answer {quoted(answer)}.", reply.text, span
                    )
                    return found._replace(doubt="The match is a loose one." if way in LOOSE_WAYS else "")
                refused = refused or _match(
                    False, f"The reply mentions {said}, but {objection}.", reply.text, span
                )
        if refused:
            return refused._replace(extracted=preview(reply.text.strip()), doubt=doubt_about_objecting(reply))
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


def _yes_or_no(text: str, accepted: Sequence[str]) -> Assessment | None:
    found = _POLAR_WORD.search(text)
    if not found:
        return None
    if alternative(text, found.span()) or hedged(text, found.span()):
        return _match(False, "The reply does not commit to either answer.", text, found.span())
    given = _POLAR[(found[2] or "no").lower()] != bool(found[1])
    correct = any(_POLAR[normalise(answer).rstrip(".")] == given for answer in accepted)
    reason = f"The reply says {quoted(found[0])}, and the accepted answer is {quoted(accepted[0])}."
    said = {_POLAR[(word[2] or "no").lower()] != bool(word[1]) for word in _POLAR_WORD.finditer(text)}
    opens = not text[: found.start()].strip(" \n*\"'`:")
    doubt = "It says both, and announces neither." if len(said) > 1 and not opens else ""
    return _match(correct, reason, text, found.span())._replace(doubt=doubt)


def _no_match(text: str, accepted: Sequence[str], span: Span) -> Assessment:
    listed = " or ".join(map(quoted, accepted[:3])) + (", or any other accepted answer" * (len(accepted) > 3))
    is_part = len(text[slice(*span)].strip()) < len(text.strip())
    subject = (
        f"The reply's final answer, {quoted(text[slice(*span)].strip(' :*'))}," if is_part else "The reply"
    )
    return Assessment(
        f"{subject} does not give {listed}.", False, preview(text[slice(*span)]), span if is_part else None
    )


def _match(correct: bool, reason: str, text: str, span: Span) -> Assessment:
    return Assessment(reason, correct, preview(text[slice(*span)]), span)
