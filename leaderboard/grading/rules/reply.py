"""The part of a reply that answers the question. What is hidden is blanked, so spans still fit the reply."""

import re
from collections.abc import Iterator

from leaderboard.text.reasoning import Span, without_reasoning

_NEXT_QUESTION = re.compile(
    r"^[ \t#*]{0,8}(?:(?:(?:Next|New) [Qq]uestion|Question|QUESTION|Problem|Exercise)(?: ?\d{1,4})?\**[ ]?:"
    r"|Q\d{0,4}[:.](?=[^\n]{0,600}(?:\?|\n(?:A|Options|Answer):))|(?:User|Human|USER):"
    r"|The following are multiple.choice questions)"
    r"|(?<=[.)] )Question:|<\|(?:im_end|im_start|endoftext|eot_id|end_of_text)\|>",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<![\s.(][A-Z])(?<!^[A-Z])[.!?](?=[\s*\"”]|$)|[\n。！？]")
_LONGEST_PREAMBLE = 1000
_CONTENT = re.compile(r"[^\W_]")


def answering_part(reply: str, question: str | None = None) -> str:
    """The reply without its reasoning, its echo of the question, or a next question that it invents."""
    text = without_reasoning(reply)
    first = _CONTENT.search(text)
    if first is None:
        return text
    asked = (question or "").strip()
    echo = text.find(asked) if len(asked.split(maxsplit=3)) > 3 else -1
    for marker in _NEXT_QUESTION.finditer(text):
        restates = _is_preamble(text[: min(marker.start(), _LONGEST_PREAMBLE)], 0 <= echo - marker.end() <= 4)
        if marker.start() > first.start() and not (restates and marker.start() < _LONGEST_PREAMBLE):
            text = text[: marker.start()]
            break
    return text.replace(asked, " " * len(asked)) if echo >= 0 else text


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for end in [*(mark.end() for mark in _SENTENCE_END.finditer(text)), len(text)]:
        if _CONTENT.search(text, start, end):
            yield start, end
        start = end


def _is_preamble(text: str, echo_follows: bool) -> bool:
    """Whether text such as "Let me restate it." comes before the question, and not yet an answer."""
    if "answer is" in text or not (echo_follows or text.rstrip().endswith(":")):
        return False
    return bool(re.match(r"\W*(?:let|sure|ok|here|first|we|i)\b", text, re.I))
