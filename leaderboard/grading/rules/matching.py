"""Decide whether an open reply gives an accepted answer: find its final answer, then compare it by kind."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from leaderboard.grading.assessment import Assessment, quoted
from leaderboard.grading.rules.final import Final, marked_answer
from leaderboard.grading.rules.objections import SHORT_REPLY
from leaderboard.grading.rules.reply import OwnText, list_numbers, own_text
from leaderboard.grading.rules.short_text import match_words
from leaderboard.grading.rules.statements import corrected_at, reconsiders, statements
from leaderboard.grading.rules.values.answers import ValueReader
from leaderboard.grading.rules.values.gold import Gold, as_words, read_gold
from leaderboard.text import preview
from leaderboard.text.reasoning import Span, blank

_STATED = re.compile(
    r"[\s:*]{0,40}(?P<it>```\w*\n[^`]{1,2000}```|\$\$[^$]{1,500}\$\$|\\\[(?s:.){1,500}?\\\]"
    r"""|(?:'[^'\n]*'(?!\w)|"[^"\n]*"|[^\n.。]|\.(?=[^\s*])){1,1000})"""
)
_STATEMENTS_TRIED = 20
_AFTERWORD = 300  # characters; a reply that goes on for longer after its answer may not have meant it


def match_answer(
    reply: str, accepted: Sequence[str], question: str | None = None, *, cut_off: bool = False
) -> Assessment:
    if (said := reply.strip()) and said in accepted:
        span = reply.index(said), reply.index(said) + len(said)
        return Assessment(f"The reply is the accepted answer {quoted(said)}.", True, preview(said), span)
    own = own_text(reply, question)
    if not own.text.strip():
        return Assessment(own.why_empty)
    marked = marked_answer(own.text)
    golds = {answer: read_gold(answer, question or "", marked.text if marked else "") for answer in accepted}
    assessments = [
        _match_value(own.text, marked, gold, question or "", cut_off) for gold in golds.values() if gold
    ]
    words = [as_words(answer) for answer, gold in golds.items() if not gold]
    if words or not accepted:
        assessments.append(match_words(own.text, marked, words, question, cut_off))
    assessment = max(assessments, key=lambda found: (found.correct, found.correct != bool(found.doubt)))
    return _unless_declined(assessment, own)._replace(span=own.place(assessment.span))


def _unless_declined(assessment: Assessment, own: OwnText) -> Assessment:
    if own.declines and not assessment.correct and assessment.span is None:
        return Assessment("The reply declines to answer.")
    return assessment


def _match_value(text: str, marked: Final | None, gold: Gold, question: str, cut_off: bool) -> Assessment:
    reader = ValueReader(text if marked else blank(text, list_numbers(text)), gold, question)
    final = _final(reader.text, marked, reader.has_value)
    assessment = reader.in_final(final) if final else reader.in_reply(cut_off)
    if (
        assessment
        and assessment.span
        and not assessment.doubt
        and not (final and final.place in ("field", "tags"))
    ):
        if reader.has_second_thoughts(assessment):
            return assessment._replace(doubt="It may take this answer back, and give another.")
        if text.rstrip().endswith(":") or (final and _goes_on(text, final, cut_off)):
            return assessment._replace(doubt="It goes on working after this answer.")
    if (
        gold.is_also_words
        and not final
        and not (assessment and (assessment.correct or assessment.extracted is None))
    ):
        in_words = match_words(text, None, [gold.text], question, cut_off)
        if in_words.correct and not assessment:
            return in_words
    said = preview(text) if len(text.split(maxsplit=SHORT_REPLY)) <= SHORT_REPLY else None
    return assessment or Assessment(
        f"The reply gives no value such as {quoted(gold.text)}.",
        False,
        said,
        doubt="It may give one in words.",
    )


def _final(text: str, marked: Final | None, has_value: Callable[[Span], bool]) -> Final | None:
    """A field; else the later of the last box and the last announcement that has a value."""
    if marked and marked.place != "box":
        return marked
    corrected = corrected_at(text)
    after = marked.span[1] if marked else corrected
    for cue in islice(statements(text), _STATEMENTS_TRIED):
        if cue.start() < after:
            break
        stated = _STATED.match(text, cue.end())
        if not stated or cue[0].startswith("\\") or stated["it"].rstrip().endswith(("?", ":")):
            continue
        answer = stated["it"].rstrip(" *")
        if answer.startswith('"') and answer.count('"') == 1:
            continue  # a field that was cut off
        span = stated.start("it"), stated.start("it") + len(answer)
        closes = not marked and len(answer.split()) <= 3 and len(text[span[1] :].strip()) <= 1
        if answer and (closes or has_value(span)) and not (marked and len(answer.split()) > 8):
            return Final(answer, span, "statement")
    rest = corrected, len(text.rstrip())
    if corrected and corrected >= after and rest[1] - corrected < 60 and has_value(rest):
        return Final(text[slice(*rest)], rest, "statement")
    return marked


def _goes_on(text: str, final: Final, cut_off: bool) -> bool:
    rest = text[final.span[1] :].strip()
    return (cut_off or len(rest) > _AFTERWORD) and reconsiders(rest)
