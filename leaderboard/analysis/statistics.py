"""Means, intervals and paired tests, from per-dataset sums.

The unit is the question. Every function takes arrays whose last axis is the dataset: the number of questions,
the sum of their values and the sum of their squares. Values are shares, from 0 to 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc, ndtr, ndtri

from leaderboard.view import Average

Floats = NDArray[np.float64]

ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))
TIE = 1e-9  # scores closer than this differ only by rounding
_NO_VARIANCE = 1e-12
_UNSEEN = 0.5  # imagined scores at each end of the scale


class Sums(NamedTuple):
    n: Floats
    total: Floats
    squares: Floats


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
    n, total, _ = strata = _strata(sums, average)

    def smoothed(extra: Floats) -> Floats:
        share = ratio(total + extra, n + 2 * extra)  # with one more right answer and one more wrong
        return share * (1 - share)

    value, se = np.clip(mean(sums.n, sums.total, average), 0, 1), _standard_error(strata, average, smoothed)
    spread, questions = value * (1 - value), n.sum(-1)
    # Ratings that bunch together can hide a rare one far away, so the interval allows for one more of those.
    unseen = np.where(graded, ratio(_UNSEEN * (value**2 + (1 - value) ** 2), questions**2), 0)
    effective = np.where(spread > _NO_VARIANCE, ratio(spread, se**2 + unseen), questions)
    return Estimate(value, se, *wilson(value, effective), questions)


def wilson(share: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    p, pull = np.asarray(share, float), ratio(Z**2, n)
    centre = (p + pull / 2) / (1 + pull)
    half = np.sqrt(p * (1 - p) * pull + pull**2 / 4) / (1 + pull)
    return np.clip(centre - half, 0, p), np.clip(centre + half, p, 1)


def difference(sums: Sums, average: Weighting) -> Estimate:
    """The mean of per-question differences, with a normal interval."""
    n, total, squares = strata = _strata(sums, average)

    def smoothed(extra: Floats) -> Floats:
        size = n + 2 * extra  # with one more win and one more loss
        return ratio(squares + 2 * extra, size) - ratio(total, size) ** 2

    value, se = mean(sums.n, sums.total, average), _standard_error(strata, average, smoothed)
    return Estimate(value, se, np.maximum(value - Z * se, -1), np.minimum(value + Z * se, 1), n.sum(-1))


def p_value(sums: Sums, average: Weighting, binary: ArrayLike) -> Floats:
    """Two-sided. Exact McNemar for right-or-wrong pairs that weigh equally, else a z-test."""
    found = difference(sums, average)
    p = np.array(2 * ndtr(-np.abs(ratio(found.value, found.se))), float)
    n = _pooled(sums.n, average)
    sizes = n / average.weights if isinstance(average, Strata) else n
    weigh_equally = ((n == 0) | (sizes > sizes.max(-1, keepdims=True, initial=0) - TIE)).all(-1)
    exact = np.asarray(binary) & (found.n > 0) & weigh_equally
    discordant, lead = (np.rint(np.asarray(values.sum(-1))[exact]) for values in (sums.squares, sums.total))
    p[exact] = mcnemar((discordant + lead) / 2, (discordant - lead) / 2)
    return p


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
    return Sums(*(_pooled(values, average) for values in sums))


def _pooled(values: Floats, average: Weighting) -> Floats:
    """From datasets to strata."""
    if isinstance(average, Strata):
        return values @ average.members
    return values if average == "macro" else values.sum(-1, keepdims=True)


def _weights(n: Floats, average: Weighting) -> Floats:
    """The weights of strata with these numbers of questions. An empty one has none."""
    return np.asarray((n > 0) * (average.weights if isinstance(average, Strata) else 1.0))


def _standard_error(strata: Sums, average: Weighting, smoothed: Callable[[Floats], Floats]) -> Floats:
    """A dataset whose values are all equal would claim to be certain, so it takes a `smoothed` variance.

    Such datasets share a single pair of pseudo-observations, in proportion to their squared weights. A pair for
    each would swamp the real variance of a benchmark with many small datasets.
    """
    n, some, weights = strata.n, np.maximum(strata.n, 1), _weights(strata.n, average)
    variance = _variance(strata)
    flat = (n > 0) & (variance <= _NO_VARIANCE)
    share = flat * (weights / some) ** 2
    variance = np.where(flat, smoothed(ratio(share, share.sum(-1, keepdims=True))), variance)
    # One question says nothing of its dataset's variance, so that of all the questions stands in.
    variance = np.where(n == 1, np.maximum(variance, _variance(_strata(strata, "micro"))), variance)
    return ratio(np.sqrt(np.where(n > 0, weights**2 * variance / some, 0).sum(-1)), weights.sum(-1))


def _variance(sums: Sums) -> Floats:
    return (sums.squares - sums.total**2 / np.maximum(sums.n, 1)) / np.maximum(sums.n - 1, 1)
