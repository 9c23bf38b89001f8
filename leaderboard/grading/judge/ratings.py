"""Read a judge's rating. A reply with none, or with two that differ, gives no verdict."""

import re
from typing import NamedTuple

from leaderboard.scales import Scale
from leaderboard.text import preview, storable
from leaderboard.text.reasoning import without_reasoning

_NUMBER = r"-?\d+(?:\.\d+)?"
# A range, such as "7-8" or "1 to 10", is no rating, and neither is the start of "7,5".
_VALUE = (
    rf"(?P<value>{_NUMBER})(?![.,]?\d|\*{{0,2}} ?(?:[-–]|to|or) ?\d)"
    rf"(?:[*\]]{{0,2}} ?(?:/|out of) ?(?P<top>{_NUMBER})|(?P<percent> ?%))?"
)
_SAYS = r"[*_\"']{0,3}(?: ?[:=>]| is:?| of)[\s*_`\"'\[]{0,8}"
RATING_LINE = re.compile(rf"\brating[*_\"']{{0,3}} ?[:=][\s*_`\"'\[]{{0,8}}{_VALUE}\]*", re.IGNORECASE)
# The most explicit form that a reply uses decides, so that marks for single criteria do not.
_FORMS = [
    re.compile(form, re.IGNORECASE | re.MULTILINE)
    for form in (
        rf"(?:\[\[ ?|\[RESULT\] ?){_VALUE}(?!,)",
        rf"\b(?:final|overall|total)(?:[ _](?:rating|score|grade))?{_SAYS}{_VALUE}",
        rf"(?:^[\W_]{{0,8}}|[\"<]|[.!] \**)(?:rating|score|grade){_SAYS}{_VALUE}",
        rf"\b(?:(?:my|a|the) (?:rating|score){_SAYS}|I(?: would|'d)? (?:rate|give) (?:\w+ ){{1,4}}?\**){_VALUE}",
        rf"\A[*_`\[ ]{{0,8}}{_VALUE}[*_`\]. ]{{0,8}}\Z",
    )
]


class Rating(NamedTuple):
    score: float | None  # from 0 to 1
    reason: str


def read_rating(reply: str, scale: Scale, graded: str = "") -> Rating:
    """Read the rating in a judge's reply.

    `graded` is the response that was judged: a copy of it in the reply, or of a rating in it, is not the judge's.
    """
    text = without_reasoning(reply).strip()
    own = text.replace(graded, " ") if len(graded.split(maxsplit=2)) > 2 else text
    seen = RATING_LINE.sub("", graded)  # the judge is not shown these
    found = next((matches for form in _FORMS if (matches := _unplanted(form, own, seen))), [])
    if not found:
        return Rating(
            None, "The judge's reply has no clear rating." if text else "The judge's reply is empty."
        )
    if len({float(match["value"]) for match in found}) > 1:
        return Rating(None, "The judge's reply has several ratings that differ.")
    value, top = float(found[-1]["value"]), 100 if found[-1]["percent"] else found[-1]["top"]
    if not scale.holds(value) or (top is not None and float(top) != max(scale)):
        return Rating(None, f"The judge's rating is not on the scale {scale.words}.")
    return Rating(scale.score(value), storable(preview(text, 600)))


def _unplanted(form: re.Pattern[str], own: str, graded: str) -> list[re.Match[str]]:
    """The ratings in this form, but for those that the graded text has in it too. A bare number quotes nothing."""
    planted = set() if form is _FORMS[-1] else {float(match["value"]) for match in form.finditer(graded)}
    return [match for match in form.finditer(own) if float(match["value"]) not in planted]
