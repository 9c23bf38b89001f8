"""Reading which option a reply chose."""

import json
import random
from pathlib import Path

import pytest

from leaderboard.grading.rules.choices import extract_choice
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import Response, RunKey
from leaderboard.text.options import option_label

CASES = Path(__file__).parents[1] / "fixtures" / "grading" / "choice-extraction.jsonl"
METALS = ["Iron", "Vitamin D", "Copper", "None of these"]
METRES = [f"{number} metres" for number in range(10, 110, 10)]


def graded(reply, choices=METALS, gold="C", **more):
    return grade_by_rules(
        Response(RunKey("b", "m", "mcq"), "d", "1", None, choices, [gold], response=reply, **more)
    )


@pytest.mark.parametrize(
    "case", [*map(json.loads, CASES.read_text().splitlines())], ids=lambda case: case["question"]
)
def test_faults_of_other_tools(case):
    assert (
        extract_choice(case["response"], case["choices"], case["question"]).label == case["expect_extracted"]
    )


@pytest.mark.parametrize(
    "reply",
    [
        # labels and markup
        "C",
        "(c)",
        "C) Copper",
        "C. Copper\n\nIron rusts, and vitamin D is no metal.",
        "**C. Copper**",
        "### Answer\nC",
        "Answer:C",
        "ANSWER: $C$",
        "answer: c",
        "The correct option is **(C)**.",
        '{"reason": "A is magnetic", "answer": "C"}',
        "<answer>C</answer>",
        "\\[ \\text{The answer is } C \\]",
        "\\[ \\text{The answer is } (\\text{C}) \\]",
        "$\\boxed{\\text{C}}$",
        "答案是Ｃ",
        "La respuesta es C.",
        "I would go with C.",
        "I think it's C.",
        "C is correct.",
        "C is the right one because A rusts.",
        "We weigh. We bend. We heat. The most accurate option among the given choices is (C) Copper.",
        "We weigh it. We bend it. We heat it. It conducts. The answer is not listed, but is closest to (C).",
        "A. Iron rusts.\nB. Vitamin D is no metal.\nC. Copper fits.\nD. One fits.\n\nTherefore, C.",
        # the option's text
        "copper",
        "The answer is copper.",
        "A copper wire.",
        "Copper, not iron.",
        "Iron is common. It rusts. Vitamin D is a food. The most likely metal is copper. It bends.",
        "**Final pick:** Copper\n\nIron: rusts.\nVitamin D: no metal.\nBoth fail.",
        "Iron is wrong; copper.",
        # reasoning blocks
        "<think>The answer is A.</think>\nThe answer is C.",
        "The answer is A, perhaps.</think>C",
        "<thinking>B</thinking><thinking>D</thinking> C.",
        # corrections
        "The answer is A. No wait, it's C.",
        "The answer is A.\n\nWait, iron rusts. The answer is C.",
        "The answer is not A. The answer is C.",
        "If the answer is A, it would rust. So the answer is C.",
        "The answer is C. If the answer is A, it would rust.",
        "The answer is C, not A.",
        "We solve for the place on the axis, so the answer is $x = -30$ cm.\n\nThe answer is (C).",
        "Both of the metals conduct well enough here, so the answer is (A) and (C).\n\nThe answer is (C).",
        # running on
        "C\n\nQ: Which gas is lightest?\nA: B",
        "C\n\nQuestion 2: Which gas is lightest?\nAnswer: B",
        "C<|im_end|>\n<|im_start|>user\nThe answer is B",
        "It conducts well and it bends easily, so the answer is (C).\n\nFinal Answer: A, B, A, D, B, A",
        "Here is my working:\n\nQuestion: Which conducts best? (see above)\n\nIt is red. The answer is (C).",
    ],
)
def test_these_choose_c(reply):
    label, reason, span, _ = extract_choice(reply, METALS)
    assert label == "C", reason
    assert reply[slice(*span)].lower() in ("c", "ｃ", "copper")


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "A metal of some kind.",
        "I cannot answer.",
        "As an AI, I do not know.",
        "Answer: Definitely one of them",
        "The answer is A or C.",
        "The answer is (A) and (C).",
        "A, B, C",
        "Iron or copper.",
        "It is not C.",
        "Not copper.",
        "The answer is not C.",
        "Is it C?",
        "A. Iron\nB. Vitamin D\nC. Copper\nD. None of these",
        "Let us look at each option in turn:\n\nA. Iron:",
        "The answer is E.",
        "Charge is \\boxed{C = Q / V}",
        "It melts at 1085 °C.",
        "<think>The answer is C.",
        "<think>The answer is C.</think>",
        "Hard to say.\n\nQuestion: Which gas is lightest?\nThe answer is (B).",
    ],
)
def test_these_choose_nothing(reply):
    verdict = graded(reply)
    assert (verdict.extracted, verdict.correct, verdict.status) == (None, False, "no_answer"), verdict.reason


