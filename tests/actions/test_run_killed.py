import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import osq
import pytest
from asking import write_lines
from publishers import point_at, publish_data_set, publishing
from scripted_server import ScriptedServer

import leaderboard

QUESTIONS, AT_ONCE = 120, 4
# Small batches, so that some of the kills fall while one is being stored.
COMMAND = (
    "from leaderboard import cli; from leaderboard.actions.run import runner; runner.BATCH = 30; cli.main()"
)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_run_stopped_at_random_moments_loses_only_the_calls_in_flight(tmp_path):
    rows = [{"question": f"Say {number}.", "gold": str(number)} for number in range(QUESTIONS)]
    path = write_lines(tmp_path / "echo.jsonl", rows)
    chance, reached, moment = random.Random(0), threading.Event(), 0

    def echo(call):
        if call.number >= moment:
            reached.set()
        return call.prompt.partition("Say ")[2].partition(".")[0]

    with ScriptedServer(echo, latency=0.02) as server:
        command = [sys.executable, "-c", COMMAND, "run", path, "--model", "m", "--base-url", server.url]
        command += ["--concurrency", str(AT_ONCE)]
        stops = [(signal.SIGINT, 0), (signal.SIGKILL, 0.3), (signal.SIGKILL, 0.3)]
        for stop, delay in stops:
            moment = len(server.calls) + chance.randrange(5, 28)
            reached.clear()
            with subprocess.Popen(
                command, stderr=subprocess.PIPE, text=True, preexec_fn=_heed_ctrl_c
            ) as process:
                assert reached.wait(120)
                time.sleep(chance.uniform(0, delay))
                process.send_signal(stop)
                complaint = process.stderr.read()
            if stop == signal.SIGINT:
                assert (process.returncode, complaint.count("\n")) == (130, 1)
                assert "resumes" in complaint
        leaderboard.run(path, model="m", base_url=server.url)

    assert QUESTIONS <= len(server.calls) <= QUESTIONS + len(stops) * AT_ONCE
    counts = leaderboard.sql("SELECT count(*), count(DISTINCT question_id), sum(correct::INT) FROM results")
    assert counts.values.tolist() == [[QUESTIONS] * 3]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_downloaded_run_killed_while_asking_and_while_judging_resumes(monkeypatch):
    questions, reached, moment = 30, threading.Event(), 0

    def script(call):
        if call.number >= moment:
            reached.set()
        return osq.answer(call)

    with publishing() as hub, ScriptedServer(script, latency=0.02) as server:
        point_at(monkeypatch, hub.server_port)
        monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        publish_data_set(hub, {"questions/ARC.json": osq.questions("ARC", questions)})
        command = [sys.executable, "-m", "leaderboard", "run", "osq-bench", "--model", "m", "--judge", "j"]
        command += ["--base-url", server.url, "--concurrency", str(AT_ONCE)]
        for moment, asked in [(10, "m"), (2 * questions + AT_ONCE + 8, "j")]:
            reached.clear()
            with subprocess.Popen(command) as process:
                assert reached.wait(120)
                process.kill()
            assert server.calls[moment].body["model"] == asked
        leaderboard.run("osq-bench", model="m", judge="j", base_url=server.url)

    calls = Counter(call.body["model"] for call in server.calls)
    assert 2 * questions <= calls["m"] <= 2 * questions + AT_ONCE
    assert questions <= calls["j"] - 1 <= questions + AT_ONCE
    assert sum(path.endswith("ARC.json") for path in hub.asked) == 1
    board = leaderboard.rank().set_index("format")[["grader", "accuracy", "questions", "unsure"]]
    assert board.loc["open"].tolist() == ["judge:j+unsure", 50, questions, 0]


def _heed_ctrl_c():
    """A test run in the background would pass on its indifference to SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
