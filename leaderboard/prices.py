"""What calls cost at list prices, from the table that genai-prices ships. Nothing here uses the network."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from leaderboard.records import Usage

# Nobody can host these themselves, so an unknown server that offers one is a gateway to its maker.
_ONLY_FROM_MAKER = re.compile(r"(?:[\w-]+/)?(?:gpt-(?!oss)|chatgpt-|o\d|claude-|gemini-|grok-)", re.I)
# Evaluation tools put these before the name of a model that runs on the user's own machine.
_SELF_HOSTED = re.compile(r"(?:ollama|vllm|sglang|hf|llama-cpp|lm-?studio)[\w-]*[/:]", re.I)

# The table prices `deepseek-r1:8b` as the full model, which is 80 times as large.
_SIZE = re.compile(r"(?<![a-z\d.])\d+(?:\.\d+)?b\b", re.I)


class Rates(NamedTuple):
    """US dollars for a million tokens, and a fee for each call, where the prompt's tokens lie in this range."""

    above: float = 0
    up_to: float = math.inf
    input_price: float | None = None
    output_price: float | None = None
    cached_price: float | None = None
    cache_write_price: float | None = None
    fee: float = 0
    list_price: str | None = None  # its name


@dataclass(frozen=True)
class Price:
    """One provider's price for one model. Its text names both, as in "OpenAI's list price for gpt-4o"."""

    provider: Any
    model: Any

    def __str__(self) -> str:
        return f"{self.provider.name}'s list price for {self.model.id}"

    def cost(self, usage: Usage, when: datetime | None = None) -> float | None:
        """US dollars for one call, made now by default. None where its tokens were not recorded."""
        if "input_tokens" not in usage or "output_tokens" not in usage:
            return None
        read = usage["input_tokens"]
        cached = min(usage.get("cached_tokens", 0), read)
        return self._charge(
            when,
            input_tokens=read,
            cache_read_tokens=cached,
            cache_write_tokens=min(usage.get("cache_write_tokens", 0), read - cached),
            output_tokens=usage["output_tokens"],
        )

    def rates(self, when: datetime) -> list[Rates]:
        """The rates at that time. There are several where a long prompt costs more a token."""
        tiers = getattr(self.model.get_prices(when).input_mtok, "tiers", ())
        edges = pairwise([0, *(tier.start for tier in tiers), math.inf])
        return [self._rates(when, int(above), up_to) for above, up_to in edges]

    def changed_before(self, day: date) -> bool:
        """Whether a short call has ever cost more or less than on that day."""
        periods = self.model.prices if isinstance(self.model.prices, list) else ()
        starts = (getattr(period.constraint, "start_date", day) for period in periods)
        days = {date.min, day, *(start for start in starts if start < day)}
        call: Usage = {"input_tokens": 1000, "output_tokens": 1000}
        return len({self.cost(call, noon(each)) for each in days}) > 1

    def _rates(self, when: datetime, above: int, up_to: float) -> Rates:
        """Read off the bills of small calls, so that the table's own rules fill in a rate that it omits."""
        size, fee = above + 1, self._charge(when)

        def prompt(**kind: int) -> float:
            return self._charge(when, input_tokens=size, **kind) - fee

        rates = (
            prompt() / size,
            prompt(output_tokens=1) - prompt(),
            prompt(cache_read_tokens=size) / size,
            prompt(cache_write_tokens=size) / size,
        )
        read, written, cached, stored = (round(1e6 * rate, 7) for rate in rates)
        return Rates(above, up_to, read, written, cached, stored, fee, str(self))

    def _charge(self, when: datetime | None, **tokens: int) -> float:
        from genai_prices import Usage as Tokens

        bill = self.model.calc_price(Tokens(**tokens), self.provider, genai_request_timestamp=when)
        return float(bill.total_price)


def noon(day: date) -> datetime:
    """The time that stands for a day, since some providers charge less at night."""
    return datetime.combine(day, time(12), UTC)


@cache
def find_price(model: str, base_url: str | None = None, version: str | None = None) -> Price | None:
    """The price of whoever served the model. None where it is not known.

    That is the server at `base_url`, else the provider before the name's first slash, else the model's maker.
    `version` is the server's own name for the model, which says nothing of who served it.
    """
    if _SELF_HOSTED.match(model):
        return None
    model = model.removeprefix("models/").removeprefix("openai-api/")
    provider, name = _split(model)
    if base_url:
        found = [_look_up(each, provider_api_url=base_url) for each in (version, model, name) if each]
    else:
        found = [_at_provider(provider, each) for each in (version, name) if each]
    found += [
        _at_provider(*_split(each)) for each in (version, model) if each and _ONLY_FROM_MAKER.match(each)
    ]
    return next(filter(None, found), None)


def _split(model: str) -> tuple[str | None, str]:
    provider, slash, name = model.partition("/")
    return (provider, name) if slash else (None, model)


def _at_provider(provider: str | None, name: str) -> Price | None:
    price = _look_up(name, provider_id=provider)
    sizes = {size.lower() for size in _SIZE.findall(name)}
    return price if price and sizes <= set(_SIZE.findall(price.model.id.lower())) else None


def dollars(amount: float) -> str:
    """To the cent, or to two significant digits under ten cents: $1,204.50, $0.0042."""
    if amount >= 0.1 or not amount:
        return f"${amount:,.2f}"
    return f"${amount:.{1 - int(f'{amount:.1e}'.partition('e')[2])}f}"


def _look_up(model: str, **where: Any) -> Price | None:
    from genai_prices import Usage as Tokens
    from genai_prices import calc_price

    try:
        found = calc_price(Tokens(input_tokens=1000, output_tokens=1000), model, **where)
    except LookupError:
        return None
    # The table also lists models for which it has no price by the token.
    return (
        Price(found.provider, found.model) if found.total_price or found.model.id.endswith(":free") else None
    )
