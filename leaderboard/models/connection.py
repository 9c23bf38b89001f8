"""One call at a time to a chat-completions server, through the `openai` client.

The body is encoded here, which is cheaper, and the reply is read here, as the client's parser trusts the server.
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
        import openai  # it takes a second, which a dry run need not spend

        self._redact, self._timeout, self._deadline = endpoint.redact, timeout, 0.0
        self._url = str(httpx2.URL(f"{endpoint.url}/chat/completions", params=endpoint.query or None))
        transport = httpx2.Client(
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            follow_redirects=False,  # a redirect would take the key along
            verify=_certificates(),
            event_hooks={"request": [self._set_headers], "response": [self._raise_if_refused]},
        )
        client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="not sent",
            max_retries=0,
            timeout=transport.timeout,
            http_client=transport,
        )
        self._headers = httpx2.Request("POST", self._url, headers=transport.headers).headers  # with the host
        self._headers.update({"accept": "application/json", "content-type": "application/json"})
        if endpoint.home:  # the organisation, project and custom headers of OPENAI_*
            own = client.default_headers.items()
            self._headers.update({name: value for name, value in own if isinstance(value, str)})
            self._headers.pop("authorization", None)
        self._headers.update(endpoint.key_headers)
        # Merging headers is much of the client's work, so it is spared those that `_set_headers` would replace.
        transport.headers.clear()
        unsent: dict[str, Any] = dict.fromkeys(client.default_headers, openai.omit)
        self._client = client.with_options(default_headers=unsent)
        # These are the defaults. The client makes a deep copy of each that a call leaves out.
        self._options = openai.RequestOptions(
            params={}, headers={}, max_retries=0, timeout=transport.timeout, security={"bearer_auth": True}
        )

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

    def _post(self, content: bytes) -> str:
        from openai import APIConnectionError

        try:
            return self._read(
                self._client.post(
                    self._url, content=content, options=self._options, cast_to=httpx2.Response, stream=True
                )
            )
        except (APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ if isinstance(error, APIConnectionError) else error
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            raise Unreachable(None, self._redact(f"cannot connect ({cause})"))
        if isinstance(cause, httpx2.TimeoutException):
            raise Fault(None, f"no reply within {self._timeout:g} s ({option('timeout')})")
        raise Fault(None, self._redact(f"the connection broke ({cause})"))

    def _set_headers(self, request: httpx2.Request) -> None:
        """The client would send its key and the headers of OPENAI_* to any address, so they are all replaced."""
        request.headers = self._headers.copy()
        request.headers["content-length"] = str(len(request.content))

    def _raise_if_refused(self, response: httpx2.Response) -> None:
        """Before the client sees an error, whose body it would read with no limit on its size or time."""
        if not response.is_success:
            raise read_fault(response.status_code, self._read(response), response.headers)

    def _read(self, response: httpx2.Response) -> str:
        received = bytearray()
        with closing(response):
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > self._deadline:  # the client's own limit is for each read
                    raise httpx2.ReadTimeout("")
                if len(received) > _LARGEST_REPLY:
                    raise Fault(200, f"the reply is over {_LARGEST_REPLY >> 20} MB")
        return self._redact(received.decode(errors="replace"))
