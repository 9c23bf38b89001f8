"""Read a judge's verdict. Only the judge's own words count, and a reply that is unclear gives none."""

import re
from typing import NamedTuple

from leaderboard.grading.judge.fields import Field, json_fields, line_fields
from leaderboard.grading.rules.statements import second_thought
from leaderboard.text import normalise, preview, storable
from leaderboard.text.reasoning import blank, without_reasoning

_WORD = r"(?P<word>(?:not[ ]|in)?correct|wrong)\b"
VERDICT_LINE = re.compile(
    rf"\b(?:final[ ])?(?:grade|verdict|judge?ment)[*_\"']{{0,3}}(?:[ ]?[:=]|[ ]is:?|>)"
    rf"[\s*_`\"'\[]{{0,8}}{_WORD}",
    re.IGNORECASE,
)
_ALONE = re.compile(rf"^[ *_#`\[]{{0,8}}{_WORD}[ *_`\].!]{{0,8}}\r?$", re.IGNORECASE | re.MULTILINE)
# After a colon or a dash, only a sentence leaves the word a verdict: "Correct: Oslo" names the right answer.
_OPENS = re.compile(
    rf"\A\W{{0,8}}{_WORD}[*_]{{0,3}}(?:[.,;!]|[ ]because|(?::|[ ][-–—(])[*_ ]*(?=(?:[^\W\d]+[ ]){{2}}))",
    re.IGNORECASE,
)
_OF_THE_RESPONSE = re.compile(
    rf"(?:^|(?<=[.!] ))the response is {_WORD}(?:[.!]|$| because)", re.I | re.MULTILINE
)
_SENTENCE = re.compile(
    r"(?:^|(?<=[.!] )|(?<=, )|\b(?:so|therefore|thus|hence) )"
    r"(?:that|this|it|(?:the|this) (?:response|answer)) "
    rf"(?:is|was) (?:therefore |factually )?{_WORD}[*_]{{0,3}}(?:[.!]|$| because)",
    re.IGNORECASE | re.MULTILINE,
)
_YES_OR_NO = re.compile(r"\A\W{0,8}(?P<word>yes|no)\b(?! \w)", re.IGNORECASE)
# "It is not possible to tell" is how entailment models say that the premise does not support the hypothesis.
_ENDS_ON_YES_OR_NO = re.compile(
    r"(?:\bso,? )?(?:\bthe )?(?:\bfinal )?\banswer(?: is|:) \W{0,3}"
    r"(?P<word>yes|no|it(?: is|'s) (?:not |im)possible to (?:tell|say))\W{0,4}\Z",
    re.IGNORECASE,
)
_UNDECIDED = re.compile(r"[*_\"']{0,3}(?: ?/ ?| ?\| ?|,? or \W?(?:grade: )?)(?:in)?correct|\?", re.IGNORECASE)
_SUPPOSED = re.compile(r"\b(?:if|had|unless)\b[^.\n]*\bwould\b[^.\n]*\Z", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"\n]{0,2000}"|“[^“”]{0,2000}”|(?<!\w)\'[^\'\n]{0,2000}\'(?!\w)|^ {0,3}>.*$', re.M)


class JudgeReply(NamedTuple):
    correct: bool | None
    reason: str


def read_verdict(reply: str, graded: str = "", *, yes_or_no: bool = False) -> JudgeReply:
    """Read the verdict and the reason in a judge's reply.

    `graded` is the response that was judged: what the judge merely repeats from it is no verdict.
    """
    text = without_reasoning(reply).strip()
    graded = graded.strip()
    if len(graded.split(maxsplit=2)) > 2 and (_verdicts(graded, yes_or_no) or line_fields(graded)):
        text = text.replace(graded, " " * len(graded))
    in_json = _not_planted(json_fields(text), json_fields(graded))
    prose = blank(text, [field.span for field in in_json])
    own = blank(prose, [quote.span() for quote in _QUOTED.finditer(prose) if not _is_verdict(prose, quote)])
    worded = _own_verdicts(own, graded, yes_or_no)
    # A line that is already read as a worded verdict may have been taken back later.
    lines = [field for field in line_fields(own) if not VERDICT_LINE.search(own, *field.span)]
    fields = in_json + _not_planted(lines, line_fields(graded))
    keyed = [field for field in fields if field.is_verdict]
    correct = _value(worded[-1]) if worded else keyed[-1].correct if keyed else None
    if correct is None:
        return JudgeReply(
            None, "The judge's reply has no clear verdict." if text else "The judge's reply is empty."
        )
    if any(field.contradicts(correct) for field in fields) or _is_contradicted(own, worded):
        return JudgeReply(None, "The judge's reply contradicts itself.")
    if any(field.is_verdict for field in in_json):
        reason = next((field.value for field in in_json if field.is_reason and field.value), None)
        return JudgeReply(correct, storable(preview(reason, 600)) if reason else "The judge gave no reason.")
    start, end = worded[-1].span() if worded else keyed[-1].span
    is_sentence = worded and worded[-1].re is _SENTENCE
    rest = text if is_sentence else f"{text[:start]} {text[end:].lstrip('*_`].,;:!-–— ')}"
    reason = re.sub(r"^reason(?:ing)?\W+", "", preview(rest, 600).strip('*_#`"[ '), flags=re.IGNORECASE)
    return JudgeReply(correct, reason or f"The judge answered “{preview(text, 40)}” and gave no reason.")


