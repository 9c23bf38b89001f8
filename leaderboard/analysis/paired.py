"""Pairs of runs on the questions that both have scored: the arithmetic under the gap and every comparison."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leaderboard.analysis import statistics
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import LEFT_OUT, PAIR_SUMS, Mask, Places
from leaderboard.analysis.statistics import TIE, ClusterSums, Floats, Sums, Weighting

Pair = tuple[int, int]  # two rows of the scores


def overall(scope: Scope, pairs: Sequence[Pair]) -> pd.DataFrame:
    """One row a pair: A, B and A minus B in percentages, weighted as the board is."""
    sums = {name: values[:, scope.counted] for name, values in _sums(scope, pairs).items()}
    scales = [scope.scores.scale(pair, scope.counted) for pair in pairs]
    return pd.DataFrame(_measure(sums, scope.average) | {"scale": np.array(scales, object)})


def by_dataset(scope: Scope, pairs: Sequence[Pair]) -> pd.DataFrame:
    """`overall` for each `dataset` or group that a pair shares. The index is the pair's place in `pairs`."""
    every, frames = _sums(scope, pairs), []
    for names, datasets, average in scope.columns:
        sums = {name: values[:, datasets].reshape(-1, datasets.shape[1]) for name, values in every.items()}
        frame = pd.DataFrame(_measure(sums, average), np.repeat(range(len(pairs)), len(names)))
        frame["scale"] = [scope.scores.scale(pair, places) for pair in pairs for places in datasets]
        frames.append(frame.assign(dataset=names * len(pairs)))
    return pd.concat(frames).query("pairs > 0")


def every_pair(scope: Scope, rows: Sequence[int] | Places) -> pd.DataFrame:
    """`overall`'s difference, test and scale for each pair of some rows, `a` before `b`. It is quick for hundreds."""
    rows = np.asarray(rows, int)
    first, second = np.triu_indices(len(rows), 1)
    sums, binary = scope.scores.differences(rows[first], rows[second], scope.counted)
    scales = _scales(scope, rows)[first, second]
    return pd.DataFrame(
        {"a": rows[first], "b": rows[second], **_tested(sums, scope.average, binary), "scale": scales}
    )


def beats(scope: Scope, rows: Places) -> Mask:
    """Rows x rows: whether the one beats the other, by `every_pair`'s tests corrected for their number."""
    if len(rows) == 1:
        return np.zeros((1, 1), bool)
    upper = np.triu_indices(len(rows), 1)
    sums, binary = scope.scores.differences(rows[upper[0]], rows[upper[1]], scope.counted)
    lead, p = np.zeros((2, len(rows), len(rows)))
    lead[upper] = statistics.mean(sums.n, sums.total, scope.average)
    p[upper] = statistics.p_value(sums, scope.average, binary)
    return statistics.decide_pairs(lead - lead.T, p + p.T)


def usage(scope: Scope, pair: Pair) -> pd.DataFrame:
    """A row for A and one for B: the mean tokens, seconds and cost of one response."""
    return scope.spending().of_pair(scope.scores, *pair, scope.counted)


def _sums(scope: Scope, pairs: Sequence[Pair]) -> dict[str, Floats]:
    """Each of `Scores.paired`'s sums, as pairs x datasets."""
    found = [scope.scores.paired(int(a), int(b)) for a, b in pairs]
    shape = (len(pairs), len(scope.scores.datasets))
    names = PAIR_SUMS + LEFT_OUT + (ClusterSums._fields if scope.scores.clusters else ())
    return {name: np.array([sums[name] for sums in found]).reshape(shape) for name in names}


def _scales(scope: Scope, rows: Places) -> NDArray[np.object_]:
    """Rows x rows: the scale of each pair. A run with nothing scored takes the other's."""
    own = np.array([scope.scores.scale([row], scope.counted) for row in rows], object)
    empty = scope.scores.sums.n[np.ix_(rows, scope.counted)].sum(1) == 0
    return np.where(empty[:, None], own, np.where(empty | (own[:, None] == own), own[:, None], ""))


def _tested(differences: Sums, average: Weighting, binary: Mask) -> dict[str, Floats]:
    found = statistics.difference(differences, average)
    return {
        "difference": 100 * found.value,
        "low": 100 * found.low,
        "high": 100 * found.high,
        "se": 100 * found.se,
        "p_value": statistics.p_value(differences, average, binary),
        "pairs": found.n.astype(int),
    }


def _measure(sums: dict[str, Floats], average: Weighting) -> dict[str, Floats]:
    n = sums["n"]
    clusters = ClusterSums(*(sums[name] for name in ClusterSums._fields)) if "products" in sums else None
    differences = Sums(n, sums["a"] - sums["b"], sums["squares"], clusters)
    tested = _tested(differences, average, sums["fractions"].sum(-1) < TIE)
    pairs = tested.pop("pairs")
    a, b, both = (100 * statistics.mean(n, sums[name], average) for name in ("a", "b", "both"))
    return {
        "accuracy_a": a,
        "accuracy_b": b,
        **tested,
        "wins": sums["wins"].sum(-1).astype(int),
        "losses": sums["losses"].sum(-1).astype(int),
        "pairs": pairs,
        # With several trials these are the chances that one trial of each, drawn at random, comes out so.
        # Partial credit counts in the same way, as the chance of being right.
        "both": both,
        "only_a": a - both,
        "only_b": b - both,
        "neither": 100 - a - b + both,
        "guessing": 100 * statistics.mean(sums["with_options"], sums["guessed"], average),
        **{name: sums[name].sum(-1).astype(int) for name in LEFT_OUT},
    }
