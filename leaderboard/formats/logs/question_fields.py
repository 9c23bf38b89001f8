"""Finding the question and its options, in a task's own fields or in a prompt.

Runs pair by the question's text, so it must come out the same whatever a tool wraps it in.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from leaderboard.formats.logs.values import as_text
from leaderboard.text.options import option_index, option_label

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
_LEAD = re.compile(r"(?:\A|\n\n)(?:Question|Q|Problem): ?")
_CUE = re.compile(r"\s*\n(?:Answer|A|Solution):\s*\Z")
_LONGEST_ANSWER = 200
_LETTER = re.compile(r"\(?([A-Za-z])[).:]?")
_LISTED = re.compile(r"\n[ \t]*\(?([A-Z])(?:\)\.?|[.:]) +")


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


def bare_question(text: str) -> tuple[str, list[str]]:
    """A prompt's last question without its labels, and the lettered options under it."""
    text = _CUE.sub("", text).strip()
    leads = list(_LEAD.finditer(text))
    if len(leads) > 1 or (leads and not leads[0].start()):
        text = text[leads[-1].end() :]
    marks = list(_LISTED.finditer(text))
    marks = marks[max((n for n, mark in enumerate(marks) if mark[1] == "A"), default=len(marks)) :]
    if len(marks) < 2 or [mark[1] for mark in marks] != [option_label(n) for n in range(len(marks))]:
        return text, []
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    options = [text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]
    options[-1] = options[-1].partition("\n\n")[0]
    return text[: marks[0].start()].strip(), options


def solved_before(text: str) -> int:
    """How many labelled questions come before a prompt's last."""
    return max(len(_LEAD.findall(text)) - 1, 0)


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


def are_labels(options: Sequence[str]) -> bool:
    """Whether the options are only `A`, `B`, ..., standing for texts in the prompt."""
    found = [_LETTER.fullmatch(option.strip()) for option in options]
    return [match and match[1].upper() for match in found] == [option_label(n) for n in range(len(options))]


def as_label(answer: str, choices: Sequence[str] | None) -> str:
    """The label of the option that an answer names, as `(b)` or by its text; else the answer itself."""
    letter = _LETTER.fullmatch(answer.strip())
    found = option_index(answer.strip(), choices)
    if found is None and letter:
        found = option_index(letter[1], choices)
    return answer if found is None else option_label(found)


def as_extracted(answer: Any, choices: Sequence[str] | None) -> str | None:
    """What a tool read from a reply. Some store all of a long reply there, which is left out."""
    text = (as_text(answer) or "").strip()
    return as_label(text, choices) if 0 < len(text) <= _LONGEST_ANSWER or text in (choices or ()) else None
