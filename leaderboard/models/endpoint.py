"""Where a server is, and what it is sent with every call: its key, and the user's extra fields."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from urllib.request import getproxies

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.extra_body import HIDDEN, without_secrets

OPENAI = "https://api.openai.com/v1"
_API_VERSION = "api-version"  # the one part of a query that is known to be no secret
_SHORTEST_SECRET = 12  # shorter keys are placeholders such as "EMPTY", which a reply may well contain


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
    def may_use_proxy(self) -> bool:
        return bool(getproxies().keys() & {urlsplit(self.url).scheme, "all"})

    @property
    def key_headers(self) -> dict[str, str]:
        if not self.key:
            return {}
        # Azure's addresses with an api-version take the key in a header of their own.
        return {"authorization": f"Bearer {self.key}"} | ({"api-key": self.key} if self.api_version else {})

    def redact(self, text: str) -> str:
        """Servers echo keys in their errors."""
        for echo in self._echoes:
            text = echo.sub(HIDDEN, text)
        return text

    @cached_property
    def _echoes(self) -> list[re.Pattern[str]]:
        """The longest first, as one secret may hold another."""
        secrets = sorted(self.secrets, key=len, reverse=True)
        return [re.compile("".join(map(_spellings, s))) for s in secrets if len(s) >= _SHORTEST_SECRET]


def find_endpoint(base_url: str | None, api_key_env: str | None, fields: Mapping[str, Any] = {}) -> Endpoint:
    """OPENAI_API_KEY goes to OPENAI_BASE_URL, else to OpenAI. Others get only a key named for them."""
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
    recorded = without_secrets(dict(fields), secrets)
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
