"""Questions that require several options, where only the whole set is right."""

import re
from collections.abc import Sequence

from leaderboard.grading.assessment import Assessment
from leaderboard.grading.rules.final import marked_answer
from leaderboard.grading.rules.options import Mention, Options
from leaderboard.grading.rules.proofs import doubt_about_choice, doubt_about_no_answer
from leaderboard.grading.rules.reply import own_text, sentences
from leaderboard.grading.rules.statements import statements
from leaderboard.text.reasoning import Span

_MARKUP = r"""(?:[\s*_`"'$:：()（）\[\]{}]|\\(?:boxed|text\w{0,2})\b|(?i:options?|choices?|both|only)\b)"""
_SMALL = r"[a-z](?![ ]\w\w(?<!an))"  # before another word than "and", it is the article
_ALONE = r"(?![A-Za-z\d]|['’]\w)"
_JOINT = rf"(?:{_MARKUP}|[,，、;/&+和与及]|\band\b){{1,20}}+"
_FIRST = re.compile(rf"{_MARKUP}{{0,40}}+(?:[-•] )?([A-Z]+|{_SMALL}){_ALONE}")
_NEXT = re.compile(rf"{_JOINT}(?!I [a-z]|A [a-z]{{4}})([A-Z]|{_SMALL}){_ALONE}")
_PLURAL_CUE = re.compile(r"\b(?:correct|right|true) (?:options|choices|ones|statements)\**(?: are\b|:)", re.I)
_LINE = re.compile(r"[\s:*]*(?:[^\n.]|\.(?=\S)|(?<=\b[A-Z])\.(?! (?:Option )?[A-Z](?:,| is| and)))*")
_EXCLUDED = re.compile(r"[)*]* (?:is|are) (?:not|wrong|incorrect|false)\b|[)*]* (?:is|are)n['’]t")
_LISTED = re.compile(r"^[ \t*•-]{0,8}\(?([A-Z])(?:[.):]|[ *]*$)", re.MULTILINE)
_DISMISSAL = re.compile(r"\b(?:not|no|incorrect|wrong|false)\b|n['’]t", re.IGNORECASE)


def match_options(
    reply: str, choices: Sequence[str], required: Sequence[str], question: str | None
) -> Assessment:
    """Grade a reply to a question that requires several options.

    `required` are the labels of the gold answer.
    """
    own, options = own_text(reply, question), Options(choices)
    if not own.text.strip():
        return Assessment(own.why_empty)
    mentions = _chosen(own.text, options)
    if not mentions:
        reason = "The reply declines to answer." if own.declines else "The reply names no options."
        return Assessment(reason, doubt=doubt_about_no_answer(own.text, False))
    chosen = ", ".join(sorted({mention.label for mention in mentions}))
    gold = ", ".join(sorted(required))
    outcome = (
        "That is the gold answer." if chosen == gold else f"The gold answer is all of {gold}, and no other."
    )
    span = mentions[0].span[0], mentions[-1].span[1]
    doubt = doubt_about_choice(own.text, span, chosen.split(", "), options, question or "")
    if re.search(r"\bor\b", own.text[slice(*span)]):
        doubt = "It hesitates between options."
    return Assessment(
        f"The reply chooses {chosen}. {outcome}", chosen == gold, chosen, own.place(span), doubt
    )


def _chosen(text: str, options: Options) -> list[Mention]:
    """The options in the reply's answer."""
    marked = marked_answer(text)
    cues = sorted((cue.end() for cue in (*statements(text), *_PLURAL_CUE.finditer(text))), reverse=True)
    for start in [marked.span[0], *cues[:20]] if marked else cues[:20]:
        line = start, _line_end(text, start)
        labels, named = _labels_at(text, start, options), _named(text, line, options)
        listed = _listed(text, start, options) if "\n" in text[line[0] : line[1]] else []
        if found := max(labels, named if len(labels) < 2 else [], listed, key=_distinct):
            return found
    for start in (0, text.rstrip().rfind("\n") + 1):
        labels = _labels_at(text, start, options)
        if (
            labels
            and re.match(r"[\W_]*?(?:\n|$|\. )", text[labels[-1].span[1] :])
            and (len(labels) > 1 or len(text[start:].split()) == 1)
        ):
            return labels
    last = list(sentences(text))[-1:]
    return _listed(text, 0, options) or _named(
        text, (0, len(text)) if len(text) < 300 or not last else last[0], options
    )


def _distinct(mentions: list[Mention]) -> int:
    return len({mention.label for mention in mentions})


def _line_end(text: str, start: int) -> int:
    line = _LINE.match(text, start)
    return line.end() if line else start


def _labels_at(text: str, start: int, options: Options) -> list[Mention]:
    """ "A, C and D", "(A) (C)" or "ACD"."""
    mentions: list[Mention] = []
    found = _FIRST.match(text, start)
    while found and set(found[1].upper()) <= options.texts.keys() and not _EXCLUDED.match(text, found.end()):
        if found[1] in "AI" and not mentions and re.match(r" (?!and\b)[a-z]{2}", text[found.end() :]):
            break  # the article, or the pronoun
        mentions += [Mention(letter, found.span(1)) for letter in found[1].upper()]
        found = _NEXT.match(text, found.end())
        if found and "\n" in found[0] and text[found.end() : found.end() + 2].strip(" .)\n"):
            break  # an explanation that begins with a label
    return mentions


def _listed(text: str, start: int, options: Options) -> list[Mention]:
    """Options on lines of their own, from `start` to the first line that is none."""
    mentions = []
    for line in re.compile(r"(?m)^[^\n\w]*\w.*").finditer(text, start):
        item = _LISTED.match(text, line.start())
        if not item or item[1] not in options.texts:
            break
        if not _DISMISSAL.search(line[0].replace(options.texts[item[1]], "")):
            mentions.append(Mention(item[1], item.span(1)))
    return mentions


def _named(text: str, span: Span, options: Options) -> list[Mention]:
    """The options that a passage names, by label or by text, before it turns to the wrong ones."""
    turn = re.compile(r"\b(?:because|since|while|whereas|but|not)\b|;").search(text, *span)
    return options.named(text, (span[0], turn.start() if turn else span[1]))
