import json
from collections import Counter

import pytest
from asking import CAPITALS, capital_questions, country_in, geographer, keep_out_of_store, write_lines
from scripted_server import ScriptedServer, completion, failure

import leaderboard
from leaderboard.models import forms
from leaderboard.records import Question
from leaderboard.store import reads


@pytest.fixture
def questions(tmp_path):
    return write_lines(tmp_path / "capitals.jsonl", capital_questions())


@pytest.fixture
def server():
    with ScriptedServer(geographer) as scripted:
        yield scripted


@pytest.fixture
def run(cli, questions, server):
    return lambda *flags, source=questions: cli(
        "run", source, "--model", "m", "--base-url", server.url, *flags
    )


@pytest.fixture
def unstored(monkeypatch):
    keep_out_of_store(monkeypatch)


def stored(db):
    return [r for run_id in reads.runs(db).run_id for r in reads.iter_responses(db, run_id)]


def test_one_command_asks_both_formats_and_reaches_the_board(run, cli, server, db):
    assert run().status == 0
    board = cli("rank", "--json").json
    assert {(row["format"], row["method"], row["accuracy"], row["questions"]) for row in board} == {
        ("mcq", "zero-shot", 100, 8),
        ("open", "zero-shot", 100, 8),
    }
    responses = stored(db)
    assert sorted(r.prompt[0]["content"] for r in responses) == sorted(call.prompt for call in server.calls)
    assert not any("Madrid" in str(r.prompt) for r in responses if r.run.format == "open")
    assert responses[0].usage | {"seconds": 0} == {
        "input_tokens": 10,
        "output_tokens": 2,
        "seconds": 0,
        "finish_reason": "stop",
        "model_version": "scripted-1",
    }
    settings = json.loads(reads.runs(db).settings[0])
    assert (settings["max_tokens"], settings["temperature"], settings["base_url"]) == (1024, 0, server.url)


def test_published_question_shapes_are_asked(run, tmp_path, db):
    mmlu = tmp_path / "geography_test.csv"
    mmlu.write_text("What is the capital of Peru?,Quito,Lima,La Paz,Bogota,B\n")
    options = [{"label": "A", "text": "Lima"}, {"label": "B", "text": "Oslo"}]
    row = {
        "question": "What is the capital of Norway?",
        "options": options,
        "answerKey": "B",
        "dataset": "ARC",
    }
    for source in (mmlu, write_lines(tmp_path / "open-llm.jsonl", [row])):
        assert run(source=source).status == 0
    assert {(r.dataset, r.response, r.verdicts[0].correct) for r in stored(db)} == {
        ("geography", "B", True),
        ("geography", "Lima", True),
        ("ARC", "B", True),
        ("ARC", "Oslo", True),
    }


@pytest.mark.usefixtures("unstored")
def test_a_question_that_needs_its_choices_is_left_out_of_the_open_format(run, server, tmp_path):
    metal = {"question": "Which of the following is a metal?", "choices": ["Iron", "Wood"], "gold": "A"}
    server.script = ["A"]
    outcome = run("--json", source=write_lines(tmp_path / "mixed.jsonl", [metal, *capital_questions()]))
    assert [row["asked"] for row in outcome.json] == [9, 8]
    assert "Left out of the open format, as the choices are needed: 1 question." in outcome.err
    alone = write_lines(tmp_path / "alone.jsonl", [metal])
    assert "needs its choices" in run("--format", "open", source=alone).err


@pytest.mark.usefixtures("unstored")
def test_a_dry_run_counts_the_calls_that_are_then_made_and_touches_nothing(run, server, tmp_path):
    flags = ("--method", "self-critique", "--trials", 2, "--rotate-options")
    before = set(tmp_path.iterdir())
    assert "What is the capital of Norway?\nOptions:\nA. Oslo" in run(*flags, "--dry-run").out
    costs = run(*flags, "--dry-run", "--json").json
    assert not server.calls
    assert set(tmp_path.iterdir()) == before
    assert run(*flags).status == 0
    assert sum(row["calls"] for row in costs) == len(server.calls) == 8 * (4 + 1) * 2 * 3
    assert all(row["input_tokens"] > 10 * row["calls"] for row in costs)


