"""Find the value that a reply gives as its answer, and compare it with the gold value."""

import re
from collections.abc import Callable

from leaderboard.grading.assessment import Assessment, quoted
from leaderboard.grading.rules.answer import SHORT_REPLY, Reading, main_sentences
from leaderboard.grading.rules.final import Final
from leaderboard.grading.rules.stance import alternative, hedged, ruled_out
from leaderboard.grading.rules.values.comparison import UNREAD, Comparison
from leaderboard.grading.rules.values.gold import Gold
from leaderboard.grading.rules.values.literals import find_literals, undressed
from leaderboard.grading.rules.values.notation import plain
from leaderboard.grading.rules.values.quantities import SCALE
from leaderboard.grading.rules.values.terms import find_terms
from leaderboard.grading.rules.vocabulary import FUNCTION_WORDS
from leaderboard.grading.rules.words import read_words
from leaderboard.text import preview
from leaderboard.text.reasoning import Span

_NEXT_WORD = re.compile(r" ([^\W\d_][^\s.,;:!?)*$]*)")
_OPERATION = re.compile(r" (?:squared|cubed|factorial|and a half|percent)")
_SIGN = re.compile(r"(?<![\d)] )\b(?:minus|negative) $")
_EXPLAINS = re.compile(r"\b(?:because|since|as there|which|when|where|given|after|if)\b|\((?=[a-z\d])")
_POINTS_AT = re.compile(
    r"(?:\b(?:is|are|be|was|of|equals|returns?|gives?|get)|[=:])[\s*`$]*(?:\w+ly |about )?$"
)
_REASONS = re.compile(r"=|\b(?:so|therefore|thus|hence|in total)\b", re.IGNORECASE)
_SEVERAL_SENTENCES = re.compile(r"[a-z\d]\. [A-Z]|[\d.]\n+[A-Z]")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_MOST_TERMS = 40
_LONGEST = 1000  # characters in an unmarked answer that may be one value


def match_value(reply: Reading, gold: Gold) -> Assessment:
    """The best guess at whether a reply gives the gold value."""
    text, final, question = reply

    def is_right(span: Span) -> bool:
        return (compare_at(reply, span, gold) or UNREAD).same

    if not final.text.strip() and not gold.is_only_code:
        return Assessment("The reply's answer is empty.")
    whole = compare_at(reply, final.span, gold)
    terms = [] if whole and (whole != UNREAD or final.is_marked) else _stated(reply, gold)
    if not terms and not whole:
        said = preview(final.text) if len(final.text.split(maxsplit=SHORT_REPLY)) <= SHORT_REPLY else None
        return Assessment(f"The reply gives no value such as {quoted(gold.text)}.", False, said)
    if not terms:
        span = final.span
    elif gold.is_list:
        span = terms[0][0], terms[-1][1]
    elif final.place == "prose" and not _REASONS.search(final.text):
        new = [term for term in terms if not _is_given(text[slice(*term)], question)] or terms
        span = next(filter(is_right, new), new[0])  # prose gives a number by stating it anywhere
    else:
        span = _likeliest(text, terms, final, question)
    if terms and (hedged(text, span) or (alternative(text, span) and not all(map(is_right, terms)))):
        return Assessment("The reply does not commit to one value.", False, preview(final.text))
    correct, said = is_right(span), _value_at(reply, span, gold)
    if gold.quantity and (result := text[slice(*span)].rpartition("=")[2].lstrip()) and "=" in said:
        span, said = (span[1] - len(result), span[1]), plain(result)
    answer = preview(said) or "''"
    subject = "The likeliest of the reply's values" if len(terms) > 1 else "The reply's answer"
    verb = "equals" if correct else "is not"
    reason = f"{subject}, {quoted(answer)}, {verb} the gold answer {quoted(gold.text)}."
    if not correct and quoted(answer) == quoted(gold.text):
        reason += " They differ in white space, or in a part that is not shown here."
    return Assessment(reason, correct, answer, span)


def compare_at(reply: Reading, span: Span, gold: Gold) -> Comparison | None:
    """Compare all that stands at a span with the gold value. None if it is not one value."""
    said = _value_at(reply, span, gold)
    is_prose = not reply.final.is_marked and (len(said) > _LONGEST or _SEVERAL_SENTENCES.search(said))
    return None if is_prose else gold.compare(said, reply.question)


