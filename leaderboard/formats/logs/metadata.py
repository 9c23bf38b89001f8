"""What a log says beside its replies: figures, usage, tags and settings."""

import math
import re
from collections.abc import Mapping
from typing import Any, cast

from leaderboard.formats.coerce import as_score, as_text
from leaderboard.models.token_counts import finish_reason
from leaderboard.records import Usage
from leaderboard.text import text_id

_SECRET = re.compile(
    r"api_?key|secret|password|authorization|credential|headers|(?<![a-z])(hf_|auth_|access_)?token$", re.I
)
_SPECIAL_TOKEN = re.compile(r"(bos|eos|pad|unk|per|end|prefix)_token$", re.I)
_SECRET_IN_TEXT = re.compile(
    r"(?i)(\b(?:\w*api_?key|(?:hf_|auth_|use_auth_|access_)?token|key)=)[^,&\s]+|(?<=://)[^/@\s]+@"
)
_LONGEST_TAG = 80


def figures(values: Mapping[str, Any]) -> dict[str, float]:
    """The entries that are finite numbers."""
    numbers = {name: as_score(value) for name, value in values.items()}
    return {name: number for name, number in numbers.items() if number is not None and math.isfinite(number)}


def as_usage(**fields: Any) -> Usage | None:
    """A response's usage, without the parts that the log lacks."""
    usage: dict[str, Any] = {}
    for name, value in fields.items():
        if name.endswith("_tokens") or name in ("seconds", "cost", "calls"):
            if isinstance(value, int | float) and math.isfinite(value):
                usage[name] = round(value) if name.endswith("_tokens") else value
        elif value:
            usage[name] = finish_reason(value) if name == "finish_reason" else as_text(value)
    return cast(Usage, usage) or None


def as_tags(metadata: Any, cluster: str | None = None) -> dict[str, str]:
    """The short texts and whole numbers of a sample's metadata: what questions can be grouped by.

    The entry that names its `cluster` is always kept, as a digest if it is a whole passage.
    """
    if not isinstance(metadata, dict):
        return {}
    if (value := metadata.get(cluster)) is not None:
        metadata = metadata | {cluster: text_id(text) if len(text := str(value)) > _LONGEST_TAG else text}
    return {
        str(name): str(value)
        for name, value in metadata.items()
        if isinstance(value, str | int) and 0 < len(str(value)) <= _LONGEST_TAG and name != "checker"
    }


def as_settings(value: Any) -> Any:
    """A run's settings, without empty entries, and without the keys and passwords that some tools log."""
    if isinstance(value, dict):
        kept = {
            name: as_settings(item)
            for name, item in value.items()
            if not _SECRET.search(str(name)) or _SPECIAL_TOKEN.search(str(name))
        }
        return {name: item for name, item in kept.items() if item not in (None, "", [], {})}
    if isinstance(value, list):
        return [as_settings(item) for item in value]
    return (
        _SECRET_IN_TEXT.sub(lambda found: f"{found[1]}…" if found[1] else "", value)
        if isinstance(value, str)
        else value
    )
