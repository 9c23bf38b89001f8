import os
import pickle
import random
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest
from made import rated, run, store, store_once

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions.import_results.job import ingest
from leaderboard.records import REGRADED, Counting, Run, Verdict
from leaderboard.store import locking, readers, reads, schema, verdicts
from leaderboard.store.database import Database
from leaderboard.store.tallies import load_tallies

CSV = "model,question,gold,response,correct\n"


def test_a_response_comes_back_as_it_went_in(db):
    verdict = Verdict(
        "judge:j", True, "scored", "A", "why", (0, 2), "j", [{"role": "user", "content": "p"}], "raw"
    )
    [sent] = run(
        "m",
        [1],
        "mcq",
        tags={"subject": "é"},
        prompt=[{"role": "system", "content": "s"}],
        examples=[{"question": "q", "answer": "a"}],
        steps=[{"kind": "option", "score": -1.5}],
        usage={"seconds": 0.5},
        response=" a\x00\r\n",
        verdicts=[verdict],
    )
    store(db, [sent])
    assert [replace(found, id=None) for found in reads.iter_responses(db, 0)] == [sent]


def test_reading_creates_no_file(db, cli):
    assert "no results yet" in cli("rank").err
    assert not db.path.exists()


def test_the_same_content_again_changes_nothing(db):
    store_once(db, run("m", [1, 0]))
    revision = db.revision()
    store(db, run("m", [1, 0]))
    assert db.revision() == revision


def test_new_questions_extend_a_run(db):
    store_once(db, run("m", [1]))
    store(db, run("m", [1, 0, 0, 0]))
    assert leaderboard.rank().accuracy.tolist() == [25]


def test_different_responses_are_refused_and_nothing_is_stored(db):
    store_once(db, run("m", [1]))
    with pytest.raises(LeaderboardError, match=r"--replace.*--label"):
        store(db, run("other", [1]), run("m", [0, 1]))
    assert leaderboard.rank()[["model", "questions"]].to_numpy().tolist() == [["m", 1]]


def test_replace_overwrites_only_the_datasets_imported(db):
    store(db, run("m", [1, 1, 1], dataset="x"), run("m", [1], dataset="y"))
    store(db, run("m", [0], dataset="x"), replace=True)
    rows = leaderboard.sql("SELECT dataset, correct FROM results ORDER BY 1")
    assert rows.to_numpy().tolist() == [["x", False], ["y", True]]


def test_a_reply_takes_the_place_of_a_failed_call(db):
    store(db, run("m", [1, None]))
    store(db, run("m", [None, 0]))
    assert leaderboard.rank()[["accuracy", "unscored"]].to_numpy().tolist() == [[50, 0]]


def test_runs_with_other_ids_pair_by_text(db):
    renumbered = [
        replace(r, question_id=f"x{9 - n}", question=r.question.upper())
        for n, r in enumerate(run("b", [0, 1]))
    ]
    store(db, run("a", [1, 1]), renumbered[::-1])
    assert leaderboard.compare("a", "b").iloc[0][["wins", "losses", "pairs"]].tolist() == [1, 0, 2]
    assert sorted(leaderboard.explain("x9").model) == ["a", "b"]


def test_one_id_with_unrelated_texts_never_pairs(db):
    store(db, run("a", [1], question="Who wrote Emma?"), run("b", [1], question="How hot is lava?"))
    assert leaderboard.compare("a", "b").pairs.tolist() == [0]


def test_each_run_keeps_its_own_gold(db):
    store(db, run("a", [1], "mcq", gold=["A"]), run("b", [1], "mcq", gold=["B"]))
    assert leaderboard.compare("a", "b").pairs.tolist() == [1]
    assert leaderboard.sql("SELECT gold FROM results ORDER BY model").gold.tolist() == ["A", "B"]


def test_dry_run_stores_nothing(db, cli, tmp_path):
    (tmp_path / "r.csv").write_text(CSV + "m,q?,a,a,1\n")
    assert "Nothing has been stored" in cli("import", tmp_path / "r.csv", "--dry-run").out
    assert not db.path.exists()


def test_the_summary_says_which_ranks_moved(db, cli, tmp_path):
    for model, mark in (("old", 0), ("new", 1)):
        (tmp_path / "r.csv").write_text(CSV + f"{model},q?,a,a,{mark}\n")
        printed = cli("import", tmp_path / "r.csv").out
    assert "new (open, unspecified) enters at place 1" in printed
    assert "old (open, unspecified) moves from place 1 to 2" in printed


