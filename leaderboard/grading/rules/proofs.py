"""When a verdict of the rules is sure. All the other rules only guess.

There are three proofs, and each accounts for all of the answer and all of the gold answer:

1. Both are values of one kind, and they are equal, or further apart than rounding explains.
2. The answers are a closed set (options, yes and no, a few class labels), and the reply settles on one.
3. The answer is an accepted answer word for word.

In each, the answer must stand alone or in a plain statement, and not be taken back. The functions here return
an empty text where a proof holds, and otherwise the doubt, as a sentence.
"""

import re
import string
from collections.abc import Callable, Collection, Sequence

from leaderboard.grading.assessment import Assessment
from leaderboard.grading.rules.answer import Reading, has_stopped, main_sentences
from leaderboard.grading.rules.dates import other_date
from leaderboard.grading.rules.options import Options
from leaderboard.grading.rules.plain_statement import Statement, takes_back
from leaderboard.grading.rules.reply import is_only_courtesy, sentences
from leaderboard.grading.rules.short_text import POLAR, polar_words
from leaderboard.grading.rules.statements import concludes, findings, second_thought, statements
from leaderboard.grading.rules.values.answers import compare_at, has_other_values
from leaderboard.grading.rules.values.comparison import UNREAD
from leaderboard.grading.rules.values.gold import Gold
from leaderboard.grading.rules.wording import word_for_word
from leaderboard.text.reasoning import Span

_LEFT_OVER = "The reply says more than this answer, and the rest could change its meaning."
_TAKEN_BACK = "The reply may take this answer back."
_NOT_VERBATIM = "Its wording, order, case or accents differ from the accepted answer's, and that may matter."
_OTHER_WORDS = "It may give the answer in other words."
_IN_AN_ASIDE = re.compile(r"[.!\n][\s*_]*\([^()]*[a-z]{2}:? [^()]*$")  # a sentence in brackets
_BOLD_NUMBER = re.compile(r"(?<![\w)])\*\*[-−$£€]{0,2}(\d+)")
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_CONDITION = re.compile(r"\b(?:but|if|unless|or|although|except|depends?)\b")
_BEFORE_A_LABEL = re.compile(r"\\\w+|(?i:\b(?:options?|choices?|letter|therefore|thus|so)\b)|[\W_]")
_AFTER_A_LABEL = re.compile(r"(?:(?!\b(?:because|since)\b|[a-z]{2}\. )[^\n]){0,400}")


def doubt_about_answer(
    reply: Reading, guess: Assessment, golds: Sequence[Gold | str], classes: Collection[str]
) -> str:
    """The doubt about a guess at an open reply."""
    if guess.span is None:
        return _OTHER_WORDS if reply.final.text.strip() else ""
    words = [gold for gold in golds if isinstance(gold, str)]
    accepted = " ".join(gold if isinstance(gold, str) else gold.text for gold in golds)

    def stated(find: Callable[[str, str, str], Span | None], answer: str, otherwise: str) -> str:
        span = find(reply.answer_in_place, answer, reply.question)
        return _stands_alone(reply, span, accepted) if span else otherwise

    if words and all(word.lower().rstrip(".") in POLAR for word in words):
        return _yes_or_no(reply, guess.span)
    if classes:  # their case is of no account, unless it tells two of them apart
        labels = [label for label in classes if (label in words) == guess.correct]
        folded = reply._replace(text=reply.text.translate(_LOWER))
        spans = (word_for_word(folded.answer_in_place, label.translate(_LOWER), "") for label in labels)
        are_distinct = len({label.lower() for label in classes}) == len(classes)
        if are_distinct and any(span and not _stands_alone(reply, span, "") for span in spans):
            return ""
    find, otherwise = (word_for_word, _NOT_VERBATIM) if guess.correct else (other_date, _OTHER_WORDS)
    doubts = [stated(find, word, otherwise) for word in words]
    doubts += [_value(reply, guess.span, guess.correct, gold) for gold in golds if isinstance(gold, Gold)]
    # A right answer needs a proof for one accepted answer, and a wrong one needs it for all.
    return "" if guess.correct and "" in doubts else next(filter(None, doubts), "")


