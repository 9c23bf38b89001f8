"""Reading the reply or the fault that a chat-completions server sends, often not as the protocol says."""

import html
import json
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, cast

from leaderboard.models.backend import Reply
from leaderboard.models.token_counts import finish_reason, token_counts
from leaderboard.models.waiting import retry_after
from leaderboard.records import Usage
from leaderboard.text import preview

_OPTIONAL = re.compile(r"\b(max_tokens|max_completion_tokens|temperature|seed)\b")
_NO_CREDIT = re.compile(r"insufficient_quota|billing_hard_limit|credit balance is too low")
_TOO_LONG = re.compile(r"context (length|window|size)|input tokens", re.I)
_CUT_OFF = re.compile(r"could not finish the message|output limit was reached", re.I)
_BAD_KEY = re.compile(
    r"api[ _-]?key[ _](?:is )?(?:not valid|invalid|expired)|(?:valid|incorrect) api[ _-]?key", re.I
)
_NO_MODEL = re.compile(
    r"not a valid model|(?:unknown|invalid|no such) model\b|model[ _]not[ _](?:found|exist)"
    r"|\bmodel:? \S+ (?:does not exist|(?:is |was )?not found)",
    re.I,
)
_NO_ENDPOINT = re.compile(r"unexpected endpoint", re.I)
_OTHER_API = re.compile(r"v1/responses|responses api|not a chat model", re.I)
_LIMIT_AND_NEED = re.compile(r"Limit (\d{1,12}),.{0,40}Requested ~?(\d{1,12})")
_WAIT = re.compile(
    r'(?:"retryDelay":\s*"|\b(?:try again|retry) (?:in|after) )((?:\d+(?:\.\d+)? ?[hms][a-z]* ?)+)', re.I
)
_DURATION = re.compile(r"([\d.]+) ?(ms|milli|h|m|s)", re.I)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}

_ABANDONED_ENDINGS = {"error", "abort", "aborted", "cancelled", "insufficient_system_resource"}


@dataclass
class Fault(Exception):
    """A call that gave no reply. `status` is None if nothing came, and `wait` is the seconds asked for."""

    status: int | None
    detail: str
    wait: float | None = None
    parameter: str | None = None
    daily_quota: bool = False
    abandoned: bool = False  # the server began a reply and gave up

    def __str__(self) -> str:
        detail = preview(self.detail, 300).rstrip(".")
        return f"HTTP {self.status}: {detail}" if self.status else detail

    @property
    def out_of_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(self.detail))

    @property
    def bad_key(self) -> bool:
        return self.status == 401 or (self.status == 400 and bool(_BAD_KEY.search(self.detail)))

    @property
    def no_such_model(self) -> bool:
        return self.status in (400, 404, 422) and bool(_NO_MODEL.search(self.detail))

    @property
    def needs_other_api(self) -> bool:
        return self.status in (400, 404) and bool(_OTHER_API.search(self.detail))

    @property
    def wrong_address(self) -> bool:
        redirected = 300 <= (self.status or 0) < 400
        return redirected or self.status in (404, 405) or bool(_NO_ENDPOINT.search(self.detail))

    @property
    def rate_limited(self) -> bool:
        """Whether waiting will help. It cannot if the prompt alone is over the limit of tokens a minute."""
        sizes = _LIMIT_AND_NEED.search(self.detail)
        return self.status == 429 and not (sizes and int(sizes[2]) > int(sizes[1]))

    @property
    def temporary(self) -> bool:
        """Whether the same call may work if it is tried again."""
        return self.status in (None, 200, 408, 409) or (self.status or 0) >= 500

    @property
    def unavailable(self) -> bool:
        """Whether the server is down or overloaded, whatever the prompt."""
        return self.status in (None, 502, 503, 504, 529)

    @property
    def too_long(self) -> bool:
        return bool(_TOO_LONG.search(self.detail))

    @property
    def cut_off(self) -> bool:
        """Whether the model used all its tokens before it answered, which OpenAI reports as an error."""
        return self.status == 400 and bool(_CUT_OFF.search(self.detail))

    def refused(self, sent: Collection[str]) -> str | None:
        """The optional parameter, of those sent, that the server objects to."""
        if self.status not in (400, 422):
            return None
        named = _OPTIONAL.findall(f"{self.parameter} {self.detail}")
        return next((name for name in named if name in sent), None)


class Unreachable(Fault):
    """No connection could be made."""


def read_fault(status: int, body: str, headers: Mapping[str, str]) -> Fault:
    """The fault that a server's error describes."""
    wait, error = _wait(headers, body), _error_in(body)
    message = error.get("message")
    if not isinstance(message, str):
        return Fault(status, _without_markup(body) or "no explanation", wait)
    code = error.get("code") or error.get("type")
    if status == 200 and isinstance(code, int) and 400 <= code < 600:  # a gateway passing on an error
        status = code
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and isinstance(raw := metadata.get("raw"), str):  # from behind OpenRouter
        message += f": {_error_in(raw).get('message') or raw}"
    daily = status == 429 and bool(re.search(r'"quotaId":\s*"\w*PerDay', body))
    return Fault(
        status, message + (f" ({code})" if isinstance(code, str) else ""), wait, error.get("param"), daily
    )


def _error_in(body: str) -> dict[str, Any]:
    """The error object, which servers put in a list, under `error` or `detail`, or reduce to its message."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict) and "message" not in error:
        error = error.get("error") or error.get("detail")
    return {"message": error} if isinstance(error, str) else error if isinstance(error, dict) else {}


def _without_markup(body: str) -> str:
    if not body.lstrip().startswith("<"):
        return body.strip()
    title = re.search(r"<title>([^<]*)", body, re.I)
    text = title[1] if title else re.sub(r"<[^<>]*>", " ", body[:5000])
    return f"a web page, “{preview(html.unescape(text))}”"


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    """The longest wait that the headers or the body ask for."""
    said = [
        sum(float(number) * _SECONDS[unit.lower()] for number, unit in _DURATION.findall(duration))
        for duration in _WAIT.findall(body[:20_000])
    ]
    return max((wait for wait in [*said, retry_after(headers)] if 0 < wait < math.inf), default=None)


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
        ending = (finish_reason(choice.get("finish_reason")) or "").lower()
        if ending in _ABANDONED_ENDINGS:
            raise Fault(200, f"the server gave up in mid-reply ({ending})", abandoned=True)
        # A reply that ended early may have no message at all.
        message: Any = choice.get("message") or ({} if ending in ("length", "content_filter") else None)
        text = _text(message.get("content")) or _text(message.get("refusal"))
    except (KeyError, IndexError, TypeError, AttributeError):
        raise read_fault(200, body, {}) from None
    usage = _usage(data.get("usage"))
    usage["seconds"] = round(seconds, 4)
    if ending:
        usage["finish_reason"] = ending
    if isinstance(data.get("model"), str):
        usage["model_version"] = data["model"]
    if ending == "content_filter" and not text:
        return Reply(None, usage | {"error": "The server's content filter withheld the reply."})
    return Reply(text, usage, _text(message.get("reasoning_content") or message.get("reasoning")) or None)


def _usage(sent: Any) -> Usage:
    counts = token_counts(sent)
    if counts.get("input_tokens") == 0:  # no prompt is empty: a server that does not count fills in zeros
        counts = {name: amount for name, amount in counts.items() if amount}
    return cast(Usage, counts)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text(part.get("text") if isinstance(part, dict) else part) for part in content)
    return "" if content is None else str(content)
