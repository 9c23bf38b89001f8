"""Finding the question and its options, in a task's own fields.

Runs pair by the question's text, so it must come out the same whatever a tool wraps it in.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from leaderboard.formats.coerce import as_text
from leaderboard.text.options import as_label

_QUESTION_FIELDS = (
    "question",
    "question_stem",
    "problem",
    "query",
    "goal",
    "input",
    "inputs",
    "prompt",
    "sentence",
)
_CONTEXT_FIELDS = ("passage", "context", "article", "story", "support", "narrative", "paragraph", "premise")
_ANSWER_FIELD = re.compile(
    r"answer|target|label|gold|expected|solution|option|choice|ending|subject|category|^[a-z]$"
)
_NUMBERED_FIELD = re.compile(r"(?:(option|choice|answer|ending|sol|op)_?)?([a-j]|\d)", re.IGNORECASE)
_LONGEST_ANSWER = 200


def question_in(fields: Mapping[str, Any], prompt: str) -> str | None:
    """The field named as the question, after any passage shown with it; else those that the prompt shows."""
    texts = {
        name.lower(): value.strip()
        for name, value in fields.items()
        if isinstance(value, str) and value.strip()
    }
    named = [texts[name] for name in _QUESTION_FIELDS if name in texts]
    if named:
        asked = next((text for text in named if text in prompt), named[0])
        shown = [texts[name] for name in _CONTEXT_FIELDS if name in texts and texts[name] in prompt]
        return "\n".join([*(text for text in shown if text not in asked), asked])
    shown = [
        text
        for name, text in texts.items()
        if " " in text and text in prompt and not _ANSWER_FIELD.search(name)
    ]
    shown = list(dict.fromkeys(shown))
    return (
        "\n".join(text for text in shown if not any(text != other and text in other for other in shown))
        or None
    )


def option_lists(fields: Mapping[str, Any]) -> Iterator[list[str]]:
    """Whatever in a task's fields could be its options, likeliest first."""
    numbered: dict[str, list[str]] = {}
    for name, value in sorted(
        fields.items(), key=lambda field: not re.search("choice|option", field[0].lower())
    ):
        if found := _NUMBERED_FIELD.fullmatch(name):
            if isinstance(value, str | int | float):
                numbered.setdefault(found[1] or "", []).append(str(value).strip())
        elif re.search("choice|option|ending|candidate|mc1", name.lower()):
            if isinstance(value, dict):
                value = value.get("text") or value.get("choices") or list(value.values())
            elif isinstance(value, str):
                value = re.split(r"(?:^|\s,\s|\n)\(?[A-Za-z] ?[).] ", value)[1:]
            if isinstance(value, list) and len(value) > 1:
                yield [
                    (as_text(item.get("text") if isinstance(item, dict) else item) or "").strip()
                    for item in value
                ]
    yield from (options for options in numbered.values() if len(options) > 1)


def as_extracted(answer: Any, choices: Sequence[str] | None) -> str | None:
    """What a tool read from a reply. Some store all of a long reply there, which is left out."""
    text = (as_text(answer) or "").strip()
    return as_label(text, choices) if 0 < len(text) <= _LONGEST_ANSWER or text in (choices or ()) else None
