"""Any OpenAI-compatible server, with bounded concurrency."""

import random
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.backend import Deliver, Reply, Request
from leaderboard.models.completions import Fault, read_fault, read_reply
from leaderboard.models.endpoint import OPENAI, find_endpoint
from leaderboard.text import storable

FIRST_WAIT = 0.5  # seconds, doubled at each retry
LONGEST_WAIT = 300.0
OUTAGE = 20  # calls in a row that found the server unavailable, retries and all
_LARGEST_REPLY = 64 << 20
_NEUTRAL_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "connection",
    "content-type",
    "content-length",
    "user-agent",
}
_RESUME = "the same command then resumes"

Changes = dict[str, str | None]  # a refused parameter, and the name to send it under instead


class ServerBackend:
    def __init__(
        self,
        model: str,
        base_url: str | None,
        api_key_env: str | None,
        concurrency: int,
        timeout: float,
        retries: int,
    ) -> None:
        if concurrency < 1 or not timeout > 0 or retries < 0:
            raise LeaderboardError(
                f"{option('concurrency')} and {option('timeout')} must be above 0, and {option('retries')} 0 or more"
            )
        self.model = model
        self._endpoint = find_endpoint(base_url, api_key_env)
        self._concurrency, self._timeout, self._retries = concurrency, timeout, retries
        self._clients: list[Any] = []
        self._changes: Changes = {}
        self._paused_until = 0.0
        self._answered = False
        self._unavailable = 0

    @property
    def identity(self) -> str:
        return f"server {self._endpoint.url} {self.model}"

    @property
    def settings(self) -> dict[str, Any]:
        adjusted = {"adjusted": _describe(self._changes)} if self._changes else {}
        return {"backend": "server", "model": self.model, "base_url": self._endpoint.url, **adjusted}

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        if self._endpoint.url == OPENAI and not self._endpoint.key:
            raise LeaderboardError(
                f"No way to reach {self.model}: set OPENAI_API_KEY, or give {option('base_url')} or {option('local')}"
            )
        # A client each: a shared pool looks over all its connections at every call.
        wanted = min(self._concurrency, len(requests))
        self._clients += [self._new_client() for _ in range(wanted - len(self._clients))]
        waiting = iter(enumerate(requests))
        lock, stop = threading.Lock(), threading.Event()
        failures: list[Exception] = []

        def work(client: Any) -> None:
            try:
                while not stop.is_set():
                    with lock:
                        job = next(waiting, None)
                    if job is None or (reply := self._persist(client, job[1], stop)) is None:
                        return
                    # Delivered before the next call starts, so a crash loses only the calls in flight.
                    with lock:
                        deliver(job[0], reply)
            except Exception as error:
                failures.append(error)
                stop.set()

        # Daemons, so that Ctrl-C does not wait for a slow server.
        workers = [threading.Thread(target=work, args=(c,), daemon=True) for c in self._clients[:wanted]]
        try:
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
        finally:
            stop.set()
        if failures:
            raise failures[0]

    def _persist(self, client: Any, request: Request, stop: threading.Event) -> Reply | None:
        """Call until there is a reply or no hope of one. None where the job was stopped meanwhile."""
        changes, lasting = dict(self._changes), True
        retries, wait = 0, 0.0
        while not stop.wait(max(wait, self._paused_until - time.monotonic())):
            parameters = _parameters(request, changes)
            try:
                reply = self._call(client, request, parameters)
            except Fault as fault:
                if refused := fault.refused(parameters):
                    renamed = refused == "max_tokens" and "max_completion_tokens" in fault.detail
                    original = "max_tokens" if refused == "max_completion_tokens" else refused
                    changes[original] = "max_completion_tokens" if renamed and not fault.too_long else None
                    lasting &= not fault.too_long  # one long prompt must not lift the limit on the rest
                    continue
                last = retries == self._retries or not fault.passing
                self._stop_if_hopeless(fault, retries, last)
                if last:
                    return Reply(None, {"error": str(fault)})
                wait = min(LONGEST_WAIT, fault.wait or FIRST_WAIT * 2**retries * random.uniform(0.75, 1))
                retries += 1
                if fault.status == 429:  # the limit is shared, so every worker waits
                    self._paused_until = max(self._paused_until, time.monotonic() + wait)
                continue
            self._answered, self._unavailable = True, 0
            if changes:
                reply.usage["adjusted"] = _describe(changes)
                if lasting:
                    self._changes = self._changes | changes
            return reply
        return None

    def _stop_if_hopeless(self, fault: Fault, retries: int, last: bool) -> None:
        self._unavailable += last and fault.unavailable
        cure = None
        if fault.out_of_credit:
            cure = f"the quota is used up, so add credit; {_RESUME}"
        elif fault.status == 401 or (fault.status == 403 and not self._answered):
            cure = (
                "check the key"
                if self._endpoint.key
                else f"no key was sent, so name one with {option('api_key_env')}"
            )
        elif fault.status in (404, 405) or 300 <= (fault.status or 0) < 400:
            cure = f"check the model's name, and {option('base_url')}, which usually ends in /v1"
        elif isinstance(fault, _Unreachable) and not self._answered and (last or retries):
            cure = f"check {option('base_url')}, and that the server is running"
        elif self._unavailable >= OUTAGE:
            self._unavailable = 0
            cure = f"{OUTAGE} calls in a row failed, so wait for the server or lower {option('concurrency')}; {_RESUME}"
        if cure:
            raise LeaderboardError(f"{self.model} at {self._endpoint.url}: {fault}; {cure}")

    def _call(self, client: Any, request: Request, parameters: dict[str, Any]) -> Reply:
        import httpx2
        import openai

        redact, start = self._endpoint.redact, time.monotonic()
        late = Fault(None, f"no reply within {self._timeout:g} s ({option('timeout')})")
        messages = [message | {"content": storable(message["content"])} for message in request.messages]
        body = bytearray()
        try:
            # The body is read here as it comes: the client's own parser trusts the server.
            sent = {"model": self.model, "messages": messages, **parameters}
            response = client.post("/chat/completions", body=sent, cast_to=httpx2.Response, stream=True)
            with closing(response):
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() - start > self._timeout:  # the client's own limit is for each read
                        raise late
                    if len(body) > _LARGEST_REPLY:
                        raise Fault(200, f"the reply is over {_LARGEST_REPLY >> 20} MB")
        except openai.APIStatusError as error:
            raise read_fault(error.status_code, redact(error.response.text), error.response.headers) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise _Unreachable(None, redact(f"cannot connect ({cause})")) from None
            if isinstance(cause, httpx2.TimeoutException):
                raise late from None
            raise Fault(None, redact(f"the connection broke ({cause})")) from None
        return read_reply(redact(body.decode(errors="replace")), time.monotonic() - start)

    @cached_property
    def _certificates(self) -> Any:
        import httpx2

        return httpx2.create_ssl_context()

    def _new_client(self) -> Any:
        import httpx2
        import openai

        endpoint = self._endpoint

        def vet_headers(request: httpx2.Request) -> None:
            """The client adds the organisation, project and custom headers of OPENAI_* to any address."""
            if not endpoint.home:
                for name in set(request.headers) - _NEUTRAL_HEADERS:
                    del request.headers[name]
            request.headers.pop("authorization", None)
            if endpoint.key:
                request.headers["authorization"] = f"Bearer {endpoint.key}"

        return openai.OpenAI(
            base_url=endpoint.url,
            api_key="set by vet_headers",
            default_query=endpoint.query,
            max_retries=0,
            timeout=httpx2.Timeout(self._timeout, connect=min(self._timeout, 10)),
            http_client=httpx2.Client(
                event_hooks={"request": [vet_headers]},
                follow_redirects=False,  # a redirect would take the key along
                verify=self._certificates,
            ),
        )


class _Unreachable(Fault):
    pass


def _parameters(request: Request, changes: Changes) -> dict[str, Any]:
    wanted = {"max_tokens": request.max_tokens, "temperature": request.temperature, "seed": request.seed}
    named = ((changes.get(name, name), value) for name, value in wanted.items())
    return {name: value for name, value in named if name and value is not None}


def _describe(changes: Changes) -> str:
    return ", ".join(
        f"{old} sent as {new}" if new else f"{old} left out" for old, new in sorted(changes.items())
    )
