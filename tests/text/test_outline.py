"""A transcript's steps, its calls against the expected ones, and cutting it to fit."""

import pytest
from trials import call, result, said, step

from leaderboard.text.cutting import allowance, without_middle
from leaderboard.text.expected_calls import ABSENT, matches
from leaderboard.text.outline import as_read, outline

PICTURE = {"type": "picture", "text": "[image: a.png]", "source": "a.png"}


def test_a_result_stands_beneath_the_nearest_earlier_call_with_its_id():
    turns = [
        said("user", "Go."),
        {"role": "assistant", "parts": [call("first", "a"), call("second", "b")]},
        {"role": "tool", "parts": [result("B", "b"), PICTURE, result("A", "a")]},
        {"role": "assistant", "parts": [call("third", "a"), call("fourth", "")]},
        {"role": "tool", "parts": [result("again", "a"), result("the screen", "")]},
    ]
    lines = outline(turns)
    assert [(line.turn, line.step) for line in lines] == [(1, None), (2, 1), (4, 2)]
    assert [
        [list(map(as_read, (part, *results))) for part, results in line.actions] for line in lines[1:]
    ] == [
        [["first", "A"], ["second", "B", "[image: a.png]"]],
        [["third", "again"], ["fourth"], ["the screen"]],
    ]


def test_a_call_is_read_with_nothing_escaped():
    made = call("edit", edits=[{"old": 'say "é"\n'}], force=True, tags=[])
    assert as_read(made) == 'edit\nedits[0].old: say "é"\n\nforce: true\ntags: []'
    assert as_read(made | {"arguments": "{broken"}) == "edit\n{broken"


def test_a_call_is_held_against_the_nearest_expected_one_that_no_call_meets():
    expected = [call("book", seat="1A", day=3), call("book", seat="9F", day=4, meal=True), call("pay")]
    made = [call("book", seat="1A", day="4"), call("look"), call("book", day=3, seat="1A")]
    found = matches(outline([turn for each in made for turn in step(each)]), expected)
    assert [(each.line.step, each.expected, each.differences) for each in found] == [
        (1, 1, [("seat", "1A", "9F"), ("day", "4", 4), ("meal", ABSENT, True)]),
        (2, None, []),
        (3, 0, []),
    ]


@pytest.mark.parametrize(("lengths", "most"), [([10, 500, 900], 45), ([10, 20], 100), ([], 100)])
def test_only_the_longest_texts_are_cut(lengths, most):
    assert allowance(lengths, 100) == most


def test_a_cut_keeps_both_ends_and_counts_the_rest():
    assert without_middle("abcdefghij", 4) == "ab\n[6 characters left out]\nij"
    assert without_middle("abcd", 4) == "abcd"
