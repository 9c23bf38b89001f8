"""Sound data that looks faulty, faults in ordinary prose, and what the counts mean."""

from dataclasses import replace
from pathlib import Path

import exam
import made
import pytest

import leaderboard
from leaderboard.auditing.material import Evidence
from leaderboard.auditing.report import CHECKS
from leaderboard.records import Question, Verdict
from leaderboard.text.few_shot import dissect

BOARDS = Path(__file__).parents[1] / "fixtures" / "boards"


def found_by(check, **filters):
    with exam.only(check):
        found = leaderboard.audit(**filters)
    [status] = [row for row in found.attrs["checks"] if row["check"] == check]
    return found[found.check == check], status


def unanswerable(text, gold="7"):
    evidence = Evidence("file", [Question("set", "q", text, gold=[gold])])
    return [finding.severity for finding in CHECKS["unanswerable"].run(evidence).findings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Of 30 pupils, 12 sing and 11 row. At least how many do none of these things?", []),
        ("Three jars hold 21 beans in equal shares. How many are in each of these jars?", []),
        ("What is the least odd number above 5 which is not a square?", []),
        ("Which value can 7x/(x+1) NOT take?", []),
        (r"Let \begin{align*} x + 1 &= 8. \end{align*}Find x.", []),
        ("Which of these is a prime?", ["high"]),
        ("All of the following are even EXCEPT", ["high"]),
        ("A die can show every number EXCEPT:", ["medium"]),
        (r"Find the brightest pixel of the following image. $\begin{array}{ll} 1 & 7 \end{array}$", []),
        ("A ball (Fig. 3.2) rolls 14 m in 2 s. How fast is it?", ["medium"]),
        ("How fast is the ball in Fig. 3.2?", ["high"]),
        ("Find the work done. Give your answer in (a) joules and (b) ergs.", []),
        ("How fast is a ball that rolls 14 m in 2 s? (b) How far does the ball in part (a) roll in 1 s?", []),
        ("(b) How far does the ball in part (a) roll in 1 s?", ["high"]),
    ],
)
def test_what_only_looks_unanswerable_is_spared(text, expected):
    assert unanswerable(text) == expected


def lettered(model, golds):
    rows = made.run(model, [1] * len(golds), "mcq", choices=None)
    return [replace(row, gold=[gold], response=gold) for row, gold in zip(rows, golds, strict=True)]


def test_shuffled_letters_are_not_compared_but_one_changed_letter_is(db):
    made.store(db, lettered("a", "ABCDABCD"), lettered("b", "BBDACBAC"))
    found, status = found_by("suspect_gold")
    assert (len(found), status["status"]) == (0, "not checked")
    assert "order the options differently" in status["scope"]
    made.store(db, lettered("b", "ABCDABCA"), replace=True)
    assert found_by("suspect_gold")[0].question_id.tolist() == ["q7"]


def test_examples_on_one_line_are_recovered(db):
    leaderboard.import_results(BOARDS / "quiz-one-line-examples.jsonl")
    assert sorted(found_by("few_shot_leak")[0].question_id) == ["q1", "q2", "q3"]
    parts = dissect("Be brief. Q: One? A: 1 Q: Two? A: 2 Q: Three? A:", "Three?")
    assert parts.examples == [{"question": "One?", "answer": "1"}, {"question": "Two?", "answer": "2"}]
    assert dissect("Q: Pick. A: red B: blue\nQ: Three?", "Three?").examples == []


def test_a_models_own_failure_to_answer_is_no_high_finding(db):
    silent = made.run("silent", [1] * 9 + [0] * 11)
    for row in silent[-4:]:
        row.verdicts = [Verdict("source", False, "no_answer")]
    made.store(db, silent, made.run("whole", [1] * 12 + [0] * 8))
    assert found_by("coverage")[0].severity.tolist() == ["medium"]


def test_under_a_filter_the_counts_are_the_filters(db, page):
    rows = [
        replace(row, dataset="maths") if row.question_id in ("tree", "acid") else row for row in exam.faulty()
    ]
    made.store(db, rows, [replace(row, run=row.run._replace(model="twin")) for row in rows])
    assert "1 of 2 questions" in page("audit", dataset="maths").text
    assert sum(row["questions"] for row in leaderboard.audit(dataset="maths").attrs["overlap"]) == 2
    assert set(found_by("few_shot_leak")[0].runs) == {2}
    assert set(found_by("few_shot_leak", model="twin")[0].runs) == {1}


@pytest.mark.parametrize(("subject", "expected"), [("Loire", "low"), ("Marnne", "medium")])
def test_another_subject_with_the_same_short_answer_is_no_duplicate(subject, expected):
    texts = [f"Through which country does the river {name} flow?" for name in ("Marne", subject)]
    file = [Question("set", text, text, gold=["France"]) for text in texts]
    assert [each.severity for each in CHECKS["duplicate"].run(Evidence("file", file)).findings] == [expected]


def test_another_pronoun_makes_a_minimal_pair():
    texts = [
        f"The pilot thanked the mechanic, as {who} had mended it. Who mended it?" for who in ("he", "they")
    ]
    file = [Question("set", text, text, gold=["the mechanic"]) for text in texts]
    assert [each.severity for each in CHECKS["duplicate"].run(Evidence("file", file)).findings] == ["low"]


def severities(check, texts, golds):
    file = [Question("set", text, text, gold=[gold]) for text, gold in zip(texts, golds, strict=True)]
    return {each.severity for each in CHECKS[check].run(Evidence("file", file)).findings}


def test_another_formula_with_the_same_value_is_no_duplicate():
    sums = ["11 + 250 + 37 + 402 + 96 - 8", "11 + 250 + 37 + 403 + 96 - 9", "7 * 6", "81 / 9"]
    texts = [f"Work out the value of this expression: {each}" for each in sums]
    assert severities("duplicate", texts, ["788", "788", "42", "9"]) == {"low"}


@pytest.mark.parametrize(("word", "expected"), [("second", "low"), ("known", "medium")])
def test_an_ordinal_may_change_the_answer(word, expected):
    texts = [f"Which is the {each}highest mountain on the continent of Africa?" for each in ("", f"{word} ")]
    assert severities("duplicate", texts, ["Kilimanjaro", "Mount Kenya"]) == {expected}


@pytest.mark.parametrize(
    ("question", "found"), [("What are the primary colours?", 0), ("Name a primary colour.", 1)]
)
def test_one_item_of_a_list_may_rightly_be_marked_wrong(db, question, found):
    [row] = made.run("a", [0])
    made.store(db, [replace(row, question=question, choices=None, gold=["red", "blue"], response="red")])
    assert len(found_by("judge_error")[0]) == found
