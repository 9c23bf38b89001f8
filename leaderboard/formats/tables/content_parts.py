"""Replies and questions that were saved as a chat API gives them: as a message, or as a list of typed parts."""

from typing import Any

from leaderboard.formats import coerce
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import Layout

_TEXTS = ("text", "input_text", "output_text")
_REASONING = ("thinking", "reasoning", "redacted_thinking")
_KINDS = (*_TEXTS, *_REASONING, "message", "refusal", "tool_use", "function_call", "image", "image_url")


def parts_as_text(row: TableRow, layout: Layout) -> None:
    """Rewrites the row's cells. A list of whole replies stays a list, and so becomes trials."""
    for ours in ("question", "prompt", "response"):
        if type(cell := row.cells.get(column := layout.columns.get(ours, ""))) not in (list, dict):
            continue
        if _are_parts(cell):
            row.cells[column] = _text(cell)
        elif ours == "response":
            row.cells[column] = list(map(_reply, cell)) if type(cell) is list else _reply(cell)


def _reply(value: Any) -> Any:
    is_message = isinstance(value, dict) and value.get("role") == "assistant"
    return _text([value]) if is_message else _text(value) if _are_parts(value) else value


def _are_parts(value: Any) -> bool:
    """Objects with a `text` but no `type` could as well be samples, so they are not taken for parts."""
    parts = value if isinstance(value, list) else [value]
    kinds = [part.get("type") if isinstance(part, dict) else None for part in parts]
    whole_replies = kinds.count("message") == len(kinds) > 1
    return all(kinds) and any(kind in _KINDS for kind in kinds) and not whole_replies


def _text(parts: Any) -> str:
    return "\n".join(filter(None, map(_part, parts if isinstance(parts, list) else [parts])))


def _part(part: Any) -> str:
    """Reasoning is kept, in the tags by which graders know to pass over it."""
    if not isinstance(part, dict):
        return coerce.content_text(part)
    if (kind := part.get("type")) in _REASONING:
        thought = _text(next(filter(None, map(part.get, (kind, "text", "content", "summary"))), None))
        return thought and f"<think>{thought}</think>"
    if kind in ("message", "refusal") or "role" in part:
        return _text(part.get("content") or part.get("refusal"))
    if kind in _TEXTS:
        return coerce.as_text(part.get("text")) or ""
    return coerce.content_text([{key: value for key, value in part.items() if value is not None}])
