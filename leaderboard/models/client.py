"""Single calls to a chat-completions server through `openai`, within limits on their time and size."""

import json
import time
from contextlib import closing
from typing import Any

import httpx2
import openai

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.backend import Reply
from leaderboard.models.completions import Fault, Unreachable, read_fault, read_reply
from leaderboard.models.endpoint import Endpoint
from leaderboard.models.network import http_client

_LARGEST_REPLY = 64 << 20
_CONNECT_TIMEOUT = 10
_PLAIN_HEADERS = {"accept": "application/json", "content-type": "application/json", "user-agent": "marksheet"}


class Client:
    """Threads may share one. It retries nothing, and leaves the reading of a reply to `completions`."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        try:
            address = httpx2.URL(endpoint.url)
        except (ValueError, httpx2.InvalidURL) as error:
            raise LeaderboardError(
                f"cannot call {endpoint.url} ({error}); check {option('base_url')}"
            ) from None
        self._openai = openai.OpenAI(
            base_url=address,
            default_query=endpoint.query,
            api_key="not sent",
            max_retries=0,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT)),
            http_client=http_client(
                follow_redirects=False,  # a redirect would take the key along
                limits=httpx2.Limits(),  # the number of workers is the only bound
                event_hooks={
                    "request": [self._set_headers, self._set_deadline],
                    "response": [self._raise_if_refused],
                },
            ),
        )

    def close(self) -> None:
        self._openai.close()

    def call(self, body: dict[str, Any]) -> Reply:
        """The reply to one request. Raises `Fault` where there is none."""
        start = time.monotonic()
        try:
            text = self._post(body)
        except Fault as fault:
            if not fault.cut_off:
                raise
            return Reply("", {"seconds": round(time.monotonic() - start, 4), "finish_reason": "length"})
        return read_reply(text, time.monotonic() - start)

    def _post(self, body: dict[str, Any]) -> str:
        try:
            response = self._openai.post(
                "/chat/completions", content=json.dumps(body).encode(), cast_to=httpx2.Response, stream=True
            )
            return self._read(response)
        except openai.APIConnectionError as error:
            raise self._network_fault(error.__cause__) from None
        except (httpx2.HTTPError, UnicodeError) as error:
            raise self._network_fault(error) from None

    def _set_headers(self, request: httpx2.Request) -> None:
        """Send only this server's key. `openai` would send the headers of OPENAI_* to any address."""
        if not self._endpoint.home:
            plain = httpx2.Request("POST", request.url, headers=_PLAIN_HEADERS, content=request.content)
            request.headers = plain.headers
        request.headers.pop("authorization", None)
        request.headers.update(self._endpoint.key_headers)

    def _set_deadline(self, request: httpx2.Request) -> None:
        """Limit the whole call's time. The library's own limit is for each read."""
        request.extensions["deadline"] = time.monotonic() + self._timeout

    def _raise_if_refused(self, response: httpx2.Response) -> None:
        """Raise an error's `Fault` before `openai` reads its body, with no limit on size or time."""
        if not response.is_success:
            raise read_fault(response.status_code, self._read(response), response.headers)

    def _read(self, response: httpx2.Response) -> str:
        """A response's body, with any secret in it hidden."""
        received = bytearray()
        with closing(response):
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > response.request.extensions["deadline"]:
                    raise httpx2.ReadTimeout("the whole reply took too long")
                if len(received) > _LARGEST_REPLY:
                    raise Fault(200, f"the reply is over {_LARGEST_REPLY >> 20} MB")
        return self._endpoint.redact(received.decode(errors="replace"))

    def _network_fault(self, cause: BaseException | None) -> Fault:
        said = self._endpoint.redact(str(cause))
        # A UnicodeError comes from a name that no host can have.
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError | UnicodeError):
            return Unreachable(None, f"cannot connect ({said})")
        if isinstance(cause, httpx2.TimeoutException):
            return Fault(None, f"no reply within {self._timeout:g} s ({option('timeout')})")
        return Fault(None, f"the connection broke ({said})")
