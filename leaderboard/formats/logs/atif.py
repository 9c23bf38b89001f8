"""The Agent Trajectory Interchange Format (ATIF), in which Harbor keeps what an agent did."""

from collections.abc import Iterable, Iterator
from typing import Any

from leaderboard.formats.messages import read_turns
from leaderboard.records import Turn

Json = dict[str, Any]


def trajectory_turns(steps: Iterable[Json]) -> list[Turn]:
    """The turns of a trajectory's steps. Those that a continuation copies from before it are left out."""
    return read_turns(
        [each for step in steps if not step.get("is_copied_context") for each in _messages(step)]
    )


def _messages(step: Json) -> Iterator[Json]:
    """A step's message, and then each result that it observed."""
    calls = step.get("tool_calls") or []
    yield {
        "role": "assistant" if step["source"] == "agent" else step["source"],
        "content": step.get("message"),
        "reasoning": step.get("reasoning_content"),
        "tool_calls": calls,
    }
    # A result that names no call answers all of the step's calls, as a terminal's screen does.
    only_call = calls[0].get("tool_call_id") if len(calls) == 1 else None
    for result in (step.get("observation") or {}).get("results") or ():
        call = result.get("source_call_id") or only_call
        yield {"role": "tool", "tool_call_id": call, "content": result.get("content")}
        for delegated in result.get("subagent_trajectory_ref") or ():
            yield {"role": "tool", "parts": [{**delegated, "type": "subagent"}]}
