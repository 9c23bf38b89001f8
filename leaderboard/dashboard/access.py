"""Whether this request may change the database. Only the user of this machine may, unless others were allowed."""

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
        places = [self._host, *map(_place, filter(None, (self.headers.get("origin"), self.shown)))]
        is_here = all(is_loopback(name) and number == port for name, number in places)
        return is_here and self.is_from_loopback and not self.is_forwarded

    @property
    def may_be_rebound(self) -> bool:
        """It looks like another site's page in a browser here, whose name was pointed at this machine."""
        return self.is_from_loopback and not self.is_forwarded and not is_loopback(self._host[0])

    @property
    def _host(self) -> tuple[str | None, int | None]:
        return _place(f"http://{self.headers.get('host', '')}")


def may_write() -> bool:
    if is_read_only():
        return False
    is_private, request = is_loopback(st.get_option("server.address")), _request()
    if os.environ.get("LEADERBOARD_ALLOW_WRITES") == "1":
        names_are_checked = st.get_option("server.allowedHosts")
        return not is_private or bool(names_are_checked) or not request.may_be_rebound
    return is_private and request.is_direct(st.get_option("server.port"))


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
