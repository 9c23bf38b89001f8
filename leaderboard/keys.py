"""Recognising API keys: by their well-known forms, and in this process's environment."""

import os
import re

KEY = "[key withheld]"
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST_SECRET = 16  # characters
# What a preview leaves of a key: some characters that are no word in lower case, and then its ellipsis.
_CUT = r"[\w-]{0,40}?(?![a-z]{8})[^\W_]{8}[\w-]*(?=…)"
# Each begins with a literal, which lets the search skip ahead. One joined pattern is ten times slower.
# A key starts a word, or follows an escaped line break, a terminal's colour code or an address's escape.
_FORMS = [
    re.compile(
        rf"{prefix}(?:(?<![\w-]{prefix})|(?<=\\[nrt]{prefix})|(?<=\dm{prefix})|(?<=%\w\w{prefix}))"
        rf"(?:{rest}|{_CUT})",
        re.ASCII,
    )
    for prefix, rest in {
        "sk-": r"(?:[\w-]{0,40}?[^\W_]{20}|(?:proj|ant|svcacct)-[\w-]{20})[\w-]*",
        "hf_": r"[^\W_]{30,}",
        "gsk_": r"[^\W_]{30,}",
        "xai-": r"[^\W_]{30,}",
        "AIza": r"[\w-]{30,}",
        "AKIA": r"[0-9A-Z]{16}",
        "ghp_": r"[^\W_]{30,}",
        "github_pat_": r"\w{30,}",
        "Bearer ": r"(?=\S*\d)[\w.~+/=-]{20,}",
    }.items()
]


def without_keys(text: str) -> str:
    """The text with `KEY` for each key of a well-known form, whole or cut short."""
    for form in _FORMS:
        text = form.sub(KEY, text)
    return text


def keys_of_this_process() -> list[str]:
    return [
        value
        for name, value in os.environ.items()
        if _SECRET_VARIABLE.search(name.upper()) and len(value) >= _SHORTEST_SECRET
    ]


def has_key(text: str) -> bool:
    return without_keys(text) != text or any(key in text for key in keys_of_this_process())
