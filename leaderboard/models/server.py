"""Any OpenAI-compatible server: many calls at once, each tried until it is answered or cannot be."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from typing import Any

from leaderboard.errors import LeaderboardError, option, spelled
from leaderboard.models.backend import ChatRequest, Deliver, Reply, user
from leaderboard.models.completions import Fault, Unreachable
from leaderboard.models.endpoint import OPENAI, Endpoint
from leaderboard.models.network import proxy_cure
from leaderboard.models.waiting import PATIENCE, Clock, RateLimit, backoff
from leaderboard.prices import Price, find_price
from leaderboard.records import Message
from leaderboard.text import storable

HARMLESS = [user("Reply with the word OK.")]

Send = Callable[[dict[str, Any]], Reply]  # one call, from its body
Changes = dict[str, str | None]  # a refused parameter, and the name to send it under instead

FIRST_FAILURES = 3  # prompts that fail alike, with none answered, before the server itself is suspected
OUTAGE = 20  # calls in a row that failed, retries and all, before the server is taken to be down
_RESUME = "the same command then resumes"
_COME_BACK = f"try again later or lower {option('concurrency')}; {_RESUME}"
_ADDRESS = option("base_url")


class ServerBackend:
    def __init__(
        self, model: str, endpoint: Endpoint, concurrency: int, timeout: float, retries: int, clock: Clock
    ) -> None:
        if concurrency < 1 or not timeout > 0 or retries < 0:
            above = f"{option('concurrency')} and {option('timeout')} must be above 0"
            raise LeaderboardError(f"{above}, and {option('retries')} 0 or more")
        endpoint.check_heeded()
        self.model, self._endpoint = model, endpoint
        self._concurrency, self._timeout, self._retries = concurrency, timeout, retries
        self._clock, self.rate_limit = clock, RateLimit(clock)
        self._changes: Changes = {}
        self._watch = _FailureWatch(model, endpoint)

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
            "date": datetime.now(UTC).date().isoformat(),
        }
        given = {name: value for name, value in optional.items() if value}
        return {"backend": "server", "model": self.model, "base_url": self._endpoint.url, **given}

    @property
    def price(self) -> Price | None:
        return find_price(self.model, self._endpoint.url)

    def answer(self, requests: Sequence[ChatRequest], deliver: Deliver, on_wait: Callable[[], None]) -> None:
        if self._endpoint.url == OPENAI and not self._endpoint.key:
            elsewhere = f"{option('base_url')} or {option('local')}"
            raise LeaderboardError(f"No way to reach {self.model}: set OPENAI_API_KEY, or give {elsewhere}")
        self._endpoint.check_heeded(max((request.temperature for request in requests), default=0))
        from leaderboard.models.client import Client  # importing `openai` takes over a second

        with closing(Client(self._endpoint, self._timeout)) as client:
            self._answer_in_threads(client.call, requests, deliver, on_wait)

    def _answer_in_threads(
        self, send: Send, requests: Sequence[ChatRequest], deliver: Deliver, on_wait: Callable[[], None]
    ) -> None:
        waiting = iter(enumerate(requests))
        lock, stop = threading.Lock(), threading.Event()
        failures: list[Exception] = []

        def tell_of_wait() -> None:
            with lock:
                on_wait()

        def work() -> None:
            try:
                while not stop.is_set():
                    with lock:
                        job = next(waiting, None)
                    reply = job and self._call_with_retries(send, job[1], stop, tell_of_wait)
                    if not (job and reply):
                        return
                    # Delivered before the next call starts, so a crash loses only the calls in flight.
                    with lock:
                        deliver(job[0], reply)
            except Exception as error:
                failures.append(error)
                stop.set()

        # Daemons, so that Ctrl-C does not wait for a slow server.
        at_once = min(self._concurrency, len(requests))
        workers = [threading.Thread(target=work, daemon=True) for _ in range(at_once)]
        try:
            for worker in workers:
                worker.start()
            for worker in workers:
                while worker.is_alive():
                    worker.join(0.2)  # on Windows, Ctrl-C cannot end a wait that has no time-out
        finally:
            stop.set()
        if failures:
            raise failures[0]

    def _call_with_retries(
        self, send: Send, request: ChatRequest, stop: threading.Event, on_wait: Callable[[], None]
    ) -> Reply | None:
        """Call until there is a reply or no hope of one. None where the job was stopped meanwhile."""
        changes, lasting = dict(self._changes), True
        if self._endpoint.is_anthropic and request.seed is not None:  # it would be ignored without a word
            changes["seed"] = None
        watch, retries, wait, has_turn = self._watch, 0, 0.0, False
        with ExitStack() as turn, _stopping_on_error(stop):
            while self._clock.wait(wait, stop) and self.rate_limit.sit_out(stop):
                parameters, wait = _parameters(request, changes), 0.0
                call = partial(self._call, send, parameters)
                try:
                    reply = call(request.messages, request.pictures)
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
                            watch.stop_if_all_fail(fault, partial(call, HARMLESS))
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

    def _call(
        self, send: Send, parameters: dict[str, Any], messages: list[Message], pictures: Sequence[str] = ()
    ) -> Reply:
        turns: list[dict[str, Any]] = [
            {**message, "content": storable(message["content"])} for message in messages
        ]
        if pictures:  # before the text, which ends where the answer is due
            shown = [{"type": "image_url", "image_url": {"url": url}} for url in pictures]
            turns[0]["content"] = [*shown, {"type": "text", "text": turns[0]["content"]}]
        return send({"model": self.model, "messages": turns, **parameters, **self._endpoint.fields})


@contextmanager
def _stopping_on_error(stop: threading.Event) -> Iterator[None]:
    """Stop the other workers before they get their turn."""
    try:
        yield
    except Exception:
        stop.set()
        raise


def _change(refused: str, fault: Fault) -> Changes:
    """What to do about a parameter that the server refused: rename it, or leave it out."""
    renamed = refused == "max_tokens" and "max_completion_tokens" in fault.detail and not fault.too_long
    original = "max_tokens" if refused == "max_completion_tokens" else refused
    return {original: "max_completion_tokens" if renamed else None}


def _parameters(request: ChatRequest, changes: Changes) -> dict[str, Any]:
    wanted = {"max_tokens": request.max_tokens, "temperature": request.temperature, "seed": request.seed}
    named = ((changes.get(name, name), value) for name, value in wanted.items())
    return {name: value for name, value in named if name and value is not None}


def _describe(changes: Changes) -> str:
    return ", ".join(
        f"{old} sent as {new}" if new else f"{old} left out" for old, new in sorted(changes.items())
    )


class _FailureWatch:
    """Decides when a job stops calling. One bad prompt must not end it, but a bad server should."""

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        self._model, self._endpoint = model, endpoint
        self._answered = False
        self._first_failures: dict[str, int | None] = {}  # each prompt's status, until one is answered
        self._turn = threading.Lock()
        self._failed = self._unavailable = 0  # calls in a row

    def answered(self) -> None:
        self._answered, self._failed, self._unavailable = True, 0, 0

    def stop_if_hopeless(self, fault: Fault, retried: bool) -> None:
        """Raise, with the cure, if this one fault shows that no other call will do better."""
        if fault.out_of_credit:
            cure = f"the quota is used up, so add credit; {_RESUME}"
        elif fault.daily_quota:
            cure = f"the day's quota is used up, so wait for the next day or raise it; {_RESUME}"
        elif fault.wait and fault.wait > PATIENCE and (fault.rate_limited or fault.temporary):
            cure = f"the server asks for a wait of {fault.wait / 60:,.0f} minutes; {_RESUME}"
        elif fault.bad_key or (fault.status == 403 and not self._answered):
            no_key = f"no key was sent, so name one with {option('api_key_env')}"
            cure = f"check the key in {self._endpoint.key_variable}" if self._endpoint.key else no_key
        elif fault.needs_other_api and not self._answered:
            cure = (
                "Marksheet calls only chat completions, so use a gateway that offers this model there, "
                "or run it with another tool and import the log"
            )
        elif fault.no_such_model and not self._answered:
            cure = "check the model's name against the server's list of models"
        elif fault.wrong_address and self._endpoint.api_version:
            cure = f"check {_ADDRESS}, with its deployment's name and its api-version"
        elif fault.wrong_address:
            cure = f"check {_ADDRESS}, which usually ends in /v1, and the model's name"
        elif fault.status == 407 or (isinstance(fault, Unreachable) and retried and not self._answered):
            cure = self._connection_cure(fault)
        else:
            return
        raise self._error(fault, cure)

    def wait_for_turn(self, prompt: str, fault: Fault, turn: ExitStack, stop: threading.Event) -> bool:
        """Until the server has answered once, one failed call is followed up while the others wait.

        True where this call has the turn, which it keeps until `turn` is closed.
        """
        if not self._answered:
            self._first_failures[prompt] = fault.status
        while not self._answered and not stop.is_set():
            if self._turn.acquire(timeout=0.05):
                turn.callback(self._turn.release)
                return True
        return False

    def stop_if_all_fail(self, fault: Fault, probe: Callable[[], object]) -> None:
        """Count a call that failed for good, and raise if the server is at fault, not the prompts.

        `probe` makes the same call with a harmless prompt.
        """
        self._failed += 1
        self._unavailable += fault.unavailable
        if self._unavailable >= OUTAGE or (self._failed % OUTAGE == 0 and self._fails_alike(probe, fault)):
            self._unavailable = 0
            cure = _COME_BACK if fault.temporary else f"mend that; {_RESUME}"
            raise self._error(fault, f"{OUTAGE} calls in a row failed, so {cure}")
        if self._answered or list(self._first_failures.values()).count(fault.status) < FIRST_FAILURES:
            return
        self._first_failures.clear()
        if self._fails_alike(probe, fault) and not self._answered:
            raise self._error(fault, f"the first calls all failed like this, so {self._likely_cure(fault)}")

    def limit_error(self, fault: Fault) -> LeaderboardError:
        return self._error(fault, f"the rate limit has not lifted, so {_COME_BACK}")

    def _fails_alike(self, probe: Callable[[], object], fault: Fault) -> bool:
        try:
            probe()
        except Fault as again:
            return again.status == fault.status
        self._answered = True  # so the fault lies with those prompts, which may all be too long
        return False

    def _connection_cure(self, fault: Fault) -> str:
        if "CERTIFICATE_VERIFY_FAILED" in fault.detail:
            return "if you trust that certificate's authority, name its PEM file in SSL_CERT_FILE"
        return proxy_cure(self._endpoint.url) or f"check {_ADDRESS}, and that the server is running"

    def _likely_cure(self, fault: Fault) -> str:
        said = f"{fault.parameter} {fault.detail}".lower().replace("-", "_").replace(" ", "_")
        extras = {
            name: "reasoning_effort" if name == "reasoning_effort" else "extra_body"
            for name in self._endpoint.fields
        }
        for name, keyword in extras.items():
            if name.lower() in said:
                return f"change or drop {option(keyword)}"
        if "api_version" in said:
            return f"check the api-version in {_ADDRESS}"
        # A proxy answers so for a server that it cannot reach.
        if fault.unavailable and (cure := proxy_cure(self._endpoint.url)):
            return f"{_COME_BACK}; {cure}"
        if fault.status is None or fault.status >= 500 or fault.abandoned:
            return _COME_BACK
        suspects = "".join(f", {option(keyword)}" for keyword in dict.fromkeys(extras.values()))
        return f"check the model's name{suspects} and {_ADDRESS}, which usually ends in /v1"

    def _error(self, fault: Fault, cure: str) -> LeaderboardError:
        return LeaderboardError(f"{self._model} at {self._endpoint.url}: {fault}; {cure}")
