"""Means, intervals and paired tests, from per-dataset sums.

Every function takes arrays whose last axis is the dataset: the number of questions, the sum of their values and
the sum of their squares. Values are shares, from 0 to 1. Where questions come in clusters, each interval and test
is also made with the cluster as the unit, and the more cautious of the two stands.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc, ndtr, ndtri, stdtr, stdtrit

from leaderboard.view import Average

Floats = NDArray[np.float64]

ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))
TIE = 1e-9  # scores closer than this differ only by rounding
_NO_VARIANCE = 1e-12
_UNSEEN = 0.5  # imagined scores at each end of the scale


class ClusterSums(NamedTuple):
    """Sums over clusters, each of which has a size, in questions, and a total of their values."""

    squared_sizes: Floats
    products: Floats  # size times total
    squared_totals: Floats


class Sums(NamedTuple):
    n: Floats
    total: Floats
    squares: Floats
    clusters: ClusterSums | None = None  # None where all questions are independent

    def map(self, change: Callable[[Floats], Floats]) -> "Sums":
        """Apply one function to every array."""
        clusters = self.clusters and ClusterSums(*map(change, self.clusters))
        return Sums(change(self.n), change(self.total), change(self.squares), clusters)

    @classmethod
    def of(cls, arrays: Iterable[Any]) -> "Sums":
        """From the three sums of independent questions."""
        n, total, squares = arrays
        return cls(n, total, squares)

    @classmethod
    def joined(cls, parts: Sequence["Sums"]) -> "Sums":
        """Join the parts along their first axis."""
        plain = map(np.concatenate, zip(*(part[:3] for part in parts), strict=True))
        clusters = map(np.concatenate, zip(*(part.by_cluster for part in parts), strict=True))
        return cls.of(plain)._replace(
            clusters=ClusterSums(*clusters) if any(p.clusters for p in parts) else None
        )

    @property
    def by_cluster(self) -> ClusterSums:
        """An independent question is a cluster of one."""
        return self.clusters or ClusterSums(self.n, self.total, self.squares)


class Strata(NamedTuple):
    """A macro average in which some datasets count together."""

    members: Floats  # datasets x strata: 1 where a stratum pools the dataset's questions
    weights: Floats


Weighting = Average | Strata


class Estimate(NamedTuple):
    value: Floats
    se: Floats
    low: Floats
    high: Floats
    n: Floats


class ClusterError(NamedTuple):
    """A standard error with the cluster as the unit."""

    se: Floats
    freedom: Floats  # its degrees of freedom; infinite where no stratum has clusters

    @property
    def half_width(self) -> Floats:
        return np.asarray(self.se * stdtrit(self.freedom, 1 - ALPHA / 2))

    def p_below(self, value: Floats | float) -> Floats:
        """The one-sided p-value for a true mean below zero."""
        return np.asarray(stdtr(self.freedom, ratio(value, self.se)))


_Smoothing = Callable[[Sums, Floats], Floats]  # a variance, with some imagined values added


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """The quotient, or NaN where the bottom is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(bottom, 0), np.nan, np.divide(top, bottom))


def mean(n: Floats, total: Floats, average: Weighting) -> Floats:
    n, total = _pooled(n, average), _pooled(total, average)
    weights = _weights(n, average)
    return ratio((weights * total / np.maximum(n, 1)).sum(-1), weights.sum(-1))


def question_weights(n: Floats, average: Weighting) -> Floats:
    """For each dataset, the share of the mean that one of its questions has."""
    sizes = _pooled(n, average)
    weights = _weights(sizes, average)
    each = ratio(weights / np.maximum(sizes, 1), weights.sum(-1, keepdims=True))
    return each @ average.members.T if isinstance(average, Strata) else np.broadcast_to(each, n.shape)


def accuracy(sums: Sums, average: Weighting, graded: ArrayLike = False) -> Estimate:
    """The mean with a Wilson interval at the effective sample size. `graded` marks means of partial scores."""
    strata = _strata(sums, average)
    value, questions = np.clip(mean(sums.n, sums.total, average), 0, 1), strata.n.sum(-1)
    se = np.sqrt(_variances(strata, average, _smoothed_score).sum(-1))
    size = _effective_size(value, se, questions, graded)
    if strata.clusters:
        clusters = _as_clusters(strata)
        error = _cluster_error(strata, clusters, average, _smoothed_score)
        # At worst a cluster tells as much as one question does.
        least = ratio(1, (_shares(clusters.n, average) ** 2 / np.maximum(clusters.n, 1)).sum(-1))
        found = _effective_size(value, error.half_width / Z, clusters.n.sum(-1), graded)
        se, size = np.maximum(se, error.se), np.minimum(size, np.maximum(found, least))
    return Estimate(value, se, *wilson(value, size), questions)


