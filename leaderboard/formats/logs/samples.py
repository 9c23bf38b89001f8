"""What a log reader yields: each reply with the tool's scores for it, before any verdict is drawn."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from leaderboard.errors import LeaderboardError
from leaderboard.formats.coerce import as_text, as_texts
from leaderboard.records import UNSPECIFIED, DefinitionName, Message, Response, RunKey, Step
from leaderboard.text.options import option_label

_UNPLACED = RunKey("", "", "open")


@dataclass(eq=False)
class Log:
    """One model on one task. A reader may go on filling it in until its last sample."""

    tool: str
    task: str
    model: str | None = None  # as the tool wrote it
    method: str = UNSPECIFIED
    label: str = ""
    is_agent: bool = False  # its samples are trials of many steps, and its method is the scaffold
    benchmark: str = ""  # where the tool runs only one
    suite: str = ""  # names the benchmark of a file that is imported alone; default: the task
    identity: str = ""  # the tool's own id, which a copy or a retry shares and a rerun does not
    folder: str = ""  # names the model if the log does not; default: the folder that holds the file
    settings: dict[str, Any] = field(default_factory=dict)  # `Protocol` names those that it reads
    definition: dict[DefinitionName, str] = field(default_factory=dict)  # what it declares of its task
    metrics: list[str] = field(default_factory=list)  # the order in which the tool lists them, where it does
    reported: dict[str, float] = field(default_factory=dict)  # the tool's mean of each metric
    accuracies: set[str] = field(default_factory=set)  # the metrics whose mean the tool calls accuracy
    lower_is_better: dict[str, bool] = field(
        default_factory=dict
    )  # for the metrics of which the tool says it
    judges: dict[str, str] = field(default_factory=dict)  # the model that the tool names for a metric
    other_figures: dict[str, float] = field(default_factory=dict)  # figures that are no mean of the rows
    questions: int | None = None  # how many the reported figures cover
    notes: list[str] = field(default_factory=list)  # about this file
    task_notes: list[str] = field(default_factory=list)  # said once, for all models


class Score(NamedTuple):
    value: float | None  # None: the tool stored something that is not one number; NaN: it gave no score
    extracted: str | None = None
    answered: bool = True  # False: the tool could read no answer
    explanation: str | None = None
    judge_model: str | None = None
    judge_prompt: str | list[Message] | None = None
    judge_reply: str | None = None


class Sample(NamedTuple):
    log: Log
    response: Response
    scores: dict[str, Score]


def new_response(question_id: object, **fields: Any) -> Response:
    """A response whose run and dataset are still to be decided."""
    if not isinstance(question_id, str | int | float):
        raise TypeError("an id must be a text or a number")
    return Response(_UNPLACED, "", str(_whole(question_id)), **fields)


def _whole(value: object) -> object:
    """5 for 5.0, as a log has once it has been through a data frame; any other value as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def shots_method(shots: object) -> str:
    shots = _whole(shots)
    if type(shots) is not int or shots < 0:
        return UNSPECIFIED
    return f"{shots}-shot" if shots else "zero-shot"


@contextmanager
def expecting(tool: str, place: str) -> Iterator[None]:
    """Turn the errors of indexing a log that is not shaped as its tool writes it into a refusal."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "a value is of the wrong kind"
        raise LeaderboardError(
            f"{place}: {cause}, so it is not as {tool} writes it; import the tool's own file, unedited"
        ) from None


def reply_steps(thoughts: Sequence[object], replies: Sequence[object]) -> list[Step] | None:
    """The replies are listed only where there are several."""
    steps = [Step(kind="turn", title="reasoning", text=thought) for thought in as_texts(list(thoughts))]
    for number, reply in enumerate(replies if len(replies) > 1 else (), 1):
        steps.append(Step(kind="chain", title=f"reply {number}", text=as_text(reply) or ""))
    return steps or None


def option_steps(options: Sequence[str], scores: Sequence[float]) -> list[Step]:
    return [
        Step(
            kind="option",
            title=option_label(number),
            text=option,
            score=score if math.isfinite(score) else None,
        )
        for number, (option, score) in enumerate(zip(options, scores, strict=True))
    ]


def likeliest(scores: Sequence[float], lengths: Sequence[int] | None = None) -> str:
    """The first of the best options, by log-likelihood or by that over each option's length."""
    if lengths is not None:
        scores = [
            score / length if length else -math.inf for score, length in zip(scores, lengths, strict=True)
        ]
    return option_label(max(range(len(scores)), key=scores.__getitem__))
