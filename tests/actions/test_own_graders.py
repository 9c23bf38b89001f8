"""`exact`, `python:FILE`, and gold answers that only look like several."""

import json

import pytest
from made import built_once

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.store.database import Database

REPLIES = ["Oslo", "oslo", "It is Oslo.", "<think>Bergen?</think> Oslo\n"]


@built_once
def import_replies(db):
    rows = [
        {
            "model": "m",
            "id": number,
            "question": f"Capital {number}?",
            "gold": ["Christiania", "Oslo"],
            "response": reply,
        }
        for number, reply in enumerate(REPLIES)
    ]
    (path := db.path.with_name("r.jsonl")).write_text("\n".join(map(json.dumps, rows)))
    leaderboard.import_results(path)


@pytest.fixture
def stored(db):
    import_replies(db)


def own(tmp_path, body, arguments="question, gold, response"):
    (tmp_path / "mine.py").write_text(f"def grade({arguments}):\n    {body}\n")
    return f"python:{tmp_path / 'mine.py'}"


def verdicts(grader="python:mine.py", db=None):
    query = (
        f"SELECT correct, score, status, reason FROM verdicts WHERE grader = '{grader}' ORDER BY question_id"
    )
    return Database(db).records(query)


def test_exact_forgives_only_reasoning_and_outer_space(stored):
    leaderboard.grade(grader="exact", primary=True)
    assert [row["correct"] for row in verdicts("exact")] == [True, False, False, True]
    assert leaderboard.rank().accuracy.tolist() == [50]


def test_a_function_is_asked_about_each_accepted_answer(stored, cli, tmp_path):
    grader = own(tmp_path, "print('noise'); return gold in response, f'Looked for {gold}.'")
    [row] = cli("grade", "--grader", grader, "--json").json
    assert (row["grader"], row["correct"], row["wrong"]) == ("python:mine.py", 3, 1)
    assert verdicts()[0]["reason"] == "Looked for Oslo."


def test_partial_credit_is_kept_and_counted(stored, tmp_path):
    grader = own(tmp_path, "return 1 if response == gold else {'score': 0.25 * (gold in response)}")
    graded = leaderboard.grade(grader=grader, primary=True)
    assert graded[["correct", "wrong", "partial"]].values.tolist() == [[1, 1, 2]]
    assert not graded.attrs["notes"]
    assert leaderboard.rank().accuracy.tolist() == [37.5]
    before = verdicts()
    assert [(row["correct"], row["score"]) for row in before] == [
        (True, 1),
        (False, 0),
        (None, 0.25),
        (None, 0.25),
    ]
    assert leaderboard.grade(grader=grader).added.tolist() == [0]
    for kind in ("parquet", "csv", "jsonl"):
        leaderboard.export(tmp_path / f"out.{kind}")
        leaderboard.import_results(tmp_path / f"out.{kind}", db=(copy := tmp_path / f"{kind}.duckdb"))
        assert verdicts(db=copy) == before, kind


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return 1 / 0", "mine.py, line 2: ZeroDivisionError"),
        ("return 7", "returned 7, not True, False or a score"),
        ("return 'false'", "returned 'false', not"),
        ("return float('nan')", "returned nan, not"),
        ("return None, 'Ask a person.'", "Ask a person."),
    ],
)
def test_a_function_that_fails_leaves_the_response_unjudged(stored, tmp_path, body, reason):
    graded = leaderboard.grade(grader=own(tmp_path, body))
    assert {row["status"] for row in verdicts()} == {"unjudged"}
    assert reason in graded.attrs["notes"][0]


@pytest.mark.parametrize(
    ("body", "arguments", "cause"),
    [("return (", "a, b, c", "SyntaxError"), ("return True", "response", "cannot be called")],
)
def test_a_faulty_file_is_refused(stored, tmp_path, body, arguments, cause):
    with pytest.raises(LeaderboardError, match=cause):
        leaderboard.grade(grader=own(tmp_path, body, arguments))


def test_naming_a_function_in_a_report_never_runs_it(stored, tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(LeaderboardError):
        leaderboard.rank(grader=f"python:{tmp_path / 'mine.py'}")
    assert not (tmp_path / "ran").exists()


def test_a_json_string_that_looks_like_a_list_is_one_gold_answer_but_a_csv_cell_is_several(db, tmp_path):
    row = {"model": "json", "id": 1, "question": "f()?", "gold": "['a', 'b']", "response": "a"}
    (tmp_path / "r.jsonl").write_text(json.dumps(row))
    (tmp_path / "r.csv").write_text("model,id,question,gold,response\ncsv,1,f()?,\"['a', 'b']\",a\n")
    leaderboard.import_results(tmp_path / "r.jsonl", tmp_path / "r.csv")
    assert leaderboard.sql("SELECT correct FROM results ORDER BY model").correct.tolist() == [True, False]
