"""Read which option a reply chose. The clearest evidence decides, and an unclear reply chooses nothing."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from leaderboard.grading.rules.final import marked_answer
from leaderboard.grading.rules.options import Mention, Options
from leaderboard.grading.rules.proofs import doubt_about_choice, doubt_about_no_answer
from leaderboard.grading.rules.reply import own_text, sentences
from leaderboard.grading.rules.stance import ruled_out
from leaderboard.grading.rules.statements import concludes, corrected_at, findings, is_recap, statements
from leaderboard.text import preview
from leaderboard.text.reasoning import Span

_REST_OF_SENTENCE = re.compile(r"[\s:*]{0,40}(?:[^\n.]|\.(?=\S)|(?<=\b[A-Z])\.){0,600}")
_SHORT_REPLY = 3  # sentences; in a longer reply, an option that is named in passing is not a choice
_STATEMENTS_TRIED = 50


class Extraction(NamedTuple):
    label: str | None
    reason: str
    span: Span | None = None
    doubt: str = ""  # as in `Assessment`


def extract_choice(
    reply: str, choices: Sequence[str], question: str | None = None, labels: Sequence[str] = ()
) -> Extraction:
    """The option that a reply chose. `labels` are the options' own, where they are not A, B, C."""
    if not choices:
        return Extraction(None, "The question has no options to choose from.")
    own, options = own_text(reply, question), Options(choices, labels)
    if not own.text.strip():
        return Extraction(None, own.why_empty)
    text, final = own.text, marked_answer(own.text)
    if final and final.place != "box" and final.text.strip():
        text = " " * final.span[0] + text[slice(*final.span)]
    found = _whole(text, options)
    text = text[: text.rfind("\n") + 1] if text.endswith(":") else text  # a heading that was cut off
    if not found:
        text = _before_recap(options.without_listing(text), options)
        found = _corrected(text, options) or _read(text, options)
    if found and found.label and found.span:
        doubt = doubt_about_choice(text, found.span, [found.label], options, question or "")
        return found._replace(span=own.place(found.span), doubt=doubt)
    if own.declines or not found:
        reason = (
            "The reply declines to answer." if own.declines else "The reply does not settle on any option."
        )
        found = Extraction(None, reason)
    return found._replace(span=own.place(found.span), doubt=doubt_about_no_answer(text, False))


def _read(text: str, options: Options) -> Extraction | None:
    return (
        _stated(text, options)
        or _leading(text, options)
        or _closing(text, options)
        or _mentioned(text, options)
    )


def _whole(text: str, options: Options) -> Extraction | None:
    """The reply is nothing but a label, or an option's text."""
    bare = text.strip()
    start = text.index(bare[0])
    letters = bare.strip("()[].*_ ")
    if letters in options.texts:
        start = text.index(letters)
        return Extraction(letters, f"The reply is the label {letters}.", (start, start + len(letters)))
    if label := options.equal_to(bare):
        return Extraction(label, f"The reply is the text of option {label}.", (start, start + len(bare)))
    return None


def _before_recap(text: str, options: Options) -> str:
    corrected = corrected_at(text)
    labelled = [cue for cue in statements(text) if options.label_at(text, cue.end())][::-1]
    start = 0
    for conclusion, later in pairwise(labelled):
        is_settled = corrected < later.end() and options.is_one_choice(text, conclusion.end())
        if is_settled and is_recap(text, start, conclusion, later):
            return text[: text.index("\n\n", conclusion.end())]
        start = conclusion.end()
    return text


def _corrected(text: str, options: Options) -> Extraction | None:
    """What follows "No wait," overrules what came before."""
    end = corrected_at(text)
    if not end:
        return None
    rest = " " * end + text[end:].replace(",", " ", text.startswith(",", end))
    if len(text) - end > 60:
        return _stated(rest, options)
    return _read(rest, options)


def _stated(text: str, options: Options) -> Extraction | None:
    for cue in islice(statements(text), _STATEMENTS_TRIED):
        first = options.label_at(text, cue.end())
        if first and not _begins_other_option(text, first, options):
            if text.startswith("?", first.span[1]) or options.opens_a_list(text, first):
                continue
            return _by_label(
                text, first, options, f"says “{preview(text[cue.start() : _sentence_end(cue)], 60)}”"
            )
        if cue[0].lower() != "answer" and (named := _named_after(cue, options)):
            return named
    return next(
        filter(None, (_named_after(cue, options) for cue in findings(text)[:_STATEMENTS_TRIED])), None
    )


