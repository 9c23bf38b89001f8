"""A question's options: their labels, which one an answer names, and how a text lists them."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from leaderboard.records import Response
from leaderboard.text import normalise

_MARKED_LABEL = re.compile(r"\(?([a-z]{1,2})(?:\)\.?|[.:])(?: (.+))?")  # in normalised text
_LETTERED = re.compile(r"^[ \t]*\(?([A-Z])(?:\)\.?|[.:])[ \t]+", re.MULTILINE)
_BULLETED = re.compile(r"\n(?:options|choices):((?:\n- .*)+)\s*$", re.IGNORECASE)
_HEADING = re.compile(r"\s*\b(?:options|(?:answer )?choices)\s*:\s*$", re.IGNORECASE)
_LABEL_SET = re.compile(r"[\s,;，、/&+|()\[\]{}'\"]+|\band\b")
_ASKS_FOR_SEVERAL = re.compile(  # in lower case
    r"\ball (?:\w+ ){0,3}?(?:that|which) apply|\b(?:select|choose|mark|pick|tick|check) (?:all|every|two|three)\b"
    r"|\b(?:more than one|one or more) (?:of the |correct )?(?:option|answer|choice|following)"
    r"|\b(?:multiple|several) (?:correct )?(?:options|answers)\b"
    r"|多选|多项选择|不定项|すべて選|모두 고르|mehrere antworten|plusieurs réponses"
)


@cache
def option_label(index: int) -> str:
    """A, B, ..., Z, AA, AB, ..."""
    rest, last = divmod(index, 26)
    return (option_label(rest - 1) if rest else "") + chr(ord("A") + last)


LETTERS = [option_label(index) for index in range(26)]  # they stand in for options that were not recorded


@cache
def _labels(amount: int) -> Sequence[str]:
    return tuple(map(option_label, range(amount)))


def option_index(answer: str | None, choices: Sequence[str] | None) -> int | None:
    """The option that an answer names: as `B`, `Oslo`, `(b)` or `B. Oslo`, tried in that order."""
    if answer is None or not choices:
        return None
    labels = _labels(len(choices))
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


def label_set(answer: str, choices: Sequence[str] | None) -> list[str]:
    """The labels in an answer that names several options, such as `A, C` or `AC`."""
    if not choices or not 1 < len(answer) < 100 or option_index(answer, choices) is not None:
        return []
    parts = _LABEL_SET.split(answer)
    letters = "".join(parts) if max(map(len, parts)) > 1 else "".join(parts).upper()
    are_options = set(letters) <= set(map(option_label, range(len(choices))))
    return sorted(letters) if are_options and 1 < len(set(letters)) == len(letters) else []


def required_options(response: Response, choices: Sequence[str] | None = None) -> list[str]:
    """The labels that an answer must all give, or none where one option is enough.

    `A,C` and `AC` say so themselves. A list of gold answers is alternatives, unless the question asks for several.
    `choices` stand in for options that were not recorded.
    """
    gold, choices = response.gold, response.choices or choices
    if len(gold) == 1 and (labels := label_set(gold[0], choices)):
        return labels
    indexes = [option_index(answer, choices) for answer in gold]
    if None in indexes or not _asks_for_several(response):
        return []
    return sorted({option_label(index) for index in indexes if index is not None})


def _asks_for_several(response: Response) -> bool:
    """A log's instruction to choose several stands in the prompt, apart from the question."""
    prompt = response.prompt if len(response.gold) > 1 else None
    texts = [message["content"] for message in prompt] if isinstance(prompt, list) else [prompt]
    return any(text and _says_several(text) for text in (response.question, *texts))


@lru_cache(maxsize=4096)
def _says_several(text: str) -> bool:
    return bool(_ASKS_FOR_SEVERAL.search(text.lower()))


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
