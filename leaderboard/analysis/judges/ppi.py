"""Prediction-powered inference: a judge's verdicts on everything, corrected on a random sample.

This is PPI++ (Angelopoulos, Duchi and Zrnic 2023, arXiv 2311.01453) for a mean:

    estimate = trust x (the judge on everything) + (the reference - trust x the judge, on the sample)

with the trust, from 0 to 1, that makes the variance least. It departs from the paper in four ways. The sample
is drawn from "everything" without replacement. Responses weigh as they do on the board. The variance is
clustered by question. And one more mistake of each kind is imagined, so that a short sample in which the
judge made none does not look certain.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaderboard.analysis.statistics import Floats, Strata, Weighting, question_weights, wilson

Integers = NDArray[np.intp]

_IMAGINED = 2


class Share(NamedTuple):
    """From 0 to 1, with its 95% interval."""

    value: float
    low: float
    high: float


class Correction(NamedTuple):
    corrected: Share  # where the reference would land if it graded all these responses
    alone: Share  # the same from the sample only, without the judge
    general: Share  # `corrected`, allowing also for the choice of questions, as the board's intervals do
    trust: float


class Judged:
    """A judge's scores (from 0 to 1) on one run, with the question and the dataset of each response."""

    def __init__(self, verdicts: Floats, questions: Integers, datasets: Integers, average: Weighting) -> None:
        """`datasets` are places among those that `average` weighs."""
        _, first, self._question = np.unique(questions, return_index=True, return_inverse=True)
        strata = np.zeros(len(first), int) if average == "micro" else datasets[first]
        _, stratum, sizes = np.unique(strata, return_inverse=True, return_counts=True)
        responses = np.bincount(self._question)
        means = np.bincount(self._question, verdicts) / responses
        n = np.bincount(datasets[first], minlength=len(average.members) if isinstance(average, Strata) else 0)
        weights = question_weights(n.astype(float), average)[datasets[first]]

        self.verdicts = verdicts
        self.accuracy = float(weights @ means)
        self._weights = (weights / responses)[self._question]
        # How far each question moves the judge's accuracy; the squares sum to its variance.
        self._influence = weights * (means - (np.bincount(stratum, means) / sizes)[stratum])

    def correct(self, sampled: Integers, reference: Floats) -> Correction:
        """Estimate the true accuracy from a sample.

        `sampled` are places in `verdicts`, drawn at random, and `reference` the true verdicts there.
        """
        weights = self._weights[sampled] / self._weights[sampled].sum()
        questions, size = self._question[sampled], len(self._influence)
        truth, truth_influence = _mean(reference, weights, questions, size)
        judged, judged_influence = _mean(self.verdicts[sampled], weights, questions, size)

        imagined = _IMAGINED * float(np.mean(weights**2))
        trust = float(
            np.clip(truth_influence @ judged_influence / (_squares(judged_influence) + imagined), 0, 1)
        )
        value = truth - trust * (judged - self.accuracy)
        errors, doubt = truth_influence - trust * judged_influence, trust**2 * imagined

        clusters, unseen = len(np.unique(questions)), 1 - len(sampled) / len(self.verdicts)
        return Correction(
            _share(value, _squares(errors) + doubt, clusters, unseen),
            _share(truth, _squares(truth_influence), clusters, unseen),
            _share(value, _squares(errors + trust * self._influence) + unseen * doubt, clusters),
            trust,
        )


def clustered_share(outcomes: Floats, questions: Integers) -> Share:
    """The mean of values from 0 to 1, where those on one question are not independent."""
    distinct, question = np.unique(questions, return_inverse=True)
    value, influence = _mean(outcomes, np.full(len(outcomes), 1 / len(outcomes)), question, len(distinct))
    return _share(value, _squares(influence), len(distinct))


def _mean(values: Floats, weights: Floats, questions: Integers, size: int) -> tuple[float, Floats]:
    value = float(weights @ values)
    return value, np.bincount(questions, weights * (values - value), size).astype(float)


def _squares(influence: Floats) -> float:
    return float(influence @ influence)


def _share(value: float, variance: float, clusters: int, unseen: float = 1) -> Share:
    """Wilson at the effective sample size, as on the board. `unseen` is the finite-population correction."""
    value = min(max(value, 0.0), 1.0)
    spread = value * (1 - value)
    measurable = min(spread, variance) > 1e-12 and clusters > 1
    effective = spread / variance * (clusters - 1) / clusters if measurable else clusters
    low, high = wilson(value, effective / unseen if unseen else np.inf)
    return Share(value, float(low), float(high))
