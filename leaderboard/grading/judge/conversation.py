"""A whole conversation as a judge is shown it, cut to fit."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from leaderboard.records import Part, Response, Turn
from leaderboard.text import count
from leaderboard.text.cutting import allowance, without_middle
from leaderboard.text.outline import as_read
from leaderboard.text.transcripts import replies

ROOM, TASK_ROOM = 60_000, 15_000  # characters in all, and of what precedes the model's first turn
_LEAST = 400  # characters of one part
_FRAME = 70  # about the characters of a part's tags, and of the line that says what was cut from it
_ROLES = ("system", "user", "assistant", "tool")


def conversation(response: Response, defused: Callable[[str], str]) -> str:
    """The transcript, or else the prompt and the reply. Every text passes through `defused`.

    The longest parts lose their middles first. If that is not enough, whole parts are left out of the middle.
    """
    turns = response.transcript or _exchange(response)
    start = next(iter(replies(turns)), len(turns))
    task = _fitted(turns[:start], TASK_ROOM, defused)
    return "\n".join(filter(None, [task, _fitted(turns[start:], ROOM - len(task), defused)]))


def _exchange(response: Response) -> list[Turn]:
    sent = response.prompt or response.question or ""
    said = [("user", sent)] if isinstance(sent, str) else [(each["role"], each["content"]) for each in sent]
    said.append(("assistant", response.response or ""))
    return [Turn(role=role, parts=[Part(type="text", text=text)]) for role, text in said if text]


def _fitted(turns: Sequence[Turn], room: int, defused: Callable[[str], str]) -> str:
    parts = [(_kind(turn["role"], part), as_read(part)) for turn in turns for part in turn["parts"]]
    most = max(_LEAST, allowance((len(text) for _, text in parts), room - _FRAME * len(parts)))
    shown = [f'<part kind="{kind}">\n{defused(without_middle(text, most))}\n</part>' for kind, text in parts]
    sizes = [len(each) + 1 for each in shown]
    if sum(sizes) > room:
        first, last = (
            sum(total <= (room - _FRAME) // 2 for total in accumulate(side)) for side in (sizes, sizes[::-1])
        )
        shown[first : len(shown) - last] = [f"[{count(len(shown) - first - last, 'part')} left out]"]
    return "\n".join(shown)


def _kind(role: str, part: Part) -> str:
    """A file can give any text as a role, so only the known ones are named."""
    if part["type"] in ("reasoning", "tool_call", "tool_result"):
        return "tool_error" if part.get("failed") else part["type"]
    return role if role in _ROLES else "other"
