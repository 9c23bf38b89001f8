"""Read which option a reply chose. The clearest evidence decides, and an unclear reply chooses nothing."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from leaderboard.grading.rules.final import marked_answer
from leaderboard.grading.rules.language import NOT_ENGLISH, is_foreign
from leaderboard.grading.rules.options import Mention, Options
from leaderboard.grading.rules.reply import own_text, sentences
from leaderboard.grading.rules.stance import alternative, hedged, ruled_out
from leaderboard.grading.rules.statements import corrected_at, findings, is_recap, second_thought, statements
from leaderboard.text import preview
from leaderboard.text.reasoning import Span

_ENDORSED = re.compile(
    r" (?:is|seems|would be) (?:therefore |thus )?(?:correct|right(?=[.,!]|$)|"
    r"the (?:only )?(?:correct|right|best|closest|most \w+) (?:answer|option|choice|one)|the answer)\b"
    r"|(?: ?[-–—:] | \()\*{0,2}[Cc]orrect(?=[.)*]{0,4}(?:\n|$))"
)
_CONCLUDES = re.compile(
    r"\W*(?:so|therefore|thus|hence|overall|in (?:conclusion|summary)|that leaves)\b", re.I
)
_ENDS_ON_LABEL = re.compile(r"(?:\bis|\boption) \(?[A-Z]\)?\.?\s*$")
_LAST_LETTER = re.compile(r" ([A-Z])\W*$")
_REST_OF_SENTENCE = re.compile(r"[\s:*]{0,40}(?:[^\n.]|\.(?=\S)|(?<=\b[A-Z])\.){0,600}")
_SHORT_REPLY = 3  # sentences; in a longer reply, an option that is named in passing is not a choice
_STATEMENTS_TRIED = 50


class Extraction(NamedTuple):
    label: str | None
    reason: str
    span: Span | None = None
    doubt: str = ""  # as in `Assessment`


def extract_choice(reply: str, choices: Sequence[str], question: str | None = None) -> Extraction:
    if not choices:
        return Extraction(None, "The question has no options to choose from.")
    own, options = own_text(reply, question), Options(choices)
    if not own.text.strip():
        return Extraction(None, own.why_empty)
    found = _in_field(own.text, options, question) or _extract(own.text, options, question)
    if found.label is None and own.declines:
        return Extraction(None, "The reply declines to answer.")
    start, end = found.span or (0, 0)
    is_by_text = end - start > 2  # an announced label means the same in any language
    if is_by_text and is_foreign(own.text[:start] + own.text[end:]):
        found = found._replace(doubt=NOT_ENGLISH)
    return found._replace(span=own.place(found.span))


def _in_field(text: str, options: Options, question: str | None) -> Extraction | None:
    final = marked_answer(text)
    if not final or final.place == "box" or not final.text.strip():
        return None
    return _extract(" " * final.span[0] + text[slice(*final.span)], options, question)


def _extract(text: str, options: Options, question: str | None) -> Extraction:
    found = _whole(text, options)
    if not found:
        listed, text = text, options.without_listing(text)
        text = _before_recap(text, options)
        found = _corrected(text, options, question) or _read(text, options, question)
        if not found and not listed.startswith(text):
            return Extraction(None, "The reply repeats the options and chooses none.")
    if found and not found.doubt and _may_take_back(text, found, options, question):
        return found._replace(doubt="It may go on to choose another option.")
    if found:
        return found
    is_prose = len(text.split(maxsplit=3)) > 3 or not text.isascii()
    doubt = NOT_ENGLISH if is_foreign(text) else "It may point to one in other words." if is_prose else ""
    return Extraction(None, "The reply does not settle on any option.", doubt=doubt)


def _may_take_back(text: str, found: Extraction, options: Options, question: str | None) -> bool:
    """Whether the reply ends on another option, after a word such as "wait" or in a conclusion."""
    if not found.label or not found.span:
        return False
    end = found.span[1]
    last = [part for part in sentences(text) if part[1] > end][-1:]
    if not last:
        return False
    turn = last[0][0] if last[0][0] >= end and _CONCLUDES.match(text, *last[0]) else second_thought(text, end)
    if turn is None:
        return False
    start, stop = max(turn, last[0][0], last[0][1] - 400), last[0][1]
    labels = [mention.label for mention in _asserted(text, (start, stop), options, question)]
    labels += _LAST_LETTER.findall(text, start, stop)
    return any(label != found.label and label in options.texts for label in labels[-1:])


def _read(text: str, options: Options, question: str | None) -> Extraction | None:
    return (
        _stated(text, options, question)
        or _endorsed(text, options)
        or _leading(text, options, question)
        or _closing(text, options)
        or _found(text, options, question)
        or _mentioned(text, options, question)
    )


def _whole(text: str, options: Options) -> Extraction | None:
    """The reply is nothing but a label, or an option's text."""
    bare = text.strip()
    start = text.index(bare[0])
    letters = bare.strip("()[].*_ ")
    if letters in options.texts:
        label = letters
    elif label := options.equal_to(bare) or "":
        return Extraction(label, f"The reply is the text of option {label}.", (start, start + len(bare)))
    else:
        return None
    start = text.index(label)
    return Extraction(label, f"The reply is the label {label}.", (start, start + len(label)))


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


