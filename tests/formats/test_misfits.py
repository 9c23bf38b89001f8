"""A familiar name over other content does not stop an import."""

import json

import pytest

import leaderboard

ROW = {"model": "m", "question": "2 + 2?", "gold": "4", "response": "4", "correct": True}


def imported(tmp_path, row, **options):
    path, db = tmp_path / "results.jsonl", tmp_path / "db.duckdb"
    path.write_text(json.dumps({name: cell for name, cell in row.items() if cell is not None}))
    notes = leaderboard.import_results(path, db=db, **options).attrs["notes"]
    return " ".join(map(str, notes)), leaderboard.sql("SELECT * FROM results", db=db)


@pytest.mark.parametrize(
    "cells",
    [
        {"cost": "high"},
        {"total_cost": -1},
        {"cached_tokens": "yes"},
        {"reasoning_tokens": 12.5},
        {"latency_ms": "slow"},
        {"token_usage": 123},
        {"token_usage": {}, "usage_metadata": {}},
        {"conversation": [{"from": "human", "value": "2 + 2?"}]},
        {"image_url": "a", "image_path": "b"},
        {"judgment": {"verdict": "fine"}},
        {"samples": 5, "response": None},
        {"outputs": ["a", "b"], "response": None},
        {"scores": {"style": 3}, "correct": None},
        {"scores": [0.2, 5], "correct": None},
    ],
    ids=str,
)
def test_other_content_is_ignored_with_a_note(tmp_path, cells):
    notes, results = imported(tmp_path, ROW | cells)
    assert any(f"ignored {name!r}" in notes for name in cells)
    assert list(results.correct) == [True]
    assert results.cost.isna().all()


def test_a_mapped_column_is_still_refused(tmp_path):
    with pytest.raises(leaderboard.LeaderboardError, match="'high' is not a number"):
        imported(tmp_path, ROW | {"cost": "high"}, columns={"cost": "cost"})


@pytest.mark.parametrize("costs", [["0.5", "high"], ["high", "0.5"]])
def test_the_readable_costs_of_a_column_are_kept(tmp_path, costs):
    path, db = tmp_path / "results.csv", tmp_path / "db.duckdb"
    path.write_text("model,id,correct,cost\n" + "".join(f"m,{n},1,{cost}\n" for n, cost in enumerate(costs)))
    leaderboard.import_results(path, db=db)
    found = leaderboard.sql(
        "SELECT count(*) AS n, count(cost) AS known, sum(cost) AS total FROM results", db=db
    )
    assert list(found.iloc[0]) == [2, 1, 0.5]


def test_costs_beside_samples_are_split_with_them(tmp_path):
    _, results = imported(tmp_path, ROW | {"response": ["4", "5"], "correct": None, "cost": [1, 2]})
    assert sorted(results.cost) == [1, 2]
