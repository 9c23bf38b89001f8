"""Breakdowns on the Leaderboard, Model and Compare, and the slices where a model is weak."""

import numpy as np
import pytest
from browsing import visit
from made import rated, run, store

from benchmarks.weak_slices import flagged
from leaderboard.store.database import Database

SUBJECTS = ["art", "law", "music"]


@pytest.fixture(scope="module")
def _subjects(tmp_path_factory):
    """Law is hard for every model. Only A fails at music."""
    rng, db = np.random.default_rng(0), Database(tmp_path_factory.mktemp("slices") / "results.duckdb")
    runs = []
    for model in "abc":
        chances = [0.9, 0.3, 0.2 if model == "a" else 0.9]
        responses = run(model, [int(rng.random() < chances[number % 3]) for number in range(150)])
        for number, response in enumerate(responses):
            response.tags = {"subject": SUBJECTS[number % 3]}
            response.response *= 1 + number % 7
        runs.append(responses)
    store(db, *runs)
    return db


@pytest.fixture
def subjects(_subjects, monkeypatch):
    monkeypatch.setenv("LEADERBOARD_DB", str(_subjects.path))


@pytest.mark.parametrize("by", ["subject", "reply_length"])
@pytest.mark.parametrize("name", ["leaderboard", "model", "compare"])
def test_a_slices_number_opens_its_questions(subjects, page, name, by):
    screen = page(name, by=by, tag=["subject=art", "subject=law"])
    links = [
        (text, href) for text, href in screen.links if href.count("tag=") == (1 if by == "subject" else 3)
    ]
    figure, href = next(link for link in links if link[1].startswith("./questions"))
    assert f"{figure}%" in visit(href).bold
    assert len(screen.tables["slices"]) > 2


def test_a_slice_that_is_hard_for_all_is_no_weakness(subjects, page):
    screen = page("model", model="a")
    [[name, score, *_]] = screen.tables["weak"][1:]
    assert name == "subject: music"
    assert f"{score}%" in screen.follow(score).bold
    assert "is worse than its overall level predicts" in page("model", model="b").text


@pytest.mark.slow
@pytest.mark.parametrize("board", [(200, 20, 0, 2.5), (600, 6, 1, 0), (1000, 10, 3, 1.5)])
def test_false_alarms_are_rare(board):
    rng = np.random.default_rng(1)
    assert np.mean([bool(flagged(rng, *board)) for _ in range(300)]) <= 0.05


def test_robustness_leaves_a_descriptive_tag_alone(subjects, page):
    assert "Robustness is not measured" in page("robustness").text


def test_a_deep_weakness_in_ratings_is_named(db, page):
    """Law is hard for every model. Only A fails at music, which puts those questions far below all others."""
    rng, runs = np.random.default_rng(0), []
    for model in "abc":
        usual = [9, 7, 2 if model == "a" else 9]
        responses = rated(model, [usual[number % 3] - int(rng.integers(2)) for number in range(30)])
        for number, response in enumerate(responses):
            response.tags = {"subject": SUBJECTS[number % 3]}
        runs.append(responses)
    store(db, *runs)
    [[name, score, predicted, *_]] = page("model", model="a").tables["weak"][1:]
    assert name == "subject: music"
    assert float(score) < 2 < 5 < float(predicted)
    assert "weak" not in page("model", model="b").tables


@pytest.mark.slow
@pytest.mark.parametrize("board", [(80, 8, 1, 1.5), (1000, 10, 3, 1.5)])
def test_false_alarms_are_rare_in_ratings(board):
    rng = np.random.default_rng(1)
    assert np.mean([bool(flagged(rng, *board, rated=True)) for _ in range(100)]) <= 0.05


def test_robustness_offers_no_methods_that_share_no_question(db, page):
    trials = [(1, 0), (1, 1), (0, 1)]
    store(
        db,
        run("a", trials, method="5-shot", dataset="gsm"),
        run("a", trials, method="25-shot", dataset="arc"),
    )
    said = page("robustness").text
    assert "Prompting method" not in said
    assert "Along trial" in said


def test_a_mean_of_responses_says_why_it_is_not_the_score(db, page):
    store(db, rated("a", [(10, 10), 1]), rated("b", [10, 1]))
    assert "weighs more in this mean" in page("questions", of="a:open:zero-shot").text
    assert "weighs more in this mean" not in page("questions", of="b:open:zero-shot").text
