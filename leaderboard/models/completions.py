"""Reading what a chat-completions server sends back, which is often not what the protocol says."""

import json
import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from leaderboard.models.backend import Reply
from leaderboard.records import Usage
from leaderboard.text import preview

_OPTIONAL = re.compile(r"\b(max_tokens|max_completion_tokens|temperature|seed)\b")
_NO_CREDIT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance is too low")
_TOO_LONG = re.compile(r"context (length|window|size)|input tokens", re.IGNORECASE)


@dataclass
class Fault(Exception):
    """A call that gave no reply. `status` is None where the server sent nothing."""

    status: int | None
    detail: str
    wait: float | None = None
    parameter: str | None = None

    def __str__(self) -> str:
        detail = preview(self.detail, 300).rstrip(".")
        return f"HTTP {self.status}: {detail}" if self.status else detail

    @property
    def out_of_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(self.detail))

    @property
    def passing(self) -> bool:
        """Whether the same call may work later."""
        return self.status in (None, 200, 408, 409, 429) or (self.status or 0) >= 500

    @property
    def unavailable(self) -> bool:
        """Whether it tells of the server rather than of this prompt."""
        return self.status in (None, 429, 502, 503, 504)

    @property
    def too_long(self) -> bool:
        return bool(_TOO_LONG.search(self.detail))

    def refused(self, sent: Collection[str]) -> str | None:
        """The optional parameter, of those sent, that the server objects to."""
        if self.status not in (400, 422):
            return None
        named = _OPTIONAL.findall(f"{self.parameter} {self.detail}")
        return next((name for name in named if name in sent), None)


def read_fault(status: int, body: str, headers: Mapping[str, str]) -> Fault:
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        error = None
    if isinstance(error, dict):
        error = error.get("error") or error
    if isinstance(error, dict) and isinstance(error.get("message"), str):
        code = error.get("code") or error.get("type")
        if status == 200 and isinstance(code, int) and 400 <= code < 600:  # a gateway's wrapping
            status = code
        detail = error["message"] + (f" ({code})" if isinstance(code, str) else "")
        return Fault(status, detail, _retry_after(headers), error.get("param"))
    return Fault(status, body.strip() or "no explanation", _retry_after(headers))


def read_reply(body: str, seconds: float) -> Reply:
    """The reply in a body that came with HTTP 200. Raises `Fault` where there is none."""
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        raise Fault(200, f"the reply is not JSON: {preview(body) or 'it is empty'}") from None
    try:
        choice = data["choices"][0]
        message, finish_reason = choice["message"], choice.get("finish_reason")
        text = _text(message.get("content")) or _text(message.get("refusal"))
    except (KeyError, IndexError, TypeError, AttributeError):
        raise read_fault(200, body, {}) from None
    if finish_reason == "error":
        raise Fault(200, "the server failed in mid-reply")
    usage: Usage = {"seconds": round(seconds, 4)}
    counts = data["usage"] if isinstance(data.get("usage"), dict) else {}
    if isinstance(counts.get("prompt_tokens"), int):
        usage["input_tokens"] = counts["prompt_tokens"]
    if isinstance(counts.get("completion_tokens"), int):
        usage["output_tokens"] = counts["completion_tokens"]
    if isinstance(finish_reason, str):
        usage["finish_reason"] = (
            "length" if finish_reason.lower() in ("length", "max_tokens") else finish_reason
        )
    if isinstance(data.get("model"), str):
        usage["model_version"] = data["model"]
    if finish_reason == "content_filter" and not text:
        return Reply(None, usage | {"error": "The server's content filter withheld the reply."})
    return Reply(text, usage, _text(message.get("reasoning_content") or message.get("reasoning")) or None)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text") if isinstance(part, dict) else part) for part in content)
    return "" if content is None else str(content)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        value = headers["retry-after"]
        return parsedate_to_datetime(value).timestamp() - time.time() if "," in value else float(value)
    except (KeyError, ValueError):
        return None
