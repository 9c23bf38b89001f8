"""Who may write, and what a read-only visitor is shown."""

import gzip
import json
import os
import re
import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from made import run, store, store_once
from streamlit import config

import leaderboard
from leaderboard.actions import starter
from leaderboard.actions.import_results.job import ingest
from leaderboard.dashboard import access
from leaderboard.dashboard.access import Request
from leaderboard.present.urls import PAGES
from leaderboard.records import Claim, Run, Verdict

HERE = {"host": "localhost:8501", "origin": "http://localhost:8501"}
PUBLIC = {"host": "board.example", "origin": "https://board.example"}
PROXIED = Request(HERE | {"x-forwarded-for": "192.0.2.1"})
DIRECT = [
    Request(HERE, shown="http://localhost:8501/gap"),
    Request({"host": "[::1]:8501", "origin": "http://[::1]:8501"}),
    Request({"host": "127.0.0.1:8501"}),
]
PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip")
INDIRECT = [
    PROXIED,
    *(Request(HERE | {name: "127.0.0.1"}) for name in PROXY_HEADERS),
    Request(HERE, peer="192.0.2.1"),
    Request(PUBLIC),
    Request(HERE | {"origin": "https://board.example"}),
    Request(HERE | {"origin": "http://localhost:3000"}),
    Request(HERE | {"origin": "null"}),
    Request(HERE, shown="https://board.example/"),
    Request({"host": "localhost:8080", "origin": "http://localhost:8080"}),
    Request({"host": "localhost.example:8501"}),
    Request({"host": "localhost:port"}),
    Request({}),
]


@pytest.fixture
def arrive(monkeypatch):
    """`arrive(request, **options)`: what follows is that request, to a server with those options."""
    for name in ("LEADERBOARD_ALLOW_WRITES", "LEADERBOARD_READ_ONLY"):
        monkeypatch.setenv(name, "")

    def arrive(request, **given):
        options = {f"server.{name}": value for name, value in ({"address": "127.0.0.1"} | given).items()}
        monkeypatch.setattr("streamlit.get_option", lambda name: options.get(name, config.get_option(name)))
        monkeypatch.setattr(access, "_request", lambda: request)

    return arrive


@pytest.mark.parametrize("asked", [*DIRECT, *INDIRECT], ids=str)
def test_only_a_request_straight_from_this_machine_may_write(arrive, monkeypatch, asked):
    arrive(asked)
    assert access.may_write() == (asked in DIRECT)
    arrive(asked, address="0.0.0.0")
    assert not access.may_write()
    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")
    assert access.may_write()
    monkeypatch.setenv("LEADERBOARD_READ_ONLY", "true")
    assert not access.may_write()


@pytest.mark.parametrize("asked", [Request(PUBLIC), Request(PROXIED.headers | PUBLIC), Request({})], ids=str)
def test_another_host_name_is_answered_only_by_a_server_that_knows_it_is_hosted(arrive, monkeypatch, asked):
    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")
    arrive(asked)
    assert not access.is_answered() and not access.may_write()
    for told in ({"allowedHosts": ["board.example"]}, {"address": "0.0.0.0"}):
        arrive(asked, **told)
        assert access.is_answered() and access.may_write()
    monkeypatch.setenv("LEADERBOARD_READ_ONLY", "1")
    arrive(asked)
    assert access.is_answered()


@pytest.mark.parametrize(
    ("flags", "checks_names"),
    [([], True), (["--allow-writes"], True), (["--read-only"], False), (["--host", "0.0.0.0"], False)],
)
def test_serve_answers_only_to_its_own_names_unless_it_is_for_others(
    arrive, cli, monkeypatch, flags, checks_names
):
    started = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **more: started.extend(arguments))
    assert (served := cli("serve", *flags)).status == 0
    assert ("there is no such file" in served.err) == ("--read-only" in flags)
    assert ("--server.allowedHosts=localhost" in started) == checks_names
    arrive(DIRECT[0])
    assert access.may_write() == ("--read-only" not in flags)


