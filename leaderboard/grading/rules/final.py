"""Where a reply sets its final answer apart: in a JSON field, in answer tags, or in a box."""

import json
import re
from typing import Literal, NamedTuple

from leaderboard.text.reasoning import Span

_KEY = re.compile(
    r"""(?:["'](?:(?:final|correct)[_ ]?)?answer\\?["']|[{,]\s{0,20}(?:final_?)?answer(?=: ?["']))\s{0,9}:\s{0,20}""",
    re.I,
)
# Models leave quotes unescaped, so a string ends at the quote after which the object goes on or stops.
_STRING = re.compile(
    r"""\\?(["'])(?P<value>(?:\\.|[^\\]){0,5000}?)\\?\1
        (?=\s*(?:,\s*(?:["']\w[\w ]*["']\s*:|\})|,?\s*\}[\s\]}]*?(?:\n|```|$|\w)|,?[ \t]*(?:\n|```|$)))""",
    re.VERBOSE | re.DOTALL,
)
_NEXT_KEY = re.compile(r""",\s*["']\w[\w ]*["']\s*:|\n""")
_LATEX_ESCAPE = re.compile(r"(?<!\\)\\(?:[fb][a-z]{2}|t(?:imes|ext|heta|an|frac)|r(?:ight|ho)|n(?:eq|abla))")
_PLACEHOLDER = re.compile(r"_{3,}|\.{3}|<[\w ]*answer[\w ]*>|(?:your )?(?:final )?answer(?: here)?", re.I)
_TAGGED = re.compile(
    r"<(?:\w+:)?(?:final_?)?answer>((?:(?!<answer>).){0,2000}?)</|\[ANSWER\](.{0,2000}?)\[/ANSWER\]"
    r"|<\|begin_of_box\|>(.{0,2000}?)<\|end_of_box",
    re.I | re.DOTALL,
)
_BOX = re.compile(r"\\(?:boxed|fbox)(?: ?(?P<brace>\{)| (?P<bare>[^\s$]+))")
_BETWEEN_BOXES = re.compile(r"(?:[\s,;$]|\\[()\[\]]|\\q?quad|\\text\{[ a-z]*\}|\b(?:and|or)\b|\w ?=){0,20}")
_BRACKET = re.compile(r"\\.|[{}\[\]()]")
_LONGEST = 5000


# How the answer is set apart. In `prose` and `working` it is not, and is somewhere within the text.
Place = Literal["field", "tags", "box", "statement", "prose", "working"]


class Final(NamedTuple):
    text: str  # with JSON's escapes undone, and several boxes joined by commas
    span: Span
    place: Place

    @property
    def is_marked(self) -> bool:
        return self.place in ("field", "tags", "box")


def marked_answer(text: str) -> Final | None:
    """The last answer field, else the last box. A field outranks the boxes of the working that it sums up."""
    return _field(text) or max(
        filter(None, (_boxes(text), _tagged(text))), key=lambda final: final.span[0], default=None
    )


def _field(text: str) -> Final | None:
    keys = list(_KEY.finditer(text))[-20:]
    for key in sorted(keys, key=lambda found: (_depth(text, found.end()), -found.end())):
        if string := _STRING.match(text, key.end()):
            value, span = _unescaped(string["value"]), string.span("value")
        elif text.startswith(('"', "'"), key.end()):
            continue  # it was cut off
        else:
            span = key.end(), _end_of_value(text, key.end())
            value = text[slice(*span)].strip()
        if not _PLACEHOLDER.fullmatch(value) and (value or string):
            return Final(value, span if value else (span[0] - 1, span[1] + 1), "field")
    return None


def _depth(text: str, position: int) -> int:
    """How many objects close after this place. The answer of a step lies deeper than that of the whole."""
    return max(1, text.count("}", position) - text.count("{", position))


def _unescaped(value: str) -> str:
    """In `"\\frac12"` the model meant LaTeX, not a form feed."""
    if not _LATEX_ESCAPE.search(value):
        try:
            return str(json.loads(f'"{value}"', strict=False))
        except ValueError:
            pass
    return re.sub(r'\\(\\(?=[A-Za-z{}()])|")', r"\1", value)


def _end_of_value(text: str, start: int) -> int:
    if text.startswith(("[", "{", "("), start) and (end := _closing(text, start, "[{(", "]})")):
        return end
    following = _NEXT_KEY.search(text, start, start + _LONGEST)
    value = text[start : following.start() if following else start + _LONGEST].rstrip("`, ")
    return start + len(value.removesuffix("}").rstrip() if value.count("}") > value.count("{") else value)


def _tagged(text: str) -> Final | None:
    for found in reversed(list(_TAGGED.finditer(text)) if "<" in text or "[/" in text else []):
        value = found[found.lastindex or 0].strip()
        if value and not _PLACEHOLDER.fullmatch(value):
            start = text.index(value, found.start(found.lastindex or 0))
            return Final(value, (start, start + len(value)), "tags")
    return None


def _boxes(text: str) -> Final | None:
    """The last box, with those that stand right before it: `\\boxed{1} and \\boxed{2}` is one answer."""
    spans: list[Span] = []
    following = None
    for box in reversed(list(_BOX.finditer(text))[-20:]):
        end = _closing(text, box.start("brace"), "{", "}") if box["brace"] else box.end()
        span = (box.end(), end - 1) if box["brace"] else box.span("bare")
        value = text[slice(*span)].strip() if end else ""
        if not value or _PLACEHOLDER.fullmatch(value):
            continue
        if following is not None and not _BETWEEN_BOXES.fullmatch(text[end:following]):
            break
        spans.insert(0, span)
        following = box.start()
    if not spans:
        return None
    values = dict.fromkeys(text[slice(*span)].strip() for span in spans)
    return Final(", ".join(values), (spans[0][0], spans[-1][1]) if len(values) > 1 else spans[-1], "box")


def _closing(text: str, start: int, opening: str, closing: str) -> int:
    """Where the bracket at `start` is closed, or 0."""
    depth = 0
    for mark in _BRACKET.finditer(text, start, start + _LONGEST):
        depth += (mark[0] in opening) - (mark[0] in closing)
        if not depth:
            return mark.end()
    return 0
