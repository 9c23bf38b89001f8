"""Matching an open reply against accepted answers."""

import random

import pytest

from leaderboard.grading.rules.choices import extract_choice
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.grading.rules.matching import match_answer
from leaderboard.records import Response, RunKey


@pytest.mark.parametrize(
    ("gold", "reply", "deciding"),
    [
        ("Oslo", "The capital is OSLO.", "OSLO"),
        ("Gödel", "It was godel", "godel"),
        ("Sao Paulo", "In São Paulo, Brazil.", "São Paulo"),
        ("the Nile", "A river called Nile.", "Nile"),
        ("7", "There are seven of them.", "seven"),
        ("twenty-one", "It has 21 spots.", "21"),
        ("1,500,000", "About 1.5 million people.", "About 1.5 million people"),
        ("0.5", "It is 1/2.", "1/2"),
        ("3", "It is 3.0 exactly", "3.0"),
        ("18", "She makes 9 * 2 = $18 a day.\n#### 18", "18"),
        ("7", "20 - 13 = 7. To check: 7 + 13 = 20.", "7"),
        ("8", "8. A spider has that many.", "8"),
        ("50%", "About 50 percent.", "About 50 percent"),
        ("4 July 1776", "On July 4th, 1776.", "July 4th, 1776"),
        ("July 4, 1776", "On 1776-07-04.", "1776-07-04"),
        ("July 1776", "On 4 July 1776.", "July 1776"),
        ("Jupiter", "It is Jupitor.", "Jupitor"),
        ("Mississippi", "The Missisippi.", "Missisippi"),
        ("haemoglobin", "It is hemoglobin.", "hemoglobin"),
        ("volcano", "Volcanoes do.", "Volcanoes"),
        ("Henry VIII", "King Henry the Eighth did.", "Henry the Eighth"),
        ("John F. Kennedy", "It was John Kennedy.", "John Kennedy"),
        ("William Gates", "It was Bill Gates.", "Bill Gates"),
        ("salt and pepper", "Pepper and salt.", "Pepper and salt"),
        ("Oslo, Norway", "It is in Oslo.", "Oslo"),
        ("Hyde Park in London", "It was held at Hyde Park.", "Hyde Park"),
        ("United States Navy", "She joined the U.S. Navy.", "U.S. Navy"),
        ("Labour", "It was won by theLabour Party.", "Labour"),
        ("Oslo", "Not Bergen but Oslo.", "Oslo"),
        ("Oslo", "Bergen. No wait, Oslo.", "Oslo"),
        ("Oslo", "Oslo, not Bergen.", "Oslo"),
        ("Oslo", "<think>Bergen?</think>It is Oslo.", "Oslo"),
        ("Oslo", "Not only Oslo has one.", "Oslo"),
        ("Oslo", "Oslo is the capital. The answer is therefore clear.", "Oslo"),
        ("Oslo", "It is Oslo. This answer is based on my training data.", "Oslo"),
        ("yes", "Yes, there is no doubt.", "Yes"),
        ("False", "That is not true.", "not true"),
        ("] )", "We pop ( and [. So the answer is ] ).", "] )"),
        ("None", "none", "none"),
        ("東京", "首都は東京です。", "東京"),
        ("x^2 + 1", "So $\\boxed{x^2+1}$", "x^2+1"),
    ],
)
def test_these_match_and_point_at_the_deciding_words(gold, reply, deciding):
    match = match_answer(reply, [gold], "Who or what was it?")
    assert match.correct, match.reason
    assert reply[slice(*match.span)] == deciding


@pytest.mark.parametrize(
    ("gold", "reply"),
    [
        # another word
        ("Iceland", "Ireland"),
        ("Austria", "Australia"),
        ("Niger", "Nigeria"),
        ("art", "The heart."),
        ("Virginia", "West Virginia"),
        ("hypertension", "hypotension"),
        ("sodium nitrate", "sodium nitrite"),
        ("ileum", "ilium"),
        ("afferent arteriole", "efferent arteriole"),
        ("vitamin A", "A vitamin, namely vitamin C."),
        ("Henry VII", "Henry VIII"),
        ("John Adams", "Samuel Adams"),
        ("C", "C++"),
        ("CD4+", "CD4-"),
        ("O-", "O+"),
        ("influenza", "An influenza-like illness."),
        ("sugar", "A sugar-free one."),
        ("panic disorder", "Panic attacks or anxiety disorder"),
        (") >", ">"),
        (">", "> >"),
        ("a1 bee cat dog elk fox gnu hen", "a1 bee cat dog elk yak fox gnu hen"),
        ("dog bites man", "man bites dog"),
        # another number
        ("7", "17"),
        ("7", "0.7"),
        ("7", "-7"),
        ("20", "twenty-one"),
        ("2", "CO2"),
        ("2", "1. Count them.\n2. There are five."),
        ("007", "7"),
        ("5 kg", "5 g"),
        ("9", "She makes 9 * 2 = 18 dollars."),
        ("9", "She has 16 - 7 = 9 eggs. She makes 9 * 2 = 18 dollars."),
        ("9", "She sells 9 eggs. The answer is 18."),
        ("4 July 1776", "5 July 1776"),
        # negated, hedged or taken back
        ("Oslo", "It is not Oslo."),
        ("Oslo", "It isn’t in Oslo."),
        ("Oslo", "Bergen rather than Oslo."),
        ("Oslo", "Neither Bergen nor Oslo."),
        ("Oslo", "Oslo is wrong."),
        ("Oslo", "I don't think it's Oslo."),
        ("Oslo", "I doubt it is Oslo."),
        ("Oslo", "It is no longer Oslo."),
        ("Oslo", "Maybe Oslo."),
        ("Oslo", "It might be Oslo, I am not sure."),
        ("Oslo", "Oslo or Bergen"),
        ("Oslo", "It is either Bergen, Lund or Oslo."),
        ("Oslo", "Oslo. No wait, Bergen."),
        ("Oslo", "Many say Oslo, but the answer is Bergen."),
        ("yes", "No, although some say yes."),
        ("yes", "Yes or no."),
        # not the reply's own answer
        ("Oslo", "<think>Oslo</think>Bergen"),
        ("Oslo", "Bergen\n\nQuestion: And of Norway?\nAnswer: Oslo"),
        ("a cat", "A"),
    ],
)
def test_these_do_not(gold, reply):
    match = match_answer(reply, [gold], "Who or what was it?")
    assert not match.correct, match.reason


