"""The part of a reply that answers the question. What is hidden is blanked, so spans still fit the reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from leaderboard.grading.rules.statements import last_statement
from leaderboard.text.reasoning import Span, blank, without_reasoning

_NEXT_QUESTION = re.compile(
    r"^[ \t#*]{0,8}(?:(?:(?:Next|New) [Qq]uestion|Question|QUESTION|Problem|Exercise)(?: ?\d{1,4})?\**[ ]?:"
    r"|Q\d{0,4}[:.](?=[^\n]{0,600}(?:\?|\n(?:A|Options|Answer):))|(?:User|Human|USER):"
    r"|The following are multiple.choice questions)"
    r"|(?<=[.)] )Question:|<\|(?:im_end|im_start|endoftext|eot_id|end_of_text)\|>",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(
    r"(?<![\s.(][A-Z])(?<!^[A-Z])(?<!\b(?:Dr|Mr|Ms|St|Jr|vs))(?<!\bMrs)[.!?](?=[\s*\"”]|$)|[\n。！？]"
)
_TURN_WORDS = "Q,Next q,New q,Problem,Exercise,User:,USER:,Human:,The following are,<|"
_WRAPPER = re.compile(r"<\|(?!\w+_of_box)\w{1,30}\|>|</?(?:response|output|solution|final|result)>|</s>")
_AFTER_ALL = re.compile(r"\b(?:but|however|though|although|yet|guess|think|believe)\b", re.IGNORECASE)
_LIST_NUMBER = re.compile(
    r"^[ \t#*]{0,8}(?:Step \d{1,3}[.):]|\d{1,2}[.):](?= +\S))|(?<![\s(\[=,])\[\^?\d{1,2}\^?\](?=[\[.])|\[\^\d{1,2}\^\]",
    re.MULTILINE,
)
_UNABLE = (
    r"(?: (?:really |simply |also )?(?:can ?not|can['’]t|could ?n[o'’]t|will not|won['’]t)"
    r"|(?: am|['’]m) (?:unable|not able|not allowed|not going) to)(?: \w+ly)?"
)
_REFUSAL = re.compile(
    rf"I(?:{_UNABLE} (?:answer|tell|say|give|provide|confirm|verify|check|determine|help with|assist|comply"
    r"|find|offer|discuss|guess|solve|recall|remember|access|be (?:sure|certain))"
    r"| (?:do not|don['’]t) (?:know|recall|remember|have (?:[\w-]+ ){0,4}?(?:information|data|access|knowledge))"
    r"| have (?:no|zero) (?:[\w-]+ )?(?:information|idea|data|knowledge|access|way)"
    r"| (?:must |have to )?(?:decline|refuse))\b"
)
_CLAUSE_START = re.compile(r"(?s:.*)(?:[.!?]\s|[\n,;:(—]|\b(?:but|though|although|and|so)\b)")
# The refusal runs to the end of its sentence, unless the reply turns round and answers after all.
_CLAUSE_END = re.compile(
    r"[.!?](?=\s|$)|[\n;:—)]| - |$|\b(?:but|however|though|although|yet|except|other than)\b"
    r"|\b(?:my (?:\w+ )?(?:guess|answer)|I(?:['’]d| would|['’]ll| will)? (?:think|guess|believe|say|choose|pick|go))\b"
    r"|, (?:so )?(?:it|the answer)(?: is|['’]s| was)\b"
)
_COURTESY = re.compile(
    r"(?i)\b(?:I['’]m sorry|I am sorry|sorry|I apologi[sz]e|unfortunately|but"
    r"|as an AI[^,.]*|(?:(?:could|can) you|please)[^.?]*)"
)
_ONE_WORD = 8  # characters; too few to hold anything that is set aside
_LONG_REPLY = 12_000  # characters
_PART = 1200
_CONTENT = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class OwnText:
    """What a reply says in answer. Of a very long one, only the parts in which answers stand."""

    text: str
    parts: list[Span]  # of the reply; `text` is these, one after another
    why_empty: str
    declines: bool  # it refuses, and does not go on to answer after all

    def place(self, span: Span | None) -> Span | None:
        """Where a span of `text` is in the reply."""
        if span is None:
            return None
        start = 0
        for first, last in self.parts:
            if span[0] < start + last - first:
                return first + span[0] - start, min(last, first + span[1] - start)
            start += last - first
        return None


def own_text(reply: str, question: str | None = None) -> OwnText:
    """The reply without reasoning, refusals, an echo of the question, or a next question that it invents."""
    if len(reply) <= _ONE_WORD and reply.isalnum():
        return OwnText(reply, [(0, len(reply))], "", False)
    text = _own_turn(without_reasoning(reply), question)
    parts = _deciding_parts(text)
    text = _WRAPPER.sub(lambda found: " " * len(found[0]), "".join(text[slice(*part)] for part in parts))
    refused = _refusals(text)
    declines = bool(refused) and not _AFTER_ALL.search(text, refused[0][1])
    why_empty = "has no answer of its own" if reply.strip() else "is empty"
    return OwnText(
        blank(text, refused), parts, f"The reply {'declines to answer' if refused else why_empty}.", declines
    )


def _refusals(text: str) -> list[Span]:
    """The clauses in which a reply declines to answer. What they mention is not an answer."""
    spans: list[Span] = []
    position = 0
    while found := _REFUSAL.search(text, position):
        earliest = max(position, found.start() - 200)
        before = _CLAUSE_START.match(text, earliest, found.start())
        after = _CLAUSE_END.search(text, found.end())
        position = after.start() if after else len(text)
        spans.append((before.end() if before else earliest, position))
    return spans


def is_only_courtesy(text: str) -> bool:
    """Whether a text has nothing but words such as "I am sorry", which go with a refusal."""
    return not _CONTENT.search(_COURTESY.sub("", text))


def _deciding_parts(text: str) -> list[Span]:
    """A long reply's opening, the surroundings of its last announcement, and its end."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if end - start <= _LONG_REPLY:
        return [(start if start > _PART else 0, len(text) if len(text) - end < _PART else end)]
    parts = [(start, start + _PART // 2)]
    for middle in (last_statement(text), end):
        first, last = max(parts[-1][1], middle - _PART), min(end, middle + _PART)
        first = max(first, text.find("\n", first, first + _PART // 2))
        if middle > start and first < last:
            parts.append((first, last))
    return parts


def _own_turn(text: str, question: str | None) -> str:
    first = _CONTENT.search(text, len(text) - len(text.lstrip()))
    if first is None:
        return text
    asked = (question or "").strip()
    for marker in _next_questions(text):
        before = text[: marker.start()]
        restates = (
            asked and asked[:40] in text[marker.end() : marker.end() + 50] and "answer is" not in before
        )
        if marker.start() > first.start() and not restates and not before.rstrip().endswith(":"):
            text = before
            break
    return text.replace(asked, " " * len(asked)) if len(asked.split(maxsplit=3)) > 3 else text


def _next_questions(text: str) -> Iterator[re.Match[str]]:
    """Searching for the words first is many times quicker than trying the whole pattern everywhere."""
    starts = set()
    for word in _TURN_WORDS.split(","):
        position = -1
        while (position := text.find(word, position + 1)) >= 0:
            starts |= {position, text.rfind("\n", max(0, position - 20), position) + 1}
    return filter(None, (_NEXT_QUESTION.match(text, start) for start in sorted(starts)))


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for end in [*(mark.end() for mark in _SENTENCE_END.finditer(text)), len(text)]:
        if _CONTENT.search(text, start, end):
            yield start, end
        start = end


def list_numbers(text: str) -> list[Span]:
    """Steps' numbers and footnote marks. A list starts at 1, so "4. There are four" opens with its answer."""
    found = list(_LIST_NUMBER.finditer(text))
    opens_with_answer = found and found[0].start() == 0 and re.fullmatch(r" *(?!1\.)\d+\.", found[0][0])
    return [number.span() for number in (found[1:] if opens_with_answer else found)]
