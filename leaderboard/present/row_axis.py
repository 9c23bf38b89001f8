"""An axis that each row of a table draws for itself, so that the table is its own chart."""

from math import nan
from typing import NamedTuple

import pandas as pd

from leaderboard.present.markup import Part, on_screen, tag


class Axis(NamedTuple):
    left: float
    right: float
    chance: float = nan

    @classmethod
    def spanning(cls, lows: pd.Series, highs: pd.Series, chance: float) -> "Axis":
        """The shortest axis that holds these values and the chance level."""
        return cls(pd.Series([lows.min(), chance]).min(), pd.Series([highs.max(), chance]).max(), chance)

    def drawn(self, value: float, colour: str, ends: tuple[float, float]) -> Part:
        """A dot at the value, on a bar between the ends."""
        low, high = map(self._along, ends)
        guess = tag("i", "chance", style=f"left:{self._along(self.chance)}%", title="Guessing at random")
        bar = tag("i", "bar", style=f"left:{low}%;right:{100 - high:.1f}%")
        dot = tag("i", "", style=f"left:{self._along(value)}%")
        marks = [None if pd.isna(self.chance) else guess, bar, dot]
        return on_screen(tag("span", "axis", marks, style=f"color:{colour}"))

    def _along(self, value: float) -> float:
        return round(float(100 * (value - self.left) / (self.right - self.left or 1)), 1)
