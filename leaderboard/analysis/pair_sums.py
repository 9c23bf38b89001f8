"""The sums of the differences between all pairs of some runs at once, by matrix products."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaderboard.analysis.clusters import Clusters, Mask
from leaderboard.analysis.statistics import TIE, Floats, Sums

Places = NDArray[np.intp]


class PairSums(NamedTuple):
    """One run minus another, on the questions that both have scored."""

    sums: Sums
    binary: Mask  # whether both are right or wrong on each of those, with nothing in between


def of_rows(values: Floats, clusters: Clusters | None) -> PairSums:
    """Runs x runs, row minus column, from one dataset's values as runs x questions."""
    scored = ~np.isnan(values)
    x, present = np.where(scored, values, 0), scored.astype(float)
    total, squares = x @ present.T, (x * x) @ present.T
    sums = Sums(
        present @ present.T,
        total - total.T,
        squares + squares.T - 2 * (x @ x.T),
        clusters.differences(scored, x) if clusters else None,
    )
    binary = total - squares < TIE
    return PairSums(sums, binary & binary.T)


def with_twins(
    values: Floats, clusters: Clusters | None, formats: Places, twinned: Places, twins: Floats
) -> PairSums:
    """`of_rows`, where runs of different formats also pair a question with its twin in another dataset.

    `twins` has the runs' values on the twins of the columns `twinned`. Those pair where the row's run has
    scored only the question, and the column's run only the twin.
    """
    found, own = of_rows(values, clusters), values[:, twinned]
    as_row = np.hstack([values, np.where(np.isnan(twins), own, np.nan)])
    as_column = np.hstack([values, np.where(np.isnan(own), twins, np.nan)])
    questions = np.r_[: values.shape[1], twinned]
    for format in np.unique(formats):
        rows = formats == format
        shared = ~np.isnan(as_row[rows]).all(0) & ~np.isnan(as_column[~rows]).all(0)
        if not shared[values.shape[1] :].any():
            continue
        both = np.where(rows[:, None], as_row, as_column)[:, shared]
        across = of_rows(both, clusters and Clusters(clusters.of[questions[shared]]))
        for old, new in zip(_arrays(found), _arrays(across), strict=True):
            np.copyto(old, new, where=np.outer(rows, ~rows))
    return found


def _arrays(found: PairSums) -> list[Floats | Mask]:
    return [found.binary, *found.sums[:3], *(found.sums.clusters or ())]
