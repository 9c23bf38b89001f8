"""Calls straight to a server through `http.client`, which takes a quarter of the `openai` client's CPU time."""

import socket
import ssl
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, IncompleteRead

from leaderboard.models.connection import Connection, certificates
from leaderboard.models.endpoint import Endpoint

_LONGEST_IDLE = 5  # seconds; after that the server, or a router, may be dropping the connection
_HEADERS = {"accept": "application/json", "content-type": "application/json", "user-agent": "marksheet"}


class DirectConnection(Connection):
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        super().__init__(endpoint, timeout)
        host, port = self._url.raw_host.decode(), self._url.port
        self._http = (
            HTTPSConnection(host, port or 443, timeout=self._connect_timeout, context=certificates())
            if self._url.scheme == "https"
            else HTTPConnection(host, port or 80, timeout=self._connect_timeout)
        )
        self._path, self._headers = self._url.raw_path.decode(), _HEADERS | endpoint.key_headers
        self._last_used = 0.0
        weakref.finalize(self, self._http.close)

    def _post(self, content: bytes) -> str:
        with ExitStack() as on_failure:
            on_failure.callback(self._http.close)  # the rest of a reply must not be read as the next one
            self._connect()
            try:
                with suppress(ConnectionError, ssl.SSLEOFError):  # it may refuse a long prompt half-way
                    self._http.request("POST", self._path, content, self._headers)
                with self._http.getresponse() as response:
                    headers = {name.lower(): value for name, value in response.getheaders()}
                    text = self._read(response.status, headers, _chunks(response))
            except TimeoutError:
                raise self._timed_out() from None
            except (OSError, HTTPException) as error:
                raise self._broken(error) from None
            on_failure.pop_all()
        self._last_used = time.monotonic()
        return text

    def _connect(self) -> None:
        """The last call's connection is used again if it is still open."""
        http, fresh = self._http, time.monotonic() - self._last_used < _LONGEST_IDLE
        if not (http.sock and fresh and _is_quiet(http.sock)):
            http.close()
            try:
                http.connect()
            except (OSError, UnicodeError) as error:  # the second is for a name that no host can have
                raise self._unreachable(error) from None
        http.sock.settimeout(self._timeout)


def _is_quiet(open_socket: socket.socket) -> bool:
    """Between calls there is something to read only if the server has hung up."""
    open_socket.setblocking(False)
    try:
        open_socket.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError | ssl.SSLWantReadError)
    return False


def _chunks(response: HTTPResponse) -> Iterator[bytes]:
    while chunk := response.read1(1 << 16):
        yield chunk
    if response.length:
        raise IncompleteRead(b"", response.length)
