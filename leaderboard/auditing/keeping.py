"""Steps of earlier audits, each kept with a stamp of the data that it was computed from."""

import hashlib
import io
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Step(NamedTuple):
    stamp: str  # of the data
    given: str  # a digest of whatever else went in
    value: bytes


Steps = dict[tuple[str, int | None], Step]  # by name and run id


@dataclass(eq=False)
class Keeper:
    """`stamps` has each run's stamp, and under None that of all the runs' texts."""

    stamps: Mapping[int | None, str]
    runs: Mapping[int, object]  # by id. A step refers to them, and holds no copy.
    steps: Steps = field(default_factory=dict)
    is_current: Callable[[], bool] = lambda: True  # whether the data is still as it was stamped
    changed: bool = False

    def __post_init__(self) -> None:
        valid = {slot: step for slot, step in self.steps.items() if self.stamps.get(slot[1]) == step.stamp}
        self.changed, self.steps = len(valid) < len(self.steps), valid
        self._ids = {id(run): run_id for run_id, run in self.runs.items()}

    def kept(self, name: str, run_id: int | None, compute: Callable[[], T], given: object = None) -> T:
        step, inputs = self.steps.get((name, run_id)), digest(given)
        if step and step.given == inputs:
            reader: Any = _Reader(io.BytesIO(step.value))
            reader.runs = self.runs
            value: T = reader.load()
            return value
        value = compute()
        if self.is_current():
            writer: Any = _Writer(written := io.BytesIO())
            writer.ids = self._ids
            writer.dump(value)
            self.steps[name, run_id] = Step(self.stamps[run_id], inputs, written.getvalue())
            self.changed = True
        return value


def digest(value: object) -> str:
    """Of plain values, whose `repr` shows all of them."""
    return hashlib.sha256(repr(value).encode()).hexdigest()


class _Writer(pickle.Pickler):
    ids: Mapping[int, int]

    def persistent_id(self, value: object) -> int | None:
        return self.ids.get(id(value))


class _Reader(pickle.Unpickler):
    runs: Mapping[int, object]

    def persistent_load(self, run_id: int) -> object:
        return self.runs[run_id]
