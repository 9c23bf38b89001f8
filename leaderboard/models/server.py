"""Any OpenAI-compatible server: many calls at once, each tried until it is answered or cannot be."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from leaderboard.errors import LeaderboardError, option, spelled
from leaderboard.models.backend import Deliver, Reply, Request, user
from leaderboard.models.connection import Connection
from leaderboard.models.direct_connection import DirectConnection
from leaderboard.models.endpoint import OPENAI, Endpoint
from leaderboard.models.faults import Fault
from leaderboard.models.giving_up import Watch
from leaderboard.models.waiting import RateLimit, backoff
from leaderboard.prices import Price, find_price
from leaderboard.records import Message
from leaderboard.text import storable

_HARMLESS = [user("Reply with the word OK.")]

Changes = dict[str, str | None]  # a refused parameter, and the name to send it under instead


class ServerBackend:
    def __init__(
        self, model: str, endpoint: Endpoint, concurrency: int, timeout: float, retries: int
    ) -> None:
        if concurrency < 1 or not timeout > 0 or retries < 0:
            above = f"{option('concurrency')} and {option('timeout')} must be above 0"
            raise LeaderboardError(f"{above}, and {option('retries')} 0 or more")
        self.model, self._endpoint = model, endpoint
        self._concurrency, self._timeout, self._retries = concurrency, timeout, retries
        self.rate_limit = RateLimit()
        self._connections: list[Connection] = []
        self._changes: Changes = {}
        self._watch = Watch(model, endpoint)

    @property
    def identity(self) -> str:
        extra = self._endpoint.recorded_fields
        return f"server {self._endpoint.url} {self.model}" + (f" {json.dumps(extra)}" if extra else "")

    @property
    def settings(self) -> dict[str, Any]:
        extra = dict(self._endpoint.recorded_fields)
        optional = {
            "api_version": self._endpoint.api_version,
            "reasoning_effort": extra.pop("reasoning_effort", None),
            "extra_body": extra,
            "adjusted": _describe(self._changes),
        }
        given = {name: value for name, value in optional.items() if value}
        return {"backend": "server", "model": self.model, "base_url": self._endpoint.url, **given}

    @property
    def price(self) -> Price | None:
        return find_price(self.model, self._endpoint.url)

    def answer(self, requests: Sequence[Request], deliver: Deliver, on_wait: Callable[[], None]) -> None:
        if self._endpoint.url == OPENAI and not self._endpoint.key:
            elsewhere = f"{option('base_url')} or {option('local')}"
            raise LeaderboardError(f"No way to reach {self.model}: set OPENAI_API_KEY, or give {elsewhere}")
        wanted = min(self._concurrency, len(requests))
        while len(self._connections) < wanted:
            self._connections.append(self._connect())
        waiting = iter(enumerate(requests))
        lock, stop = threading.Lock(), threading.Event()
        failures: list[Exception] = []

        def tell_of_wait() -> None:
            with lock:
                on_wait()

        def work(connection: Connection) -> None:
            try:
                while not stop.is_set():
                    with lock:
                        job = next(waiting, None)
                    reply = job and self._persist(connection, job[1], stop, tell_of_wait)
                    if not (job and reply):
                        return
                    # Delivered before the next call starts, so a crash loses only the calls in flight.
                    with lock:
                        deliver(job[0], reply)
            except Exception as error:
                failures.append(error)
                stop.set()

        # Daemons, so that Ctrl-C does not wait for a slow server.
        workers = [threading.Thread(target=work, args=(c,), daemon=True) for c in self._connections[:wanted]]
        try:
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
        finally:
            stop.set()
        if failures:
            raise failures[0]

    def _connect(self) -> Connection:
        if not (self._endpoint.home or self._endpoint.may_use_proxy):
            return DirectConnection(self._endpoint, self._timeout)
        from leaderboard.models.openai_connection import OpenAIConnection  # it takes a second

        return OpenAIConnection(self._endpoint, self._timeout)

    def _persist(
        self, connection: Connection, request: Request, stop: threading.Event, on_wait: Callable[[], None]
    ) -> Reply | None:
        """Call until there is a reply or no hope of one. None where the job was stopped meanwhile."""
        changes, lasting = dict(self._changes), True
        watch, retries, wait, has_turn = self._watch, 0, 0.0, False
        with ExitStack() as turn, _stopping_on_error(stop):
            while not stop.wait(wait) and self.rate_limit.sit_out(stop):
                parameters, wait = _parameters(request, changes), 0.0
                call = partial(self._call, connection, parameters)
                try:
                    reply = call(request.messages)
                except Fault as fault:
                    watch.stop_if_hopeless(fault, retried=bool(retries or not self._retries))
                    if refused := fault.refused(parameters):
                        changes |= _change(refused, fault)
                        lasting &= not fault.too_long  # one long prompt must not lift the limit on the rest
                    elif fault.rate_limited:
                        if not self.rate_limit.pause(fault.wait):
                            raise watch.limit_error(fault) from None
                        on_wait()
                    else:
                        prompt = request.messages[0]["content"]
                        has_turn = has_turn or watch.wait_for_turn(prompt, fault, turn, stop)
                        if fault.temporary and retries < self._retries:
                            wait, retries = fault.wait or backoff(retries), retries + 1
                        elif not stop.is_set():
                            watch.stop_if_all_fail(fault, partial(call, _HARMLESS))
                            return Reply(None, {"error": spelled(str(fault))})
                    continue
                watch.answered()
                self.rate_limit.lifted()
                if changes:
                    reply.usage["adjusted"] = _describe(changes)
                    if lasting:
                        self._changes = self._changes | changes
                return reply
        return None

    def _call(self, connection: Connection, parameters: dict[str, Any], messages: list[Message]) -> Reply:
        turns = [message | {"content": storable(message["content"])} for message in messages]
        return connection.call(
            {"model": self.model, "messages": turns, **parameters, **self._endpoint.fields}
        )


@contextmanager
def _stopping_on_error(stop: threading.Event) -> Iterator[None]:
    """Stop the other workers before they get their turn."""
    try:
        yield
    except Exception:
        stop.set()
        raise


def _change(refused: str, fault: Fault) -> Changes:
    renamed = refused == "max_tokens" and "max_completion_tokens" in fault.detail and not fault.too_long
    original = "max_tokens" if refused == "max_completion_tokens" else refused
    return {original: "max_completion_tokens" if renamed else None}


def _parameters(request: Request, changes: Changes) -> dict[str, Any]:
    wanted = {"max_tokens": request.max_tokens, "temperature": request.temperature, "seed": request.seed}
    named = ((changes.get(name, name), value) for name, value in wanted.items())
    return {name: value for name, value in named if name and value is not None}


def _describe(changes: Changes) -> str:
    return ", ".join(
        f"{old} sent as {new}" if new else f"{old} left out" for old, new in sorted(changes.items())
    )
