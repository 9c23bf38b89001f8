"""Each check alone: what it must find, and the look-alikes that it must spare."""

from dataclasses import replace

import exam
import made
import pytest

from leaderboard.actions.audit.evidence import stored_evidence
from leaderboard.actions.selection import resolve
from leaderboard.auditing.material import Evidence
from leaderboard.auditing.report import CHECKS
from leaderboard.records import Alias, Definition, Example, ModelDetails, Question, Verdict
from leaderboard.view import View

SEAS = ["Baltic", "Caspian", "Adriatic", "Aegean"]
LONG = "A train leaves the harbour station at dawn and climbs steadily through three tunnels to the pass."


def in_file(check, *questions):
    file = [Question("set", f"q{n}", text, **fields) for n, (text, fields) in enumerate(questions)]
    return CHECKS[check].run(Evidence("file", file)).findings


def in_database(check, db, *runs, **selection):
    made.store(db, *runs)
    return CHECKS[check].run(stored_evidence(db, resolve(db, View(**selection))))


def by_question(result):
    return {finding.question.question_id: finding.severity for finding in result.findings}


def severities(findings):
    return [finding.severity for finding in findings]


@pytest.mark.parametrize(
    ("example", "solution", "expected"),
    [
        (f"{LONG} How high is the pass?", "Unknown", ["high"]),
        (f"{LONG.replace('dawn', 'noon')} How high is the pass?", "It is at 2,100 m.", ["high"]),
        (f"{LONG.replace('three', 'four')} How high is the pass?", "1,800 m", ["medium"]),
        (
            f"{LONG} When does the driver first have to apply the brakes?",
            "On the summit, at 2,100 m.",
            ["high"],
        ),
        (f"{LONG} When does the driver first have to apply the brakes?", "At 12,100 m.", []),
        ("How deep is the deepest lake?", "2,100 m", []),
        ("How high", "Very.", ["low"]),
    ],
)
def test_leaks(example, solution, expected):
    fields = {"gold": ["2,100 m"], "examples": [Example(question=example, answer=solution)]}
    assert severities(in_file("few_shot_leak", (f"{LONG} How high is the pass?", fields))) == expected


def test_a_template_is_no_leak_but_a_repeat_within_it_is():
    def asked(word):
        return f"{LONG} {LONG} Spell backwards: {word}"

    words = ["apple", "brick", "cloud", "dream", "eagle", "flute", "grape", "house"]
    examples = [Example(question=asked("house"), answer="esuoh")]
    found = in_file("few_shot_leak", *((asked(w), {"gold": [w[::-1]], "examples": examples}) for w in words))
    assert severities(found) == ["low"] * 7 + ["high"]


def test_a_leak_that_runs_share_is_one_finding(db):
    leaky = exam.faulty()[0]
    runs = [[replace(leaky, run=leaky.run._replace(model=name))] for name in "ab"]
    sound = exam.answered("tree", *exam.QUESTIONS["tree"])
    [finding] = in_database("few_shot_leak", db, *runs, [sound]).findings
    assert [run.key.model for run in finding.runs] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "choices", "gold", "expected"),
    [
        ("which sea lies between  Italy and Croatia", SEAS[::-1], "B", ["medium"]),
        ("Which sea lies between Italy and Croatia?", SEAS[::-1], "C", ["high"]),
        ("What sea lies between Italy and Croatia?", SEAS, "A", ["high"]),
        ("Which sea lays between Italy and Croatia?", SEAS, "C", ["medium"]),
        ("Which sea never lies between Italy and Croatia?", SEAS, "A", ["low"]),
        ("Which sea lies between Italy and Croatia?", ["Red", "None of these"], "B", ["low"]),
        ("Which sea lies between Sweden and Latvia?", SEAS, "A", []),
    ],
)
def test_duplicates(text, choices, gold, expected):
    first = ("Which sea lies between Italy and Croatia?", {"choices": SEAS, "gold": ["C"]})
    assert severities(in_file("duplicate", first, (text, {"choices": choices, "gold": [gold]}))) == expected


