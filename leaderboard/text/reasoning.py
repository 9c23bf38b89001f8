"""A model's reasoning blocks. What is set aside is blanked, so positions still point into the reply."""

import re

Span = tuple[int, int]

_TAG = r"(?:think|thinking|thought|reasoning|scratchpad)"
_REASONING = re.compile(
    rf"(?P<open><{_TAG}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|</{_TAG}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)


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
