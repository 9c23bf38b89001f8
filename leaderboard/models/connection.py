"""One call at a time to a chat-completions server, within limits on its time and size."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import httpx2

from leaderboard.errors import option
from leaderboard.models.backend import Reply
from leaderboard.models.completions import read_reply
from leaderboard.models.endpoint import Endpoint
from leaderboard.models.faults import Fault, Unreachable, read_fault

_LARGEST_REPLY = 64 << 20
_CONNECT_TIMEOUT = 10
certificates = cache(httpx2.create_ssl_context)  # those that the environment names, else the system's


class Connection(ABC):
    """Each worker has its own, because a shared pool looks over all its connections at every call."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._redact, self._deadline = endpoint.redact, 0.0
        self._timeout, self._connect_timeout = timeout, min(timeout, _CONNECT_TIMEOUT)
        self._url = httpx2.URL(f"{endpoint.url}/chat/completions", params=endpoint.query or None)

    def call(self, body: dict[str, Any]) -> Reply:
        """Raises `Fault` where there is no reply."""
        start = time.monotonic()
        self._deadline = start + self._timeout
        try:
            text = self._post(json.dumps(body).encode())
        except Fault as fault:
            if not fault.cut_off:
                raise
            return Reply("", {"seconds": round(time.monotonic() - start, 4), "finish_reason": "length"})
        return read_reply(text, time.monotonic() - start)

    @abstractmethod
    def _post(self, content: bytes) -> str:
        """The body of a success. It follows no redirect, which would take the key along."""

    def _read(self, status: int, headers: Mapping[str, str], chunks: Iterable[bytes]) -> str:
        """The body of a success. Any other status is raised as a `Fault`."""
        received = bytearray()
        for chunk in chunks:
            received += chunk
            if time.monotonic() > self._deadline:  # a socket's own limit is for each read
                raise self._timed_out()
            if len(received) > _LARGEST_REPLY:
                raise Fault(200, f"the reply is over {_LARGEST_REPLY >> 20} MB")
        text = self._redact(received.decode(errors="replace"))
        if not 200 <= status < 300:
            raise read_fault(status, text, headers)
        return text

    def _unreachable(self, cause: object) -> Fault:
        return Unreachable(None, self._redact(f"cannot connect ({cause})"))

    def _timed_out(self) -> Fault:
        return Fault(None, f"no reply within {self._timeout:g} s ({option('timeout')})")

    def _broken(self, cause: object) -> Fault:
        return Fault(None, self._redact(f"the connection broke ({cause})"))
