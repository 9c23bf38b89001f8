"""A one-sided test for a drop between two runs, which holds its level with few questions and far into the tail.

A z-test does not: on five ratings it claims p < 0.001 many times too often, and the gate makes a test for each dataset.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtr

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.statistics import TIE, Floats, Weighting, question_weights


class Changes(NamedTuple):
    """One run minus another, question by question, in shares from -1 to 1."""

    values: Floats
    weights: Floats  # each question's share of the mean
    step: float  # the largest change that a further question might bring

    @property
    def mean(self) -> float:
        return float(self.weights @ self.values)

    def p_below(self, bound: float) -> float:
        """The p-value for a true mean below the bound."""
        return self._p_negative(self.values - bound, bound)

    def p_above(self, bound: float) -> float:
        return self._p_negative(bound - self.values, bound)

    def _p_negative(self, values: Floats, bound: float) -> float:
        """Gaffke's test. Imagine one more question that goes the other way, and reweigh them all at random."""
        imagined = self.weights.max() * (self.step + abs(bound))
        return _chance_of_positive_sum(np.append((self.weights * values)[abs(values) > TIE], imagined))


def score_changes(scope: Scope, pair: tuple[int, int]) -> tuple[Floats, float]:
    """A minus B for every question, NaN where either has no score; and the `step`.

    A right-or-wrong answer can always flip. Ratings seldom cross their whole scale, so theirs is the largest seen.
    """
    values = np.subtract(*scope.scores.aligned(*pair))
    largest = np.nanmax(abs(values), where=np.isin(scope.scores.dataset_of, scope.counted), initial=0)
    is_graded = scope.scores.is_graded(np.array(pair), scope.counted).any()
    return values, float(largest) if is_graded and largest > TIE else 1.0


def within(scope: Scope, values: Floats, step: float, datasets: Places, average: Weighting) -> Changes | None:
    """The known ones of a value for every question, in some datasets."""
    each = [values[scope.scores.span(place)] for place in datasets]
    each = [own[~np.isnan(own)] for own in each]
    if not (size := sum(sizes := list(map(len, each)))):
        return None
    if len(each) == 1:
        return Changes(each[0], np.full(size, 1 / size), step)
    return Changes(
        np.concatenate(each), np.repeat(question_weights(np.array(sizes, float), average), sizes), step
    )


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
