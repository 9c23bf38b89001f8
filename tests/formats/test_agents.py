"""Agents' runs: Harbor, tau-bench, Inspect's agents, and their names in plain records. The trials are model-written."""

import json
from pathlib import Path

import pytest
from log_files import fixture, load
from reading import read, write

import leaderboard
from leaderboard.actions.import_results.report import import_and_report
from leaderboard.errors import LeaderboardError
from leaderboard.formats.options import ReadOptions
from leaderboard.records import Definition
from leaderboard.text.expected_calls import matches
from leaderboard.text.outline import outline
from leaderboard.text.transcripts import tool_calls

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
TIMEOUT = {"exception_type": "AgentTimeoutError", "exception_message": "after 60 seconds"}


def step(*commands, **more):
    calls = [
        {"tool_call_id": name, "function_name": "bash", "arguments": {"command": name}} for name in commands
    ]
    seen = {"results": [{"content": "notes.txt"}]}
    return {"source": "agent", "message": "Looking.", "tool_calls": calls, "observation": seen} | more


def trial(job, name, reward, steps=None, **more):
    """A trial's folder. The digit that ends its name is the minute at which it ended."""
    result = {
        "task_name": name.partition("__")[0],
        "trial_name": name,
        "source": "chores",
        "config": {"agent": {"model_name": "acme/wren", "kwargs": {"api_key": "hush", "temperature": 0.5}}},
        "agent_info": {"name": "shell", "version": "2.0", "model_info": {"name": "wren"}},
        "agent_result": {"n_input_tokens": 90, "n_output_tokens": 9, "cost_usd": 0.0},
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        "agent_execution": {"started_at": "2026-01-01T10:00:00Z", "finished_at": "2026-01-01T10:01:00Z"},
        "finished_at": f"2026-01-01T10:0{name[-1]}:00Z",
    }
    write(job / name / "result.json", result | more)
    if steps:
        write(
            job / name / "agent/trajectory.json", {"steps": [{"source": "user", "message": "Tidy."}, *steps]}
        )
    return job / name


def summary(job, mean):
    evals = {"shell__wren__chores": {"metrics": [{"mean": mean}]}}
    return write(job / "result.json", {"n_total_trials": 4, "stats": {"evals": evals}})


@pytest.fixture
def job(tmp_path):
    """Half of its trials pass, which is a third of one task's and all of the other's."""
    job = tmp_path / "monday"
    first = trial(
        job, "sweep__z1", 1.0, [step("ls", reasoning_content="Hm."), step("a", "b")], exception_info=TIMEOUT
    )
    write(first / "verifier/test-stdout.txt", b"1 passed \xff")
    trial(job, "sweep__y2", 0.0, [step("ls")])
    trial(
        job,
        "sweep__x3",
        None,
        exception_info={"exception_type": "RuntimeError", "exception_message": "no disk"},
    )
    trial(job, "dust__w4", 1.0)
    summary(job, 0.5)
    return job


def test_a_harbor_trial_keeps_its_steps_and_its_failure_apart_from_its_reward(job):
    found = read(job)
    assert [(r.question_id, r.trial, r.failure) for r in found.responses] == [
        ("sweep", 0, "AgentTimeoutError"),
        ("sweep", 1, None),
        ("sweep", 2, "RuntimeError"),
        ("dust", 0, None),
    ]
    assert found.marks == [True, False, "error", True]
    first = found.responses[0]
    assert first.run[:4] == ("chores", "acme/wren", "open", "shell")
    assert [[(part["type"], part.get("id")) for part in turn["parts"]] for turn in first.transcript[1:]] == [
        [("reasoning", None), ("text", None), ("tool_call", "ls")],
        [("tool_result", "ls")],
        [("text", None), ("tool_call", "a"), ("tool_call", "b")],
        [("tool_result", "")],
    ]
    assert first.prompt == [{"role": "user", "content": "Tidy."}]
    assert first.verifier == [{"type": "text", "text": "1 passed \ufffd"}]
    assert first.usage == {"input_tokens": 90, "output_tokens": 9, "seconds": 60, "calls": 2}
    settings = found.settings["chores"]
    assert (settings["scaffold"], settings["generation"]) == ("shell 2.0", {"temperature": 0.5})
    assert Definition("chores", "unscored", "wrong") in found.items
    assert read(job / "result.json").responses[0].transcript == first.transcript
    assert read(job / "sweep__z1").responses[0].transcript == first.transcript


