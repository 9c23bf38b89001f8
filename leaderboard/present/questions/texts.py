"""Texts and prompts, character for character. A very long one is cut, and its rest is sent on request."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import repeat

from leaderboard.present.markup import Markup, Part, foldout, literal, muted, offer, tag
from leaderboard.present.questions.sharing import SHORT, once
from leaderboard.present.urls import Urls
from leaderboard.records import Message
from leaderboard.text.cutting import whole_words
from leaderboard.text.differences import Spans

Turns = tuple[tuple[str, str], ...]  # each one's title and text
Sent = str | Turns | None  # a prompt, in a form that `once` can look up

LONG_TEXT = 20_000  # characters
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_LINE, _LINES_IN_VIEW, _LINES_BEFORE = 70, 16, 6  # a reply's box holds about 70 characters by 19 lines


def as_sent(prompt: str | list[Message] | None) -> Sent:
    if not isinstance(prompt, list):
        return prompt
    return tuple([(str(turn.get("role") or ""), as_text(turn.get("content"))) for turn in prompt])


def as_text(content: object) -> str:
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def texts_of(prompt: Sent) -> list[str]:
    return [prompt] if isinstance(prompt, str) else [text for _, text in prompt or ()]


def prompt_box(urls: Urls, prompt: Sent) -> Markup:
    """A prompt, with a chat's turns in one box."""
    if prompt is None:
        return muted("Not recorded.")
    return once(urls, block if isinstance(prompt, str) else terms, prompt)


def marked_prompt(urls: Urls, prompt: str | Turns, marks: Sequence[Spans]) -> Part:
    """A prompt with a box for each turn, so that the ranges which `marks` has for each are in view."""
    turns = [("", prompt)] if isinstance(prompt, str) else prompt
    return [
        [tag("div", "role", role) if role else None, marked(urls, text, spans)]
        for (role, text), spans in zip(turns, marks or repeat(()), strict=False)
    ]


def terms(urls: Urls, titled: Iterable[tuple[str, str | None]], css: str = "literal") -> Markup:
    """Texts, each beside its title."""
    parts = []
    for title, text in titled:
        if text is None:
            shown = tag("dd", "", muted("not recorded"))
        else:
            shown = tag("dd", "", once(urls, _bare, text) if len(text) > SHORT else text)
            if not text.isascii() and _RIGHT_TO_LEFT.search(text):
                shown.attributes = {"dir": "auto"}
        parts += [tag("dt", "", title), shown]
    return tag("dl", css, *parts)


def marked(urls: Urls, text: str, spans: Spans) -> Markup:
    """A text with some ranges highlighted. A long one opens at the first, with what came before it folded."""
    if not spans or urls.get("whole") == "1" or not (start := _opening(text, spans[0][0])):
        return block(urls, text, spans=spans)
    earlier = foldout(f"The first {start:,} characters", block(urls, text[:start]))
    return earlier + block(urls, text[start:], spans=[(low - start, high - start) for low, high in spans])


def block(urls: Urls, text: str, css: str = "", spans: Spans = ()) -> Markup:
    """A text in a box; or in a block of the class `css`."""
    shown, rest = _start(urls, text)
    made = tag("div", css, shown) if css else literal(shown, [span for span in spans if span[0] < len(shown)])
    return made + rest if rest else made


def _bare(urls: Urls, text: str) -> Markup:
    return tag("", "", *_start(urls, text))


def _start(urls: Urls, text: str) -> tuple[str, Markup | None]:
    """As much of a text as is shown, and what leads to the rest."""
    if len(text) <= LONG_TEXT or urls.get("whole") == "1":
        return text, None
    rest = offer(f"Show all {len(text):,} characters", urls.here(whole=1), "stay")
    said = rest or muted(f"This is its start. The whole text has {len(text):,} characters.")
    return text[: whole_words(text, 0, LONG_TEXT)[1]], tag("p", "", said)


def _opening(text: str, deciding: int) -> int:
    """Where to start, so that this place is in view without scrolling: at a line, or else at a word."""
    lines = text[:deciding].split("\n")
    if deciding >= len(text) or sum(1 + len(line) // _LINE for line in lines) <= _LINES_IN_VIEW:
        return 0
    start = deciding - min(len("\n".join(lines[-_LINES_BEFORE:])), _LINES_BEFORE * _LINE)
    return start if text[start - 1] == "\n" else text.find(" ", start, deciding) + 1 or start
