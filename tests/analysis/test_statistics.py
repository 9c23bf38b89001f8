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
    found = statistics.accuracy(sums(np.ones(8), np.arange(2)), "macro")
    assert found.se == pytest.approx(np.sqrt(0.9 * 0.1 / 8 + 0.5 / 2) / 2)


def test_datasets_without_variance_share_one_pair_of_pseudo_observations():
    found = statistics.accuracy(sums(np.ones(8), np.zeros(8)), "macro")
    assert found.se == pytest.approx(np.sqrt(2 * (8.5 / 9) * (0.5 / 9) / 8) / 2)


def test_a_tiny_dataset_among_large_ones_is_not_taken_as_certain():
    assert statistics.p_value(sums(np.ones(2), *[np.zeros(100)] * 50), "macro", True) > 0.05


def test_datasets_of_one_question_take_the_variance_of_all_the_questions():
    marks = np.arange(57) % 3 == 0
    assert statistics.accuracy(sums(*marks[:, None]), "macro").se == pytest.approx(stats.sem(marks))


@pytest.mark.parametrize("last", [10, 11])
def test_fifteen_wins_and_no_loss_in_57_small_datasets_are_significant(last):
    datasets = [np.arange(10) < (number < 15) for number in range(56)] + [np.zeros(last)]
    p = statistics.p_value(sums(*datasets), "macro", True)
    assert p == pytest.approx(2**-14) if last == 10 else p < 0.001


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


def test_holm_is_statsmodels_holm(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # statsmodels runs it on every call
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


SHAPES = {"57 x 5": [5] * 57, "57 x 10": [10] * 57, "uneven": [4, 6, 9, 14, 30] * 8, "3 x 40": [40] * 3}


def paired_draws(sizes, wins, losses):
    rng = np.random.default_rng(7)
    return sums(*(rng.choice([1, -1, 0], (4000, n), p=[wins, losses, 1 - wins - losses]) for n in sizes))


@pytest.mark.parametrize("sizes", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(("wins", "losses"), [(0.06, 0.02), (0.2, 0.1)])
def test_the_macro_test_has_the_width_and_the_power_of_the_true_error(sizes, wins, losses):
    drawn, truth = paired_draws(sizes, wins, losses), wins - losses
    found = statistics.difference(drawn, "macro")
    true_se = np.sqrt((wins + losses - truth**2) * np.sum(1 / np.array(sizes))) / len(sizes)
    assert 0.97 <= np.sqrt(np.mean(found.se**2)) / true_se <= 1.15
    assert 0.93 <= ((found.low <= truth) & (truth <= found.high)).mean() <= 0.975
    best_power = stats.norm.cdf(truth / true_se - statistics.Z)
    assert (statistics.p_value(drawn, "macro", True) <= 0.05).mean() >= best_power - 0.12


@pytest.mark.parametrize("sizes", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("discordant", [0.02, 0.15])
def test_the_macro_test_seldom_tells_equal_runs_apart(sizes, discordant):
    assert (
        statistics.p_value(paired_draws(sizes, discordant, discordant), "macro", True) <= 0.05
    ).mean() <= 0.06


@pytest.mark.parametrize("share", [0.5, 0.9, 0.98])
def test_the_macro_interval_of_many_small_datasets_is_no_wider_than_it_must_be(share):
    rng = np.random.default_rng(8)
    found = statistics.accuracy(sums(*(rng.random((4000, 5)) < share for _ in range(57))), "macro")
    assert 0.97 <= np.sqrt(np.mean(found.se**2) / (share * (1 - share) / 285)) <= 1.1
    assert 0.93 <= ((found.low <= share) & (share <= found.high)).mean() <= 0.98


def test_rank_ranges_agree_with_each_other_and_cover_the_true_ranks():
    rng, covered = np.random.default_rng(9), []
    for _ in range(300):
        marks = (rng.random((8, 40)) < np.linspace(0.85, 0.3, 8)[:, None]).astype(float)
        differences = sums(marks[:, None] - marks[None, :])
        p = statistics.p_value(differences, "micro", np.ones((8, 8), bool))
        best, worst = statistics.rank_ranges(statistics.decide_pairs(differences.total[..., 0], p))
        assert (best - 1).sum() == (8 - worst).sum()  # each decided pair has a winner and a loser
        for place in best[best == worst]:
            assert ((best <= place) & (place <= worst)).sum() == 1
        covered += list((best <= np.arange(1, 9)) & (np.arange(1, 9) <= worst))
    assert np.mean(covered) >= 0.95


def test_ties_share_a_place_and_a_missing_score_has_none():
    assert statistics.places([0.1 + 0.2, 0.3, np.nan, 0.9]) == pytest.approx([2, 2, np.nan, 1], nan_ok=True)


def test_equal_models_are_rarely_told_apart():
    rng = np.random.default_rng(6)
    full_range = []
    for _ in range(400):
        marks = (rng.random((6, 200)) < 0.6).astype(float)
        differences = sums(marks[:, None] - marks[None, :])
        p = statistics.p_value(differences, "micro", np.ones((6, 6), bool))
        best, worst = statistics.rank_ranges(statistics.decide_pairs(differences.total[..., 0], p))
        full_range += list((best == 1) & (worst == 6))
    assert 0.95 <= np.mean(full_range) < 1
