"""What a board's rows and columns are: joined runs, groups of datasets, and the datasets that most share."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from made import run, store

import leaderboard
from leaderboard.records import Definition

FOLDER = Path(__file__).parents[1] / "fixtures/cases/logs/lm-eval-mixed-shots"
HALF, MOST = [1, 0] * 5, [1] * 8 + [0] * 2


def suite(model, marks=HALF, shots="25-shot"):
    return [
        *run(model, marks, "mcq", shots, "arc"),
        *run(model, HALF, "mcq", "10-shot", "swag"),
        *run(model, marks, "open", "5-shot", "gsm"),
    ]


def import_folder(db):
    leaderboard.import_results(FOLDER, db=db.path)


def test_an_lm_eval_folder_ranks_with_its_group_as_one_column(shared, page):
    db = shared(import_folder)
    found = leaderboard.rank(db=db.path)
    assert list(found.rank_best) == [1, 2]
    assert found.accuracy[0] == pytest.approx(67.22, abs=0.005)
    assert leaderboard.rank(db=db.path, dataset="school").accuracy[0] == pytest.approx(51.67, abs=0.005)
    assert leaderboard.rank(db=db.path, dataset="school_law").accuracy[0] == 40
    assert leaderboard.compare("acme/large", "acme/small", db=db.path).difference[0] == pytest.approx(25)
    assert leaderboard.compare("acme/large:25-shot", "acme/small:25-shot", db=db.path).pairs[0] == 20
    board = page("leaderboard")
    assert {"67.2", "51.7", "80.0", "70.0"} <= {text for text, _ in board.links}
    assert "school_law" not in board.text
    assert "school_law" in board.follow("Open school.").text


@pytest.mark.parametrize(("figure", "overall"), [(1.9 / 3, (190 / 3 + 150) / 3), (None, 68), (0.123, 68)])
def test_a_group_is_averaged_as_its_figure_was(db, tmp_path, figure, overall):
    folder = shutil.copytree(FOLDER / "acme__large", tmp_path / "logs")
    results = json.loads((path := next(folder.glob("results*"))).read_text())
    results["results"]["school"]["exact_match,none"] = figure
    path.write_text(json.dumps(results))
    leaderboard.import_results(folder, db=db.path)
    assert leaderboard.rank(db=db.path).accuracy[0] == pytest.approx(overall)


def test_a_group_survives_an_export(shared, tmp_path):
    db = shared(import_folder)
    leaderboard.export(tmp_path / "all.parquet", db=db.path)
    leaderboard.import_results(tmp_path / "all.parquet", db=tmp_path / "other.duckdb")
    assert leaderboard.rank(db=tmp_path / "other.duckdb").accuracy[0] == pytest.approx(67.22, abs=0.005)


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_a_group_weighs_as_one_dataset_in_the_standard_error(db, average):
    marks = {"x": np.array(MOST), "y": np.array(HALF * 3), "z": np.array(MOST * 2)}
    group = [Definition("bench", "group", "g", name) for name in "xy"]
    runs = [run("a", list(values), dataset=name) for name, values in marks.items()]
    store(db, *runs, group, [Definition("bench", "group_average", average, "g")])
    x, y, z, xy = (v.var(ddof=1) / len(v) for v in (*marks.values(), np.r_[marks["x"], marks["y"]]))
    group = xy if average == "micro" else (x + y) / 4
    assert leaderboard.rank(db=db.path).se[0] == pytest.approx(100 * np.sqrt((group + z) / 4))


def test_both_formats_make_one_row_where_they_share_no_dataset(shared):
    db = shared(store, suite("a", MOST), suite("b"), suite("c", shots="zero-shot"))
    found = leaderboard.rank(db=db.path)
    assert list(found.format) == ["mixed"] * 3
    assert list(found.accuracy) == pytest.approx([70, 50, 50])
    assert found.rank_best.notna().all()
    assert list(found.asked_differently) == ["", "", "arc: zero-shot"]
    assert list(leaderboard.rank(db=db.path, format="mcq").accuracy) == pytest.approx([65, 50, 50])
    assert list(leaderboard.rank(db=db.path, dataset="gsm").method) == ["5-shot"] * 3
    assert list(leaderboard.rank(db=db.path, method="25-shot").accuracy) == [80, 50]
    assert list(leaderboard.rank(db=db.path, shared=True).questions) == [30] * 3


def test_runs_that_share_a_dataset_or_differ_in_label_stay_apart(db):
    sharing = run("a", HALF, dataset="x"), run("a", MOST, method="cot", dataset="x")
    store(db, *sharing, run("b", HALF, dataset="x"), run("b", MOST, method="cot", dataset="y", label="later"))
    assert len(leaderboard.rank(db=db.path)) == 4


def test_the_same_questions_in_two_formats_stay_apart(db):
    both = [run("a", HALF, format, dataset=format) for format in ("mcq", "open")]
    for responses in both:
        for response in responses:
            response.question = f"What is item {response.question_id}?"
    store(db, *both)
    assert list(leaderboard.rank(db=db.path).format) == ["mcq", "open"]


def test_one_models_extra_dataset_leaves_the_others_ranked(db, page):
    store(db, run("a", MOST), run("b", HALF), run("c", HALF), run("a", [0] * 10, dataset="extra"))
    found = leaderboard.rank(db=db.path)
    assert list(found.accuracy) == [80, 50, 50]
    assert found.rank_best.notna().all()
    assert set(found.datasets_left_out) == {"extra"}
    assert leaderboard.rank(db=db.path, dataset=["main", "extra"]).rank_best.notna().sum() == 1
    board = page("leaderboard")
    assert "It leaves out extra (1 of 3 runs)." in board.text
    assert "80.0%" in board.follow("80.0").bold
    assert "scores 80.0" in page("model", model="a").text


def test_a_run_that_lacks_what_most_have_is_partial(db):
    store(db, *(run(model, HALF) for model in "abc"), *(run(model, HALF, dataset="more") for model in "ab"))
    assert list(leaderboard.rank(db=db.path).rank_best.isna()) == [False, False, True]


def test_the_pages_agree_on_a_joined_row(shared, page):
    shared(store, suite("a", MOST), suite("b"), suite("c", shots="zero-shot"))
    board = page("leaderboard")
    assert "asked differently" in board.text
    listed = board.follow("70.0")
    assert "70.0%" in listed.bold
    assert "✓ Correct" in listed.follow("What is item 0 of arc?").text
    assert "scores 70.0% and ranks 1" in page("model", model="a").text
    assert "by 20.0 points" in page("compare").text
