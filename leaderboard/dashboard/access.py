"""Whether this request is answered, and may change the database. By default, only one from this machine."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

import streamlit as st
from streamlit import config

from leaderboard.errors import LeaderboardError
from leaderboard.paths import is_loopback, is_read_only

READ_ONLY = (
    "This dashboard is read-only. Results are changed on the machine that serves it, "
    "or by anyone if it is started with --allow-writes."
)
OTHER_NAME = (
    "This dashboard answers only at localhost. To host it under another name, "
    "start it with LEADERBOARD_READ_ONLY=1, or give that name in STREAMLIT_SERVER_ALLOWED_HOSTS."
)
# Proxies and tunnels add these. No page's script can add a header to a WebSocket.
_PROXY_HEADERS = ("forwarded", "via", "x-", "cf-", "cdn-loop", "true-client-ip", "tailscale-")
_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Request:
    """What is known of a browser's connection."""

    headers: Mapping[str, str]  # by their names in lower case
    peer: str | None = None  # Streamlit gives None for 127.0.0.1 and ::1
    shown: str | None = None  # the address that the browser says it shows

    @property
    def is_forwarded(self) -> bool:
        return any(name.startswith(_PROXY_HEADERS) for name in self.headers)

    @property
    def is_from_loopback(self) -> bool:
        return self.peer is None or is_loopback(self.peer)

    def is_direct(self, port: int) -> bool:
        """Straight from this machine: nothing in it speaks of another machine, name or port."""
        places = [self.host, *map(_place, filter(None, (self.headers.get("origin"), self.shown)))]
        is_here = all(is_loopback(name) and number == port for name, number in places)
        return is_here and self.is_from_loopback and not self.is_forwarded

    @property
    def host(self) -> tuple[str | None, int | None]:
        return _place(f"http://{self.headers.get('host', '')}")


def is_answered() -> bool:
    """Only a local host name is, unless the server was told that it is hosted, or which names to accept.

    Otherwise another site could point its own name at this machine, and its page could read the results.
    """
    is_hosted = is_read_only() or not is_loopback(st.get_option("server.address"))
    return is_hosted or bool(st.get_option("server.allowedHosts")) or is_loopback(_request().host[0])


def may_write() -> bool:
    if is_read_only():
        return False
    if os.environ.get("LEADERBOARD_ALLOW_WRITES") == "1":
        return is_answered()
    return is_loopback(st.get_option("server.address")) and _request().is_direct(st.get_option("server.port"))


def require_writes() -> None:
    """Call before every write: a browser can press a button that is disabled."""
    if not may_write():
        raise LeaderboardError(READ_ONLY)


def _request() -> Request:
    """A browser that has gone leaves no headers, and so cannot write."""
    if config.get_option("global.appTest"):  # Streamlit's AppTest runs a page with no server
        return Request({"host": f"localhost:{st.get_option('server.port')}"})
    headers = {name.lower(): value for name, value in st.context.headers.items()}
    return Request(headers, st.context.ip_address, st.context.url)


def _place(url: str) -> tuple[str | None, int | None]:
    try:
        parts = urlsplit(url)
        return parts.hostname, parts.port or _PORTS.get(parts.scheme)
    except ValueError:
        return None, None
