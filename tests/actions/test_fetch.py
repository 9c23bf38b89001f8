import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from published_layouts import BIG_BENCH_HARD, CRAFT_MD, EVOUNA, MEDAGENTS, MMLU_PRO, OPEN_LLM, lay_out, tarred

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions import starter
from leaderboard.actions.import_results.job import ImportSummary
from leaderboard.formats.fetching.catalogue import CATALOGUE
from leaderboard.paths import cache_dir

COMMIT = "ab" * 20
DATA_SET = "datasets/Open-Style/Open-LLM-Benchmark"
# Real repositories hold other files too, and some of those look like results.
CLUTTER = {"README.md": "# Hello", "scripts/sample.csv": "model,question,correct\nstray,q,1\n"}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        if self.server.length:
            self.send_header("Content-Length", str(self.server.length))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *arguments):
        pass


def point_at(monkeypatch, port):
    for name in ("LEADERBOARD_GITHUB_URL", "HF_ENDPOINT"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(autouse=True)
def publisher(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files, server.asked, server.length = {}, [], None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        point_at(monkeypatch, server.server_port)
        yield server
        server.shutdown()


@pytest.fixture
def go_offline(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield lambda: point_at(monkeypatch, closed.getsockname()[1])


def archive_path(name):
    return f"/{CATALOGUE[name].repository}/archive/{CATALOGUE[name].commit}.tar.gz"


def cached_files():
    return [path for path in cache_dir().rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("name", "files", "responses"),
    [
        ("craft-md", CRAFT_MD, 16),
        ("mmlu-pro", MMLU_PRO, 3),
        ("medagents", MEDAGENTS, 6),
        ("big-bench-hard", BIG_BENCH_HARD, 3),
        ("evouna", EVOUNA, 4),
    ],
)
def test_an_entry_comes_from_its_pinned_commit(publisher, name, files, responses):
    publisher.files[archive_path(name)] = tarred(files | CLUTTER, "repository-commit/")
    runs = leaderboard.fetch(name)
    assert set(runs.benchmark) == {CATALOGUE[name].benchmark}
    assert runs.added.sum() == responses


def test_a_second_fetch_uses_the_cache(publisher, go_offline, cli):
    publisher.files[archive_path("evouna")] = body = tarred(EVOUNA, "top/")
    publisher.length, stages = len(body), []
    leaderboard.fetch("EVOUNA", progress=lambda *stage: stages.append(stage))
    assert stages[0] == ("Downloading evouna (MB)", 0, 1)
    go_offline()
    done = cli("fetch", "evouna")
    assert done.status == 0 and "already stored" in done.out and "Apache-2.0" in done.out
    listed = {entry["name"]: entry for entry in cli("fetch", "--json").json}
    assert [name for name, entry in listed.items() if entry["cached"] or entry["imported"]] == ["evouna"]
    assert all(
        entry[part] for entry in listed.values() for part in ("size", "licence", "citation", "caveats")
    )
    assert "evouna (imported)" in cli("fetch").out


WHOLE = tarred(EVOUNA | CLUTTER, "top/")


@pytest.mark.parametrize(
    ("body", "length", "message"),
    [
        (WHOLE[:-100], len(WHOLE), "broke off"),
        (WHOLE[:-4], None, "damaged or cut short"),
        (b"<html>Sign in to this network</html>", None, "damaged or cut short"),
        (b"", None, "damaged or cut short"),
        (None, None, "answered 404"),
    ],
    ids=["short of its length", "without its checksum", "a portal's page", "empty", "gone"],
)
def test_a_broken_download_stores_nothing(publisher, db, body, length, message):
    publisher.files[archive_path("evouna")], publisher.length = body, length
    with pytest.raises(LeaderboardError, match=message):
        leaderboard.fetch("evouna")
    assert not db.exists() and not cached_files()


@pytest.mark.parametrize("name", ["craft-md", "open-llm-leaderboard"])
def test_offline_is_one_clear_line(go_offline, cli, name):
    go_offline()
    done = cli("fetch", name)
    assert done.status == 2 and done.err.count("\n") == 1
    assert "you may be offline" in done.err and "--from PATH" in done.err


def test_from_takes_a_local_copy(publisher, cli, tmp_path):
    clone = lay_out(tmp_path / "clone", EVOUNA | CLUTTER)
    assert cli("fetch", "evouna", "--from", clone).out.startswith("Read 4 responses in 1 run")
    wrong = cli("fetch", "mmlu-pro", "--from", clone)
    assert wrong.status == 2 and "give a copy of the publisher's own files" in wrong.err
    assert not publisher.asked


def test_an_unknown_name_lists_the_known_ones(cli):
    done = cli("fetch", "mmlu")
    assert done.status == 2 and "choose from: craft-md, mmlu-pro" in done.err


def test_the_starter_needs_no_network(publisher, monkeypatch, db):
    loaded = []
    monkeypatch.setattr(starter, "load", lambda into: loaded.append(into) or ImportSummary())
    leaderboard.fetch("starter")
    assert loaded == [db] and not publisher.asked


def publish_data_set(publisher, files, configurations=None):
    listing = {"sha": COMMIT, "siblings": [{"rfilename": name} for name in ["README.md", *files]]}
    listing["cardData"] = {"configs": configurations}
    publisher.files[f"/api/{DATA_SET}/revision/main"] = json.dumps(listing).encode()
    for name, content in files.items():
        publisher.files[f"/{DATA_SET}/resolve/{COMMIT}/{name}"] = json.dumps(content).encode()


def test_each_configuration_of_the_data_set_is_a_model(publisher, go_offline):
    files = {"a/x.json": OPEN_LLM, "b.json": OPEN_LLM[:1], "q.json": [{"question": "?"}]}
    configurations = [
        {"config_name": "gpt4", "data_files": [{"split": "train", "path": "a/*"}]},
        {"config_name": "../up", "data_files": "b.json"},
        {"config_name": "questions", "data_files": ["q.json"]},
    ]
    publish_data_set(publisher, files, configurations)
    runs = leaderboard.fetch("open-llm-leaderboard")
    assert runs.groupby("model").added.sum().to_dict() == {"gpt4": 8, "_._up": 2}
    assert all(COMMIT[:12] in str(path) for path in cached_files())
    go_offline()
    assert leaderboard.fetch("open-llm-leaderboard").unchanged.sum() == 10


def test_one_bad_file_of_the_data_set_stores_nothing(publisher, db):
    publish_data_set(publisher, {"gpt4.json": OPEN_LLM, "other/train.json": {"error": "busy"}})
    with pytest.raises(LeaderboardError, match=r"other/train\.json: it is not a table of records"):
        leaderboard.fetch("open-llm-leaderboard")
    assert not db.exists() and not cached_files()
