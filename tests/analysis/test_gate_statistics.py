"""The gate's test against exact values, and its error rates by seeded simulation. The benchmark has many more cases."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.gate_errors import Case, failing
from leaderboard.analysis import gate
from leaderboard.analysis.drops import Changes
from leaderboard.analysis.power import reach


def changes(values, step=1.0):
    return Changes(np.array(values, float), np.full(len(values), 1 / len(values)), step)


def test_the_levels_add_up_to_five_percent():
    assert pytest.approx(0.05) == gate.SCORE + gate.DATASET_SCORES + gate.COVERAGE + gate.DATASET_COVERAGE


@pytest.mark.parametrize(("wins", "losses"), [(0, 6), (3, 12), (40, 75), (0, 300)])
def test_right_or_wrong_answers_get_mcnemars_exact_test(wins, losses):
    exact = binomtest(wins, wins + losses, alternative="less").pvalue
    assert changes([1] * wins + [-1] * losses + [0] * 50).p_below(0) == pytest.approx(exact)


@pytest.mark.parametrize("size", [6, 12, 40])
def test_the_approximation_is_close_far_into_the_tail(size):
    """Against one gain of size 1, losses x have the exact p-value 1 / Π(1 + x)."""
    losses = np.linspace(0.3, 1, size)
    assert changes(-losses).p_below(0) == pytest.approx(1 / np.prod(1 + losses), rel=0.1)


def test_the_approximation_agrees_with_random_weights():
    rng = np.random.default_rng(0)
    values = rng.uniform(-0.8, 0.3, 25)
    drawn = rng.dirichlet(np.ones(26), 100_000) @ np.append(values, 1)
    assert changes(values).p_below(0) == pytest.approx((drawn >= 0).mean(), rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "draws"),
    [
        (Case([300], failures=0.1), 400),
        (Case([20], accuracy=0.9, trials=(5, 1)), 200),
        (Case([8] * 57, ratings="skewed", failures=0.1), 200),
    ],
)
def test_equally_good_runs_seldom_fail(case, draws):
    assert failing(case, draws) <= 0.05


@pytest.mark.parametrize("case", [Case([1500], drop=7), Case([100] * 57, drop=40, only_first=True)])
def test_a_true_drop_fails(case):
    assert failing(case, 20) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("case", [Case([300]), Case([200], accuracy=0.97)])
def test_the_detectable_drop_is_detected_four_times_in_five(case):
    rng = np.random.default_rng(0)
    drop = np.median([reach(case.draw(rng), (0, 1)).detectable for _ in range(40)])
    assert 0.74 <= failing(replace(case, drop=drop), 300) <= 0.88