def test_a_jobs_own_figure_is_explained_where_the_board_has_another(job):
    found = read(job)
    assert "reports 50.00 for chores, the mean of 4 trials" in found.notes
    assert "2 tasks have 1 to 3 trials each" in found.notes
    assert "which gives 66.67" in found.notes
    assert found.claims == {"reward (% of all trials; the board averages each task first)": 50}
    summary(job, 0.25)
    assert "summary reports 25.00 for chores, but its 4 trials there give 50.00" in read(job).notes
    assert read(job).claims == {}
    trial(job, "dust__v5", 0.0)
    trial(job, "dust__u6", 0.0)
    summary(job, 1 / 3)
    assert read(job).claims == {"accuracy": pytest.approx(100 / 3)}


def test_a_trajectory_may_go_on_in_another_file_or_be_cut_off(job):
    agent = job / "sweep__y2/agent"
    write(agent / "trajectory.json", {"steps": [step("ls")], "continued_trajectory_ref": "more.json"})
    steps = [step("ls", is_copied_context=True), step("pwd")]
    write(agent / "more.json", {"steps": steps, "continued_trajectory_ref": "trajectory.json"})
    write(job / "sweep__z1/agent/trajectory.json", '{"steps": [{"sour')
    found = read(job)
    assert [call["id"] for call in tool_calls(found.responses[1].transcript)] == ["ls", "pwd"]
    assert (found.responses[0].transcript, found.marks[0]) == (None, True)
    assert "sweep__z1: it is kept without a transcript" in found.notes
    write(job / "dust__w4/result.json", '{"task_na')
    with pytest.raises(LeaderboardError, match=r"dust__w4/result\.json"):
        read(job)


def test_nothing_outside_a_trials_folder_is_read_and_long_output_keeps_its_end(job, tmp_path):
    outside = write(tmp_path / "outside.json", {"steps": [step("private")]})
    write(
        job / "sweep__y2/agent/trajectory.json",
        {"steps": [], "continued_trajectory_ref": "../../../outside.json"},
    )
    write(job / "sweep__y2/verifier/test-stderr.txt", "." * 1_500_000 + "2 failed")
    (job / "sweep__y2/verifier/test-stdout.txt").symlink_to(outside)
    found = read(job)
    assert "private" not in repr(found.responses)
    assert found.notes.count("leads out of the trial's folder") == 2
    [printed] = found.responses[1].verifier
    assert printed["text"].startswith("[500 kB left out]")
    assert printed["text"].endswith("2 failed")


def test_a_trial_with_no_reward_fails_and_one_still_running_waits_for_its_result(job, db):
    write(job / "dust__v5/agent/trajectory.json", {"steps": [step("ls")]})
    write(job / "dust__v5/config.json", {"task": {"path": "chores/dust"}})
    done = import_and_report(db, [job], ReadOptions()).summary
    assert [run.accuracy for run in done.runs.values()] == [pytest.approx(200 / 3)]
    assert "no verdict counts as wrong" in " ".join(done.warnings)
    assert leaderboard.rank().accuracy.tolist() == [pytest.approx(200 / 3)]
    assert db.rows("SELECT question_id, failure, tool_calls FROM results WHERE NOT ranked") == [
        ("dust", "unfinished", 1)
    ]
    trial(job, "dust__v5", 0.0, [step("ls")])
    leaderboard.define(unscored="skip")
    done = import_and_report(db, [job], ReadOptions()).summary
    assert "this board leaves those out" in " ".join(done.warnings)
    assert db.rows("SELECT count(*), bool_and(ranked) FROM results") == [(5, True)]


