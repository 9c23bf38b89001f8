"""The environment's proxy and certificates, which calls to a model and downloads both use."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from leaderboard.errors import LeaderboardError

if TYPE_CHECKING:
    from ssl import SSLContext

    import httpx2


def http_client(**options: Any) -> httpx2.Client:
    """A client with these options. Raises `LeaderboardError`, with the variable to mend, where none can be made."""
    import httpx2

    try:
        return httpx2.Client(verify=_certificates(), **options)
    except OSError as error:
        raise LeaderboardError(
            f"SSL_CERT_FILE: cannot load its certificates ({error.strerror}); name a PEM file, or unset it"
        ) from None
    except ImportError:
        raise LeaderboardError("A SOCKS proxy needs socksio: pip install 'httpx2[socks]'") from None
    except (ValueError, httpx2.InvalidURL):  # not repeated, as a proxy's address may hold a password
        raise LeaderboardError(
            "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not a proxy's address: write it like "
            "http://proxy:3128 or socks5://proxy:1080"
        ) from None


def proxy_cure(url: str) -> str | None:
    """What to check if calls to `url` go through a proxy. It omits the address, which may hold a password."""
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    names = [f"{scheme}_proxy" for scheme in (parts.scheme, "all") if scheme in proxies]
    if not names or proxy_bypass(parts.netloc):
        return None
    where = next(filter(os.environ.get, (names[0], names[0].upper())), "the system's settings")
    return f"calls go through the proxy in {where}, so check that, or add this server to NO_PROXY"


@cache
def _certificates() -> SSLContext:
    """Those that the environment names, else the system's."""
    import httpx2

    return httpx2.create_ssl_context()
