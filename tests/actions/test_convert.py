"""`leaderboard convert`, and the format gap on the questions that it keeps."""

import json

import pytest
from scripted_server import ScriptedServer, failure

import leaderboard
from leaderboard.actions.import_results.job import ingest
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.models.backend import Reply
from leaderboard.models.conversion import Stages, needs_choices
from leaderboard.records import Question, Response, RunKey
from leaderboard.store import conversions

QUESTIONS = [
    ("geography", "oslo", "What is the capital of Norway?", ["Oslo", "Lund"], "A"),
    ("geography", "city", "Name a city in Sweden.", ["Oslo", "Lund"], "B"),
    ("geography", "above", "Where is it cold in winter?", ["Oslo", "All of the above"], "B"),
    ("science", "metal", "Which of the following is a metal?", ["Tin", "Neon"], "A"),
    ("science", "boil", "Water boils at", ["100 °C", "50 °C"], "A"),
]


@pytest.fixture
def quiz(tmp_path):
    names = ("dataset", "question_id", "question", "choices", "gold")
    path = tmp_path / "quiz.jsonl"
    path.write_text("\n".join(json.dumps(dict(zip(names, row, strict=True))) for row in QUESTIONS))
    return path


def store(db, questions=QUESTIONS):
    """The model is always right with the choices; without them, only about Norway."""
    mcq, open_ = RunKey("quiz", "m", "mcq"), RunKey("quiz", "m", "open")
    responses = []
    for dataset, name, text, choices, gold in questions:
        answer = choices["AB".index(gold)]
        responses.append(Response(mcq, dataset, name, text, choices, [gold], response=gold))
        responses.append(Response(open_, dataset, name, text, None, [answer], response="Oslo"))
    ingest(db, responses, "test")


def model(call):
    if "CONFIDENCE" in call.prompt:
        return "Many would do.\nCONFIDENCE: 2" if "Sweden" in call.prompt else "It is clear.\nCONFIDENCE: 5"
    return "One answer.\nDECISION: Yes" if "Norway" in call.prompt else "Vague.\nDECISION: No"


@pytest.mark.parametrize(
    ("question", "gold"),
    [
        ("Which of the following is a mammal?", "Whale"),
        ("Of the following metals, which is heaviest?", "Lead"),
        ("Which of these floats?", "Cork"),
        ("He is guilty of which, if any, of the following crimes?", "Theft"),
        ("A metal is marked by one of the following:", "Lustre"),
        ("Which proposition below fits best?", "Ice floats"),
        ("Which statement is true?", "Ice floats"),
        ("Which option best describes a cell?", "A unit of life"),
        ("All are noble gases except:", "Nitrogen"),
        ("Which planet is NOT a gas giant?", "Mars"),
        ("What conducts electricity?", "All of the above"),
        ("What conducts electricity?", "None of these."),
        ("What conducts electricity?", "Both A and C"),
        ("What conducts electricity?", "I and III only"),
    ],
)
def test_rules_catch_the_plain_cases(question, gold):
    assert "“" in needs_choices(question, ["Wood", gold], ["B"])


@pytest.mark.parametrize(
    ("question", "gold"),
    [
        ("Which planet is largest?", "Jupiter"),
        ("Read the following passage. Tom ran home. Who ran?", "Tom"),
        ("What happened the following day?", "It rained"),
        ("What does the phrase below tell us? Haste makes waste.", "Go slowly"),
        ("Which metal melts below 30 °C?", "Gallium"),
        ("What floats?\n(i) Ice\n(ii) Lead\n(iii) Cork", "(i) and (iii) only"),
        ("Which vitamin prevents scurvy?", "C"),
        ("Who signed the treaty?", "All of the allies"),
        ("I. Ice floats. II. Lead floats. III. Cork floats. What is true here?", "I and III"),
    ],
)
def test_rules_leave_the_rest_even_beside_a_wrong_none_of_the_above(question, gold):
    assert needs_choices(question, ["None of the above", gold], ["B"]) is None


@pytest.mark.parametrize(
    ("first", "second", "stage", "confidence"),
    [
        ("Yes.", None, "yes-or-no", None),
        ("No choices are needed.\n**Decision:** yes", None, "yes-or-no", None),
        ("<think>No.</think>Yes, it is clear.", None, "yes-or-no", None),
        ("No, yes would be wrong.", "7", "confidence", 7),
        ("Yes or no", "10", "confidence", 10),
        ("Hm.", "It has 4 choices. Confidence: **8**/10", "confidence", 8),
        ("No", "On a scale from 1 to 10, I give it 3 out of 10.", "confidence", 3),
        ("No", "Confidence: 4.9", "confidence", 4),
        ("No", "Confidence: 85%", "undecided", None),
        ("No", "CONFIDENCE: 0", "undecided", None),
        ("No", "CONFIDENCE: 4/5", "undecided", None),
        ("No", "CONFIDENCE: 1-10", "undecided", None),
        ("No", "2 of the choices fit.", "undecided", None),
    ],
)
def test_reading_the_models_replies(first, second, stage, confidence):
    replies = iter([first, second])
    stages = Stages("m", 5, lambda prompts: [Reply(next(replies), {}) for _ in prompts])
    [decision] = stages.decide([Question("d", "1", "What is {x}?", ["a", "b"], ["A"])])
    assert (decision.stage, decision.confidence) == (stage, confidence)
    assert decision.kept == (stage == "yes-or-no" or (confidence or 0) >= 5)


