"""One file over HTTP, whole or not at all."""

import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit

import truststore

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.files import limits

_SILENT_SECONDS = 60
_BUSY = (429, 502, 503, 504)
_TRIES, _LONGEST_WAIT = 5, 300
_CURE = f"or download it elsewhere and pass {option('source')} PATH"


class UnreachableError(LeaderboardError):
    pass


class RefusedError(LeaderboardError):
    """The server will not give this file, though it may give others."""


class _Bearer(urllib.request.BaseHandler):
    """Adds a token to requests for one origin. A redirect to any other goes without it."""

    def __init__(self, url: str, token: str) -> None:
        self._origin, self._token = urlsplit(url)[:2], token

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        if self._token and urlsplit(request.full_url)[:2] == self._origin:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        return request

    https_request = http_request


def download(url: str, target: Path, progress: Callable[[int, int | None], None], token: str = "") -> None:
    """`progress` is told the bytes so far, and the total if the server states it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    broken = LeaderboardError(f"{url}: the download broke off, and nothing was stored; try again, {_CURE}")
    with _open(url, token) as reply, target.open("wb") as file:
        done, total = 0, reply.length
        while True:
            try:
                chunk = reply.read(1 << 18)
            except (OSError, HTTPException):
                raise broken from None
            if not chunk:
                break
            done += file.write(chunk)
            if done > limits.FILE_BYTES:
                raise LeaderboardError(
                    f"{url}: it is larger than the limit of {limits.size_text(limits.FILE_BYTES)}"
                )
            progress(done, total)
    if total not in (None, done):
        raise broken


def _open(url: str, token: str, tries: int = 1) -> HTTPResponse:
    # The system's own certificates, which include those of a company's proxy.
    secure = urllib.request.HTTPSHandler(context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "marksheet"})
        reply: HTTPResponse = urllib.request.build_opener(secure, _Bearer(url, token)).open(
            request, timeout=_SILENT_SECONDS
        )
        return reply
    except urllib.error.HTTPError as error:
        error.close()
        wait = _seconds(error.headers.get("Retry-After", ""), 2.0**tries)
        if error.code not in _BUSY or tries == _TRIES or wait > _LONGEST_WAIT:
            kind = LeaderboardError if error.code in _BUSY else RefusedError
            raise kind(f"{url}: the server answered {error.code}; try again later, {_CURE}") from None
    except (OSError, HTTPException, ValueError) as error:
        cause, host = getattr(error, "reason", error), urlsplit(url).netloc or url
        if isinstance(cause, ssl.SSLCertVerificationError):
            cure = "add your network's certificate to the system's, or name it in SSL_CERT_FILE"
            raise UnreachableError(f"{host}: its certificate is not trusted; {cure}, {_CURE}") from None
        raise UnreachableError(
            f"cannot reach {host} ({getattr(cause, 'strerror', None) or cause}): "
            f"you may be offline; connect and try again, {_CURE}"
        ) from None
    time.sleep(wait)
    return _open(url, token, tries + 1)


def _seconds(retry_after: str, otherwise: float) -> float:
    """The header holds a number of seconds, or a date."""
    with suppress(ValueError):
        return (
            int(retry_after)
            if retry_after.isdecimal()
            else max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
        )
    return otherwise
