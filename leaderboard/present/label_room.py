"""Find room for the labels of a scatter chart. Plotly lets them overlap."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

from leaderboard.present.charts import FAINT


class Plot(NamedTuple):
    """About the size of a plot, in pixels as all else here."""

    width: int
    height: int
    font: int
    letter: float  # the mean width of a small letter


WIDE, NARROW = Plot(1200, 430, 13, 6.6), Plot(290, 400, 11, 5.8)
_LINE, _DOT = 15, 6
Box = tuple[float, float, float, float]  # left, right, bottom, top
# Steps to the right and up. Nothing lies above and to the left of a frontier, so its labels try that first.
_SIDES = ((1, 0), (-1, 0), (1, -1), (1, 1), (0, -1), (0, 1), (-1, -1), (-1, 1))


class Room:
    """A label never covers a dot, a line or another label. It crosses a faint line only where it must."""

    def __init__(
        self, plot: Plot, dots: Iterable[tuple[float, float]], lines: list[Box], faint: list[Box]
    ) -> None:
        self._plot = plot
        self._taken = [(x - _DOT, x + _DOT, y - _DOT, y + _DOT) for x, y in dots] + lines
        self._faint = faint

    def place(
        self, x: float, y: float, texts: Sequence[str], *, is_needed: bool, is_ringed: bool
    ) -> tuple[str, dict[str, Any]] | None:
        """The first of the texts that fits beside a dot, and its position as an annotation.

        A label that is needed moves further off until it fits, with a line to its dot.
        """
        plot, gap = self._plot, _DOT + (9.0 if is_ringed else 3.0)
        for further in range(0, plot.height if is_needed else 1, _LINE):
            for avoided, text, (right, up) in product(
                (self._taken + self._faint, self._taken), texts, ((-1, 1), *_SIDES) if is_needed else _SIDES
            ):
                width, height = self._size(text)
                across, above = right * (gap + further), up * (gap + further + height / 2 - 4.5 * abs(right))
                if is_needed and not right:  # above or below its dot, it may slide to stay in the plot
                    across = min(max(x, width / 2 + 1), plot.width - width / 2 - 1) - x
                left = x + across + (right - 1) * width / 2
                box = (left, left + width, y + above - height / 2, y + above + height / 2)
                is_inside = 0 <= left <= plot.width - width and (not further or 0 <= y + above <= plot.height)
                if is_inside and not any(_overlap(box, other) for other in avoided):
                    self._taken.append(box)
                    line = {
                        "showarrow": True,
                        "ax": across,
                        "ay": -above,
                        "arrowcolor": FAINT,
                        "arrowwidth": 1,
                    }
                    beside = {"showarrow": False, "xshift": across, "yshift": above}
                    return text, {"xanchor": ("right", "center", "left")[right + 1]} | (
                        line if further else beside
                    )
        return None

    def _size(self, text: str) -> tuple[float, float]:
        letters = [sum(1.45 if letter.isupper() else 1 for letter in line) for line in text.split("\n")]
        return max(letters) * self._plot.letter, len(letters) * (self._plot.font + 2)


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3]
