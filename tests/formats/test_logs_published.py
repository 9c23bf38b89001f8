"""Real logs from public repositories give the figures that were recomputed from them."""

import json
import re

import pytest

import leaderboard
from leaderboard.actions.import_results.report import import_and_report
from leaderboard.formats.options import ReadOptions
from leaderboard.present.imports import sections
from leaderboard.store.database import Database

CASES = 28  # entries of expected.json: 19 logs, some under several metrics, splits or models


@pytest.fixture(scope="module")
def folder(unpacked):
    return unpacked("harness-logs.tar.xz") / "harness-logs"


@pytest.fixture(scope="module")
def imported(folder, tmp_path_factory):
    """The whole mixed folder, with no flags."""
    db = Database(tmp_path_factory.mktemp("logs") / "results.duckdb")
    return db, import_and_report(db, [folder], ReadOptions())


def test_the_mixed_folder_is_one_board(imported, folder):
    db, report = imported
    assert len(json.loads((folder / "expected.json").read_text())) == CASES
    assert report.summary.failed == []
    assert report.summary.skipped == [f"{folder}/expected.json"]
    assert db.rows("SELECT DISTINCT benchmark FROM results") == [("harness-logs",)]


def test_only_the_trimmed_log_differs_from_its_own_figure(imported):
    [difference] = sections(imported[1])["Reported figures that differ from the rows"]
    assert all(part in difference for part in ("gsm8k", "75.00", "33.33"))


@pytest.mark.parametrize("number", range(CASES))
def test_each_case_gives_its_recomputed_figure(imported, folder, number):
    db, _ = imported
    case = json.loads((folder / "expected.json").read_text())[number]
    metric = (case["metric"] or "").removesuffix(",none")
    task = (case["task"] or "Integer multiplication capability tests").split("/")[-1]
    model = case["model"] or case["case"]
    rows = db.frame(
        """
        SELECT model, label, question_id, v.grader, v.correct, v.status, ranked, tags['split'] AS split
        FROM verdicts v JOIN results USING (model, dataset, question_id, format, method, label, trial, ranked)
        WHERE dataset = ?
        """,
        [re.sub(r"\|0|,method=.*", "", task)],
    )
    if case["format"] != "promptfoo":
        rows = rows[[model.endswith(name) for name in rows.model]]
        run_twice = (task, model) == ("popularity", "openai/gpt-4o-mini")
        rows = rows[rows.label == (f"limit={case['n_samples']}" if run_twice else "")]
    if case["format"] == "helm":
        metric, split = metric.split("/")
        rows = rows[rows.split == split]
        assert set(rows.ranked) == {split == "test"}
    if case["recomputed_value"] is None:
        # Imported alone, as a note that holds for many files names only the first.
        said = leaderboard.import_results(folder / case["format"] / case["case"], dry_run=True).attrs["notes"]
        assert re.search("nothing to score|unscored|no row has exact_match,flexible-extract", " ".join(said))
        assert metric or (len(rows) == case["n_samples"] and rows.correct.isna().all())
        return
    named = f"source:{metric}"
    rows = rows[rows.grader == (named if named in set(rows.grader) else "source")]
    questions = rows.groupby(["model", "question_id"]).correct.mean()
    assert len(questions) == case["n_samples"]
    assert questions.mean() == pytest.approx(case["recomputed_value"])


def test_the_option_read_from_the_scores_agrees_with_each_verdict(imported):
    rows = imported[0].rows("""
        SELECT v.correct, v.extracted = gold
        FROM verdicts v JOIN results USING (model, dataset, question_id, method, label, trial)
        WHERE json_extract_string(steps, '$[0].kind') = 'option'
    """)
    assert len(rows) == 3 * 100 + 3 * 16 + 2
    assert all(correct == agrees for correct, agrees in rows)


def test_few_shot_examples_are_recovered(imported):
    counts = imported[0].rows(
        "SELECT DISTINCT dataset, json_array_length(examples) FROM results WHERE examples NOTNULL"
    )
    assert dict(counts) == dict.fromkeys(
        ("gsm8k", "leaderboard_mmlu_pro", "ko_winogrande", "mmlu", "mmlu:subject=philosophy"), 5
    )


def test_lone_scenario_states_give_helms_accuracy(unpacked, db):
    folders = unpacked("mmlu-redux.tar.xz").glob("*/outputs/original_helm/*")
    wanted = [folder for folder in folders if re.search("opus|gpt-4o", folder.name)]
    report = import_and_report(db, wanted, ReadOptions(benchmark="MMLU-Redux"), dry_run=True)
    assert {key.model: round(run.accuracy, 2) for key, run in report.summary.runs.items()} == {
        "anthropic/claude-3-opus-20240229": 66.61,
        "openai/gpt-4o-2024-05-13": 66.28,
    }