def test_read_only_and_allow_writes_are_not_given_together(arrive, cli):
    assert "--allow-writes and --read-only contradict" in cli("serve", "--read-only", "--allow-writes").err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("data", {}),
        ("audit", {}),
        ("judges", {"view": "review"}),
        ("questions", {"question": "q0"}),
        ("questions", {"review": "1"}),
    ],
)
def test_no_button_writes_for_a_visitor(db, dashboard, arrive, monkeypatch, name, query):
    """Each is drawn for the owner and pressed by a visitor, so that only the server can refuse."""
    store(db, run("old", [1, 0], question="Which of the following is it?"), run("other", [1, 0]))
    leaderboard.rename("old", "m")
    monkeypatch.setattr("leaderboard.actions.fetch.fetch_and_report", lambda *_, **__: pytest.fail("fetched"))
    if name == "audit":
        offered = next(
            href for text, href in dashboard(name).links if "dismiss" in text.lower() and "finding=" in href
        )
        query = parse_qs(urlsplit(offered).query)
    revision, refused = db.revision(), 0
    arrive(DIRECT[0])
    for place in range(len(dashboard(name, **query).app.button)):
        arrive(DIRECT[0])
        screen = dashboard(name, **query)
        for field in screen.app.text_input:
            if not (field.key or "").startswith("url-"):
                field.set_value("Ada")
        arrive(PROXIED)
        refused += "read-only" in screen.after(screen.app.button[place].click()).text
        assert db.revision() == revision
    assert refused


def test_a_visitor_is_shown_no_form_and_nothing_that_leads_to_one(db, dashboard, arrive):
    store(db, run("m", [0, 0, 1], question="Which of the following is it?", response="right"))
    arrive(DIRECT[0])
    finding = next(href for _, href in dashboard("audit").links if "finding=" in href)
    offers = ["finding=", "overrule=", "view=review"]
    places = [
        ("audit", {}),
        ("audit", parse_qs(urlsplit(finding).query) | {"overrule": "1"}),
        ("judges", {}),
        ("questions", {"outcome": "wrong", "review": "1"}),
        ("questions", {"question": "q0"}),
    ]
    arrive(PROXIED)
    for name, query in places:
        screen = dashboard(name, **query)
        assert not screen.app.button, name
        assert not [href for _, href in screen.links for each in offers if each in href and not query], name
        assert name != "judges" or "Blind review" not in screen.markdown()
    assert "questions" in dashboard("questions", review="1").tables
    assert not dashboard("judges", view="review").app.button


def test_nor_does_an_upload(db, dashboard, arrive):
    store_once(db, run("m", [1]))
    arrive(DIRECT[0])
    previewed = dashboard("data").upload("mine.csv", b"model,question,correct\nnew,Why?,1\n")
    arrive(PROXIED)
    assert not previewed.press("Import").app.file_uploader
    assert list(leaderboard.rank().model) == ["m"]


def test_a_visitor_sees_nothing_of_an_import_and_no_form(db, dashboard, arrive):
    store_once(db, run("m", [1]))
    arrive(DIRECT[0])
    assert (
        "Imported secret.csv"
        in dashboard("data").upload("secret.csv", b"model,id,correct\nm,1,1\n").press("Import").text
    )
    leaderboard.remove(benchmark="secret")
    arrive(PROXIED)
    seen = dashboard("data")
    assert "secret" not in seen.text and not seen.app.button and not seen.app.file_uploader


def test_a_visitor_is_not_asked_to_fill_an_empty_board(db, dashboard, arrive):
    store_once(db, run("m", [1]))
    leaderboard.remove(model="m")
    arrive(PROXIED)
    said = dashboard("leaderboard").text
    assert "There are no results yet" in said and "Upload" not in said


def test_a_visitor_sees_no_path_in_the_reasons_of_a_disagreement(db, dashboard, arrive):
    [response] = run("m", [1])
    response.verdicts.append(Verdict("checker", False, reason="Differs from /srv/acme/gold/q0.txt"))
    store(db, [response])
    arrive(PROXIED)
    assert "Differs from [local folder]/q0.txt" in dashboard("judges", view="disagreements").text


