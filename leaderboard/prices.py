"""What calls cost at list prices, from the table that genai-prices ships. Nothing here uses the network."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

from leaderboard.records import Usage

# Nobody can host these themselves, so an unknown server that offers one is a gateway to its maker.
_ONLY_FROM_MAKER = re.compile(r"(?:[\w-]+/)?(?:gpt-(?!oss)|chatgpt-|o\d|claude-|gemini-|grok-)", re.I)

# The table prices `deepseek-r1:8b` as the full model, which is 80 times as large.
_SIZE = re.compile(r"(?<![a-z\d.])\d+(?:\.\d+)?b\b", re.I)


class Rates(NamedTuple):
    """US dollars for a million tokens."""

    input_price: float
    output_price: float
    cached_price: float
    cache_write_price: float
    list_price: str | None  # its name; None for the user's own prices


@dataclass(frozen=True)
class Price:
    """One provider's price for one model. Its text names both, as in "OpenAI's list price for gpt-4o"."""

    provider: Any
    model: Any

    def __str__(self) -> str:
        return f"{self.provider.name}'s list price for {self.model.id}"

    @property
    def rates(self) -> Rates:
        """For a short prompt at noon UTC, since some providers charge more for a long one, or less at night."""
        from genai_prices import Usage as Tokens

        noon = datetime.now(UTC).replace(hour=12)

        def rate(*kinds: str) -> float:
            tokens = Tokens(**dict.fromkeys(kinds, 1000))
            return float(
                1000 * self.model.calc_price(tokens, self.provider, genai_request_timestamp=noon).total_price
            )

        cached, written = (rate("input_tokens", kind) for kind in ("cache_read_tokens", "cache_write_tokens"))
        return Rates(rate("input_tokens"), rate("output_tokens"), cached, written, str(self))

    def cost(self, usage: Usage) -> float | None:
        """US dollars for one call, or None where its tokens were not recorded.

        Cached tokens are part of the input, and reasoning tokens are part of the output.
        """
        from genai_prices import Usage as Tokens

        if "input_tokens" not in usage or "output_tokens" not in usage:
            return None
        tokens = Tokens(
            input_tokens=usage["input_tokens"],
            output_tokens=usage["output_tokens"],
            cache_read_tokens=min(usage.get("cached_tokens", 0), usage["input_tokens"]),
            output_reasoning_tokens=min(usage.get("reasoning_tokens", 0), usage["output_tokens"]),
        )
        return float(self.model.calc_price(tokens, self.provider).total_price)


@cache
def find_price(model: str, base_url: str | None = None) -> Price | None:
    """The price at that server or, without one, at the model's maker. None where it is not known."""
    maker, _, name = model.removeprefix("models/").rpartition("/")
    at_maker = {"model_ref": name, "provider_id": maker or None}
    if base_url is None:
        price = _look_up(**at_maker)
        sizes = {size.lower() for size in _SIZE.findall(name)}
        return price if price and sizes <= set(_SIZE.findall(price.model.id.lower())) else None
    at_server = _look_up(model_ref=model.removeprefix("models/"), provider_api_url=base_url)
    return at_server or (_look_up(**at_maker) if _ONLY_FROM_MAKER.match(model) else None)


def dollars(amount: float) -> str:
    """To the cent, or to two significant digits under ten cents: $1,204.50, $0.0042."""
    if amount >= 0.1 or not amount:
        return f"${amount:,.2f}"
    return f"${amount:.{1 - int(f'{amount:.1e}'.partition('e')[2])}f}"


def _look_up(**which: Any) -> Price | None:
    from genai_prices import Usage as Tokens
    from genai_prices import calc_price

    try:
        found = calc_price(Tokens(input_tokens=1000, output_tokens=1000), **which)
    except LookupError:
        return None
    # The table also lists models for which it has no price by the token.
    return (
        Price(found.provider, found.model) if found.total_price or found.model.id.endswith(":free") else None
    )
