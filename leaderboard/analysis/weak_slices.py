"""The slices on which a run does worse than its overall level predicts.

This is Mantel's test for differential item functioning. Questions are matched on the mean score of all the runs,
so a slice that is hard for every model is no weakness of one. With no other run, all questions match.

Ratings vary so little that a deep weakness would give its questions levels of their own, with nothing to match
them. So where most scores are partial, a slice's lead over the other runs is tested instead.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, gammainc, gammaincc, logit, ndtr

from leaderboard.analysis.clusters import Clusters
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.slices import UNTAGGED, Slicing
from leaderboard.analysis.statistics import Floats, holm, ratio

FEWEST = 5  # questions, or clusters of them, in a slice that is tested
MOST_SHARE = 0.75  # of a run's questions. A larger slice is its overall level, and no weakness
_LEVELS, _PER_LEVEL = 20, 50  # levels of difficulty, with more where each would hold this many questions
_SMALL_BOARD = 5  # other runs
_MARGIN = 0.05  # keeps the log-odds of no marks and of full marks finite
_LEAST_SHORTFALL = 10  # in points of 100; the ends of a scale can cause a smaller one
_COLUMNS = ["tag", "value", "questions", "accuracy", "predicted", "p_value"]


def weak_slices(scope: Scope, row: int, slicings: Mapping[str, Slicing]) -> pd.DataFrame:
    """Every slice that was tested, the clearest first. It is `weak` after Holm's correction over all of them."""
    scores = scope.scores
    used = scores.scored[row] & np.isin(scores.dataset_of, scope.counted)
    own, others = scores.values[row, used], scores.values[peers(scope, row)][:, used]
    frames, clusters = [], scores.questions.cluster.to_numpy()[used] if scores.clusters else None
    for tag, slicing in slicings.items() if len(own) else ():
        found = against_others(
            own, others, slicing.places(row, scores.questions)[used], slicing.values, clusters
        )
        frames.append(found.assign(tag=tag))
    every = pd.concat(frames) if frames else pd.DataFrame(columns=_COLUMNS)
    every = every[(every.value != UNTAGGED) & (every.questions <= MOST_SHARE * len(own))].sort_values(
        "p_value", ignore_index=True
    )
    return every[_COLUMNS].assign(weak=holm(every.p_value.to_numpy(float)))


def peers(scope: Scope, row: int) -> Places:
    """The board's runs of other models."""
    rows, models = scope.rows(), scope.scores.runs.model.to_numpy()
    return rows.compress(models[rows] != models[row])


def against_others(
    own: Floats, others: Floats, slices: Places, names: Sequence[str], clusters: Places | None = None
) -> pd.DataFrame:
    """On a small board, a finding must hold without each other run in turn.

    One run's deep weakness makes its slice look hard, and the rest then look weak elsewhere.
    """
    found = _against(own, others, slices, names, clusters)
    for left_out in range(len(others)) if 1 < len(others) <= _SMALL_BOARD else ():
        without = _against(own, np.delete(others, left_out, 0), slices, names, clusters)
        found["p_value"] = np.maximum(found.p_value, without.p_value.reindex(found.index, fill_value=1))
    return found


def _against(
    own: Floats, others: Floats, slices: Places, names: Sequence[str], clusters: Places | None
) -> pd.DataFrame:
    shared = ~np.isnan(others).all(0)
    if np.mean(shared & (own > 0) & (own < 1)) <= 0.5:
        return tested(own, difficulty_levels(own, others), slices, names, clusters)
    clusters = None if clusters is None else clusters[shared]
    return _by_lead(own[shared], np.nanmean(others[:, shared], 0), slices[shared], names, clusters)


def _by_lead(
    own: Floats, theirs: Floats, slices: Places, names: Sequence[str], clusters: Places | None
) -> pd.DataFrame:
    """The score must be low, and so must the lead, both in points and in log-odds.

    Near the ends of a scale, a hard slice changes one of the two leads though the run has no weakness.
    """
    own_odds, their_odds = (logit(_MARGIN + (1 - 2 * _MARGIN) * each) for each in (own, theirs))
    one_level = np.zeros_like(slices)
    tests = [
        tested(each, one_level, slices, names, clusters)
        for each in (own, own - theirs, own_odds - their_odds)
    ]
    usual = (expit(their_odds + np.mean(own_odds - their_odds)) - _MARGIN) / (1 - 2 * _MARGIN)
    totals = pd.Series(np.bincount(slices, usual.clip(0, 1), len(names)))
    found = tests[0]
    p_values = pd.concat([test.p_value for test in tests], axis=1).fillna(1).max(axis=1)
    predicted = 100 * totals[found.index] / found.questions
    is_deep = predicted - found.accuracy >= _LEAST_SHORTFALL
    return found.assign(predicted=predicted, p_value=p_values[found.index].where(is_deep, 1.0))


def difficulty_levels(own: Floats, others: Floats) -> Places:
    """The run's own score is in the mean. Without it, a hard slice would look like a weak one."""
    runs = 1 + (~np.isnan(others)).sum(0)
    mean = (own + np.nansum(others, 0)) / runs
    steps = np.rint(mean * max(_LEVELS, len(own) // _PER_LEVEL))
    return pd.factorize(np.where(runs > 1, steps, -1))[0]


def tested(
    own: Floats, levels: Places, slices: Places, names: Sequence[str], clusters: Places | None = None
) -> pd.DataFrame:
    """Each slice's total against that of as many questions drawn at random from the same levels."""
    size = np.bincount(levels).astype(float)
    means = np.bincount(levels, own) / size
    second, third = (np.bincount(levels, (own - means[levels]) ** power) / size for power in (2, 3))
    n = np.bincount(slices * len(size) + levels, minlength=len(names) * len(size)).reshape(len(names), -1)
    # The moments of a sum that is drawn without replacement.
    spread = n * (size - n) / np.maximum(size - 1, 1)
    variance, skew = spread @ second, (spread * (size - 2 * n) / np.maximum(size - 2, 1)) @ third
    questions, total, expected = n.sum(1), np.bincount(slices, own, len(names)), n @ means
    units = questions
    if clusters is not None:
        deviations = np.sqrt(second)[levels]
        effects, units = Clusters(clusters).design_effects(
            own - means[levels], deviations, slices, len(names)
        )
        variance, skew = variance * effects, skew * effects**2
    kept = (units >= FEWEST) & (variance > 1e-9)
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
