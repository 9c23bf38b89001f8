"""A run's protocol on a dataset: how it was asked and scored. And the differences between two protocols.

A protocol is read from a run's settings, under the names of `Protocol`'s fields. They stand at the top for the whole
run, or under a dataset's name for that dataset. What is not recorded is unknown, and never the same.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

# The settings of generation that may also stand outside `generation`, as `run` and HELM record them.
_GENERATION = ("temperature", "top_p", "max_tokens", "reasoning_effort", "seed", "extra_body")
NOT_SET = "not set"


@dataclass(frozen=True)
class Protocol:
    shots: str | None = None
    metric: str | None = None
    judge: str | None = None
    task_version: str | None = None
    limit: str | None = None  # "none" where the source says that all questions were asked
    scaffold: str | None = None
    generation: Mapping[str, str] = field(default_factory=dict)
    # These say when the run was made and how much of the dataset it has, and so are no differences.
    step: float | None = None
    date: str | None = None  # ISO 8601
    available: int | None = None  # the dataset's questions, of which a limit took some

    @classmethod
    def read(cls, settings: Mapping[str, Any], dataset: str) -> "Protocol":
        own = settings.get(dataset)
        found = {**settings, **own} if isinstance(own, dict) else settings
        given = found.get("generation")
        generation = {name: found.get(name) for name in _GENERATION} | (
            given if isinstance(given, dict) else {}
        )
        return cls(
            **{name: _text(found.get(name)) for name in COMPARED if not isinstance(found.get(name), dict)},
            generation={name: text for name, value in sorted(generation.items()) if (text := _text(value))},
            step=found["step"] if type(found.get("step")) in (int, float) else None,
            date=found["date"] if isinstance(found.get("date"), str) else None,
            available=found["available"] if type(found.get("available")) is int else None,
        )

    @property
    def settings(self) -> dict[str, str]:
        """Each recorded setting that bears on a score, by name."""
        named = {name: getattr(self, name) for name in COMPARED}
        return {name: value for name, value in named.items() if value is not None} | dict(self.generation)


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
        absent = NOT_SET if name not in COMPARED and a.generation and b.generation else None
        if ours.get(name) != theirs.get(name):
            found.append(Difference(name, ours.get(name, absent), theirs.get(name, absent)))
    return found


def _text(value: object) -> str | None:
    """A setting's value as text, the same for 1 and 1.0."""
    if value is None or value == "":
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
