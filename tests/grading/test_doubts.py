"""Model-written replies that mention the gold answer without giving it, or give it in an unusual form."""

import pytest

from leaderboard.grading.judge.replies import read_verdict
from leaderboard.grading.rules.choices import extract_choice
from leaderboard.grading.rules.matching import match_answer
from leaderboard.grading.rules.several import match_options

CAPITAL = "What is the capital of Australia?"
METALS = ["Helium", "Iron", "Neon", "Copper"]


@pytest.mark.parametrize(
    ("question", "gold", "reply", "correct"),
    [
        (CAPITAL, "Canberra", "Sydney, which is 280 km from Canberra.", False),
        (CAPITAL, "Canberra", "The capital is Sydney, although Canberra is often taken for it.", False),
        (CAPITAL, "Canberra", "Canberra is a common guess, but it is Sydney.", False),
        (CAPITAL, "Canberra", "Canberra, Sydney, Melbourne, Perth", False),
        ("Who was king in 1540?", "Henry VIII", "The son of Henry VIII", False),
        ("When did the war end?", "1945", "It began in 1945 and ended in 1949.", False),
        ("Is the argument sound?", "valid", "It is not logically valid.", False),
        ("Find n.", "204", "\\boxed{204}\n\nHmm, that is incorrect. The correct value is 196.", False),
        ("Find n.", "204", "\\boxed{196}\n\nWait, that's wrong. It should be 204.", True),
        ("How much does he pay?", "1250", "The subtotal is $1250. After the discount, he pays $1125.", False),
        ("Find n.", "73", "A naive count gives \\boxed{73}, which overcounts. Thus n is 71.", False),
        ("How many?", "42", "6*7 = 42. Now we add the remaining", False),
        ("How many?", "42", "Step 1: 6 * 7 = 42.\nStep 2:", False),
        ("How many minutes does it take?", "90", "Answer: 1 hour 30 minutes", True),
        ("How much does he pay?", "1250", "The answer is 1.25k", True),
        ("How many?", "250000", "Ответ: 250 тысяч", True),
    ],
)
def test_a_verdict_that_a_reader_would_overturn_is_unsure(question, gold, reply, correct):
    reading = match_answer(reply, [gold], question)
    assert reading.correct == correct or reading.doubt, reading.reason


@pytest.mark.parametrize(
    ("question", "gold", "reply", "correct", "sure"),
    [
        (CAPITAL, "Canberra", "Canberra, Australia", True, True),
        ("When was it released?", "2013", "November 8, 2013", True, True),
        ("Find n.", "204", "\\boxed{204}\n\nBut let me check that again: yes, 204.", True, False),
        ("How many minutes does it take?", "90", "The answer is 90 seconds.", False, False),
        ("How many minutes does it take?", "90", "The answer is 1.5 hours.", True, False),
        ("How many?", "18", "La respuesta es 18, ya que 9 por 2.", True, False),
        ("How many?", "42", '{"answer": 42, "steps": [{"answer": 6}, {"answer": 7}]}', True, True),
        ("How many kilograms?", "2.5", "Two and a half kilograms.", True, True),
        ("def f(x): ...\nassert f(1) == ??", "None", '{"answer": "None"}', True, True),
        ("def f(x): ...\nassert f(1) == ??", "None", """{"answer": "'None'"}""", False, True),
        ("def f(x): ...\nassert f(1) == ??", "True", '{"answer": true}', True, True),
        ("def f(x): ...\nassert f(1) == ??", "True", '{"answer": "[True]"}', False, True),
        ("Simplify.", "i", "\\boxed{1+i}", False, False),
        ("Simplify 3m+m.", "4m", "\\boxed{4}", False, False),
        ("Solve.", "(-\\infty, 2) \\cup (3, \\infty)", "\\boxed{x<2 \\text{ or } x>3}", False, False),
        ("Find the angle.", "120^\\circ", "\\boxed{\\frac{2\\pi}{3}}", True, False),
    ],
)
def test_values_are_read_in_the_light_of_the_question(question, gold, reply, correct, sure):
    reading = match_answer(reply, [gold], question)
    assert (reading.correct, not reading.doubt) == (correct, sure), reading.reason


@pytest.mark.parametrize(
    ("reply", "sure"),
    [
        ("The answer is B.\n\nWait, copper conducts better. So it's D.", False),
        ("A is a gas, B rusts, C is inert. That leaves D.", False),
        ("A. Helium - incorrect\nB. Iron - incorrect\nC. Neon - incorrect\nD. Copper - correct", False),
        ("B is often picked, yet D conducts better.", False),
        ("The answer is D. It is not B, but it is a metal too.", True),
    ],
)
def test_a_choice_is_unsure_where_the_reply_ends_on_another(reply, sure):
    assert (not extract_choice(reply, METALS).doubt) == sure


def test_a_set_of_options_is_read_to_its_end():
    listed = match_options("Answer:\n- A\n- C", METALS, ["A", "C"], None)
    assert listed.correct and not listed.doubt
    assert match_options("Answer: A, C and possibly D", METALS, ["A", "C"], None).doubt


def test_a_verdict_that_the_judge_only_supposes_is_not_read():
    assert read_verdict("If it matched I would write GRADE: Correct. It does not.").correct is None
    assert read_verdict("If it differed I would say so.\nGRADE: Correct").correct is True
