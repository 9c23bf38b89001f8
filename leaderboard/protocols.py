"""A run's protocol on a dataset: how it was asked and scored. And the differences between two protocols.

A protocol is read from a run's settings, under the names of `Protocol`'s fields. They stand at the top for the whole
run, or under a dataset's name for that dataset. What is not recorded is unknown, and never the same.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

# The settings of generation that may also stand outside `generation`, as `run` and HELM record them.
_GENERATION = (
    "temperature",
    "top_p",
    "max_tokens",
    "max_tokens_if_cut_off",
    "reasoning_effort",
    "seed",
    "extra_body",
)
_LIMITS = ("limit", "sample", "max_eval_instances", "max_samples")  # as each tool names it
NOT_SET, NO_LIMIT = "not set", "none"
QUESTIONS_FROM = "questions"  # the setting in which `run` records the revision of published questions


@dataclass(frozen=True)
class Protocol:
    shots: str | None = None
    metric: str | None = None
    judge: str | None = None
    task_version: str | None = None
    limit: str | None = None  # NO_LIMIT where the source says that all questions were asked
    scaffold: str | None = None
    generation: Mapping[str, str] | None = None  # the settings that were not left at their defaults
    # These only describe the run, and are no differences.
    tool: str | None = None
    step: float | None = None
    date: str | None = None  # ISO 8601
    available: int | None = None  # the dataset's questions, of which a limit took some

    @classmethod
    def read(cls, settings: Mapping[str, Any], dataset: str, metric: str | None = None) -> "Protocol":
        """With a `metric`, the protocol of that one's verdicts, and not the primary one's."""
        own = settings.get(dataset)
        found = {**settings, **own} if isinstance(own, dict) else settings
        named = {name: _text(found.get(name)) for name in COMPARED if not isinstance(found.get(name), dict)}
        named["metric"] = metric or named.get("metric")
        if isinstance(judges := found.get("judges"), dict):  # by metric
            named["judge"] = _text(judges.get(named["metric"]))
        named["limit"] = next((_text(found[name]) or NO_LIMIT for name in _LIMITS if name in found), None)
        return cls(
            **named,
            generation=_generation(found),
            tool=found["tool"] if isinstance(found.get("tool"), str) else None,
            step=found["step"] if type(found.get("step")) in (int, float) else None,
            date=found["date"] if isinstance(found.get("date"), str) else None,
            available=found["available"] if type(found.get("available")) is int else None,
        )

    @property
    def questions_allowed(self) -> int | None:
        """How many questions the limit let be asked. Below 1, a limit is a share of those available."""
        try:
            limit = float(self.limit or "")
        except ValueError:
            return None
        return (
            math.ceil(limit if limit >= 1 else limit * (self.available or 0))
            if math.isfinite(limit)
            else None
        )

    @cached_property
    def settings(self) -> dict[str, str]:
        """Each recorded setting that bears on a score, by name."""
        named = {name: getattr(self, name) for name in COMPARED}
        return {name: value for name, value in named.items() if value is not None} | dict(
            self.generation or {}
        )


COMPARED = tuple(each.name for each in fields(Protocol)[:6])


class Difference(NamedTuple):
    """A setting in which two protocols are not known to agree. A value is None where it was not recorded."""

    setting: str
    a: str | None
    b: str | None

    @property
    def is_known(self) -> bool:
        return self.a is not None and self.b is not None


def differences(a: Protocol, b: Protocol) -> list[Difference]:
    """The settings whose values differ, or that only one of the two records.

    Where both record how they generated, a setting that one of them lacks was left at its default.
    """
    ours, theirs = a.settings, b.settings
    found = []
    for name in {**ours, **theirs}:
        absent = NOT_SET if name not in COMPARED and None not in (a.generation, b.generation) else None
        if ours.get(name) != theirs.get(name):
            found.append(Difference(name, ours.get(name, absent), theirs.get(name, absent)))
    return found


def _generation(settings: Mapping[str, Any]) -> dict[str, str] | None:
    found = {name: settings[name] for name in _GENERATION if name in settings}
    if isinstance(settings.get("generation"), dict):
        found |= settings["generation"]
    elif not found:
        return None
    return {name: text for name, value in sorted(found.items()) if (text := _text(value))}


def _text(value: object) -> str | None:
    """A setting's value as text, the same for 1 and 1.0."""
    if value is None or value == "":
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
