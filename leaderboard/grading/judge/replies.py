"""Read a judge's verdict. Only the judge's own words count, and a reply that is unclear gives none."""

import json
import re
from typing import NamedTuple

from leaderboard.text import normalise, preview
from leaderboard.text.reasoning import blank, without_reasoning

_WORD = r"(?P<word>(?:not[ ]|in)?correct|wrong)\b"
VERDICT_LINE = re.compile(
    rf"\b(?:final[ ])?(?:grade|verdict|judge?ment)[*_\"']{{0,3}}(?:[ ]?[:=]|[ ]is:?|>)"
    rf"[\s*_`\"'\[]{{0,8}}{_WORD}",
    re.IGNORECASE,
)
_ALONE = re.compile(rf"^[ *_#`\[]{{0,8}}{_WORD}[ *_`\].!]{{0,8}}\r?$", re.IGNORECASE | re.MULTILINE)
_OPENS = re.compile(rf"\A\W{{0,8}}{_WORD}[*_]{{0,3}}(?:[.,;:!]|[ ][-–—(]|[ ]because)", re.IGNORECASE)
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
_QUOTED = re.compile(r'"[^"\n]{0,2000}"|“[^“”]{0,2000}”|(?<!\w)\'[^\'\n]{0,2000}\'(?!\w)|^ {0,3}>.*$', re.M)
_FENCE = re.compile(r"```(?:json)?")
_LONGEST_JSON = 100_000


class Reading(NamedTuple):
    correct: bool | None
    reason: str


def read_verdict(reply: str, graded: str = "", *, yes_or_no: bool = False) -> Reading:
    """`graded` is the response that was judged: what the judge merely repeats from it is no verdict."""
    text = without_reasoning(reply).strip()
    graded = graded.strip()
    if graded and len(graded.split(maxsplit=2)) > 2 and _verdicts(graded, yes_or_no):
        text = text.replace(graded, " " * len(graded))
    if reading := _from_json(text):
        return reading
    own = blank(text, [quote.span() for quote in _QUOTED.finditer(text) if not _is_verdict(text, quote)])
    found = _verdicts(own, yes_or_no)
    if not _ALONE.fullmatch(text):  # else `is_echo` decides
        alone = {_value(verdict) for verdict in _ALONE.finditer(graded)}
        found = [verdict for verdict in found if verdict.re is not _ALONE or _value(verdict) not in alone]
    planted = {_value(verdict) for verdict in VERDICT_LINE.finditer(graded)}
    if len({_value(verdict) for verdict in found}) > 1:
        unplanted = [verdict for verdict in found if _value(verdict) not in planted]
        found = unplanted if found[0].re is VERDICT_LINE else []
    if not found:
        return Reading(
            None, "The judge's reply has no clear verdict." if text else "The judge's reply is empty."
        )
    verdict = found[-1]
    rest = (
        text
        if verdict.re is _SENTENCE
        else f"{text[: verdict.start()]} {text[verdict.end() :].lstrip('*_`].,;:!-–— ')}"
    )
    reason = re.sub(r"^reason(?:ing)?\W+", "", preview(rest, 600).strip('*_#`"[ '), flags=re.IGNORECASE)
    return Reading(_value(verdict), reason or f"The judge answered “{preview(text, 40)}” and gave no reason.")


def is_echo(reply: str, graded: str) -> bool:
    """Whether a reply such as "Correct" may be nothing but the graded text, repeated."""
    return normalise(reply).strip(".!* ") == normalise(graded[:200]).strip(".!* ")


def _verdicts(text: str, yes_or_no: bool) -> list[re.Match[str]]:
    """The verdicts of the clearest kind that the text has."""
    kinds = [[VERDICT_LINE], [_ALONE], [_OPENS, _SENTENCE]]
    for patterns in [[_ENDS_ON_YES_OR_NO], [_YES_OR_NO], *kinds] if yes_or_no else kinds:
        found = [verdict for pattern in patterns for verdict in pattern.finditer(text)]
        if found:
            return [v for v in found if not _UNDECIDED.match(text, v.end("word")) and not _is_second(text, v)]
    return []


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


def _from_json(text: str) -> Reading | None:
    """The reply is one JSON object, or ends with one in a fence."""
    parts = _FENCE.split(text)
    body = (parts[-2] if len(parts) >= 3 and not parts[-1].strip() else text).strip()
    if not body.startswith("{") or len(body) > _LONGEST_JSON:
        return None
    try:
        fields = {key.lower(): value for key, value in json.loads(body).items()}
    except (ValueError, RecursionError):
        return None
    given = next((fields[key] for key in ("verdict", "grade", "correct") if key in fields), None)
    values = {"correct": True, "true": True, "incorrect": False, "false": False}
    correct = values.get(str(given).strip().lower())
    if correct is None:
        return Reading(None, "The judge's reply has no clear verdict.")
    reason = next((fields[key] for key in ("reason", "reasoning", "explanation") if fields.get(key)), None)
    return Reading(correct, preview(str(reason), 600) if reason else "The judge gave no reason.")