def test_a_failed_call_is_unscored_and_only_it_is_asked_again(run, cli, server):
    server.script = lambda call: (
        {"Peru": failure(503), "Kenya": "Paris"}.get(country_in(call)) or geographer(call)
    )
    outcome = run("--format", "open", "--retries", 1)
    assert "HTTP 503" in outcome.out
    [row] = cli("rank", "--json").json
    assert (row["accuracy"], row["unscored"]) == (pytest.approx(600 / 7), 1)
    server.script, server.calls = geographer, []
    assert run("--format", "open").status == 0
    assert [country_in(call) for call in server.calls] == ["Peru"]
    [row] = cli("rank", "--json").json
    assert (row["accuracy"], row["unscored"]) == (87.5, 0)


def test_a_run_in_which_every_call_fails_is_no_success(run, server):
    server.script = [failure(400)]
    assert run("--format", "open").status == 2


@pytest.mark.usefixtures("unstored")
def test_cut_off_replies_are_wrong_but_counted_apart(run, server):
    cut = {"Peru": completion("", "length"), "Cuba": completion("<think>Try A first, then", "length")}
    server.script = lambda call: cut.get(country_in(call)) or geographer(call)
    [row] = run("--format", "mcq", "--json").json
    assert (row["correct"], row["wrong"], row["truncated"], row["failed"]) == (6, 2, 2, 0)


def test_an_exhausted_quota_stops_the_run_and_the_same_command_resumes(run, cli, server):
    server.script = lambda call: (
        geographer(call) if call.number < 5 else failure(429, code="insufficient_quota")
    )
    stopped = run("--concurrency", 1)
    assert (stopped.status, stopped.err.count("\n")) == (2, 1)
    assert "quota" in stopped.err
    server.script, server.calls = geographer, []
    assert run("--concurrency", 1).status == 0
    assert len(server.calls) == 16 - 5
    assert [row["accuracy"] for row in cli("rank", "--json").json] == [100, 100]


def test_a_refused_parameter_is_recorded_with_the_run(run, server, db):
    refusal = failure(400, "Unsupported value: 'temperature'")
    server.script = lambda call: refusal if "temperature" in call.body else geographer(call)
    assert run("--format", "open", "--json").json[0]["correct"] == 8
    assert json.loads(reads.runs(db).settings[0])["adjusted"] == "temperature left out"


def test_the_key_reaches_no_file_and_no_output(run, server, tmp_path, monkeypatch, db):
    key = "sk-test-0123456789abcdef"
    monkeypatch.setenv("SERVER_KEY", key)
    server.script = lambda call: failure(400, f"Bad {key}") if call.number % 2 else f"You sent {key}"
    outcome = run("--api-key-env", "SERVER_KEY", "--journal", tmp_path / "kept.jsonl")
    assert server.calls[0].headers["authorization"] == f"Bearer {key}"
    assert "You sent [key]" in (tmp_path / "kept.jsonl").read_text()
    assert key not in outcome.out + outcome.err + str(stored(db)) + str(list(reads.runs(db).settings))
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]


def test_a_finished_run_is_extended_and_never_repeated(run, server, db, tmp_path):
    for flags, calls in [
        (("--sample", 3), 3),
        (("--sample", 3), 0),
        ((), 5),
        (("--trials", 2, "--temperature", 0), 8),
        (("--rotate-options",), 24),
    ]:
        server.calls = []
        assert run("--format", "mcq", *flags).status == 0
        assert len(server.calls) == calls
    assert len(stored(db)) == 40
    assert not list(tmp_path.glob("*.journal/*"))


def test_a_run_is_never_mixed_with_other_settings_or_questions(run, server, questions, db):
    run("--format", "open")
    server.calls = []
    assert "max_tokens 1024, not 9" in run("--format", "open", "--max-tokens", 9).err
    rows = capital_questions()
    rows[1]["gold"] = "A"
    write_lines(questions, rows)
    refused = run("--format", "open")
    assert refused.status == 2
    assert all(word in refused.err for word in ("Peru", "--replace", "--label"))
    assert not server.calls
    assert run("--format", "open", "--replace", "--json").json[0]["correct"] == 7
    assert len(stored(db)) == len(server.calls) == 8


def test_a_renamed_model_still_resumes(run, server):
    run("--format", "open")
    leaderboard.rename("m", "better name")
    assert run("--format", "open", "--json").json[0]["stored"] == len(server.calls) == 8


