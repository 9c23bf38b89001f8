"""Clusters of questions that are not independent, such as those on one passage, and the sums over them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from leaderboard.analysis.statistics import ClusterSums, Floats, ratio

Mask = NDArray[np.bool_]
_CELLS_AT_ONCE = 1_000_000


class Clusters:
    """Some questions, each in one cluster. Questions are the last axis of every array."""

    def __init__(self, labels: NDArray[Any]) -> None:
        self.labels, self.of, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.count = len(self.labels)

    def totals(self, values: NDArray[Any]) -> Floats:
        """Sum the values within each cluster."""
        rows = [np.bincount(self.of, row, self.count) for row in values.reshape(-1, len(self.of))]
        return np.reshape(rows, (*values.shape[:-1], self.count))

    def counts(self, scored: Mask) -> Floats:
        """Count the scored questions of each cluster. It is quicker to take away the few that are not."""
        rows, columns = np.divmod(np.flatnonzero(~scored), len(self.of))
        unscored = np.bincount(
            rows * self.count + self.of[columns], minlength=scored[..., 0].size * self.count
        )
        return np.asarray(self.sizes - unscored.reshape(*scored.shape[:-1], self.count), float)

    def sums(self, scored: Mask, values: Floats) -> ClusterSums:
        """The sums over the clusters of the scored questions. The others must have the value 0."""
        sizes, totals = self.counts(scored), self.totals(values)
        return ClusterSums(np.vecdot(sizes, sizes), np.vecdot(sizes, totals), np.vecdot(totals, totals))

    def differences(self, scored: Mask, values: Floats) -> ClusterSums:
        """Runs x runs: `sums` of row minus column, on the questions that both have scored.

        Matrix products give them for the clusters that both runs have scored whole, which is nearly all.
        """
        sizes, full = self.counts(scored), self.counts(scored.max(0, initial=False))
        partly = (sizes > 0) & (sizes < full)
        whole = (sizes == full).astype(float)
        totals = self.totals(values) * whole
        # Each pair's sums are split between its two cells, and added up at the end.
        halves = np.array(
            [
                (whole * (full**2 / 2)) @ whole.T,
                (totals * full) @ whole.T,
                totals**2 @ whole.T - totals @ totals.T,
            ]
        )
        step = 1 + _CELLS_AT_ONCE * len(scored) // (1 + len(scored) * int(sizes[partly].sum()))
        for start in range(0, len(scored), step) if partly.any() else ():
            rows = slice(start, start + step)
            halves[:, rows] += self._partial_differences(scored, values, partly, rows)
        sizes, products, totals = halves
        return ClusterSums(sizes + sizes.T, products - products.T, totals + totals.T)

    def _partial_differences(self, scored: Mask, values: Floats, partly: Mask, rows: slice) -> Floats:
        """Rows x runs: the sums over the clusters that the row has only `partly` scored.

        Where the other run has too, that is a half, as its own row has the rest.
        """
        own, columns = np.nonzero(partly[rows].take(self.of, 1) & scored[rows])
        found = np.zeros((len(ClusterSums._fields), len(scored[rows]), len(scored)))
        if len(own):
            cells = Clusters(own * self.count + self.of[columns])
            cell_rows, clusters = np.divmod(cells.labels, self.count)
            both = scored.take(columns, 1)
            sizes = cells.counts(both)
            leads = cells.totals((values[rows][own, columns] - values.take(columns, 1)) * both)
            terms = np.array([sizes**2, sizes * leads, leads**2]) * np.where(partly[:, clusters], 0.5, 1)
            by_row = Clusters(cell_rows)
            found[:, by_row.labels] = by_row.totals(terms).swapaxes(1, 2)
        return found

    def design_effects(
        self, residuals: Floats, deviations: Floats, slices: NDArray[np.intp], size: int
    ) -> tuple[Floats, Floats]:
        """For each slice: how many times the variance of independent questions its total has, and its clusters.

        `deviations` are the residuals' standard deviations. All clusters share one estimated correlation.
        """
        spreads = self.totals(deviations)
        alike = (self.totals(residuals) ** 2).sum() - residuals @ residuals
        correlation = np.nan_to_num(ratio(alike, spreads @ spreads - deviations @ deviations)).clip(0, 1)
        cells, cell_of = np.unique(slices * self.count + self.of, return_inverse=True)
        slice_of, cluster_of = np.divmod(cells, self.count)
        inside, own = np.bincount(cell_of, deviations), np.bincount(slices, deviations**2, size)
        # A slice is set against the rest, so what a cluster has on both sides cancels out.
        share = ratio(own, deviations @ deviations)
        terms = inside * (inside - 2 * share[slice_of] * spreads[cluster_of])
        together = np.bincount(slice_of, terms, size) + share**2 * (spreads @ spreads)
        effects = np.fmax(1, 1 + correlation * (ratio(together, own * (1 - share)) - 1))
        return effects, np.bincount(slice_of, minlength=size).astype(float)
