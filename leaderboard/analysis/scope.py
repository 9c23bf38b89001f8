"""A view, resolved into runs and questions. Every number of a page is computed from one scope."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from leaderboard.analysis import groups
from leaderboard.analysis.frames import where
from leaderboard.analysis.scores import Mask, Places, Scores
from leaderboard.analysis.statistics import Weighting
from leaderboard.analysis.usage import Spending
from leaderboard.view import FORMATS, MIXED, Average, View

P = ParamSpec("P")

_REMEMBERED = 32  # scopes, for each function and each matrix of scores


def per_scope(
    function: Callable[Concatenate["Scope", P], pd.DataFrame],
) -> Callable[Concatenate["Scope", P], pd.DataFrame]:
    """Cache a function of a scope and hashable arguments, so that the pages of one board work it out once.

    Nothing goes stale: a write makes new scores, and the entries go with the old ones.
    """
    caches: WeakKeyDictionary[Scores, dict[object, pd.DataFrame]] = WeakKeyDictionary()

    @wraps(function)
    def cached(scope: "Scope", /, *args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
        entries = caches.setdefault(scope.scores, {})
        key = (scope.view, scope.joins, tuple(scope.rare.items()), args, tuple(kwargs.items()))
        if (found := entries.pop(key, None)) is None:
            found = function(scope, *args, **kwargs)
        entries[key] = found  # the latest used comes last
        for old in list(entries)[:-_REMEMBERED]:
            entries.pop(old, None)
        return found.copy(deep=False)

    return cached


class Columns(NamedTuple):
    """Columns of a board that are computed alike: the single datasets, or one group."""

    names: list[str]
    datasets: Places  # names x the datasets of each
    average: Average


@dataclass(frozen=True, eq=False)
class Scope:
    view: View
    scores: Scores  # every run of the benchmark, on the questions that the view counts
    # The numbers of the other questions, by format: for what reads responses, and not `scores`.
    left_out: Mapping[str, frozenset[int]]
    spending: Callable[[], Spending]  # read only where a page shows it
    joins: bool = True  # whether the joined rows in `scores` stand in for their parts
    # Datasets outside the overall score because few of the runs have them, with the number that do.
    rare: Mapping[str, int] = field(default_factory=dict)

    @property
    def benchmark(self) -> str:
        return str(self.view.benchmark)

    @cached_property
    @per_scope
    def runs(self) -> pd.DataFrame:
        """The selected runs. The index is their row in `scores`.

        A joined row stands in for its parts where all are selected, and the selected datasets need it.
        """
        every = self.scores.runs
        is_joined = every.parts.to_numpy().astype(bool)
        selected = filter_runs(stored(every), self.view)
        if not (self.joins and is_joined.any()):
            return selected
        rows, active, formats = set(selected.index), self.asked[:, self.shown].sum(1), every.format.to_numpy()
        for row in np.flatnonzero(is_joined):
            used = [part for part in every.parts[row] if active[part]]
            needed = len(set(formats[used]) if formats[row] == MIXED else used) > 1
            if needed and rows.issuperset(every.parts[row]):
                rows = rows.difference(every.parts[row]) | {row}
        return every.loc[sorted(rows)]

    @property
    def apart(self) -> "Scope":
        """This scope with stored runs only, for what reads their responses."""
        return replace(self, joins=False)

    @cached_property
    def asked(self) -> Mask:
        """Every row of `scores` x datasets: whether it has a response, even one that the view leaves out."""
        return (self.scores.whole or self.scores).totals["responses"] > 0

    @property
    def boards(self) -> list["Scope"]:
        """The runs that are ranked together. Formats are ranked apart, unless some row joins them."""
        formats = set(self.runs.format)
        if MIXED in formats or len(formats) < 2:
            return [self]
        return [self.selecting(format=format) for format in FORMATS]

    @property
    def board(self) -> "Scope":
        """The one of `boards` that a page shows: the open format's, unless only the other has these datasets."""
        return max(reversed(self.boards), key=lambda each: bool(len(each.rows())))

    @cached_property
    def shown(self) -> Places:
        """The selected datasets."""
        wanted = set(groups.members(self.scores.groups, self.view.datasets or ()))
        return np.flatnonzero([not wanted or name in wanted for name in self.scores.datasets])

    @cached_property
    def counted(self) -> Places:
        """The datasets in the overall score: excluded ones count only where nothing else is selected."""
        outside = {*self.scores.excluded, *self.rare}
        included = [at for at in self.shown if self.scores.datasets[at] not in outside]
        return np.array(included) if included else self.shown

    @property
    def averaging(self) -> Average:
        """The view's average, or else the benchmark's."""
        return self.view.average or self.scores.average

    @cached_property
    def average(self) -> Weighting:
        """How the counted datasets make the overall score."""
        names = [self.scores.datasets[place] for place in self.counted]
        if self.averaging == "micro" or self.scores.groups.keys().isdisjoint(names):
            return self.averaging
        return groups.strata(self.scores.groups, names)

    @cached_property
    def columns(self) -> list[Columns]:
        """The selected datasets. A whole group is one column, unless it is all that is selected."""
        names, found = self.scores.datasets, []
        single = dict.fromkeys(self.shown.tolist())
        for group in sorted(set(self.scores.groups.values())):
            own = [at for at, name in enumerate(names) if self.scores.groups.get(name) == group]
            if 0 < len(own) < len(self.shown) and all(at in single for at in own):
                found.append(Columns([group.name], np.array([own]), group.average))
                single = {at: None for at in single if at not in own}
        return [Columns([names[at] for at in single], np.array(list(single), int)[:, None], "micro"), *found]

    @property
    def pinned(self) -> tuple[str, ...]:
        """The datasets that a link must name to find the same overall score, whichever runs it selects."""
        return (
            tuple(sorted(name for each in self.overall.columns for name in each.names)) if self.rare else ()
        )

    @property
    def overall(self) -> "Scope":
        """This scope with only the datasets of the overall score selected."""
        return self.selecting(datasets=[self.scores.datasets[place] for place in self.counted])

    def rows(self, format: str | None = None) -> Places:
        """The selected runs, or those of a format, that were asked something in the selected datasets."""
        rows: Places = self.runs.index.to_numpy(int)
        rows = rows[self.runs.format.to_numpy() == format] if format else rows
        return rows.compress(self.asked[np.ix_(rows, self.shown)].any(1))

    def datasets_asked(self, rows: Places) -> list[str]:
        """Those of the selected datasets in which some of these rows has a response."""
        return [self.scores.datasets[place] for place in self.shown if self.asked[rows, place].any()]

    def selecting(self, **changes: Any) -> "Scope":
        """Other runs or datasets, on the same questions."""
        return replace(self, view=replace(self.view, **changes))

    def alone(self, row: int) -> "Scope":
        """One run by itself, as row 0."""
        return replace(
            self.selecting(models=(), methods=(), format=None, label=None), scores=self.scores.alone(row)
        )

    def rows_named(self, *names: str) -> tuple[int, ...]:
        return tuple(int(np.flatnonzero(self.scores.runs.name == name)[0]) for name in names)

    def stored_runs(self, *run_ids: int) -> pd.DataFrame:
        """Each run itself, or those that it joins."""
        runs, parts = self.scores.runs, self.scores.runs.parts.to_numpy()
        chosen = np.flatnonzero(np.isin(runs.run_id.to_numpy(), run_ids))
        return runs.take([part for row in chosen for part in parts[row] or [row]])

    def rows_of(self, run_ids: pd.Series) -> Places:
        return np.asarray(pd.Index(self.scores.runs.run_id).get_indexer(pd.Index(run_ids)))

    def row_of(self, run_id: int) -> int:
        return int(np.flatnonzero(self.scores.runs.run_id.to_numpy() == run_id)[0])


def filter_runs(runs: pd.DataFrame, view: View) -> pd.DataFrame:
    """Keeps the index."""
    wanted = {
        "model": view.models,
        "method": view.methods,
        "format": [view.format] if view.format else None,
        "label": None if view.label is None else [view.label],
    }
    masks = [runs[column].array.isin(names) for column, names in wanted.items() if names]
    return where(runs, np.all(masks, axis=0)) if masks else runs


def stored(runs: pd.DataFrame) -> pd.DataFrame:
    """These runs without the joined rows."""
    is_joined = runs.parts.to_numpy().astype(bool)
    return where(runs, ~is_joined) if is_joined.any() else runs


def graders_of(runs: pd.DataFrame) -> list[str]:
    return sorted(set(np.concatenate([runs.primary_grader.to_numpy(), *runs.graders.to_numpy()]).tolist()))


def graded_by(runs: pd.DataFrame, *graders: str) -> pd.DataFrame:
    return runs[np.array([set(graders) <= set(found) for found in runs.graders], bool)]