def test_trials_are_sampled_and_are_not_more_questions(run, cli, server, db):
    run("--format", "open", "--trials", 3)
    assert {call.body["temperature"] for call in server.calls} == {0.7}
    assert json.loads(reads.runs(db).settings[0])["temperature"] == 0.7
    assert len({(call.prompt, call.body["seed"]) for call in server.calls}) == 24
    assert cli("rank", "--json").json[0]["questions"] == 8


def test_rotation_puts_the_answer_everywhere_and_ranks_only_the_original_order(run, cli, server, db):
    server.script = lambda call: "A"
    run("--format", "mcq", "--rotate-options")
    responses = stored(db)
    for country, capital in CAPITALS.items():
        orders = [r for r in responses if r.question_id == country]
        assert sorted(r.tags["answer_position"] for r in orders) == list("ABCD")
        assert all(r.choices["ABCD".index(r.gold[0])] == capital for r in orders)
        assert [r.tags["rotation"] for r in orders if r.ranked] == ["0"]
    assert cli("rank", "--json").json[0]["accuracy"] == 25


@pytest.mark.parametrize(
    ("option", "orders"),
    [("All of the above", 1), ("Both A and B", 1), ("(a) and (b)", 1), ("Vitamin A", 3), ("A or an", 3)],
)
def test_options_that_point_at_others_stay_in_place(option, orders):
    assert len(list(forms.rotations(Question("d", "1", "?", ["x", "y", option], ["A"])))) == orders


def test_a_sample_is_seeded_stratified_and_nested():
    sizes = {"large": 300, "medium": 100, "tiny": 2}
    pool = [
        Question(name, str(n), "?", variant=v)
        for name, size in sizes.items()
        for n in range(size)
        for v in "xy"
    ]

    def sample(size, seed, pool=pool):
        return {(q.dataset, q.question_id) for q in forms.stratified_sample(pool, size, seed)}

    assert Counter(dataset for dataset, _ in sample(41, 0)) == {"large": 30, "medium": 10, "tiny": 1}
    assert len(forms.stratified_sample(pool, 41, 0)) == 82
    assert sample(41, 0) == sample(41, 0, pool[::-1]) != sample(41, 1)
    assert sample(41, 0) < sample(90, 0)


def test_the_elementary_tasks_are_sent_verbatim_and_reach_the_robustness_score(run, cli, server, db):
    server.script = lambda call: "yes"
    assert run("--size", 2, source="elementary").status == 0
    assert {(call.body["max_tokens"], call.body["temperature"]) for call in server.calls} == {(50, 0)}
    assert {call.prompt for call in server.calls} == {r.question for r in stored(db)}
    [row] = cli("robustness", "--json").json
    assert 0 < row["accuracy"] < 20
    assert row["argument_content"] is not None


@pytest.mark.usefixtures("unstored")
def test_the_python_function_returns_a_row_a_format(questions, server):
    frame = leaderboard.run(questions, model="org/m", name="m", benchmark="b", base_url=server.url)
    assert frame[["benchmark", "model", "format", "correct"]].values.tolist() == [
        ["b", "m", "mcq", 8],
        ["b", "m", "open", 8],
    ]
    assert server.calls[0].body["model"] == "org/m"


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        ("--method few-shot", "5-shot"),
        ("--method cot@0", "cot@8"),
        ("--method 9-shot", "--examples"),
        ("--trials 0", "1 or more"),
        ("--sample -1", "1 or more"),
        ("--size 3", "--sample"),
        ("--threshold 0.5", "cot@K"),
        ("--method cot@3 --threshold 60", "0 to 1"),
        ("--temperature nan", "0 or more"),
        ("--format open --rotate-options", "no options"),
        ("--map choices=- --format mcq", "no question has choices"),
        ("--local", "only one"),
        ("--from copy", "needs none"),
        ("--judge-base-url http://localhost/v1", "--judge MODEL"),
        ("--judge j --format mcq", "open answers"),
        ("--judge j --judge-prompt absent.txt", "absent.txt"),
        ("--judge j --judge-api-key-env UNSET", "--judge-api-key-env: no such variable"),
        ("--judge j --judge-local --judge-base-url http://localhost/v1", "needs no server"),
    ],
)
def test_a_mistake_is_one_line_before_any_call(run, server, db, flags, cure):
    outcome = run(*flags.split())
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cure in outcome.err
    assert not server.calls
    assert not db.exists()
