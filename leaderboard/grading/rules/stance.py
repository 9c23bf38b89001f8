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
    r"|(?:wrong|incorrect)\b[.,;])|-(?:like|free)\b"
)
_HEDGED = re.compile(
    r"\b(?:maybe|perhaps|possibly|(?:might|could|may) (?:\w+ )?(?:be|have been)|whether|"
    rf"(?:not sure|unsure|don't know|do not know|uncertain|unclear) if),? {_FILLER}"
)
_OR_BEFORE = re.compile(r"([^\W_]+),? or (?:(?:maybe|perhaps|possibly|a|an|the|in|on) ){0,2}$")
_OR_AFTER = re.compile(
    r"(?:, [\w ]{1,20}){0,3},? or (?:(?:maybe|perhaps|possibly|a|an|the|in|on) ){0,2}([^\W_]+)"
)


def ruled_out(text: str, span: Span) -> bool:
    before, after = (side.lower() for side in _sides(text, span))
    is_outdone = _COMPARED.search(before) and not text[span[0]].isdigit()
    return bool(is_outdone or _NEGATED.search(before) or _DISMISSED.match(after))


def hedged(text: str, span: Span) -> bool:
    return bool(_HEDGED.search(_sides(text, span)[0].lower()))


def alternative(text: str, span: Span) -> str | None:
    """The nearest word of whatever "or" joins to the mention."""
    before, after = _sides(text, span)
    joined = _OR_AFTER.match(after) or (" or " in before and _OR_BEFORE.search(before))
    return joined[1] if joined else None


def _sides(text: str, span: Span) -> tuple[str, str]:
    start, end = span
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    return _MARKUP.sub("", before).replace("’", "'"), _MARKUP.sub("", after).replace("’", "'")
