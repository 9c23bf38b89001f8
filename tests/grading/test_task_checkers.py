import json
from random import Random

import pytest
from task_replies import CASES, ask, pair

from leaderboard.grading.elementary import check, generate
from leaderboard.records import Response, RunKey

RUN = RunKey("elementary", "model", "open")
QUESTIONS = generate(8, seed=3)


def verdict(asked, reply, **usage):
    return check(
        Response(RUN, asked.dataset, asked.question_id, asked.text, gold=asked.gold, tags=asked.tags,
                 response=reply, usage=usage)
    )  # fmt: skip


@pytest.mark.parametrize(("asked", "right", "wrong"), CASES, ids=[case[0].dataset for case in CASES])
def test_free_form_replies(asked, right, wrong):
    expected = dict.fromkeys(right, True) | dict.fromkeys(wrong, False)
    assert [reply for reply, correct in expected.items() if verdict(asked, reply).correct != correct] == []


HOMOPHONE = pair("homophones", "sell", "ink", word="cell")
ODD_ONE = ask(
    "least_associated_word", category="fruit", words="pear, bus, plum", answer="bus", others="pear, plum"
)
REFUSAL = 'I\'m sorry, I cannot write sentences with the word "dog".'


@pytest.mark.parametrize(
    ("asked", "reply", "correct"),
    [
        (HOMOPHONE, '"Sell" and "ink" are both words.\n\n"Sell" is often used in shops.', False),
        (HOMOPHONE, '"Sell" is a verb that means the same as trade.', False),
        (HOMOPHONE, 'Of "sell" and "ink", I would go with "sell".', True),
        (HOMOPHONE, '"Sell" is a verb, and it sounds like "cell".', True),
        (ODD_ONE, "A bus is related to fruit.", False),
        (ODD_ONE, "A bus is not really connected to fruit.", True),
        (ODD_ONE, "A pear, a plum and a bus are all fine.", False),
        (pair("bigger_number", "120", "12"), "The difference is 108, which is greater than 12.", False),
        (pair("bigger_number", "120", "12"), "This means that 120 is bigger.", True),
        (ask("ends_with_word", word="dog"), REFUSAL, False),
        (ask("sentence_not_containing", word="dog"), f"{REFUSAL} Ask me again.", False),
        (ask("word_not_containing", letter="a"), "A is a letter.", False),
        (ask("word_containing", letter="t"), 'One such word is "letter".', True),
        (ask("word_not_containing", letter="e"), "I", True),
        (ask("starts_with_letter", letter="t"), "T is for tiger", True),
        (ask("starts_with_letter", letter="t"), "tiger tiger tiger", True),
        (HOMOPHONE, '"Sell" sounds like "cell", as both begin with a hiss.', True),
        (
            ask("word_before", sentence="Ben fed the ducks", word="the", answer="fed"),
            'In the sentence "Ben fed the ducks", the word "fed" comes before "the".',
            True,
        ),
        (ask("starts_with_letter", letter="w"), 'Great! My word is "wolf".', True),
        (
            ask("word_after", sentence="We like that song", word="like", answer="that"),
            'The word that comes right after "like" is "that song".',
            False,
        ),
        (
            ask("first_word", sentence="Ben fed the ducks", answer="Ben"),
            'The word "Ben" in the sentence "Ben fed the ducks" comes first.',
            True,
        ),
    ],
)
def test_talk_about_a_word_is_not_an_answer(asked, reply, correct):
    assert verdict(asked, reply).correct == correct


def test_the_stub_of_a_cut_off_sentence_is_not_an_answer():
    asked = ask("word_containing", letter="w")
    assert verdict(asked, "I can help you with that. However,", finish_reason="length").status == "truncated"


def test_the_gold_answer_is_right_and_a_distractor_is_wrong():
    for asked in QUESTIONS:
        for gold in asked.gold:
            assert verdict(asked, gold).correct, asked
            assert verdict(asked, f'The answer is "{gold}".').correct, asked
        if others := json.loads(asked.tags["arguments"]).get("others"):
            assert verdict(asked, others.split(", ")[0]).correct is False, asked
            assert verdict(asked, f"{asked.gold[0]} or {others}").status == "no_answer", asked


def test_echoing_the_question_earns_nothing():
    for asked in QUESTIONS:
        for echo in (
            asked.text,
            f"Q: {asked.text}\nA:",
            asked.text.lower().replace('"', ""),
            asked.text[:-3],
        ):
            assert verdict(asked, echo).correct is False, echo


def test_an_answer_after_an_echo_counts():
    for asked in QUESTIONS:
        for gold in asked.gold:
            assert verdict(asked, f"{asked.text}\nAnswer: {gold}").correct, asked


def test_a_verdict_says_why_and_where():
    reply = 'Sure! The first word is **"fed"**.'
    found = verdict(ask("first_word", sentence="Ben fed the ducks", answer="Ben"), reply)
    assert (found.extracted, reply[slice(*found.span)]) == ("fed", "fed")
    assert found.reason == 'It answers "fed"; the right answer is "Ben".'


def test_statuses():
    asked = pair("more_letters", "cat", "it")
    assert verdict(asked, "").status == "no_answer"
    assert verdict(asked, "Let me count the", finish_reason="length").status == "truncated"
    assert verdict(asked, "cat. Let me count the", finish_reason="length").correct
    failed = verdict(asked, None, error="HTTP 503")
    assert (failed.status, failed.correct) == ("error", None)


def test_a_sentence_that_was_cut_off_has_no_last_word():
    asked = ask("ends_with_word", word="rain")
    assert verdict(asked, "I like the rain", finish_reason="length").status == "truncated"
    assert verdict(asked, "I like the rain. And I", finish_reason="length").correct


@pytest.mark.parametrize(
    "tags", [{"checker": "mine"}, {"checker": "first_word"}, {"checker": "homophones", "arguments": "[1]"}]
)
def test_foreign_tags_leave_a_response_unjudged(tags):
    found = check(Response(RUN, "d", "1", "q", gold=["a"], tags=tags, response="a"))
    assert (found.status, found.correct) == ("unjudged", None)


def test_any_text_gets_a_verdict_with_a_span_inside_it():
    random = Random(0)
    bits = [
        *"\"'*_`.,:?()\n\\İß😀",
        " ",
        " ",
        " is ",
        "yes",
        "not ",
        "A:",
        "<think>",
        "</think>",
        " than ",
        "sentence",
    ]
    for asked in QUESTIONS:
        reply = "".join(random.choices(bits + asked.text.split() + asked.gold, k=random.randrange(30)))
        found = verdict(asked, reply)
        assert found.correct is not None and found.reason
        assert found.span is None or 0 <= found.span[0] < found.span[1] <= len(reply)
