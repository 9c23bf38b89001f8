"""A table's column of verdicts or scores: true and false, shares from 0 to 1, or values on the user's scale."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from leaderboard.errors import option
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.coerce import CellError
from leaderboard.formats.metric_scales import facing, lower_is_better, scale_cure
from leaderboard.scales import FAILED, SHARE, Scale

_OUT_OF = re.compile(r"\s*(\d{1,9}(?:[.,]\d+)?) ?/ ?(\d{1,9})\s*")


class Mark(NamedTuple):
    score: float | None = None  # the one that counts
    failed: bool = False
    graded: float | None = None  # before a threshold was applied


class ScoreColumn:
    def __init__(self, source: Source, name: str, cells: Callable[[], Iterable[Any]]) -> None:
        """`cells` reads the whole column again, for what one cell cannot settle."""
        self._source, self._name, self._cells = source, name, cells
        self._threshold, self._given = source.options["threshold"], source.options["scale"]
        self.scale = facing(Scale.parse(self._given) if self._given else SHARE, lower_is_better(name))
        self.written = str(self.scale) if self._given or self.scale != SHARE else None
        if self.scale.span < 0:
            source.note(f"{name!r} is read as a score {self.scale.words}")

    @property
    def rule(self) -> str:
        return f"{self._threshold:g} or {'less' if self.scale.span < 0 else 'more'} counts as correct"

    @cached_property
    def keeps_graded(self) -> bool:
        """Whether the values stay as a second grader, beside the verdicts of a threshold."""
        if self._threshold is None or self._given:
            return self._threshold is not None
        if not all(map(self.scale.holds, self._values)):
            self._source.note(
                f"only the threshold's verdicts are kept; add {option('scale')} to keep the scores too"
            )
            return False
        return not self._values.keys() <= {0, 1}

    def mark(self, cell: Any) -> Mark:
        if (value := self._value(cell)) is None:
            if isinstance(cell, str) and (found := _OUT_OF.fullmatch(cell)):
                raise CellError(
                    f"{coerce.shown(cell)} is out of {found[2]}; if all are, pass {option('scale')} "
                    f"0:{found[2]} or 1:{found[2]}, whichever starts at the worst that is possible"
                )
            truth = self._truth(cell)
            return Mark() if truth is None else Mark(float(truth), graded=float(truth))
        if self._is_failure(value):
            self._source.warn(f"rows with {FAILED} in {self._name!r} are failed calls: unscored, not wrong")
            return Mark(failed=True)
        graded = self.scale.score(value) if self.scale.holds(value) else None
        if graded is None and self._given:
            raise CellError(
                f"{coerce.shown(cell)} is outside the scale {self.scale.words}; mend it, or widen {option('scale')}"
            )
        if self._threshold is not None:
            return Mark(float(self.scale.reaches(value, self._threshold)), graded=graded)
        if graded is None:
            raise CellError(
                f"{coerce.shown(cell)} is neither true nor false, nor from 0 to 1; "
                f"{scale_cure(self._values)}, "
                f"or pass {option('threshold')} to turn scores into verdicts"
            )
        return Mark(graded)

    def _is_failure(self, value: float) -> bool:
        """With no scale given, a column of only 1 and -1 may well mean right and wrong."""
        if not self.scale.is_failure(value):
            return False
        return bool(self._given) or (self._threshold is None and not self._values.keys() <= {FAILED, 1})

    @cached_property
    def _values(self) -> Counter[float]:
        return Counter(value for value in map(self._value, self._cells()) if value is not None)

    def _value(self, cell: Any) -> float | None:
        if cell is None or isinstance(cell, bool):
            return None
        if self._given and isinstance(cell, str) and (found := _OUT_OF.fullmatch(cell)):
            return float(found[1].replace(",", ".")) if int(found[2]) == max(self.scale) else None
        is_percent = isinstance(cell, str) and cell.strip().endswith("%")
        try:
            value = coerce.number(cell.strip()[:-1] if is_percent else cell)
        except CellError:
            return None
        is_share = is_percent and max(self.scale) == 1 and (self._threshold or 0) <= 1
        return value / 100 if value is not None and is_share else value

    @staticmethod
    def _truth(cell: Any) -> bool | None:
        try:
            return coerce.truth(cell)
        except CellError as error:
            raise CellError(f"{error}, or a score, or name the column with {option('columns')}") from None
