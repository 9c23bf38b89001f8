"""A verdict of the rules is right, or says that it is unsure."""

import csv
import json
from pathlib import Path

import pytest

from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.models.forms import in_format, rotations
from leaderboard.records import Question, Response, RunKey

FIXTURES = Path(__file__).parents[1] / "fixtures" / "grading"
CASES = [json.loads(line) for line in (FIXTURES / "answers.jsonl").read_text(encoding="utf-8").splitlines()]
ANIMALS = ["Bat", "Trout", "Otter", "Newt"]


def graded(question, gold, response, choices=None, **more):
    run = RunKey("b", "m", "mcq" if choices else "open")
    golds = gold if isinstance(gold, list) else [gold]
    return grade_by_rules(Response(run, "d", "1", question, choices, golds, response=response, **more))


def rows(name):
    with (FIXTURES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_faults_of_other_tools(case):
    verdict = graded(case["question"], case["gold"], case["response"], case.get("choices"))
    outcome = "correct" if verdict.correct else "wrong" if verdict.status == "scored" else verdict.status
    may_be_unsure = case["kind"].startswith("non_english") or "万" in case["response"]
    assert outcome == case["expected"] or (may_be_unsure and not verdict.sure), verdict.reason


def test_part_of_an_expression_is_not_the_answer():
    verdicts = [
        graded(row["question"], row["gold"], row["response"]) for row in rows("maths-wrong-answers.csv")
    ]
    assert [verdict.correct for verdict in verdicts] == [False] * 10


def test_a_reply_cut_off_while_it_wavers_is_truncated():
    [row] = rows("cut-off.csv")
    verdict = graded(row["question"], row["gold"], row["response"], usage={"finish_reason": "length"})
    assert verdict.status == "truncated"


@pytest.mark.parametrize(
    ("question", "gold", "reply", "correct", "sure"),
    [
        ("What killed him?", "myocardial infarction", "A heart attack.", False, False),
        ("What is the capital?", "Oslo", "The capital is Oslo.", True, True),
        ("What is the capital?", "Oslo", "It is Bergen. Oslo lies to its east. Both are ports.", True, False),
        ("What is the capital?", "Oslo", "Hovedstaden er ikke Oslo, og den er i vest.", True, False),
        ("What is the capital?", "Oslo", "It is not Oslo.", False, False),
        ("What is the capital?", "Oslo", "I don't know whether it is Oslo.", False, True),
        ("What is the capital?", "Oslo", "Let's see. Oslo is large. So it is Bergen.", False, False),
        ("What is the capital?", "Oslo", '{"reasoning": "Oslo is large", "answer": "Bergen"}', False, False),
        ("Who wrote it?", "Jane Austen", "Mary Shelley", False, False),
        ("When did it open?", "1951", "In 1962.", False, True),
        ("Is it a metal?", "yes", "No.", False, True),
    ],
)
def test_words(question, gold, reply, correct, sure):
    verdict = graded(question, gold, reply)
    assert (verdict.correct, verdict.sure) == (correct, sure), verdict.reason
    assert ("Unsure: " in verdict.reason) != sure


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("A, C", "A, C"),
        ("(A) and (C).", "A, C"),
        ("Answer: a, c", "A, C"),
        (r"So \boxed{AC}", "A, C"),
        ('{"reasoning": "B is a fish", "answer": ["A", "C"]}', "A, C"),
        ("The correct options are A and C. B and D are not mammals.", "A, C"),
        ("The answers are A) Bat and C) Otter, because a trout is a fish.", "A, C"),
        ("Answer:\nA. Bat\nC. Otter\n\nB is a fish.", "A, C"),
        ("The bat and the otter.", "A, C"),
        ("ANSWER: A\nC is a fish, I think.", "A"),
        ("Answer: A, B, C", "A, B, C"),
        ("I cannot tell whether A and C are.", None),
    ],
)
def test_several_options(reply, chosen):
    verdict = graded("Which are mammals?", "A,C", reply, ANIMALS)
    assert (verdict.extracted, verdict.correct) == (chosen, chosen == "A, C"), verdict.reason


def test_a_list_of_gold_options_is_alternatives_unless_the_question_asks_for_several():
    assert graded("Name a mammal.", ["A", "C"], "A", ANIMALS).correct
    assert not graded("Select all mammals.", ["A", "C"], "A", ANIMALS).correct
    assert graded("Select all fish.", "B", "Answer: B, D", ANIMALS).status == "scored"
    assert graded("Which current?", "AC", "B", ["DC", "AC", "None"]).correct


def test_a_prompt_may_ask_for_several_but_multiple_choice_does_not():
    several = [{"role": "user", "content": "Multiple answers may be correct. Which are mammals?"}]
    assert not graded("Which are mammals?", ["A", "C"], "A", ANIMALS, prompt=several).correct
    assert graded("Name a mammal.", ["A", "C"], "A", ANIMALS, prompt="A multiple choice question.").correct


def test_a_set_of_options_follows_them_when_they_rotate_or_are_left_out():
    question = Question("d", "1", "Which are mammals?", ANIMALS[:3], ["AC"])
    assert [rotated.gold for rotated in rotations(question)] == [["A, C"], ["A, B"], ["B, C"]]
    assert in_format([question], "open")[0].gold == ["Bat and Otter"]
