"""Inputs that could pass for something else, and so give a wrong figure without a word."""

import pandas as pd
import pytest
from reading import json_lines, read, write
from scripted_server import ScriptedServer, failure

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.grading.rules.grader import grade_by_rules, ungradable
from leaderboard.records import Response, RunKey
from leaderboard.text.options import option_text


def test_a_row_for_each_grader_is_one_response(cli, tmp_path):
    rows = "model,doc_id,filter,correct\nm,0,tight,0\nm,1,tight,0\nm,0,loose,1\nm,1,loose,1\n"
    path = write(tmp_path / "r.csv", rows)
    assert "or grader=COLUMN" in cli("import", path).err
    assert "unscored" not in cli("import", path, "--map", "grader=filter").out
    for flags, accuracy in [((), 0), (("--grader", "loose"), 100)]:
        [row] = cli("rank", "--json", *flags).json
        assert (row["accuracy"], row["questions"], row["responses"]) == (accuracy, 2, 2)


def test_graders_rows_join_without_ids(tmp_path):
    rows = "model,question,grader,correct\nm,Why?,source:a,0\nm,Why?,source:b,1\nm,How?,source:a,1\n"
    found = read(write(tmp_path / "r.csv", rows)).responses
    assert [[verdict.correct for verdict in each.verdicts] for each in found] == [[False, True], [True]]


@pytest.mark.parametrize("last", ["m,0,other,b,1", "m,0,same,a,1"])
def test_another_reply_or_the_same_grader_is_still_a_repeat(tmp_path, last):
    rows = f"model,id,response,grader,correct\nm,0,same,a,0\nm,1,same,b,0\n{last}\n"
    with pytest.raises(LeaderboardError, match="row 4: it repeats row 2"):
        read(write(tmp_path / "r.csv", rows))


@pytest.mark.parametrize("choices", [["Lima", "Oslo"], ["A. Lima", "B. Oslo"]])
@pytest.mark.parametrize("gold", ["B", "(B)", "b)", "Oslo", "B. Oslo", "(B) Oslo"])
def test_a_gold_answer_may_carry_its_label(tmp_path, gold, choices):
    row = {"model": "m", "question": "Norway's capital?", "choices": choices, "gold": gold, "response": "B"}
    path = write(tmp_path / "r.jsonl", json_lines(row))
    assert grade_by_rules(read(path).responses[0]).correct is True
    [question] = read_questions(path)
    assert option_text(question.gold[0], question.choices) == "Oslo"


def test_an_import_says_what_the_rules_could_not_score(cli, tmp_path):
    rows = "model,id,A,B,gold,response\nm,1,Lima,Oslo,B,B\nm,2,Lima,Oslo,A. Oslo,B\n"
    printed = cli("import", write(tmp_path / "r.csv", rows)).out
    assert "the rules left 1 response unscored. First, question 2: The gold answer “A. Oslo”" in printed


@pytest.mark.parametrize(
    ("gold", "reply", "correct"),
    [
        ("Oslo", "C", None),
        ("Oslo", "The answer is (C).", None),
        ("Oslo", "C. Oslo", True),
        ("Oslo", "C. Lima", False),
        ("vitamin C", "Vitamin C.", True),
        ("C", "C", True),
        ("B", "C", False),
    ],
)
def test_a_label_is_not_held_against_a_text_without_the_options(gold, reply, correct):
    response = Response(RunKey("b", "m", "mcq", "zero-shot", ""), "d", "1", gold=[gold], response=reply)
    assert grade_by_rules(response).correct is correct
    assert (ungradable(response, "judge:j") is not None) == (correct is None)


def test_import_options_are_checked(tmp_path):
    path = write(tmp_path / "r.csv", "model,id,correct\nm,1,1\n")
    for options in ({"format": "MCQ"}, {"threshold": float("nan")}):
        with pytest.raises(LeaderboardError, match=next(iter(options))):
            leaderboard.import_results(path, **options)
    assert read(path, benchmark=" ", label=" x ").responses[0].run == ("r", "m", "open", "unspecified", "x")


def test_results_are_not_audited_as_a_question_file(cli, tmp_path):
    outcome = cli("audit", write(tmp_path / "r.csv", "model,question,correct\na,Why?,1\nb,Why?,0\n"))
    assert outcome.status == 2 and "it holds results" in outcome.err


def test_a_run_tells_of_a_refused_parameter(cli, tmp_path):
    def script(call):
        return failure(400, "Unsupported: 'temperature'") if "temperature" in call.body else "4"

    questions = write(tmp_path / "q.csv", "question,gold\nWhat is 2 + 2?,4\n")
    with ScriptedServer(script) as server:
        assert "temperature left out" in cli("run", questions, "--model", "m", "--base-url", server.url).out


def test_the_gold_answer_follows_its_working(tmp_path):
    row = {"model": "m", "question": "3 bags of 4?", "answer": "3 * 4 = 12\n#### 12", "response": "It is 12."}
    path = write(tmp_path / "r.jsonl", json_lines(row))
    found = read(path)
    assert found.responses[0].gold == read_questions(path)[0].gold == ["12"]
    assert "only what follows '####'" in found.notes


def test_gold_answers_under_label_do_not_split_a_run(tmp_path):
    path = write(tmp_path / "r.csv", "model,id,label,prediction,correct\nm,1,A,A,1\nm,2,B,A,0\n")
    with pytest.raises(LeaderboardError, match="row 2, column 'label': it seems to hold gold answers"):
        read(path)
    assert len({each.run for each in read(path, columns={"gold": "label"}).responses}) == 1
    assert len({each.run for each in read(path, columns={"label": "label"}).responses}) == 2


def test_json_as_pandas_saves_it(tmp_path):
    pd.DataFrame({"model": "m", "id": [7, 8, 9], "correct": [True, False, None]}).to_json(tmp_path / "r.json")
    assert read(tmp_path / "r.json").marks == [True, False, "unjudged"]


def test_a_failed_call_without_a_verdict_key_counts_under_its_runs_grader(tmp_path):
    def rows(model, **answered):
        outcomes = [{"status": "error", "error": "timed out"}, answered, {"status": "error", "correct": None}]
        return [{"model": model, "question": f"Q{n}?", "gold": "x"} | each for n, each in enumerate(outcomes)]

    mixed = [*rows("stated", correct=True), *rows("unstated", response="x")]
    leaderboard.import_results(write(tmp_path / "r.jsonl", json_lines(*mixed)))
    found = leaderboard.sql("SELECT model, grader, status FROM results ORDER BY model, question")
    assert found.to_numpy().tolist() == [
        [model, grader, status]
        for model, grader in (("stated", "source"), ("unstated", "rules"))
        for status in ("error", "scored", "error")
    ]
