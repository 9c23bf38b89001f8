"""Reading what a chat-completions server sends back, which is often not what the protocol says."""

import json
import math
from typing import Any

from leaderboard.models.backend import Reply
from leaderboard.models.faults import Fault, read_fault
from leaderboard.records import Usage
from leaderboard.text import preview

_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_length"}
_ABANDONED = {"error", "abort", "aborted", "cancelled", "insufficient_system_resource"}


def read_reply(body: str, seconds: float) -> Reply:
    """The reply in a body that came with HTTP 200. Raises `Fault` where there is none."""
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        if body.lstrip().startswith("<"):
            raise read_fault(200, body, {}) from None
        raise Fault(200, f"the reply is not JSON: {preview(body) or 'it is empty'}") from None
    try:
        choice = data["choices"][0]
        ending = str(choice.get("finish_reason") or "").lower()
        if ending in _ABANDONED:
            raise Fault(200, f"the server gave up in mid-reply ({ending})", abandoned=True)
        # A reply that ended early may have no message at all.
        message: Any = choice.get("message") or ({} if ending in (*_CUT_OFF, "content_filter") else None)
        text = _text(message.get("content")) or _text(message.get("refusal"))
    except (KeyError, IndexError, TypeError, AttributeError):
        raise read_fault(200, body, {}) from None
    usage = _usage(data.get("usage"))
    usage["seconds"] = round(seconds, 4)
    if ending:
        usage["finish_reason"] = "length" if ending in _CUT_OFF else ending
    if isinstance(data.get("model"), str):
        usage["model_version"] = data["model"]
    if ending == "content_filter" and not text:
        return Reply(None, usage | {"error": "The server's content filter withheld the reply."})
    return Reply(text, usage, _text(message.get("reasoning_content") or message.get("reasoning")) or None)


def _usage(sent: Any) -> Usage:
    usage: Usage = {}
    prompt, output = _count(sent, "prompt_tokens"), _count(sent, "completion_tokens")
    reasoning = _count(sent, "completion_tokens_details", "reasoning_tokens")
    total = _count(sent, "total_tokens")
    if prompt == 0:  # no prompt is empty: a server that does not count fills in zeros
        prompt, output = None, output or None
    if prompt is not None:
        usage["input_tokens"] = prompt
        # Some servers, such as Gemini's, count reasoning in the total alone. It is billed as output.
        if total is not None and total > prompt + (output or 0):
            reasoning, output = reasoning or total - prompt - (output or 0), total - prompt
    if output is not None:
        usage["output_tokens"] = output
    if reasoning:
        usage["reasoning_tokens"] = reasoning
    if cached := _count(sent, "prompt_tokens_details", "cached_tokens") or _count(
        sent, "prompt_cache_hit_tokens"
    ):
        usage["cached_tokens"] = cached
    cost = sent.get("cost") if isinstance(sent, dict) else None  # OpenRouter sends it
    if isinstance(cost, int | float) and 0 <= cost < math.inf:
        usage["cost"] = cost
    return usage


def _count(value: Any, *path: str) -> int | None:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if type(value) is int and value >= 0 else None


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text") if isinstance(part, dict) else part) for part in content)
    return "" if content is None else str(content)
