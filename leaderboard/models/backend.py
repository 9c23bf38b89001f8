"""What every way of asking a model has in common."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypedDict

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.endpoint import find_endpoint
from leaderboard.models.extra_body import ExtraBody, extra_fields
from leaderboard.models.waiting import RateLimit
from leaderboard.records import Message, Usage

if TYPE_CHECKING:
    from leaderboard.models.journal import Journal
    from leaderboard.prices import Price

CONCURRENCY = 8
TIMEOUT = 300.0
RETRIES = 5
BATCH_SIZE = 64

Progress = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class Request:
    messages: list[Message]
    max_tokens: int
    temperature: float = 0.0
    seed: int | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    """A failed call has no text, and its cause in `usage["error"]`."""

    text: str | None
    usage: Usage
    reasoning: str | None = None

    @property
    def cut_off(self) -> bool:
        return self.usage.get("finish_reason") == "length"


Deliver = Callable[[int, Reply], None]


class Backend(Protocol):
    model: str
    rate_limit: RateLimit

    @property
    def price(self) -> Price | None: ...

    @property
    def identity(self) -> str:
        """Names the model exactly, so that a journal never gives one model's reply for another's."""

    @property
    def settings(self) -> dict[str, Any]:
        """What to record with a run. It holds no secret."""

    def answer(self, requests: Sequence[Request], deliver: Deliver, on_wait: Callable[[], None]) -> None:
        """Call `deliver(index, reply)` as each reply arrives: in any order, and one call at a time.

        Call `on_wait` when a rate limit begins. Raises `LeaderboardError` where going on is pointless,
        such as with a bad key or an exhausted quota.
        """


class Where(TypedDict, total=False):
    """The keyword arguments that say where a model is. `open_backend` has their defaults."""

    local: bool
    base_url: str | None
    api_key_env: str | None
    concurrency: int
    timeout: float
    retries: int
    revision: str | None
    dtype: str | None
    batch_size: int


def open_backend(
    model: str,
    *,
    local: bool = False,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float = TIMEOUT,
    retries: int = RETRIES,
    revision: str | None = None,
    dtype: str | None = None,
    batch_size: int = BATCH_SIZE,
    reasoning_effort: str | None = None,
    extra_body: ExtraBody = None,
) -> Backend:
    """A model in this process, or behind an OpenAI-compatible server. Weights load at the first request."""
    if not model.strip():
        raise LeaderboardError(f"The model's name is empty: give one with {option('model')}")
    if local and base_url:
        raise LeaderboardError(
            f"{option('local')} and {option('base_url')} name two places for one model: give only one"
        )
    if not local and (revision or dtype):
        raise LeaderboardError(
            f"{option('revision')} and {option('dtype')} are for a model in this process: add {option('local')}"
        )
    fields = extra_fields(reasoning_effort, extra_body)
    if local and fields:
        given = option("reasoning_effort" if reasoning_effort else "extra_body")
        raise LeaderboardError(f"{given} is sent to a server: drop it or {option('local')}")
    if local:
        try:
            from leaderboard.models.local import LocalBackend
        except ModuleNotFoundError as missing:
            raise LeaderboardError(
                f"{option('local')} needs {missing.name}: install it with pip install 'marksheet[local]'"
            ) from missing
        return LocalBackend(model, revision, dtype, batch_size)
    from leaderboard.models.server import ServerBackend

    return ServerBackend(model, find_endpoint(base_url, api_key_env, fields), concurrency, timeout, retries)


def ask(
    backend: Backend,
    requests: Sequence[Request],
    journal: Journal | None = None,
    progress: Progress = lambda done, total: None,
    hear: Callable[[int, Reply, bool], None] = lambda index, reply, new: None,
    on_reply: Deliver = lambda index, reply: None,
) -> list[Reply]:
    """The replies, in order. Identical requests are asked once, and journalled ones not at all.

    A failed call is not journalled, so it is asked again next time. `hear` is given each distinct reply,
    with its first request's index and whether it is new or from the journal. `on_reply` is given every request's.
    """
    identity = backend.identity
    keys = [request_key(identity, request) for request in requests]
    copies: dict[str, list[int]] = defaultdict(list)
    for index, key in enumerate(keys):
        copies[key].append(index)
    replies = journal.find(copies) if journal else {}
    missing = [key for key in copies if key not in replies]
    done = 0

    def report() -> None:
        progress(done, len(requests))

    def pass_on(key: str, new: bool) -> None:
        nonlocal done
        done += len(copies[key])
        hear(copies[key][0], replies[key], new)
        for index in copies[key]:
            on_reply(index, replies[key])

    def deliver(index: int, reply: Reply) -> None:
        if journal and reply.text is not None:
            journal.add(missing[index], reply)
        replies[missing[index]] = reply
        pass_on(missing[index], True)
        report()

    for key in replies:
        pass_on(key, False)
    report()
    if missing:
        with closing(journal) if journal else nullcontext():
            backend.answer([requests[copies[key][0]] for key in missing], deliver, report)
    return [replies[key] for key in keys]


def request_key(identity: str, request: Request) -> str:
    turns = [(message["role"], message["content"]) for message in request.messages]
    content = json.dumps([identity, turns, request.max_tokens, float(request.temperature), request.seed])
    return hashlib.blake2b(content.encode(), digest_size=16).hexdigest()


def user(text: str) -> Message:
    return {"role": "user", "content": text}
