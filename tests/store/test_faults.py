"""A kill or a full disk never costs an acknowledged write, and never leaves half a run."""

import random
import signal
import subprocess
import sys
import time

import pytest
from made import run, store

import leaderboard
from leaderboard.store import reads

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

SIZE = 1500
IMPORTER = f"""
import itertools, sys
from made import run, store
from leaderboard.store.database import Database
for number in itertools.count():
    store(Database(), run(f"{{sys.argv[1]}}-{{number}}", [1, 0, 1] * {SIZE // 3}))
    print(f"{{sys.argv[1]}}-{{number}}", flush=True)
"""
# Past this size a write fails, as on a full disk.
LIMITED = """
import resource, signal, sys
from leaderboard.cli import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
limit = int(sys.argv.pop(1))
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
main()
"""


def sizes(db):
    """Each model's responses, verdicts and tallied questions, which are equal in a whole run."""
    responses = dict(db.rows("SELECT model, count(*) FROM results GROUP BY 1"))
    verdicts = dict(db.rows("SELECT model, count(*) FROM verdicts GROUP BY 1"))
    tallied = leaderboard.rank().set_index("model").questions
    return {
        model: {responses.get(model), verdicts.get(model), tallied.get(model)}
        for model in reads.runs(db).model
    }


@pytest.mark.slow
def test_kill_9_during_imports(db, request):
    rng, acknowledged = random.Random(0), set()
    for attempt in range(6):
        command = [sys.executable, "-c", IMPORTER, f"m{attempt}"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=request.path.parents[1] / "support"
        ) as child:
            first, start = child.stdout.readline(), time.monotonic()
            second = child.stdout.readline()
            time.sleep(rng.uniform(0.3, 1) * (time.monotonic() - start))  # somewhere within the third import
            child.send_signal(signal.SIGKILL)
            acknowledged |= {*(first + second + child.stdout.read()).split()}
        found = sizes(db)
        assert len(acknowledged) >= 2 * (attempt + 1)
        assert acknowledged <= set(found)
        assert all(counts == {SIZE} for counts in found.values())


@pytest.mark.slow
@pytest.mark.parametrize("room", ["none for staging", "none for the database"])
def test_a_full_disk(db, cli, tmp_path, room):
    rng = random.Random(0)
    store(db, run("kept", [1] * 3))
    (tmp_path / "bench").mkdir()
    for model in range(
        30
    ):  # the limit is for each file, so none that is staged may be as large as the database
        rows = "".join(f"new{model},q{n},{rng.randbytes(1000).hex()},1\n" for n in range(300))
        (tmp_path / "bench" / f"{model}.csv").write_text(f"model,question_id,response,correct\n{rows}")
    limit = 100_000 if room == "none for staging" else db.path.stat().st_size + 300_000
    command = [sys.executable, "-c", LIMITED, str(limit), "import", tmp_path / "bench"]
    failed = subprocess.run(command, capture_output=True, text=True)
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1), failed.stderr
    assert ("TMPDIR" if room == "none for staging" else "check the free space") in failed.stderr
    found = sizes(db)
    assert found.pop("kept") == {3}
    assert all(counts == {300} for counts in found.values())

    assert cli("import", tmp_path / "bench").status == 0
    assert len(sizes(db)) == 31


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "leaderboard", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "streamlit", "openai", "duckdb", "numpy", "torch"}


@pytest.mark.slow
def test_output_that_takes_only_ascii_loses_no_report(db, monkeypatch):
    store(db, run("São", [1]), run("b", [1]))
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = subprocess.run([sys.executable, "-m", "leaderboard", "rank"], capture_output=True, check=True)
    assert "São".encode() in done.stdout
