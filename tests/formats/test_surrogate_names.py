"""A name with a lone surrogate, which JSON can spell and UTF-8 cannot."""

import json

import leaderboard


def test_names_that_are_stored_alike_are_one_run(db, tmp_path):
    rows = [{"model": f"m{half}", "id": at, "correct": True} for at, half in enumerate(["\ud800", "\ud801"])]
    (path := tmp_path / "results.json").write_text(json.dumps(rows))
    assert leaderboard.import_results(path).model.tolist() == ["m\ufffd"]
    assert leaderboard.rank().questions.tolist() == [2]
