"""Finding a text in a transcript."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from leaderboard.records import Turn
from leaderboard.text.outline import as_read

_AROUND = 1000  # characters: enough to tell a key that a search has hit


class Sighting(NamedTuple):
    """The least of a transcript's is its first in a call, or else its first."""

    outside_call: bool
    turn: int
    excerpt: str  # the line of text that it is in


def pattern(search: str) -> re.Pattern[str]:
    """What finds this text, in any case."""
    return re.compile(re.escape(search.strip()), re.IGNORECASE)


def sightings(turn: Turn, number: int, sought: re.Pattern[str]) -> Iterator[Sighting]:
    """The first match in each part of a turn."""
    for part in turn["parts"]:
        if found := sought.search(whole := as_read(part)):
            before = whole[max(0, found.start() - _AROUND) : found.start()].rpartition("\n")[2]
            after = whole[found.end() : found.end() + _AROUND].partition("\n")[0]
            yield Sighting(part["type"] != "tool_call", number, before + found[0] + after)