def test_a_newer_database_is_refused_untouched(db):
    store_once(db, run("m", [1]))
    with duckdb.connect(db.path) as connection:
        connection.execute("UPDATE meta SET format_version = 99")
    before = db.path.read_bytes()
    for attempt in (leaderboard.rank, lambda: store(db, run("n", [1])), lambda: leaderboard.rename("m", "n")):
        with pytest.raises(LeaderboardError, match="newer Marksheet"):
            attempt()
    assert db.path.read_bytes() == before


def test_an_older_database_is_migrated(db, monkeypatch, tmp_path):
    store_once(db, run("m", [1]))
    readers.close_idle()
    (tmp_path / "next.sql").write_text("CREATE TABLE later AS SELECT count(*) AS runs FROM runs")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, tmp_path / "next.sql"])
    assert db.rows("SELECT runs, format_version FROM later, meta") == [(1, len(schema.MIGRATIONS))]


@pytest.mark.parametrize("make", ["text", "other tables", "folder"])
def test_someone_elses_file_is_refused_untouched(db, make):
    if make == "folder":
        db.path.mkdir()
    elif make == "text":
        db.path.write_text("my notes")
    else:
        with duckdb.connect(db.path) as connection:
            connection.execute("CREATE TABLE mine AS SELECT 1")
    before = db.path.is_file() and db.path.read_bytes()
    with pytest.raises(LeaderboardError, match="--db"):
        store(db, run("m", [1]))
    assert before == (db.path.is_file() and db.path.read_bytes())


def test_a_database_held_by_another_program_says_so(db, cli):
    store_once(db, run("m", [1]))
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", hold, db.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        outcome = cli("sql", "FROM results")
    assert outcome.status == 2
    assert "another program has it open" in outcome.err


@pytest.mark.parametrize("read_only", [False, True])
def test_a_database_held_elsewhere_in_this_process_is_not_written(db, read_only):
    store_once(db, run("m", [1]))
    with duckdb.connect(db.path, read_only=read_only), pytest.raises(LeaderboardError, match="has it open"):
        store(db, run("n", [1]))
    assert len(leaderboard.rank()) == 1


def test_two_writes_within_one_tick_of_a_coarse_clock_are_both_seen(db, monkeypatch):
    store(db, run("m", [1]))
    frozen = os.stat_result(db.path.stat()[:10], {"st_mtime_ns": int(time.time()) * 10**9})
    stat = Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **kw: frozen if path == db.path else stat(path, **kw))
    before = db.revision()
    with db.writing():
        pass
    assert db.revision() != before


def test_waiting_for_a_turn_ends_with_a_message(db, monkeypatch):
    store_once(db, run("m", [1]))
    monkeypatch.setattr(locking, "TIMEOUT_SECONDS", 0.05)
    with locking.turn(db.path, write=True), pytest.raises(LeaderboardError, match="kept it busy"):
        leaderboard.sql("FROM results")


def test_a_file_that_is_swapped_is_read_afresh(db, tmp_path):
    store_once(db, run("m", [1]))
    shutil.copy(db.path, tmp_path / "backup")
    store(db, run("n", [1]))
    assert len(leaderboard.rank()) == 2
    shutil.copy(tmp_path / "backup", db.path)
    assert len(leaderboard.rank()) == 1


def test_reads_share_a_connection_until_someone_writes(db, monkeypatch):
    store_once(db, run("m", [1]))
    monkeypatch.setattr(readers, "LIFE_SECONDS", 60)
    monkeypatch.setattr(locking, "TIMEOUT_SECONDS", 1)
    with db.reading() as first:
        pass
    with db.reading() as second, db.reading() as at_the_same_time:
        assert first is second is not at_the_same_time
    with db.writing() as connection:
        connection.execute("UPDATE runs SET model = 'n'")
    assert db.rows("SELECT model FROM runs") == [("n",)]


def test_an_idle_reader_lets_another_process_write(db, monkeypatch):
    store_once(db, run("m", [1]))
    monkeypatch.setattr(readers, "LIFE_SECONDS", 0.01)
    monkeypatch.setattr(locking, "close_idle", lambda: None)  # another process cannot close our readers
    monkeypatch.setattr(locking, "TIMEOUT_SECONDS", 10)
    before = db.revision()
    with db.writing():
        pass
    assert db.revision() != before


