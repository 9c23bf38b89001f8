"""Many responses at once, in columns, so that a value that many of them share is handled once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from leaderboard.records import Response, RunKey, Verdict

T = TypeVar("T")
Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Coded(Generic[T]):
    """A column as its distinct values, and for each row the position of its own."""

    values: Sequence[T]
    codes: Codes


@dataclass(frozen=True)
class ResponseColumns:
    """The same as that many `Response` records. Texts are Arrow arrays."""

    places: Coded[tuple[RunKey, str]]  # the run and the dataset
    question_ids: Coded[str]
    questions: Coded[str | None]
    answers: Coded[tuple[tuple[str, ...], tuple[str, ...]]]  # the choices and the gold answers
    details: Coded[Response]  # give every field that has no column here
    usage: dict[str, Coded[float | None]]  # by its keys
    prompts: Any
    responses: Any
    verdicts: Coded[list[Verdict]]  # their `extracted` and `reason` hold where the columns below are null
    extracted: Any
    reasons: Any

    def __len__(self) -> int:
        return len(self.places.codes)
