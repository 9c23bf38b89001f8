"""The view: everything that decides a number. It alone reads itself from an address and writes itself to one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, get_args

from leaderboard.errors import check_keywords, check_names
from leaderboard.records import Format

Average = Literal["macro", "micro"]
Unscored = Literal["skip", "wrong"]
Names = str | Sequence[str] | None


class RunFilters(TypedDict, total=False):
    """The keyword arguments that choose whole runs."""

    benchmark: str | None
    model: Names
    method: Names
    format: Format | None
    label: str | None


class Selection(RunFilters, total=False):
    """The keyword arguments that choose responses."""

    dataset: Names


class Filters(Selection, total=False):
    """The keyword arguments that reports share."""

    grader: str | None
    average: Average
    unscored: Unscored


@dataclass(frozen=True)
class View:
    """None, or an empty sequence, means all."""

    benchmark: str | None = None
    datasets: Sequence[str] | None = None
    models: Sequence[str] | None = None
    methods: Sequence[str] | None = None
    format: Format | None = None
    label: str | None = None
    grader: str | None = None  # None: the verdict in effect
    average: Average = "macro"
    unscored: Unscored = "skip"
    shared: bool = False  # only the questions that every selected run has scored
    without: frozenset[int] = frozenset()  # question numbers to leave out

    def __post_init__(self) -> None:
        for name in ("datasets", "models", "methods"):
            names = getattr(self, name)
            object.__setattr__(self, name, (names,) if isinstance(names, str) else tuple(names or ()))
        check_names("average", [self.average], get_args(Average))
        check_names("unscored", [self.unscored], get_args(Unscored))


def view_of(filters: Mapping[str, Any], accepted: type = Filters, **more: Any) -> View:
    """The view that a public function's `**filters` ask for, of those that it accepts."""
    check_keywords(filters, accepted)
    plural = {"dataset": "datasets", "model": "models", "method": "methods"}
    return View(**{plural.get(name, name): value for name, value in filters.items()}, **more)
