"""The audit as a user meets it: the command, the function, the flags and the page."""

import csv
import json
import subprocess
import sys
import threading
from dataclasses import replace

import exam
import made
import pandas as pd
import pytest
from scripted_server import ScriptedServer, failure

import leaderboard
from leaderboard.actions.audit.background import flags, job_for
from leaderboard.actions.scope import scope_of
from leaderboard.analysis import board
from leaderboard.auditing import findings, report
from leaderboard.errors import LeaderboardError
from leaderboard.records import Verdict
from leaderboard.view import View

MIT_FAULTS = {
    ("few_shot_leak", "high", "tree"),
    ("few_shot_leak", "high", "spring"),
    ("few_shot_leak", "high", "cart"),
    ("prompt_fault", "high", "limit"),
    ("duplicate", "medium", "dice-again"),
    ("unanswerable", "high", "lens"),
    ("unanswerable", "high", "cell"),
    ("unanswerable", "medium", "bits"),
    ("retry_until_correct", "high", None),
    ("self_grading", "high", None),
}


def kinds(rows):
    return {(row["check"], row["severity"], row["question_id"]) for row in rows}


def wide_file(path, leak=False):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["Question", "Solution", "Few shot question 1", "Few shot solution 1"])
        for name, (question, gold) in exam.QUESTIONS.items():
            example = (question, gold) if leak and name == "tree" else exam.EXAMPLES[0].values()
            rows.writerow([question, gold, *example])
    return path


def test_each_fault_of_the_mit_study_is_found(db, cli):
    made.store_once(db, exam.faulty())
    rows = cli("audit", "--json").json
    assert kinds(rows) == MIT_FAULTS
    assert len(rows) == len(MIT_FAULTS)
    leak = next(row for row in rows if row["question_id"] == "tree")
    assert (leak["benchmark"], leak["dataset"], leak["model"]) == ("exam", "finals", "gpt-4-0613")
    assert leak["match"] == exam.QUESTIONS["tree"][0]
    assert cli("audit", "--fail-on", "high").status == 1


def test_the_clean_twin_has_no_finding(db):
    made.store(db, exam.clean())
    found = leaderboard.audit()
    assert found.empty
    unchecked = [row["check"] for row in found.attrs["checks"] if row["status"] != "passed"]
    assert unchecked == ["suspect_gold"]  # one open run; with no agent, idle passes do not apply


@exam.only("few_shot_leak", "retry_until_correct")
def test_leaks_and_retries_come_with_their_figures(db):
    made.store_once(db, exam.faulty())
    tables = leaderboard.audit().attrs
    [accuracy], [attempts] = tables["accuracy"], tables["attempts"]
    assert (accuracy["leaked"], accuracy["leaked_questions"]) == (100, 3)
    assert (accuracy["clean"], accuracy["clean_questions"]) == (pytest.approx(400 / 7), 7)
    assert (attempts["first_attempt"], attempts["any_attempt"]) == pytest.approx((800 / 11, 1000 / 11))
    assert sum(row["questions"] for row in tables["overlap"]) == 10
    assert tables["overlap"][-1] == {"overlap": 0.95, "questions": 1}


def test_a_question_file_with_wide_columns(tmp_path, cli, db):
    leaky = wide_file(tmp_path / "leaky.csv", leak=True)
    [row] = cli("audit", leaky, "--json").json
    assert (row["check"], row["severity"], row["benchmark"], row["model"]) == (
        "few_shot_leak",
        "high",
        "leaky",
        None,
    )
    failed = cli("audit", leaky, "--fail-on", "high", "--json")
    assert (failed.status, len(json.loads(failed.out))) == (1, 1)
    assert cli("audit", wide_file(tmp_path / "sound.csv"), "--fail-on", "low").status == 0
    assert not db.path.exists()


def test_a_check_without_data_says_so(tmp_path, cli):
    path = wide_file(tmp_path / "sound.csv")
    printed = cli("audit", path).out
    assert "not checked" in next(line for line in printed.splitlines() if line.startswith("judge_error"))
    assert "Contamination of training data is not checked" in printed
    quiet = cli("audit", path, "--json")
    assert quiet.json == []
    assert "judge_error: not checked" in quiet.err


def test_fail_on_is_a_threshold(tmp_path, cli):
    path = tmp_path / "twice.csv"
    path.write_text("question,answer\nWho wrote Emma?,Austen\nWho wrote Emma?,Austen\n", encoding="utf-8")
    assert [cli("audit", path, "--fail-on", level).status for level in ("high", "medium", "low")] == [0, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["absent.csv"], "no such file"),
        (["FILE", "--model", "m"], "--ask"),
        (["FILE", "--dataset", "other"], "choose from: sound"),
        (["FILE", "--local"], "--ask"),
        (["--map", "gold=key"], "give the file"),
        ([], "no results yet"),
    ],
)
def test_mistakes_get_one_line(tmp_path, cli, arguments, cure):
    path = wide_file(tmp_path / "sound.csv")
    outcome = cli("audit", *(path if each == "FILE" else each for each in arguments))
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cure in outcome.err


def test_filters_keep_the_faults_of_questions_and_of_the_chosen_runs(db):
    other = [
        replace(each, run=each.run._replace(model="llama-3"))
        for each in exam.faulty()
        if each.question_id == "dice"
    ]
    made.store(db, exam.faulty(), other)
    assert set(leaderboard.audit(model="llama-3").check) == {"duplicate", "unanswerable"}
    made.store(db, made.run("m", [1], benchmark="second"))
    with pytest.raises(LeaderboardError, match="several benchmarks"):
        leaderboard.audit()


