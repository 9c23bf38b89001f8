"""What calls cost at list prices, from the table that genai-prices ships. Nothing here uses the network."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from leaderboard.records import Usage

# Nobody can host these themselves, so an unknown server that offers one is a gateway to its maker.
_ONLY_FROM_MAKER = re.compile(r"(?:[\w-]+/)?(?:gpt-(?!oss)|chatgpt-|o\d|claude-|gemini-|grok-)", re.I)


@dataclass(frozen=True)
class Price:
    """One provider's price for one model. Its text names both, as in "OpenAI's list price for gpt-4o"."""

    provider: Any
    model: Any

    def __str__(self) -> str:
        return f"{self.provider.name}'s list price for {self.model.id}"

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
        return _look_up(**at_maker)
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
