"""An agent's calls held against those that were expected. It explains a reward, and never decides one."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from leaderboard.records import Part
from leaderboard.text.outline import Line, leaves

ABSENT = object()  # the value of an argument that only the other call has
NONE_EXPECTED = "No action was expected."
# The tools of tau-bench that change its database. Any other only looks something up, which is no fault.
_WRITING = re.compile(
    r"(book|cancel)_reservation|update_reservation_\w+|send_certificate"
    r"|(cancel|modify)_pending_order\w*|(exchange|return)_delivered_order_items|modify_user_address"
)


class Difference(NamedTuple):
    path: str
    given: Any
    expected: Any


class Match(NamedTuple):
    line: Line
    call: Part
    expected: int | None  # the place of the expected call that it is, or is nearest to
    differences: list[Difference]

    @property
    def is_extra(self) -> bool:
        """Whether it asks for a change that stands for no expected one."""
        return self.expected is None and bool(_WRITING.fullmatch(self.call["name"]))


def matches(lines: Sequence[Line], expected: Sequence[Part]) -> list[Match]:
    """A match for each call, in order.

    An expected call is met by the first that equals it. Any other call is held against the nearest unmet one of
    the same tool, if there is one.
    """
    made = [(line, call) for line in lines for call in line.calls]
    unmet, exact = dict(enumerate(expected)), dict[int, int]()
    for number, (_, call) in enumerate(made):
        place, differences = _nearest(call, unmet)
        if place is not None and not differences:
            exact[number] = place
            del unmet[place]
    return [
        Match(line, call, *((exact[number], []) if number in exact else _nearest(call, unmet)))
        for number, (line, call) in enumerate(made)
    ]


def _nearest(call: Part, expected: dict[int, Part]) -> tuple[int | None, list[Difference]]:
    found = [
        (place, _differences(call, each)) for place, each in expected.items() if each["name"] == call["name"]
    ]
    return min(found, key=lambda pair: len(pair[1])) if found else (None, [])


def _differences(call: Part, expected: Part) -> list[Difference]:
    given, wanted = (dict(leaves(each["arguments"])) for each in (call, expected))
    every = (Difference(path, given.get(path, ABSENT), wanted.get(path, ABSENT)) for path in wanted | given)
    return [each for each in every if each.given != each.expected]