def test_rules_work_alone_and_report_by_dataset(cli, quiz):
    rows = cli("convert", quiz, "--json").json
    assert [(r["dataset"], r["kept"], r["total"]) for r in rows] == [("geography", 2, 3), ("science", 1, 2)]
    assert "Kept 3 of 5" in cli("convert", quiz).out
    assert "refers to the other choices" in cli("convert", quiz, "--decisions").out


def test_two_stages_follow_the_rules_and_each_decision_is_kept(db, quiz):
    with ScriptedServer(model) as server:
        frame = leaderboard.convert(quiz, model="m", base_url=server.url, decisions=True)
    assert frame[["question_id", "kept", "stage"]].to_numpy().tolist() == [
        ["oslo", True, "yes-or-no"],
        ["city", False, "confidence"],
        ["above", False, "rules"],
        ["metal", False, "rules"],
        ["boil", True, "confidence"],
    ]
    assert len(server.calls) == 5
    [city] = [decision for key, decision in conversions.decisions(db, "quiz").items() if key[1] == "city"]
    assert city.reason == "Confidence 2 is under the threshold of 5. Many would do."
    assert [step["prompt"] for step in city.steps] == [c.prompt for c in server.calls if "Sweden" in c.prompt]


def test_another_threshold_costs_no_calls_and_rules_alone_erase_nothing(db, quiz):
    with ScriptedServer(model) as server:
        ask = {"model": "m", "base_url": server.url}
        assert [leaderboard.convert(quiz, threshold=t, **ask).kept.sum() for t in (5, 2, 6)] == [2, 3, 1]
    assert len(server.calls) == 5
    revision = db.revision()
    assert leaderboard.convert(quiz).kept.sum() == 1
    assert db.revision() == revision


def test_a_failed_call_leaves_its_question_undecided_until_the_next_time(cli, quiz):
    def flaky(call):
        return failure(503) if "boils" in call.prompt and "CONFIDENCE" in call.prompt else model(call)

    with ScriptedServer(flaky) as server:
        command = ("convert", quiz, "--model", "m", "--base-url", server.url, "--retries", 0)
        assert "1 undecided" in cli(*command).out
        server.script = model
        assert "Kept 2 of 5" in cli(*command).out
    assert len(server.calls) == 6


def test_the_gap_can_be_limited_to_the_kept_questions(db, cli):
    store(db)
    assert "run `leaderboard convert` first" in cli("gap", "--kept").err
    with ScriptedServer(model) as server:
        assert cli("convert", "--model", "m", "--base-url", server.url).status == 0
    [whole], [kept] = (cli("gap", "--average", "micro", "--json", *flag).json for flag in ([], ["--kept"]))
    assert (whole["pairs"], whole["gap"]) == (5, pytest.approx(80))
    assert (kept["pairs"], kept["gap"]) == (2, pytest.approx(50))


def test_decisions_on_a_file_find_their_questions_by_text_but_not_an_edited_one(db, quiz):
    leaderboard.convert(quiz)
    renumbered = [("all", str(i), *rest) for i, (_, _, *rest) in enumerate(QUESTIONS[:4])]
    store(db, [*renumbered, ("science", "boil", "Water boils at which of these?", ["100 °C", "50 °C"], "A")])
    assert leaderboard.gap(kept=True).pairs.tolist() == [2]


def test_the_kept_questions_are_written_as_a_question_file(cli, quiz, tmp_path):
    assert cli("convert", quiz, "--output", tmp_path / "kept.jsonl").status == 0
    wanted = [
        question for question in read_questions(quiz) if question.question_id in ("oslo", "city", "boil")
    ]
    assert read_questions(tmp_path / "kept.jsonl") == wanted


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ("--threshold 7", "name it with --model"),
        ("--model m --threshold 11", "from 1 to 10"),
        ("--dataset art", "choose from: geography, science"),
        ("--output quiz.jsonl", "name a new file"),
        ("--output nowhere/kept.jsonl", "name another --output"),
    ],
)
def test_a_mistake_is_one_line_with_its_cure(cli, quiz, monkeypatch, arguments, cure):
    monkeypatch.chdir(quiz.parent)
    outcome = cli("convert", quiz, *arguments.split())
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cure in outcome.err
