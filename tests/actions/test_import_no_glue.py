"""Results as people save them import by one command."""

import re
import shlex
from pathlib import Path

import pytest
from reading import json_lines, read, write

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.store.database import Database

TABLES = Path(__file__).parents[1] / "fixtures" / "cases" / "tables"
NESTED = {
    "meta": {"engine": "m", "k.1": "x"},
    "item": {"problem": "2+2?", "gold": {"text": "4"}},
    "out": [{"reply": "4"}],
}


def rows(query):
    return list(map(list, Database().rows(query)))


def scores():
    return dict(leaderboard.rank()[["model", "accuracy"]].to_numpy().tolist())


def test_dotted_paths(tmp_path):
    columns = {
        "model": "meta.engine",
        "question": "item.problem",
        "gold": "item.gold.text",
        "response": "out[0].reply",
        "tags.k": "meta.k.1",
    }
    path = write(
        tmp_path / "runs" / "a.jsonl", json_lines(NESTED | {"out": [], "item": {"problem": "1?"}}, NESTED)
    )
    unanswered, found = read(path.parent, columns=columns).responses
    assert (found.run.model, found.question, found.gold, found.response, found.tags) == (
        "m",
        "2+2?",
        ["4"],
        "4",
        {"k": "x"},
    )
    assert (unanswered.response, unanswered.gold) == (None, [])
    with pytest.raises(LeaderboardError, match=r"no record has item\.gld; its columns are .*item\.problem"):
        read(path, columns=columns | {"gold": "item.gld"})


def test_a_path_into_json_in_a_cell(tmp_path):
    path = write(tmp_path / "a.csv", 'model,id,result\nm,1,"{""ok"": [0, 1]}"\n')
    assert read(path, columns={"correct": "result.ok.-1"}).marks == [True]


@pytest.mark.parametrize("keys", [("0", "1"), ("alpha", "beta")])
@pytest.mark.parametrize("held", [False, True])
def test_records_keyed_by_id(tmp_path, keys, held):
    keyed = {key: {"origin_prompt": f"{key}?", "prediction": "x", "gold": "x"} for key in keys}
    path = write(tmp_path / "runs" / "m.json", {"accuracy": 1, "details": keyed} if held else keyed)
    found = read(path.parent, model="{file}").responses
    assert [(r.run.model, r.question_id, r.response) for r in found] == [("m", key, "x") for key in keys]


def test_columns_keyed_by_id_are_not_records(tmp_path):
    path = write(
        tmp_path / "a.json", {"question": {"x": "1?", "y": "2?"}, "correct": {"x": True, "y": False}}
    )
    assert read(path, model="m").marks == [True, False]


def test_names_from_files_and_folders(tmp_path):
    for name in ("law/llama-3.1.jsonl", "art/gpt.jsonl"):
        write(tmp_path / "exam" / name, json_lines({"id": 1, "correct": 1}))
    leaderboard.import_results(tmp_path / "exam", model="{file}", dataset="{folder}", label="{folder}-{x}")
    assert rows("SELECT model, dataset, label FROM results ORDER BY 1") == [
        ["gpt", "art", "art-{x}"],
        ["llama-3.1", "law", "law-{x}"],
    ]


def test_questions_joined_by_id(tmp_path):
    asked = write(
        tmp_path / "exam" / "key.csv",
        "qid,question,A,B,answer,category,response\n2,Two?,x,y,B,late,no\n1,One?,x,y,A,early,no\n",
    )
    write(tmp_path / "exam" / "m.jsonl", json_lines({"id": 1.0, "answer": "A"}, {"id": "2", "answer": "A"}))
    leaderboard.import_results(tmp_path / "exam", model="{file}", questions=asked)
    found = rows(
        "SELECT model, question, format, gold, response, tags['category'], correct FROM results ORDER BY 2"
    )
    assert found == [
        ["m", "One?", "mcq", "A", "A", "early", True],
        ["m", "Two?", "mcq", "B", "A", "late", False],
    ]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("id,gold\n2,x\n", "question '1', which is not there"),
        ("id,gold\n1,x\n1,y\n", "used twice"),
        ("id,dataset,gold\n1,a,x\n1,b,y\n", "in several datasets"),
        ("question,gold\nWhy?,x\n", "no column holds an id"),
    ],
)
def test_a_join_that_is_in_doubt_is_refused(tmp_path, asked, message):
    with pytest.raises(LeaderboardError, match=message):
        read(
            write(tmp_path / "a.csv", "model,id,response\nm,1,x\n"),
            questions=write(tmp_path / "q.csv", asked),
        )


def test_a_join_by_dataset_and_mapped_columns(tmp_path):
    asked = write(
        tmp_path / "q.jsonl", json_lines(*({"id": 1, "task": task, "a": {"t": task}} for task in "xy"))
    )
    path = write(tmp_path / "a.csv", "model,number,dataset,response\nm,1,y,y\nm,1,x,y\n")
    found = read(path, questions=asked, columns={"question_id": "number", "gold": "a.t"}).responses
    assert [response.gold for response in found] == [["y"], ["x"]]


