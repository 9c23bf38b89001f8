"""The project's nouns. Readers and runners yield them; the store keeps them."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Literal, NamedTuple, Required, TypedDict
from uuid import uuid4

Format = Literal["mcq", "open"]
# `no_answer` and `truncated` are wrong answers, counted apart; `error` and `unjudged` are unscored.
Status = Literal["scored", "no_answer", "truncated", "error", "unjudged"]
# Is told what is being done, how much of it is done, and the total if known.
Progress = Callable[[str, int, int | None], None]
STATUS = " · "  # in what is being done, this comes before details that change as it goes on, such as the cost

SOURCE = "source"
RULES = "rules"
RULES_VERSION = 3  # raise it with any change to the rules that can change a verdict
REVIEW = "review"
OWN_LABELS = "option_labels"  # a tag with the labels that a file gives its options, such as "F G H J"
REGRADED = "rules:corrected"  # the rules in another grader's place, after a correction of the gold answer
UNSPECIFIED = "unspecified"
NO_REASON = "The source recorded no reason."


class Message(TypedDict):
    """One turn of a prompt, as text."""

    role: str
    content: str


class Part(TypedDict, total=False):
    """One piece of a turn. Each has a `text`, apart from a tool call."""

    type: Required[Literal["text", "reasoning", "tool_call", "tool_result", "picture", "other"]]
    text: str  # a picture or a part of another kind is named in it, as `[image: cat.png]`
    id: str  # of a call, in the call and in its result; empty if the source gave none
    name: str  # of the tool; or the source's own name for a part of another kind
    arguments: Any  # of a call: usually an object, and text where the model wrote no valid JSON
    failed: bool  # the result is the tool's error
    source: str  # a picture's path, address or data URL, until it is read; a part of another kind, as JSON
    digest: str  # of a picture that is stored


class Turn(TypedDict):
    """One message of a transcript. The model's role is `assistant`, and results have the role `tool`."""

    role: str
    parts: list[Part]


class Example(TypedDict):
    question: str
    answer: str


class Step(TypedDict, total=False):
    """What lies behind one response: a turn, a sampled chain with its vote, or an option's score."""

    kind: Literal["turn", "chain", "option"]
    title: str
    prompt: str | list[Message]
    text: str
    vote: str | None
    score: float | None


class Usage(TypedDict, total=False):
    input_tokens: int
    output_tokens: int
    cached_tokens: int  # of the input
    cache_write_tokens: int  # of the input
    reasoning_tokens: int  # of the output
    calls: int  # that these are the totals of, where there were several
    cost: float  # in US dollars, as the server or the log reported it; never an estimate
    seconds: float
    finish_reason: str  # "length" means that the reply was cut off
    model_version: str
    error: str  # why the call failed
    max_tokens: int  # the cap that cut off the reply, or an earlier turn or chain of it
    asked_again_after: int  # the lower cap that cut off the response which this one replaced
    adjusted: str  # the parameters that the server refused, and what was sent instead


class RunKey(NamedTuple):
    benchmark: str
    model: str
    format: Format
    method: str = UNSPECIFIED
    label: str = ""

    def __str__(self) -> str:
        return f"{self.model} ({', '.join(filter(None, (self.format, self.method, self.label)))})"


@dataclass(frozen=True)
class Counting:
    """Whose verdicts count. By default, each response's verdict in effect."""

    grader: str | None = None  # this grader's latest verdicts instead
    as_published: bool = False  # without corrections and reviews


IN_EFFECT = Counting()


@dataclass(slots=True)
class Verdict:
    """One grader's decision on a response. `correct` is None if it is unscored, or has partial credit."""

    grader: str
    correct: bool | None
    status: Status = "scored"
    extracted: str | None = None
    reason: str | None = None
    span: tuple[int, int] | None = None  # the characters of the response that decided it
    judge_model: str | None = None
    prompt: str | list[Message] | None = None
    reply: str | None = None
    author: str | None = None
    time: str | None = None  # ISO 8601, UTC
    sample: str | None = None  # the random review sample that it was given in
    score: float | None = None  # from 0 to 1; give it only for partial credit
    sure: bool | None = True  # False: a reader might well overturn it; None: unscored, or rules version 1
    rules_version: int | None = None  # of the rules, where they gave it
    scale: str | None = None  # the grader's own, as `Scale` writes it
    corrected_gold: str | None = None  # that it was given against, in place of the published gold answer
    undoes: str | None = None  # the review that it takes back
    # True: it cannot count now, as a review that is undone, or a verdict against a correction that does not stand.
    set_aside: bool | None = None

    @classmethod
    def scoring(cls, grader: str, score: float | None, **fields: Any) -> "Verdict":
        """Full marks are correct, no marks are wrong, and anything between is partial credit."""
        if score is None:
            fields.setdefault("status", "unjudged")
        return cls(grader, bool(score) if score in (0, 1) else None, score=score, **fields)

    def __post_init__(self) -> None:
        if self.correct is not None:
            self.score = float(self.correct)
        elif self.status != "scored":
            self.score = None

    @property
    def passes(self) -> bool:
        """Whether it has more than half marks: its side in a view that knows only right and wrong."""
        return (self.score or 0) > 0.5

    @property
    def is_partial(self) -> bool:
        return self.score is not None and 0 < self.score < 1


