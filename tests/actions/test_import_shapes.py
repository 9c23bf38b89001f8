"""Shapes of real result sets that are easy to misread."""

import pytest
from reading import json_lines, read, write

import leaderboard
from leaderboard import LeaderboardError

COUNTS = {"prompt_tokens": 10, "completion_tokens": 101}


def rows(query):
    return leaderboard.sql(query).to_numpy().tolist()


def samples(tmp_path, **cells):
    return read(write(tmp_path / "a.jsonl", json_lines({"model": "m", "id": 1, "gold": "4"} | cells)))


@pytest.mark.parametrize("usage", [COUNTS, {"usage": COUNTS}])
def test_usage_that_is_given_once_is_shared_among_the_samples(tmp_path, usage):
    found = samples(tmp_path, responses=["4", "5"], cost="$0.50", seconds=3, **usage)
    assert [response.usage for response in found.responses] == [
        {"input_tokens": 5, "output_tokens": tokens, "cost": 0.25, "seconds": 3} for tokens in (51, 50)
    ]


def test_usage_of_each_sample_is_not_shared(tmp_path):
    found = samples(tmp_path, responses=["4", "5"], output_tokens=[7, 9])
    assert [response.usage["output_tokens"] for response in found.responses] == [7, 9]


def test_an_empty_list_of_samples_is_a_missing_reply(tmp_path):
    assert [response.response for response in samples(tmp_path, responses=[]).responses] == [None]


@pytest.mark.parametrize(("column", "is_said"), [("prediction", True), ("predictions", False)])
def test_a_list_that_may_be_one_answer_is_pointed_out(tmp_path, column, is_said):
    assert ("not as a part of one answer" in samples(tmp_path, **{column: ["A", "C"]}).notes) is is_said


@pytest.mark.parametrize("column", ["image", "prompt"])
def test_the_same_words_about_another_image_or_passage_are_no_repeat(tmp_path, column):
    asked = {"model": "m", "question": "Is there a cat?", "gold": "yes", "correct": True}
    records = [asked | {"id": n, column: about} for n, about in enumerate(["one", "two", "one"])]
    done = leaderboard.import_results(write(tmp_path / "a.jsonl", json_lines(*records)), repeats="trials")
    assert rows("SELECT question_id, trial FROM results ORDER BY ALL") == [["0", 0], ["0", 1], ["1", 0]]
    assert any("different prompts were kept apart" in note for note in done.attrs["notes"]) is (
        column == "prompt"
    )


def test_ids_that_start_again_in_each_subject_are_refused_with_what_differs(tmp_path):
    path = write(tmp_path / "a.csv", "model,id,subject,correct\nm,1,law,1\nm,1,art,0\n")
    with pytest.raises(
        LeaderboardError, match=r"differs in subject \('law' and 'art'\).* --map dataset=COLUMN"
    ):
        leaderboard.import_results(path)


def test_files_that_are_named_after_models_share_their_folders_board(tmp_path):
    paths = [write(tmp_path / "exam" / f"{model}.csv", "id,correct\n1,1\n") for model in ("m", "n")]
    leaderboard.import_results(*paths, model="{file}")
    assert rows("SELECT benchmark, dataset, model FROM results ORDER BY 3") == [
        ["exam", "exam", "m"],
        ["exam", "exam", "n"],
    ]


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        ("Paris,0.5\nHow?,Rome,1", [0.5, 1]),
        ("0,correct\nHow?,1,wrong", [1, 0]),
        ("yes,correct\nHow?,no,incorrect", [1, 0]),
    ],
)
def test_verdicts_in_a_wide_table_are_not_taken_for_replies(tmp_path, cells, scores):
    found = read(write(tmp_path / "a.csv", f"question,gold,m1\nWhy?,{cells}\n"), wide=True).responses
    assert [(r.response, r.verdicts[0].score) for r in found] == [(None, score) for score in scores]


def test_ones_and_zeros_beside_yes_and_no_need_a_name(tmp_path):
    with pytest.raises(LeaderboardError, match="name it m1_response or m1_correct"):
        read(write(tmp_path / "a.csv", "question,gold,m1\nWhy?,yes,1\nHow?,no,1\n"), wide=True)


def test_a_models_further_columns_are_no_models(tmp_path):
    table = "question,gold,m1_response,m1_cost,m1_thoughts,m1-mini\nWhy?,So,So,0.5,Hm,Thus\n"
    found = read(write(tmp_path / "a.csv", table), wide=True)
    assert [(r.run.model, r.usage) for r in found.responses] == [("m1", {"cost": 0.5}), ("m1-mini", None)]
    assert "ignored 'thoughts'" in found.notes
