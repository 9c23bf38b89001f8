"""`leaderboard grade`, from stored responses to the board."""

import random
import re
import subprocess
import sys
import threading
from collections import Counter

import made
import pytest
from scripted_server import ScriptedServer, completion, failure

import leaderboard
from leaderboard.actions.import_results.job import ingest
from leaderboard.records import Response, RunKey, Verdict
from leaderboard.store import reads

RIGHT, WRONG = "The same city.\nGRADE: Correct", "Another city.\nGRADE: Incorrect"


def answers(replies, model="m", dataset="capitals", source=None):
    run = RunKey("geo", model, "open", "zero-shot")
    responses = [
        Response(run, dataset, f"q{i}", f"What is capital number {i}?", gold=["Oslo"], response=reply)
        for i, reply in enumerate(replies)
    ]
    for response in responses if source is not None else ():
        response.verdicts = [Verdict("source", source)]
    return responses


@made.built_once
def store(db, *arguments, **keywords):
    ingest(db, answers(*arguments, **keywords), "test")


def fair(call):
    graded = re.search(r"<response>(.*)</response>", call.prompt, re.DOTALL)[1]
    return RIGHT if "Oslo" in graded or "Christiania" in graded else WRONG


def verdicts(db, grader):
    found = (
        v for run_id in reads.runs(db).run_id for r in reads.iter_responses(db, run_id) for v in r.verdicts
    )
    return [verdict for verdict in found if verdict.grader == grader]


def board(cli, *flags):
    [row] = cli("rank", "--json", *flags).json
    return row["grader"], pytest.approx(row["accuracy"]), row["unscored"]


def test_regrading_leaves_the_board_alone_until_primary_is_asked_for(db, cli):
    store(db, ["Oslo", "It is oslo.", "Bergen", "Not Oslo."], source=True)
    [row] = cli("grade", "--grader", "rules", "--json").json
    assert [row[name] for name in ("added", "correct", "wrong", "differ", "primary")] == [4, 2, 2, 2, False]
    assert board(cli) == ("source", 100, 0)
    assert board(cli, "--grader", "rules") == ("rules", 50, 0)

    [row] = cli("grade", "--grader", "rules", "--primary", "--json").json
    assert (row["added"], row["primary"]) == (0, True)
    assert board(cli) == ("rules", 50, 0)

    assert cli("grade", "--grader", "source", "--primary").status == 0
    assert board(cli) == ("source", 100, 0)


def test_grading_twice_writes_nothing(db):
    store(db, ["Oslo", "Bergen", "", None], source=True)
    with ScriptedServer(fair) as server:
        for arguments in ({"grader": "rules"}, {"judge": "j", "base_url": server.url}):
            assert leaderboard.grade(**arguments).added.tolist() == [4]
            revision = db.revision()
            assert leaderboard.grade(**arguments).added.tolist() == [0]
            assert db.revision() == revision
    assert len(server.calls) == 2


def test_a_judge_is_stored_with_its_model_exact_prompt_and_raw_reply(db, cli):
    store(db, ["Christiania"])
    with ScriptedServer(fair) as server:
        assert cli("grade", "--judge", "j", "--base-url", server.url, "--primary").status == 0
    [verdict] = verdicts(db, "judge:j")
    assert (verdict.judge_model, verdict.prompt, verdict.reply) == ("j", server.calls[0].prompt, RIGHT)
    assert (verdict.correct, verdict.reason) == (True, "The same city.")
    assert board(cli) == ("judge:j", 100, 0)
    assert not list(db.path.parent.glob("*.journal/*"))


def test_identical_work_is_judged_once_within_a_job_and_across_jobs(db):
    ingest(db, answers(["Oslo", "Bergen"], "a") + answers(["Oslo", "Bergen"], "b"), "test")
    with ScriptedServer(fair) as server:
        leaderboard.grade(judge="j", base_url=server.url)
        assert len(server.calls) == 2
        store(db, ["Oslo", "Lund"], model="c")
        graded = leaderboard.grade(judge="j", base_url=server.url)
    assert len(server.calls) == 3
    assert graded.added.tolist() == [0, 0, 2]


