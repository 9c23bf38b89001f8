"""A one-sided test for a drop between two runs, which holds its level with few questions and far into the tail.

A z-test does not: on five ratings it claims p < 0.001 many times too often, and the gate makes a test for each dataset.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtr

from leaderboard.analysis.clusters import Clusters
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.statistics import (
    TIE,
    ClusterError,
    Floats,
    Weighting,
    cluster_error,
    question_weights,
)


class Changes(NamedTuple):
    """One run minus another, question by question, in shares from -1 to 1."""

    values: Floats
    weights: Floats  # each question's share of the mean
    step: float  # the largest change that a further question might bring
    clusters: Clusters | None = None  # these two are None where the questions are independent
    error: ClusterError | None = None

    @property
    def mean(self) -> float:
        return float(self.weights @ self.values)

    def by_cluster(self, values: Floats) -> Floats:
        return self.clusters.totals(values) if self.clusters else values

    def p_below(self, bound: float) -> float:
        """The p-value for a true mean below the bound. With clusters, a t-test on them must agree."""
        p = self._p_negative(self.weights * (self.values - bound), self.weights, bound)
        return max(p, float(self.error.p_below(self.mean - bound))) if self.error else p

    def p_above(self, bound: float) -> float:
        """The p-value for a true mean above the bound. It allows that a further cluster is lost whole."""
        terms = self.by_cluster(self.weights * (bound - self.values))
        return self._p_negative(terms, self.by_cluster(self.weights), bound)

    def _p_negative(self, terms: Floats, weights: Floats, bound: float) -> float:
        """Gaffke's test. Imagine one more term that goes the other way, and reweigh them all at random."""
        imagined = weights.max() * (self.step + abs(bound))
        return _chance_of_positive_sum(np.append(terms[abs(terms) > TIE * weights], imagined))


def score_changes(scope: Scope, pair: tuple[int, int], datasets: Places) -> tuple[Floats, float]:
    """A minus B for every question, NaN where either has no score; and the `step` of these datasets.

    A right-or-wrong answer can always flip. Ratings seldom cross their whole scale, so theirs is the largest seen.
    """
    values = np.subtract(*scope.scores.aligned(*pair))
    largest = np.nanmax(abs(values), where=np.isin(scope.scores.dataset_of, datasets), initial=0)
    is_graded = scope.scores.is_graded(np.array(pair), datasets).any()
    return values, float(largest) if is_graded and largest > TIE else 1.0


def within(scope: Scope, values: Floats, step: float, datasets: Places, average: Weighting) -> Changes | None:
    """The known ones of a value for every question, in some datasets."""
    scores = scope.scores
    each = [span.start + np.flatnonzero(~np.isnan(values[span])) for span in map(scores.span, datasets)]
    if not (size := sum(sizes := list(map(len, each)))):
        return None
    shares = [1 / size] if len(each) == 1 else question_weights(np.array(sizes, float), average)
    columns = np.concatenate(each)
    found = Changes(values[columns], np.repeat(shares, sizes), step)
    if scores.clusters.keys().isdisjoint(datasets):
        return found
    if (clusters := Clusters(scores.questions.cluster.to_numpy()[columns])).count == size:
        return found
    sums = scores.sums_of(values).map(lambda sums: sums[datasets])
    return found._replace(clusters=clusters, error=cluster_error(sums, average))


def _chance_of_positive_sum(terms: Floats) -> float:
    """The chance of a positive sum when each term is multiplied by an exponential variable of its own.

    A large chance is given as 1.
    """
    if terms.sum() > -np.sqrt(terms @ terms):
        return 1.0
    up, down = terms[terms > 0], -terms[terms < 0]
    if np.ptp(up) <= TIE * up[0] and np.ptp(down) <= TIE * down[0]:  # with equal sizes, McNemar's exact test
        return float(betainc(len(down), len(up), up[0] / (up[0] + down[0])))
    # The saddlepoint approximation, in Barndorff-Nielsen's form.
    from scipy.optimize import brentq  # slow to import

    terms = terms / up.max()
    tilt = brentq(lambda t: (terms / (1 - t * terms)).sum(), 0, 1 - 1e-12)
    w = np.sqrt(2 * np.log1p(-tilt * terms).sum())
    u = tilt * np.linalg.norm(terms / (1 - tilt * terms))
    return float(ndtr(-w - np.log(u / w) / w))
