"""Whether a reply asserts what it mentions, or rules it out, or only floats it."""

import re

from leaderboard.text.reasoning import Span

_REACH = 80  # characters either side of a mention; a fixed reach keeps long replies linear
_MARKUP = re.compile(r"[*_`\"“”()\[\]$]")
_FILLER = (
    r"(?:(?:a|an|the|in|on|at|by|of|to|from|be|been|is|was|it|it's|its|that|called|named|actually|really"
    r"|located|caused|due|think|believe|say|option|choice|answer|correct|city|likely|even) ){0,5}$"
)
_NEGATED = re.compile(
    r"(?:\b(?:not|never|neither|nor|cannot|rather than|instead of|unlike|other than|except|rule[sd]? out"
    rf"|no longer|doubt|eliminate|exclude|wrongly|mistaken for"
    rf"|pas|nicht|kein|keine|no es|não é|не)|n't) {_FILLER}"
    r"|\b(?:no|without) $|\bnon-?$|不是$"
)
_COMPARED = re.compile(r"\bthan (?:an? |the )?$")
_DISMISSED = re.compile(
    r" ?[:-]? ?(?:(?:is|are|was|would be|seems) (?:\w+ly |also )?"
    r"(?:wrong|incorrect|false|ruled out|unlikely)\b"
    r"|(?:(?:is|was|are) not|(?:is|was|are)n't|(?:can ?not|can't) be) "
    r"(?:it\b|correct|right|the (?:right |correct |best )?(?:answer|one|option|choice))"
    r"|(?:wrong|incorrect)\b[.,;])"
)
_SUFFIX = re.compile(r"-(?:like|free)\b")
_DENIED = re.compile(r" ?(?:(?:is|was|are|were|did|does) not|(?:is|was|are|were|did|does)n't) (?!only|just)")
_NEGATIVE_QUESTION = re.compile(r"\b(?:not|never|except|false|incorrect|wrong|least|cannot)\b|n['’]t", re.I)
_HEDGED = re.compile(
    r"\b(?:maybe|perhaps|possibly|(?:might|could|may) (?:\w+ )?(?:be|have been)|whether|"
    rf"(?:not sure|unsure|don't know|do not know|uncertain|unclear) if),? {_FILLER}"
)
_AFTERTHOUGHT = re.compile(r",? (?:maybe|perhaps|possibly)[.?]*\s*$")
_OR_BEFORE = re.compile(r"([^\W_]+),? or (?:(?:maybe|perhaps|possibly|a|an|the|in|on) ){0,2}$")
_OR_AFTER = re.compile(
    r"(?:, [\w ]{1,20}){0,3},? or (?:(?:maybe|perhaps|possibly|a|an|the|in|on) ){0,2}([^\W_]+)"
)


def ruled_out(text: str, span: Span, question: str | None = None) -> bool:
    before, after = (side.lower() for side in _sides(text, span))
    if _NEGATED.search(before) or (_COMPARED.search(before) and not text[span[0]].isdigit()):
        return True
    if _SUFFIX.match(after):
        return True
    if question and _NEGATIVE_QUESTION.search(question[-300:]):
        return False  # "Sulphur is not a metal" answers "Which is not a metal?"
    return bool(_DISMISSED.match(after)) or _denies_question(after, question)


def hedged(text: str, span: Span) -> bool:
    before, after = _sides(text, span)
    return bool(_HEDGED.search(before.lower()) or _AFTERTHOUGHT.match(after))


def alternative(text: str, span: Span) -> str | None:
    """The nearest word of whatever "or" joins to the mention."""
    before, after = _sides(text, span)
    joined = _OR_AFTER.match(after) or (" or " in before and _OR_BEFORE.search(before))
    return joined[1] if joined else None


def _denies_question(after: str, question: str | None) -> bool:
    """ "Lyon is not the capital" denies what was asked; "Helium does not burn" merely explains."""
    denial = _DENIED.match(after)
    if not denial:
        return False
    rest = re.split(r"[.,;!\n]", after[denial.end() :])[0]
    if question is None:
        return rest.startswith("the ")
    asked = question.lower()
    return all(word in asked for word in re.findall(r"\w{4,}", rest)[:2])


def _sides(text: str, span: Span) -> tuple[str, str]:
    start, end = span
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    return _MARKUP.sub("", before).replace("’", "'"), _MARKUP.sub("", after).replace("’", "'")
