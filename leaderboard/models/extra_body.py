"""Fields that the user adds to every call, and the secrets among them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from leaderboard.errors import LeaderboardError, option

ExtraBody = str | Mapping[str, Any] | None  # an object, or its JSON text
HIDDEN = "[key]"

# Marksheet sets these or relies on their defaults, and a run's settings would be untrue if they were changed.
_RESERVED = {"model", "messages", "stream", "n", "max_tokens", "max_completion_tokens", "temperature", "seed"}
_SECRET_NAME = re.compile(
    r"(?:key|keys|token|auth|sig)(?![a-z])|secret|passw|authorization|credential|signature|cookie|headers"
)
_SECRET_VALUE = re.compile(r"(?:Bearer |sk-|gsk_|hf_|xai-|AIza)\S{8}|\w+://[^/\s]*@")


def extra_fields(reasoning_effort: str | None, extra_body: ExtraBody) -> dict[str, Any]:
    """The two options as one object. No message repeats the body, which may hold a key."""
    try:
        given = json.loads(extra_body) if isinstance(extra_body, str) else dict(extra_body or {})
        fields = json.loads(json.dumps(given, allow_nan=False, sort_keys=True, ensure_ascii=False).encode())
    except (ValueError, TypeError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise LeaderboardError(f"""{option("extra_body")}: give a JSON object, such as '{{"top_p": 0.9}}'""")
    if reserved := sorted(fields.keys() & _RESERVED):
        raise LeaderboardError(
            f"{option('extra_body')}: the command sets `{reserved[0]}` itself, so leave it out"
        )
    if reasoning_effort and fields.setdefault("reasoning_effort", reasoning_effort) != reasoning_effort:
        raise LeaderboardError(
            f"{option('extra_body')} and {option('reasoning_effort')} give two efforts: give one"
        )
    return fields


def without_secrets(value: Any, secrets: list[str], named_secret: bool = False) -> Any:
    """A copy that is safe to record. Texts in `secrets` are hidden, and those found here are added to it."""
    if isinstance(value, dict):
        return {
            name: without_secrets(item, secrets, named_secret or bool(_SECRET_NAME.search(name.lower())))
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [without_secrets(item, secrets, named_secret) for item in value]
    if isinstance(value, str) and (named_secret or value in secrets or _SECRET_VALUE.search(value)):
        secrets.append(value.removeprefix("Bearer "))
        return HIDDEN
    return value
