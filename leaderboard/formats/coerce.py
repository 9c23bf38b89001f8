"""Loosely typed values, from a table's cells or a log's fields, as the types that records need.

A value that does not fit raises `CellError`, with the cause and the cure. The `as_` functions never refuse.
"""

import ast
import json
import math
import re
import unicodedata
import warnings
from datetime import timedelta
from decimal import Decimal
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.files.json_io import parse_json
from leaderboard.records import Example, Format
from leaderboard.text import preview

# Only where a number or a truth value is due: as an answer, "None" is text.
GAPS = frozenset(("", "nan", "null", "none", "n/a", "na", "<na>", "#n/a", "-", "–", "—", "\\n"))
_TRUE = "true t yes y 1 correct right pass passed ✓ ✔ ✅ wahr vrai verdadero vero waar ja oui sí"
_FALSE = "false f no n 0 incorrect wrong fail failed ✗ ✘ ❌ falsch faux falso onwaar nein non"
_TRUTHS: dict[str, bool | None] = {
    **dict.fromkeys(_TRUE.split(), True),
    **dict.fromkeys([*_FALSE.split(), "not correct"], False),
    **dict.fromkeys([*GAPS, "unscored", "unjudged"], None),
}
_FORMATS: dict[str, Format] = {
    **dict.fromkeys(("mcq", "mc", "multiplechoice", "multichoice", "choice"), "mcq"),
    **dict.fromkeys(
        ("open", "openended", "openstyle", "os", "osq", "freeform", "freeresponse", "frq"), "open"
    ),
}
_VERDICT_WORD = re.compile(r"(in|not )?correct|wrong|(pass|fail)(ed)?|[✓✔✅✗✘❌]", re.IGNORECASE)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_DURATION = re.compile(r"(?:(\d{1,4}) days?,? )?(\d{1,4}):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
_LONGEST_LITERAL = 1_000_000  # Python's parser needs far more memory than JSON's


class CellError(ValueError):
    pass


def not_as_exported(column: str) -> CellError:
    return CellError(
        f"it is not as the export wrote it; undo the edit, or pass {option('columns')} {column}=-"
    )


def shown(value: object) -> str:
    return repr(preview(value, 40)) if isinstance(value, str) else preview(str(value), 40)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else is_missing(value)


def text(value: Any) -> str | None:
    """The value as text, exactly as written. A number or a truth value is spelled as JSON spells it."""
    if type(value) is str:
        return value
    if is_missing(value):
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, list | dict):
        raise CellError(f"{shown(value)} is a list or an object where text is due; write one text a cell")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_text(value: Any) -> str | None:
    """Like `text`, with a list or an object written as JSON."""
    return (
        json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else text(value)
    )


def as_texts(value: Any) -> list[str]:
    """One value or a list of them, without the blank ones."""
    texts = map(as_text, value if isinstance(value, list) else [value])
    return [each.strip() for each in texts if each and each.strip()]


def name(value: Any) -> str:
    """A name or an id, without the spaces round it, and with its accents encoded one way."""
    return unicodedata.normalize("NFC", (text(value) or "").strip())


def plain_id(written: str) -> str:
    """The id without the `.0` that pandas adds once its column has had a gap."""
    return written[:-2] if written.endswith(".0") and written[:-2].isdecimal() else written


def number(value: Any) -> float | None:
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        result = float(value) if value != value or -(10**300) < value < 10**300 else math.inf
    elif (written := name(value)).lower() in GAPS:
        return None
    else:
        result = _written_number(written)
    if math.isinf(result):
        raise CellError(f"{shown(value)} is not a finite number; mend it or leave it empty")
    return None if math.isnan(result) else result


def as_score(value: Any) -> float | None:
    """The value as a score: NaN if it is missing, and None if it is not one number. True and false are 1 and 0."""
    if isinstance(value, bool | float):
        return float(value)
    try:
        score = {"true": 1.0, "false": 0.0}.get(name(value).lower(), value)
        return math.nan if (found := number(score)) is None else found
    except CellError:
        return None


def _written_number(written: str) -> float:
    digits = re.sub(r"[\s'’]", "", written).replace("−", "-")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", digits):
        raise CellError(
            f"the comma in {shown(written)} could mark thousands or decimals; write it without one"
        )
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+\.\d*|-?\d{1,3}(,\d{3}){2,}", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"-?\d{1,3}(\.\d{3})+,\d*|-?\d{1,3}(\.\d{3}){2,}", digits):
        digits = digits.replace(".", "")
    try:
        return float(digits.replace(",", ".").replace("_", "?"))
    except ValueError:
        raise CellError(f"{shown(written)} is not a number; write one such as 12.5") from None


def whole(value: Any) -> int | None:
    """A count, from 0."""
    if type(value) is int and 0 <= value < 2**31:
        return value
    if type(value) is str and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value.strip()):
        value = value.replace(",", "")
    result = number(value)
    if result is not None and not (result.is_integer() and 0 <= result < 2**31):
        raise CellError(f"{shown(value)} is not a whole number from 0 to 2 billion; write one such as 0 or 3")
    return None if result is None else int(result)