def doubt_about_choice(
    text: str, span: Span, chosen: Collection[str], options: Options, question: str
) -> str:
    """The doubt about the options that were read at a span of a reply's own text."""

    def names_another(first: int, last: int) -> bool:
        return any(mention.label not in chosen for mention in options.named(text, (first, last)))

    start, end = span
    if options.is_ambiguous(text, span):
        return "It is the label of one option, and the text of another."
    first, last = next((part for part in sentences(text) if start < part[1]), span)
    cues = [cue.end() for cue in (*statements(text), *findings(text)) if cue.end() <= start]
    is_set_apart = not _BEFORE_A_LABEL.sub("", text[max([first, *cues]) : start])
    statement = Statement(text[first:start], text[start:end], text[end : max(end, last)], question, "")
    beside = _AFTER_A_LABEL.match(text, end)
    # "copper oxide" is not copper
    runs_on = end - start > 2 and re.match(r" (?!because|since|based)\w", text[end:])
    is_announced = (is_set_apart and not runs_on) or statement.is_plain()
    if not is_announced or _IN_AN_ASIDE.search(text, max(0, start - 200), start):
        return "It never plainly announces its choice."
    if beside and names_another(*beside.span()):
        return "It names another option beside its choice."
    for first, last in [part for part in sentences(text) if part[0] >= end][-1:]:
        turn = first if concludes(text, (first, last)) else second_thought(text, end)
        if turn is not None and names_another(max(turn, first, last - 400), last):
            return _TAKEN_BACK
    return ""


def doubt_about_no_answer(text: str, cut_off: bool) -> str:
    """The doubt about finding no answer. `text` is what is left of the reply without reasoning and refusals."""
    return "" if has_stopped(text, cut_off) or is_only_courtesy(text) else _OTHER_WORDS


def _value(reply: Reading, span: Span, correct: bool, gold: Gold) -> str:
    whole = compare_at(reply, reply.final.span, gold)
    span = reply.final.span if whole and not whole.doubt else span
    result = compare_at(reply, span, gold) or UNREAD
    if result.doubt or result.same != correct:
        return result.doubt or _OTHER_WORDS
    stressed = [] if reply.final.is_marked else _BOLD_NUMBER.findall(reply.text)[-1:]
    stresses_another = not set(stressed) <= set(re.findall(r"\d+", reply.text[slice(*span)]))
    if stresses_another or (span != reply.final.span and has_other_values(reply, span, gold)):
        return "It has several values, and another may be the one meant."
    return _stands_alone(reply, span, gold.text)


def _yes_or_no(reply: Reading, span: Span) -> str:
    """A reply may explain after "Yes,", so long as it never says the opposite."""
    text, (start, end) = reply.text, reply.final.span
    if len({affirms for _, affirms in polar_words(text, (start, end))}) != 1:
        return "It says both yes and no, or neither."
    opens = not re.search(r"\w", text[start : span[0]]) and re.match(r"\**[,.!]\s", text[span[1] :])
    denies = text[span[0]] in "YyTt" and re.match(r"\W+[^.]*(?:\bnot|n't)\b", text[span[1] : end])
    if opens and not denies and not _CONDITION.search(text, span[1], end):
        return _TAKEN_BACK if takes_back(text, span) else ""
    return _stands_alone(reply._replace(question=""), span, "")


def _stands_alone(reply: Reading, span: Span, accepted: str) -> str:
    """The span must be the whole final answer, or be plainly stated in it; in working, by its last sentence."""
    text, final = reply.text, reply.final
    if not final.is_marked and _IN_AN_ASIDE.search(text, max(0, span[0] - 200), span[0]):
        return _LEFT_OVER
    if span != final.span:
        masked = reply.answer_in_place[: span[0]] + "x" * (span[1] - span[0]) + text[span[1] : final.span[1]]
        parts = main_sentences(masked)
        first, last = next((part for part in parts if span[1] <= part[1]), (0, 0))
        is_working = final.place == "working"
        before = text[first if is_working else final.span[0] : span[0]]
        statement = Statement(before, text[slice(*span)], text[span[1] : last], reply.question, accepted)
        if not last or (is_working and last != parts[-1][1]) or not statement.is_plain(not is_working):
            return _LEFT_OVER
    return _TAKEN_BACK if final.place not in ("field", "tags") and takes_back(text, span) else ""
