"""An agent's calls held against those that were expected. It explains a reward, and never decides one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from leaderboard.records import Part
from leaderboard.text.outline import Line, leaves

ABSENT = object()  # the value of an argument that only the other call has
# The name of a verifier's part whose `source` lists the tools that change what it checks, with spaces between them.
CHANGING_TOOLS = "changing_tools"


class Difference(NamedTuple):
    path: str
    given: Any
    expected: Any


class Match(NamedTuple):
    line: Line
    call: Part
    expected: int | None  # the place of the expected call that it is, or is nearest to
    differences: list[Difference]
    is_extra: bool  # it asks for a change that stands for no expected one; a look-up is no fault


def matches(lines: Sequence[Line], verifier: Sequence[Part]) -> list[Match]:
    """A match for each call, in order, against the calls among a verifier's parts.

    An expected call is met by the first that equals it. Any other call is held against the nearest unmet one of
    the same tool, if there is one.
    """
    made = [(line, call) for line in lines for call in line.calls]
    expected = [part for part in verifier if part["type"] == "tool_call"]
    listed = (part for part in verifier if part["type"] == "other" and part["name"] == CHANGING_TOOLS)
    changing = {name for part in listed for name in part["source"].split()}
    unmet, exact = dict(enumerate(expected)), dict[int, int]()
    for number, (_, call) in enumerate(made):
        place, differences = _nearest(call, unmet)
        if place is not None and not differences:
            exact[number] = place
            del unmet[place]
    found = []
    for number, (line, call) in enumerate(made):
        place, differences = (exact[number], []) if number in exact else _nearest(call, unmet)
        found.append(Match(line, call, place, differences, place is None and call["name"] in changing))
    return found


def _nearest(call: Part, expected: dict[int, Part]) -> tuple[int | None, list[Difference]]:
    found = [
        (place, _differences(call, each)) for place, each in expected.items() if each["name"] == call["name"]
    ]
    return min(found, key=lambda pair: len(pair[1])) if found else (None, [])


def _differences(call: Part, expected: Part) -> list[Difference]:
    given, wanted = (dict(leaves(each["arguments"])) for each in (call, expected))
    every = (Difference(path, given.get(path, ABSENT), wanted.get(path, ABSENT)) for path in wanted | given)
    return [each for each in every if each.given != each.expected]
