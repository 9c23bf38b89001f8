"""Shapes whose meaning no column's name gives, and what their refusals say."""

from pathlib import Path

import pytest
from reading import json_lines, read, write

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.grading.rules.grader import grade_by_rules

FILES = Path(__file__).parents[1] / "fixtures" / "cases" / "files"
KEY = "id,question,answer\nq1,Capital of France?,Paris\nq2,Capital of Italy?,Rome\n"


def rows(query):
    return leaderboard.sql(query).to_numpy().tolist()


def refusal(path, **options):
    with pytest.raises(LeaderboardError) as refused:
        read(path, **options)
    return str(refused.value)


def test_a_refusal_still_shows_the_fields_beside_a_mapped_one(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"id": 1, "out": {"ok": true, "by": "wren"}}')
    assert refusal(path, columns={"correct": "out.ok"}).endswith("id (1), out.ok (True), out.by ('wren')")


def test_a_refusal_names_the_missing_meanings_and_shows_the_columns():
    assert refusal(FILES / "suggestion.json").partition(": ")[2] == (
        "no column holds a response or a verdict (pass --map response=COLUMN or --map correct=COLUMN); "
        "no model is named (pass --model NAME or --map model=COLUMN, or --wide if each model has a column); "
        "its columns are task_id ('t0'), instruction ('Fix the made-up build number 0.'), is_mended (True), "
        "total_output_tokens (100)"
    )
    assert (
        read(FILES / "suggestion.json", model="m", columns={"correct": "is_mended"}).marks
        == [True, False] * 3
    )


def test_a_refusal_shows_the_paths_into_json_in_a_cell(tmp_path):
    path = write(tmp_path / "a.csv", 'model,id,result\nm,1,"{""tests"": [{""ok"": true}]}"\n')
    assert refusal(path).endswith("result.tests.0.ok (True)")
    assert read(path, columns={"correct": "result.tests.0.ok"}).marks == [True]


@pytest.mark.parametrize(
    "content",
    [
        {"q1": "Paris", "q2": "Milan"},
        {"q1": ["Paris"], "q2": ["Milan"]},
        json_lines({"q1": "Paris"}, {"q2": "Milan"}),
    ],
)
def test_replies_under_their_ids(tmp_path, content):
    write(tmp_path / "runs" / "m.json", content)
    write(tmp_path / "runs" / "config.json", {"engine": "x", "top_p": 1})
    leaderboard.import_results(tmp_path / "runs", model="{file}", questions=write(tmp_path / "key.csv", KEY))
    assert rows("SELECT model, question_id, response, correct FROM results ORDER BY 2") == [
        ["m", "q1", "Paris", True],
        ["m", "q2", "Milan", False],
    ]


def test_gold_answers_under_their_ids(tmp_path):
    path = write(tmp_path / "m.json", {"france": "Paris"})
    [found] = read(path, model="m", questions=write(tmp_path / "key.json", {"france": "Lyon"})).responses
    assert (found.question_id, found.response, found.gold) == ("france", "Paris", ["Lyon"])


@pytest.mark.parametrize("values", [(True, False), (1, 0), ("pass", "fail")])
def test_bare_values_that_may_be_verdicts_must_be_named(tmp_path, values):
    path = write(tmp_path / "m.json", dict(zip(("q1", "q2"), values, strict=True)))
    with pytest.raises(LeaderboardError, match=r"could be a reply or a verdict; .* correct=record_value"):
        read(path, model="m", questions=write(tmp_path / "key.csv", KEY))
    assert read(path, model="m", columns={"correct": "record_value"}).marks == [True, False]


def test_bare_replies_ask_for_their_questions(tmp_path):
    with pytest.raises(LeaderboardError, match=r"only replies under their ids; .* --questions FILE"):
        read(write(tmp_path / "m.json", {"q1": "Paris"}), model="m")


def test_records_with_unknown_names_are_not_replies_under_ids(tmp_path):
    records = [{"engine": "m", "idx": n, "success": True} for n in range(2)]
    assert "engine ('m'), idx (0), success (True)" in refusal(
        write(tmp_path / "a.jsonl", json_lines(*records))
    )


