"""What every way of asking a model has in common. The command line reads its defaults, so it stays light."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypedDict

from leaderboard.records import Message, Usage

if TYPE_CHECKING:
    from leaderboard.models.waiting import RateLimit
    from leaderboard.prices import Price

CONCURRENCY = 8
TIMEOUT = 600.0  # enough for the larger cap at 30 tokens a second; a try that times out may be billed
RETRIES = 5
BATCH_SIZE = 64

Progress = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class ChatRequest:
    """One call to a model."""

    messages: list[Message]
    max_tokens: int
    temperature: float = 0.0
    seed: int | None = None
    pictures: tuple[str, ...] = ()  # data URLs or addresses, which go with the first message


@dataclass(frozen=True, slots=True)
class Reply:
    """What a call gave. A failed one has no text, and its cause in `usage["error"]`."""

    text: str | None
    usage: Usage
    reasoning: str | None = None

    @property
    def cut_off(self) -> bool:
        return self.usage.get("finish_reason") == "length"


Deliver = Callable[[int, Reply], None]


class Backend(Protocol):
    """A model, on a server or in this process."""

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

    def answer(self, requests: Sequence[ChatRequest], deliver: Deliver, on_wait: Callable[[], None]) -> None:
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


def user(text: str) -> Message:
    return {"role": "user", "content": text}
