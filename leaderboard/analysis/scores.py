"""A benchmark as a matrix of runs x questions, with the per-dataset sums that make any filter cheap."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leaderboard.analysis.clusters import Clusters
from leaderboard.analysis.groups import Groups
from leaderboard.analysis.pair_sums import PairSums, of_rows, with_twins
from leaderboard.analysis.statistics import TIE, ClusterSums, Floats, Sums
from leaderboard.scales import common_scale
from leaderboard.view import Average, Unscored

Places = NDArray[np.intp]
Mask = NDArray[np.bool_]
Counts = NDArray[Any]
_CELLS_AT_ONCE = 100_000  # a copy of the whole matrix would double its memory
PAIR_SUMS = ("n", "a", "b", "both", "squares", "wins", "losses", "fractions", "with_options", "guessed")
# What a pair's difference leaves out: each run's unscored responses, the failed calls among those, and the
# questions that it has no response to though the other run has scored them.
LEFT_OUT = ("unscored_a", "unscored_b", "failed_a", "failed_b", "missing_a", "missing_b")


@dataclass(frozen=True, eq=False)
class Scores:
    """Each count is runs x questions. `counted` is the responses that a score divides by.

    `correct` counts the responses with full marks, and `credit` is the sum of the partial scores.
    """

    runs: pd.DataFrame  # its index is the row; a joined row has the rows of its stored runs in `parts`
    questions: (
        pd.DataFrame
    )  # its index is the column; sorted by dataset; `cluster`, if some are not independent
    counts: dict[str, Counts]
    excluded: dict[str, str]  # datasets outside the overall score, with the reason
    groups: Groups
    average: Average = "macro"  # as the benchmark defines it
    unscored: Unscored = "skip"  # as they are counted here
    whole: "Scores | None" = None  # before any question was left out
    _remembered: dict[Any, Any] = field(default_factory=dict, init=False)

    @cached_property
    def values(self) -> Floats:
        """The mean score of each run's responses to each question; NaN if none counts."""
        with np.errstate(invalid="ignore"):
            return np.divide(self.earned, self.counts["counted"])

    @cached_property
    def earned(self) -> Counts:
        """The sum of the scores: whole numbers, unless some run has partial credit."""
        earned: Counts = self.counts["correct"] + self.counts["credit"]
        return earned

    def is_graded(self, rows: Places, datasets: Places) -> Mask:
        """Rows x datasets: whether some response has partial credit."""
        return self.totals["credit"][np.ix_(rows, datasets)] > 0

    def scale(self, rows: Iterable[int], datasets: Iterable[int]) -> str:
        """The scale that these runs have on all that they have scored of these datasets, or else none."""
        own = {row: self._scales[row] for row in rows}
        if not any(own.values()):
            return ""
        cells = ((row, at) for at in datasets for row in own if self.sums.n[row, at])
        return common_scale(own[row].get(self.datasets[at], "") for row, at in cells)

    @cached_property
    def _scales(self) -> list[dict[str, str]]:
        return list(self.runs.scales) if "scales" in self.runs else [{}] * len(self.runs)

    @cached_property
    def scored(self) -> Mask:
        return self.counts["counted"] > 0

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

    def span(self, dataset: int) -> slice:
        """The columns of a dataset's questions."""
        return slice(*self._bounds[dataset : dataset + 2])

    def by_dataset(self, values: Any) -> Floats:
        """Sum the last axis, of questions, within each dataset."""
        sums = np.empty((*values.shape[:-1], len(self.datasets)))
        for place, (start, end) in enumerate(pairwise(self._bounds)):
            sums[..., place] = values[..., start:end].sum(-1)
        return sums

    @cached_property
    def clusters(self) -> dict[int, Clusters]:
        """The clusters of each dataset in which some questions share one."""
        if "cluster" not in self.questions:
            return {}
        labels = self.questions.cluster.to_numpy()
        every = {at: Clusters(labels[self.span(at)]) for at in range(len(self.datasets))}
        return {at: found for at, found in every.items() if found.count < len(found.of)}

    def clustered_by(self, datasets: Iterable[int]) -> list[str]:
        """What ties the questions of these datasets together, such as "passage"."""
        own = (self.questions.clustered_by.iloc[self.span(at)] for at in datasets if at in self.clusters)
        return sorted({why for each in own for why in each.dropna().unique()})

    def sums_of(self, values: Floats) -> Sums:
        """Per-dataset sums of a value for each question, or NaN. All intervals and tests start from these."""
        scored = ~np.isnan(values)
        known = np.where(scored, values, 0)
        sums = Sums.of(map(self.by_dataset, (scored, known, known**2)))
        if not self.clusters:
            return sums
        parts = np.array(sums.by_cluster)
        for at, clusters in self.clusters.items():
            parts[..., at] = clusters.sums(scored[..., self.span(at)], known[..., self.span(at)])
        return sums._replace(clusters=ClusterSums(*parts))

    @cached_property
    def sums(self) -> Sums:
        """Runs x datasets."""
        step = 1 + _CELLS_AT_ONCE // (len(self.questions) + 1)
        starts = range(0, max(1, len(self.runs)), step)
        return Sums.joined([self.sums_of(self.values[start : start + step]) for start in starts])

    @cached_property
    def totals(self) -> dict[str, Floats]:
        """Each count of responses, as runs x datasets."""
        none = np.zeros((len(self.runs), len(self.datasets)))
        return {
            name: self.by_dataset(self.counts[name]) if name in self._used else none for name in self.counts
        }

    @cached_property
    def _used(self) -> set[str]:
        """The counts that are not all zero. Most are, and a filter is quicker for passing them over."""
        return {name for name, counts in self.counts.items() if counts.any()}

    @cached_property
    def guesses(self) -> tuple[Floats, Floats]:
        """Runs x datasets: the scored questions whose choices are known, and the sum of their chance levels."""
        n, total = np.zeros((2, len(self.runs), len(self.datasets)))
        for row in np.flatnonzero(self.runs.format == "mcq"):
            options = self.counts["options"][row] * self.scored[row]
            n[row] = self.by_dataset(options > 0)
            total[row] = self.by_dataset((options > 0) / options.clip(1))
        return n, total

    @cached_property
    def unsure_shares(self) -> tuple[Floats, Floats]:
        """Runs x datasets: how much of the total is owed to unsure verdicts, and how much they withhold."""
        right, wrong = np.zeros((2, len(self.runs), len(self.datasets)))
        for row in np.flatnonzero(self.totals["unsure"].any(1)):
            counted = self.counts["counted"][row].clip(1)
            right[row] = self.by_dataset(self.counts["unsure_correct"][row] / counted)
            wrong[row] = self.by_dataset(self.counts["unsure"][row] / counted) - right[row]
        return right, wrong

    def keeping(self, keep: Mask) -> "Scores":
        """The scores as if the other questions had not been asked. `keep` is questions, or runs x questions."""
        counts = {name: values * keep for name, values in self.counts.items()}
        return replace(self, counts=counts, whole=self.whole or self)

    def among(self, keep: Mask) -> "Scores":
        """The scores of only these questions.

        Unlike `keeping`, it drops the other columns, so a small slice is quick.
        """
        columns = np.flatnonzero(keep)
        none = np.zeros((len(self.runs), len(columns)), np.uint8)
        return replace(
            self,
            questions=self.questions.iloc[columns].reset_index(drop=True),
            counts={
                name: values.take(columns, 1) if name in self._used else none
                for name, values in self.counts.items()
            },
            whole=self.whole and self.whole.among(keep),
        )

    def alone(self, *rows: int) -> "Scores":
        """The scores of only these runs, numbered from 0."""
        runs = self.runs.loc[list(rows)].reset_index(drop=True).assign(parts=pd.Series([()] * len(rows)))
        counts = {name: values[list(rows)] for name, values in self.counts.items()}
        return replace(self, runs=runs, counts=counts, whole=None)

    def run_ids(self, row: int) -> list[int]:
        """The stored runs that a row stands for."""
        return list(self.runs.stored_ids.iat[row])

    def counting(self, row: int, responses: pd.DataFrame) -> "Scores":
        """One run alone, tallied from some of its responses: their question_no, `correct`, `status` and `unsure`."""
        status = responses.status
        columns = pd.Index(self.questions.question_no).get_indexer(responses.question_no)
        marks = {name: status == name for name in ("no_answer", "truncated", "error")} | {
            "responses": status.notna(),
            "scored": ~status.isin(["error", "unjudged"]),
            "counted": responses.correct.notna(),
            "correct": responses.correct == 1,
            "unsure": responses.unsure,
            "unsure_correct": responses.unsure & (responses.correct == 1),
        }
        counts = {name: values[[row]] for name, values in self.counts.items()}
        for name, marked in marks.items():
            counts[name] = np.bincount(columns[marked], minlength=len(self.questions)).astype(np.uint32)[None]
        partial = responses.correct.between(0, 1, inclusive="neither")
        counts["credit"] = np.zeros_like(counts["correct"])
        if partial.any():
            counts["credit"] = np.bincount(columns[partial], responses.correct[partial], len(self.questions))[
                None
            ]
        return replace(self.alone(row), counts=counts)

    def is_binary(self, rows: Places, datasets: Places) -> Mask:
        """Whether each run has only right and wrong questions, with nothing in between."""
        cells = np.ix_(rows, datasets)
        return np.asarray((self.sums.total[cells] - self.sums.squares[cells] < TIE).all(-1))

    def differences(self, first: Places, second: Places, datasets: Places) -> PairSums:
        """Each row of `first` minus that of `second`, with sums as pairs x datasets. They equal `paired`'s."""
        formats = self.runs.format.to_numpy()
        peers = np.flatnonzero(np.isin(formats, list({*formats[first], *formats[second]})))
        cells = np.searchsorted(peers, first) * len(peers) + np.searchsorted(peers, second)
        found = [self._pair_sums(peers, int(dataset)) for dataset in datasets]
        sums = Sums.joined([each.sums.map(lambda values: values.take(cells)[None]) for each in found])
        return PairSums(sums.map(np.transpose), np.all([each.binary.take(cells) for each in found], 0))

    def _pair_sums(self, peers: Places, dataset: int) -> PairSums:
        """Runs x runs: the differences of some runs in one dataset."""
        key = ("pair sums", peers.tobytes(), dataset)
        if key not in self._remembered:
            span, formats = self.span(dataset), pd.factorize(self.runs.format.to_numpy()[peers])[0]
            values, clusters = self.values[peers, span], self.clusters.get(dataset)
            if formats.any():
                ours, theirs = (each[self.dataset_of[self.twins[0]] == dataset] for each in self.twins)
                twins = self.values[np.ix_(peers, theirs)]
                self._remembered[key] = with_twins(values, clusters, formats, ours - span.start, twins)
            else:
                self._remembered[key] = of_rows(values, clusters)
        found: PairSums = self._remembered[key]
        return found

    def partners(self, a: int, b: int) -> Places:
        """For each question of run A, the column of B's answer: the same, or its twin's in the other format."""
        columns = np.arange(len(self.questions))
        if self.runs.format.iloc[a] != self.runs.format.iloc[b]:
            ours, theirs = self.twins
            lone = ~self.scored[b, ours] & ~self.scored[a, theirs]
            columns[ours[lone]] = theirs[lone]
        return columns

    def aligned(self, a: int, b: int) -> tuple[Floats, Floats]:
        """Two runs' values, question by question."""
        return self.values[a], self.values[b, self.partners(a, b)]

    def beside(self, a: int, b: int, name: str) -> Counts:
        """One of run B's counts, with each question that is the twin of one of A's moved to A's column."""
        counts, asked = self.counts[name][b].copy(), self.counts["responses"][[a, b]] > 0
        if self.runs.format.iat[a] != self.runs.format.iat[b]:
            ours, theirs = self.twins
            moved = (asked[0] & ~asked[1])[ours] & (asked[1] & ~asked[0])[theirs]
            counts[ours[moved]], counts[theirs[moved]] = counts[theirs[moved]], 0
        return np.asarray(counts)

    @cached_property
    def twins(self) -> tuple[Places, Places]:
        """Columns whose text stands in exactly one other dataset too, and the columns where it does."""
        stems = self.questions.stem_key
        shared = np.flatnonzero(stems.duplicated(keep=False).to_numpy() & (stems.to_numpy() != 0))
        repeats, alike = Counter[tuple[int, int]](), defaultdict[tuple[int, int], list[int]](list)
        for column, stem, dataset in zip(
            shared, stems.to_numpy()[shared], self.dataset_of[shared], strict=True
        ):
            repeats[stem, dataset] += 1  # repeats within a dataset pair in order
            alike[stem, repeats[stem, dataset]].append(int(column))
        pairs = np.array([each for each in alike.values() if len(each) == 2], np.intp).reshape(-1, 2)
        return pairs.ravel(), pairs[:, ::-1].ravel()

    def paired(self, a: int, b: int) -> dict[str, Floats]:
        """Per-dataset sums over the questions that both runs have scored."""
        key = ("paired", a, b)
        if key not in self._remembered:
            x, y = self.aligned(a, b)
            both, clusters = ~np.isnan(x - y), self.sums_of(x - y).clusters if self.clusters else None
            x, y, options = np.where(both, x, 0), np.where(both, y, 0), self.counts["options"][a]
            has_options = both & (options > 0)
            terms = {
                "n": both,
                "a": x,
                "b": y,
                "both": x * y,
                "squares": (x - y) ** 2,
                "wins": x > y + TIE,
                "losses": x < y - TIE,
                "fractions": x * (1 - x) + y * (1 - y),
                "with_options": has_options,
                "guessed": np.where(has_options, (1 - y) / np.maximum(options, 1), 0),
            }
            terms |= self._left_out(a, b)
            sums = self.by_dataset(np.array(list(terms.values())))
            self._remembered[key] = dict(zip(terms, sums, strict=True))
            self._remembered[key] |= clusters._asdict() if clusters else {}
        found: dict[str, Floats] = self._remembered[key]
        return found

    def _left_out(self, a: int, b: int) -> dict[str, Counts]:
        names = ("responses", "scored", "error")
        ours = {name: self.counts[name][a] for name in names}
        theirs = {name: self.beside(a, b, name) for name in names}
        found = {}
        for side, own, other in (("a", ours, theirs), ("b", theirs, ours)):
            found[f"unscored_{side}"] = own["responses"] - own["scored"]
            found[f"failed_{side}"] = own["error"]
            found[f"missing_{side}"] = (own["responses"] == 0) & (other["scored"] > 0)
        return found