@dataclass(slots=True)
class Response:
    """One reply to one question. With no verdicts, an import grades it by `rules`."""

    run: RunKey
    dataset: str
    question_id: str
    question: str | None = None
    choices: list[str] | None = None
    gold: list[str] = field(default_factory=list)  # mcq: labels or options' texts; open: accepted answers
    variant: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    trial: int = 0
    attempt: int = 0
    ranked: bool = True
    prompt: str | list[Message] | None = None
    examples: list[Example] | None = None
    response: str | None = None
    steps: list[Step] | None = None
    usage: Usage | None = None
    # The whole conversation, where the prompt and reply do not say it all.
    transcript: list[Turn] | None = None
    failure: str | None = None  # the recorded cause, such as a time-out; the trial may still have passed
    verifier: list[Part] | None = None  # what the verifier printed, and the tool calls that it expected
    pictures: list[Part] | None = None  # the question's
    verdicts: list[Verdict] = field(default_factory=list)  # oldest first
    id: int | None = None  # set on responses read from the store
    published_gold: list[str] | None = None  # set on those whose `gold` has been corrected
    # The store sets these three when it reads a response. See `counted` for the last two.
    for_agent: bool = field(default=False, compare=False)  # it is a trial of an agent
    counted_place: int | None = field(default=None, compare=False)
    counted_grader: str = field(default="", compare=False)

    @property
    def counted(self) -> Verdict:
        """The verdict that counts, under the `Counting` that the response was read from the store with."""
        if self.counted_place is not None:
            return self.verdicts[self.counted_place]
        grader = self.counted_grader
        return Verdict(grader, None, "unjudged", reason=f"{grader} has not graded this response.")

    @property
    def corrected_gold(self) -> str | None:
        return None if self.published_gold is None else "\n".join(self.gold)

    def has_outdated(self, verdict: Verdict) -> bool:
        """Whether a grader gave this verdict against the gold answer that has since been corrected."""
        is_graders = verdict.grader != REVIEW and verdict.status == "scored" and verdict.score is not None
        return is_graders and verdict.corrected_gold != self.corrected_gold


@dataclass(slots=True)
class Question:
    """A question to ask, with no response yet."""

    dataset: str
    question_id: str
    text: str
    choices: list[str] | None = None
    gold: list[str] = field(default_factory=list)  # as in `Response`
    accepted: list[str] = field(default_factory=list)  # further wordings that count in the open format
    variant: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    ranked: bool = True
    examples: list[Example] | None = None
    # The `source` of each is a data URL, or an address for a server to fetch.
    pictures: list[Part] | None = None


@dataclass(frozen=True)
class Decision:
    """Whether a multiple-choice question can be asked without its choices."""

    kept: bool
    stage: Literal["rules", "yes-or-no", "confidence", "undecided"]
    reason: str
    confidence: int | None = None
    model: str | None = None
    steps: list[Step] = field(default_factory=list)  # each stage's exact prompt and raw reply


@dataclass(slots=True)
class Run:
    """What is known of a run besides its responses. Optional, and may come before or after them."""

    key: RunKey
    primary_grader: str | None = None  # default: the grader of the first response's first verdict
    origin: str | None = None  # default: the file's name
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True, frozen=True)
class Claim:
    """A published figure. It is never mixed into a measured ranking."""

    benchmark: str
    model: str
    value: float
    dataset: str = ""  # empty: the overall figure
    format: str = ""
    method: str = ""
    label: str = ""
    metric: str = "accuracy"
    questions: int | None = None
    size: str = ""
    origin: str = ""  # measured, quoted, replication, or empty where unknown
    source: str = ""
    url: str = ""
    with_run: bool = False  # it came with its run's responses, and is removed with them


