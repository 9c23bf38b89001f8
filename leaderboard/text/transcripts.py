"""A transcript's turns as plain text, and their counts."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from leaderboard.records import Message, Part, Response, Turn


class Effort(NamedTuple):
    turns: int  # the model's own: its steps
    tool_calls: int


def part_text(part: Part) -> str:
    """One part as text. Reasoning stands in the tags by which graders know to pass over it."""
    if part["type"] == "tool_call":
        return f"[tool call] {part['name']} {json.dumps(part['arguments'], ensure_ascii=False, default=str)}"
    return f"<think>{part['text']}</think>" if part["type"] == "reasoning" else part["text"]


def text_of(parts: Iterable[Part], *, reasoning: bool = False) -> str:
    """The parts as one text, with or without the reasoning."""
    shown = (part for part in parts if reasoning or part["type"] != "reasoning")
    return "\n".join(filter(None, map(part_text, shown)))


def final(parts: Sequence[Part]) -> Sequence[Part]:
    """What a turn goes on to say after its last use of a tool, or else all of it. A search's hits are no answer."""
    used = [place for place, part in enumerate(parts, 1) if part["type"] in ("tool_call", "tool_result")]
    return parts[max(used, default=0) :] or parts


def as_chat(turns: Iterable[Turn]) -> list[Message]:
    """The turns as a prompt holds them: a text for each."""
    return [Message(role=turn["role"], content=text_of(turn["parts"])) for turn in turns]


def tool_calls(turns: Iterable[Turn]) -> list[Part]:
    return [part for turn in turns for part in turn["parts"] if part["type"] == "tool_call"]


def picture_keys(pictures: Iterable[Part] | None) -> tuple[str, ...]:
    """What tells pictures apart: each one's digest, or else its label."""
    return tuple(part.get("digest") or part["text"] for part in pictures or ())


def replies(turns: Sequence[Turn]) -> list[int]:
    """The places of the model's own turns."""
    return [place for place, turn in enumerate(turns) if turn["role"] == "assistant"]


def effort(response: Response) -> Effort | None:
    """What the model did in a response's conversation. None if no conversation was recorded."""
    chat = response.prompt if isinstance(response.prompt, list) else None
    earlier = sum(message["role"] == "assistant" for message in (chat or [])[:-1])
    if response.transcript is not None:  # the prompt's turns, such as examples, are no steps
        return Effort(
            max(len(replies(response.transcript)) - earlier, 0), len(tool_calls(response.transcript))
        )
    return None if chat is None else Effort(1 + earlier, 0)
