"""What a check had to examine and what it examined. Whether it passed follows from these counts alone."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leaderboard.auditing.material import AuditedRun
from leaderboard.text import count

Status = Literal["passed", "partly checked", "not checked"]


class _Part(NamedTuple):
    """Some of the things that a check counts, which it either all examined or all missed."""

    run_id: int | None  # None: they belong to no one run
    questions: NDArray[np.integer] | None  # the question's number of each; None: the one thing is the run
    lacking: str  # why they were missed; empty if they were examined

    @property
    def size(self) -> int:
        return 1 if self.questions is None else len(self.questions)

    def among(self, wanted: NDArray[np.integer]) -> "_Part":
        own = self.questions
        return self if own is None else self._replace(questions=own[np.isin(own, wanted)])


@dataclass
class Extent:
    """Each thing is kept with its run and its question, so that a view counts only those that it shows."""

    _parts: list[_Part] = field(default_factory=list)

    def add_run(self, run: AuditedRun, examined: bool, lacking: str) -> None:
        """Count a whole run. `lacking` is a sentence that says why a run could not be examined."""
        self._parts.append(_Part(run.id, None, "" if examined else lacking))

    def add(self, examined: pd.Series, lacking: str, run: AuditedRun | None = None) -> None:
        """Count questions, or a run's responses. `examined` says it of each, and has question numbers as index."""
        numbers, done = examined.index.to_numpy(int), examined.to_numpy(bool)
        numbers = numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
        for chosen, why in ((numbers[done], ""), (numbers[~done], lacking)):
            if len(chosen):
                self._parts.append(_Part(run and run.id, chosen, why))

    def within(self, runs: Collection[int], questions: Collection[int] | None) -> "Extent":
        """The things that belong to these runs and to these questions, or (None) to any question."""
        parts = [part for part in self._parts if part.run_id is None or part.run_id in runs]
        if questions is None:
            return Extent(parts)
        wanted = np.fromiter(questions, int)
        return Extent([part.among(wanted) for part in parts])

    @property
    def total(self) -> int:
        return sum(part.size for part in self._parts)

    @property
    def examined(self) -> int:
        return sum(part.size for part in self._parts if not part.lacking)

    @property
    def status(self) -> Status:
        """The status of a check that found nothing."""
        if not self.examined:
            return "not checked"
        return "passed" if self.examined == self.total else "partly checked"

    def counts(self, unit: str) -> str:
        """The counts as a sentence, such as "Examined 3 of 12 runs."."""
        if not self.total:
            return f"There are no {unit}s to examine."
        return f"Examined {self.examined:,} of {count(self.total, unit)}."

    @property
    def reasons(self) -> list[str]:
        """Why the rest was not examined."""
        return list(dict.fromkeys(part.lacking for part in self._parts if part.lacking and part.size))
