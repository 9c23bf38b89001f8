"""Overrides, their history and undo, and the blind review of a random sample."""

import random
import subprocess
import sys
import time

import made
import pytest
from judged import review_log, stored_responses, twice, undo_review

import leaderboard
from leaderboard.actions import reviews
from leaderboard.actions.judges import correction, queue
from leaderboard.actions.scope import scope_of
from leaderboard.errors import LeaderboardError
from leaderboard.records import Verdict
from leaderboard.store import reads, verdicts
from leaderboard.store.database import Database
from leaderboard.view import View


def in_effect():
    query = "SELECT grader, correct, reason FROM results WHERE question_id = 'q0'"
    return Database().rows(query)[0]


def draw(db, size=20, seed=1, **filters):
    return queue.draw_sample(db, View(**filters), seed=seed, size=size)


def progress(db, sample):
    return queue.queue(db, sample.benchmark, sample.name)


def drawn_keys(db, sample):
    return [(r.run.model, r.question_id) for r in reads.responses_by_id(db, sample.response_ids)]


def test_overrides_count_and_undo_walks_back_through_them(db):
    made.store_once(db, made.run("m", [0, 0]))
    reviews.override(db, 0, True, " Ada ", "A synonym.")
    assert leaderboard.rank().accuracy[0] == 50
    assert leaderboard.rank(grader="source").accuracy[0] == 0
    reviews.override(db, 0, False, "Bo", "Too vague.")
    assert in_effect() == ("review", False, "Too vague.")
    undo_review(db, 0, "Cy")
    assert in_effect() == ("review", True, "A synonym.")
    undo_review(db, 0, "Cy")
    assert in_effect()[:2] == ("source", False)
    assert leaderboard.rank().accuracy[0] == 0
    history = review_log(db, 0).entries
    assert [(entry.author, entry.is_undo) for entry in history] == [
        *(("Ada", False), ("Bo", False), ("Cy", True), ("Cy", True))
    ]
    assert all(entry.time for entry in history)


@pytest.mark.slow
def test_any_mix_of_reviews_and_undos_leaves_the_right_one_in_effect(db):
    made.store_once(db, made.run("m", [0]))
    rng, stack = random.Random(3), []
    for step in range(14):
        if stack and rng.random() < 0.45:
            undo_review(db, 0, "Undoer")
            stack.pop()
        else:
            stack.append((f"author {step}", rng.choice([True, False, None])))
            reviews.decide(db, 0, stack[-1][1], stack[-1][0], "s")
        decided = [author for author, correct in stack if correct is not None]
        assert db.rows("SELECT author FROM verdicts WHERE in_effect") == [(decided[-1] if decided else None,)]


def test_an_undo_does_not_take_back_a_review_that_its_author_has_not_seen(db):
    made.store_once(db, made.run("m", [0]))
    reviews.override(db, 0, True, "Ada", "Right.")
    [seen] = review_log(db, 0).entries
    reviews.override(db, 0, False, "Bo", "Wrong.")
    for _ in range(2):
        reviews.undo(db, seen, "Ada")
    assert in_effect() == ("review", False, "Wrong.")


@pytest.mark.parametrize(
    ("response_id", "author", "note", "cause"),
    [(0, " ", "Why.", "who makes"), (99, "Ada", "Why.", "removed")],
)
def test_a_refused_override_stores_nothing(db, response_id, author, note, cause):
    made.store_once(db, made.run("m", [0]))
    with pytest.raises(LeaderboardError, match=cause):
        reviews.override(db, response_id, True, author, note)
    assert db.rows("SELECT grader FROM verdicts") == [("source",)]


def test_confirming_a_cut_off_reply_keeps_it_counted_as_one(db):
    made.store(db, made.run("m", [0], verdicts=[Verdict("source", False, "truncated")]))
    reviews.override(db, 0, False, "Ada", "It never answers.")
    assert leaderboard.rank().truncated[0] == 1
    reviews.override(db, 0, True, "Ada", "It does, in its first line.")
    assert leaderboard.rank()[["accuracy", "truncated"]].to_numpy().tolist() == [[100, 0]]


def test_a_seed_gives_the_same_sample_whatever_the_order_of_import(db, tmp_path):
    runs = [made.run("a", [1] * 40), made.run("b", [0] * 40)]
    other = Database(tmp_path / "other.duckdb")
    made.store(db, *runs)
    made.store(other, runs[1][::-1], runs[0])
    sample = draw(db)
    assert drawn_keys(db, sample) == drawn_keys(other, draw(other))
    assert {model for model, _ in drawn_keys(db, sample)} == {"a", "b"}
    assert drawn_keys(db, draw(db, seed=2)) != drawn_keys(db, sample)


def test_a_larger_size_lengthens_a_sample_and_keeps_its_reviews(db):
    made.store(db, made.run("a", [1] * 40))
    short = draw(db, 5)
    reviews.decide(db, short.response_ids[0], True, "Ada", short.name)
    longer = draw(db, 30)
    assert (longer.name, longer.response_ids[:5]) == (short.name, short.response_ids)
    assert len(draw(db, 10).response_ids) == 30
    assert progress(db, longer).next == short.response_ids[1]


def test_a_sample_holds_only_ranked_replies_under_its_filter(db):
    made.store(
        db,
        made.run("a", [1, None, 0], dataset="x"),
        made.run("a", [1, 1], dataset="x", variant="reworded", ranked=False),
        made.run("a", [1, 1], dataset="y"),
        made.run("b", [None, None], dataset="x"),
    )
    sample = draw(db, models="a", datasets="x")
    assert sorted(drawn_keys(db, sample)) == [("a", "q0"), ("a", "q2")]
    assert progress(db, sample).drawn_from == "x, a"
    with pytest.raises(LeaderboardError, match="none of these runs has recorded replies"):
        draw(db, models="b")
    with pytest.raises(LeaderboardError, match="holds nothing of y"):
        correction.by_review(db, scope_of(db, View(datasets="y")), progress(db, sample))