def test_openai_batch_output(tmp_path):
    def line(name, status=200, error=None, **body):
        return {
            "id": f"batch_req_{name}",
            "custom_id": name,
            "response": (body and {"status_code": status, "body": body}) or None,
            "error": error,
        }

    def chat(*texts):
        return [{"message": {"content": text}, "finish_reason": "stop"} for text in texts]

    path = write(
        tmp_path / "output.jsonl",
        json_lines(
            line("q1", error={"code": "batch_expired", "message": "It expired."}),
            line("q2", model="m", choices=chat("4"), usage={"prompt_tokens": 9, "completion_tokens": 1}),
            line("q3", model="m", choices=chat("4", "5")),
            line(
                "q4",
                model="m",
                output=[{"type": "reasoning"}, {"type": "message", "content": [{"text": "4"}]}],
            ),
            line("q5", 500, detail="x"),
        ),
    )
    asked = write(
        tmp_path / "q.csv", "id,question,answer\n" + "".join(f"q{n},Sum {n}?,4\n" for n in range(1, 6))
    )
    leaderboard.import_results(path, questions=asked)
    assert rows("SELECT DISTINCT model FROM results") == [["m"]]
    marks = rows("SELECT list(coalesce(correct::VARCHAR, status) ORDER BY question_id, trial) FROM results")
    assert marks == [[["error", "true", "true", "false", "true", "error"]]]
    requests = [
        {"custom_id": f"q{n}", "body": {"messages": [{"role": "user", "content": f"{n}?"}]}} for n in range(6)
    ]
    second = read(path, questions=write(tmp_path / "input.jsonl", json_lines(*requests))).responses[1]
    assert (second.prompt[0]["content"], second.usage["input_tokens"]) == ("2?", 9)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wide-responses", {"gpt-4o": 100, "claude": 50}),
        ("wide-verdicts", {"gpt-4o": 50, "claude": 100, "llama": 0}),
    ],
)
def test_a_wide_table_is_offered_its_option(cli, name, expected):
    assert "--wide if each model has a column" in cli("import", TABLES / f"{name}.csv").err
    assert cli("import", TABLES / f"{name}.csv", "--wide").status == 0
    assert scores() == expected


def test_a_wide_table_with_two_columns_a_model_and_gaps(tmp_path):
    path = write(
        tmp_path / "a.csv",
        ",question,m1_response,m1_correct,answer_m2\n0,Why?,So.,1,\n1,How?,Thus.,0,Well.\n",
    )
    found = read(path, wide=True)
    assert [(r.run.model, r.response, len(r.verdicts)) for r in found.responses] == [
        ("m1", "So.", 1),
        ("m1", "Thus.", 1),
        ("m2", "Well.", 0),
    ]
    assert "was not asked" in found.notes


def test_yes_and_no_in_a_wide_table_are_replies_where_the_gold_answers_are_too(tmp_path):
    leaderboard.import_results(
        write(tmp_path / "a.csv", "question,gold,m1,m2\nIs it?,no,no,yes\n"), wide=True
    )
    assert scores() == {"m1": 100, "m2": 0}


def test_samples_in_a_list_are_trials(tmp_path):
    record = {
        "model": "m",
        "question": "2+2?",
        "prompt": ["Say 2+2."],
        "output": ["4", "5"],
        "correct": [True, False],
    }
    found = read(write(tmp_path / "a.jsonl", json_lines(record)))
    assert [(r.trial, r.prompt, r.response) for r in found.responses] == [
        (0, "Say 2+2.", "4"),
        (1, "Say 2+2.", "5"),
    ]
    assert (found.marks, len({r.question_id for r in found.responses})) == ([True, False], 1)
    with pytest.raises(LeaderboardError, match="2 samples, but this is no list of 2"):
        read(write(tmp_path / "a.jsonl", json_lines(record | {"correct": True})))


@pytest.mark.parametrize(("column", "replies"), [("responses", ["a", "b"]), ("response", ['["a", "b"]'])])
def test_a_list_in_a_csv_cell_is_split_only_under_a_plural(tmp_path, column, replies):
    path = write(tmp_path / "a.csv", f'model,id,{column}\nm,1,"[""a"", ""b""]"\n')
    assert [response.response for response in read(path).responses] == replies


@pytest.mark.parametrize("ids", ["none", "row numbers"])
def test_questions_asked_ten_times_are_pointed_out_and_become_trials(tmp_path, cli, ids):
    records = [
        {"model": model, "question": f"What is item {n % 30}?", "correct": n % 30 < right}
        | ({} if ids == "none" else {"id": n})
        for model, right in (("a", 18), ("b", 15))
        for n in range(300)
    ]
    path = write(tmp_path / "a.jsonl", json_lines(*records))
    first = cli("import", path).out.partition("These bear on the scores:\n")[2].partition("\n")[0]
    assert "300 questions are only 30 different ones" in first and "--repeats trials" in first
    assert "different ones" not in cli("import", path, "--repeats", "trials", "--replace").out
    assert leaderboard.compare("a", "b").iloc[0][["wins", "pairs"]].tolist() == [3, 30]
    assert rows("SELECT count(*), max(trial) FROM results") == [[600, 9]]