def _value_at(reply: Reading, span: Span, gold: Gold) -> str:
    """In a field every character counts. Elsewhere a value has the sentence's punctuation around it."""
    text, final, _ = reply
    said = final.text if span == final.span else text[slice(*span)]
    if final.place == "field" and span == final.span:
        return said
    if gold.is_only_code:
        return re.sub(r"^\\text\w*\{(.*)\}$", r"\1", said) if final.place == "box" else undressed(said)
    return said if final.place == "box" else said.rstrip("!")


def has_other_values(reply: Reading, span: Span, gold: Gold) -> bool:
    """Whether something else might be the value meant: a second one, or any where this one is only a year."""
    text, said = reply.text, reply.text[slice(*span)]
    others = {text[slice(*term)] for term in _stated(reply, gold)} - {said}
    if _YEAR.fullmatch(said) and not _YEAR.fullmatch(gold.text):
        return True
    return any(not _is_given(other, reply.question) and not _YEAR.fullmatch(other) for other in others)


def _stated(reply: Reading, gold: Gold) -> list[Span]:
    """The values in the final answer. Of working, those in its last sentence that has a new one."""
    text, final, question = reply

    def terms(span: Span) -> list[Span]:
        return [term for term in _terms(text, span, gold)[:_MOST_TERMS] if not ruled_out(text, term)]

    if final.place != "working":
        return terms(final.span)
    closing = [found for part in main_sentences(text)[-4:] if (found := terms(part))]
    new = [found for found in closing if not all(_is_given(text[slice(*term)], question) for term in found)]
    return (new or closing or [[]])[-1]


def _terms(text: str, span: Span, gold: Gold) -> list[Span]:
    if gold.is_only_code:
        return list(find_literals(text, span))
    terms = list(find_terms(text, span))
    for word in read_words(text[slice(*span)]) if gold.quantity else ():
        start, end = span[0] + word.start, span[0] + word.end
        is_spelled = word.number and not word.ordinal and text[start].isalpha()
        if is_spelled and not any(first < end and start < last for first, last in terms):
            terms.append((start, end))
    return sorted(_with_its_words(text, term, gold) for term in terms)


def _with_its_words(text: str, span: Span, gold: Gold) -> Span:
    """A term takes in the words around it that change its value: "minus 3", "1.5 million", "5 km north"."""
    start, end = span
    if sign := _SIGN.search(text[max(0, start - 12) : start]):
        start -= len(sign[0])
    if more := _OPERATION.match(text, end) or SCALE.match(text, end):
        end = more.end()
    for _ in re.findall(r"[^\s%°]+", gold.quantity.unit.removeprefix("dollar") if gold.quantity else ""):
        word = _NEXT_WORD.match(text, end)
        if word and word[1] not in FUNCTION_WORDS and not _POINTS_AT.match(word[1]):
            end = word.end()
    return start, end


def _likeliest(text: str, terms: list[Span], final: Final, question: str) -> Span:
    """Each sign of being the answer narrows the terms down, unless none of them has it."""
    aside = _EXPLAINS.search(text, terms[0][1], final.span[1])
    signs: list[Callable[[Span], object]] = [
        lambda term: text.endswith("**", 0, term[0]),
        lambda term: not aside or term[0] < aside.start(),
        lambda term: not _is_given(text[slice(*term)], question),
        lambda term: final.place == "statement" and term[0] - final.span[0] < 2,
        lambda term: re.search(r"\d|\\", text[slice(*term)]),
        lambda term: "=" in text[slice(*term)] or _POINTS_AT.search(text[max(0, term[0] - 30) : term[0]]),
    ]
    for has_sign in signs:
        terms = list(filter(has_sign, terms)) or terms
    return terms[-1]


def _is_given(term: str, question: str) -> bool:
    """Whether the question states the number, which a reply may repeat without meaning it as its answer."""
    numbers = [word.key for word in read_words(term) if word.number]
    return len(numbers) == 1 and any(word.key == numbers[0] for word in read_words(question[-1500:]))