def test_a_jobs_datasets_stay_in_one_run(tmp_path, db):
    for day, (name, datasets) in enumerate({"first": "a", "both": "ab", "last": "b"}.items(), 1):
        for dataset in datasets:
            started = f"2026-01-0{day}T10:00:00Z"
            trial(
                tmp_path / "jobs" / name,
                f"{dataset}__x1",
                1.0,
                [step(name)],
                source=dataset,
                started_at=started,
            )
    leaderboard.import_results(tmp_path / "jobs")
    assert db.rows("SELECT id, dataset, label FROM parts WHERE type = 'tool_call' ORDER BY ALL") == [
        ("both", "a", "run 2"),
        ("both", "b", "run 2"),
        ("first", "a", ""),
        ("last", "b", ""),
    ]


def tau_trials():
    task = {"instruction": "You want a refund.", "actions": [{"name": "refund", "kwargs": {"order": 17}}]}
    call = {"id": "c1", "function": {"name": "refund", "arguments": '{"order": 71}'}}
    talk = [
        {"role": "system", "content": "# Retail agent policy\nBe kind."},
        {"role": "user", "content": "Refund order 17."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "name": "refund", "content": "ok"},
        {"role": "assistant", "content": "Done."},
        {"role": "user", "content": "###STOP###"},
    ]
    infos = [
        ({"error": "Rate limit", "traceback": "..."}, []),
        ({"task": task, "reward_info": {"info": {"r_actions": "0.0"}}}, talk),
        ({"task": task, "reward_info": None}, talk[:4]),
    ]
    return [
        {"task_id": 7, "reward": 0.0, "info": info, "traj": traj, "trial": number}
        for number, (info, traj) in enumerate(infos)
    ]


def test_tau_benchs_reader_tells_a_change_from_a_look_up_and_an_export_keeps_that(tmp_path):
    row = tau_trials()[1]
    names = ("refund", "get_user_details", "cancel_pending_order")
    row["traj"][2]["tool_calls"] = [{"id": name, "function": {"name": name}} for name in names]
    leaderboard.import_results(write(tmp_path / "wren-retail.json", [row]))
    leaderboard.export(tmp_path / "out.csv")
    [response] = read(tmp_path / "out.csv").responses
    found = matches(outline(response.transcript), response.verifier)
    assert [match.is_extra for match in found] == [False, False, True]


def test_a_tau_bench_trial_has_its_calls_beside_the_expected_ones(tmp_path):
    name = "tool-calling-wren-2.5-0.0_range_0--1_user-lark-llm_0101120000.json"
    found = read(write(tmp_path / name, tau_trials()))
    assert {(*r.run[:4], r.dataset, r.question) for r in found.responses} == {
        ("tau-bench", "wren-2.5", "open", "tool-calling", "retail", "You want a refund.")
    }
    assert [(r.trial, r.failure) for r in found.responses] == [(1, None), (2, "step limit"), (0, "exception")]
    assert found.marks == [False] * 3
    first = found.responses[0]
    assert (first.response, len(first.prompt), len(first.transcript)) == ("Done.", 2, 6)
    assert tool_calls(first.transcript)[0]["arguments"] == {"order": 71}
    assert first.verifier == [
        {"type": "text", "text": "The database differs from the expected one."},
        {"type": "tool_call", "id": "", "name": "refund", "arguments": {"order": 17}},
    ]
    found = read(write(tmp_path / "wren-airline.json", tau_trials()))
    assert {(r.run.model, r.dataset) for r in found.responses} == {("wren", "airline")}
    assert "named after the file" in found.notes
    write(tmp_path / "results/wren-airline.json", tau_trials())
    assert {r.run.benchmark for r in read(tmp_path / "results").responses} == {"tau-bench"}


def test_an_inspect_agent_has_a_transcript_and_its_scaffold_for_a_method():
    found = read(CASES / "agents/inspect-react")
    assert {r.run.method for r in found.responses} == {"react"}
    last = found.responses[-1]
    [call] = tool_calls(last.transcript)
    result = last.transcript[3]["parts"][0]
    assert (call["name"], result["id"], result["text"][:5]) == ("look", call["id"], "found")
    assert [turn["role"] for turn in last.prompt] == ["system", "user"]
    assert "attachment://" not in json.dumps(last.transcript)