def test_a_repeated_id_is_offered_trials_which_count_across_files(tmp_path, cli):
    for name in ("one", "two"):
        write(tmp_path / "runs" / f"{name}.csv", "model,id,correct\nm,1,1\nm,1,0\n")
    assert "pass --repeats trials" in cli("import", tmp_path / "runs" / "one.csv").err
    leaderboard.import_results(tmp_path / "runs", repeats="trials")
    assert rows("SELECT dataset, trial FROM results ORDER BY 2") == [["runs", trial] for trial in range(4)]


def test_another_question_under_the_same_id_is_no_repeat(tmp_path):
    with pytest.raises(LeaderboardError, match="with another question"):
        leaderboard.import_results(
            write(tmp_path / "a.csv", "model,id,question,correct\nm,1,Why?,1\nm,1,How?,1\n"), repeats="trials"
        )


def test_chats(tmp_path):
    leaderboard.import_results(TABLES / "chat-with-reply.jsonl")
    assert leaderboard.compare("a", "b").pairs.tolist() == [2]
    assert rows("SELECT question, response FROM results WHERE model = 'b' ORDER BY 1") == [
        ["2+2?", "It is 4"],
        ["3+3?", "6"],
    ]
    assert leaderboard.import_results(TABLES / "chat-input.jsonl").added.tolist() == [2]
    assert leaderboard.rank(benchmark="chat-input").accuracy.tolist() == [100]
    first = read(TABLES / "chat-input.jsonl").responses[0]
    assert (first.question, len(first.prompt)) == ("2+2?", 2)


@pytest.mark.parametrize("name", ["gold-index-no-choices", "gold-index-numeric-options"])
def test_gold_answers_that_may_be_positions_are_pointed_out(cli, name):
    assert "pass --map gold_index=answer" in cli("import", TABLES / f"{name}.csv", "--dry-run").out
    leaderboard.import_results(TABLES / f"{name}.csv", benchmark="b", columns={"gold_index": "answer"})
    assert leaderboard.rank(benchmark="b").accuracy.tolist() == [100]


def test_small_numbers_that_are_answers_raise_no_doubt(tmp_path):
    path = write(tmp_path / "a.csv", "model,question,gold,response\nm,1+1?,2,It is 2.\nm,0+1?,1,A guess: 3\n")
    assert "options counted" not in read(path).notes


def test_a_refusal_of_nested_records_shows_their_paths(tmp_path, cli):
    write(tmp_path / "my runs" / "a.jsonl", json_lines(NESTED))
    done = cli("import", tmp_path / "my runs")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert done.err.endswith(
        "meta.engine ('m'), meta.k.1 ('x'), item.problem ('2+2?'), item.gold.text ('4'), out.0.reply ('4')\n"
    )
    pairs = ("model=meta.engine", "question=item.problem", "gold=item.gold.text", "response=out.0.reply")
    assert cli("import", tmp_path / "my runs", *(f"--map={pair}" for pair in pairs)).status == 0
    assert scores() == {"m": 100}


def test_many_files_are_refused_and_described_in_few_lines(tmp_path, cli):
    for number in range(9):
        write(
            tmp_path / "runs" / f"m{number}.json",
            [{"id": 1, "output": ["4"], "answer": "4", "config": number}],
        )
    done = cli("import", tmp_path / "runs")
    assert "(and 8 more files)" in done.err
    notes = (
        cli("import", tmp_path / "runs", "--model", "{file}").out.partition("Notes:")[2].strip().splitlines()
    )
    assert len(scores()) == 9 and len(notes) < 8
    assert all("and 8 more: " in note for note in notes)


def test_zeroeval_by_one_command(unpacked, cli):
    folder = unpacked("zeroeval-sample.tar.xz") / "zeroeval-sample" / "result_dirs"
    done = cli("import", folder, "--map", "model=generator")
    assert done.status == 0 and done.out.count("\n- ") < 15
    assert rows("SELECT count(DISTINCT (model, dataset)), count(*) - count(prompt) FROM results") == [[14, 0]]


def test_the_worked_examples_in_the_docs(tmp_path, cli, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    section = page.partition("### Worked examples")[2].partition("\n## ")[0]
    files = re.findall(r"```json\n(.*?)```", section, re.DOTALL)
    for name, content in zip(
        ("results/sums/tiny.json", "ratings.jsonl", "question.jsonl"), files, strict=True
    ):
        write(tmp_path / name, content)
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^leaderboard (.*)", section, re.MULTILINE):
        assert cli(*shlex.split(command)).status == 0
    found = rows("SELECT model, prompt, tags['category'], score > 0.5 FROM results ORDER BY 1")
    assert found == [["acme/tiny", "Answer in JSON: 2+2?", None, True], ["tiny", None, "writing", True]]
