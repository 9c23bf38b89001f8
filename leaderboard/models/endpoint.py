"""Where a server is, and which key it may be sent."""

import os
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from leaderboard.errors import LeaderboardError, option

OPENAI = "https://api.openai.com/v1"
_SHORTEST_SECRET = 12  # shorter keys are placeholders such as "EMPTY", which a reply may well contain


@dataclass(frozen=True)
class Endpoint:
    url: str  # safe to record: no query, which may hold a token
    home: bool  # whether it is the server that the OPENAI_* variables were set for
    key: str | None = field(repr=False)
    query: dict[str, str] = field(repr=False)

    def redact(self, text: str) -> str:
        """Servers echo keys in their errors."""
        for secret in (self.key, *self.query.values()):
            if secret and len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[key]")
        return text


def find_endpoint(base_url: str | None, api_key_env: str | None) -> Endpoint:
    """OPENAI_API_KEY goes to OPENAI_BASE_URL, else to OpenAI. Others get only a key named for them."""
    home_url = os.environ.get("OPENAI_BASE_URL") or OPENAI
    home_origin = _origin(home_url, "OPENAI_BASE_URL")
    home = not base_url or _origin(base_url, option("base_url")) == home_origin
    key = os.environ.get(api_key_env or "OPENAI_API_KEY", "").strip() if api_key_env or home else ""
    if api_key_env and not key:
        # The value is not repeated: people paste the key itself here.
        raise LeaderboardError(
            f"{option('api_key_env')}: no such variable is set; give its name, not the key itself"
        )
    if not (key.isascii() and key.isprintable()):
        raise LeaderboardError("The API key holds characters that no key has: copy it again")
    parts = urlsplit(base_url or home_url)
    url = parts._replace(query="", fragment="").geturl().rstrip("/").removesuffix("/chat/completions")
    return Endpoint(url, home, key or None, dict(parse_qsl(parts.query)))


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
