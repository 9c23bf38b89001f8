import json
import shutil
import socket
import ssl
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from published_layouts import BIG_BENCH_HARD, CRAFT_MD, EVOUNA, MEDAGENTS, MMLU_PRO, OPEN_LLM, lay_out, tarred
from publishers import COMMIT, DATA_SET, archive_path, hub_headers, point_at, publish_data_set, publishing

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions import starter
from leaderboard.actions.import_results.job import ImportSummary
from leaderboard.formats.fetching.cards import configurations
from leaderboard.formats.fetching.catalogue import CATALOGUE
from leaderboard.paths import cache_dir

# Real repositories hold other files too, and some of those look like results.
CLUTTER = {"README.md": "# Hello", "scripts/sample.csv": "model,question,correct\nstray,q,1\n"}


@pytest.fixture(autouse=True)
def publisher(monkeypatch):
    with publishing() as server:
        point_at(monkeypatch, server.server_port)
        yield server


@pytest.fixture
def go_offline(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield lambda: point_at(monkeypatch, closed.getsockname()[1])


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each sleep, none of which is slept."""
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    return slept


def cached_tables():
    return list(cache_dir().rglob("*.json"))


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


def test_an_unreadable_configuration_fails_alone(publisher, db, cli):
    files = {"gpt4.json": OPEN_LLM, "other/a.json": OPEN_LLM, "other/train.json": {"error": "busy"}}
    configurations = [
        {"config_name": "gpt4", "data_files": "gpt4.json"},
        {"config_name": "other"},
        {"config_name": "odd", "data_files": 5},
    ]
    publish_data_set(publisher, files, configurations)
    done = cli("fetch", "open-llm-leaderboard")
    assert (
        done.status == 2
        and "other/train.json: it is not a table of records" in done.err
        and "'odd' has no table" in done.err
    )
    assert set(leaderboard.rank().model) == {"gpt4"}
    publish_data_set(
        publisher, files | {"other/train.json": [OPEN_LLM[0] | {"question": "New?"}]}, configurations[:2]
    )
    publisher.asked.clear()
    assert set(leaderboard.fetch("open-llm-leaderboard").model) == {"gpt4", "other"}
    assert [path.rpartition("/")[2] for path in publisher.asked] == ["main", "train.json"]


def test_a_data_set_with_no_readable_file_stores_nothing(publisher, db):
    publish_data_set(publisher, {"other/train.json": {"error": "busy"}})
    with pytest.raises(LeaderboardError, match=r"other/train\.json: it is not a table of records"):
        leaderboard.fetch("open-llm-leaderboard")
    assert not db.exists() and not cached_tables()


@pytest.mark.parametrize(
    ("entry", "found"),
    [
        ({"data_files": "./a/*.json"}, ["a/x.json"]),
        ({"data_files": "a/**/*.json"}, ["a/x.json", "a/b/x.json"]),
        ({"data_files": [{"split": "test", "path": ["**/x.js?n"]}]}, ["x.json", "a/x.json", "a/b/x.json"]),
        ({"data_dir": "a", "data_files": "[a-c]/*"}, ["a/b/x.json"]),
        ({"data_dir": "./a/"}, ["a/x.json", "a/b/x.json"]),
    ],
)
def test_a_cards_patterns(entry, found):
    files = ["x.json", "a/x.json", "a/b/x.json", "a/README.md"]
    assert configurations(files, [entry | {"config_name": "m"}]) == {"m": found}


def test_files_of_one_name_in_two_folders_are_both_kept(publisher):
    publish_data_set(publisher, {"m/x/train.json": OPEN_LLM[:1], "m/y/train.json": OPEN_LLM[2:3]})
    assert leaderboard.fetch("open-llm-leaderboard").added.sum() == 4


@pytest.mark.parametrize(
    ("name", "path"),
    [("evouna", archive_path("evouna")), ("open-llm-leaderboard", f"/api/{DATA_SET}/revision/main")],
)
def test_a_busy_server_is_waited_for(publisher, monkeypatch, waits, db, name, path):
    monkeypatch.setattr("leaderboard.models.waiting.time", SimpleNamespace(time=lambda: 0))
    publisher.files[archive_path("evouna")] = WHOLE
    publish_data_set(publisher, {"a.json": OPEN_LLM})
    date = {"Retry-After": "Thu, 01 Jan 1970 00:00:30 GMT"}
    too_long = (429, {"Retry-After": 301})
    publisher.first[path] = [(429, {"Retry-After": 7}), (503, date), *[(429, {})] * 3, too_long, (429, {})]
    for _ in range(2):
        with pytest.raises(LeaderboardError, match="answered 429"):
            leaderboard.fetch(name)
        assert waits == [7, 30, 8, 16] and not db.exists()
    assert leaderboard.fetch(name).added.sum()


def test_a_busy_hub_is_waited_for_and_what_arrived_is_kept(publisher, waits, db):
    publish_data_set(publisher, {"a.json": OPEN_LLM, "b.json": OPEN_LLM})
    publisher.first[f"/{DATA_SET}/resolve/{COMMIT}/b.json"] = [(429, {"Retry-After": 20})] * 9
    with pytest.raises(LeaderboardError, match="answered 429"):
        leaderboard.fetch("open-llm-leaderboard")
    assert min(waits) >= 20 and not db.exists() and not leaderboard.fetch().cached.any()
    assert set(leaderboard.fetch("open-llm-leaderboard").model) == {"a", "b"}
    assert sum(path.endswith("/a.json") for path in publisher.asked) == 1


def test_a_file_that_the_hub_cuts_short_is_not_kept(publisher, waits, db):
    publish_data_set(publisher, {"a.json": OPEN_LLM})
    path = f"/{DATA_SET}/resolve/{COMMIT}/a.json"
    publisher.first[path] = [(200, hub_headers(publisher.files[path]) | {"Content-Length": 1_000_000})] * 20
    with pytest.raises(LeaderboardError, match=r"a\.json: the download broke off"):
        leaderboard.fetch("open-llm-leaderboard")
    assert not db.exists() and not cached_tables()


def test_a_missing_file_or_one_named_out_of_the_cache_fails_alone(publisher, cli):
    publish_data_set(publisher, {"a.json": OPEN_LLM, "gone.json": OPEN_LLM, "b/../../up.json": OPEN_LLM})
    del publisher.files[f"/{DATA_SET}/resolve/{COMMIT}/gone.json"]
    done = cli("fetch", "open-llm-leaderboard")
    assert done.status == 2 and "gone.json: the server answered 404" in done.err and "up.json" in done.err
    assert {path.name for path in cached_tables()} == {"a.json"}


@pytest.mark.parametrize("listing", [b"<html>Sign in to this network</html>", b"[]", b'{"id": "x"}'])
def test_a_reply_that_lists_no_data_set_is_a_clear_error(publisher, listing):
    publisher.files[f"/api/{DATA_SET}/revision/main"] = listing
    with pytest.raises(LeaderboardError, match="it lists no files"):
        leaderboard.fetch("open-llm-leaderboard")


def test_a_malformed_token_is_refused_without_repeating_it(publisher, monkeypatch, cli):
    monkeypatch.setenv("HF_TOKEN", "made up")
    done = cli("fetch", "open-llm-leaderboard")
    assert "HF_TOKEN" in done.err and "made up" not in done.err and not publisher.asked


def test_the_token_goes_to_the_hub_alone(publisher, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up\n")
    publish_data_set(publisher, {"a.json": OPEN_LLM})
    table = json.dumps(OPEN_LLM).encode()
    with publishing() as elsewhere:
        elsewhere.files = {"/a": table, archive_path("evouna"): WHOLE}
        away = {"Location": f"http://127.0.0.1:{elsewhere.server_port}/a"}
        publisher.first[f"/{DATA_SET}/resolve/{COMMIT}/a.json"] = [(307, {"Location": "/moved"})]
        publisher.first["/moved"] = [(302, hub_headers(table) | away)]
        monkeypatch.setenv("LEADERBOARD_GITHUB_URL", f"http://127.0.0.1:{elsewhere.server_port}")
        leaderboard.fetch("open-llm-leaderboard")
        leaderboard.fetch("evouna")
    assert (publisher.tokens, elsewhere.tokens) == (["Bearer made-up"] * 3, [None, None])


def test_githubs_redirect_to_the_archive_is_followed(publisher):
    publisher.first[archive_path("evouna")] = [(302, {"Location": "/archive"})]
    publisher.files["/archive"] = WHOLE
    assert leaderboard.fetch("evouna").added.sum() == 4


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="needs OpenSSL's store")
def test_the_systems_certificates_decide_whom_to_trust(monkeypatch, tmp_path):
    key, certificate, tls = (
        tmp_path / "key.pem",
        tmp_path / "cert.pem",
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
    )
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls.load_cert_chain(certificate, key)
    with publishing(tls) as server:
        server.files[archive_path("evouna")], server.length = WHOLE, len(WHOLE)
        monkeypatch.setenv("LEADERBOARD_GITHUB_URL", f"https://127.0.0.1:{server.server_port}")
        with pytest.raises(LeaderboardError, match="certificate is not trusted"):
            leaderboard.fetch("evouna")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert leaderboard.fetch("evouna").added.sum() == 4
