"""Text helpers that several layers must agree on."""

import hashlib
import re
import unicodedata

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_QUOTES = {"‘": "'", "’": "'", "“": '"', "”": '"'}


def normalise(text: str) -> str:
    """Fold case, width, quotes and spacing. Punctuation stays: `2+3` and `2-3` are different questions."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        for (
            curly,
            straight,
        ) in _QUOTES.items():  # `translate` looks up every character, at many times the cost
            text = text.replace(curly, straight)
    return " ".join(text.casefold().split())


def text_id(text: str) -> str:
    """The id of a question that came without one."""
    return hashlib.blake2b(normalise(text).encode("utf-8", "replace"), digest_size=6).hexdigest()


def storable(text: str) -> str:
    """Replace lone surrogates, which real logs hold and UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """The text with its control characters spelled out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def preview(text: str, width: int = 120) -> str:
    """One short line of a text of any length."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def natural_order(name: str) -> str:
    """A key that sorts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