@pytest.mark.parametrize(
    ("question", "gold", "reply", "correct"),
    [
        ("Is Oslo or Bergen the capital?", "Oslo", "Is Oslo or Bergen the capital? Bergen.", False),
        ("Is Oslo or Bergen the capital?", "Oslo", "Oslo is the capital.", True),
        ("Which is larger, Mars or Venus?", "Mars", "Venus is larger than Mars.", False),
        (
            "A fox, a hen and a cat sat. It clucked. Who did?",
            "hen",
            "A fox, a hen and a cat sat. The hen.",
            True,
        ),
        ("Ann has a cat. Bo has a red dog at home. Who has a dog?", "Bo", "Bo has a red dog at home.", True),
        ("Which is not a metal?", "sulphur", "Sulfur is not a metal.", True),
        ("Which gland makes it?", "thyroid gland", "The thyroid.", True),
        ("Who wrote it?", "Jane Austen", "Austen.", True),
        ("When did it open?", "3 May 1951", "In 1951.", True),
        ("When did it open?", "3 May 1951", "On 9 June 1951.", False),
    ],
)
def test_the_question_decides_what_goes_without_saying(question, gold, reply, correct):
    match = match_answer(reply, [gold], question)
    assert match.correct == correct, match.reason


def test_any_accepted_answer_will_do_and_the_reason_names_it():
    assert (
        match_answer("It puffs up.", ["swells", "puffs up"]).reason
        == "“puffs up” matches the accepted answer “puffs up”."
    )
    assert match_answer("It is not Oslo.", ["Oslo"]).reason == "The reply mentions “Oslo”, but rules it out."


@pytest.mark.parametrize(
    ("reply", "finish", "status"),
    [
        ("", "stop", "no_answer"),
        ("<think>Oslo is", "length", "truncated"),
        ("Bergen, which", "length", "scored"),
    ],
)
def test_no_answer_is_told_from_a_wrong_one(reply, finish, status):
    response = Response(
        RunKey("b", "m", "open"), "d", "1", gold=["Oslo"], response=reply, usage={"finish_reason": finish}
    )
    assert (grade_by_rules(response).correct, grade_by_rules(response).status) == (False, status)


def test_a_number_in_unfinished_working_is_no_answer():
    working = "We take it step by step. There are 4 boxes. Each holds 3 + 3 = 6 eggs. So the total"
    assert match_answer(working, ["4"], cut_off=True).extracted is None
    assert match_answer(f"4. {working}", ["4"], cut_off=True).correct


def test_a_number_matches_itself_and_no_other():
    chance = random.Random(3)
    for _ in range(500):
        number, other = chance.sample(range(10 ** chance.randint(1, 7)), 2)
        reply = chance.choice(["It is {:,}.", "{}", "About {} of them", "**{}**", "{}.00"]).format(number)
        assert match_answer(reply, [str(number)]).correct, reply
        assert not match_answer(reply, [str(other)]).correct, (reply, other)


@pytest.mark.parametrize("texts", [500, pytest.param(3000, marks=pytest.mark.slow)])
def test_any_text_gets_a_reason_and_a_span_inside_it(texts):
    chance = random.Random(4)
    pieces = [
        *"AbI()*_\\{}$.,:?-/²½٣İßﬁＡ东\n\r\u0301\ud800\x00",
        *["0", "12", "1,000", "1/0", "9e9"],
        *[
            "answer is ",
            "<think>",
            "</think>",
            " or ",
            " not ",
            "No wait, ",
            "Question:",
            "\\boxed{",
            "one ",
            "million ",
        ],
        *["May ", "Oslo", " ", " ", "the ", "United States", " in "],
    ]

    def text(most):
        return "".join(chance.choices(pieces, k=chance.randint(0, most)))

    for _ in range(texts):
        reply, question, answers = text(12), text(6), [text(4) for _ in range(3)]
        for found in match_answer(reply, answers, question), extract_choice(reply, answers, question):
            assert found.reason
            assert found.span is None or 0 <= found.span[0] < found.span[1] <= len(reply), (reply, answers)
