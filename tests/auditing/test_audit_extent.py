"""A check passes only on what it examined."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import exam
import made
import pytest

import leaderboard
from leaderboard.actions.audit.evidence import stored_evidence
from leaderboard.auditing.findings import Check, Result
from leaderboard.auditing.material import Evidence
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.records import Question, Run, Verdict
from leaderboard.store.database import Database
from leaderboard.view import View

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "audit"
CALL = {"type": "tool_call", "id": "", "name": "look_up", "arguments": {}}
ACTING = {"transcript": [{"role": "assistant", "parts": [CALL]}]}
TAKEN_AWAY = {
    "nothing": {},
    "prompts": {"prompt": None},
    "questions": {"question": None},
    "gold answers": {"gold": []},
    "replies": {"response": None},
    "verdicts": {"verdicts": [Verdict("source", None, "unjudged")]},
    "judges": {"verdicts": [Verdict("source", True)]},
    "other graders": {"verdicts": [Verdict("rules", True)]},
    "ranks": {"ranked": False},
    "nothing of an agent": ACTING,
    "an agent's verdicts": ACTING | {"verdicts": [Verdict("source", None, "unjudged")]},
    "tools": {"transcript": [{"role": "assistant", "parts": [{"type": "text", "text": "Done."}]}]},
}
NEEDS = {
    "few_shot_leak": ["prompts", "questions"],
    "duplicate": ["questions"],
    "unanswerable": ["questions"],
    "suspect_gold": ["gold answers", "replies", "verdicts"],
    "retry_until_correct": ["verdicts", "attempts"],
    "self_grading": ["judges", "verdicts"],
    "prompt_fault": ["prompts", "questions"],
    "judge_error": ["replies", "gold answers", "verdicts", "other graders"],
    "coverage": ["ranks"],
    "idle_pass": ["prompts", "tools", "an agent's verdicts"],
}


def sitting(benchmark, model, **changes):
    """A sound run, on which every check can be made."""
    key = exam.KEY._replace(benchmark=benchmark, model=model)
    rows = [row if row.verdicts[0].correct else replace(row, response=model * 2) for row in exam.clean()]
    return [replace(row, run=key, **changes) for row in rows]


@pytest.fixture(scope="module")
def lacking(tmp_path_factory):
    """Gives the evidence of a benchmark. There is one for each kind of data that is taken away, and some others."""
    db, models = Database(tmp_path_factory.mktemp("extent") / "results.duckdb"), ("a1", "b1", "c1", "d1")
    runs = [sitting(name, model, **changes) for name, changes in TAKEN_AWAY.items() for model in models]
    runs += [[row for row in sitting("attempts", model) if not row.attempt] for model in models]
    leaky = exam.answered(
        "tree", *exam.QUESTIONS["tree"], examples=[], key=exam.KEY._replace(benchmark="part")
    )
    runs += [
        sitting("part", "whole"),
        [replace(row, prompt=None) if row.question_id == "acid" else row for row in sitting("part", "most")],
        sitting("part", "none", prompt=None),
        [replace(leaky, dataset="mocks", prompt="Question: {question}")],
    ]
    instructed = {"prompt": f"{exam.SYSTEM * 2}\nWhat is item 0 of main?", "benchmark": "shots"}
    runs += [
        made.run("bare", [1], benchmark="shots", prompt="Q: What is item 0 of main?"),
        made.run("unknown", [1], **instructed),
        recorded := made.run("recorded", [1], **instructed),
        [Run(recorded[0].run, settings={"shots": 0})],
    ]
    made.store(db, *runs)
    return cache(lambda benchmark: stored_evidence(db, View(benchmark)))


def row_of(check, evidence, **filters):
    report = Report("", {check: CHECKS[check].run(evidence)}, evidence.runs, evidence.dataset_of)
    view = View(**filters)
    return report.checks(report.findings(view), view).iloc[0]


@pytest.mark.parametrize("check", CHECKS)
def test_no_check_passes_without_the_data_that_it_needs(lacking, check):
    whole = row_of(check, lacking("nothing of an agent" if check == "idle_pass" else "nothing"))
    assert (whole.status, whole.examined) == ("passed", whole.total)
    for data in NEEDS[check]:
        row = row_of(check, lacking(data))
        assert (data, row.status, row.examined) == (data, "not checked", 0)


def test_a_check_that_counts_nothing_does_not_pass(monkeypatch):
    monkeypatch.setitem(CHECKS, "idle", Check(lambda evidence: Result(), "Idle", "", "run"))
    row = row_of("idle", Evidence("file"))
    assert (row.status, row.scope) == ("not checked", "There are no runs to examine.")


def test_a_view_counts_only_what_it_shows(lacking):
    evidence = lacking("part")

    def shown(**filters):
        return row_of("prompt_fault", evidence, **filters)[["status", "examined", "total"]].tolist()

    assert shown() == ["findings", 39, 61]
    assert shown(datasets=("finals",)) == ["partly checked", 38, 60]
    assert shown(models=("whole",)) == ["passed", 20, 20]
    assert shown(models=("most",)) == ["partly checked", 18, 20]
    assert shown(models=("none",)) == ["not checked", 0, 20]
    assert shown(models=("whole",), datasets=("mocks",)) == ["not checked", 0, 0]


def test_a_prompt_has_no_examples_if_there_is_no_room_for_one_or_its_run_says_so(lacking):
    evidence = lacking("shots")
    totals = [
        row_of("few_shot_leak", evidence, models=(name,)).total for name in ("bare", "recorded", "unknown")
    ]
    assert totals == [0, 0, 1]


def test_questions_in_another_script_are_not_examined_by_english_rules():
    file = [Question("set", text, text) for text in ("Name the capital of Perú.", "Назовите столицу Перу.")]
    row = row_of("unanswerable", Evidence("file", file))
    assert (row.status, row.scope) == (
        "partly checked",
        "Examined 1 of 2 questions. It needs their texts, in English, and cannot judge an agent's task.",
    )


def test_a_tile_shows_the_counts_of_the_view(db, page):
    leaderboard.import_results(CASES / "unread-examples.jsonl")
    assert "Few-shot leaksPartly checkedExamined 30 of 150 prompts." in page("audit").text
    assert "Few-shot leaks✓ PassedExamined 30 of 30 prompts." in page("audit", model="atlas").text
    assert "Few-shot leaksNot checkedExamined 0 of 30 prompts." in page("audit", model="boreas").text
