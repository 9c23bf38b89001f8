"""Tokens, seconds and cost: the mean for one response, on the questions that a view counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from leaderboard.analysis.scores import Counts, Mask, Places, Scores
from leaderboard.analysis.statistics import Floats, ratio

MEASURES = ["input_tokens", "output_tokens", "seconds", "cost"]
KNOWN = "known:"  # before a measure: the percentage of the answered calls for which it is known


@dataclass(frozen=True, eq=False)
class Spending:
    """A benchmark's usage. Every grader and filter shares it, and keeps only its own sums for each dataset."""

    questions: pd.Index  # the question_no of each place in the arrays
    amounts: Mapping[
        int, Mapping[str, tuple[Counts, Counts]]
    ]  # by run and measure: totals, and their responses
    list_prices: Mapping[int, str]  # by run, where its cost is an estimate
    _sums: WeakKeyDictionary[Scores, dict[int, Floats]] = field(default_factory=WeakKeyDictionary, init=False)

    def of_rows(self, scores: Scores, rows: Places, datasets: Places) -> pd.DataFrame:
        sums = self._sums.setdefault(scores, {})
        if missing := [row for row in rows if row not in sums]:
            places = self._places(scores)
            sums |= {
                row: self._summed(scores, row, places, scores.counts["responses"][row] > 0) for row in missing
            }
        return self._means(scores, rows, [sums[row][..., datasets].sum(-1) for row in rows])

    def of_pair(self, scores: Scores, a: int, b: int, datasets: Places) -> pd.DataFrame:
        """Two rows, on the questions that both have scored."""
        partners, places = scores.partners(a, b), self._places(scores)
        both = scores.scored[a] & scores.scored[b, partners] & np.isin(scores.dataset_of, datasets)
        theirs = np.isin(np.arange(len(both)), partners[both])
        sums = [self._summed(scores, row, places, keep).sum(-1) for row, keep in ((a, both), (b, theirs))]
        return self._means(scores, np.array([a, b]), sums)

    def _places(self, scores: Scores) -> Places:
        return self.questions.get_indexer(pd.Index(scores.questions.question_no))

    def _summed(self, scores: Scores, row: int, places: Places, keep: Mask) -> Floats:
        """Measures x (the total, the responses that it covers, the calls that were answered) x datasets."""
        sums = np.zeros((len(MEASURES), 3, len(scores.datasets)))
        for own in filter(None, map(self.amounts.get, scores.run_ids(row))):
            answered = scores.counts["responses"][row] - scores.counts["error"][row]
            for measure, (total, known) in own.items():
                parts = np.array([total[places], known[places], answered], float)
                found = scores.by_dataset(parts * (keep & (places >= 0)))
                sums[MEASURES.index(measure), :2] += found[:2]
                sums[MEASURES.index(measure), 2] = found[2]
        return sums

    def _means(self, scores: Scores, rows: Places, sums: list[Floats]) -> pd.DataFrame:
        total, known, answered = np.reshape(sums, (len(rows), len(MEASURES), 3)).T
        columns: dict[str, Any] = dict(zip(MEASURES, ratio(total, known), strict=True))
        for measure in ("seconds", "cost"):  # they are held in single precision
            columns[measure] = np.array([float(f"{mean:.7g}") for mean in columns[measure]])
        prices = np.array(
            [
                max(self.list_prices.get(run_id, "") for run_id in ids)
                for ids in scores.runs.stored_ids.array[rows]
            ],
            object,
        )
        prices[np.isnan(columns["cost"])] = ""
        shares = 100 * ratio(known, np.maximum(answered, known))
        columns |= {"cost_estimated": prices != "", "list_price": prices}
        return pd.DataFrame(
            columns | {KNOWN + name: share for name, share in zip(MEASURES, shares, strict=True)}
        )
