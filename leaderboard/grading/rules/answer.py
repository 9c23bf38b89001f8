"""What an open reply answered. It is read without the gold answer, so every report reads it alike."""

import re
from itertools import islice
from typing import NamedTuple

from leaderboard.grading.rules.final import Final, Place, marked_answer
from leaderboard.grading.rules.reply import list_numbers, sentences
from leaderboard.grading.rules.statements import concludes, corrected_at, statements
from leaderboard.text.reasoning import Span, blank

_STATED = re.compile(
    r"[\s:*]{0,40}(?P<it>```\w*\n[^`]{1,2000}```|\$\$[^$]{1,500}\$\$|\\\[(?s:.){1,500}?\\\]"
    r"""|(?:'[^'\n]*'(?!\w)|"[^"\n]*"|[^\n.。]|\.(?=[^\s*])|(?<=\s[A-Z])\.|(?<=\b[DMS][rt])\.){1,1000})"""
)
# "The answer is based on ..." speaks of the answer, and gives none.
_REMARK = re.compile(
    r"(?:\w+ly |therefore |not |quite )?(?:based on|subject to|dependent on|up for|likely to|as follows|consistent"
    r"|(?:clear|simple|obvious|straightforward|complex|complicated|correct|accurate)(?:$|[,:;]| and | but ))"
)
_AFTERWORD = re.compile(
    r"\W*(?:(?:(?:to|let(?:'s| us| me)|we can) )?(?:double.)?(?:check|verif|confirm)|note\b|indeed"
    r"|(?:this is|that is|that's) because|let me know|I hope|feel free|if you)",
    re.IGNORECASE,
)
_CALCULATES = re.compile(
    r"[\w)}] ?= ?[-\w$\\(]|\bstep[ -](?:\d|by)|\blet(?:'s| me| us)\b(?! know)|\bwait[,.!]", re.IGNORECASE
)
_OPENING = re.compile(
    r"\s*(?!```|Sure|O[kK])(\w\S*?(?: [A-Z]\w+)?|\S*\d\S*?)(?:[.!] +[A-Z]|\.?(?<!:)[ \t]*\n)"
)
_ENDED = re.compile(r"""(?:[.!。！]["'”*)]*|\*\*|\S\$|\\[\])]|`|\n\d+)\s*$""")
_OPEN_OBJECT = re.compile(r'\s*(?:```\w*\s*)?\{\s*"')
_STATEMENTS_TRIED = 20
_LONG = 600  # characters; a shorter reply may simply lack its full stop
SHORT_REPLY = 12  # words


class Reading(NamedTuple):
    """An open reply, read for its answer."""

    text: str  # its own text
    final: Final
    question: str

    @property
    def answer_in_place(self) -> str:
        """The final answer alone, with spaces before it so that spans still fit the reply."""
        return " " * self.final.span[0] + self.text[slice(*self.final.span)]


def read_reply(text: str, question: str, cut_off: bool) -> Reading | None:
    """Find the part of a reply's own text that is its answer. None if it stops before it reaches one."""
    final = marked_answer(text)
    if final is None:
        text = blank(text, [span for span in list_numbers(text) if text[span[1] :].strip()])
        final = _announced(text, None) or _unannounced(text, question, cut_off)
    elif final.place == "box":
        final = _announced(text, final) or final
    return final and Reading(text, final, question)


def _announced(text: str, box: Final | None) -> Final | None:
    """What follows the last "The answer is" or "No wait,", if that comes after the last box."""
    corrected = corrected_at(text)
    after = max(corrected, box.span[1] if box else 0)
    for cue in islice(statements(text), _STATEMENTS_TRIED):
        stated = _STATED.match(text, cue.end())
        if cue.start() < after or not stated or cue[0].startswith("\\"):
            continue
        answer = stated["it"].rstrip(" *")
        was_cut_off = answer.startswith('"') and answer.count('"') == 1
        if not answer or answer.endswith(("?", ":")) or _REMARK.match(answer) or was_cut_off:
            continue
        is_long = len(answer.split()) > SHORT_REPLY
        if box and (is_long or not re.search(r"[\d\\]", answer)):
            continue
        if is_long and cue[0].rstrip().endswith((":", "r")):  # a heading
            return _part(text, (stated.start("it"), len(text)), "prose")
        return _part(text, (stated.start("it"), stated.start("it") + len(answer)), "statement")
    if corrected and corrected == after and 0 < len(text[corrected:].strip(" \n,.")) < 200:
        return _part(text, (corrected + text.startswith(",", corrected), len(text)), "prose")
    return None


def _unannounced(text: str, question: str, cut_off: bool) -> Final | None:
    parts = main_sentences(text)
    is_working = _shows_working(text, question, len(parts))
    is_unfinished = has_stopped(text, cut_off and is_working) or (
        is_working and len(text.strip()) > _LONG and not _ENDED.search(text.rstrip()[-20:])
    )
    has_conclusion = len(parts) > 1 and concludes(text, parts[-1]) and not is_unfinished
    opening = _OPENING.match(text)
    if opening and not has_conclusion and (is_unfinished or re.search(r"\d", opening[1])):
        return _part(text, opening.span(1), "statement")
    if is_unfinished:
        return None
    if is_working and has_conclusion:
        return _part(text, parts[-1], "prose")
    end = parts[-1][1] if is_working and parts else len(text)
    return _part(text, (0, end), "working" if is_working and len(parts) > 1 else "prose")


def main_sentences(text: str) -> list[Span]:
    """The sentences, without closing ones that only check the answer or take leave."""
    parts = list(sentences(text))
    while len(parts) > 1 and _AFTERWORD.match(text, *parts[-1]):
        parts.pop()
    return parts


def has_stopped(text: str, cut_off: bool) -> bool:
    """Whether the reply plainly has no end: it was cut off, it loops, or it leaves its JSON open."""
    body = text.strip()
    is_looping = len(body) > _LONG and body.count(body[-80:]) > 2
    return cut_off or is_looping or bool(_OPEN_OBJECT.match(body) and not body.rstrip("`\n ").endswith("}"))


def _shows_working(text: str, question: str, length: int) -> bool:
    """Whether the reply works its answer out, and so mentions many values on its way. `length` is in sentences."""
    is_a_sum = len(re.findall(r"(?<![\w.,])(?!(?:1[5-9]|20)\d\d\b)\d+", question)) > 1
    return (is_a_sum and length > 1) or bool(_CALCULATES.search(re.sub(r"https?://\S+", "", text)))


def _part(text: str, span: Span, place: Place) -> Final:
    start = span[1] - len(text[slice(*span)].lstrip())
    said = text[start : span[1]].rstrip()
    said = said.removesuffix(".") or said
    return Final(said, (start, start + len(said)), place)
