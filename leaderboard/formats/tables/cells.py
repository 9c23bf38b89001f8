"""What a cell's value means. Each function raises `CellError` with the cause and the cure."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeVar

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files.json_io import parse_json
from leaderboard.formats.tables.rows import Row
from leaderboard.records import Example, Format, Message
from leaderboard.text import preview

T = TypeVar("T")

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
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_LONGEST_LITERAL = 1_000_000  # Python's parser needs far more memory than JSON's


class CellError(ValueError):
    pass


def read_cell(row: Row, column: str | None, convert: Callable[[Any], T]) -> T:
    """An absent column reads as None."""
    try:
        return convert(None if column is None else row.cells.get(column))
    except CellError as error:
        raise row.refuse(column, str(error)) from None


def required_text(row: Row, column: str) -> str:
    value = read_cell(row, column, text)
    if value is None or not value.strip():
        raise row.refuse(column, "it is missing or empty; fill it in")
    return value


def required_name(row: Row, column: str) -> str:
    return name(required_text(row, column))


def shown(value: object) -> str:
    return repr(preview(value, 40)) if isinstance(value, str) else preview(str(value), 40)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else is_missing(value)


def text(value: Any) -> str | None:
    """Exactly as written. A number or a truth value is spelled as JSON spells it."""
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


def name(value: Any) -> str:
    """A name or an id, without the spaces round it, and with its accents encoded one way."""
    return unicodedata.normalize("NFC", (text(value) or "").strip())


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


def truth(value: Any) -> bool | None:
    if value is None or value is True or value is False:
        return value
    word = name(value).lower()
    if word in _TRUTHS or (word := word.rstrip(".!")) in _TRUTHS:
        return _TRUTHS[word]
    if re.fullmatch(r"[01][.,]0+|(0|100)([.,]0+)? ?%", word):
        return word[0] == "1"
    raise CellError(f"{shown(value)} is neither true nor false; write true, false, or nothing")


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
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(written)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value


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
    if isinstance(value, str) and re.fullmatch(
        r"\{\w+=[^,=]*(, \w+=[^,=]*)*\}", value
    ):  # as DuckDB prints a map
        return dict(pair.split("=") for pair in value[1:-1].split(", "))
    return {
        str(key): json.dumps(item, ensure_ascii=False) if isinstance(item, list | dict) else text(item) or ""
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


def prompt(value: Any) -> str | list[Message] | None:
    """Text, or a chat. Text that would pass for a chat is written as a JSON string."""
    if type(value) is str and value.startswith('"') and value.lstrip('"\\').startswith("["):
        try:
            inner = json.loads(value)
        except ValueError:
            return value
        return str(inner) if prompt(inner) != inner else value
    listed = structure(value) if type(value) is str and value.startswith("[") else value
    if isinstance(listed, list) and listed and all(map(_is_message, listed)):
        return [_message(each) for each in listed]
    return None if value == [] else text(value)


def _is_message(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and type(value.get("role")) is str
        and not isinstance(value.get("content"), dict)
    )


def _message(message: dict[str, Any]) -> Message:
    content = message.get("content")
    if isinstance(content, list):
        parts = (
            part.get("text", f"[{part.get('type')}]") if isinstance(part, dict) else part for part in content
        )
        content = "\n".join(map(str, parts))
    return Message(role=message["role"], content=text(content) or "")
