"""A benchmark as a matrix of runs x questions, with the per-dataset sums that make any filter cheap."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leaderboard.analysis.statistics import Floats, Sums
from leaderboard.store import facts
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.tallies import Counts, load_tallies
from leaderboard.view import Unscored, View

Places = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Scores:
    """`values[run, question]` is the share of the run's ranked responses that are right; NaN if none is scored."""

    runs: pd.DataFrame  # its index is the row
    questions: pd.DataFrame  # its index is the column; sorted by dataset
    counts: dict[str, Counts]
    values: Floats
    excluded: dict[str, str]
    _remembered: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def scored(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def dataset_of(self) -> Places:
        """For each question, its place in `datasets`."""
        return pd.factorize(self.questions.dataset)[0]

    @cached_property
    def datasets(self) -> list[str]:
        return [str(name) for name in self.questions.dataset.unique()]

    @cached_property
    def _bounds(self) -> Places:
        return np.searchsorted(self.dataset_of, np.arange(len(self.datasets) + 1))

    def by_dataset(self, values: NDArray[Any]) -> Floats:
        """Sum the last axis, of questions, within each dataset."""
        sums = np.empty((*values.shape[:-1], len(self.datasets)))
        for place, (start, end) in enumerate(pairwise(self._bounds)):
            sums[..., place] = values[..., start:end].sum(-1)
        return sums

    @cached_property
    def sums(self) -> Sums:
        """Runs x datasets."""
        shape = (len(self.runs), len(self.datasets))
        total, squares = np.empty(shape), np.empty(shape)
        for row, values in enumerate(self.values):
            known = np.where(self.scored[row], values, 0)
            total[row], squares[row] = self.by_dataset(known), self.by_dataset(known**2)
        return Sums(self.by_dataset(self.scored), total, squares)

    @cached_property
    def totals(self) -> dict[str, Floats]:
        """Each count of responses, as runs x datasets."""
        return {name: self.by_dataset(counts) for name, counts in self.counts.items()}

    def shown(self, selection: View) -> Places:
        """The selected datasets."""
        return np.flatnonzero(
            [not selection.datasets or name in selection.datasets for name in self.datasets]
        )

    def counted(self, selection: View) -> Places:
        """The datasets in the overall score: excluded ones count only where nothing else is selected."""
        shown = self.shown(selection)
        kept = shown[[self.datasets[place] not in self.excluded for place in shown]] if len(shown) else shown
        return kept if len(kept) else shown

    def is_binary(self, rows: Places, datasets: Places) -> Mask:
        """Whether each run has only right and wrong questions, with nothing in between."""
        cells = np.ix_(rows, datasets)
        return np.asarray((self.sums.total[cells] - self.sums.squares[cells] < 1e-9).all(-1))

    def differences(self, rows: Places, datasets: Places) -> Sums:
        """Rows x rows x datasets: row minus column, on the questions that both have scored. One format only."""
        peers = np.flatnonzero(self.runs.format.to_numpy() == self.runs.format.iloc[rows[0]])
        cells = np.ix_(*[np.searchsorted(peers, rows)] * 2)
        grams = [self._gram(peers, dataset) for dataset in datasets]
        return Sums(
            *(np.moveaxis(np.stack([gram[part][cells] for gram in grams]), 0, -1) for part in range(3))
        )

    def _gram(self, peers: Places, dataset: int) -> Sums:
        key = ("gram", int(peers[0]), int(dataset))
        if key not in self._remembered:
            span = slice(*self._bounds[dataset : dataset + 2])
            scored = self.scored[peers, span]
            x, present = np.where(scored, self.values[peers, span], 0), scored.astype(float)
            total, squares = x @ present.T, (x * x) @ present.T
            self._remembered[key] = Sums(
                present @ present.T, total - total.T, squares + squares.T - 2 * (x @ x.T)
            )
        found: Sums = self._remembered[key]
        return found

    def aligned(self, a: int, b: int) -> tuple[Floats, Floats]:
        """Two runs' values, question by question. A task and its twin in the other format pair by text."""
        first, second = self.values[a], self.values[b]
        ours, theirs = self.twins
        if len(ours) and self.runs.format.iloc[a] != self.runs.format.iloc[b]:
            lone = ~self.scored[b, ours] & ~self.scored[a, theirs]
            second = second.copy()
            second[ours[lone]] = self.values[b, theirs[lone]]
        return first, second

    @cached_property
    def twins(self) -> tuple[Places, Places]:
        """Columns whose text stands in exactly one other dataset too, and the columns where it does."""
        known = self.questions[self.questions.stem_key != 0][["dataset", "stem_key"]]
        known = known[known.stem_key.duplicated(keep=False)]
        # Repeats within a dataset pair in order.
        known = known.assign(repeat=known.groupby(["dataset", "stem_key"]).cumcount()).reset_index(
            names="column"
        )
        known = known[known.groupby(["stem_key", "repeat"]).column.transform("size") == 2]
        pairs = known.merge(known, on=["stem_key", "repeat"]).query("column_x != column_y")
        return pairs.column_x.to_numpy(np.intp), pairs.column_y.to_numpy(np.intp)

    def paired(self, a: int, b: int) -> dict[str, Floats]:
        """Per-dataset sums over the questions that both runs have scored."""
        key = ("paired", a, b)
        if key not in self._remembered:
            x, y = self.aligned(a, b)
            both = ~np.isnan(x - y)
            x, y, options = np.where(both, x, 0), np.where(both, y, 0), self.counts["options"][a]
            has_options = both & (options > 0)
            terms = {
                "n": both,
                "a": x,
                "b": y,
                "both": x * y,
                "squares": (x - y) ** 2,
                "wins": x > y,
                "losses": x < y,
                "fractions": x * (1 - x) + y * (1 - y),
                "with_options": has_options,
                "guessed": np.where(has_options, (1 - y) / np.maximum(options, 1), 0),
            }
            self._remembered[key] = {name: self.by_dataset(term) for name, term in terms.items()}
        found: dict[str, Floats] = self._remembered[key]
        return found

    def only(self, keep: Mask) -> "Scores":
        """The same runs on some of the questions. The latest restriction is remembered."""
        if keep.all():
            return self
        restricted: Scores
        mark, restricted = self._remembered.get("only", (None, self))
        if mark != keep.tobytes():
            counts = {name: values.compress(keep, 1) for name, values in self.counts.items()}
            questions = self.questions[keep].reset_index(drop=True)
            restricted = Scores(self.runs, questions, counts, self.values.compress(keep, 1), self.excluded)
            self._remembered["only"] = (keep.tobytes(), restricted)
        return restricted


def scores_for(db: Database, selection: View) -> Scores:
    """The scores of all the benchmark's runs, for a selection that `resolve` has checked."""
    assert selection.benchmark is not None
    scores = _load(db, selection.benchmark, selection.grader, selection.unscored)
    if not selection.without:
        return scores
    return scores.only(~np.isin(scores.questions.question_no.to_numpy(), list(selection.without)))


@per_revision(size=3)
def _load(db: Database, benchmark: str, grader: str | None, unscored: Unscored) -> Scores:
    tallies = load_tallies(db, benchmark, grader)
    with np.errstate(invalid="ignore"):
        values = np.divide(
            tallies.counts["correct"], tallies.counts["responses" if unscored == "wrong" else "scored"]
        )
    runs = tallies.runs.assign(grader=grader or tallies.runs.primary_grader).drop(columns="primary_grader")
    return Scores(runs, tallies.questions, tallies.counts, values, facts.exclusions(db, benchmark))
