"""One file over HTTP, whole or not at all."""

import urllib.error
import urllib.request
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.files import limits

_SILENT_SECONDS = 60
_CURE = f"or download it elsewhere and pass {option('source')} PATH"


class UnreachableError(LeaderboardError):
    pass


def download(url: str, target: Path, progress: Callable[[int, int | None], None]) -> None:
    """`progress` is told the bytes so far, and the total if the server states it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "marksheet"})
        reply = urllib.request.urlopen(request, timeout=_SILENT_SECONDS)
    except urllib.error.HTTPError as error:
        error.close()
        raise LeaderboardError(f"{url}: the server answered {error.code}; try again later, {_CURE}") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        raise UnreachableError(
            f"cannot reach {urlsplit(url).netloc or url} ({getattr(cause, 'strerror', None) or cause}): "
            f"you may be offline; connect and try again, {_CURE}"
        ) from None
    broken = LeaderboardError(f"{url}: the download broke off, and nothing was stored; try again, {_CURE}")
    with reply, target.open("wb") as file:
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
                limit = limits.size_text(limits.FILE_BYTES)
                raise LeaderboardError(f"{url}: it is larger than the limit of {limit}")
            progress(done, total)
    if total not in (None, done):
        raise broken
