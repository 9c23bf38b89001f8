"""A request to a publisher: tried again while the server is busy, and explained where it fails."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.network import http_client, proxy_cure
from leaderboard.models.waiting import retry_after

SILENT_SECONDS = 60
_BUSY = (429, 502, 503, 504)
_TRIES, _LONGEST_WAIT = 5, 300
_CURE = f"or download it elsewhere and pass {option('source')} PATH"

_T = TypeVar("_T")


class UnreachableError(LeaderboardError):
    """No whole answer came."""


class RefusedError(LeaderboardError):
    """The server will not give this file, though it may give others."""


def request(url: str, send: Callable[[], _T], tries: int = _TRIES, cures: Mapping[int, str] = {}) -> _T:
    """Call `send`, again while the server is busy. A failure becomes an error that names its cure.

    `cures` are those of particular statuses.
    """
    import httpx2

    http_client().close()  # `send` makes its own, and would not explain a fault of the environment
    for tried in range(1, tries + 1):
        try:
            return send()
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            # huggingface_hub wraps a failed request in an OSError of its own.
            cause = error.__cause__ if isinstance(error, FileNotFoundError) and error.__cause__ else error
            if not hasattr(cause, "response"):
                raise _network_error(url, cause) from None
            reply = cause.response
        wait = retry_after(reply.headers) or 2.0**tried
        if reply.status_code not in _BUSY or tried == tries or wait > _LONGEST_WAIT:
            break
        time.sleep(wait)
    kind = LeaderboardError if reply.status_code in _BUSY else RefusedError
    cure = cures.get(reply.status_code, "try again later")
    raise kind(f"{url}: the server answered {reply.status_code}; {cure}, {_CURE}")


def _network_error(url: str, cause: BaseException) -> BaseException:
    """What to raise for a request that got no whole answer. A fault of the disk is left as it is."""
    import httpx2

    if "CERTIFICATE_VERIFY_FAILED" in str(cause):
        cure = "add your network's certificate to the system's, or name it in SSL_CERT_FILE"
        return UnreachableError(f"{url}: its certificate is not trusted; {cure}, {_CURE}")
    if isinstance(cause, httpx2.RemoteProtocolError | httpx2.ReadError | httpx2.ReadTimeout):
        return UnreachableError(f"{url}: the download broke off, and nothing was stored; try again, {_CURE}")
    if isinstance(cause, OSError) and cause.errno:
        return cause
    cure = proxy_cure(url) or "you may be offline; connect and try again"
    return UnreachableError(f"cannot reach {url} ({cause}): {cure}, {_CURE}")
