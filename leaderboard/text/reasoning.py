"""A model's reasoning blocks. What is set aside is blanked, so positions still point into the reply."""

import re
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]

# Any marker that has the shape of a tag: <think>, </seed:think>, <|end_of_thought|>, [THINK], ◁think▷.
_TAGS = (
    ("<", re.compile(r"<[|｜]?(?P<name>/?[A-Za-z][\w:▁-]{0,40})(?: \w+=\"[^\"<>]{0,80}\"){0,3}[|｜]?>")),
    ("[", re.compile(r"\[(?P<name>/?[A-Z][A-Z_]{3,30})\]")),
    ("◁", re.compile(r"◁(?P<name>/?\w{1,30})▷")),
)
_EDGE = re.compile(r"^(?:/|(?:begin|start|end|stop)[_▁-](?:of[_▁-])?)|[_▁-](?:begin|start|end|stop)$")
_ABOUT_THINKING = re.compile("think|thought|reasoning|scratch|monologue|deliberat")
_ABOUT_ANSWERING = re.compile(
    "answer|solution|final|output|respon|result|reply|conclusion|summary|box|grade|verdict"
    "|^(?:[abipu]|em|strong|div|span|h[1-6]|[ou]l|li|code|pre|html|body|table|blockquote)$"
)
_FEWEST_WORDS = 4  # "<city>Oslo</city> is the capital" does not open with reasoning

# How reasoning opens a reply, and how it ends, where the markers are not a pair of tags.
_CHANNELS = [
    (re.compile(opening), re.compile(ending))
    for opening, ending in (
        (
            r"(?:<\|start\|>assistant)?<\|channel\|>analysis",
            r"<\|channel\|>final(?:[^\n]{0,40}?<\|message\|>)?",
        ),
        # The same harmony format, once a server has dropped its special tokens.
        (r"(?:assistant)?analysis(?=[^\s.,:;)a-z]|(?s:.*)assistant ?final)", r"assistant ?final"),
        (r"<\|channel>thought", r"<channel\|>"),
        (r"Thinking\.\.\.(?=\n(?s:.*)\.\.\.done thinking)", r"\.\.\.done thinking\."),
        (r"Here is my thought process:", r"Here is my response:"),
        (r"```think(?:ing)?\n", r"\n```"),
    )
]
_FINAL_CHANNEL = re.compile(r"assistantfinal|<\|channel\|>final<\|message\|>")


class _Tag(NamedTuple):
    start: int
    end: int
    name: str  # the same for a tag that opens a block and the one that closes it
    closes: bool


def blank(text: str, spans: list[Span]) -> str:
    """The text with spaces in place of `spans`, which are in order."""
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*parts, text[position:]])


def without_reasoning(text: str) -> str:
    """Blank reasoning blocks, including one that is never closed and one that the prompt opened."""
    if end := _end_of_channel(text):
        text = blank(text, [(0, end)])
    if tags := sorted(_tags(text)):
        text = blank(text, list(_thinking_blocks(tags, len(text))))
        text = _without_opening_blocks(text, [tag for tag in tags if not _ABOUT_THINKING.search(tag.name)])
    return text


def _end_of_channel(text: str) -> int:
    start = len(text) - len(text.lstrip())
    for opening, ending in _CHANNELS:
        if opened := opening.match(text, start):
            ended = ending.search(text, opened.end())
            return ended.end() if ended else len(text)
    final = _FINAL_CHANNEL.search(text) if "assistantfinal" in text or "<|channel|>" in text else None
    return final.end() if final else 0


def _tags(text: str) -> Iterator[_Tag]:
    for first, pattern in _TAGS:
        for found in pattern.finditer(text) if first in text else ():
            name = found["name"].lower()
            edge = "".join(_EDGE.findall(name))
            yield _Tag(*found.span(), _EDGE.sub("", name), any(mark in edge for mark in ("/", "end", "stop")))


def _thinking_blocks(tags: list[_Tag], length: int) -> Iterator[Span]:
    opened, position = None, 0
    for tag in tags:
        if not _ABOUT_THINKING.search(tag.name):
            continue
        if tag.closes:
            yield position if opened is None else opened, tag.end
            opened, position = None, tag.end
        elif opened is None:
            opened = tag.start
    if opened is not None:
        yield opened, length


def _without_opening_blocks(text: str, tags: list[_Tag]) -> str:
    """Whatever its name, a block of prose that opens a reply and has more after it is preparation."""
    start = len(text) - len(text.lstrip())
    position, opened = start, None
    for tag in (tag for tag in tags if tag.start >= start):
        if opened is None:
            if tag.closes or text[position : tag.start].strip() or _ABOUT_ANSWERING.search(tag.name):
                break
            opened = tag
        elif tag.closes and tag.name == opened.name:
            is_prose = len(text[opened.end : tag.start].split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS
            if not is_prose or not text[tag.end :].strip():
                break
            position, opened = tag.end, None
    return blank(text, [(start, position)])
