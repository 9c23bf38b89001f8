"""A transcript as a reader follows it: a line for each step, with each result beneath its call."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from leaderboard.records import Part, Response, Turn


class Action(NamedTuple):
    """A part of a turn and, if it is a call, what the tool gave back."""

    part: Part
    results: list[Part]


class Line(NamedTuple):
    turn: int  # counted from 1, as in the view `parts`
    role: str
    step: int | None  # among the model's own turns
    actions: list[Action]

    @property
    def parts(self) -> list[Part]:
        return [part for action in self.actions for part in (action.part, *action.results)]

    @property
    def calls(self) -> list[Part]:
        return [part for part, _ in self.actions if part["type"] == "tool_call"]


def is_trial(response: Response) -> bool:
    """Whether the response has an agent's transcript, and not just one reply to a prompt with a picture in it."""
    return bool(response.transcript) and response.for_agent


def outline(turns: Sequence[Turn]) -> list[Line]:
    """A line for each turn but the tools'. A result that names no earlier call ends the line before it."""
    lines, calls, step = list[Line](), dict[str, Action](), 0
    for number, turn in enumerate(turns, 1):
        is_models = turn["role"] == "assistant"
        step += is_models
        if turn["role"] != "tool" or not lines:
            lines.append(Line(number, turn["role"], step if is_models else None, []))
        answered = None
        for part in turn["parts"]:
            if part["type"] not in ("picture", "other"):  # these stay with the result that they follow
                answered = calls.get(part["id"]) if part["type"] == "tool_result" else None
            if answered:
                answered.results.append(part)
                continue
            lines[-1].actions.append(action := Action(part, []))
            if part["type"] == "tool_call" and part["id"]:
                calls[part["id"]] = action
    return lines


def leaves(arguments: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value in a call's arguments, with its path, such as `flights[0].date`."""
    if arguments and isinstance(arguments, dict):
        for name, value in arguments.items():
            yield from leaves(value, f"{path}.{name}" if path else name)
    elif arguments and isinstance(arguments, list):
        for place, value in enumerate(arguments):
            yield from leaves(value, f"{path}[{place}]")
    elif path or arguments != {}:
        yield path, arguments


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_read(part: Part) -> str:
    """A part's text. That of a call is its tool's name and a line for each argument, with nothing escaped."""
    if part["type"] != "tool_call":
        return part["text"]
    given = (f"{path}: " * bool(path) + value_text(value) for path, value in leaves(part["arguments"]))
    return "\n".join([part["name"], *given])
