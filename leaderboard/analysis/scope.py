"""A view, resolved into runs and questions. Every number of a page is computed from one scope."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.analysis.scores import Places, Scores
from leaderboard.analysis.usage import Spending
from leaderboard.view import View


@dataclass(frozen=True, eq=False)
class Scope:
    view: View
    scores: Scores  # every run of the benchmark, on the questions that the view counts
    # The numbers of the other questions, by format: for what reads responses, and not `scores`.
    left_out: Mapping[str, frozenset[int]]
    spending: Callable[[], Spending]  # read only where a page shows it

    @property
    def benchmark(self) -> str:
        return str(self.view.benchmark)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The selected runs. The index is their row in `scores`."""
        return filter_runs(self.scores.runs, self.view)

    @cached_property
    def shown(self) -> Places:
        """The selected datasets."""
        wanted = self.view.datasets
        return np.flatnonzero([not wanted or name in wanted for name in self.scores.datasets])

    @cached_property
    def counted(self) -> Places:
        """The datasets in the overall score: excluded ones count only where nothing else is selected."""
        included = [at for at in self.shown if self.scores.datasets[at] not in self.scores.excluded]
        return np.array(included) if included else self.shown

    @property
    def overall(self) -> "Scope":
        """With only the datasets of the overall score selected."""
        return self.selecting(datasets=[self.scores.datasets[place] for place in self.counted])

    def rows(self, format: str) -> Places:
        """The selected runs of a format that were asked something in the selected datasets."""
        rows: Places = self.runs.index.to_numpy(int)[self.runs.format.to_numpy() == format]
        asked = (self.scores.whole or self.scores).totals["responses"]
        return rows.compress(asked[np.ix_(rows, self.shown)].any(1))

    def selecting(self, **changes: Any) -> "Scope":
        """Other runs or datasets, on the same questions."""
        return replace(self, view=replace(self.view, **changes))

    def alone(self, row: int) -> "Scope":
        """One run by itself, as row 0."""
        runs = self.scores.runs.loc[[row]].reset_index(drop=True)
        counts = {name: values[[row]] for name, values in self.scores.counts.items()}
        scores = replace(self.scores, runs=runs, counts=counts, whole=None)
        return replace(self.selecting(models=(), methods=(), format=None, label=None), scores=scores)

    def rows_named(self, *names: str) -> tuple[int, ...]:
        return tuple(int(np.flatnonzero(self.scores.runs.name == name)[0]) for name in names)

    def row_of(self, run_id: int) -> int:
        return int(np.flatnonzero(self.scores.runs.run_id == run_id)[0])


def filter_runs(runs: pd.DataFrame, view: View) -> pd.DataFrame:
    """Keeps the index."""
    wanted = {
        "model": view.models,
        "method": view.methods,
        "format": [view.format] if view.format else None,
        "label": None if view.label is None else [view.label],
    }
    for column, names in wanted.items():
        if names:
            runs = runs[runs[column].isin(names)]
    return runs


def graders_of(runs: pd.DataFrame) -> list[str]:
    return sorted({grader for graders in runs.graders for grader in graders} | set(runs.primary_grader))


def graded_by(runs: pd.DataFrame, *graders: str) -> pd.DataFrame:
    return runs[np.array([set(graders) <= set(found) for found in runs.graders], bool)]
