"""The best guess at whether a reply gives an accepted answer that is words."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from leaderboard.grading.assessment import Assessment, quoted
from leaderboard.grading.rules.answer import SHORT_REPLY, Reading
from leaderboard.grading.rules.mentions import WAYS
from leaderboard.grading.rules.passages import Passage, Wanted
from leaderboard.grading.rules.stance import alternative, hedged, ruled_out
from leaderboard.grading.rules.vocabulary import ASKS_FOR_FORM, COUNTRY_NAMES
from leaderboard.grading.rules.words import read_words
from leaderboard.text import normalise, preview
from leaderboard.text.phrases import find_phrase
from leaderboard.text.reasoning import Span

POLAR = {"yes": True, "true": True, "no": False, "false": False}
_POLAR_WORD = re.compile(r"\b(?:(not |n't )?(true|false|yes)\b|no\b(?! ?\w| ?-\w))", re.IGNORECASE)
_BARE_LABEL = re.compile(r"(?:option )?[(\[*]{0,3}([a-z])[)\].*]{0,4}")
_MENTIONS_TRIED = 50


def match_words(reply: Reading, accepted: Sequence[str], classes: Collection[str]) -> Assessment:
    """Look for the accepted answers in a reply's final answer, and failing that for another of the `classes`."""
    text, final, question = reply
    if not final.text.strip():
        return Assessment("The reply's answer is empty.")
    said, passage = normalise(final.text).removesuffix("."), Passage(reply.answer_in_place, question)
    others = [label for label in classes if label not in accepted]
    is_literal = ASKS_FOR_FORM.search(question) and all(len(answer.split()) == 1 for answer in accepted)
    for answer in [*accepted, *others]:
        if said == normalise(answer).removesuffix("."):
            is_miscased = (is_literal or len(answer) == 2) and final.text.removesuffix(".")[1:] != answer[1:]
            if answer in others or is_miscased:
                return _no_match(text, accepted, final.span)
            return _match(True, f"The reply gives the accepted answer {quoted(answer)}.", text, final.span)
    label = _BARE_LABEL.fullmatch(said)
    if label and not any(normalise(answer).strip("(). ") == label[1] for answer in accepted):
        reason = "The reply is only an option's label, and no options were shown."
        return _match(False, reason, text, final.span)
    if accepted and all(normalise(answer).rstrip(".") in POLAR for answer in accepted):
        found = _yes_or_no(text, final.span, accepted)
    elif accepted and not any(map(str.isalnum, "".join(accepted))):
        found = _symbols(text, final.span, accepted)
    else:
        found = _search(passage, accepted, Passage(question))
        if found and found.correct and is_literal and not any(find_phrase(passage.text, a) for a in accepted):
            found = None
    if not found and others and (other := _search(passage, others, Passage(question))) and other.correct:
        return _no_match(text, accepted, other.span or final.span)
    return found or _no_match(text, accepted, final.span)


def _symbols(text: str, span: Span, accepted: Sequence[str]) -> Assessment | None:
    """An answer such as "] )" has no words: it must be all that follows the last one."""
    said = re.sub(r"^.*\w[ :]+", "", text[slice(*span)], flags=re.DOTALL).rstrip(".")
    for answer in accepted:
        if answer.strip() and "".join(answer.split()) == "".join(said.split()).strip('`"'):
            start = text.rindex(said, *span)
            reason = f"The reply gives the accepted answer {quoted(answer)}."
            return _match(True, reason, text, (start, start + len(said)))
    return None


def _search(reply: Passage, accepted: Sequence[str], asked: Passage) -> Assessment | None:
    answers = [(answer, Wanted(form, asked)) for answer in accepted for form in _forms(answer)]
    keys = {word.key for _, wanted in answers for word in wanted.words}
    refused = None
    for way, verb in WAYS:
        for answer, wanted in answers:
            for span in islice(way(reply, wanted), _MENTIONS_TRIED):
                said = _quote(reply.text, span)
                if not (objection := _objection(reply, span, keys)):
                    reason = f"{said} {verb} the accepted answer {quoted(answer)}."
                    return _match(True, reason, reply.text, span)
                reason = f"The reply mentions {said}, but {objection}."
                refused = refused or Assessment(reason, False, _asserted(reply.text), span)
        if refused:
            break
    return refused


