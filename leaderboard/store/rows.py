"""Responses and verdicts as table rows, and back."""

import json
import math
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from leaderboard.records import Message, Response, RunKey, Verdict
from leaderboard.text import storable
from leaderboard.text.transcripts import Effort, effort

_TEXT, _TEXTS, _FLAG, _INT = pa.string(), pa.list_(pa.string()), pa.bool_(), pa.int32()

# What is known of a transcript without reading it. Its turns are rows of their own.
_OF_TRANSCRIPT = dict.fromkeys(Effort._fields, _INT) | {
    "transcript_bytes": pa.int64(),
    "transcript_digest": _TEXT,
}
RESPONSE_FIELDS = {
    "dataset": _TEXT,
    "question_id": _TEXT,
    "variant": _TEXT,
    "trial": _INT,
    "attempt": _INT,
    "ranked": _FLAG,
    "question": _TEXT,
    "choices": _TEXTS,
    "gold": _TEXTS,
    "tags": _TEXT,
    "prompt": _TEXT,
    "prompt_is_chat": _FLAG,
    "examples": _TEXT,
    "response": _TEXT,
    "steps": _TEXT,
    "usage": _TEXT,
    "failure": _TEXT,
    "verifier": _TEXT,
    "pictures": _TEXT,
    **_OF_TRANSCRIPT,
}
VERDICT_FIELDS = {
    "grader": _TEXT,
    "correct": _FLAG,
    "status": _TEXT,
    "extracted": _TEXT,
    "reason": _TEXT,
    "span_start": _INT,
    "span_end": _INT,
    "judge_model": _TEXT,
    "prompt": _TEXT,
    "prompt_is_chat": _FLAG,
    "reply": _TEXT,
    "author": _TEXT,
    "time": _TEXT,
    "sample": _TEXT,
    "score": pa.float64(),
    "sure": _FLAG,
    "rules_version": _INT,
    "scale": _TEXT,
    "corrected_gold": _TEXT,
    "undoes": _TEXT,
    "set_aside": _FLAG,
}
_JSON_FIELDS = ("tags", "examples", "steps", "usage", "verifier", "pictures")
RESPONSE_COLUMNS = ", ".join(RESPONSE_FIELDS)
VERDICT_COLUMNS = ", ".join(VERDICT_FIELDS)

# Of a tally's lists. DuckDB rewrites 2,048 rows at a time, which with much longer lists would not fit in memory.
QUESTIONS_IN_ROW = 512

GRADERS = "list_sort(list_distinct(list(nullif(grader, ''))))"  # of a run, from its rows of `tallies`
RUN_KEY = ", ".join(RunKey._fields)
RESPONSE_KEY = "dataset, question_id, variant, trial, attempt"

Cells = tuple[Any, ...]  # of one row, in the order of its table's fields above
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, sort_keys=True, default=str).encode


def to_json(value: object) -> str:
    """Valid JSON, the same for equal values. NaN and infinities become null."""
    try:
        return storable(_encode(value))
    except (ValueError, TypeError):
        return storable(_encode(_finite(value)))


def _in_order(parts: object) -> str | None:
    """A turn or parts as JSON, with a call's arguments in the order in which the model wrote them."""
    if not parts:
        return None
    try:
        return storable(json.dumps(parts, ensure_ascii=False, allow_nan=False, default=str))
    except ValueError:
        return to_json(parts)


def turn_cells(r: Response) -> list[str]:
    """Each turn of the response's transcript, as JSON."""
    return [str(_in_order(turn)) for turn in r.transcript or ()]


def response_row(r: Response, turns: Sequence[str] = ()) -> Cells:
    """`turns` are its `turn_cells`."""
    whole = "".join(turns).encode()
    return (
        r.dataset,
        r.question_id,
        r.variant,
        r.trial,
        r.attempt,
        r.ranked,
        r.question,
        r.choices or None,
        r.gold,
        to_json(r.tags) if r.tags else None,
        *_prompt_cells(r.prompt),
        None if r.examples is None else to_json(r.examples),
        r.response,
        to_json(r.steps) if r.steps else None,
        to_json(r.usage) if r.usage else None,
        r.failure,
        _in_order(r.verifier),
        _in_order(r.pictures),
        *(effort(r) or (None, None)),
        len(whole) or None,
        sha256(whole).hexdigest() if whole else None,
    )


def verdict_row(v: Verdict) -> Cells:
    score = float(v.correct) if v.correct is not None else v.score if v.is_partial else None
    status = "unjudged" if score is None and v.status != "error" else v.status
    is_scored = status not in ("error", "unjudged")
    return (
        v.grader,
        v.correct if is_scored else None,
        status,
        v.extracted,
        v.reason,
        *(v.span or (None, None)),
        v.judge_model,
        *_prompt_cells(v.prompt),
        v.reply,
        v.author,
        v.time,
        v.sample,
        score if is_scored else None,
        v.sure,
        v.rules_version,
        v.scale,
        v.corrected_gold,
        v.undoes,
        v.set_aside or None,
    )


def response_from(
    row: Sequence[Any], run: RunKey, response_id: int, published_gold: list[str] | None = None
) -> Response:
    cells = dict(zip(RESPONSE_FIELDS, row, strict=True))
    for name in _OF_TRANSCRIPT:
        del cells[name]
    for name in (*_JSON_FIELDS, *(["prompt"] if cells.pop("prompt_is_chat") else [])):
        cells[name] = None if cells[name] is None else json.loads(cells[name])
    cells["tags"] = cells["tags"] or {}
    return Response(run, id=response_id, published_gold=published_gold, **cells)


def verdict_from(row: Sequence[Any]) -> Verdict:
    cells = dict(zip(VERDICT_FIELDS, row, strict=True))
    start, end = cells.pop("span_start"), cells.pop("span_end")
    if cells.pop("prompt_is_chat"):
        cells["prompt"] = json.loads(cells["prompt"])
    return Verdict(span=None if start is None else (start, end), **cells)


def to_arrow(rows: Sequence[Cells], fields: dict[str, Any]) -> Any:
    columns = zip(*rows, strict=True) if rows else [()] * len(fields)
    return pa.table(
        [_array(cells, kind) for cells, kind in zip(columns, fields.values(), strict=True)], list(fields)
    )


def _array(cells: Sequence[Any], kind: Any) -> Any:
    try:
        return pa.array(cells, kind)
    except UnicodeEncodeError:
        return pa.array([_without_surrogates(cell) for cell in cells], kind)


def _without_surrogates(cell: Any) -> Any:
    if isinstance(cell, list):
        return [storable(text) for text in cell]
    return cell and storable(cell)


def _prompt_cells(prompt: str | list[Message] | None) -> tuple[str | None, bool]:
    return (to_json(prompt), True) if isinstance(prompt, list) else (prompt, False)


def _finite(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def dicts(connection: DuckDBPyConnection, query: str, parameters: object = ()) -> list[dict[str, Any]]:
    """A query's rows, each by its columns' names."""
    names = [name for name, *_ in connection.execute(query, parameters).description]
    return [dict(zip(names, row, strict=True)) for row in connection.fetchall()]
