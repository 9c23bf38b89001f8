"""The slices on which a run does worse than its overall level predicts.

This is Mantel's test for differential item functioning. Questions are matched on the mean score of all the runs,
so a slice that is hard for every model is no weakness of one. With no other run, all questions match.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import gammainc, gammaincc, ndtr

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.slicing import UNTAGGED, Slicing
from leaderboard.analysis.statistics import Floats, holm, ratio

FEWEST = 5  # questions in a slice that is tested
_LEVELS, _PER_LEVEL = 20, 50  # levels of difficulty, with more where each would hold this many questions
_COLUMNS = ["tag", "value", "questions", "accuracy", "predicted", "p_value"]


def weak_slices(scope: Scope, row: int, slicings: Mapping[str, Slicing]) -> pd.DataFrame:
    """Every slice that was tested, the clearest first. It is `weak` after Holm's correction over all of them."""
    scores = scope.scores
    used = scores.scored[row] & np.isin(scores.dataset_of, scope.counted)
    own, others = scores.values[row, used], scores.values[peers(scope, row)][:, used]
    levels, frames = difficulty_levels(own, others), []
    for tag, slicing in slicings.items() if len(own) else ():
        found = tested(own, levels, slicing.places(row, scores.questions)[used], slicing.values)
        frames.append(found.assign(tag=tag))
    every = pd.concat(frames) if frames else pd.DataFrame(columns=_COLUMNS)
    every = every[every.value != UNTAGGED].sort_values("p_value", ignore_index=True)
    return every[_COLUMNS].assign(weak=holm(every.p_value.to_numpy(float)))


def peers(scope: Scope, row: int) -> Places:
    """The board's runs of other models."""
    rows, models = scope.rows(), scope.scores.runs.model.to_numpy()
    return rows.compress(models[rows] != models[row])


def difficulty_levels(own: Floats, others: Floats) -> Places:
    """The run's own score is in the mean. Without it, a hard slice would look like a weak one."""
    runs = 1 + (~np.isnan(others)).sum(0)
    mean = (own + np.nansum(others, 0)) / runs
    steps = np.rint(mean * max(_LEVELS, len(own) // _PER_LEVEL))
    return pd.factorize(np.where(runs > 1, steps, -1))[0]


def tested(own: Floats, levels: Places, slices: Places, names: Sequence[str]) -> pd.DataFrame:
    """Each slice's total against that of as many questions drawn at random from the same levels."""
    size = np.bincount(levels).astype(float)
    means = np.bincount(levels, own) / size
    second, third = (np.bincount(levels, (own - means[levels]) ** power) / size for power in (2, 3))
    n = np.bincount(slices * len(size) + levels, minlength=len(names) * len(size)).reshape(len(names), -1)
    # The moments of a sum that is drawn without replacement.
    spread = n * (size - n) / np.maximum(size - 1, 1)
    variance, skew = spread @ second, (spread * (size - 2 * n) / np.maximum(size - 2, 1)) @ third
    questions, total, expected = n.sum(1), np.bincount(slices, own, len(names)), n @ means
    kept = (questions >= FEWEST) & (variance > 1e-9)
    # Half a question is the continuity correction.
    z = (total + 0.5 - expected)[kept] / np.sqrt(variance[kept])
    columns = {"value": names, "questions": questions}
    columns |= {"accuracy": 100 * ratio(total, questions), "predicted": 100 * ratio(expected, questions)}
    found: pd.DataFrame = pd.DataFrame(columns)[kept]
    return found.assign(p_value=_lower_tail(z, skew[kept] / variance[kept] ** 1.5))


def _lower_tail(z: Floats, skewness: Floats) -> Floats:
    """The larger of the normal tail and a skewed one. A strong model's few mistakes have a long lower tail."""
    shape = 4 / np.maximum(skewness**2, 1e-6)
    x = np.maximum(shape + np.where(skewness < 0, -z, z) * np.sqrt(shape), 0)
    return np.asarray(np.maximum(ndtr(z), np.where(skewness < 0, gammaincc(shape, x), gammainc(shape, x))))