@exam.only("unanswerable")
def test_a_model_gives_a_second_opinion_once(tmp_path, cli):
    def opinion(call):
        if "dice" in call.prompt:
            return "The dice are not described.\n**UNANSWERABLE**"
        return (
            failure(400)
            if "lens" in call.prompt
            else "Hmm."
            if "binary" in call.prompt
            else "Fine.\nANSWERABLE"
        )

    path = wide_file(tmp_path / "sound.csv")
    with ScriptedServer(opinion) as server:
        outcome = cli("audit", path, "--json", "--ask", "reader", "--base-url", server.url)
        asked = len(server.calls)
        assert cli("audit", path, "--json", "--ask", "reader", "--base-url", server.url).out == outcome.out
    [row] = outcome.json
    assert (row["check"], row["severity"]) == ("unanswerable", "medium")
    assert "The dice are not described." in row["detail"]
    assert "unanswerable: findings. Examined 8 of 10 questions." in outcome.err
    assert all("lens" in call.prompt for call in server.calls[asked:])


def test_flags_mark_runs_and_leave_questions_out(db):
    made.store_once(db, exam.faulty())
    found = flags(db, "exam")
    [phrases] = found.runs.values()
    assert phrases == ["3 leaked questions", "retried until correct", "judged by itself", "1 faulty prompt"]
    [row] = board.rank(scope_of(db, View(unflagged=True))).itertuples()
    assert (row.questions, row.accuracy) == (3, pytest.approx(100 / 3))  # acid, sort and the first dice
    assert flags(db, "exam", wait=False) is found
    made.store(db, exam.clean(), replace=True)
    assert flags(db, "exam").questions == frozenset()


@exam.only("judge_error")
def test_flags_follow_the_grader(db):
    [response] = made.run("m", [0])
    verdicts = [Verdict("source", False), Verdict("kind", True)]
    made.store(db, [replace(response, response="Oslo", gold=["Oslo"], choices=None, verdicts=verdicts)])
    assert list(flags(db, "bench").runs.values()) == [["1 doubtful verdict"]]
    assert flags(db, "bench", "kind").runs == {}


def test_a_new_check_brings_its_own_table(db, cli, page, monkeypatch):
    made.store_once(db, made.run("m", [1, 0]))
    table = findings.Table("sizes", "Sizes of the runs", "", [findings.Field("size", "Size")])

    def check(evidence):
        return findings.Result(tables={"sizes": pd.DataFrame({"size": [4321]})})

    monkeypatch.setitem(report.CHECKS, "sizing", findings.Check(check, "Sizing", "", "run", [table]))
    assert leaderboard.audit().attrs["sizes"] == [{"size": 4321}]
    assert "Sizes of the runs" in cli("audit").out
    assert page("audit").tables["sizes"][1] == ["4,321"]


def test_flags_never_block_without_wait(db, monkeypatch):
    made.store_once(db, made.run("m", [1, 0]))
    release = threading.Event()

    def slow(evidence):
        release.wait(60)
        return findings.Result()

    monkeypatch.setattr("leaderboard.auditing.report.CHECKS", {"coverage": findings.Check(slow, "", "", "")})
    assert flags(db, "bench", wait=False) is None
    release.set()
    job_for(db, "bench").join()
    assert flags(db, "bench", wait=False).runs == {}


@pytest.mark.slow
def test_a_running_audit_stops_when_the_program_ends(db):
    made.store_once(db, made.run("m", [1, 0]))
    program = """if True:
        import itertools, sys
        from leaderboard.actions import Database
        from leaderboard.actions.audit.background import job_for
        from leaderboard.auditing import findings, report
        endless = lambda evidence: max(evidence.ticking(itertools.count()))
        report.CHECKS["few_shot_leak"] = findings.Check(endless, "", "", "")
        job = job_for(Database(sys.argv[1]), "bench")
        job.join(0.5)
        assert job.is_alive()
    """
    ended = subprocess.run([sys.executable, "-c", program, db.path], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_findings_beyond_the_limit_are_counted_and_flagged(db, monkeypatch):
    monkeypatch.setattr(findings, "MOST_LISTED", 1)
    made.store_once(db, exam.faulty())
    [leaks] = [row for row in leaderboard.audit().attrs["checks"] if row["check"] == "few_shot_leak"]
    assert "Another 2 findings could not be listed" in leaks["scope"]
    assert len(flags(db, "exam").questions) == 8


def test_the_page_leads_from_a_check_to_the_evidence(db, page):
    made.store_once(db, exam.faulty())
    view = page("audit")
    assert "10 findings (8 high, 2 medium) from 8 checks; 1 could not run" in view.text
    assert "flag 8 of 11 questions" in view.text
    assert "Contamination of training data is not checked" in view.text
    assert view.tables["attempts"][1][1:4] == ["3", "72.7", "90.9"]

    leaks = view.follow("Few-shot leaks")
    assert len(leaks.tables["findings"]) == 1 + 3
    assert "mark" in leaks.tags
    assert leaks.tables["accuracy"][1][1:] == ["100.0 3 questions", "57.1 7 questions"]
    assert "It is 40." in leaks.follow("Question tree in finals").text
    assert "could not run, which is not a pass" in view.follow("Suspect gold").text
    assert len(view.choose("severity", "medium").tables["findings"]) == 1 + 2
