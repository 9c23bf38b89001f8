"""A question's options: their labels, which one an answer names, and how a text lists them."""

import re
from collections.abc import Sequence
from functools import cache

from leaderboard.text import normalise

_MARKED_LABEL = re.compile(r"\(?([a-z]{1,2})(?:\)\.?|[.:])(?: (.+))?")  # in normalised text
_LETTERED = re.compile(r"^[ \t]*\(?([A-Z])(?:\)\.?|[.:])[ \t]+", re.MULTILINE)
_BULLETED = re.compile(r"\n(?:options|choices):((?:\n- .*)+)\s*$", re.IGNORECASE)
_HEADING = re.compile(r"\s*\b(?:options|(?:answer )?choices)\s*:\s*$", re.IGNORECASE)


@cache
def option_label(index: int) -> str:
    """A, B, ..., Z, AA, AB, ..."""
    rest, last = divmod(index, 26)
    return (option_label(rest - 1) if rest else "") + chr(ord("A") + last)


def option_index(answer: str | None, choices: Sequence[str] | None) -> int | None:
    """The option that an answer names: as `B`, `Oslo`, `(b)` or `B. Oslo`, tried in that order."""
    if answer is None or not choices:
        return None
    labels = list(map(option_label, range(len(choices))))
    for names in (labels, choices):
        if (exact := answer if answer in names else answer.strip()) in names:
            return names.index(exact)
    folded, texts, labels = normalise(answer), list(map(normalise, choices)), list(map(str.lower, labels))
    for names in (texts, labels):
        if folded in names:
            return names.index(folded)
    if (marked := _MARKED_LABEL.fullmatch(folded)) and marked[1] in labels:
        index = labels.index(marked[1])
        return index if marked[2] in (None, texts[index]) else None
    return None


def option_text(answer: str, choices: Sequence[str] | None) -> str:
    """The text that an answer stands for: answers are compared across runs by text, not by label."""
    index = option_index(answer, choices)
    return answer if index is None or choices is None else choices[index]


def as_label(answer: str, choices: Sequence[str] | None) -> str:
    """The label of the option that an answer names, or else the answer itself."""
    index = option_index(answer, choices)
    return answer if index is None else option_label(index)


def lettered(choices: Sequence[str]) -> str:
    """The options as a prompt lists them: `A. Rome`, a line each."""
    return "\n".join(f"{option_label(index)}. {choice}" for index, choice in enumerate(choices))


def are_labels(options: Sequence[str]) -> bool:
    """Whether the options are only `A`, `B`, ..., standing for texts that are given elsewhere."""
    return all(option.strip(" \n\t().:").upper() == option_label(n) for n, option in enumerate(options))


def split_options(text: str) -> tuple[str, list[str]]:
    """The stem, and the options listed under it as A, B, ... or as bullets. Of several lists, the last."""
    if "\n" not in text:
        return text, []
    if bullets := _BULLETED.search(text):
        return text[: bullets.start()], [option.strip() for option in bullets[1].split("\n- ")[1:]]
    marks = list(_LETTERED.finditer(text))
    marks = marks[max((n for n, mark in enumerate(marks) if mark[1] == "A"), default=len(marks)) :]
    if not marks or not are_labels([mark[1] for mark in marks]):
        return text, []
    stem = text[: marks[0].start()].rstrip()
    heading = _HEADING.search(stem, max(0, len(stem) - 30))
    if len(marks) < 2 and not heading:
        return text, []
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    *options, last = (text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True))
    # An instruction may follow the list. Where the other options are one line each, so is the last,
    # unless its next line is indented or goes on in lower case.
    end = r"\n\n|\nAnswer\b" if any("\n" in option for option in options) else r"\n(?![ \ta-z])"
    return stem[: heading.start()] if heading else stem, [*options, re.split(end, last)[0].strip()]
