"""When a verdict on words is unsure. Each function gives the doubt as a sentence, or nothing.

The rules compare words, not meanings. So what they accept is nearly always right, while a reply that they
reject may give the answer in other words.
"""

import re
from collections.abc import Sequence

from leaderboard.grading.rules.conclusions import concludes
from leaderboard.grading.rules.objections import SHORT_REPLY
from leaderboard.grading.rules.passages import Passage, Wanted
from leaderboard.grading.rules.reply import sentences
from leaderboard.grading.rules.rivals import has_rival
from leaderboard.text.reasoning import Span

_EARLY = 30  # words
_NAME = 5  # words
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_OPTION = re.compile(r"\W*[A-Z]\W*")
_IN_PASSING = "It may mention the answer only in passing."


def doubt_about_accepting(reply: Passage, span: Span, accepted: Sequence[Wanted], announced: bool) -> str:
    """Why accepting the reply is unsure, or nothing if it is sure.

    An answer stands in a reply's first sentence, early in its last, or in its conclusion.
    """
    question = accepted[0].question
    if has_rival(
        reply, span, {*question.places, *(word.key for wanted in accepted for word in wanted.words)}
    ):
        return "It may put something else forward as its answer."
    if announced or len(reply.words) <= _NAME:
        return ""
    said = [word for word in reply.words if span[0] <= word.start < span[1]]
    if all(word.key in question.places for word in said) and len(reply.words) > SHORT_REPLY:
        return "It may only be repeating the question's words."
    first, *rest = list(sentences(reply.text)) or [span]
    if rest and concludes(reply.text, rest[-1]):
        closing = {word.key for word in reply.words if word.start >= rest[-1][0]}
        return "" if any(word.key in closing for word in said) else _IN_PASSING
    is_early = sum(word.start < span[0] for word in reply.words) < _EARLY
    return "" if span[0] < first[1] or (is_early and rest and span[0] >= rest[-1][0]) else _IN_PASSING


def doubt_about_objecting(reply: Passage) -> str:
    """Why overruling a mention of the answer is unsure, or nothing if it is sure.

    The reply has the answer's words, but seems to deny them or to hedge.
    """
    return (
        "" if len(reply.words) <= SHORT_REPLY and "or" not in reply.places else "It does mention the answer."
    )


def doubt_about_rejecting(reply: Passage, accepted: Sequence[Wanted]) -> str:
    """Why rejecting the reply is unsure, or nothing if it is sure.

    Only another person's name, another year or another option's label is plainly another answer.
    """
    shares_a_word = any(reply.find(word) for wanted in accepted for word in wanted.content)
    if (
        len(reply.words) <= _NAME
        and not shares_a_word
        and all(_is_another(reply, wanted) for wanted in accepted)
    ):
        return ""
    return "It may give the answer in other words."


def _is_another(reply: Passage, wanted: Wanted) -> bool:
    is_person = "who" in wanted.question.places and all(map(wanted.is_capitalised, wanted.content))
    return is_person or any(
        kind(wanted.passage.text) and kind(reply.text) for kind in (_YEAR.search, _OPTION.fullmatch)
    )
