"""Scores between right and wrong, from the store to the reports."""

import numpy as np
import pytest
from made import rated, run, store

import leaderboard
from leaderboard.analysis import statistics


def test_a_board_and_a_comparison_are_on_the_sources_own_scale(db):
    ours, theirs = [10, 8, 7.5, (9, 4), 1, 6], [4, 8, 2, 3, 1, 7]
    store(db, rated("a", ours), rated("b", theirs), run("plain", [1, 0, 1, 1, 0, 0]))
    x, y = np.array([np.mean(each) for each in ours]), np.array(theirs)
    board = leaderboard.rank().set_index("model")
    assert board.loc["a", ["mean", "mean_se", "accuracy"]].tolist() == pytest.approx(
        [x.mean(), x.std(ddof=1) / 6**0.5, (x.mean() - 1) / 0.09]
    )
    assert board.loc["plain", ["mean", "accuracy", "scale"]].tolist() == [50, 50, ""]
    assert not board.unscored.any()
    pair = leaderboard.compare("a", "b").iloc[0]
    assert [pair.mean_difference, pair.mean_se] == pytest.approx(
        [(x - y).mean(), (x - y).std(ddof=1) / 6**0.5]
    )
    assert (pair.wins, pair.losses, pair.scale) == (3, 1, "1:10")
    assert leaderboard.compare("a", "plain").scale[0] == ""


def test_datasets_on_different_scales_have_none_in_common(db):
    store(db, rated("a", [10, 4], dataset="chat"), rated("a", [0.25, 0.75], "1:0", dataset="speech"))
    assert leaderboard.rank()[["mean", "scale"]].values.tolist() == [[pytest.approx(175 / 3), ""]]
    speech = leaderboard.rank(dataset="speech").iloc[0]
    assert (speech["mean"], speech.scale) == (0.5, "1:0")
    assert speech.mean_low < 0.5 < speech.mean_high


@pytest.mark.parametrize(
    "shares",
    [
        [4, 2, 2, 2, 2, 3, 5, 15, 30, 35],
        [55, 15, 8, 5, 4, 3, 3, 3, 2, 2],
        [3, 0, 0, 0, 0, 0, 2, 10, 25, 60],
        [30, 10, 3, 2, 2, 2, 3, 8, 15, 25],
    ],
)
@pytest.mark.parametrize(("size", "most"), [(20, 0.99), (80, 0.965), (300, 0.965)])
def test_intervals_cover_the_mean_of_skewed_ratings(shares, size, most):
    chances = np.array(shares) / 100
    scores = np.random.default_rng(0).choice(10, (4000, size, 1), p=chances) / 9
    sums = statistics.Sums(np.full((4000, 1), float(size)), scores.sum(1), (scores**2).sum(1))
    found, truth = statistics.accuracy(sums, "micro", graded=True), chances @ np.arange(10) / 9
    assert 0.935 <= np.mean((found.low <= truth) & (truth <= found.high)) <= most


def test_the_audit_takes_no_partial_credit_for_a_wrong_answer(db):
    def checks(rating):
        store(db, *(rated(model, [rating, *[10] * 9], response="Bergen") for model in "abcde"), replace=True)
        return set(leaderboard.audit().check)

    assert "suspect_gold" in {name.replace("-", "_") for name in checks(1)}
    assert "suspect_gold" not in {name.replace("-", "_") for name in checks(5)}