def _corrected(text: str, options: Options, question: str | None) -> Extraction | None:
    """What follows "No wait," overrules what came before."""
    end = corrected_at(text)
    if not end:
        return None
    rest = " " * end + text[end:].replace(",", " ", text.startswith(",", end))
    if len(text) - end > 60:
        return _stated(rest, options, question)
    return _read(rest, options, question)


def _stated(text: str, options: Options, question: str | None) -> Extraction | None:
    for cue in islice(statements(text), _STATEMENTS_TRIED):
        first = options.label_at(text, cue.end())
        if first and not _begins_other_option(text, first, options):
            if text.startswith("?", first.span[1]) or options.opens_a_list(text, first):
                continue
            return _by_label(
                text, first, options, f"says “{preview(text[cue.start() : _sentence_end(cue)], 60)}”"
            )
        if cue[0].lower() != "answer" and (named := _named_after(cue, options, question)):
            return named
    return None


def _found(text: str, options: Options, question: str | None) -> Extraction | None:
    named = (_named_after(cue, options, question) for cue in islice(findings(text), _STATEMENTS_TRIED))
    return next(filter(None, named), None)


def _named_after(cue: re.Match[str], options: Options, question: str | None) -> Extraction | None:
    """The rest of the sentence names one option, and at once."""
    text = cue.string
    named = _asserted(text, (cue.end(), _sentence_end(cue)), options, question)
    if len({mention.label for mention in named}) != 1 or len(text[cue.end() : named[0].span[0]].split()) > 4:
        return None
    return _by_mention(text, named[0], "gives as its answer")


def _sentence_end(cue: re.Match[str]) -> int:
    rest = _REST_OF_SENTENCE.match(cue.string, cue.end())
    return rest.end() if rest else cue.end()


def _endorsed(text: str, options: Options) -> Extraction | None:
    """ "C is correct", where no other option gets the same praise."""
    praised = []
    for praise in islice(_ENDORSED.finditer(text), _STATEMENTS_TRIED):
        start = max(0, praise.start() - 300)
        subject = text[start : praise.start()]
        named = options.in_text(text, (start, praise.start()))[-1:]
        if named and not text[named[0].span[1] : praise.start()].strip(")*\"'."):
            praised.append(named[0])
        elif (label := re.search(r"\b([A-Z]{1,2})[)*\]]{0,3}$", subject)) and label[1] in options.texts:
            praised.append(Mention(label[1], (start + label.start(1), start + label.end(1))))
    praised = [m for m in praised if not ruled_out(text, m.span) and not alternative(text, m.span)]
    if len({mention.label for mention in praised}) != 1:
        return None
    return _by_mention(text, praised[-1], "calls correct")