def text(words, kind="text"):
    return {"type": kind, "text": words}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ([text("It is"), text(None), text("Paris.")], ["It is\nParis."]),
        ([{"type": "thinking", "thinking": "Lyon?"}, text("Paris")], ["<think>Lyon?</think>\nParis"]),
        ({"role": "assistant", "content": "Paris"}, ["Paris"]),
        ({"role": "assistant", "content": [text("Paris")]}, ["Paris"]),
        (
            [
                {"type": "reasoning", "summary": []},
                {"type": "message", "content": [text("Paris", "output_text")]},
            ],
            ["Paris"],
        ),
        ([[text("Paris")], [text("Lyon")]], ["Paris", "Lyon"]),
    ],
)
def test_a_reply_in_parts_is_one_text(tmp_path, reply, expected):
    asked = [text("Where?"), {"type": "image_url", "image_url": {"url": "a.png"}}]
    found = read(write(tmp_path / "a.json", [{"model": "m", "question": asked, "response": reply}])).responses
    assert [(r.question, r.response) for r in found] == [("Where?\n[image_url: a.png]", r) for r in expected]


def test_objects_that_could_be_parts_or_samples_are_refused(tmp_path):
    record = {"model": "m", "id": 1, "response": [{"text": "a"}, {"text": "b"}]}
    with pytest.raises(LeaderboardError, match="where text is due"):
        read(write(tmp_path / "a.json", [record]))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("answer,alpha,beta,Source URL", "4,4,4,http://x"),
        ("answer,alpha,beta,explanation", "4,4,4,It is 4."),
        ("answer,alpha,beta,textbook", "4,4,4,Euclid"),
        ("answer,alpha,beta,score", "4,4,4,0"),
        ("alpha,beta,textbook", "1,0,Euclid"),
        ("alpha,beta,is_hard", "1,0,1"),
        ("alpha_score,beta_score,mean_score", "1,0,0.5"),
    ],
)
def test_a_stray_column_of_a_wide_table_is_no_model(tmp_path, header, cells):
    path = write(tmp_path / "a.csv", f"id,{header}\n" + "".join(f"{n},{cells}\n" for n in range(10)))
    found = read(path, wide=True)
    assert [response.run.model for response in found.responses] == ["alpha", "beta"] * 10
    assert f"ignored {header.rpartition(',')[2]!r} as no model's" in found.notes
    assert all((r.verdicts or [grade_by_rules(r)])[0].correct for r in found.responses[::2])


@pytest.mark.parametrize("name", ["tiny-1b", "tiny_response"])
def test_a_model_that_is_always_wrong_stays_in_a_wide_table(tmp_path, name):
    path = write(tmp_path / "a.csv", f"id,answer,alpha,{name}\n" + "".join(f"{n},4,4,5\n" for n in range(10)))
    assert len({response.run for response in read(path, wide=True).responses}) == 2


def test_ratings_are_refused_with_their_range_and_no_scale_is_suggested(tmp_path):
    path = write(tmp_path / "a.csv", "model,id,score\nm,1,3\nm,2,5\nm,3,2\n")
    assert "the values run from 2 to 5, so pass --scale WORST:BEST with" in refusal(path)


def test_a_repeated_id_is_refused_with_the_columns_that_differ(tmp_path):
    path = write(tmp_path / "a.csv", "model,id,correct,penalty\nm,1,1,0\nm,1,1,0.7\n")
    assert "and differs in penalty ('0' and '0.7'); " in refusal(path)
    assert [r.run.label for r in read(path, columns={"label": "penalty"}).responses] == ["0", "0.7"]


@pytest.mark.parametrize("own", ["gold", "target", "answer"])
def test_a_blank_cell_of_the_questions_file_overrides_nothing(tmp_path, own):
    path = write(tmp_path / "a.csv", f"model,id,question,{own},response\nm,1,Why?,old,x\nm,2,How?,kept,x\n")
    asked = write(tmp_path / "key.csv", "id,question,answer\n1,,new\n2,How so?, \n")
    found = read(path, questions=asked).responses
    assert [(r.question, r.gold) for r in found] == [("Why?", ["new"]), ("How so?", ["kept"])]


def test_a_reply_never_stands_in_for_a_blank_gold_answer(tmp_path):
    path = write(tmp_path / "a.csv", "model,id,answer\nm,1,x\n")
    [found] = read(path, questions=write(tmp_path / "key.csv", "id,answer\n1,\n")).responses
    assert (found.response, found.gold) == ("x", [])
