"""A verdict is sure only by a proof, so a new kind of data costs doubt. The cases are model-written."""

import csv
import json
from pathlib import Path

import pytest

import leaderboard
from leaderboard.grading.rules.classes import ClassLabels
from leaderboard.grading.rules.grader import answer_given, grade_by_rules
from leaderboard.records import Response, RunKey

FIXTURES = Path(__file__).parents[1] / "fixtures" / "grading"
OPEN, MCQ = RunKey("b", "m", "open"), RunKey("b", "m", "mcq")
PLANET = "Which planet is the largest?"


def graded(question, gold, reply, choices=None):
    return grade_by_rules(
        Response(MCQ if choices else OPEN, "d", "1", question, choices, [gold], response=reply)
    )


def imported(tmp_path, path, **options):
    db = tmp_path / "proofs.duckdb"
    leaderboard.import_results(path, db=db, **options)
    return leaderboard.sql("FROM results", db=db).set_index("question_id")


def lines(name):
    return [json.loads(line) for line in (FIXTURES / name).read_text(encoding="utf-8").splitlines()]


def rows(name):
    with (FIXTURES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_kinds_of_answer_are_graded_rightly_from_their_file(tmp_path):
    results = imported(tmp_path, FIXTURES / "kinds.jsonl", model="m", columns={"dataset": "kind"})
    expected = {case["id"]: case["expected"] == "correct" for case in lines("kinds.jsonl")}
    assert results.correct.to_dict() == expected
    assert results[results.dataset == "own_labels"].sure.all()


def test_science_answers_are_right_or_unsure():
    verdicts = {
        case["question_id"]: (case, graded(case["question"], case["gold"], case["response"]))
        for case in lines("science.jsonl")
    }
    missed = {
        name: verdict.sure
        for name, (case, verdict) in verdicts.items()
        if verdict.correct != case["right_verdict"]
    }
    assert missed == {"restated": False, "equation_and_value": False}


@pytest.mark.parametrize("case", rows("formulas.csv"), ids=lambda case: case["question"])
def test_formulas_keep_their_case_and_brackets(case):
    assert graded(case["question"], case["answer"], case["response"]).correct == (case["expected"] == "right")


@pytest.mark.parametrize("case", lines("option-fragments.jsonl"), ids=lambda case: case["question_id"])
def test_a_part_of_a_formula_is_no_option(case):
    assert graded(case["question"], case["gold"], case["response"], case["choices"]).extracted is None


def test_a_run_whose_prompts_show_no_options_is_open(tmp_path):
    results = imported(tmp_path, FIXTURES / "open-with-options.jsonl")
    assert results[["format", "correct"]].values.tolist() == [["open", True]] * 2


def test_no_hard_case_is_wrong_and_sure():
    verdicts = [(case, graded(case["question"], case["gold"], case["response"])) for case in rows("hard.csv")]
    assert [case for case, v in verdicts if v.sure and v.correct != (case["expected"] == "right")] == []


@pytest.mark.parametrize(
    ("question", "gold", "reply", "correct"),
    [
        (PLANET, "Jupiter", "It is **Jupiter**.", True),
        (
            PLANET,
            "Jupiter",
            "The largest planet is the gas giant Jupiter. It has many moons and a red spot.",
            True,
        ),
        ("How far is it?", "5 km", "5,000 metres", True),
        ("How far is it?", "5 km", "8 km", False),
        ("What is the energy?", "3.1*1e5 GeV", "310 TeV", True),
        ("What is the concentration?", "4.7x10^-5 M", "4.7 × 10⁻⁵ M", True),
        ("Mia has 9 pens at $2. How much does she pay?", "18", "9 * 2 = 18. So she pays $18.", True),
        ("Give 1/3 to two decimal places.", "0.33", "0.33", True),
        ("Expand.", "x^2+2x", r"\boxed{x^2+3x}", False),
        ("When did it open?", "4 July 1776", "It opened on July 4th, 1776.", True),
        ("Is it a metal?", "no", "No, it is a gas.", True),
    ],
)
def test_these_have_a_proof(question, gold, reply, correct):
    verdict = graded(question, gold, reply)
    assert (verdict.correct, verdict.sure) == (correct, True), verdict.reason


@pytest.mark.parametrize(
    ("reply", "choices", "sure"),
    [
        ("The answer is B. Iron", ["Tin", "Iron"], True),
        ("The answer is B. Tin", ["Tin", "Iron"], False),
        ("The answer is iron oxide.", ["Tin", "Iron"], False),
        ("B", ["O", "A", "B"], False),
        ("Option B", ["O", "A", "B"], True),
        ("Fe", ["Tin", "Iron"], False),
    ],
)
def test_a_choice_is_sure_only_where_the_reply_settles_on_it(reply, choices, sure):
    assert graded("Which one?", "A", reply, choices).sure == sure


def test_another_class_label_is_surely_wrong_on_import_and_when_graded_again(tmp_path):
    golds = ["positive", "negative", "very positive"] * 2
    replies = ["Negative.", "The answer is positive", "positive", "very positive", "bad", "Very Positive"]
    path = tmp_path / "moods.csv"
    path.write_text(
        "id,gold,response\n"
        + "".join(f"{n},{g},{r}\n" for n, (g, r) in enumerate(zip(golds, replies, strict=True)))
    )
    results = imported(tmp_path, path, model="m").sort_index()
    assert results.correct.tolist() == [False] * 5 + [True]
    assert results.sure.tolist() == [True] * 4 + [False, True]
    assert leaderboard.grade(db=tmp_path / "proofs.duckdb")[["added", "unsure"]].values.tolist() == [[0, 1]]


def test_the_answers_of_a_small_quiz_are_no_class_labels():
    quiz = [Response(OPEN, "d", gold, gold=[gold]) for gold in ("Oslo", "Rome", "Lima")]
    assert ClassLabels(quiz * 5).of("d") == []


def test_what_a_reply_answered_is_read_without_a_gold_answer():
    assert answer_given(Response(OPEN, "d", "1", response="Not Bergen. The answer is Oslo.")) == "Oslo"
    assert answer_given(Response(OPEN, "d", "1", response="**Oslo**, not Bergen.")) == "Oslo"
    assert answer_given(Response(MCQ, "d", "1", choices=["Tin", "Iron"], response="It is iron.")) == "B"


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("That would be Mexico City.", "Mexico City"),
        ("The capital of Mexico is **Mexico City**, not Cancún.", "Mexico City"),
        ("Mexico City is the capital of Mexico. It lies in a high valley.", "Mexico City"),
        ("I believe it's Mexico City.", "Mexico City"),
        ("Life Is Beautiful", "Life Is Beautiful"),
        ("It is not Cancún.", "not Cancún"),
        ("Cancún is not the capital.", "Cancún is not the capital"),
        ("Cancún is not.", "Cancún is not"),
        ("It is Cancún. But I may be wrong.", "It is Cancún. But I may be wrong"),
    ],
)
def test_a_statement_gives_the_answer_in_it(reply, answer):
    assert answer_given(Response(OPEN, "d", "1", "What is the capital of Mexico?", response=reply)) == answer