def test_three_copies_are_three_pairs_and_a_stock_stem_is_none():
    assert len(in_file("duplicate", *[("Who painted the Night Watch?", {"gold": ["Rembrandt"]})] * 3)) == 3
    stock = [
        ("Which of the following is true?", {"choices": [sea, sea[::-1]], "gold": ["A"]}) for sea in SEAS
    ]
    assert in_file("duplicate", *stock) == []


def test_a_question_that_no_run_asks_twice_is_no_duplicate(db):
    runs = [made.run(name, [1], dataset=name, question="Who painted the Night Watch?") for name in "ab"]
    assert in_database("duplicate", db, *runs).findings == []


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("What is the current through R2 in the circuit shown below?", "the circuit shown below"),
        ("The lesion is seen in Figure A. What is it?", "seen in Figure A"),
        ("An x-ray of the chest is shown. What is the diagnosis?", "x-ray of the chest is shown"),
        ("According to the table, which year was the wettest?", "According to the table"),
        ("Using your answer to part (a), find the tension.", "to part (a)"),
        ("Repeat problem 3 for a hollow sphere.", "Repeat problem 3"),
        ("What is the tone of the passage above?", "the passage above"),
        ("Which of the following is a noble gas?", "Which of the following"),
        ("This problem is worth ten points.", None),
    ],
)
def test_unanswerable(text, marked):
    [finding] = in_file("unanswerable", (text, {"gold": ["neon"]}))
    assert [text[start:end] for start, end in finding.excerpts[0].spans] == ([marked] if marked else [])


@pytest.mark.parametrize(
    "text",
    [
        "Which element comes first in the periodic table?",
        "Name the following figure of speech: the wind whispered.",
        "Where does the graph of y = x - 2 cross the axis?",
        "How many times does the graph rise above the x-axis?",
        "(a) Find the speed. (b) Using part (a), find the energy.",
        "From the table below, who is oldest?\n| name | age |\n| Ann | 4 |\n| Bo | 7 |",
        "She has had no previous problems with her joints. What is the diagnosis?",
        "Which of these is a noble gas: neon or iron?",
        "Which of the following is a noble gas?\nA. neon\nB. iron",
        "The lightest noble gas after helium is",
        "Let n be odd. Prove that n^2 is odd.",
        "Назовите столицу Перу.",
    ],
)
def test_answerable(text):
    assert in_file("unanswerable", (text, {"gold": ["neon"]})) == []


def test_a_prompt_may_supply_what_the_question_lacks(db):
    question = "According to the table, who is oldest?"
    prompts = {"with": f"| name | age |\n| Ann | 4 |\n| Bo | 7 |\n{question}", "without": question}
    rows = [exam.answered(name, question, "Bo", prompt=prompt) for name, prompt in prompts.items()]
    assert by_question(in_database("unanswerable", db, rows)) == {"without": "high"}


def choosing(model, picks, gold="A"):
    """A multiple-choice run that picks these labels."""
    rows = made.run(model, [1] * len(picks), "mcq", gold=[gold])
    return [
        replace(row, response=pick, verdicts=[Verdict("source", pick == gold, extracted=pick)])
        for row, pick in zip(rows, picks, strict=True)
    ]


def test_strong_models_outvote_a_gold_by_the_option_and_not_its_label(db):
    strong = [choosing(f"strong{n}", f"B{'BCDBC'[n]}AAAA") for n in range(5)]
    rotated = [made.CHOICES[1], made.CHOICES[0], *made.CHOICES[2:]]
    strong[0][0] = replace(
        strong[0][0],
        choices=rotated,
        gold=["B"],
        response=None,
        verdicts=[Verdict("source", False, extracted="A")],
    )
    [finding] = in_database("suspect_gold", db, *strong, choosing("weak", "CCCCCC")).findings
    assert (finding.question.question_id, finding.severity) == ("q0", "medium")
    assert finding.detail == "5 of 5 strong models answer “wrong”; the gold is “right”."


def test_weak_models_that_agree_prove_nothing(db):
    middling = (choosing(f"middling{n}", "BBBBAAAAAA") for n in range(3))
    result = in_database(
        "suspect_gold", db, *middling, *(choosing(f"weak{n}", "BBBBBBBAAA") for n in range(3))
    )
    assert (result.findings, result.extent.status) == ([], "not checked")


