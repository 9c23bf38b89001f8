"""Find models by name and by their details."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from leaderboard.names import fits


@dataclass(frozen=True)
class ModelFilter:
    """A model whose details are unknown fails any condition on them."""

    search: str = ""  # parts of names, separated by commas
    organisations: Sequence[str] = ()
    open_weights: bool | None = None
    most_parameters: float | None = None

    def among(self, details: pd.DataFrame) -> list[str]:
        if self.organisations:
            details = details[details.organisation.isin(self.organisations)]
        if self.open_weights is not None:
            details = details[details.open_weights.isin([self.open_weights])]
        if self.most_parameters is not None:
            details = details[details.parameters <= self.most_parameters]
        parts = [part.strip() for part in self.search.split(",") if part.strip()]
        return [name for name in details.index if not parts or any(fits(part, name) for part in parts)]
