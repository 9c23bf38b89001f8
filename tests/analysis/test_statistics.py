import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import ztest

from leaderboard.analysis import statistics
from leaderboard.analysis.statistics import Sums

DRAWS = 20_000


def sums(*datasets):
    """Each dataset is an array whose last axis is the question."""
    parts = [
        (np.ones_like(d, float).sum(-1), np.sum(d, -1, float), np.square(d).sum(-1, float)) for d in datasets
    ]
    return Sums(*(np.stack(column, -1) for column in zip(*parts, strict=True)))


@pytest.mark.parametrize(("right", "n"), [(0, 5), (1, 1), (19, 20), (20, 20), (486, 1000)])
def test_wilson_is_statsmodels_wilson(right, n):
    assert statistics.wilson(right / n, n) == pytest.approx(proportion_confint(right, n, method="wilson"))


def test_micro_error_is_the_standard_error_of_the_pooled_questions():
    rng = np.random.default_rng(0)
    a, b = rng.random(30), rng.random(200)
    assert statistics.accuracy(sums(a, b), "micro").se == pytest.approx(stats.sem(np.concatenate([a, b])))


def test_macro_error_combines_the_datasets():
    rng = np.random.default_rng(0)
    a, b = rng.random(30), rng.random(200)
    found = statistics.accuracy(sums(a, b), "macro")
    assert found.value == pytest.approx((a.mean() + b.mean()) / 2)
    assert found.se == pytest.approx(np.hypot(stats.sem(a), stats.sem(b)) / 2)


def test_a_dataset_without_variance_still_has_an_error():
    found = statistics.accuracy(sums(np.ones(8), np.zeros(1)), "macro")
    assert found.se == pytest.approx(np.sqrt(0.9 * 0.1 / 8 + 2 / 9) / 2)


def test_a_perfect_score_has_the_interval_of_its_question_count():
    found = statistics.accuracy(sums(np.ones(12), np.ones(8)), "macro")
    assert (found.low, found.high) == pytest.approx(proportion_confint(20, 20, method="wilson"))


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (1, 0), (7, 7), (12, 3), (0, 9), (480, 560)])
def test_binary_pairs_get_the_exact_mcnemar_test(wins, losses):
    differences = np.array([1] * wins + [-1] * losses + [0] * 20)
    expected = mcnemar([[10, wins], [losses, 10]], exact=True).pvalue
    assert statistics.p_value(sums(differences), "macro", True) == pytest.approx(expected)


def test_other_pairs_get_a_z_test():
    differences = np.random.default_rng(1).integers(-4, 6, 150) / 5
    assert statistics.p_value(sums(differences), "micro", False) == pytest.approx(ztest(differences)[1])


def test_holm_is_statsmodels_holm():
    p = np.random.default_rng(2).random((25, 9)) ** 5
    assert statistics.holm(p).tolist() == [multipletests(row, method="holm")[0].tolist() for row in p]


@pytest.mark.parametrize(
    "datasets",
    [[(20, 0.95)], [(20, 0.5)], [(300, 0.02)], [(40, 0.3)] * 8, [(10, 0.6), (400, 0.9), (60, 0.2)]],
)
@pytest.mark.parametrize("average", ["macro", "micro"])
def test_the_interval_covers_the_truth(datasets, average):
    rng = np.random.default_rng(3)
    found = statistics.accuracy(sums(*(rng.random((DRAWS, n)) < p for n, p in datasets)), average)
    sizes, shares = zip(*datasets, strict=True)
    truth = np.average(shares, weights=sizes if average == "micro" else None)
    # Pooling unequal datasets errs on the wide side.
    most = 0.99 if average == "micro" and len(set(shares)) > 1 else 0.975
    assert 0.92 <= ((found.low <= truth) & (truth <= found.high)).mean() <= most


def test_the_interval_covers_the_truth_with_correlated_trials():
    rng = np.random.default_rng(4)
    found = statistics.accuracy(sums(rng.binomial(5, rng.beta(0.6, 0.4, (DRAWS, 80))) / 5), "macro")
    assert ((found.low <= 0.6) & (found.high >= 0.6)).mean() == pytest.approx(0.95, abs=0.015)


def test_the_paired_interval_covers_the_truth():
    rng = np.random.default_rng(5)
    differences = [rng.choice([1, -1, 0], (DRAWS, n), p=[0.2, 0.1, 0.7]) for n in (40, 40, 150)]
    found = statistics.difference(sums(*differences), "macro")
    assert ((found.low <= 0.1) & (found.high >= 0.1)).mean() == pytest.approx(0.95, abs=0.015)


def test_equal_models_are_rarely_told_apart():
    rng = np.random.default_rng(6)
    full_range = []
    for _ in range(400):
        marks = (rng.random((6, 200)) < 0.6).astype(float)
        differences = sums(marks[:, None] - marks[None, :])
        p = statistics.p_value(differences, "micro", np.ones((6, 6), bool))
        best, worst = statistics.rank_ranges(differences.total[..., 0], p)
        full_range += list((best == 1) & (worst == 6))
    assert 0.95 <= np.mean(full_range) < 1
