"""A call that gave no reply: what the server said, what kind of fault that is, and its likely cure."""

import html
import json
import math
import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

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
_LIMIT_AND_NEED = re.compile(r"Limit (\d{1,12}),.{0,40}Requested ~?(\d{1,12})")
_WAIT = re.compile(
    r'(?:"retryDelay":\s*"|\b(?:try again|retry) (?:in|after) )((?:\d+(?:\.\d+)? ?[hms][a-z]* ?)+)', re.I
)
_DURATION = re.compile(r"([\d.]+) ?(ms|milli|h|m|s)", re.I)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}


@dataclass
class Fault(Exception):
    """`status` is None where the server sent nothing, and `wait` is the seconds that it asked for."""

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
    def wrong_address(self) -> bool:
        redirected = 300 <= (self.status or 0) < 400
        return redirected or self.status in (404, 405) or bool(_NO_ENDPOINT.search(self.detail))

    @property
    def rate_limited(self) -> bool:
        """Waiting cannot help a prompt that by itself is over the limit of tokens a minute."""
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
        """OpenAI sends an error where a model has used all of its tokens before it answered."""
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
    return max((wait for wait in [*said, _retry_after(headers)] if 0 < wait < math.inf), default=None)


def _retry_after(headers: Mapping[str, str]) -> float:
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        value = headers["retry-after"]
        return parsedate_to_datetime(value).timestamp() - time.time() if "," in value else float(value)
    except (KeyError, ValueError):
        return 0.0