def test_a_gold_that_differs_between_runs_or_is_no_choice(db):
    assert by_question(in_database("suspect_gold", db, choosing("a", "A"), choosing("b", "A", gold="B"))) == {
        "q0": "high"
    }
    golds = ["Red", "baltic", "Baltic", "(B)", "E"]
    found = in_file("suspect_gold", *(("Which sea?", {"choices": SEAS, "gold": [gold]}) for gold in golds))
    assert [(each.question.gold[0], each.severity) for each in found] == [
        ("Red", "high"),
        ("baltic", "low"),
        ("E", "high"),
    ]


def attempts(model, marks):
    return [
        replace(row, trial=0, attempt=row.trial, ranked=not row.trial)
        for row in made.run(model, marks, "mcq")
    ]


def test_retries_that_follow_the_verdict(db):
    result = in_database(
        "retry_until_correct",
        db,
        attempts("steered", [1, (0, 1), (0, 0, 1), (0, 0, 0)]),
        attempts("refined", [(1, 1), (0, 1), (1, 0), (0, 0)]),
        attempts("unlucky", [1, (None, 1), 0, (None, 0)]),
        made.run("sampled", [(1, 0), (0, 1), (1, 1), (0, 0)] * 5, "mcq"),
        made.run("disguised", [1, (0, 1)] * 10, "mcq"),
    )
    table = result.tables["attempts"].set_index(result.tables["attempts"].run.str.split().str[0])
    assert set(table.index) == {"steered", "disguised"}
    columns = ["first_attempt", "any_attempt", "guessing", "elimination"]
    assert table.loc["steered", columns].tolist() == pytest.approx([25, 75, 100 * (1 - 0.75**3), 75])


def test_self_grading(db):
    expected = {
        ("openai/gpt-4o-2024-05-13", "GPT-4o"): "high",
        ("house-blend", "claude-3-opus"): "high",  # by its alias
        ("gpt-3.5-turbo", "gpt-4"): "medium",
        ("Mixtral-8x7B", "mistral-large"): "medium",
        ("acme-small", "acme-large"): "medium",
        ("tuned", "Llama-3-70B"): "medium",  # by its stated family
        ("gpt-j-6b", "gpt-4"): None,
        ("model-a", "model-b"): None,
    }
    runs = [made.run(model, [1], verdicts=[Verdict(f"judge:{judge}", True)]) for model, judge in expected]
    aside = made.run(
        "phi-3", [1], verdicts=[Verdict("rules", True), Verdict("judge:x", True, judge_model="phi-3")]
    )
    facts = [Alias("house-blend", "claude-3-opus"), ModelDetails("tuned", family="Llama")]
    found = {
        f.runs[0].key.model: f.severity for f in in_database("self_grading", db, *runs, aside, facts).findings
    }
    assert found == {model: level for (model, _), level in expected.items() if level} | {"phi-3": "low"}


def test_prompt_faults(db):
    prompts = {
        "spring": "Answer this.\nQuestion: {question}\nAnswer:",
        "tree": "Context: {context}\nQ\nAnswer:",
        "limit": "Q\n(The correct answer is 5.)",
        "sort": "Q\nThink of merge sort.",
        "acid": exam.chat("Q", "Be brief."),
        "dice": "Q\nPut it in \\boxed{answer}, or reply as Answer: {answer}.",
        "cell": exam.chat("Be brief.", "name the organelle in which a  eukaryotic cell makes its ATP"),
        "lens": [
            {"role": "assistant", "content": "What brings you here?"},
            {"role": "user", "content": "A lens."},
        ],
        "bits": "Question: What is 100100 plus 1?\nAnswer: 100101\n\nQuestion: Q\nAnswer:",
    }

    def filled(prompt, question):
        if isinstance(prompt, list):
            return [turn | {"content": filled(turn["content"], question)} for turn in prompt]
        return question if prompt == "Q" else prompt.replace("Q\n", f"{question}\n")

    rows = [
        exam.answered(n, *exam.QUESTIONS[n], prompt=filled(p, exam.QUESTIONS[n][0]))
        for n, p in prompts.items()
    ]
    found = by_question(in_database("prompt_fault", db, rows))
    assert found == {"spring": "high", "tree": "high", "limit": "high", "sort": "medium", "acid": "high"}


