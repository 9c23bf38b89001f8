"""The view: every filter that decides a number, each declared once.

A filter's flag, control, chip, address parameter and words all come from its declaration in `View`.
`actions/scope.py` applies it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal, TypedDict, get_args

from leaderboard.errors import check_keywords, check_names
from leaderboard.records import UNSPECIFIED, Counting, Format

Average = Literal["macro", "micro"]
Unscored = Literal["skip", "wrong"]
Names = str | Sequence[str] | None
Query = dict[str, list[str]]  # an address's parameters

FORMATS = {"mcq": "Multiple choice", "open": "Open"}
OTHER_FORMAT: dict[str | None, Format] = {"mcq": "open", "open": "mcq"}
MIXED = "mixed"  # the format of a row that joins multiple-choice questions with open ones


@dataclass(frozen=True)
class Filter:
    """How a field of `View` is asked for and shown."""

    name: str  # as a keyword, a flag and an address's parameter
    title: str  # on its control
    help: str
    words: str = "{}"  # in a sentence about a board, with `{}` for its value
    kind: Literal["one", "several", "switch"] = "one"
    choices: Mapping[str, str] = field(
        default_factory=dict
    )  # with their titles, if the data does not give them
    on: Any = True  # the value that a switch's `NAME=1` stands for
    off: Any = None  # and `NAME=0`, for a switch that the benchmark's definition can turn on
    main: bool = False  # its control is in the page's row, and not in the menu
    lasting: bool = False  # it means the same in every benchmark, so it stays when that changes


@dataclass(frozen=True)
class View:
    """None, or an empty sequence, means all. Only for `methods` do they differ: None lets a page choose one.

    For `average` and `unscored`, None is what the benchmark defines: `Scope.averaging` and `Scores.unscored` say what.
    """

    benchmark: Annotated[
        str | None,
        Filter("benchmark", "Benchmark", "The board. It must be named if there are several.", main=True),
    ] = None
    datasets: Annotated[
        Sequence[str] | None,
        Filter("dataset", "Dataset", "Only this dataset.", "datasets: {}", "several", main=True),
    ] = ()
    models: Annotated[
        Sequence[str] | None,
        Filter("model", "Model", "Only this model.", "models: {}", "several"),
    ] = ()
    methods: Annotated[
        Sequence[str] | None,
        Filter("method", "Prompting method", "Only this prompting method.", kind="several", main=True),
    ] = None
    format: Annotated[
        Format | None,
        Filter(
            "format",
            "Format",
            "Open: the model writes its answer. Multiple choice: it picks one, and so can guess.",
            choices=FORMATS,
            main=True,
        ),
    ] = None
    label: Annotated[str | None, Filter("label", "Label", "Only the runs with this label.")] = None
    grader: Annotated[
        str | None,
        Filter(
            "grader",
            "Grader",
            "Count this grader's verdicts alone. The default is the verdict in effect: "
            "a review, or else the primary grader's.",
            "graded by {}",
        ),
    ] = None
    average: Annotated[
        Average | None,
        Filter(
            "average",
            "Average",
            "The macro average weighs every dataset the same, and the micro average every question. "
            "Default: as the benchmark defines.",
            "the mean {}",
            choices={"macro": "Of datasets", "micro": "Of questions"},
            lasting=True,
        ),
    ] = None
    unscored: Annotated[
        Unscored | None,
        Filter(
            "unscored",
            "Unscored responses",
            "Failed calls and unjudged responses are skipped, or count as wrong. Default: as the benchmark defines.",
            "unscored as wrong",
            "switch",
            on="wrong",
            off="skip",
            lasting=True,
        ),
    ] = None
    shared: Annotated[
        bool,
        Filter(
            "shared",
            "Shared questions only",
            "Count only the questions that every run has scored.",
            "shared questions only",
            "switch",
            lasting=True,
        ),
    ] = False
    unflagged: Annotated[
        bool,
        Filter(
            "unflagged",
            "Without flagged questions",
            "Leave out the questions that the audit flags.",
            "without flagged questions",
            "switch",
            lasting=True,
        ),
    ] = False
    kept: Annotated[
        bool,
        Filter(
            "kept",
            "Kept questions only",
            "Count only the questions that `convert` found to work without their choices.",
            "kept questions only",
            "switch",
        ),
    ] = False
    tags: Annotated[
        Sequence[str] | None,
        Filter("tag", "Tag", "Only the questions with this tag, written NAME=VALUE.", "tags: {}", "several"),
    ] = ()
    as_published: Annotated[
        bool,
        Filter(
            "as_published",
            "As published",
            "Without corrections and reviews.",
            "without corrections",
            "switch",
        ),
    ] = False
    flagged_by: Annotated[
        Sequence[str] | None,
        Filter(
            "flagged_by",
            "Flagged by",
            "The checks whose flagged questions are left out. By default, all.",
            "flagged by {}",
            "several",
            lasting=True,
        ),
    ] = ()

    def __post_init__(self) -> None:
        for name, declared in _FIELDS.items():
            value = getattr(self, name)
            if declared.kind == "several" and (value is not None or name != "methods"):
                if isinstance(value, Mapping):
                    raise TypeError(f"{declared.name} takes a text or a list of texts")
                object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value or ()))
        if self.average:
            check_names("average", [self.average], get_args(Average))
        if self.unscored:
            check_names("unscored", [self.unscored], get_args(Unscored))

    @property
    def counting(self) -> Counting:
        return Counting(self.grader, self.as_published)

    @classmethod
    def from_query(cls, query: Query) -> "View":
        """The view in an address. A value that no view can have, such as `average=median`, is passed over."""
        found: dict[str, Any] = {}
        for name, declared in _FIELDS.items():
            if not (values := query.get(declared.name)):
                continue
            if declared.kind == "several":
                found[name] = tuple(dict.fromkeys(filter(None, values)))
            elif declared.kind == "switch":
                value = {"1": declared.on, "0": declared.off}.get(values[-1])
                found |= {} if value is None else {name: value}
            elif values[-1] and values[-1] in (declared.choices or values):
                found[name] = values[-1]
        return cls(**found)

    def query(self) -> Query:
        """The filters that are not at their defaults, as an address has them. An empty `method` asks for all."""
        found: Query = {}
        for name, declared in _FIELDS.items():
            if (value := getattr(self, name)) == getattr(View, name):
                continue
            if declared.kind == "several":
                found[declared.name] = list(value or [""])
            else:
                found[declared.name] = [
                    str(int(value == declared.on)) if declared.kind == "switch" else value
                ]
        return found

    def words(self) -> list[str]:
        """A phrase for each filter in effect: what a reader must know of how the numbers were counted."""
        found = []
        for name, values in self.query().items():
            declared = FILTERS[name]
            if declared.kind == "switch" and values == ["0"]:
                found.append("unscored left out")
                continue
            titles = [declared.choices[each].lower() if each in declared.choices else each for each in values]
            found += [declared.words.format(", ".join(titles))] if set(titles) - {"", UNSPECIFIED} else []
        return found

    def has_questions_of(self, other: "View") -> bool:
        """Whether the two choose the same datasets and tags, and average them alike."""
        ours, theirs = self.query(), other.query()
        return all(
            set(ours.get(name, ())) == set(theirs.get(name, ())) for name in ("dataset", "tag", "average")
        )

    def for_any_benchmark(self) -> "View":
        """How to count, without the names and decisions that belong to one benchmark."""
        return replace(
            View(), **{name: getattr(self, name) for name, each in _FIELDS.items() if each.lasting}
        )


_FIELDS: dict[str, Filter] = {each.name: get_args(each.type)[1] for each in fields(View)}
FILTERS = {declared.name: declared for declared in _FIELDS.values()}


def default_of(declared: Filter) -> Any:
    return next(getattr(View, name) for name, each in _FIELDS.items() if each is declared)


# The filters that the public functions take as keywords, and so their commands as flags.


class _Runs(TypedDict, total=False):
    benchmark: str | None
    model: Names
    method: Names
    label: str | None


class _Questions(TypedDict, total=False):
    dataset: Names
    tag: Names


class _Scoring(TypedDict, total=False):
    grader: str | None
    average: Average | None
    unscored: Unscored | None


class RunFilters(_Runs, total=False):
    """The keywords that choose whole runs."""

    format: Format | None


class Selection(RunFilters, total=False):
    """The keywords that choose whole datasets of runs."""

    dataset: Names


class ResponseFilters(RunFilters, _Questions, total=False):
    """The keywords that choose responses, and whose verdicts on them count."""

    grader: str | None


class ClaimFilters(Selection, _Scoring, total=False):
    """The keywords that decide a score on whole datasets, as a reported figure is."""


class GapFilters(_Runs, _Questions, _Scoring, total=False):
    """The keywords that decide a score, for a report that takes both formats."""

    kept: bool


class Filters(RunFilters, _Questions, _Scoring, total=False):
    """The keywords that decide a score."""


class RankFilters(Filters, total=False):
    shared: bool
    as_published: bool


def view_of(filters: Mapping[str, Any], accepted: type = Filters) -> View:
    """The view that a public function's `**filters` ask for, of those that it accepts."""
    check_keywords(filters, accepted)
    return View(**{name: filters[each.name] for name, each in _FIELDS.items() if each.name in filters})


def run_name(run: Any) -> str:
    """How addresses and commands name a run: MODEL:FORMAT:METHOD, and :LABEL where it has one."""
    return ":".join(filter(None, (run.model, run.format, run.method, run.label)))