def test_an_inspect_solver_that_calls_tools_is_a_scaffold_and_a_limit_is_a_cause(tmp_path):
    log = load(fixture("inspect/choice.json"))
    assert [r.transcript for r in read(write(tmp_path / "a.json", log)).responses] == [None] * 4
    log["plan"]["steps"] = [{"solver": "system_message"}, {"solver": "mine/explorer"}]
    log["samples"][0]["messages"][-1]["tool_calls"] = [{"id": "c", "function": "look", "arguments": {}}]
    log["samples"][0]["limit"] = {"type": "time", "limit": 60}
    log["samples"][1]["error"] = {"message": "TimeoutError('no sandbox')"}
    found = read(write(tmp_path / "a.json", log))
    assert {r.run.method for r in found.responses} == {"explorer"}
    assert [r.failure for r in found.responses] == ["time limit", "TimeoutError", None, None]


@pytest.mark.parametrize(("column", "fails"), [("reward", False), ("resolved", True), ("Is Resolved", True)])
def test_a_table_may_use_the_names_of_agents_benchmarks(tmp_path, column, fails):
    table = f"model,scaffold,task_id,{column},failure_mode\nm,shell,a,1,agent_timeout\nm,shell,b,,unset\n"
    found = read(write(tmp_path / "t.csv", table))
    assert found.marks == [True, "unjudged"]
    assert [(r.run.method, r.failure) for r in found.responses] == [
        ("shell", "agent_timeout"),
        ("shell", None),
    ]
    assert (Definition("t", "unscored", "wrong") in found.items) is fails
    assert ("unscored, not wrong" in found.notes) is not fails


def test_the_usual_names_win(tmp_path):
    found = read(write(tmp_path / "t.csv", "model,id,score,reward,method,scaffold\nm,a,0,7.5,cot,shell\n"))
    assert (found.marks, found.responses[0].run.method) == ([False], "cot")


@pytest.fixture(scope="module")
def agents(unpacked):
    return unpacked("agents-sample.tar.xz") / "agents"


CALLS = "SELECT sum(tool_calls), (SELECT count(*) FROM parts WHERE type = 'tool_call') FROM results"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["parquet", "csv", "jsonl"])
def test_tau_benchs_calls_survive_an_export_and_an_import(agents, tmp_path, kind):
    leaderboard.import_results(agents / "tau-bench")
    leaderboard.export(tmp_path / f"out.{kind}")
    leaderboard.import_results(tmp_path / f"out.{kind}", db=(copy := tmp_path / "copy.duckdb"))
    assert leaderboard.sql(CALLS, db=copy).to_numpy().tolist() == [[1164, 1164]]
    assert leaderboard.rank(db=copy).accuracy.tolist() == [pytest.approx(42)]
    idle = "SELECT count(*), count(*) FILTER (tool_calls = 0) FROM results WHERE correct"
    assert leaderboard.sql(idle, db=copy).to_numpy().tolist() == [[84, 4]]
    everything = "FROM results ORDER BY question_id, trial"
    assert leaderboard.sql(everything, db=copy).equals(leaderboard.sql(everything))


@pytest.mark.slow
def test_harbors_jobs_keep_every_call_and_explain_the_hermes_jobs_figures(agents, db):
    report = import_and_report(db, [agents / "harbor"], ReadOptions())
    assert (report.summary.failed, report.summary.skipped, report.differences) == ([], [], [])
    assert db.rows(CALLS) == [(9206, 9206)]
    assert db.rows("SELECT count(*) FROM results WHERE ranked") == [(360,)]
    [note] = [note for note in report.summary.notes if "Hermes" in note]
    assert all(figure in note for figure in ("5.79", "259 trials", "72 tasks have 1 to 5", "4.44"))
    board = leaderboard.rank(dataset="terminal-bench-extension-74").dropna(subset="accuracy")
    assert board.accuracy.tolist() == [pytest.approx(4.44, abs=0.005)]


@pytest.mark.slow
def test_terminal_benchs_table_gives_its_boards_figures(agents):
    leaderboard.import_results(agents / "terminal-bench-1.csv")
    board = leaderboard.rank().set_index(["model", "method"]).accuracy
    assert board[:2].to_dict() == pytest.approx({("claude-4.1-opus", "droid"): 58.75, ("ob1", "ob1"): 56.75})
    assert [board["claude-4-sonnet"].min(), board["claude-4-sonnet"].max()] == pytest.approx([12.75, 50.5])
