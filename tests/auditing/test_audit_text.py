"""The audit's handling of text: similarity, examples recovered from prompts, and highlights."""

from difflib import SequenceMatcher
from random import Random

import pytest

from benchmarks import duplicate_scan
from leaderboard.auditing.excerpts import WIDTH, excerpt, side_by_side
from leaderboard.auditing.material import Asked, Sent
from leaderboard.auditing.prompts import examples_of
from leaderboard.auditing.question_parts import find_phrase
from leaderboard.text.similarity import longest_common, near_pairs


def test_the_longest_common_substring_is_difflibs():
    random = Random(0)
    for _ in range(500):
        a, b = (
            "".join(random.choices("ab c"[: random.randint(2, 4)], k=random.randint(0, 60))) for _ in "ab"
        )
        common = longest_common(a, b)
        assert common in a and common in b
        assert len(common) == SequenceMatcher(None, a, b, autojunk=False).find_longest_match().size


def test_near_pairs_are_those_of_all_pairs():
    texts = duplicate_scan.generated(600)
    expected = duplicate_scan.all_pairs(texts)
    assert len(expected) > 20
    assert set(near_pairs(texts)) == expected


def test_near_pairs_in_a_script_without_spaces_and_with_nothing_shared():
    assert list(near_pairs(["中国最长的河流叫什么名字呢", "水的沸点是多少", "中国最长的河流叫什么名字"])) == [
        (0, 2)
    ]
    assert list(near_pairs(["one", "two"])) == []


def turns(*contents):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(contents)]


@pytest.mark.parametrize(
    "prompt",
    [
        "Be brief.\n\nQ: Who won?\nA: Ann\n\nQ: Who lost?\nA: Bo\n\nQ: Who drew?\nA:",
        "Question 1: Who won?\nSolution: Ann\nQuestion 2: Who lost?\nSolution: Bo\nQuestion 3: Who drew?",
        "Who won?\nAnswer: Ann\n\nWho lost?\nAnswer: Bo\n\nWho drew?\nAnswer:",
        "Frage: Who won?\nAntwort: Ann\n\nFrage: Who lost?\nAntwort: Bo\n\nFrage: Who drew?\nAntwort:",
        turns(
            "Task: Who won?\nBe brief.",
            "Ann",
            "Task: Who lost?\nBe brief.",
            "Bo",
            "Task: Who drew?\nBe brief.",
        ),
        [{"role": "system", "content": "Q: Who won?\nA: Ann\n\nQ: Who lost?\nA: Bo"}, *turns("Who drew?")],
    ],
)
def test_examples_are_recovered(prompt):
    examples = examples_of(Sent(Asked(0, "d", "q", "Who drew?", None, []), prompt, None))
    assert [tuple(example.values()) for example in examples] == [("Who won?", "Ann"), ("Who lost?", "Bo")]


def test_an_earlier_turn_with_the_question_is_an_example_unless_it_is_a_retry():
    sent = Sent(Asked(0, "d", "q", "Who drew?", None, []), turns("Who drew?", "Ann", "Who drew?"), None)
    assert examples_of(sent) == [{"question": "Who drew?", "answer": "Ann"}]
    assert examples_of(sent._replace(retry=True)) == []


@pytest.mark.parametrize(
    ("text", "phrase", "span"),
    [("so 4.", "4", (3, 4)), ("3.4 -4 42 4,000", "4", None), ("İn NEW\n york", "new York", (3, 12))],
)
def test_a_phrase_is_found_as_whole_words(text, phrase, span):
    assert find_phrase(text, phrase) == span


def test_a_long_excerpt_keeps_its_mark():
    shown = excerpt("t", "x" * 5000 + "needle" + "y" * 5000, [(5000, 5006)])
    assert len(shown.text) == WIDTH + 2
    assert [shown.text[start:end] for start, end in shown.spans] == ["needle"]


def test_side_by_side_marks_all_but_the_edit():
    first, _ = side_by_side("a", "One two three RED four five six", "b", "one two three blue four five six")
    assert [first.text[start:end] for start, end in first.spans] == ["One two three", "four five six"]
