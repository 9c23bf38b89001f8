"""The stretches of text that a finding shows."""

from leaderboard.auditing.excerpts import WIDTH, excerpt, side_by_side


def test_a_long_excerpt_keeps_its_mark():
    shown = excerpt("t", "x" * 5000 + "needle" + "y" * 5000, [(5000, 5006)])
    assert len(shown.text) == WIDTH + 2
    assert [shown.text[start:end] for start, end in shown.spans] == ["needle"]


def test_side_by_side_marks_all_but_the_edit():
    first, _ = side_by_side("a", "One two three RED four five six", "b", "one two three blue four five six")
    assert [first.text[start:end] for start, end in first.spans] == ["One two three", "four five six"]
