"""Steps of earlier audits, each kept with a stamp of the data that it was computed from."""

import hashlib
import io
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

T = TypeVar("T")


class Step(NamedTuple):
    """What a kept value was computed from."""

    name: str
    run_id: int | None  # None: it reads the texts of all the runs
    stamp: str  # of the data
    given: str  # a digest of whatever else went in


class Steps(Protocol):
    def get(self, step: Step) -> bytes | None: ...
    def put(self, step: Step, content: bytes) -> None: ...


@dataclass(eq=False)
class Keeper:
    """`stamps` has each run's stamp, and under None that of all the runs' texts."""

    stamps: Mapping[int | None, str]
    runs: Mapping[int, Any]  # by their `id`. A step refers to them, and holds no copy.
    steps: Steps
    is_current: Callable[[], bool]  # whether the data is still as it was stamped

    def __post_init__(self) -> None:
        self._by_id = dict.fromkeys(map(type, self.runs.values()), lambda run: (_run, (run.id,)))

    def kept(self, name: str, run_id: int | None, compute: Callable[[], T], given: object = None) -> T:
        step = Step(name, run_id, self.stamps[run_id], digest(given))
        if content := self.steps.get(step):
            value: T = _Reader(content, self.runs).load()
            return value
        value = compute()
        if self.is_current():
            writer = pickle.Pickler(written := io.BytesIO())
            writer.dispatch_table = self._by_id
            writer.dump(value)
            self.steps.put(step, written.getvalue())
        return value


def digest(value: object) -> str:
    """Of plain values, whose `repr` shows all of them."""
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _run(runs: Mapping[int, object], run_id: int) -> object:
    """A run is pickled as a call of this with its id alone. `_Reader` supplies the runs."""
    return runs[run_id]


class _Reader(pickle.Unpickler):
    def __init__(self, content: bytes, runs: Mapping[int, object]) -> None:
        super().__init__(io.BytesIO(content))
        self._runs = runs

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return partial(_run, self._runs) if found is _run else found
