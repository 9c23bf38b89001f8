"""The view: everything that decides a number. It alone reads itself from an address and writes itself to one.

A new filter is a new field of `View`. Every link then carries it, and `actions.scope` applies it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, TypedDict, get_args

from leaderboard.errors import check_keywords, check_names
from leaderboard.records import Counting, Format

Average = Literal["macro", "micro"]
Unscored = Literal["skip", "wrong"]
Names = str | Sequence[str] | None
Query = dict[str, list[str]]  # an address's parameters

MIXED = "mixed"  # the format of a row that joins multiple-choice datasets with open ones

# The fields that hold several names. Their parameters and keywords are singular, and repeat.
_LISTS = {
    "datasets": "dataset",
    "models": "model",
    "methods": "method",
    "tags": "tag",
    "flagged_by": "flagged_by",
}
# The fields that are on or off, each with the value that `NAME=1` stands for.
SWITCHES: dict[str, Any] = {
    "shared": True,
    "unscored": "wrong",
    "unflagged": True,
    "kept": True,
    "as_published": True,
}
CHOICES: dict[str, tuple[str, ...]] = {"format": get_args(Format), "average": get_args(Average)}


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

    tag: Names  # each is NAME=VALUE
    grader: str | None
    average: Average
    unscored: Unscored


@dataclass(frozen=True)
class View:
    """None, or an empty sequence, means all. Only for `methods` do they differ: None lets a page choose one."""

    benchmark: str | None = None
    datasets: Sequence[str] | None = ()
    models: Sequence[str] | None = ()
    methods: Sequence[str] | None = None
    format: Format | None = None
    label: str | None = None
    grader: str | None = None  # None: the verdict in effect
    average: Average = "macro"
    unscored: Unscored = "skip"
    shared: bool = False  # only the questions that every selected run of a format has scored
    unflagged: bool = False  # without the questions that the audit flags
    kept: bool = False  # only the questions that `convert` kept
    tags: Sequence[str] | None = ()  # only the questions with these, each as NAME=VALUE
    as_published: bool = False  # without corrections and overruled verdicts
    flagged_by: Sequence[str] | None = ()  # the checks that `unflagged` heeds; by default, all

    def __post_init__(self) -> None:
        for name in _LISTS:
            if (names := getattr(self, name)) is not None or name != "methods":
                if isinstance(names, Mapping):
                    raise TypeError(f"{_LISTS[name]} takes a text or a list of texts")
                object.__setattr__(self, name, (names,) if isinstance(names, str) else tuple(names or ()))
        check_names("average", [self.average], get_args(Average))
        check_names("unscored", [self.unscored], get_args(Unscored))

    @property
    def counting(self) -> Counting:
        return Counting(self.grader, self.as_published)

    def for_any_benchmark(self) -> "View":
        """How to count, without the names and decisions that belong to one benchmark."""
        return View(
            average=self.average,
            unscored=self.unscored,
            shared=self.shared,
            unflagged=self.unflagged,
            flagged_by=self.flagged_by,
        )

    @classmethod
    def from_query(cls, query: Query) -> "View":
        """A value that no view can have, such as `average=median`, is passed over."""
        found: dict[str, Any] = {}
        for name, parameter in PARAMETERS.items():
            if not (values := query.get(parameter)):
                continue
            if name in _LISTS:
                found[name] = tuple(dict.fromkeys(filter(None, values)))
            elif name in SWITCHES:
                found |= {name: SWITCHES[name]} if values[-1] == "1" else {}
            elif values[-1] and values[-1] in CHOICES.get(name, values):
                found[name] = values[-1]
        return cls(**found)

    def query(self) -> Query:
        """The fields that are not at their defaults. An empty `method` asks for all methods."""
        changed = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}
        return {
            PARAMETERS[name]: ["1"]
            if name in SWITCHES
            else list(value or [""])
            if name in _LISTS
            else [value]
            for name, value in changed.items()
        }


# Each field's name in an address, and as a keyword.
PARAMETERS = {field.name: _LISTS.get(field.name, field.name) for field in fields(View)}


def view_of(filters: Mapping[str, Any], accepted: type = Filters, **more: Any) -> View:
    """The view that a public function's `**filters` ask for, of those that it accepts."""
    check_keywords(filters, accepted)
    return View(**{name: filters[key] for name, key in PARAMETERS.items() if key in filters}, **more)


def run_name(run: Any) -> str:
    """How addresses and commands name a run: MODEL:FORMAT:METHOD, and :LABEL where it has one."""
    return ":".join(filter(None, (run.model, run.format, run.method, run.label)))
