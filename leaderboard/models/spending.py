"""What a job's calls have cost, or in a dry run would cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Self

from leaderboard.models.backend import ChatRequest, Reply
from leaderboard.prices import Price, dollars
from leaderboard.records import Usage

_BYTES_PER_TOKEN = 4
_SUMMED: Final = (
    "input_tokens",
    "output_tokens",
    "cached_tokens",
    "cache_write_tokens",
    "reasoning_tokens",
    "seconds",
    "cost",
)


def totals(replies: Sequence[Reply]) -> Usage:
    """The tokens, time and cost of all the calls that one response took."""
    usage: Usage = {}
    for name in _SUMMED:
        if amounts := [reply.usage[name] for reply in replies if name in reply.usage]:
            usage[name] = round(sum(amounts), 9)
    if (calls := sum(reply.usage.get("calls", 1) for reply in replies)) > 1:
        usage["calls"] = calls
    return usage


@dataclass
class Bill:
    """The calls that were answered. A server's own figure for a call comes before the list price."""

    total: float = 0.0
    priced: int = 0
    unpriced: int = 0
    list_price: Price | None = None  # set if any call was priced by it

    def add(self, usage: Usage, price: Price | None) -> None:
        cost = usage.get("cost")
        if cost is None and price and (cost := price.cost(usage)) is not None:
            self.list_price = price
        self.total += cost or 0.0
        self.priced += cost is not None
        self.unpriced += cost is None

    def since(self, earlier: Self) -> float | None:
        """What was spent after `earlier`. None where a call has no known cost, or none was made."""
        known = self.priced > earlier.priced and self.unpriced == earlier.unpriced
        return self.total - earlier.total if known else None

    def __str__(self) -> str:
        return ("at least " if self.unpriced else "about " if self.list_price else "") + dollars(self.total)


@dataclass
class Estimate:
    """What a dry run would have asked. The costs are None where the price is not known."""

    calls: int = 0
    input_tokens: int = 0  # from the prompts' length, without the model's own earlier turns
    max_output_tokens: int = 0
    min_cost: float | None = None  # if every reply is empty
    max_cost: float | None = None  # if every reply reaches its cap

    def add(self, request: ChatRequest, price: Price | None) -> None:
        size = sum(len(message["content"].encode(errors="replace")) for message in request.messages)
        tokens, cap = -(-size // _BYTES_PER_TOKEN), request.max_tokens
        self.calls += 1
        self.input_tokens += tokens
        self.max_output_tokens += cap
        if price:
            earlier_turns = sum(message["role"] == "assistant" for message in request.messages)
            least = price.cost({"input_tokens": tokens, "output_tokens": 0})
            most = price.cost({"input_tokens": tokens + earlier_turns * cap, "output_tokens": cap})
            self.min_cost = (self.min_cost or 0) + (least or 0)
            self.max_cost = (self.max_cost or 0) + (most or 0)
