"""Labels such as `reasoning_effort=high`, for the runs of a model that differ in a setting."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from leaderboard.protocols import NO_LIMIT, NOT_SET, Protocol
from leaderboard.records import RunKey
from leaderboard.text import text_id

_PLAIN_VALUE = re.compile(r"(?!.*://)\w[\w.+/@-]{0,39}")
Protocols = dict[str, Protocol]  # by dataset


def label_for(
    run: RunKey, dataset: str, protocol: Protocol, names: set[str], stored: Mapping[str, Protocols]
) -> str:
    """The run's label, with its values of the settings in `names`.

    A stored run keeps its label, and takes what agrees with it.
    """
    own = _values(protocol, names)
    for label, protocols in stored.items():
        if _values(protocols.get(dataset) or next(iter(protocols.values())), names) == own:
            return label
    chosen = {name: value for name, value in own.items() if value not in (NOT_SET, NO_LIMIT)}
    if not chosen and run.label in stored:
        chosen = own
    return f"{run.label} {', '.join(map('='.join, chosen.items()))}".strip()


def stored_runs(
    run: RunKey,
    stored: Mapping[RunKey, Mapping[str, Any]],
    datasets_in: Callable[[Mapping[str, Any]], Iterable[str]],
) -> dict[str, Protocols]:
    """By label: the run as it is stored, and those whose labels add a setting to its own."""
    found = {}
    for key, settings in stored.items():
        if key._replace(label=run.label) != run:
            continue
        protocols = {name: Protocol.read(settings, name) for name in datasets_in(settings)}
        named = named_in(key.label, run)
        is_split = named and any(_values(each, set(named)) == named for each in protocols.values())
        if protocols and (key == run or is_split):
            found[key.label] = protocols
    return found


def named_in(label: str, run: RunKey) -> dict[str, str]:
    """The settings that a label adds to the run's own."""
    parts = (part.partition("=") for part in label.removeprefix(run.label).strip().split(", "))
    return {name: value for name, _, value in parts if value and label.startswith(run.label)}


def _values(protocol: Protocol, names: set[str]) -> dict[str, str]:
    """A value that may be a prompt, a path or an address stands as a digest, since a label is published."""
    values = {name: protocol.settings.get(name, NOT_SET) for name in sorted(names)}
    return {
        name: value if value == NOT_SET or _PLAIN_VALUE.fullmatch(value) else text_id(value)[:6]
        for name, value in values.items()
    }
