"""Renaming a model: what follows it, and the undo."""

import pytest
from made import run, store

import leaderboard
from leaderboard.actions.judges.queue import draw_sample, queue
from leaderboard.records import Alias, Change, Claim, ModelDetails
from leaderboard.store import facts
from leaderboard.view import View


def known_of(db):
    return {fact for fact in facts.stored_facts(db) if not isinstance(fact, Change)}


def test_undoing_a_merge_restores_runs_and_facts(db, cli):
    known = [Claim("bench", "a", 50), Alias("A1", "a"), ModelDetails("a", "One"), ModelDetails("b", "Two")]
    store(db, run("a", [1, 0]), run("b", [1, 1], "mcq"), known)
    before = known_of(db), leaderboard.rank().to_json()
    assert "merged" in cli("rename", "a", "b").out
    with pytest.raises(leaderboard.LeaderboardError, match="never renamed"):
        leaderboard.rename("b", "c", undo=True)
    assert "a has its name back, with 1 run" in cli("rename", "a", "b", "--undo").out
    assert (known_of(db), leaderboard.rank().to_json()) == before


def test_a_review_sample_goes_on_after_renames(db):
    store(db, run("a", [1, 0] * 10), run("b", [1, 1] * 10))
    first = draw_sample(db, View(models=["a", "b"]), seed=3, size=10)
    leaderboard.rename("a", "x")
    leaderboard.rename("x", "z")
    longer = draw_sample(db, View(), seed=3, size=15)
    assert (longer.name, longer.response_ids[:10]) == (first.name, first.response_ids)
    assert queue(db, "bench", first.name).drawn_from == "z + b"


@pytest.mark.slow
def test_the_form_reports_clears_itself_and_asks_before_a_merge(db, dashboard, monkeypatch):
    def rename(screen, old, new):
        screen.app.get_by_key("rename-old").set_value(old)
        screen.app.get_by_key("rename-new").set_value(new)
        return screen.after(screen.app).press("Rename")

    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")
    store(db, run("a", [1, 0]), run("b", [1, 1], "mcq"))
    screen = rename(dashboard("data"), "a", "c")
    assert "a is now c." in screen.text
    screen = screen.press("Rename")
    assert "choose the model" in screen.text and "Fetch published results" in screen.text
    screen = rename(screen, "b", "c")
    assert "Merge the runs of b" in screen.text and set(leaderboard.rank().model) == {"b", "c"}
    screen = screen.press("Merge them")
    assert set(leaderboard.rank().model) == {"c"}
    screen = screen.follow("See the log of changes").follow("Undo…")
    screen.app.get_by_key("undo-author").set_value("Ada")
    assert "b has its name back" in screen.press("Undo").text
    assert set(leaderboard.rank().model) == {"b", "c"}