@pytest.mark.parametrize(
    "fault", [failure(503), "I cannot tell.", completion("The response", "length"), completion(None)]
)
def test_a_failed_call_is_unjudged_and_is_tried_again(db, cli, fault):
    store(db, ["Oslo", "Oslo!", "In Oslo", "Bergen", "Lund"])
    with ScriptedServer(lambda call: fault if "Lund" in call.prompt else fair(call)) as server:
        command = ("grade", "--judge", "j", "--base-url", server.url, "--retries", 0, "--primary")
        assert "left 1 unjudged" in cli(*command).out
        assert board(cli) == ("judge:j", 75, 1)
        server.script, before = fair, len(server.calls)
        cli(*command)
    assert len(server.calls) == before + 1
    assert board(cli) == ("judge:j", 60, 0)


def test_a_judge_that_scored_nothing_does_not_become_primary(db, cli):
    store(db, ["Oslo"])
    with ScriptedServer(["Hm."]) as server:
        assert "rules stays" in cli("grade", "--judge", "j", "--base-url", server.url, "--primary").out
    assert board(cli) == ("rules", 100, 0)


def test_several_judges_grade_one_run_and_multiple_choice_too(db, cli):
    run = RunKey("geo", "m", "mcq")
    ingest(db, [Response(run, "d", "1", "Capital of Norway?", ["Lund", "Oslo"], ["B"], response="b")], "test")
    with ScriptedServer(lambda call: RIGHT if call.body["model"] == "kind" else WRONG) as server:
        rows = cli("grade", "--judge", "kind", "--judge", "harsh", "--base-url", server.url, "--json").json
    assert [(row["grader"], row["correct"]) for row in rows] == [("judge:kind", 1), ("judge:harsh", 0)]
    assert "A. Lund\nB. Oslo" in server.calls[0].prompt
    assert "<gold>\nB. Oslo\n" in server.calls[0].prompt


def test_a_users_prompt_makes_a_grader_of_its_own(db, cli, tmp_path):
    store(db, ["Oslo"])
    (tmp_path / "strict.txt").write_text('{question} | {gold} | {response}\nReply as {"verdict": ...}')
    with ScriptedServer(['{"verdict": "incorrect", "reason": "No full stop."}']) as server:
        cli("grade", "--judge", "j", "--base-url", server.url, "--prompt", tmp_path / "strict.txt")
    assert server.calls[0].prompt == 'What is capital number 0? | Oslo | Oslo\nReply as {"verdict": ...}'
    assert [(v.correct, v.reason) for v in verdicts(db, "judge:j+strict")] == [(False, "No full stop.")]


def test_a_primary_judge_that_changes_its_mind_says_so_and_keeps_both_verdicts(db, cli):
    store(db, ["Oslo"])
    with ScriptedServer([RIGHT, WRONG]) as server:
        cli("grade", "--grader", "judge:mine", "--judge", "a", "--base-url", server.url, "--primary")
        outcome = cli("grade", "--grader", "judge:mine", "--judge", "b", "--base-url", server.url)
    assert "the board changed" in outcome.out
    assert [(v.judge_model, v.correct) for v in verdicts(db, "judge:mine")] == [("a", True), ("b", False)]


def test_filters_choose_what_is_graded(db):
    replies = {"north": ["Oslo"], "south": ["Oslo", "Lund"]}
    made.store(db, *(answers(replies[name], model, name, source=True) for model in "ab" for name in replies))
    assert leaderboard.grade(model="b", dataset="south")[["model", "added"]].to_numpy().tolist() == [["b", 2]]
    assert len(verdicts(db, "rules")) == 2


def test_a_dry_run_counts_calls_and_makes_none(db, cli):
    store(db, ["Oslo", "Bergen", ""])
    revision = db.revision()
    with ScriptedServer(fair) as server:
        outcome = cli("grade", "--judge", "j", "--base-url", server.url, "--dry-run", "--primary")
    assert "would be asked 2 times" in outcome.out
    assert "What is capital number 0?" in outcome.out
    assert (server.calls, db.revision()) == ([], revision)


