"""Token counts, costs and endings as model servers and evaluation tools write them, in the terms of `records.Usage`."""

import math
from collections.abc import Mapping
from typing import Any

# Each count's names. A dot leads into a nested object.
_NAMES = {
    "input_tokens": "input_tokens prompt_tokens promptTokenCount prompt_token_count",
    "output_tokens": "output_tokens completion_tokens candidatesTokenCount candidates_token_count",
    "cached_tokens": "cached_tokens prompt_tokens_details.cached_tokens input_tokens_details.cached_tokens "
    "cache_read_input_tokens input_tokens_cache_read prompt_cache_hit_tokens "
    "cachedContentTokenCount cached_content_token_count",
    "cache_write_tokens": "cache_write_tokens cache_creation_input_tokens input_tokens_cache_write "
    "prompt_tokens_details.cache_write_tokens input_tokens_details.cache_write_tokens",
    "reasoning_tokens": "reasoning_tokens completion_tokens_details.reasoning_tokens "
    "output_tokens_details.reasoning_tokens thoughtsTokenCount thoughts_token_count",
    "total_tokens": "total_tokens totalTokenCount total_token_count",
    "cost": "cost total_cost cost.total_cost",
}
# Anthropic and Inspect count these beside `input_tokens`, and Google counts thoughts beside the output.
_CACHE_APART = (
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "input_tokens_cache_read",
    "input_tokens_cache_write",
)
_THOUGHTS_APART = ("thoughtsTokenCount", "thoughts_token_count")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length")
# Each name with its first key and its meaning. Of those with one meaning, the first that is there counts.
_PATHS = [(name, name.partition(".")[0], ours) for ours, names in _NAMES.items() for name in names.split()]
KEYS = frozenset(key for _, key, _ in _PATHS) | {"is_byok", "cost_details"}


def finish_reason(ending: object) -> str | None:
    """Why a reply ended: "length" under any name for being cut off, and else the source's own word."""
    word = str(ending or "")
    return "length" if word.lower() in _CUT_OFF else word or None


def token_counts(sent: Any) -> dict[str, Any]:
    """The counts of a usage object, under our names.

    The input then includes cached tokens, and the output includes reasoning. A stated total settles which did.
    """
    if not isinstance(sent, Mapping):
        return {}
    found = {}
    for name, key, ours in _PATHS:
        if key in sent and ours not in found and (amount := _amount(sent, name)) is not None:
            found[ours] = amount if ours == "cost" else round(amount)
    if sent.get("is_byok") is True:
        # With the user's own key, OpenRouter's `cost` is only its fee, and the provider bills the rest.
        fee = found.pop("cost", 0)
        if billed := _amount(sent, "cost_details.upstream_inference_cost"):
            found["cost"] = fee + billed
    total = found.pop("total_tokens", None)
    if "input_tokens" in found:
        _add_uncounted(found, sent, total)
    return {
        name: amount
        for name, amount in found.items()
        if amount or name in ("input_tokens", "output_tokens", "cost")
    }


def _add_uncounted(found: dict[str, Any], sent: Mapping[str, Any], total: float | None) -> None:
    """Add to the input and the output the tokens that the server counts beside them."""
    missing = total - found["input_tokens"] - found.get("output_tokens", 0) if total else None
    if missing == 0:
        return
    cache = found.get("cached_tokens", 0) + found.get("cache_write_tokens", 0)
    if "input_tokens" in sent:
        apart = round(sum(_amount(sent, name) or 0 for name in _CACHE_APART))
    else:
        apart = cache if missing == cache and found["input_tokens"] else 0
    found["input_tokens"] += apart
    missing = missing and missing - apart
    thoughts = found.get("reasoning_tokens", 0)
    if "prompt_tokens" in sent and found["input_tokens"] and missing and missing > 0:
        # Gemini's chat completions count reasoning in the total alone.
        found["reasoning_tokens"], thoughts = thoughts or missing, missing
    if thoughts and (missing == thoughts or (missing != 0 and any(name in sent for name in _THOUGHTS_APART))):
        found["output_tokens"] = found.get("output_tokens", 0) + thoughts


def _amount(sent: Mapping[str, Any], path: str) -> float | None:
    value: Any = sent
    for key in path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    if isinstance(value, str) and value.isascii() and value.replace(".", "", 1).isdigit():
        value = float(value)
    return value if type(value) in (int, float) and 0 <= value < math.inf else None