def _effective_size(value: Floats, se: Floats, n: Floats, graded: ArrayLike) -> Floats:
    """How many right-or-wrong answers would give a mean this standard error."""
    spread = value * (1 - value)
    # Ratings that bunch together can hide a rare one far away, so the interval allows for one more of those.
    unseen = np.where(graded, ratio(_UNSEEN * (value**2 + (1 - value) ** 2), n**2), 0)
    return np.where(spread > _NO_VARIANCE, ratio(spread, se**2 + unseen), n)


def wilson(share: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    p, pull = np.asarray(share, float), ratio(Z**2, n)
    centre = (p + pull / 2) / (1 + pull)
    half = np.sqrt(p * (1 - p) * pull + pull**2 / 4) / (1 + pull)
    return np.clip(centre - half, 0, p), np.clip(centre + half, p, 1)


def difference(sums: Sums, average: Weighting) -> Estimate:
    """The mean of per-question differences, with a normal interval, or Student's for clusters."""
    strata, value = _strata(sums, average), mean(sums.n, sums.total, average)
    se = np.sqrt(_variances(strata, average, _smoothed_difference).sum(-1))
    half = Z * se
    if strata.clusters:
        error = cluster_error(sums, average)
        se, half = np.maximum(se, error.se), np.maximum(half, error.half_width)
    return Estimate(value, se, np.maximum(value - half, -1), np.minimum(value + half, 1), strata.n.sum(-1))


def p_value(sums: Sums, average: Weighting, binary: ArrayLike) -> Floats:
    """Two-sided. Exact McNemar for right-or-wrong pairs that weigh equally, else a z-test; for clusters, a t-test."""
    strata, distance = _strata(sums, average), abs(mean(sums.n, sums.total, average))
    se = np.sqrt(_variances(strata, average, _smoothed_difference).sum(-1))
    n, p = strata.n, np.array(2 * ndtr(-ratio(distance, se)), float)
    sizes = n / average.weights if isinstance(average, Strata) else n
    weigh_equally = ((n == 0) | (sizes > sizes.max(-1, keepdims=True, initial=0) - TIE)).all(-1)
    exact = np.asarray(binary) & n.any(-1) & weigh_equally
    discordant, lead = (np.rint(np.asarray(values.sum(-1))[exact]) for values in (sums.squares, sums.total))
    p[exact] = mcnemar((discordant + lead) / 2, (discordant - lead) / 2)
    if strata.clusters:
        error = cluster_error(sums, average)
        p = np.where(np.isfinite(error.freedom), np.maximum(p, 2 * error.p_below(-distance)), p)
    return p


def cluster_error(sums: Sums, average: Weighting) -> ClusterError:
    """The standard error of a mean of differences, with the cluster as the unit."""
    strata = _strata(sums, average)
    return _cluster_error(strata, _as_clusters(strata), average, _smoothed_difference)


def mcnemar(wins: ArrayLike, losses: ArrayLike) -> Floats:
    fewer, more = np.minimum(wins, losses), np.maximum(wins, losses)
    return np.where(fewer == more, 1.0, np.minimum(1.0, 2 * betainc(np.maximum(more, 1), fewer + 1, 0.5)))


def holm(p: Floats) -> NDArray[np.bool_]:
    """Which tests in each row are significant after Holm's correction. NaN counts as a test that found nothing."""
    order = np.argsort(p, axis=-1)
    passes = np.take_along_axis(p, order, -1) <= ALPHA / np.arange(p.shape[-1], 0, -1)
    significant = np.empty_like(passes)
    np.put_along_axis(significant, order, np.logical_and.accumulate(passes, axis=-1), -1)
    return significant


def decide_pairs(lead: Floats, p: Floats) -> NDArray[np.bool_]:
    """Which rows beat which columns, from square matrices of row-minus-column differences and their p-values.

    Each pair is decided once: it must survive Holm's correction among the tests of both its rows. If A beats B
    and B beats C, then A beats C, so that no two rank ranges contradict each other.
    """
    size = len(p)
    others, significant = ~np.eye(size, dtype=bool), np.zeros((size, size), bool)
    significant[others] = holm(p[others].reshape(size, size - 1)).ravel()
    beats = significant & significant.T & (lead > 0)
    while not np.array_equal(wider := beats | (np.matmul(beats, beats, dtype=np.float32) > 0), beats):
        beats = wider
    beats &= ~beats.T  # runs that were scored on different questions can beat each other in a circle
    return np.asarray(beats)


def rank_ranges(beats: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The best and the worst rank of each row."""
    return 1 + beats.sum(0), len(beats) - beats.sum(1)


def places(scores: ArrayLike) -> Floats:
    """1 for the highest score. Ties share the better place, and NaN has none."""
    values = np.asarray(scores, float)
    return np.where(np.isnan(values), np.nan, 1 + (values[None, :] > values[:, None] + TIE).sum(1))


def _strata(sums: Sums, average: Weighting) -> Sums:
    return sums.map(lambda values: _pooled(values, average))


def _pooled(values: Floats, average: Weighting) -> Floats:
    """From datasets to strata."""
    if isinstance(average, Strata):
        return values @ average.members
    return values if average == "macro" else values.sum(-1, keepdims=True)


def _weights(n: Floats, average: Weighting) -> Floats:
    """The weights of strata with these numbers of questions. An empty one has none."""
    return np.asarray((n > 0) * (average.weights if isinstance(average, Strata) else 1.0))


def _shares(n: Floats, average: Weighting) -> Floats:
    """Each stratum's share of the mean."""
    weights = _weights(n, average)
    return ratio(weights, weights.sum(-1, keepdims=True))


def _variances(strata: Sums, average: Weighting, smoothed: _Smoothing) -> Floats:
    """What each stratum adds to the variance of the mean.

    One whose values are all equal would claim to be certain, so it takes a `smoothed` variance. Such strata share
    a single pair of pseudo-observations, in proportion to their squared weights. A pair for each would swamp the
    real variance of a benchmark with many small datasets.
    """
    n, some, shares = strata.n, np.maximum(strata.n, 1), _shares(strata.n, average)
    variance = _variance(strata)
    if (flat := (n > 0) & (variance <= _NO_VARIANCE)).any():
        part = flat * (shares / some) ** 2
        variance = np.where(flat, smoothed(strata, ratio(part, part.sum(-1, keepdims=True))), variance)
    # One value says nothing of its stratum's variance, so that of all the values stands in.
    if (lone := (n > 0) & (n < 2)).any():
        variance = np.where(lone, np.maximum(variance, _variance(_strata(strata, "micro"))), variance)
    return np.asarray(shares**2 * variance / some)


def _smoothed_score(strata: Sums, extra: Floats) -> Floats:
    share = ratio(strata.total + extra, strata.n + 2 * extra)  # with one more right answer and one more wrong
    return share * (1 - share)


def _smoothed_difference(strata: Sums, extra: Floats) -> Floats:
    size = strata.n + 2 * extra  # with one more win and one more loss
    return ratio(strata.squares + 2 * extra, size) - ratio(strata.total, size) ** 2


def _as_clusters(strata: Sums) -> Sums:
    """The sums of one value for each cluster, which have the same mean and give the cluster-robust variance.

    Clusters of unequal size count as fewer, by Kish's formula.
    """
    (sizes, products, totals), some = strata.by_cluster, np.maximum(strata.n, 1)
    count, centre = strata.n**2 / np.maximum(sizes, 1), strata.total / some
    residuals = totals - centre * (2 * products - centre * sizes)
    return Sums(count, centre * count, residuals * (count / some) ** 2 + centre**2 * count)


def _cluster_error(strata: Sums, clusters: Sums, average: Weighting, smoothed: _Smoothing) -> ClusterError:
    """The degrees of freedom are Satterthwaite's, so a dataset of few clusters counts as far as it weighs."""
    variances = _variances(clusters, average, smoothed)
    doubt = ((clusters.n < strata.n - TIE) * variances**2 / np.maximum(clusters.n - 1, 1)).sum(-1)
    variance = variances.sum(-1)
    return ClusterError(np.sqrt(variance), np.where(doubt > 0, ratio(variance**2, doubt), np.inf))


def _variance(sums: Sums) -> Floats:
    return (sums.squares - sums.total**2 / np.maximum(sums.n, 1)) / np.maximum(sums.n - 1, 1)
