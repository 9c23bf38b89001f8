"""Notice gold answers that were read as text, but that the replies fit far better as options' positions."""

from collections import Counter
from dataclasses import replace

from leaderboard.errors import option
from leaderboard.formats.base import Source
from leaderboard.formats.tables.question_cells import POSITIONS, position
from leaderboard.records import Response
from leaderboard.text.options import option_label

_MOST_ROWS = 200


class GoldDoubts:
    def __init__(self, source: Source) -> None:
        self._source, self._rows, self._column = source, 0, ""
        self._right: Counter[str] = Counter()  # under each reading

    def see(self, response: Response, column: str) -> None:
        """Call it for responses that the rules will grade."""
        if (
            self._rows == _MOST_ROWS
            or len(response.gold) != 1
            or (place := position(response.gold[0])) is None
        ):
            return
        self._rows, self._column = self._rows + 1, column
        grade, as_choice = self._source.grading.by_rules, response.run._replace(format="mcq")
        self._right["gold"] += grade(response).correct is True
        for reading, first in POSITIONS.items():
            if 0 <= place - first < len(response.choices or range(26)):
                other = replace(response, run=as_choice, gold=[option_label(place - first)])
                self._right[reading] += grade(other).correct is True

    def report(self) -> None:
        column, reading = self._column, max(POSITIONS, key=self._right.__getitem__)
        if self._right[reading] >= max(2 * self._right["gold"], self._rows / 5, 1):
            self._source.warn(
                f"the numbers in {column!r} were read as the answers themselves, and so {self._right['gold']} of "
                f"{self._rows} replies are right; as options counted from {POSITIONS[reading]}, "
                f"{self._right[reading]} would be. If so, pass {option('columns')} {reading}={column}"
            )