def test_a_named_journal_is_kept_and_serves_another_database(db, tmp_path):
    other = type(db)(tmp_path / "other.duckdb")
    with ScriptedServer(fair) as server:
        for each in db, other:
            store(each, ["Oslo", "Bergen"])
            graded = leaderboard.grade(
                db=each.path, judge="j", base_url=server.url, journal=tmp_path / "j.jsonl"
            )
            assert (graded.correct[0], graded.wrong[0]) == (1, 1)
    assert len(server.calls) == 2


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ("--grader rule", "choose from: exact, python:FILE, rules"),
        ("--grader judge", "--judge MODEL"),
        ("--grader judge:x --primary", "--judge MODEL"),
        ("--grader source", "--primary"),
        ("--grader review --primary", "reviews already count"),
        ("--primary", "which grader"),
        ("--local", "--judge MODEL"),
        ("--grader judge:x --local", "--judge MODEL"),
        ("--grader rules --judge j", "judge:strict"),
        ("--judge a --judge b --primary", "single --judge"),
        ("--grader rules --primary --dataset capitals", "without --dataset"),
        ("--judge j --prompt missing.txt", "missing.txt: cannot read"),
        ("--judge j --max-tokens 0", "1 or more"),
        ("--model nobody", "choose from: m"),
    ],
)
def test_a_mistake_is_one_line_with_its_cure(shared, cli, arguments, cure):
    shared(store, ["Oslo"], source=True)
    outcome = cli("grade", *arguments.split())
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cure in outcome.err


def test_an_exhausted_quota_stops_the_job_and_the_same_command_resumes(db, cli):
    store(db, [f"Oslo {i}" for i in range(6)])
    quota = failure(429, "You exceeded your current quota.", code="insufficient_quota")
    with ScriptedServer(lambda call: quota if call.number == 4 else fair(call)) as server:
        command = ("grade", "--judge", "j", "--base-url", server.url, "--concurrency", 1)
        assert cli(*command).status == 2
        assert cli(*command, "--json").json[0]["correct"] == 6
    assert len(server.calls) == 7


# Small batches, so that the kills also fall during writes to the database.
_SMALL_BATCHES = """
import sys
from leaderboard.actions import grade as regrading
regrading.AskedJudge.batch_size = 20
regrading.grade(judge="j", base_url=sys.argv[1], concurrency=4, primary=True)
"""


@pytest.mark.slow
def test_after_kill_9_at_random_moments_only_the_calls_in_flight_repeat(db, cli):
    store(db, [f"{'Oslo' if i % 4 else 'Lund'}, I say ({i})" for i in range(120)])
    chance, reached, kills = random.Random(7), threading.Event(), 3

    def script(call):
        if call.number >= fatal:
            reached.set()
        return fair(call)

    with ScriptedServer(script, latency=0.01) as server:
        for kill in range(kills):
            fatal = len(server.calls) + (19 if kill == 0 else chance.randrange(5, 25))
            reached.clear()
            process = subprocess.Popen([sys.executable, "-c", _SMALL_BATCHES, server.url])
            try:
                assert reached.wait(120)
                threading.Event().wait(chance.uniform(0, 0.05))
            finally:
                process.kill()
                process.wait()
            assert board(cli)[0] == "rules"
        leaderboard.grade(judge="j", base_url=server.url, primary=True)
    asked = Counter(call.prompt for call in server.calls)
    assert len(asked) == 120
    assert asked.total() <= 120 + kills * 4
    assert len(verdicts(db, "judge:j")) == 120
    assert board(cli) == ("judge:j", 75, 0)


def test_only_unsure_asks_about_those_alone_and_grades_everything(db, cli):
    store(db, ["Oslo", "It is Oslo.", "I cannot answer.", "Christiania", "Bergen", ""])
    with ScriptedServer(fair) as server:
        flags = ("--judge", "j", "--base-url", server.url)
        [row] = cli("grade", *flags, "--only-unsure", "--primary", "--json").json
        assert len(server.calls) == 2
        assert [row[name] for name in ("correct", "wrong", "unscored", "unsure", "differ")] == [3, 3, 0, 0, 1]
        assert board(cli) == ("judge:j+unsure", 50, 0)
        assert [v.judge_model for v in verdicts(db, "judge:j+unsure")] == [None, None, None, "j", "j", None]
        assert cli("grade", *flags).status == 0
    assert len(server.calls) == 5  # the whole judge reuses those two replies


def test_only_unsure_needs_a_judge(db, cli):
    store(db, ["Oslo"])
    assert "--judge MODEL" in cli("grade", "--only-unsure").err