@dataclass(slots=True, frozen=True)
class Alias:
    """Another name of a model, for joining claims."""

    alias: str
    model: str


@dataclass(slots=True, frozen=True)
class Conversion:
    """`convert`'s decision on one question, as it is stored."""

    benchmark: str
    dataset: str
    question_id: str
    stem_key: int
    kept: bool
    stage: str
    confidence: int | None
    reason: str
    model: str | None  # that was asked
    steps: str  # JSON text


@dataclass(slots=True, frozen=True)
class ModelDetails:
    model: str
    organisation: str | None = None
    family: str | None = None
    parameters: float | None = None  # a count, not billions
    open_weights: bool | None = None
    tuning: str | None = None
    input_price: float | None = None  # US dollars for a million tokens
    output_price: float | None = None
    cached_price: float | None = None  # default: the input price

    def over(self, earlier: "ModelDetails") -> "ModelDetails":
        """A table of prices leaves the other details as they were, and a table without prices leaves those."""
        _, *described, read, written, cached = astuple(self)
        if read is None:
            return ModelDetails(*astuple(self)[:-3], *astuple(earlier)[-3:])
        if all(detail is None for detail in described):
            return replace(earlier, input_price=read, output_price=written, cached_price=cached)
        return self


@dataclass(slots=True, frozen=True)
class Exclusion:
    """A dataset that is shown but left out of the overall score."""

    benchmark: str
    dataset: str
    reason: str


DefinitionName = Literal[
    "average", "unscored", "metric", "tool", "scale", "cluster", "group", "group_average"
]


@dataclass(slots=True, frozen=True)
class Definition:
    """One part of a benchmark's definition. An empty `dataset` or `format` stands for all.

    The `tool` is the one whose name for the metric is used. A `cluster` names a tag.
    For a `group_average`, `dataset` is the group's name.
    """

    benchmark: str
    name: DefinitionName
    value: str
    dataset: str = ""
    format: str = ""


class Signature(TypedDict):
    author: str
    reason: str
    time: str


@dataclass(frozen=True, kw_only=True)
class Change:
    """An entry of the log of what people have changed. `changes.py` has its kinds."""

    id: str = field(default_factory=lambda: uuid4().hex[:16])  # the same in every database
    benchmark: str
    author: str
    reason: str
    time: str  # ISO 8601, UTC; empty where it is unknown
    # An entry of format 2 took the place of all earlier ones on its target, and so an undo named none.
    format_2: Literal["", "change", "undo"] = ""

    @property
    def is_undo(self) -> bool:
        return self.format_2 == "undo"

    @property
    def target(self) -> Hashable:
        """What it changes. A rename does not alter that."""
        return self.id

    @property
    def content(self) -> Hashable:
        """What it says. An entry that says the same as the one before it is not added."""
        return replace(self, id="", author="", reason="", time="", format_2="")

    def supersedes(self, earlier: "Change") -> bool:
        """Whether an earlier entry on the same target has no effect while this one stands."""
        return False


@dataclass(slots=True, frozen=True)
class ReviewSample:
    """A random sample for review, as an export describes it."""

    name: str
    filter: str  # JSON text
    seed: int
    created: str
    size: int


@dataclass(slots=True, frozen=True)
class SamplePlace:
    """Where one response stands in a review sample, counted from 0."""

    sample: ReviewSample
    position: int
    run: RunKey
    response: tuple[str, str, str, int, int]  # dataset, question_id, variant, trial, attempt


# What is known beside the results.
Fact = Claim | Alias | ModelDetails | Exclusion | Conversion | Definition | Change
Item = Response | Run | SamplePlace | Fact


def which_response(variant: str, trial: int, attempt: int, *, trials: bool = False) -> str:
    """What tells a response from its siblings; empty if nothing does."""
    parts = (variant, f"trial {trial}" if trial or trials else "", f"attempt {attempt}" if attempt else "")
    return ", ".join(filter(None, parts))


def latest_verdicts(verdicts: Response | Iterable[Verdict]) -> dict[str, Verdict]:
    """Each grader's latest verdict that is not set aside, given a response or its verdicts."""
    every = verdicts.verdicts if isinstance(verdicts, Response) else verdicts
    return {each.grader: each for each in every if not each.set_aside}
