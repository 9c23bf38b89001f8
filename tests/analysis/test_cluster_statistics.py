"""The cluster as the unit of sampling, against direct formulas and by seeded simulation."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from benchmarks import cluster_errors as errors
from benchmarks.cluster_errors import DESIGNS, Design
from leaderboard.analysis import clusters, statistics
from leaderboard.analysis.gate import gate

FEW = DESIGNS["12 clusters of 10"]


def test_the_standard_error_is_the_cluster_robust_one():
    marks = FEW.marks(np.random.default_rng(0), 1, 1)[0]
    fit = sm.OLS(marks[0], np.ones(120)).fit(cov_type="cluster", cov_kwds={"groups": FEW.clusters})
    assert statistics.accuracy(FEW.scope(marks).scores.sums, "macro").se == pytest.approx(fit.bse)


def test_a_paired_test_is_students_on_the_clusters():
    marks = replace(FEW, drop=20, spread=2).marks(np.random.default_rng(0), 1, 2)[0]
    sums, expected = (
        FEW.scope(marks).scores.sums_of(marks[0] - marks[1]),
        stats.ttest_rel(*marks.reshape(2, 12, 10).mean(2)),
    )
    found = statistics.difference(sums, "macro")
    assert statistics.p_value(sums, "macro", True) == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval())


def test_clusters_never_add_certainty():
    """Every cluster has one more loss than wins, so the clusters alone would agree all but perfectly."""
    changes = np.tile([1.0] * 4 + [-1.0] * 5 + [0.0], 12)
    changes[9] = -1
    known, unknown = (
        replace(FEW, is_known=each).scope(changes[None]).scores.sums_of(changes) for each in (True, False)
    )
    assert statistics.p_value(known, "macro", True) == statistics.p_value(unknown, "macro", True) > 0.2
    assert statistics.difference(known, "macro") == statistics.difference(unknown, "macro")


@pytest.mark.parametrize("sizes", [[30], [29, 1], [10, 10, 10]])
def test_very_few_clusters_show_nothing(sizes):
    scope = Design(sizes).scope(np.array([[0.0] * 30, [1.0] * 30]))
    assert statistics.accuracy(scope.scores.sums, "macro").low[1] < 0.5
    assert gate(scope, (0, 1)).verdict == "inconclusive"


@pytest.mark.parametrize("cells", [10, 1_000_000])
def test_the_boards_sums_are_those_of_each_pair_whatever_is_unscored(monkeypatch, cells):
    monkeypatch.setattr(clusters, "_CELLS_AT_ONCE", cells)
    rng, design = np.random.default_rng(0), Design(range(1, 9))
    scores = design.scope(design.marks(rng, 1, 6)[0]).scores
    scored = rng.random((6, 36)) > np.c_[[0, 0, 0.1, 0.3, 0.6, 1]]
    scored[:, 7] = False
    scores = scores.keeping(scored).among(np.arange(36) != 20)
    first, second = np.divmod(np.arange(36), 6)
    expected = scores.sums_of(scores.values[first] - scores.values[second])
    found = scores.differences(first, second, [0]).sums
    np.testing.assert_allclose(found.clusters, expected.clusters, atol=1e-9)


@pytest.mark.parametrize("name", list(DESIGNS)[:6])
def test_intervals_cover_and_equal_runs_are_seldom_told_apart(name):
    rng = np.random.default_rng(0)
    assert 0.93 <= errors.coverage(DESIGNS[name], rng, 1500) <= 0.98
    assert errors.compare_alarms(DESIGNS[name], rng, 1500) <= 0.06


@pytest.mark.slow
@pytest.mark.parametrize("alarms", [errors.gate_alarms, errors.slice_alarms, errors.trend_alarms])
def test_alarms_allow_for_clusters_and_still_find_a_drop(alarms):
    rng, design = np.random.default_rng(0), Design([10] * 20, spread=2)
    assert alarms(design, rng, 100) <= 0.06 < alarms(replace(design, is_known=False), rng, 30)
    assert alarms(Design([10] * 20, drop=45), rng, 10) >= 0.8
