"""Calls through the `openai` client, which knows the OPENAI_* variables and every kind of proxy.

The body is encoded beforehand, which is cheaper, and the reply is read by us, as the client's parser trusts the server.
"""

from contextlib import closing
from typing import Any

import httpx2
import openai

from leaderboard.models.connection import Connection, certificates
from leaderboard.models.endpoint import Endpoint


class OpenAIConnection(Connection):
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        super().__init__(endpoint, timeout)
        transport = httpx2.Client(
            timeout=httpx2.Timeout(timeout, connect=self._connect_timeout),
            follow_redirects=False,
            verify=certificates(),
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

    def _post(self, content: bytes) -> str:
        try:
            return self._body(
                self._client.post(
                    str(self._url),
                    content=content,
                    options=self._options,
                    cast_to=httpx2.Response,
                    stream=True,
                )
            )
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            raise self._unreachable(cause)
        raise self._timed_out() if isinstance(cause, httpx2.TimeoutException) else self._broken(cause)

    def _set_headers(self, request: httpx2.Request) -> None:
        """The client would send its key and the headers of OPENAI_* to any address, so they are all replaced."""
        request.headers = self._headers.copy()
        request.headers["content-length"] = str(len(request.content))

    def _raise_if_refused(self, response: httpx2.Response) -> None:
        """Before the client sees an error, whose body it would read with no limit on its size or time."""
        if not response.is_success:
            self._body(response)

    def _body(self, response: httpx2.Response) -> str:
        with closing(response):
            return self._read(response.status_code, response.headers, response.iter_bytes())
