"""Pages of runs that are rated from 1 to 10."""

import random

import pytest
from made import rated, store, store_once
from test_links import assert_lands, linked_figures

import leaderboard
from leaderboard.records import Verdict


@pytest.fixture
def ratings(db):
    rng = random.Random(0)
    runs = [
        rated(
            model,
            [(rng.randint(low, 10), rng.randint(1, 10)) for _ in range(12)],
            dataset=name,
            format=format,
        )
        for model, low in (("a", 7), ("b", 1))
        for name in ("art", "law")
        for format in ("mcq", "open")
    ]
    for response in (response for run in runs for response in run):
        response.verdicts.append(Verdict("second", rng.random() < 0.5))
    store_once(db, *runs)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["leaderboard", "gap", "compare", "model", "judges", "robustness"])
def test_a_linked_rating_is_the_same_where_it_lands(ratings, page, name):
    screen = page(name)
    assert name == "judges" or "from 1 to 10" in screen.text
    for linked in linked_figures(screen, random.Random(0)):
        assert_lands(*linked)


def test_pages_give_the_mean_rating_and_say_what_becomes_of_partial_credit(ratings, page):
    mean = f"{leaderboard.rank(format='open')['mean'][0]:.2f} of 10"
    model = page("model", model="a")
    assert mean in model.opening
    assert mean in page("leaderboard").opening
    assert "Only full marks count as right here" in model.text
    assert len(page("compare").tables["trials"]) == 5
    assert "half marks are half right" in page("gap").text
    assert "more than half marks" in page("judges").text


def test_a_person_overrules_with_a_rating(ratings, dashboard):
    screen = dashboard("questions", question="q0", run="a:open:zero-shot", **{"in": "art"})
    screen.app.text_input(key="reviewer-name").set_value("Ann")
    screen = screen.press("Start")
    screen.app.number_input[0].set_value(11)
    screen = screen.press("Give this rating")
    assert "give a rating from 1 to 10" in screen.text
    screen.app.number_input[0].set_value(3.5)
    assert "3.5 of 10 by Ann" in screen.press("Give this rating").text


def test_a_blind_review_takes_a_rating(db, dashboard):
    store(db, rated("m", [10, 10]))
    screen = dashboard("judges", view="review")
    screen.app.text_input(key="reviewer-name").set_value("Ann")
    screen = screen.press("Draw")
    assert "How good is this reply?" in screen.text
    screen.app.number_input[0].set_value(5.5)
    assert "is off by 50.0% of the scale" in screen.press("Give this rating").text
