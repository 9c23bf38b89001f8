"""The Judges page, the blind review and the review of one response."""

import made
import pytest
from browsing import serving
from judged import twice
from streamlit import config

import leaderboard
from leaderboard.actions import reviews
from leaderboard.actions.judges import queue
from leaderboard.records import Verdict
from leaderboard.store import verdicts
from leaderboard.view import View

EVIDENCE = {"question": "q0", "in": "main", "run": "m:open:zero-shot"}
MARKUP = "<img src=x> **$a$**"


@pytest.fixture(autouse=True)
def listen_on(monkeypatch):
    """Pages believe that they are served on loopback, until `listen_on(address)`."""
    monkeypatch.delenv("LEADERBOARD_ALLOW_WRITES", raising=False)
    before = config.get_option("server.address")
    config.set_option("server.address", "127.0.0.1")
    yield lambda address: config.set_option("server.address", address)
    config.set_option("server.address", before)


def fill(view, **values):
    for label, value in values.items():
        [field] = [field for field in view.app.text_input if label in field.label.lower()]
        field.set_value(value)
    return view


def reviews_in(db):
    return db.rows("SELECT correct, author FROM verdicts WHERE grader = 'review' ORDER BY sequence")


def test_a_disagreement_is_one_click_away_and_its_evidence_one_more(db, page):
    made.store(
        db,
        twice("terse", [1, 1, 0, 0], [1, 1, 1, 0]),
        twice(MARKUP, [1, 1, 1, 0], [1, 0, 0, 0]),
        made.run("terse", [1, 1, 1, 1], "mcq"),
    )
    view = page("judges")
    assert "rules agrees with source on 62.5% of 8 responses (kappa 0.25)" in view.text
    assert [[cell.split()[0] for cell in row[1:]] for row in view.tables["confusion"][1:]] == [
        *(["3", "1"], ["2", "2"])
    ]
    assert "2 of 2 runs change place" in view.text
    assert "50.0 points under source and 25.0 under rules" in view.text
    assert MARKUP in view.text
    assert "img" not in view.tags
    listed = view.follow("read them")
    assert len(listed.tables["disagreements"]) == 1 + 3
    assert "terse on main / q2" in listed.choose("side", "grader").follow("What is item 2").text


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"model": "once"}, "Only one grader"),
        ({"model": "agreed"}, "kappa undefined"),
        ({"model": "agreed", "view": "disagreements"}, "never disagree"),
        ({"model": "apart"}, "no response in common"),
        ({"judge": "gone", "side": "x", "view": "disagreements", "disagreements_page": "9"}, "“gone”"),
        ({"view": "review", "sample": "gone"}, "Review a random sample"),
    ],
)
def test_an_odd_link_gets_a_helpful_page(shared, dashboard, parameters, words):
    runs = [twice("agreed", [1], [1]), twice("apart", [1], [None]), twice("split", [1], [0])]
    shared(made.store, *runs, made.run("once", [1]))
    assert words in dashboard("judges", **parameters).text


@pytest.mark.slow
def test_the_queue_hides_the_verdict_until_the_reviewer_has_decided(db, dashboard):
    made.store(db, made.run("secret-model", [1, 1, 1], verdicts=[Verdict("source", True, reason="Secret.")]))
    view = dashboard("judges", view="review")
    assert "give your name" in view.press("Draw").text
    view = fill(view, name="Ada").press("Draw")
    assert "1 of 3" in view.text
    assert not any(word in view.text for word in ("Correct", "Secret", "secret-model"))
    view = view.press("Wrong")
    assert "Ada: ✗ Wrong · source: ✓ Correct" in view.text
    assert "wrong on 100.0% of the 1 response reviewed" in view.text
    assert "1 of 3" in view.press("Undo").text
    view = view.press("Correct").press("Can't tell").press("Wrong")
    assert "All 3 are reviewed" in view.text
    assert "wrong on 50.0% of the 2 responses reviewed" in view.text


