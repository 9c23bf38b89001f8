"""The part of a reply that answers the question. What is hidden is blanked, so spans still fit the reply."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_TAG = r"(?:think|thinking|thought|reasoning|scratchpad)"
_REASONING = re.compile(
    rf"(?P<open><{_TAG}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|</{_TAG}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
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


def blank(text: str, spans: list[Span]) -> str:
    """The text with spaces in place of `spans`, which are in order."""
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*parts, text[position:]])


def without_reasoning(reply: str) -> str:
    """Blank reasoning blocks, including one that is never closed and one that the prompt opened."""
    spans: list[Span] = []
    opened = None
    for tag in _REASONING.finditer(reply):
        if not tag["open"]:
            start = opened if opened is not None else spans[-1][1] if spans else 0
            spans.append((start, tag.end()))
            opened = None
        elif opened is None:
            opened = tag.start()
    if opened is not None:
        spans.append((opened, len(reply)))
    return blank(reply, spans)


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
