"""The judge-corrected accuracy, by seeded simulation and against people's verdicts."""

import made
import numpy as np
import pytest
from judged import twice
from statsmodels.stats.proportion import proportion_confint

import leaderboard
from leaderboard.analysis.judges.ppi import Judged, clustered_share
from leaderboard.records import Exclusion
from leaderboard.store import reads
from leaderboard.store.queries import grader_marks


def simulated(rng, sizes, trials, accuracy, false_accepts, false_rejects):
    """True verdicts and a judge's. Both tend to repeat over a question's trials."""
    datasets = np.repeat(np.arange(len(sizes)), sizes)

    def chance():
        shared, own = np.repeat(rng.random(len(datasets)), trials), rng.random(len(datasets) * trials)
        return np.where(rng.random(len(own)) < 0.8, shared, own)

    truth = chance() < np.repeat(np.asarray(accuracy)[datasets], trials)
    judge = truth ^ (chance() < np.where(truth, false_rejects, false_accepts))
    questions = np.repeat(np.arange(len(datasets)), trials)
    return truth.astype(float), judge.astype(float), questions, datasets[questions]


def covers(share, value):
    return share.low <= value <= share.high


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sizes", "trials", "accuracy", "mistakes", "reviews"),
    [
        pytest.param([1000], 1, [0.6], (0.05, 0.2), 150, id="a strict judge"),
        pytest.param([1000], 1, [0.6], (0.5, 0.5), 150, id="a judge that tosses a coin"),
        pytest.param([300], 1, [0.1], (0.1, 0.1), 60, id="a weak model"),
        pytest.param([100], 5, [0.5], (0.15, 0.15), 150, id="trials"),
        pytest.param([700, 150], 1, [0.8, 0.3], (0.1, 0.1), 200, id="unequal datasets"),
    ],
)
def test_both_intervals_cover_their_targets(sizes, trials, accuracy, mistakes, reviews):
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(800):
        truth, judge, questions, datasets = simulated(rng, sizes, trials, accuracy, *mistakes)
        sampled = rng.permutation(len(truth))[:reviews]
        found = Judged(judge, questions, datasets, "macro").correct(sampled, truth[sampled])
        full_review = np.mean([truth[datasets == place].mean() for place in range(len(sizes))])
        covered.append((covers(found.corrected, full_review), covers(found.general, np.mean(accuracy))))
        widths.append([share.high - share.low for share in (found.corrected, found.alone)])
    of_full_review, of_true_accuracy = np.mean(covered, 0)
    # A sample's trials are clustered too, which errs on the wide side for the figure of these responses.
    assert 0.925 <= of_full_review <= (0.98 if trials == 1 else 0.995)
    assert 0.925 <= of_true_accuracy <= 0.98
    assert np.mean(widths, 0)[0] <= np.mean(widths, 0)[1]


def test_a_short_sample_without_a_mistake_is_not_certain():
    judge, every = np.tile([1.0, 0.0], 500), np.arange(1000)
    found = Judged(judge, every, np.zeros(1000, int), "micro").correct(every[:20], judge[:20])
    assert 0.15 < found.corrected.high - found.corrected.low < found.alone.high - found.alone.low


def test_the_error_rate_is_wilsons_and_counts_a_question_once():
    outcomes = (np.arange(200) < 30).astype(float)
    single = clustered_share(outcomes, np.arange(200))
    assert single[1:] == pytest.approx(proportion_confint(30, 200, method="wilson"), abs=3e-4)
    assert clustered_share(np.repeat(outcomes, 3), np.repeat(np.arange(200), 3)) == pytest.approx(single)


@pytest.mark.parametrize("average", ["macro", "micro"])
def test_a_sample_of_everything_gives_the_references_own_board(db, average):
    made.store(
        db,
        twice("m", [(1, 1), (1, 0), 0, 1, 1, 1], [1, 0, 0, 0, 0, 1, 1, 0], dataset="x"),
        twice("m", [0, 0, 1], [0, 1, 1], dataset="y"),
        twice("m", [0, 0, 0], [0, 1, 1], dataset="left out"),
        [Exclusion("bench", "left out", "It is flawed.")],
    )
    [row] = leaderboard.judges(show="corrected", size=100, average=average).itertuples()
    assert row.accuracy == pytest.approx(leaderboard.rank(grader="rules", average=average).accuracy[0])
    assert [row.low, row.corrected, row.high] == pytest.approx(
        [leaderboard.rank(average=average).accuracy[0]] * 3
    )


def test_300_human_verdicts_correct_the_rules_on_evouna(db, published):
    leaderboard.import_results(published("evouna.tar.xz"))
    leaderboard.grade(grader="rules")
    human = leaderboard.rank().set_index("model").accuracy
    reported = leaderboard.judges(show="corrected", size=300, seed=0).set_index("model")
    assert len(human) == 5
    for run in reads.runs(db).itertuples():
        marks = grader_marks.marks(db, run.run_id, "rules", "source").dropna()
        judged = Judged(
            marks.by_grader.to_numpy(), marks.question_no.to_numpy(), np.zeros(len(marks), int), "micro"
        )
        draws = [np.random.default_rng(seed).permutation(len(marks))[:300] for seed in range(1000)]
        truth = marks.by_reference.to_numpy()
        found = [judged.correct(sampled, truth[sampled]) for sampled in draws]
        assert 100 * found[0].corrected.low == pytest.approx(reported.low[run.model])
        coverage = np.mean([covers(f.corrected, human[run.model] / 100) for f in found])
        corrected, alone = 100 * np.mean([[s.high - s.low for s in (f.corrected, f.alone)] for f in found], 0)
        scores = f"{100 * judged.accuracy:.1f} | {human[run.model]:.1f}"
        print(f"| {run.model} | {scores} | {coverage:.1%} | {corrected:.1f} | {alone:.1f} |")
        assert 0.93 <= coverage <= 0.98
        assert corrected <= alone
