"""One call at a time to a chat-completions server.

Calls go straight to httpx2, the `openai` client's own transport. Built through that client, each costs
twice the CPU time, and its parser trusts the server.
"""

import json
import time
from contextlib import closing
from functools import cache
from typing import Any

import httpx2

from leaderboard.errors import option
from leaderboard.models.backend import Reply
from leaderboard.models.completions import read_reply
from leaderboard.models.endpoint import Endpoint
from leaderboard.models.faults import Fault, Unreachable, read_fault

_LARGEST_REPLY = 64 << 20
_certificates = cache(httpx2.create_ssl_context)


class Connection:
    """Each worker has its own, because a shared pool looks over all its connections at every call."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._redact, self._timeout = endpoint.redact, timeout
        self._client = httpx2.Client(
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            follow_redirects=False,  # a redirect would take the key along
            verify=_certificates(),
        )
        self._url = httpx2.URL(f"{endpoint.url}/chat/completions", params=endpoint.query or None)
        self._headers = self._client.headers.copy()
        self._headers.update({"accept": "application/json", "content-type": "application/json"})
        if endpoint.home:
            self._headers.update(_openai_headers(self._client))
        self._headers.update(endpoint.key_headers)

    def call(self, body: dict[str, Any]) -> Reply:
        """Raises `Fault` where there is no reply."""
        start = time.monotonic()
        response, text = self._post(body, start + self._timeout)
        seconds = time.monotonic() - start
        if response.is_success:
            return read_reply(text, seconds)
        fault = read_fault(response.status_code, text, response.headers)
        if not fault.cut_off:
            raise fault
        return Reply("", {"seconds": round(seconds, 4), "finish_reason": "length"})

    def _post(self, body: dict[str, Any], deadline: float) -> tuple[httpx2.Response, str]:
        request = httpx2.Request("POST", self._url, headers=self._headers, content=json.dumps(body).encode())
        received = bytearray()
        try:
            with closing(self._client.send(request, stream=True)) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if time.monotonic() > deadline:  # the client's own limit is for each read
                        raise httpx2.ReadTimeout("")
                    if len(received) > _LARGEST_REPLY:
                        raise Fault(200, f"the reply is over {_LARGEST_REPLY >> 20} MB")
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise Unreachable(None, self._redact(f"cannot connect ({error})")) from None
        except httpx2.TimeoutException:
            raise Fault(None, f"no reply within {self._timeout:g} s ({option('timeout')})") from None
        except httpx2.HTTPError as error:
            raise Fault(None, self._redact(f"the connection broke ({error})")) from None
        return response, self._redact(received.decode(errors="replace"))


def _openai_headers(transport: httpx2.Client) -> dict[str, str]:
    """What the `openai` client would send: the organisation, project and custom headers of OPENAI_*."""
    import openai  # it takes a second

    headers = openai.OpenAI(api_key="not sent", http_client=transport).default_headers
    return {
        name: value
        for name, value in headers.items()
        if isinstance(value, str) and name.lower() != "authorization"
    }