def test_a_visitor_sees_the_starter_results_and_creates_no_database(db, dashboard, arrive, monkeypatch):
    monkeypatch.setattr(starter, "load", lambda db: store(db, run("small", [1], benchmark="starter")))
    arrive(PROXIED)
    assert "small scores" in dashboard("leaderboard").text
    assert not list(db.path.parent.glob("results*"))
    store(db, run("mine", [1]))
    assert "mine scores" in dashboard("leaderboard").text


def test_a_visitor_sees_an_older_database_and_leaves_it_as_it_is(db, dashboard, arrive):
    released = Path(__file__).parents[1] / "fixtures/released/format-1.duckdb.gz"
    db.path.write_bytes(before := gzip.decompress(released.read_bytes()))
    arrive(PROXIED)
    assert "runs" in dashboard("data").tables
    assert db.path.read_bytes() == before


def test_with_nowhere_to_put_the_starter_results_it_says_so(dashboard, arrive, monkeypatch, tmp_path):
    import_module("streamlit.testing.v1")  # which makes a temporary folder of its own
    (tmp_path / "file").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "file"))
    arrive(PROXIED)
    assert "name another with TMPDIR" in dashboard("leaderboard").text


def test_a_database_in_a_read_only_folder_needs_no_lock_files(db, monkeypatch):
    store(db, run("m", [1]))
    for suffix in ("gate", "lock"):
        Path(f"{db.path}.{suffix}").unlink()
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write to any folder
    assert list(leaderboard.rank().model) == ["m"]
    assert [path.name for path in db.path.parent.glob("results*")] == [db.path.name]


def test_a_visitor_sees_no_key_and_no_local_path(db, dashboard, arrive, monkeypatch):
    key = "sk-" + "CANARY12" * 4
    monkeypatch.setenv("SOME_TOKEN", "CANARY-of-the-server")
    responses = run("m", [1, 0, None], prompt="Type CANARY-of-the-server in /usr/local/bin/x.")
    responses[0].response, responses[0].verdicts = f"It is {key}", [Verdict("source", True, span=(8, 12))]
    failure = "POST http://CANARY.internal failed"
    responses[2] = replace(responses[2], usage={"error": failure})
    responses[2].verdicts = [Verdict("source", None, "error", reason=failure)]
    settings = {
        "base_url": "http://CANARY.internal/v1",
        "arguments": "pretrained=/mnt/CANARY user/m,api_key=CANARY,max_tokens=5",
        "nested": [{"headers": {"a": "CANARY"}, "cache": "C:\\Users\\CANARY\\hub"}],
        "max_tokens": 77,
    }
    described = Run(responses[0].run, "source", "table: /home/CANARY/evals/mine.csv", settings)
    ingest(db, [described, *responses, Claim("bench", "m", 50, format="open", source="Paper")], "made up")
    files = []
    monkeypatch.setattr("streamlit.download_button", lambda label, data, *_, **__: files.append(data()))

    def everything():
        files.clear()
        screens = [dashboard(name) for name in PAGES] + [
            dashboard("questions", question=f"q{n}") for n in (0, 2)
        ]
        screens.append(dashboard("questions", status="error"))
        return "".join(screen.text + json.dumps(screen.links) for screen in screens) + str(files)

    arrive(PROXIED)
    seen = everything()
    assert re.findall(".{0,80}NARY.{0,40}", seen, re.DOTALL) == []
    assert str(db.path.parent) not in seen
    assert all(text in seen for text in ("table: mine.csv", '"max_tokens": 77', "/usr/local/bin/x"))
    arrive(DIRECT[0])
    assert "/home/CANARY/evals" in dashboard("data").text
    assert failure in dashboard("questions", question="q2").text


def test_nor_in_an_error(db, dashboard, arrive):
    db.path.write_text("not a database")
    arrive(PROXIED)
    assert "[local folder]/results.duckdb: " in dashboard("leaderboard").text