def _objection(reply: Passage, span: Span, accepted_keys: set[str]) -> str | None:
    """Why this mention is not the reply's answer, as the end of a sentence."""
    if ruled_out(reply.text, span):
        return "rules it out"
    if hedged(reply.text, span):
        return "only as a possibility"
    # In long prose, "apoptosis or programmed cell death" is one answer under two names.
    other = alternative(reply.text, span) if len(reply.words) <= SHORT_REPLY else None
    if other and accepted_keys.isdisjoint(word.key for word in read_words(other)):
        return "only as one of several possibilities"
    return None


def _forms(answer: str) -> Iterator[str]:
    """ "total cost (TC)" is met by either part. "f(x)" and "iron (III) oxide" are not split."""
    yield answer
    if re.fullmatch(r"[A-Z]\w{0,2}[-+]", answer):
        yield answer[:-1] + (" negative" if answer[-1] == "-" else " positive")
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


def polar_words(text: str, span: Span) -> list[tuple[Span, bool]]:
    """Each yes, no, true or false within the span, and whether it affirms."""
    found = _POLAR_WORD.finditer(text, *span)
    return [(word.span(), POLAR[(word[2] or "no").lower()] != bool(word[1])) for word in found]


def _yes_or_no(text: str, within: Span, accepted: Sequence[str]) -> Assessment | None:
    """The conclusion is an opening "Yes," that the reply does not correct, or else the last such word."""
    words = polar_words(text, within)
    words = words or [(no.span(), False) for no in re.compile(r"\b(?:is|are) no\b").finditer(text, *within)]
    if not words:
        return None
    start, end = words[0][0]
    opens = not re.search(r"\w", text[within[0] : start]) and re.match(r"\**[,.!\n]", text[end:])
    is_corrected = len(words) > 1 and re.search(r"(?i)\b(?:wait|actually|so)\b", text[end : words[-1][0][0]])
    span, given = words[0] if opens and not is_corrected else words[-1]
    if hedged(text, span) or (len(words) < 3 and alternative(text, span)):
        return _match(False, "The reply does not commit to either answer.", text, span)
    correct = any(POLAR[normalise(answer).rstrip(".")] == given for answer in accepted)
    reason = f"The reply says {quoted(text[slice(*span)])}, and the accepted answer is {quoted(accepted[0])}."
    return _match(correct, reason, text, span)


def _no_match(text: str, accepted: Sequence[str], span: Span) -> Assessment:
    listed = " or ".join(map(quoted, accepted[:3])) + (", or any other accepted answer" * (len(accepted) > 3))
    is_part = text[slice(*span)].strip(" .\n") != text.strip(" .\n")
    subject = f"The reply's final answer, {_quote(text, span)}," if is_part else "The reply"
    return _match(False, f"{subject} does not give {listed}.", text, span)


def _quote(text: str, span: Span) -> str:
    """A part of the reply for a reason, without bold marks, which a part may cut in two. 2**3 has none."""
    return quoted(re.sub(r"(?<![\w)])\*\*|\*\*(?![\w(])", "", text[slice(*span)]).strip(" :"))


def _match(correct: bool, reason: str, text: str, span: Span) -> Assessment:
    return Assessment(reason, correct, _asserted(text[slice(*span)]), span)


def _asserted(answer: str) -> str:
    """An answer as reports show it: without bold marks, or a closing ", not Bergen"."""
    return preview(re.sub(r"\*\*(\w[^*]*)\*\*|, not [^,.]+$", r"\1", answer.strip()[:1000]))
