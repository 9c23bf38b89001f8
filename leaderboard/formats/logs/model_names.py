"""Readable names for models that a log knows by a path or by a string of arguments."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

_PATH = re.compile(r"^(/|~|\.\.?/|[A-Za-z]:[\\/])|\\|^[\w-]+//|/snapshots/|\.(gguf|safetensors|nemo)$")
_HUB_CACHE = re.compile(r"models--([^\\/]+?)--([^\\/]+)")
_WEIGHTS = re.compile(r"\.(gguf|bin|safetensors|pt|pth|ckpt|nemo|onnx)$")
# Folder names, such as `checkpoint-500`, that identify a model only together with the folder above.
_STAGE = re.compile(
    r"((checkpoint|ckpt|global_step|step|epoch|iter|v)[-_]?)?\d+|[0-9a-f]{32,}"
    r"|(final|best|last|latest|merged|hf|huggingface|model|actor|output|checkpoints?|weights|snapshots)([-_](model|checkpoint))?",
    re.IGNORECASE,
)
_MODEL_ARGUMENTS = ("pretrained", "model", "model_name", "model_path", "path", "engine", "model_id")


def arguments(written: Any) -> dict[str, Any]:
    """Parse a model's arguments, written as `a=1,b=2` or as a mapping."""
    if isinstance(written, Mapping):
        return dict(written)
    pairs = (part.partition("=") for part in str(written or "").split(","))
    return {name.strip(): value.strip() for name, equals, value in pairs if equals}


def model_in(given: Mapping[str, Any]) -> str | None:
    """The model that a tool's arguments name. An adapter or a revision makes it another model."""
    adapters = ("peft", "delta", "lora_local_path")
    name = next((str(given[key]) for key in (*adapters, *_MODEL_ARGUMENTS) if given.get(key)), None)
    revision = given.get("revision")
    return f"{name}@{str(revision)[:20]}" if name and revision not in (None, "", "main") else name


def readable_names(written: str) -> Iterator[str]:
    """Names for a model, the shortest first. Each later one keeps more of its path."""
    written = written.strip()
    name = (model_in(arguments(written)) if "=" in written else None) or written
    if cached := _HUB_CACHE.search(name):
        yield f"{cached[1]}/{cached[2]}"
    if _PATH.search(name):
        parts = [
            part for part in re.split(r"[\\/]", _WEIGHTS.sub("", name)) if part not in ("", ".", "..", "~")
        ]
        start = len(parts) - 1
        while start > 0 and _STAGE.fullmatch(parts[start]):
            start -= 1
        yield from ("/".join(parts[first:]) for first in range(start, -1, -1))
    yield name
