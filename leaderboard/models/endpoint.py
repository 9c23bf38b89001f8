"""Where a server is, what it is sent with every call, and which of that is secret."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from leaderboard.errors import LeaderboardError, option

OPENAI = "https://api.openai.com/v1"
_ANTHROPIC = "api.anthropic.com"
_API_VERSION = "api-version"  # the one part of a query that is known to be no secret
_SHORTEST_SECRET = 12  # shorter keys are placeholders such as "EMPTY", which a reply may well contain

ExtraBody = str | Mapping[str, Any] | None  # an object, or its JSON text
_HIDDEN = "[key]"

# Marksheet sets these or relies on their defaults, and a run's settings would be untrue if they were changed.
_RESERVED = {"model", "messages", "stream", "n", "max_tokens", "max_completion_tokens", "temperature", "seed"}
# The fields that bear on a reply or its price, of those that its manual on OpenAI compatibility lists as ignored.
_IGNORED_BY_ANTHROPIC = {
    "response_format",
    "presence_penalty",
    "frequency_penalty",
    "logit_bias",
    "service_tier",
}
_SECRET_NAME = re.compile(
    r"(?:key|keys|token|auth|sig)(?![a-z])|secret|passw|authorization|credential|signature|cookie|headers"
)
_SECRET_VALUE = re.compile(r"(?:Bearer |sk-|gsk_|hf_|xai-|AIza)\S{8}|\w+://[^/\s]*@")


@dataclass(frozen=True, repr=False)
class Endpoint:
    url: str  # safe to record: no query, which may hold a token
    home: bool  # whether it is the server that the OPENAI_* variables were set for
    key: str | None
    key_variable: str
    query: dict[str, str]
    fields: dict[str, Any]  # added to the body of every call
    recorded_fields: dict[str, Any]  # the same, without their secrets
    secrets: list[str]

    @property
    def api_version(self) -> str | None:
        return self.query.get(_API_VERSION)

    @property
    def is_anthropic(self) -> bool:
        return urlsplit(self.url).hostname == _ANTHROPIC

    def check_heeded(self, temperature: float = 0.0) -> None:
        """Refuse a setting that this server would ignore without a word, since the run would record it."""
        if not self.is_anthropic:
            return
        if "reasoning_effort" in self.fields:
            thinking = '{"thinking": {"type": "enabled", "budget_tokens": 4000}}'
            raise LeaderboardError(
                f"Anthropic ignores {option('reasoning_effort')}: give {option('extra_body')} '{thinking}' "
                f"instead, and a {option('max_tokens')} above that budget"
            )
        if ignored := sorted(self.fields.keys() & _IGNORED_BY_ANTHROPIC):
            raise LeaderboardError(
                f"{option('extra_body')}: Anthropic ignores `{ignored[0]}`, so leave it out"
            )
        if temperature > 1:
            raise LeaderboardError(f"Anthropic treats a {option('temperature')} above 1 as 1: give 1 or less")

    @property
    def key_headers(self) -> dict[str, str]:
        if not self.key:
            return {}
        # Azure's addresses with an api-version take the key in a header of their own.
        return {"authorization": f"Bearer {self.key}"} | ({"api-key": self.key} if self.api_version else {})

    def redact(self, text: str) -> str:
        """The text with every secret hidden, since servers echo keys in their errors."""
        for echo in self._echoes:
            text = echo.sub(_HIDDEN, text)
        return text

    @cached_property
    def _echoes(self) -> list[re.Pattern[str]]:
        """A pattern for each secret. The longest comes first, as one secret may hold another."""
        secrets = sorted(self.secrets, key=len, reverse=True)
        return [re.compile("".join(map(_spellings, s))) for s in secrets if len(s) >= _SHORTEST_SECRET]


def find_endpoint(base_url: str | None, api_key_env: str | None, fields: Mapping[str, Any] = {}) -> Endpoint:
    """The server that the options and the environment name.

    OPENAI_API_KEY goes to OPENAI_BASE_URL, else to OpenAI. Any other server gets only a key named for it.
    """
    home_url = os.environ.get("OPENAI_BASE_URL") or OPENAI
    home_origin = _origin(home_url, "OPENAI_BASE_URL")
    home = not base_url or _origin(base_url, option("base_url")) == home_origin
    variable = api_key_env or "OPENAI_API_KEY"
    key = os.environ.get(variable, "").strip() if api_key_env or home else ""
    if api_key_env and not key:
        # The value is not repeated: people paste the key itself here.
        raise LeaderboardError(
            f"{option('api_key_env')}: no such variable is set; give its name, not the key itself"
        )
    if not (key.isascii() and key.isprintable()):
        raise LeaderboardError("The API key holds characters that no key has: copy it again")
    parts = urlsplit(base_url or home_url)
    url = parts._replace(query="", fragment="").geturl().rstrip("/").removesuffix("/chat/completions")
    query = dict(parse_qsl(parts.query))
    secrets = [value for name, value in [("key", key), *query.items()] if value and name != _API_VERSION]
    recorded = _without_secrets(dict(fields), secrets)
    return Endpoint(url, home, key or None, variable, query, dict(fields), recorded, secrets)


def _spellings(character: str) -> str:
    """A pattern for the character as itself, or as JSON or a web address may escape it."""
    if character.isascii() and character.isalnum():
        return character
    in_json = re.escape(json.dumps(character)[1:-1])
    in_address = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    escapes = [
        in_json,
        rf"\\u{ord(character):04x}",
        in_address,
        *{"/": [r"\\/"], " ": [r"\+"]}.get(character, []),
    ]
    return f"(?i:{'|'.join(escapes)}|{re.escape(character)})"


def _origin(url: str, source: str) -> tuple[str, str, int]:
    try:
        parts = urlsplit(url)
        if parts.username or parts.password:
            raise LeaderboardError(
                f"{source} holds a password: give the key with {option('api_key_env')} instead"
            )
        if parts.scheme in ("http", "https") and parts.hostname and url.isprintable():
            return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        pass
    raise LeaderboardError(f"{source} is not a web address: write it like http://localhost:8000/v1")


def extra_fields(reasoning_effort: str | None, extra_body: ExtraBody) -> dict[str, Any]:
    """The fields that the two options add to every call. No message repeats the body, which may hold a key."""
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


def _without_secrets(value: Any, secrets: list[str], named_secret: bool = False) -> Any:
    """A copy that is safe to record. Texts in `secrets` are hidden, and those found here are added to it."""
    if isinstance(value, dict):
        return {
            name: _without_secrets(item, secrets, named_secret or bool(_SECRET_NAME.search(name.lower())))
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_without_secrets(item, secrets, named_secret) for item in value]
    if isinstance(value, str) and (named_secret or value in secrets or _SECRET_VALUE.search(value)):
        secrets.append(value.removeprefix("Bearer "))
        return _HIDDEN
    return value
