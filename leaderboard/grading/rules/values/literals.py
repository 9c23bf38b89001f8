"""Code values: strings, lists, tuples, dicts and sets. Case, order and punctuation all count."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from leaderboard.grading.rules.values.comparison import DIFFERENT, REORDERED, SAME, UNREAD, Comparison
from leaderboard.text.reasoning import Span

_STRING = r"""b?'(?:[^'\\\n]|\\.)*'|b?"(?:[^"\\\n]|\\.)*\""""
_PIECE = re.compile(rf"(?<!\w)(?:{_STRING})|[\[\](){{}}]")
_DRESSING = re.compile(r"^[\s*]*(?:```\w*\n|`)?(?:(?:assert )?\w+\(.*\) ?== ?)?|[\s`*.]*$", re.DOTALL)
_LONGEST = 20_000


class Literal(NamedTuple):
    value: object


def read_literal(text: str) -> Literal | None:
    """The value that the whole text spells, in Python or in JSON. Nothing is run."""
    if len(text) <= _LONGEST:
        for read in (ast.literal_eval, json.loads):
            try:
                with warnings.catch_warnings(action="ignore"):  # of escapes such as '\d'
                    return Literal(read(text.strip()))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
                continue
    return None


def find_literals(text: str, span: Span) -> Iterator[Span]:
    """The outermost quoted or bracketed values, without the arguments of calls."""
    depth = start = 0
    for piece in _PIECE.finditer(text, *span):
        start = start if depth else piece.start()
        depth = max(0, depth + (piece[0] in "[({") - (piece[0] in "])}"))
        if not depth and not text[start - 1 : start].isalnum() and read_literal(text[start : piece.end()]):
            yield start, piece.end()


def undressed(text: str) -> str:
    """Without code marks, a closing full stop, or the `assert f(x) ==` that the value completes."""
    return _DRESSING.sub("", text[:_LONGEST])


def compare_literals(text: str, gold: object) -> Comparison:
    """Compare an answer with a code value, as Python does."""
    given = read_literal(text) or read_literal(undressed(text))
    if given and given.value == gold:
        ours, theirs = repr(given.value), repr(gold)
        is_same = all(ours.count(word) == theirs.count(word) for word in ("True", "False"))
        return (
            SAME
            if sorted(ours) == sorted(theirs)
            else Comparison(is_same, "It is equal, but of another type.")
        )
    if isinstance(gold, str):
        # A string may come without its quotes, as it does in a JSON field, and with its escapes.
        escaped = read_literal(f"'{text}'") if "\\" in text and "'" not in text else None
        if text in (gold, f"'{gold}'") or escaped == Literal(gold):
            return SAME
        return DIFFERENT if given or " " not in text.strip() else UNREAD
    if given is None:
        return UNREAD
    items = given.value if isinstance(given.value, list | tuple) else [given.value]
    return (
        Comparison(False, REORDERED) if isinstance(gold, list | tuple) and [*items] == [*gold] else DIFFERENT
    )
