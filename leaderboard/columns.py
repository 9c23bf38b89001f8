"""Many responses at once, in columns, so that a value that many of them share is handled once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from leaderboard.records import Response, RunKey, Usage, Verdict

T = TypeVar("T")
Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Coded(Generic[T]):
    """A column as distinct values, perhaps with those of earlier batches, and each row's position among them."""

    values: Sequence[T]
    codes: Codes
    # What `spread` has made. Batches share it for as long as they share a list of values, which only grows.
    made: dict[Any, Any] = field(default_factory=dict)

    def spread(self, convert: Callable[[Sequence[T]], Any]) -> Any:
        """`convert` makes an Arrow array of values. Returns each row's item; no value is converted twice."""
        made = self.made.get(convert)
        if made is None:
            made = convert(self.values)
        elif len(made) < len(self.values):
            made = pa.concat_arrays([made, convert(self.values[len(made) :])])
        self.made[convert] = made
        return made.take(self.codes)


UsageColumns = Coded[Usage | None] | dict[str, Coded[float | None]]  # whole, or a column for each key


@dataclass(frozen=True)
class ResponseColumns:
    """A batch of `Response` records, with a column for each part. Texts are Arrow arrays."""

    places: Coded[tuple[RunKey, str]]  # the run and the dataset
    question_ids: Coded[str]
    questions: Coded[str | None]
    answers: Coded[tuple[tuple[str, ...], tuple[str, ...]]]  # the choices and the gold answers
    details: Coded[Response]  # give every field that has no column here
    usage: UsageColumns
    prompts: Any  # where it is null, the prompt of `details` holds
    responses: Any
    verdicts: Coded[list[Verdict]]  # their `extracted` and `reason` hold where the columns below are null
    extracted: Any
    reasons: Any

    def __len__(self) -> int:
        return len(self.places.codes)
