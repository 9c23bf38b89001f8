"""Importing scores between right and wrong, on any scale."""

import json
from pathlib import Path

import pandas as pd
import pytest

import leaderboard

LOGS = Path(__file__).parents[1] / "fixtures" / "cases" / "logs"


@pytest.fixture
def table(tmp_path):
    def write(column="score", **models):
        rows = [f"{name},q{at},{value}" for name, values in models.items() for at, value in enumerate(values)]
        (path := tmp_path / "rated.csv").write_text("\n".join([f"model,question_id,{column}", *rows]))
        return path

    return write


@pytest.fixture
def log(tmp_path):
    """An lm-eval log of one metric."""

    def write(metric, values, model="m", **results):
        (folder := tmp_path / "logs" / model).mkdir(parents=True)
        rows = [
            {
                "doc_id": at,
                "doc": {"question": f"Say number {at}."},
                "target": "x",
                "arguments": {"gen_args_0": {"arg_0": f"Say number {at}.", "arg_1": {}}},
                "resps": [["y"]],
                "filtered_resps": ["y"],
                "filter": "none",
                "metrics": [metric],
                metric: value,
            }
            for at, value in enumerate(values)
        ]
        time = "2026-01-02T03-04-05.000006"
        (folder / f"samples_talk_{time}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        figures = {"talk": {f"{metric},none": sum(values) / len(values)}}
        header = {"results": figures, "configs": {"talk": {}}, "versions": {}, "model_name": model}
        (folder / f"results_{time}.json").write_text(json.dumps(header | results))
        return folder.parent

    return write


def means(**filters):
    board = leaderboard.rank(**filters)
    return [(model, round(mean, 4)) for model, mean in zip(board.model, board["mean"], strict=True)]


def test_shares_need_no_flag(table):
    leaderboard.import_results(table(a=[0.5, 1, "25%", "true"]))
    assert means() == [("a", 68.75)]


def test_another_scale_is_refused_with_the_flag_that_reads_it(table, cli):
    path = table(a=[1, 7, 10, -1])
    assert "--scale" in cli("import", path).err
    assert "outside the scale from 1 to 5" in cli("import", path, "--scale", "1:5").err
    assert "6.00 of 10" in cli("import", path, "--scale", "1:10").out
    assert leaderboard.sql("SELECT status FROM results WHERE score IS NULL").status.tolist() == ["error"]
    assert "6.00" in cli("rank").out
    assert "7 of 10" in cli("explain", "q1").out


def test_minus_one_is_not_taken_for_a_failure_where_it_may_mean_wrong(table, cli):
    assert "the values run from -1 to 1" in cli("import", table(a=[1, -1])).err
    leaderboard.import_results(table(a=[1, -1]), scale="-1:1")
    leaderboard.import_results(table(b=[1, -1, 0]))
    assert means(model="a") + means(model="b") == [("a", 0), ("b", 50)]


@pytest.mark.parametrize(
    ("column", "scale", "factor"), [("wer", None, 1), ("wer", "0:100", 100), ("edits", "100:0", 100)]
)
def test_an_error_rate_never_ranks_upside_down(table, column, scale, factor):
    path = table(column, bad=[0.5 * factor, 0.75 * factor], good=[0, 0.25 * factor])
    leaderboard.import_results(path, columns={"correct": column}, scale=scale)
    assert means() == [("good", 0.125 * factor), ("bad", 0.625 * factor)]


def test_a_threshold_keeps_the_values_as_a_second_grader(table):
    leaderboard.import_results(table(a=[0, 0.5, 0.9, 1]), threshold=0.8, benchmark="shares")
    leaderboard.import_results(table(a=[1, 7, 10, 6]), threshold=7, scale="1:10", benchmark="rated")
    leaderboard.import_results(table(a=[1, 7, 10, 6]), threshold=7, benchmark="unknown")
    for benchmark in ("shares", "rated", "unknown"):
        assert means(benchmark=benchmark) == [("a", 50)]
    assert means(benchmark="shares", grader="source:graded") == [("a", 60)]
    assert means(benchmark="rated", grader="source:graded") == [("a", 6)]
    assert leaderboard.sql("SELECT DISTINCT grader FROM verdicts WHERE benchmark = 'unknown'").size == 1


def test_an_export_keeps_scores_and_scales(table, tmp_path):
    leaderboard.import_results(table(a=[1, 7.5, 10, -1]), scale="1:10")
    board = leaderboard.rank()
    for kind in ("parquet", "csv", "jsonl"):
        leaderboard.export(tmp_path / f"out.{kind}")
        leaderboard.import_results(tmp_path / f"out.{kind}", db=(copy := tmp_path / f"{kind}.duckdb"))
        assert leaderboard.rank(db=copy).equals(board), kind


def test_a_changed_score_is_a_conflict(table, cli):
    leaderboard.import_results(table(a=[0.5, 0.25]))
    assert "--replace" in cli("import", table(a=[0.5, 0.75])).err


def test_averages_over_repeats_give_the_tools_own_figures(cli):
    assert "differ from the rows" not in cli("import", LOGS / "lm-eval-repeats").out
    assert [mean for _, mean in means()] == [77.5, 75, 72.5]


def test_a_log_says_that_lower_is_better(log, cli):
    stated = {"higher_is_better": {"talk": {"slips": False}}}
    log("slips", [0.5, 0.7], "bad", **stated)
    assert "differ from the rows" not in cli("import", log("slips", [0, 0.2], "good", **stated)).out
    assert means() == [("good", 0.1), ("bad", 0.6)]


def test_a_logs_metric_on_another_scale(log, cli):
    path = log("rating", [2, 9, 10])
    assert "--scale" in cli("import", path, "--dry-run").out
    assert "outside the scale" in cli("import", path, "--scale", "1:5").err
    said = cli("import", path, "--scale", "1:10", "--threshold", "9").out
    assert "differ from the rows" not in said
    assert means() + means(grader="source:graded") == [("m", 66.6667), ("m", 7)]


def test_a_scale_is_not_put_on_a_task_that_is_scored_from_0_to_1(log, cli):
    assert "was not applied to f1" in cli("import", log("f1", [0.2, 0.8]), "--scale", "0:100").out
    assert means() == [("m", 50)]


def test_mt_bench(unpacked):
    folder = unpacked("mt-bench-sample.tar.xz")
    [ratings], [questions] = folder.rglob("gpt-4_single.jsonl"), folder.rglob("question.jsonl")
    leaderboard.import_results(
        ratings, questions=questions, columns={"variant": "turn"}, repeats="trials", scale="1:10"
    )
    board = leaderboard.rank()
    assert board[["mean", "mean_se"]].round(2).values.tolist() == [[7.79, 0.31], [2.7, 0.24]]
    pair = leaderboard.compare(*board.model)
    assert pair[["mean_difference", "mean_se"]].round(2).values.tolist() == [[5.09, 0.33]]

    rows = pd.read_json(ratings, lines=True).query("score != -1")
    each = rows.groupby(["model", "question_id"]).score.mean().reset_index()
    stated = each.merge(pd.read_json(questions, lines=True)).groupby(["model", "category"]).score.mean()
    found = leaderboard.rank(by="category").set_index(["model", "value"])["mean"]
    assert found.to_dict() == pytest.approx(stated.to_dict())
