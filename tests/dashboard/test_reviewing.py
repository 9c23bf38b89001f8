"""Reviewing a list of responses, at one key press a verdict."""

import pytest
from browsing import ready, serving
from judged import twice
from made import rated, run, store

import leaderboard
from leaderboard.actions import reviews
from leaderboard.actions.browsing.evidence import responses
from leaderboard.present.questions.reviewing import keys
from leaderboard.records import Counting, Exclusion, Verdict
from leaderboard.scales import Scale

UNSURE = [Verdict("rules", False, sure=False)]


@pytest.fixture(autouse=True)
def writable(monkeypatch):
    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")


def started(screen):
    screen = screen.press("Review ")
    screen.app.text_input(key="reviewer-name").set_value("Ada")
    return screen.press("Start")


def reviews_in(db):
    return db.rows("SELECT score, reason FROM verdicts WHERE grader = 'review' ORDER BY sequence")


def press(tab, key, then):
    tab.wait_for_selector('[data-test-script-state="notRunning"]')
    tab.keyboard.press(key)
    tab.get_by_text(then).wait_for()


def test_ten_unsure_verdicts_are_settled_with_ten_key_presses(db, tab):
    store(db, run("a", [0] * 6, verdicts=UNSURE), run("b", [0] * 4, verdicts=UNSURE))
    with serving(db.path) as address:
        ready(tab, address)
        ready(tab, tab.locator("a[href*='status=unsure']:not([href*='of='])").evaluate("link => link.href"))
        tab.get_by_role("button", name="Review these 10").click()
        tab.wait_for_url("**/*review=1*")
        tab.get_by_label("Your name").wait_for()
        ready(tab)
        tab.get_by_label("Your name").fill("Ada")
        tab.get_by_role("button", name="Start reviewing").click()
        tab.get_by_text("1 of 10, reviewed by Ada").wait_for()
        for done, key in enumerate("ynynynynyy", 1):
            press(tab, key, f"{done + 1} of 10, reviewed" if done < 10 else "All 10 are reviewed")
    assert [score for score, _ in reviews_in(db)] == [1, 0, 1, 0, 1, 0, 1, 0, 1, 1]
    assert leaderboard.rank()[["model", "accuracy", "unsure"]].values.tolist() == [["a", 100, 0], ["b", 0, 0]]


def test_a_rating_is_one_key_press(db, tab):
    store(db, rated("m", [5, 5, 5]))
    with serving(db.path) as address:
        ready(tab, f"{address}/questions?review=1")
        tab.get_by_label("Your name").fill("Ada")
        for key, then in (("Enter", "1 of 3, "), ("7", "2 of 3, "), ("0", "3 of 3, "), ("1", "All 3 are")):
            press(tab, key, then)
    assert leaderboard.rank()["mean"][0] == pytest.approx((7 + 10 + 1) / 3)


@pytest.mark.slow
def test_a_list_keeps_its_length_while_it_is_reviewed_with_notes_skips_and_undos(db, dashboard):
    store(db, run("m", [0] * 3, verdicts=UNSURE))
    screen = started(dashboard("questions", status="unsure"))
    next(box for box in screen.app.text_input if box.label == "Note").set_value("A synonym.")
    screen = screen.press("Correct")
    assert "2 of 3" in screen.text and "Ada: ✓ Correct · rules: ✗ Wrong (unsure)" in screen.text
    screen = screen.press("Skip").press("Wrong")
    assert "You reviewed 2 of 3" in screen.text
    assert reviews_in(db) == [(1, "A synonym."), (0, None)]
    screen = screen.press("Undo").press("Undo")
    assert "2 of 3" in screen.text and "What is item 1" in screen.text
    assert leaderboard.rank().unsure[0] == 2
    assert "2 responses match" in screen.follow("Back to the list").text


def test_undoing_a_review_that_only_repeated_an_earlier_one_keeps_that(db, dashboard):
    store(db, run("m", [0]))
    reviews.override(db, 0, True, "Ada")
    started(dashboard("questions")).press("Correct").press("Undo")
    assert leaderboard.rank().accuracy[0] == 100


def test_the_graders_disagreements_are_reviewed_in_the_same_way(db, dashboard):
    store(db, twice("m", [1, 1, 0, 0], [1, 0, 1, 0]))
    screen = started(dashboard("judges", view="disagreements"))
    assert "1 of 2" in screen.text and "What is item 1" in screen.text
    assert "All 2 are reviewed" in screen.press("Correct").press("Wrong").text


def test_and_so_are_the_verdicts_that_the_audit_doubts(db, dashboard):
    store(db, run("robbed", [0, 0, 1], response="right"))
    screen = started(dashboard("audit", check="judge_error"))
    assert "All 2 are reviewed" in screen.press("Correct").press("Correct").text
    assert leaderboard.rank().accuracy[0] == 100


def test_a_review_is_said_to_count_only_where_it_does(db, dashboard):
    outside = run("m", [0], variant="shuffled", ranked=False), run("m", [0], dataset="odd")
    store(db, run("m", [0, 0]), *outside, [Exclusion("bench", "odd", "it is odd")])
    leaderboard.correct("q1", exclude=True, reason="It is vague.")
    found = responses(db, [0, 1, 2, 3]).values()
    assert [reviews.why_uncounted(db, each, Counting()) for each in found] == [
        None,
        "this question has been left out",
        "this response is not part of the score",
        "odd is not in the overall score",
    ]
    assert "counts source alone" in reviews.why_uncounted(db, next(iter(found)), Counting("source"))
    screen = dashboard("questions", question="q0", as_published=1, **{"in": "main"})
    screen.app.text_input(key="reviewer-name").set_value("Ada")
    said = screen.press("Start").press("Correct").text
    assert "“As published” leaves out every review" in said and "counts on the board" not in said


@pytest.mark.parametrize(
    ("scale", "shortcuts", "key", "label", "score"),
    [
        ("1:10", "1234567890", "0", "10/10", 1),
        ("0:10", "0123456789T", "0", "0/10", 0),
        ("5:1", "12345", "2", "2", 0.75),
        ("-2:2", "01234", "3", "1", 0.75),
        ("0:100", "0123456789T", "7", "70", 0.7),
        ("0:1", "YN123456789", "5", "0.5", 0.5),
    ],
)
def test_the_keys_of_a_scale(scale, shortcuts, key, label, score):
    found = {each.shortcut: each for each in keys(Scale.parse(scale))}
    assert "".join(found) == shortcuts
    assert found[key] == (label, key, pytest.approx(score))