def amount(value: Any) -> float | None:
    """A number from 0, such as a time."""
    if (result := number(value)) is not None and result < 0:
        raise CellError(f"{shown(value)} is negative; write an amount from 0, or leave it empty")
    return result


def seconds(value: Any) -> float | None:
    """A number of seconds, or a duration as a spreadsheet, Python or pandas writes it: `0:01:02.5`."""
    if isinstance(value, str | timedelta) and (found := _DURATION.fullmatch(str(value).strip())):
        days, hours, minutes, rest = (float(part.replace(",", ".")) for part in found.groups("0"))
        return ((days * 24 + hours) * 60 + minutes) * 60 + rest
    return number(value)


def dollars(value: Any) -> float | None:
    return amount(value.strip().removeprefix("$") if isinstance(value, str) else value)


def index(value: Any) -> int:
    """A place counted from 0, such as a trial's. A missing one is the first."""
    return whole(value) or 0


def truth(value: Any) -> bool | None:
    if value is None or value is True or value is False:
        return value
    word = name(value).lower()
    if word in _TRUTHS or (word := word.rstrip(".!")) in _TRUTHS:
        return _TRUTHS[word]
    if re.fullmatch(r"[01][.,]0+|(0|100)([.,]0+)? ?%", word):
        return word[0] == "1"
    raise CellError(f"{shown(value)} is neither true nor false; write true, false, or nothing")


def is_verdict_word(value: Any) -> bool:
    """A word such as "pass", which unlike "yes" is seldom a reply."""
    return isinstance(value, str) and bool(_VERDICT_WORD.fullmatch(value.strip().rstrip(".!")))


def answer_format(value: Any) -> Format | None:
    word = re.sub(r"[\s_-]", "", name(value).lower())
    if word and word not in _FORMATS:
        raise CellError(f"{shown(value)} is not a format; write mcq or open")
    return _FORMATS.get(word)


def structure(value: Any) -> Any:
    """The list or object that a cell spells in JSON, or as Python or NumPy print it; else the value."""
    if type(value) is not str or (written := value.strip())[:1] + written[-1:] not in ("[]", "{}", "()"):
        return value
    try:
        return parse_json(written, "")
    except LeaderboardError:
        if len(written) > _LONGEST_LITERAL or not ("'" in written or '"' in written):
            return value
    # NumPy puts no commas between items, and Python would join them silently.
    if written[0] == "[" and not _QUOTED.sub("", written[1:-1]).strip():
        written = f"[{','.join(_QUOTED.findall(written))}]"
    return value if (found := literal(written)) is written else found


def literal(written: str) -> Any:
    """The value that Python prints so, in JSON's types; else the text itself."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(written)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return written


def answers(value: Any) -> list[str]:
    """One answer or a list of them. Text such as `[1, 2]` is one answer: only quoted items make a list."""
    if type(value) is str:
        listed = structure(value) if value.lstrip()[:1] == "[" else None
        if isinstance(listed, list) and listed and all(isinstance(item, str) for item in listed):
            return listed
        return [value] if value.strip() else []
    if isinstance(value, dict) and isinstance(value.get("text"), list):  # SQuAD's shape
        value = value["text"]
    return [each for each in map(text, value if isinstance(value, list) else [value]) if each is not None]


def objects(value: Any) -> list[dict[str, Any]] | None:
    listed = None if is_blank(value) else structure(value)
    if listed is None or (isinstance(listed, list) and all(isinstance(item, dict) for item in listed)):
        return listed
    raise CellError(f"{shown(value)} is not a list of objects; write it in JSON, as [{{...}}, {{...}}]")


def mapping(value: Any) -> dict[str, Any] | None:
    found = None if is_blank(value) else structure(value)
    if found is None or isinstance(found, dict):
        return found
    raise CellError(f'{shown(value)} is not an object; write it in JSON, as {{"name": "value"}}')


def tags(value: Any) -> dict[str, str]:
    # DuckDB prints a map as {a=1, b=2}.
    if isinstance(value, str) and re.fullmatch(r"\{\w+=[^,=]*(, \w+=[^,=]*)*\}", value):
        return dict(pair.split("=") for pair in value[1:-1].split(", "))
    return {
        str(key): as_text(item) or ""
        for key, item in (mapping(value or None) or {}).items()
        if not is_missing(item)
    }


def examples(value: Any) -> list[Example] | None:
    listed = objects(value)
    if listed is None:
        return None
    if not all("question" in item and "answer" in item for item in listed):
        raise CellError('an example lacks a part; write each as {"question": ..., "answer": ...}')
    return [
        Example(question=text(item["question"]) or "", answer=text(item["answer"]) or "") for item in listed
    ]


def only(value: Any) -> Any:
    """The item of a list that has just one; otherwise the value itself."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value