def test_only_the_reviewed_prefix_counts(db):
    made.store_once(db, made.run("m", [1] * 30))
    sample = draw(db)
    first, second, third, fourth = sample.response_ids[:4]
    for response_id in (first, third):
        reviews.decide(db, response_id, False, "Ada", sample.name)
    reviews.override(db, second, False, "Ada", "Not blind, so it fills no gap.")
    found = progress(db, sample)
    assert (found.decided, found.next) == ({first: False}, second)
    reviews.decide(db, second, None, "Ada", sample.name)
    found = progress(db, sample)
    assert (found.decided, found.next) == ({first: False, third: False}, fourth)
    assert leaderboard.rank().accuracy[0] == 90
    undo_review(db, third, "Ada")
    assert progress(db, sample).next == third


@made.built_once
def store_reviewed(db):
    """The grader passes 30 of 40, and a reviewer finds every third of those wrong. 20 are reviewed."""
    made.store(db, twice("m", [1] * 30 + [0] * 10, [0] * 40))
    sample = draw(db)
    given = [(n, Verdict("review", n < 30 and n % 3 > 0, sample=sample.name)) for n in sample.response_ids]
    verdicts.add_verdicts(db, given)
    return sample


@pytest.fixture
def reviewed(db):
    return store_reviewed(db)


def test_the_sample_gives_the_error_rate_and_overrides_change_no_estimate(db, reviewed, cli):
    accepted = sum(number < 30 and number % 3 == 0 for number in reviewed.response_ids)
    [row] = before = cli("judges", "--show", "corrected", "--json").json
    assert (row["grader"], row["accuracy"], row["sampled"]) == ("source", pytest.approx(75), 20)
    assert row["error_rate"] == pytest.approx(100 * accepted / 20)
    assert row["board_low"] < row["low"] < 50 < row["high"] < row["board_high"]
    assert f"accepted {accepted} wrong answers and rejected 0" in cli("judges", "--show", "corrected").out
    assert leaderboard.judges(show="corrected", grader="rules").accuracy[0] == 0

    outside = next(number for number in range(30, 40) if number not in reviewed.response_ids)
    for response_id in (outside, *reviewed.response_ids[:3]):
        reviews.override(db, response_id, True, "Bo", "Picked by hand.")
    assert cli("judges", "--show", "corrected", "--json").json == before
    assert "no error rate" in cli("judges").out


def test_a_sample_and_its_undos_survive_an_export(db, reviewed, tmp_path):
    reviews.override(db, reviewed.response_ids[0], True, "Bo", "On second thoughts.")
    undo_review(db, reviewed.response_ids[0], "Bo")
    leaderboard.export(tmp_path / "all.csv")
    leaderboard.import_results(tmp_path / "all.csv", db=tmp_path / "copy.duckdb")
    assert leaderboard.judges(show="corrected", db=tmp_path / "copy.duckdb").equals(
        leaderboard.judges(show="corrected")
    )
    assert leaderboard.rank(db=tmp_path / "copy.duckdb").equals(leaderboard.rank())


def test_a_run_that_has_grown_is_no_longer_corrected(db, reviewed):
    made.store(db, made.run("m", [1] * 45)[40:])
    found = leaderboard.judges(show="corrected")
    assert "changed since" in found.note.item()
    assert found.corrected.isna().all()


def test_too_few_reviews_give_no_interval(db):
    made.store_once(db, made.run("m", [1] * 30))
    sample = draw(db)
    reviews.decide(db, sample.response_ids[0], True, "Ada", sample.name)
    found = leaderboard.judges(show="corrected")
    assert found.low.isna().all()
    assert "Needs 10" in found.note[0]


REVIEWER = """
import sys
from leaderboard.actions import reviews
from leaderboard.store import reads
from leaderboard.store.database import Database

for step in range(10_000):
    reviews.override(Database(), step % 8, step % 3 > 0, sys.argv[1], str(step))
    print(step, flush=True)
    if step % 4 == 3:
        last, _ = reviews.last_of(reads.responses_by_id(Database(), [step % 8])[0])
        reviews.undo(Database(), last, sys.argv[1])
"""


@pytest.mark.slow
def test_a_killed_reviewer_loses_no_acknowledged_review(db):
    made.store(db, made.run("m", [0] * 8))
    reviews.override(db, 3, True, "first", "So that an undo has something to restore.")
    rng = random.Random(0)
    for author in "abcd":
        with subprocess.Popen([sys.executable, "-c", REVIEWER, author], stdout=subprocess.PIPE) as reviewer:
            acknowledged = [reviewer.stdout.readline() for _ in range(rng.randint(1, 4))]
            time.sleep(rng.uniform(0, 0.3))
            reviewer.kill()
            acknowledged += reviewer.stdout.readlines()
        notes = db.rows("SELECT reason FROM verdicts WHERE author = ? AND correct IS NOT NULL", [author])
        assert {int(line) for line in acknowledged} <= {int(note) for (note,) in notes}
        # Whole: the log, the verdicts in effect and the board's tallies all tell one story.
        counting = [reviews.last_of(r)[0] for r in stored_responses(db)]
        expected = [bool(review and review.verdict.correct) for review in counting]
        assert (
            leaderboard.sql("SELECT correct FROM results ORDER BY question_id").correct.tolist() == expected
        )
        assert leaderboard.rank().accuracy[0] == 100 * sum(expected) / 8
