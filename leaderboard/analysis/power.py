"""What a comparison could have detected, and how many questions it would take to detect what it saw."""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from leaderboard.analysis import drops, paired
from leaderboard.analysis.paired import Pair
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import TIE, Floats, Z, ratio

POWER = 0.8
_Z_POWER = float(ndtri(POWER))
_DROPS = np.geomspace(1e-5, 1, 5000)
_SMALL = 0.01  # the difference to plan for where none was seen


class Reach(NamedTuple):
    """In points of 100."""

    detectable: float  # NaN if the questions are too few to detect any
    target: float  # how far the difference seen is from the margin, or else a small difference
    questions_needed: int  # to detect the target


def reach(scope: Scope, pair: Pair, margin: float = 0) -> Reach | None:
    """What the test of the overall score could detect, if further questions vary as these do.

    None if no question is shared.
    """
    changes = drops.within(
        scope, *drops.score_changes(scope, pair, scope.counted), scope.counted, scope.average
    )
    if changes is None:
        return None
    result = paired.overall(scope, [pair]).iloc[0]
    new, old, se = (result[name] / 100 for name in ("accuracy_a", "accuracy_b", "se"))
    se = max(se, changes.error.half_width / Z) if changes.error else se
    margin, size = margin / 100, len(changes.values)

    def growth(excess: Floats) -> Floats:
        return _growth(changes, se**2 * _widening(new, old, margin + excess), margin, excess)

    enough = (growth(_DROPS) <= 1) & (margin + _DROPS <= 1)
    least = _DROPS[enough.argmax()] if enough.any() else np.nan
    if (target := abs(changes.mean + margin)) <= TIE:
        target = _SMALL / 10 if least <= _SMALL else _SMALL
    needed = ceil(size * growth(np.array([target]))[0])
    return Reach(100 * float(margin + least), 100 * target, max(needed, size + 1))


def _widening(new: float, old: float, drop: Floats) -> Floats:
    """How many times the variance seen a drop would bring. Scores vary more as they fall away from the ceiling."""
    fallen, seen = np.maximum(old - drop, 0), new * (1 - new) + old * (1 - old)
    return np.fmax(1, ratio(fallen * (1 - fallen) + old * (1 - old), seen))


def _growth(changes: drops.Changes, variance: Floats, margin: float, excess: Floats) -> Floats:
    """How many times as many questions would detect each drop of this `excess` over the margin."""
    drop, spread = np.minimum(margin + excess, 1), changes.weights @ changes.weights
    # Runs that agree on nearly everything show little variance, but a drop brings its own: it comes in whole answers.
    grain = np.min(abs(changes.values), where=abs(changes.values) > TIE, initial=changes.step)
    most = (1 - drop**2) * (changes.by_cluster(changes.weights) ** 2).sum()
    variance = np.clip(variance, drop * (grain - drop) * spread, most)
    noise = Z * np.sqrt(variance + excess**2 * spread) + _Z_POWER * np.sqrt(variance)
    imagined = changes.weights.max() * (np.maximum(changes.step, drop) + margin)
    # With g times the questions, the test needs: excess = noise / sqrt(g) + imagined / g.
    return np.asarray(((noise + np.sqrt(noise**2 + 4 * excess * imagined)) / (2 * excess)) ** 2)