def test_a_sample_answer_in_every_prompt_gives_nothing_away(db):
    rows = [
        replace(row, gold=[gold], prompt=f"End your reply so:\nAnswer: A\nNow: {row.question}")
        for row, gold in zip(made.run("m", [1] * 4, "mcq"), "ABAC", strict=True)
    ]
    assert in_database("prompt_fault", db, rows).findings == []


def test_a_fault_in_every_prompt_flags_the_run_and_no_question(db):
    result = in_database("prompt_fault", db, made.run("m", [1] * 3, prompt="Question: {question}"))
    assert (result.spoiled, result.flags) == (set(), {(result.findings[0].runs[0].id, "faulty prompt"): 3})


def test_a_method_that_rewrites_every_question_is_one_low_finding(db):
    rows = [
        replace(row, prompt=f"In short, case {n + 100}.") for n, row in enumerate(made.run("m", [1] * 20))
    ]
    result = in_database("prompt_fault", db, rows)
    assert (severities(result.findings), result.spoiled) == (["low"], set())


def test_judge_errors(db):
    def marked(model, format, replies):
        rows = made.run(model, [mark for _, mark in replies], format)
        return [replace(row, response=replies[int(row.question_id[1:])][0]) for row in rows]

    result = in_database(
        "judge_error",
        db,
        marked(
            "a",
            "open",
            [(" Right.\n", 0), (" \n", 1), ("correct", (1, 0)), ("fine", 1), ("not right", 0), ("", 0)],
        ),
        marked("b", "open", [("right", 1), ("no", 0), ("no", 0), ("fine", 0)]),
        marked("c", "mcq", [("no", 0)] * 6 + [("(A)", 0), ("A. right", 0), ("B", 0), ("B. right", 0)]),
    )
    assert by_question(result) == {
        "q0": "high",
        "q1": "high",
        "q2": "medium",
        "q3": "medium",
        "q6": "high",
        "q7": "high",
    }


def test_the_grader_filter_audits_verdicts_that_are_not_in_effect(db):
    rows = made.run("m", [1], verdicts=[Verdict("rules", True), Verdict("judge:x", False)])
    assert in_database("judge_error", db, rows).findings == []
    assert by_question(in_database("judge_error", db, rows, grader="judge:x")) == {"q0": "high"}


def test_coverage_counts_where_it_can_move_a_rank(db):
    unread = made.run("unread", [1] * 11 + [0] * 9)
    unread[-1].verdicts = [Verdict("source", False, "truncated")]
    result = in_database(
        "coverage",
        db,
        made.run("failing", [1] * 9 + [0] * 7 + [None] * 4),
        made.run("whole", [1] * 12 + [0] * 8),
        made.run("far behind", [1] + [0] * 18 + [None]),
        unread,
    )
    found = {finding.runs[0].key.model: finding for finding in result.findings}
    assert {model: each.severity for model, each in found.items()} == {"failing": "high", "unread": "medium"}
    assert "(4 failed)" in found["failing"].detail
    assert "45.0% or 65.0%, anywhere from place 1 to 3" in found["failing"].detail


@pytest.mark.parametrize(("unscored", "explained"), [("wrong", "medium"), ("skip", "high")])
def test_trials_that_failed_for_a_recorded_cause_and_count_as_wrong_are_not_missing(db, unscored, explained):
    marks = [1] * 9 + [0] * 7 + [None] * 4
    runs = [made.run("cause", marks, failure="RuntimeError"), made.run("no cause", marks)]
    runs += [made.run("whole", [1] * 12 + [0] * 8), [Definition("bench", "unscored", unscored)]]
    found = {each.runs[0].key.model: each for each in in_database("coverage", db, *runs).findings}
    assert {model: each.severity for model, each in found.items()} == {"cause": explained, "no cause": "high"}
    assert ("recorded for 4 trials" in found["cause"].detail) == (unscored == "wrong")


def test_a_judge_is_named_once_though_it_skipped_an_empty_reply(db):
    responses = made.run("phi-3", [1, 0], verdicts=[Verdict("judge:phi-3", False, "no_answer")])
    responses[0].verdicts = [Verdict("judge:phi-3", True, judge_model="microsoft/phi-3")]
    assert len(in_database("self_grading", db, responses).findings) == 1
