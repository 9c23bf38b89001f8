"""The gaps by chance and the intervals, against SciPy and by seeded simulation."""

import numpy as np
import pytest
from scipy import stats

from leaderboard.analysis.robustness.comparison import Comparison
from leaderboard.analysis.robustness.measuring import summarise
from leaderboard.analysis.robustness.score import interval


def simulated(random, n, rates, paired, first=0):
    """Questions differ in difficulty, so a question's cases go together."""
    chances = np.clip(np.add(rates, random.uniform(-0.25, 0.25, (n, 1))), 0, 1)
    scores = (random.random(chances.shape) < chances).astype(float)
    if not paired:
        scores[np.arange(n)[:, None] % len(rates) != np.arange(len(rates))] = np.nan
    return Comparison("task", list("abcde")[: len(rates)], np.arange(first, first + n), scores, paired)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("n", [40, 1500], ids=["shuffled", "normal approximation"])
def test_chance_agrees_with_scipys_permutation_test(n, paired):
    found = simulated(np.random.default_rng(1), n, [0.5, 0.52, 0.55], paired)
    theirs = stats.permutation_test(
        [column[~np.isnan(column)] for column in found.scores.T],
        lambda *cases, axis: np.ptp([case.mean(axis) for case in cases], axis=0),
        permutation_type="samples" if paired else "independent",
        alternative="greater",
        n_resamples=2000,
        rng=0,
    )
    [ours] = summarise([found]).tasks
    assert ours.chance == pytest.approx(theirs.null_distribution.mean(), rel=0.08)
    assert ours.chance_high == pytest.approx(np.quantile(theirs.null_distribution, 0.95), rel=0.12)
    assert ours.p_value == pytest.approx(theirs.pvalue, abs=0.06)


@pytest.mark.slow
@pytest.mark.parametrize("paired", [True, False])
def test_noise_is_seldom_marked_and_a_real_gap_usually_is(paired):
    random = np.random.default_rng(2)

    def marked(rates, runs):
        tasks = summarise([simulated(random, 90, rates, paired) for _ in range(runs)]).tasks
        return np.mean([task.beyond_chance for task in tasks])

    assert 0.01 <= marked([0.5, 0.5, 0.5], 250) <= 0.07
    assert marked([0.25, 0.5, 0.75], 40) >= 0.85


def test_a_missing_score_stays_missing_when_cases_are_shuffled():
    scores = np.array([[1, 0, np.nan], [1, np.nan, 1], [np.nan, 1, 1]])
    gaps = Comparison("task", list("abc"), np.arange(3), scores, True).chance_gaps(np.random.default_rng(0))
    assert set(gaps) == {0.5}


@pytest.mark.parametrize("rates", [[0.5, 0.5, 0.5], [0.3, 0.5, 0.6]], ids=["no gap", "a real gap"])
def test_the_interval_covers_the_mean_over_fresh_samples(rates):
    random, found = np.random.default_rng(3), []
    for _ in range(300):
        tasks = [simulated(random, 40, rates, True, 40 * task) for task in range(5)]
        value = 1 - np.mean([task.gap for task in tasks])
        draws = 1 - np.mean([np.ptp(task.resampled_means(), axis=1) for task in tasks], axis=0)
        found.append((value, *interval(value, draws, 200)))
    values, lows, highs = np.transpose(found)
    coverage = np.mean((lows <= values.mean()) & (values.mean() <= highs))
    assert 0.92 <= coverage <= 0.985


@pytest.mark.parametrize("n", [30, 9000])
def test_resampling_gives_the_standard_error_of_the_mean(n):
    found = simulated(np.random.default_rng(4), n, [0.4, 0.7], True)
    assert found.resampled_means().std(axis=0) == pytest.approx(stats.sem(found.scores), rel=0.1)