def _named_after(cue: re.Match[str], options: Options) -> Extraction | None:
    """The rest of the sentence names one option, and at once."""
    text = cue.string
    named = options.asserted(text, (cue.end(), _sentence_end(cue)))
    if len({mention.label for mention in named}) != 1 or len(text[cue.end() : named[0].span[0]].split()) > 4:
        return None
    return _by_mention(text, named[0], "gives as its answer")


def _sentence_end(cue: re.Match[str]) -> int:
    rest = _REST_OF_SENTENCE.match(cue.string, cue.end())
    return rest.end() if rest else cue.end()


def _leading(text: str, options: Options) -> Extraction | None:
    first = options.label_at(text, len(text) - len(text.lstrip()))
    if not first or first.label not in options.texts or _begins_other_option(text, first, options):
        return None
    line = text[first.span[1] : first.span[1] + 400].split("\n")[0]
    if options.opens_a_list(text, first) or line.startswith("?") or ruled_out(text, first.span):
        return None
    own_text = [
        m
        for m in options.in_text(text, (first.span[1], first.span[1] + len(line)))[:1]
        if m.label == first.label
    ]
    if own_text and ruled_out(text, own_text[0].span):
        return None
    return _by_label(text, first, options, f"opens with {first.label}")


def _closing(text: str, options: Options) -> Extraction | None:
    """The last line is a label, alone or with its option's text."""
    end = len(text.rstrip())
    start = text.rfind("\n", 0, end) + 1
    last = options.label_at(text, start) if start else None
    if not last or last.label not in options.texts:
        return None
    rest = text[last.span[1] : end].strip(" .:)]}*_$\\")
    previous = text[:start].rstrip().rpartition("\n")[2]
    if (rest and options.equal_to(rest) != last.label) or re.match(r"\W{0,4}[A-Za-z][.):]", previous):
        return None
    return Extraction(last.label, f"The reply ends with {last.label}.", last.span)


def _mentioned(text: str, options: Options) -> Extraction | None:
    """One option is named, and not ruled out: in a short reply, in the conclusion, or in the opening."""
    parts = list(sentences(text))
    is_short = len(parts) <= _SHORT_REPLY and len(text.strip()) <= 600
    closing = [part for part in parts[-1:] if concludes(text, part)]
    start, end = len(text) - len(text.lstrip()), text.find(". ")
    opening = [(start, end)] if end > start and options.equal_to(text[start:end]) else []
    several = None
    for place in [(0, len(text))] * is_short + closing + opening:
        named = options.asserted(text, place)
        labels = sorted({mention.label for mention in named})
        if len(labels) > 1:
            several = Extraction(
                None, f"The reply names {' and '.join(labels)} and does not choose.", named[0].span
            )
        elif labels:
            return _by_mention(text, named[0], "names only" if several is None else "settles on")
    return several


def _begins_other_option(text: str, label: Mention, options: Options) -> bool:
    """The "E" of "E. coli" and the "B" of "B cells" are no labels."""
    start, end = label.span
    if text[end : end + 1] in ("", ")", "\n") or text[end : end + 2] in (".", ".\n"):
        return False
    named = options.in_text(text, (start, end + 400))[:1]
    return any(
        m.span[1] > end
        and m.label != label.label
        and options.texts[m.label][:2].lower() == text[start : start + 2].lower()
        for m in named
        if m.span[0] <= end + 1
    )


def _by_label(text: str, mention: Mention, options: Options, how: str) -> Extraction:
    if other := options.second_label(text, mention):
        span = mention.span[0], other.span[1]
        return Extraction(
            None, f"The reply names {mention.label} and {other.label} and does not choose.", span
        )
    if mention.label not in options.texts:
        return Extraction(None, f"The reply {how}, but there is no option {mention.label}.", mention.span)
    return Extraction(mention.label, f"The reply {how}.", mention.span)


def _by_mention(text: str, mention: Mention, verb: str) -> Extraction:
    said = preview(text[slice(*mention.span)], 60)
    what = f"option {said}" if said == mention.label else f"“{said}”, which is option {mention.label}"
    return Extraction(mention.label, f"The reply {verb} {what}.", mention.span)