def test_a_reviewed_sample_shows_the_corrected_accuracy(db, dashboard):
    made.store(db, made.run("m", [1] * 8 + [0] * 4))
    sample = queue.draw_sample(db, View(), seed=0, size=12)
    given = [(n, Verdict("review", n < 6, author="Ada", sample=sample.name)) for n in sample.response_ids]
    verdicts.add_verdicts(db, given)
    [_, row] = dashboard("judges", view="review").follow(sample.name).tables["corrected"]
    assert [cell.split()[0] for cell in row[1:3]] == ["66.7", "50.0"]


def test_only_a_review_that_was_not_blind_brings_the_warning_about_chosen_ones(db, page):
    made.store(db, made.run("m", [1, 1]), made.run("other", [1, 1]))
    sample = queue.draw_sample(db, View(), seed=0, size=4)
    blind = Verdict("review", True, author="Ada", sample=sample.name)
    verdicts.add_verdicts(db, [(number, blind) for number in sample.response_ids[1:]])
    reviews.decide(db, sample.response_ids[0], True, "Ada", sample.name)
    said = page("judges").text
    assert "agrees with review" in said and "chose to make" not in said
    reviews.override(db, 0, False, "Ada")
    assert "chose to make" in page("judges").text
    assert "chose to make" not in page("judges", model="other").text


@pytest.mark.slow
def test_a_verdict_is_overruled_and_restored_in_the_drill_down(db, dashboard):
    made.store(db, made.run("m", [0, 0]))
    view = fill(dashboard("questions", **EVIDENCE), name="Ada").press("Start")
    view = fill(view, note=MARKUP).press("Correct")
    assert "counts on the board" in view.text
    assert "✓ Correct by review" in view.text
    assert MARKUP in view.text
    assert "img" not in view.tags
    assert leaderboard.rank().accuracy[0] == 50
    view = view.press("Undo")
    assert "Undid the review by Ada" in view.text
    assert "undone" in view.text
    assert leaderboard.rank().accuracy[0] == 0


@pytest.mark.slow
def test_off_loopback_the_server_refuses_every_review(db, dashboard, listen_on, monkeypatch):
    """Each button is drawn enabled, and pressed once the server is read-only: only the server can refuse."""
    made.store(db, made.run("m", [0, 0, 0]))

    def signed(name, **parameters):
        return fill(dashboard(name, **parameters), name="Ada")

    signed("judges", view="review").press("Draw").press("Correct")
    signed("questions", **EVIDENCE).press("Start").press("Correct")
    [(sample,)] = db.rows("SELECT sample FROM samples")
    presses = [
        (signed("judges", view="review"), "Draw"),
        (signed("judges", view="review", sample=sample).press("Start"), "Wrong"),
        (signed("judges", view="review", sample=sample).press("Start"), "Undo"),
        (signed("questions", **EVIDENCE).press("Start"), "Wrong"),
        (signed("questions", **EVIDENCE).press("Start"), "Undo"),
        (signed("questions", review=1).press("Start"), "Wrong"),
    ]
    listen_on("0.0.0.0")
    revision = db.revision()
    for view, button in presses:
        assert "Nothing was saved: This dashboard is read-only" in view.press(button).text
    assert db.revision() == revision
    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")
    signed("questions", **EVIDENCE).press("Start").press("Wrong")
    assert reviews_in(db)[-1] == (False, "Ada")


def test_one_key_press_gives_a_verdict_in_chromium(db, tab):
    made.store(db, made.run("m", [1, 1, 1, 1]))
    with serving(db.path) as address:
        tab.goto(f"{address}/judges?view=review")
        # Its letters are the keys that decide, and must decide nothing here.
        tab.get_by_label("Your name").press_sequentially("Sunny")
        tab.keyboard.press("Enter")
        for place, key in ((1, "y"), (2, "n"), (3, "u"), (2, "s"), (3, "n"), (4, None)):
            tab.get_by_text(f"{place} of 4, reviewed by Sunny").wait_for()
            tab.wait_for_selector('[data-test-script-state="notRunning"]')
            if key:
                tab.get_by_role("button", name="Undo" if key == "u" else "Wrong").wait_for()
                tab.keyboard.press(key)
    assert reviews_in(db) == [(correct, "Sunny") for correct in (True, False, None, None, False)]