def _leading(text: str, options: Options, question: str | None) -> Extraction | None:
    first = options.label_at(text, len(text) - len(text.lstrip()))
    if not first or first.label not in options.texts or _begins_other_option(text, first, options):
        return None
    line = text[first.span[1] : first.span[1] + 400].split("\n")[0]
    if options.opens_a_list(text, first) or line.startswith("?") or ruled_out(text, first.span, question):
        return None
    own_text = [
        m
        for m in options.in_text(text, (first.span[1], first.span[1] + len(line)))[:1]
        if m.label == first.label
    ]
    if own_text and ruled_out(text, own_text[0].span, question):
        return None
    found = _by_label(text, first, options, f"opens with {first.label}")
    is_subject = not own_text and re.match(r" (?!because|since)[a-z]", line)
    others = set(re.findall(r"\b[A-Z]\b", line)) & options.texts.keys() - {first.label}
    return (
        found._replace(doubt="It may only be going through the options.") if is_subject and others else found
    )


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


def _mentioned(text: str, options: Options, question: str | None) -> Extraction | None:
    """One option is named, and not ruled out: in a short reply, in the conclusion, or in the opening."""
    parts = list(sentences(text))
    if not parts:
        return None
    first, last = parts[0], parts[-1]
    for opening in options.in_text(text, (first[0], min(first[1], first[0] + 400)))[:1]:
        if text.startswith(". ", opening.span[1]):  # the stop in "Type I. It is" follows no initial
            first = first[0], opening.span[1] + 1
    places = [(first[0], last[1])] if len(parts) <= _SHORT_REPLY and len(text.strip()) <= 600 else []
    concludes = _CONCLUDES.match(text, *last) or _ENDS_ON_LABEL.search(text, *last)
    if concludes and text[: last[1]].rstrip()[-1] in ".!)*":
        places.append(last)
    several = None
    for place in [*places, first]:
        named = _asserted(text, place, options, question)
        labels = sorted({mention.label for mention in named})
        if len(labels) > 1:
            several = Extraction(
                None,
                f"The reply names {_listed(labels)} and does not choose.",
                named[0].span,
                "It may favour one of them.",
            )
        elif labels and (place in places or _at_an_edge(text, named[0].span, first)):
            if several and hedged(text, named[0].span):
                break
            found = _by_mention(text, named[0], "names only" if several is None else "settles on")
            in_passing = several or hedged(text, named[0].span) or len(parts) > _SHORT_REPLY
            doubt = (
                NOT_ENGLISH if is_foreign(text) else "It never announces its choice." if in_passing else ""
            )
            return found._replace(doubt=doubt)
    return several


def _asserted(text: str, span: Span, options: Options, question: str | None) -> list[Mention]:
    by_text = options.in_text(text, span)
    covered = {position for mention in by_text for position in range(*mention.span)}
    by_label = [mention for mention in options.marked(text, span) if mention.span[0] not in covered]
    mentions = sorted(by_text + by_label, key=lambda mention: mention.span)
    excluded = {mention.label for mention in mentions if ruled_out(text, mention.span, question)}
    return [mention for mention in mentions if mention.label not in excluded]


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


def _at_an_edge(text: str, span: Span, sentence: Span) -> bool:
    """Whether the mention is all of the sentence, or what it ends on: "The metal is copper."."""
    before, after = text[sentence[0] : span[0]], text[span[1] : sentence[1]]
    is_complement = not before.strip(" *") or re.search(
        r"\b(?:is|are|was|be)(?: an?| the)?[ :*(]+$", before[-20:]
    )
    return bool(is_complement) and not after.strip(" .!*)\n")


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


def _listed(labels: list[str]) -> str:
    return f"{', '.join(labels[:-1])} and {labels[-1]}"
