"""The output of OpenAI's Batch API, as plain records. It has no questions: `custom_id` joins them."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from leaderboard.formats import coerce
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.logs.samples import expecting
from leaderboard.formats.token_counts import token_counts

_TOOL = "OpenAI's Batch API"


def is_batch(columns: Collection[str]) -> bool:
    return all(name in columns for name in ("custom_id", "response", "error"))


def batch_rows(rows: Callable[[], Iterator[TableRow]], model: str | None) -> Iterator[TableRow]:
    """A failed request names no model, so it takes that of the first reply. A given `model` wins."""
    first = model or next(filter(None, (_body(row).get("model") for row in rows())), None)
    for row in rows():
        with expecting(_TOOL, row.place):
            body, status = _body(row), (row.cells["response"] or {}).get("status_code", 200)
            failure = row.cells["error"] or body.get("error") or (status != 200 and f"HTTP status {status}")
            replies, endings = zip(*([] if failure else _replies(body)) or [(None, None)], strict=True)
            row.cells = {
                "question_id": row.cells["custom_id"],
                "model": model or body.get("model") or first,
                "response": list(replies),
                "finish_reason": list(endings),
                "error": failure.get("message", failure) if isinstance(failure, dict) else failure or None,
                "usage": token_counts(body.get("usage")),
            }
        yield row


def _body(row: TableRow) -> dict[str, Any]:
    with expecting(_TOOL, row.place):
        return dict((row.cells["response"] or {}).get("body") or {})


def _replies(body: dict[str, Any]) -> list[tuple[str | None, str | None]]:
    """Each reply and why it ended, from Chat Completions, Completions or Responses."""
    if "choices" in body:
        return [
            (_said(choice.get("message") or choice), choice.get("finish_reason"))
            for choice in body["choices"]
        ]
    parts = [part for item in body["output"] if item.get("type") == "message" for part in item["content"]]
    return [("\n".join(map(_said, parts)), (body.get("incomplete_details") or {}).get("reason"))]


def _said(part: dict[str, Any]) -> str:
    return coerce.content_text(part.get("content") or part.get("text") or part.get("refusal"))