def test_a_public_function_leaves_the_file_closed(db, monkeypatch):
    store_once(db, run("m", [1]))
    monkeypatch.setattr(readers, "LIFE_SECONDS", 60)
    pickle.loads(pickle.dumps(leaderboard.rank))()
    with duckdb.connect(db.path) as connection:
        assert connection.execute("SELECT model FROM results").fetchall() == [("m",)]


def test_a_data_file_given_as_the_database_is_named_as_such(cli, tmp_path):
    (tmp_path / "results.csv").write_text(CSV)
    assert "a data file, not a database" in cli("rank", "--db", tmp_path / "results.csv").err


def store_logs(db):
    """`rules` is the primary grader. Each verdict's reason is its place in the response's log."""
    logs = [
        [("rules", True), ("source", False), ("rules", False)],
        [("review", False), ("rules", True)],
        [("rules", True), ("review", False), ("review", None)],
        [("source", True)],
        [("rules", True), (REGRADED, False)],
        [("rules", True), (REGRADED, False), ("rules", None)],
    ]
    responses = run("m", [1] * len(logs))
    for response, log in zip(responses, logs, strict=True):
        response.verdicts = [Verdict(*mark, reason=str(place)) for place, mark in enumerate(log)]
    store(db, [Run(responses[0].run, "rules")], responses)


@pytest.mark.parametrize(
    ("counting", "places"),
    [
        (Counting(), [2, 0, 0, None, 1, 2]),
        (Counting("source"), [1, None, None, 0, None, None]),
        (Counting("review"), [None, 0, 2, None, None, None]),
        (Counting(as_published=True), [2, 1, 0, None, 0, 2]),
        (Counting("source", as_published=True), [1, None, None, 0, None, None]),
    ],
)
def test_which_verdict_counts(shared, counting, places):
    db = shared(store_logs)
    lacking = f"{counting.grader or 'rules'} has not graded this response."
    expected = [lacking if place is None else str(place) for place in places]
    assert [r.counted.reason for r in reads.responses_by_id(db, range(6), counting)] == expected
    reasons = db.rows(f"SELECT reason FROM {verdicts.graded('run_id = 0', counting)} ORDER BY response_id")
    assert [reason or lacking for (reason,) in reasons] == expected


def test_runs_pair_alike_whether_they_come_together_or_apart(db, tmp_path):
    draw = random.Random(0)
    texts = [None, *(f"Is {word} a word?" for word in ("ash", "birch", "cedar", "dogwood", "elm", "fir"))]
    runs = [
        [
            replace(response, question=draw.choice(texts), gold=[draw.choice("xy")])
            for dataset in "12345678"  # each is paired by itself
            for response in run(model, [1] * 4, dataset=dataset)
        ]
        for model in "abcd"
    ]
    apart = Database(tmp_path / "apart.duckdb")
    store(db, *runs)
    for each in runs:
        store(apart, each)
    query = (
        "SELECT model, dataset, question_id, question_no FROM responses JOIN runs USING (run_id) ORDER BY ALL"
    )
    assert db.rows(query) == apart.rows(query)


def test_the_summary_counts_a_review_that_comes_with_the_file(db):
    reviewed = run("m", [0], verdicts=[Verdict("review", True), Verdict("source", False)])
    assert [found.accuracy for found in ingest(db, reviewed, "made up").runs.values()] == [100]


def test_a_runs_tallies_are_whole_across_their_rows(db):
    ratings = [10, 1] * 300 + [5.5] * 500  # so the first row has no partial credit
    store(db, rated("a", ratings), rated("b", ratings[::-1][:700]))
    assert db.rows("SELECT max(len(question_no)) <= 512, count(*) > 6 FROM tallies") == [(True, True)]
    tallies = load_tallies(db, "bench")
    earned = tallies.counts["correct"] + tallies.counts["credit"]
    assert earned[0].tolist() == [(rating - 1) / 9 for rating in ratings]
    assert earned[1].tolist() == [(rating - 1) / 9 for rating in ratings[::-1][:700]] + [0] * 400
    assert list(tallies.runs.scales) == [{"main": "1:10"}] * 2
    assert list(reads.runs(db).graders.map(list)) == [["source"]] * 2