PARTY = "In an assignment of rights, what is the party who receives them called?"
RUGBY = "In rugby union, a team scores 3 tries, 2 conversions and 1 penalty. How many points?"


@pytest.mark.parametrize(
    ("question", "gold", "reply"),
    [
        (PARTY, "assignee", "The party receiving the rights is the assignor; the assignee gives them up."),
        (PARTY, "assignee", "The party receiving the rights is the assignor and the assignee gives them up."),
        (PLANET, "Jupiter", "The largest planet has rings. Jupiter is smaller."),
        (RUGBY, "22", "- Tries: 15\n- Kicks: 7\n\nThat's **22 points**. (In rugby league it would be 18.)"),
        (RUGBY, "22", "That's 22 points. In rugby league it would be 18."),
        (RUGBY, "18", "That's 22 points. (In league the answer is 18.)"),
        (RUGBY, "18", "That's **22**. In league the answer is 18."),
    ],
)
def test_a_later_clause_or_an_aside_proves_nothing(question, gold, reply):
    assert graded(question, gold, reply).sure is False


def test_a_choice_in_an_aside_is_unsure():
    assert graded("Which one?", "A", "Iron. (In older books the answer is A.)", ["Tin", "Iron"]).sure is False


def test_an_unscored_response_is_neither_sure_nor_unsure():
    verdict = graded("Which one?", "(ii)", "Iron", ["Tin", "Iron", "Lead"])
    assert (verdict.status, verdict.sure) == ("unjudged", None)


@pytest.mark.parametrize(
    ("gold", "reply", "words"),
    [
        ("-4", "He finished **4 over par**.", "the opposite sign"),
        ("$11,576.25", "$11,576.52", "cannot tell rounding from a mistake"),
        ("300 mg", "20 × 15 gives **0.3 g** per dose.", "The likeliest of the reply's values, “20 × 15”,"),
        ("100 Mb/s", "100 MB/s", "cannot convert one unit into the other"),
        ("Tt", "The genotype is **TT**.", "case or accents differ"),
        ("major third", "It is a **minor sixth**.", "The reply does not give “major third”"),
        ("Oslo", "Let me see. The answer is **Bergen** in Norway.", "“Bergen in Norway”"),
    ],
)
def test_a_reason_claims_no_more_than_the_rules_know(gold, reply, words):
    assert words in graded("What is it?", gold, reply).reason