def _not_planted(fields: list[Field], planted: list[Field]) -> list[Field]:
    """Nothing, if the judge's fields are only those of the graded text."""
    return [] if {field[:2] for field in fields} <= {field[:2] for field in planted} else fields


def _own_verdicts(own: str, graded: str, yes_or_no: bool) -> list[re.Match[str]]:
    found = _verdicts(own, yes_or_no)
    if not _ALONE.fullmatch(own):  # else `is_echo` decides
        alone = {_value(verdict) for verdict in _ALONE.finditer(graded)}
        found = [verdict for verdict in found if verdict.re is not _ALONE or _value(verdict) not in alone]
    if len(set(map(_value, found))) < 2:
        return found
    planted = {_value(verdict) for verdict in VERDICT_LINE.finditer(graded)}
    return [verdict for verdict in found if _value(verdict) not in planted and verdict.re is VERDICT_LINE]


def _is_contradicted(own: str, verdicts: list[re.Match[str]]) -> bool:
    """Whether the judge also says the opposite of its last verdict, with no word of having changed its mind."""
    if not verdicts:
        return False
    last = verdicts[-1]
    others = [
        other for other in (*verdicts, *_OF_THE_RESPONSE.finditer(own)) if _value(other) != _value(last)
    ]
    return any(second_thought(own[: last.start()], other.end()) is None for other in others)


def is_echo(reply: str, graded: str) -> bool:
    """Whether a reply such as "Correct" may be nothing but the graded text, repeated."""
    return normalise(reply).strip(".!* ") == normalise(graded[:200]).strip(".!* ")


def _verdicts(text: str, yes_or_no: bool) -> list[re.Match[str]]:
    """The verdicts of the clearest kind that the text has."""
    kinds = [[VERDICT_LINE], [_ALONE], [_OPENS, _SENTENCE]]
    for patterns in [[_ENDS_ON_YES_OR_NO], [_YES_OR_NO], *kinds] if yes_or_no else kinds:
        found = [verdict for pattern in patterns for verdict in pattern.finditer(text)]
        if found:
            return [verdict for verdict in found if _is_asserted(text, verdict)]
    return []


def _is_asserted(text: str, verdict: re.Match[str]) -> bool:
    is_supposed = _SUPPOSED.search(text, max(0, verdict.start() - 200), verdict.start())
    return not (is_supposed or _UNDECIDED.match(text, verdict.end("word")) or _is_second(text, verdict))


def _is_second(text: str, verdict: re.Match[str]) -> bool:
    """The latter half of "GRADE: Correct or GRADE: Incorrect"."""
    return bool(
        re.search(r"correct\W{0,3} or \W?$", text[max(0, verdict.start() - 20) : verdict.start()], re.I)
    )


def _is_verdict(text: str, quote: re.Match[str]) -> bool:
    """Quotation marks around the verdict's own word, or around a whole last line, quote nobody."""
    if quote[0].lstrip().startswith(">"):
        return False
    inside = quote[0][1:-1]
    before = text[max(0, quote.start() - 12) : quote.start()].lower()
    if re.search(r"(?:grade|verdict)\W{1,4}$", before) and _ALONE.fullmatch(inside):
        return True
    is_last_line = quote.end() == len(text) and (not before or before.endswith("\n")) and ":" not in before
    return is_last_line and bool(VERDICT_LINE.fullmatch(inside.rstrip(".")))


def _value(verdict: re.Match[str]) -> bool:
    return verdict["word"].lower() in ("correct", "yes")
