"""Token counts as model servers and evaluation tools write them, in the terms of `records.Usage`."""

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
    "cache_write_tokens": "cache_write_tokens cache_creation_input_tokens input_tokens_cache_write",
    "reasoning_tokens": "reasoning_tokens completion_tokens_details.reasoning_tokens "
    "output_tokens_details.reasoning_tokens thoughtsTokenCount thoughts_token_count",
    "total_tokens": "total_tokens totalTokenCount total_token_count",
    "cost": "cost total_cost",
}
# Anthropic and Inspect count these beside `input_tokens`, and Google counts thoughts beside the output.
_CACHE_APART = (
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "input_tokens_cache_read",
    "input_tokens_cache_write",
)
_THOUGHTS_APART = ("thoughtsTokenCount", "thoughts_token_count")
# Each name with its first key and its meaning. Of those with one meaning, the first that is there counts.
_PATHS = [(name, name.partition(".")[0], ours) for ours, names in _NAMES.items() for name in names.split()]
KEYS = frozenset(key for _, key, _ in _PATHS)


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
    total = found.pop("total_tokens", None)
    if "input_tokens" in found and "output_tokens" in found:
        missing = None if total is None else total - found["input_tokens"] - found["output_tokens"]
        if missing != 0 and "input_tokens" in sent:
            apart = round(sum(_amount(sent, name) or 0 for name in _CACHE_APART if name in sent))
            found["input_tokens"] += apart
            missing = missing and missing - apart
        reasoning = found.get("reasoning_tokens", 0)
        if missing == reasoning or (missing != 0 and any(name in sent for name in _THOUGHTS_APART)):
            found["output_tokens"] += reasoning
    return {
        name: amount
        for name, amount in found.items()
        if amount or name in ("input_tokens", "output_tokens", "cost")
    }


def _amount(sent: Mapping[str, Any], path: str) -> float | None:
    value: Any = sent
    for key in path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    if isinstance(value, str) and value.isascii() and value.replace(".", "", 1).isdigit():
        value = float(value)
    return value if type(value) in (int, float) and 0 <= value < math.inf else None
