"""What is removed or replaced stays in none of Marksheet's files."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import exam
import made
import pytest
from asking import capital_questions, write_lines
from scripted_server import ScriptedServer, failure

import leaderboard
from leaderboard.errors import LeaderboardError
from leaderboard.models.journal import Journal
from leaderboard.paths import cache_dir
from leaderboard.records import Decision, Question
from leaderboard.store import conversions
from leaderboard.store.database import Database

SECRET = Path(__file__).parents[1] / "fixtures" / "changes" / "secret.csv"
PRIVATE = "What should the patient Zebulon Quackenbush be given for his condition?"


def holding(folder, word="Quackenbush"):
    """The names of the files that have the word, with any database's tables, in which it may be compressed."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    found = {path.name for path in files if word.encode() in path.read_bytes()}
    for db in (Database(path) for path in files if path.suffix == ".duckdb"):
        tables = [name for (name,) in db.rows("SELECT table_name FROM duckdb_tables()")]
        cells = " UNION ALL ".join(f"SELECT '{t}' FROM {t} t WHERE contains(t::VARCHAR, $1)" for t in tables)
        found |= {name for (name,) in db.rows(cells, [word])}
    return found


@exam.only("duplicate", "unanswerable")
def test_a_removed_question_is_in_no_file(db, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    made.store_once(db, made.run("m", [1, 0]))
    leaderboard.import_results(SECRET)
    with ScriptedServer(lambda call: "Quackenbush is not described.\nUNANSWERABLE") as server:
        leaderboard.audit(benchmark="secret", ask="reader", ask_options={"base_url": server.url})
    leaderboard.audit(benchmark="secret")
    of_killed_commands = [".marksheet-scratch-1/.owner", "results.duckdb.tmp/spilled"]
    of_the_last_release = ["user-cache/marksheet/audits/0f0f", "results.duckdb.journal/0f0f.jsonl"]
    for name in [*of_killed_commands, *of_the_last_release]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(PRIVATE)
    (other := cache_dir() / "audits" / "another.benchmark").touch()
    db.path.chmod(0o640)
    assert "results.duckdb" in holding(tmp_path) and len(holding(cache_dir())) == 3

    leaderboard.remove(benchmark="secret")
    assert holding(tmp_path) == set()
    assert other.exists() and db.path.stat().st_mode & 0o777 == 0o640
    assert db.rows("SELECT model, correct FROM results") == [("m", True), ("m", False)]


def test_a_question_that_stays_takes_the_words_of_a_run_that_stays(db, tmp_path):
    private = made.run("a", [1], question=PRIVATE, gold=["Quackenbush's drops"])
    private += made.run("a", [1], dataset="private", question="Who is Quackenbush?")
    made.store(db, private, made.run("b", [1], question=None))
    asked = [Question("private", "q0", "Who is Quackenbush?"), Question("private", "dropped", "Which one?")]
    decided = [(conversions.key_of(each), Decision(True, "rules", "Quackenbush")) for each in asked]
    conversions.save_decisions(
        db, "bench", [*decided, (("main", "q1", 1), Decision(False, "rules", "Stays."))]
    )
    assert db.rows("SELECT count(*) FROM questions") == [(2,)]

    leaderboard.remove(model="a")
    assert holding(tmp_path) == set()
    assert db.rows("SELECT question, gold_text FROM questions") == [(None, "right")]
    assert [each.reason for each in conversions.decisions(db, "bench").values()] == ["Stays."]
    made.store(db, made.run("c", [1], question=PRIVATE.replace("given", "offered")))


@exam.only("duplicate")
def test_replacing_a_run_erases_the_old_one(db, tmp_path):
    made.store(db, made.run("m", [1, 0], question=PRIVATE))
    leaderboard.audit()
    assert "results.duckdb" in holding(tmp_path) and holding(cache_dir())
    made.store(db, made.run("m", [1, 0]), replace=True)
    assert holding(tmp_path) == set()


def test_the_journals_of_removed_runs_go_and_those_of_others_stay(db, tmp_path):
    questions = write_lines(tmp_path / "bench.jsonl", capital_questions())
    made.store_once(db, made.run("a", [1, 0]), made.run("b", [1, 0]))

    def interrupted(job, reply):
        def script(call):
            return failure(429, code="insufficient_quota") if call.number else reply

        with ScriptedServer(script) as server, pytest.raises(LeaderboardError, match="quota"):
            job(base_url=server.url, concurrency=1)

    interrupted(lambda **where: leaderboard.grade(model="a", judge="j", **where), "On Quackenbush: correct")
    interrupted(lambda **where: leaderboard.run(questions, model="a", format="mcq", **where), "Quackenbush")
    interrupted(lambda **where: leaderboard.run(questions, model="new", **where), "Paid for")
    assert len(holding(tmp_path)) == 2
    leaderboard.rename("a", "renamed")

    leaderboard.remove(model="renamed")
    assert holding(tmp_path) == set()
    assert [[key.model for key in about] for _, about in Journal.of_jobs(db.path)] == [["new"]]
    leaderboard.remove(model="b")  # the benchmark's last run
    assert holding(tmp_path, "Paid for") == set()


def test_a_removal_that_fails_changes_nothing(db, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    made.store_once(db, made.run("m", [1, 0]))
    monkeypatch.setattr("shutil.copymode", full)
    with pytest.raises(LeaderboardError, match="check the free space"):
        leaderboard.remove(model="m")
    assert db.rows("SELECT count(*) FROM results") == [(2,)]
    assert not list(tmp_path.glob(".marksheet-scratch-*"))


def bulky(model, **fields):
    rows, chance = made.run(model, [1] * 3000, **fields), random.Random(model)
    for row in rows:
        row.response = chance.randbytes(1000).hex()
    return rows


@pytest.mark.slow
def test_the_space_comes_back_and_a_users_own_table_stays(db):
    made.store(db, bulky("kept"))
    alone = db.path.stat().st_size
    made.store(db, bulky("gone"), bulky("gone", method="cot"))
    with db.writing() as own:
        own.execute("CREATE TABLE notes AS SELECT 'mine' AS note")
    assert db.path.stat().st_size > 1.5 * alone
    leaderboard.remove(model="gone")
    assert db.path.stat().st_size <= alone
    assert db.rows("FROM notes") == [("mine",)]


# Each folder's removal runs in a fork. The first is timed, and the others are killed at moments across that time.
KILLING = """if True:
    import os, signal, sys, time
    from pathlib import Path
    from leaderboard.actions.remove import remove

    def removing(folder, stop=None):
        if pid := os.fork():
            return pid
        rename = Path.replace
        def stopping(*arguments):
            stop == "after" and rename(*arguments)
            os.kill(os.getpid(), signal.SIGKILL)
        Path.replace = stopping if stop else rename
        remove(db=Path(folder, "results.duckdb"), benchmark="secret")
        os._exit(0)

    whole, before, after, *others = sys.argv[1:]
    os.waitpid(removing(before, "before"), 0)
    os.waitpid(removing(after, "after"), 0)
    start = time.monotonic()
    os.waitpid(removing(whole), 0)
    seconds = time.monotonic() - start
    for place, folder in enumerate(others):
        pid = removing(folder)
        time.sleep(seconds * (place + 1) / len(others))
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_kill_at_any_moment_leaves_the_old_database_or_the_new_one(db, tmp_path):
    def contents(database):
        return [
            database.rows(f"SELECT count(*), sum(hash(t)) FROM {t} t")
            for t in ("results", "verdicts", "tallies")
        ]

    made.store(db, bulky("kept"))
    new = contents(db)
    leaderboard.import_results(SECRET)
    old, copies = contents(db), [Database(tmp_path / str(n) / "results.duckdb") for n in range(15)]
    for copy in copies:
        copy.path.parent.mkdir()
        db.copy_to(copy.path)
    subprocess.run([sys.executable, "-c", KILLING, *(copy.path.parent for copy in copies)], check=True)
    assert [contents(copy) for copy in copies[:3]] == [new, old, new]
    for copy in copies:
        if contents(copy) == old:
            leaderboard.remove(db=copy.path, benchmark="secret")
        assert contents(copy) == new
        assert holding(copy.path.parent) == set()
