"""The plain cases of a multiple-choice question that cannot be asked without its choices."""

import re
from collections.abc import Sequence

from leaderboard.text import normalise, preview
from leaderboard.text.options import option_text

_POINTS_AT_CHOICES = re.compile(
    r"\b(?:(?:which|what|who|all|each|any|none)(?: one| two|, if any,)? (?:of|among) "
    r"(?:the (?:following|above|below|options|choices|statements|answers|given)|these|those (?:listed|below))"
    r"|one of the following(?: \w+)?(?=\W*$)"
    r"|(?:of|among|from) the (?:following|options|choices)(?: [\w-]+){0,3},? (?:which|what|who)"
    r"|which (?:of the )?(?:[\w-]+ ){1,2}(?:listed|below)(?! \d| the )"
    r"|which (?:one )?(?:statement|option|choice|answer|sentence)s?"
    r"|(?:select|choose|pick|mark|check) (?:all|(?:the|an?) (?:\w+ )?(?:option|choice|statement))"
    r"|(?:options|choices) (?:below|given|listed|provided)|odd one out|does not belong"
    r"|which (?:one )?is (?:true|false|correct|incorrect))\b"
)
_ASKS_FOR_EXCEPTION = re.compile(
    r"\bexcept(?: for| which| one)?\W*$|\b(?:which|what)\b[^.?!]{0,60}\bis not an?\b"
)
_SHOUTED_NEGATION = re.compile(r"\b(?:NOT|EXCEPT|LEAST|FALSE|INCORRECT)\b")
_ITEM = r"\(?(?:[a-j]|[ivx]{1,4})\)?"
_ABOUT_OTHER_CHOICES = re.compile(
    r"(?:all|none|both|neither|any|either|each)(?: of)?(?: the)? "
    r"(?:above|below|these|those|them|options|choices|answers|foregoing|preceding|others?)\b.*"
    r"|(?:all|none|both|neither)(?: \w+)? (?:are|is) (?:correct|true|false|incorrect|right|wrong)"
    rf"|both|neither|(?:both |neither |either |options? ){_ITEM}(?:(?:,|,? (?:and|or|nor|&)) {_ITEM})+.*"
    rf"|{_ITEM}(?:(?:,|,? (?:and|or|&)) {_ITEM})+(?: only| are correct)?"
)


def needs_choices(question_text: str, choices: Sequence[str] | None, gold: Sequence[str] | str) -> str | None:
    """Why the question cannot stand without its choices, or None if no rule objects."""
    for answer in [gold] if isinstance(gold, str) else gold:
        text = option_text(answer, choices)
        if _is_about_other_choices(text, question_text):
            return f"The gold answer, “{preview(text, 60)}”, refers to the other choices."
    asked = _asking_part(question_text)
    folded = normalise(asked)
    if found := _POINTS_AT_CHOICES.search(folded):
        return f"The question points at its choices: “{found[0]}”."
    if found := _ASKS_FOR_EXCEPTION.search(folded) or _SHOUTED_NEGATION.search(asked):
        return f"The question asks for the exception among its choices: “{found[0].strip(' :.?')}”."
    return None


def _is_about_other_choices(answer: str, question: str) -> bool:
    folded = normalise(answer).rstrip(".")
    if len(folded) > 200 or not _ABOUT_OTHER_CHOICES.fullmatch(folded):
        return False
    # "I and III" can be answered where the question itself numbers its statements.
    items = re.findall(r"\b(?:[A-J]|[IVX]{1,4}|[ivx]{1,4})\b", answer)
    return not items or not all(re.search(rf"(?<!\w){item}[.):]", question) for item in items)


def _asking_part(question: str) -> str:
    """The sentence that asks, and what follows: a passage may say "the following" about anything."""
    sentences = re.split(r"(?<=[.?!])\s+", question.strip()[-4000:])
    asks = [index for index, sentence in enumerate(sentences) if sentence.endswith(("?", ":"))]
    return " ".join(sentences[asks[-1] :] if asks else sentences[-2:])
