"""Numbers as people write them, and cells that do not hold what their column's name says."""

from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest
from reading import json_lines, read, write

import leaderboard
from leaderboard import LeaderboardError

FILES = Path(__file__).parents[1] / "fixtures" / "cases" / "files"
ROW = {"model": "m", "question": "2 + 2?", "gold": "4", "response": "4", "correct": True}


def usage(found, name):
    return [response.usage[name] for response in found.responses]


@pytest.mark.parametrize(
    ("theirs", "cell", "ours"),
    [
        ("cost", "high", "cost"),
        ("total_cost", -1, "cost"),
        ("cached_tokens", "yes", "cached_tokens"),
        ("reasoning_tokens", 12.5, "reasoning_tokens"),
        ("latency_ms", "slow", "milliseconds"),
        ("token_usage", 123, "usage"),
        ("conversation", [{"from": "human", "value": "2 + 2?"}], "prompt"),
        ("judgment", {"verdict": "fine"}, "reason"),
    ],
)
def test_other_content_is_refused_with_the_way_to_ignore_it(tmp_path, theirs, cell, ours):
    path = write(tmp_path / "a.jsonl", json_lines(ROW | {theirs: cell}))
    with pytest.raises(LeaderboardError, match=f"column '{theirs}': .* or pass --map {ours}=- to ignore"):
        read(path)
    found = read(path, columns={ours: "-"})
    assert found.marks == [True] and f"ignored {theirs!r}" in found.notes


@pytest.mark.parametrize("scores", [{"style": 3}, [0.2, 0.5]])
def test_a_rubric_beside_one_response_is_refused(tmp_path, scores):
    row = {"model": "m", "id": 1, "response": "4", "scores": scores}
    with pytest.raises(LeaderboardError, match="--map"):
        read(write(tmp_path / "a.jsonl", json_lines(row)))


def test_costs_beside_samples_are_split_with_them(tmp_path):
    row = ROW | {"response": ["4", "5"], "correct": None, "cost": [1, 2]}
    assert usage(read(write(tmp_path / "a.jsonl", json_lines(row))), "cost") == [1, 2]


def test_scores_out_of_ten_need_their_scale():
    found = read(FILES / "out-of-ten.csv", scale="1:10")
    assert [verdict.score for verdict in found.verdicts()] == [pytest.approx(6 / 9), 1]
    for scale in None, "0:100":
        with pytest.raises(
            LeaderboardError, match="'7/10' is out of 10; if all are, pass --scale 0:10 or 1:10"
        ):
            read(FILES / "out-of-ten.csv", scale=scale)


def test_a_rating_is_the_score_only_with_a_scale_and_no_other(tmp_path):
    path = write(tmp_path / "runs" / "a.csv", "model,id,rating\nm,1,4\n")
    assert read(path.parent, scale="1:5").verdicts()[0].score == 0.75
    with pytest.raises(LeaderboardError, match="no column holds a response or a verdict"):
        read(path)
    both = write(tmp_path / "b.csv", "model,id,rating,score\nm,1,4,2\n")
    assert read(both, scale="1:5").verdicts()[0].score == 0.25


def test_durations(tmp_path):
    assert usage(read(FILES / "durations.csv"), "seconds") == [1.5, 62]
    frame = pd.DataFrame([ROW | {"seconds": timedelta(days=1, seconds=1.5)}])
    frame.to_csv(tmp_path / "a.csv")
    frame.to_parquet(tmp_path / "a.parquet")
    assert usage(read(tmp_path / "a.csv", tmp_path / "a.parquet"), "seconds") == [86_401.5] * 2
    with pytest.raises(LeaderboardError, match="'1:02' is not a number"):  # minutes, or hours
        read(write(tmp_path / "b.csv", "model,id,correct,seconds\nm,1,1,1:02\n"))


def test_a_table_with_decimal_commas_has_points_for_thousands(tmp_path):
    round_only = write(tmp_path / "round.csv", "model;id;score;input_tokens\nn;1;0,5;2.000\n")
    leaderboard.import_results(FILES / "dotted-thousands.csv", round_only)
    found = leaderboard.sql("SELECT input_tokens, score FROM results ORDER BY 1")
    assert found.to_numpy().tolist() == [[1200, 0.5], [2000, 0.5], [2200, 1]]
    found = read(FILES / "dotted-thousands.csv")
    assert (usage(found, "seconds"), usage(found, "cost")) == ([1.25, 12.345], [0.012, 1.234])


@pytest.mark.parametrize(
    ("others", "seconds"), [(["0.5"], 1250), (["0,5"], 1.25), ([], None), (["0.5", "0,5"], None)]
)
def test_a_number_with_two_readings_follows_the_others_or_is_refused(tmp_path, others, seconds):
    rows = "".join(f"m;{at};1;{cell}\n" for at, cell in enumerate(["1,250", *others]))
    path = write(tmp_path / "a.csv", f"model;id;correct;seconds\n{rows}")
    if seconds:
        assert usage(read(path), "seconds")[0] == seconds
    else:
        with pytest.raises(LeaderboardError, match="could mark thousands or decimals"):
            read(path)
