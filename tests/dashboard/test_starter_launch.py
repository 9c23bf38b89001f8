import pytest
from made import run, store, store_once

from leaderboard import LeaderboardError
from leaderboard.actions import starter
from leaderboard.store import reads


@pytest.fixture
def small_starter(monkeypatch):
    monkeypatch.setattr(starter, "load", lambda db: store(db, run("flan-t5-small", [1], benchmark="starter")))


@pytest.mark.slow
def test_the_dashboard_loads_it_once_and_one_step_removes_it(db, dashboard, small_starter):
    assert "small open models" in dashboard("leaderboard").text
    dashboard("data").press("Remove the starter results").press("Remove for good")
    assert "There are no results yet" in dashboard("leaderboard").text


def test_removing_it_spares_the_users_runs_on_its_benchmark(db, dashboard, small_starter):
    store(db, run("mine", [1], benchmark="starter"))
    starter.load(db)
    dashboard("data").press("Remove the starter results").press("Remove for good")
    assert list(reads.runs(db).model) == ["mine"]


def test_it_never_enters_a_database_that_the_user_made(db, dashboard, small_starter):
    store_once(db, run("mine", [1]))
    dashboard("leaderboard")
    assert reads.benchmarks(db) == ["bench"]


def test_the_users_own_results_open_first(db, dashboard, small_starter):
    store_once(db, run("mine", [1]))
    starter.load(db)
    assert "mine scores" in dashboard("leaderboard").text


def test_an_interrupted_first_launch_leaves_no_database(db, monkeypatch):
    def half(draft):
        store(draft, run("flan-t5-small", [1], benchmark="starter"))
        raise LeaderboardError("stopped")

    monkeypatch.setattr(starter, "load", half)
    with pytest.raises(LeaderboardError, match="stopped"):
        starter.load_at_first_launch(db)
    assert not db.exists()


def test_an_import_that_wins_the_race_is_kept(db, monkeypatch):
    def slowly(draft):
        store(draft, run("flan-t5-small", [1], benchmark="starter"))
        store(db, run("mine", [1]))

    monkeypatch.setattr(starter, "load", slowly)
    starter.load_at_first_launch(db)
    assert reads.benchmarks(db) == ["bench"]


def test_the_first_screen_offers_three_boards(db, dashboard, small_starter, monkeypatch):
    def fetched(db, name, progress):
        raise LeaderboardError(f"{name}: you seem to be offline")

    monkeypatch.setattr("leaderboard.actions.fetch.fetch_and_report", fetched)
    first = dashboard("leaderboard")
    assert "reported1" in first.follow("Open-LLM-Leaderboard").tables
    assert "craft-md: you seem to be offline" in first.press("GPT-4's real answers").text