@pytest.mark.parametrize(
    ("reply", "choices", "label"),
    [
        ("The answer is E. coli.", ["S. aureus", "E. coli", "Yeast", "Mould", "None"], "B"),
        ("B cells", ["B cells", "T cells"], "A"),
        ("Vitamin D deficiency", ["Vitamin D", "Vitamin D deficiency"], "B"),
        ("Type I. Type II is rare. It is mild. It is late.", ["Type I", "Type II"], "A"),
        ("Co", ["CO", "Co"], "B"),
        ("The answer is -5.", ["5", "-5"], "B"),
        ("The answer is 10.", ["1", "10", "100"], "B"),
        ("It is four.", ["3", "4"], "B"),
        ("Yes, it does.", ["No", "Yes"], "B"),
        ("I", METRES, "I"),
        ("I think the answer is J.", METRES, "J"),
        ("Answer: I am not sure.", METRES, None),
        ("The answer is AB.", [f"item {number}" for number in range(30)], "AB"),
    ],
)
def test_options_that_look_like_labels_or_like_each_other(reply, choices, label):
    assert extract_choice(reply, choices).label == label


def test_a_verdict_says_what_was_read_and_what_was_wanted():
    assert graded("The answer is (A).").reason == "The reply says “answer is (A)”. The gold answer is C."
    assert graded("C", gold="Copper").correct
    assert graded("A", ["Tin", "Lead", "Tin"]).correct


@pytest.mark.parametrize(
    ("reply", "more", "outcome"),
    [
        ("", {"usage": {"finish_reason": "length"}}, (False, "truncated")),
        ("<think>Try A first, then", {"usage": {"finish_reason": "length"}}, (False, "truncated")),
        ("C. Copper is a", {"usage": {"finish_reason": "length"}}, (True, "scored")),
        (None, {"usage": {"error": "HTTP 503"}}, (None, "error")),
        (None, {}, (None, "unjudged")),
        ("C", {"gold": "Zinc"}, (None, "unjudged")),
        ("C", {"gold": ""}, (None, "unjudged")),
        ("The answer is C", {"choices": None}, (True, "scored")),
    ],
)
def test_cut_off_failed_and_unscorable_replies_are_told_apart(reply, more, outcome):
    verdict = graded(reply, **more)
    assert (verdict.correct, verdict.status) == outcome


def test_the_stated_label_survives_any_dressing_and_any_number_of_options():
    chance = random.Random(1)
    openings = [
        "",
        "A close call. ",
        "I weighed them all.\n",
        "<think>The answer is {other}.</think>",
        "Answer: {other}\nOops.\n",
    ]
    cues = ["The answer is ", "Answer: ", "Final answer:\n", "**Answer:** ", "So the correct choice is "]
    markup = ["{}", "({})", "**{}**", "[{}]", "`{}`", "$\\boxed{{{}}}$", "option {}", "_({})_"]
    endings = [
        "",
        ".",
        ".\nI hope that helps.",
        ", because it fits.",
        ".\n\nQuestion: Next?\nAnswer: {other}",
    ]
    for _ in range(1500):
        choices = [f"thing {number}" for number in range(chance.randint(2, 40))]
        label, other = (option_label(i) for i in chance.sample(range(len(choices)), 2))
        before, after = (chance.choice(part).format(other=other) for part in (openings, endings))
        reply = before + chance.choice(cues) + chance.choice(markup).format(label) + after
        found = extract_choice(reply, choices)
        assert found.label == label, reply
        assert reply[slice(*found.span)] == label


def test_an_options_text_is_found_wherever_the_option_stands():
    chance = random.Random(2)
    pool = [
        "red wine",
        "white wine",
        "wine",
        "3 kg",
        "30 kg",
        "0.3 kg",
        "Type I error",
        "Type II error",
        "Zoë's hat",
    ]
    for _ in range(500):
        choices = chance.sample(pool, chance.randint(2, len(pool)))
        place = chance.randrange(len(choices))
        reply = chance.choice(["{}", "{}.", "It is {}.", "The answer is **{}**"]).format(choices[place])
        assert extract_choice(reply, choices).label == option_label(place), (reply, choices)
