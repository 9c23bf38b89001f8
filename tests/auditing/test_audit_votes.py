"""Wrong gold answers, found by a vote on what the replies answered."""

from dataclasses import replace
from pathlib import Path

import made
import pytest

import leaderboard
from leaderboard.actions.audit.evidence import stored_evidence
from leaderboard.auditing.checks import suspect_gold
from leaderboard.records import Verdict
from leaderboard.view import View

FIXTURES = Path(__file__).parents[1] / "fixtures"
CASES = FIXTURES / "cases" / "audit"
QUIZ = FIXTURES / "boards" / "quiz-in-sentences.jsonl"
TURKEY = "strong models answer “Ankara”; the gold is “Istanbul”."
WRONG_GOLDS = {
    "styles.csv": ("medium", f"5 of 5 {TURKEY}"),
    "one-differs.csv": ("medium", f"5 of 5 {TURKEY}"),
    "reasoning.csv": ("medium", f"5 of 5 {TURKEY}"),
    "open-bold.jsonl": ("medium", f"5 of 5 {TURKEY}"),
    "open-contrast.jsonl": ("medium", f"5 of 5 {TURKEY}"),
    "five-of-six.csv": ("low", f"5 of 6 {TURKEY}"),
    QUIZ.name: ("medium", "5 of 5 strong models answer “Canberra”; the gold is “Sydney”."),
}
UNCHECKABLE = ["verdicts-only.csv", "no-gold.jsonl"]


def import_cases(db):
    """Each file becomes a benchmark."""
    paths = [QUIZ if name == QUIZ.name else CASES / name for name in (*WRONG_GOLDS, *UNCHECKABLE)]
    leaderboard.import_results(paths, columns={"benchmark": "-"}, db=db.path)


def checked(db, name):
    return suspect_gold.check(stored_evidence(db, View(Path(name).stem)))


@pytest.mark.parametrize("name", WRONG_GOLDS)
def test_a_wrong_gold_is_found_however_the_replies_are_worded(shared, name):
    found = checked(shared(import_cases), name).findings
    assert [(each.severity, each.detail) for each in found] == [WRONG_GOLDS[name]]


@pytest.mark.parametrize("name", UNCHECKABLE)
def test_verdicts_alone_do_not_check_a_gold_answer(shared, name):
    result = checked(shared(import_cases), name)
    assert (result.findings, result.extent.status) == ([], "not checked")


def test_open_answers_agree_only_if_they_state_the_same(db):
    agree = {
        ("Lima", "The item is Lima.", "I think it is Lima, in Peru."): "Lima",
        ("That would be Lima.", "It's Lima. It lies on the coast.", "Lima is the item."): "Lima",
        ("0.5", "It is 1/2.", r"So we get \boxed{0.5}"): "0.5",
        ("Lima", "It is not Lima.", "The item is Lima."): None,
        ("Lima", "It is Lima or Quito.", "The item is Lima."): None,
        ("Lima", "It is north of Lima.", "The item is Lima."): None,
        ("x", "x + 1", "x + 2"): None,
        ("I don't know.",) * 3: None,
        ("It is right, of course.",) * 3: None,  # the gold answer, so the verdicts are at fault
    }
    runs = [made.run(f"m{n}", [0] * len(agree) + [1] * 30) for n in range(3)]
    for number, replies in enumerate(agree):
        for run, reply in zip(runs, replies, strict=True):
            verdict = Verdict("source", False, extracted=f"misread by {run[0].run.model}")
            run[number] = replace(run[number], response=reply, verdicts=[verdict])
    made.store(db, *runs)
    result = suspect_gold.check(stored_evidence(db, View("bench")))
    found = {each.question.question_id: each.excerpts[-1].text for each in result.findings}
    assert found == {f"q{n}": answer for n, answer in enumerate(agree.values()) if answer}


def test_models_that_have_no_answer_do_not_agree_on_one(db):
    abstentions = ["Unknown", "i dont know", "I’m not sure.", "N/A", "The text does not say."]
    abstentions += ["It cannot be determined from the passage.", "There is not enough information."]
    answers = ["Unknown Pleasures", "No Doubt"]
    runs = []
    for model in "abc":
        replies = made.run(model, [0] * (len(abstentions) + len(answers)) + [1] * 30)
        for response, reply in zip(replies, abstentions + answers, strict=False):
            response.response = reply
        # Only what the grader read is recorded.
        [read] = made.run(model, [0], dataset="read", response=None)
        read.verdicts = [Verdict("source", False, extracted="I don't know")]
        # Here it is one of the answers.
        logic = made.run(model, [0, 1], dataset="logic", response="Unknown")
        logic[1].gold = ["Unknown"]
        runs.append([*replies, read, *logic])
    made.store(db, *runs)
    found = suspect_gold.check(stored_evidence(db, View("bench"))).findings
    assert {(each.question.dataset, each.excerpts[-1].text) for each in found} == {
        ("logic", "Unknown"),
        *(("main", answer) for answer in answers),
    }


def test_a_question_that_all_missed_is_cleared_only_if_their_answers_are_known_to_differ(db):
    cleared = {
        ("Lima", "Quito", "It is Bogota."): True,
        ("1", "10", "11"): True,
        ("Lima", "Quito", "I don't know."): True,
        ("Lima", "Lima", "I don't know."): False,
        ("I don't know.",) * 3: False,
        (
            "Peru is run from Lima today.",
            "Since 1535 Lima has served.",
            "You are thinking of Lima there.",
        ): False,
        ("利马", "秘鲁的首都是利马。", "是利马"): False,
    }
    runs = [made.run(f"m{n}", [0] * len(cleared) + [1] * 30) for n in range(3)]
    for number, replies in enumerate(cleared):
        for run, reply in zip(runs, replies, strict=True):
            status = "no_answer" if "know" in reply else "scored"
            run[number] = replace(run[number], response=reply, verdicts=[Verdict("source", False, status)])
    made.store(db, *runs)
    evidence = stored_evidence(db, View("bench"))
    result = suspect_gold.check(evidence)
    status = {
        each.question_id: result.extent.within([], [n]).status for n, each in evidence.questions.items()
    }
    assert [status[f"q{n}"] == "passed" for n in range(len(cleared))] == list(cleared.values())
    assert not result.findings and result.extent.reasons == [suspect_gold._UNCLEAR]
