import os
import socket
import threading
import time
from dataclasses import replace
from importlib.util import find_spec

import httpx2
import openai
import pytest
from real_servers import OPENAI_RESPONSES_ONLY
from scripted_server import InstantClock, Raw, ScriptedServer, completion, failure

from leaderboard.errors import LeaderboardError
from leaderboard.models.asking import ask, open_backend
from leaderboard.models.backend import ChatRequest, Reply, user
from leaderboard.models.endpoint import find_endpoint
from leaderboard.models.journal import Journal
from leaderboard.models.waiting import Clock

KEY = "sk-made-up-for-this-test-0123456789"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    instant = InstantClock()
    monkeypatch.setattr("leaderboard.models.asking.Clock", lambda: instant)
    return instant


def requests(count=1, **settings):
    return [ChatRequest([user(f"Question {number}")], 16, **settings) for number in range(count)]


def play(script, count=1, journal=None, **options):
    with ScriptedServer(script) as server:
        backend = open_backend("m", base_url=server.url, **{"concurrency": 1, "retries": 2, **options})
        return ask(backend, requests(count), journal), server


def test_a_reply_keeps_its_usage_and_reasoning():
    (reply,), server = play([completion("B", reasoning_content="Hmm.")])
    assert (reply.text, reply.reasoning) == ("B", "Hmm.")
    assert reply.usage.pop("seconds") > 0
    assert reply.usage == {
        "input_tokens": 10,
        "output_tokens": 2,
        "finish_reason": "stop",
        "model_version": "scripted-1",
    }
    assert server.calls[0].body == {
        "model": "m",
        "messages": [user("Question 0")],
        "max_tokens": 16,
        "temperature": 0,
    }


def test_concurrency_is_reached_but_not_passed_and_order_is_kept():
    four = threading.Barrier(4, timeout=30)

    def script(call):
        four.wait()
        time.sleep(0.02)  # for a fifth call to arrive, if one was sent
        return call.prompt

    replies, server = play(script, 12, concurrency=4)
    assert server.most_at_once == 4
    assert [reply.text for reply in replies] == [f"Question {number}" for number in range(12)]


FAULTS = {
    "timed out": failure(408),
    "overloaded": failure(503),
    "a web page": Raw("<html>Please sign in</html>", headers={"content-type": "text/html"}),
    "an error object": Raw({"error": {"message": "Upstream failed"}, "choices": None}),
    "broken JSON": Raw('{"choices": [{"mess'),
    "no choices": Raw({"choices": []}),
    "no message": Raw({"choices": [{"message": None}]}),
    "a list": Raw("[1]"),
    "nothing": Raw(""),
    "a hang-up": Raw(None),
    "a hang-up in mid-reply": Raw("{", headers={"content-length": 100, "connection": "close"}),
    "failed in mid-reply": completion("The ans", "error"),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_passing_fault_is_retried_and_a_lasting_one_is_a_failed_call(fault):
    (mended, failed), server = play([fault, "B", fault], 2)
    assert mended.text == "B"
    assert failed.text is None and failed.usage["error"]
    assert len(server.calls) == 2 + 3


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (Raw({"choices": [{"message": {"content": "B"}}], "usage": None}), "B"),
        (completion(None, "length"), ""),
        (completion(None, refusal="I would rather not."), "I would rather not."),
        (completion([{"type": "text", "text": "It is "}, {"type": "text", "text": "B"}]), "It is B"),
        (completion(None, "content_filter"), None),
        (failure(400, "Bad prompt"), None),
    ],
)
def test_odd_replies_are_read_at_the_first_call(raw, text):
    (reply,), server = play([raw])
    assert (reply.text, len(server.calls)) == (text, 1)


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(clock, status):
    times = []

    def script(call):
        times.append(clock.now())
        return "B" if call.number else failure(status, headers={"retry-after": "30"})

    play(script)
    assert times == [0, 30]


def test_the_real_clock_waits_unless_the_job_is_stopped():
    clock, stop = Clock(), threading.Event()
    start = clock.now()
    assert clock.wait(0.05, stop) and clock.now() - start > 0.03
    stop.set()
    assert not clock.wait(3600, stop)


@pytest.mark.parametrize(
    "slow",
    [
        lambda call: time.sleep(1) or "B",
        *([Raw(" " * 200 + "{}", status, drip=0.02)] for status in (200, 500)),
    ],
)
def test_the_time_out_covers_the_whole_call(slow):
    (reply,), _ = play(slow, timeout=0.1, retries=0)
    assert "no reply within 0.1 s" in reply.usage["error"]


@pytest.mark.parametrize(
    ("name", "message", "adjusted"),
    [
        ("temperature", "Unsupported value: 'temperature'", "temperature left out"),
        ("max_tokens", "Unknown field max_tokens", "max_tokens left out"),
        (
            "max_tokens",
            "No 'max_tokens': use 'max_completion_tokens'",
            "max_tokens sent as max_completion_tokens",
        ),
    ],
)
def test_a_refused_parameter_is_changed_once_and_recorded(name, message, adjusted):
    replies, server = play(lambda call: failure(400, message) if name in call.body else "B", 3)
    assert [(reply.text, reply.usage["adjusted"]) for reply in replies] == [("B", adjusted)] * 3
    assert len(server.calls) == 4
    assert ("max_completion_tokens" in server.calls[-1].body) == ("sent as" in adjusted)


def test_one_long_prompt_does_not_lift_the_limit_on_the_rest():
    replies, server = play([failure(400, "max_tokens is too large for the context length"), "B"], 2)
    assert ["max_tokens" in call.body for call in server.calls] == [True, False, True]
    assert ["adjusted" in reply.usage for reply in replies] == [True, False]


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        (failure(429, "You have run out", code="insufficient_quota"), "add credit"),
        (failure(402), "add credit"),
        (failure(401), "--api-key-env"),
        (failure(404, "No such model"), "model's name"),
        (Raw("", 307, {"location": "/elsewhere"}), "--base-url"),
    ],
)
def test_a_hopeless_fault_stops_at_once_and_keeps_what_came_before(fault, cure, tmp_path):
    journal = Journal(tmp_path / "journal")
    with ScriptedServer(["A", fault, "B"]) as server:
        backend = open_backend("m", base_url=server.url, concurrency=1)
        with pytest.raises(LeaderboardError, match=cure):
            ask(backend, requests(3), journal)
        assert len(server.calls) == 2
        assert [reply.text for reply in ask(backend, requests(3), journal)] == ["A", "B", "B"]


def test_a_model_that_only_the_responses_api_serves_is_not_blamed_on_the_address():
    with pytest.raises(LeaderboardError, match=r"v1/responses.*only chat completions") as stop:
        play([OPENAI_RESPONSES_ONLY])
    assert "--base-url" not in str(stop.value)


def test_a_redirect_is_not_followed():
    with ScriptedServer(["B"]) as other, pytest.raises(LeaderboardError, match="307"):
        play([Raw("", 307, headers={"location": f"{other.url}/chat/completions"})])
    assert not other.calls


def test_a_reply_over_the_largest_size_is_a_failed_call(monkeypatch):
    monkeypatch.setattr("leaderboard.models.client._LARGEST_REPLY", 1 << 20)
    (reply,), _ = play(["B" * (2 << 20)], retries=0)
    assert "over 1 MB" in reply.usage["error"]


def test_the_environments_proxy_is_used(monkeypatch):
    with ScriptedServer(["from the proxy"]) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for exempt, text in ("", "from the proxy"), ("127.0.0.1", "B"):
            monkeypatch.setenv("no_proxy", exempt)
            assert play(["B"])[0][0].text == text


def test_a_late_reply_is_not_taken_for_the_next_calls():
    def script(call):
        return Raw(completion("late").body, drip=0.02) if call.prompt.endswith("0") else call.prompt

    (late, second), _ = play(script, 2, timeout=1, retries=0)
    assert (late.text, second.text) == (None, "Question 1")


def test_a_connection_that_the_server_closed_between_calls_costs_no_try(monkeypatch):
    closed = threading.Semaphore(0)
    monkeypatch.setattr("scripted_server._Handler.handle", lambda handler: handler.handle_one_request())
    with ScriptedServer(["B"]) as server:
        # On this server alone, as an earlier test's may still be closing a connection.
        server.close_request = lambda request: request.close() or closed.release()
        backend = open_backend("m", base_url=server.url, concurrency=1, retries=0)
        replies = ask(backend, requests(3), on_reply=lambda *_: closed.acquire(timeout=30))
    assert [reply.text for reply in replies] == ["B"] * 3


@pytest.mark.parametrize(
    "manner",
    [
        {"headers": {"connection": "close"}},
        {"headers": {"connection": "close", "content-length": None}},
        {"interim": (100,)},
        {"interim": (102, 102, 103)},
    ],
    ids=["closing after it", "ending it by closing", "100 first", "102 and 103 first"],
)
def test_a_closed_connection_or_an_interim_reply_costs_no_try(manner):
    replies, server = play(lambda call: replace(completion(call.prompt), **manner), 3, retries=0)
    assert [reply.text for reply in replies] == [f"Question {number}" for number in range(3)]
    assert len(server.calls) == 3


@pytest.fixture
def dead_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


@pytest.fixture
def proxy_in(monkeypatch):
    """`proxy_in(variable, address)`: make that the environment's only proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return monkeypatch.setenv


@pytest.mark.parametrize(
    ("variable", "scheme", "cure"),
    [
        ("HTTP_PROXY", "http", "proxy in HTTP_PROXY.*NO_PROXY"),
        ("all_proxy", "http", "proxy in all_proxy"),
        ("ALL_PROXY", "socks5", "proxy in ALL_PROXY" if find_spec("socksio") else r"httpx2\[socks\]"),
        ("ALL_PROXY", "socks4", "ALL_PROXY is not a proxy's address"),
    ],
)
def test_a_proxy_that_does_not_work_takes_the_blame(proxy_in, dead_port, variable, scheme, cure):
    proxy_in(variable, f"{scheme}://me:{KEY}@127.0.0.1:{dead_port}")
    with pytest.raises(LeaderboardError, match=cure) as stop:
        play(["B"])
    assert "--base-url" not in str(stop.value) and KEY not in str(stop.value)


@pytest.mark.parametrize("status", [407, 502])
def test_a_proxy_that_refuses_is_named(proxy_in, status):
    with ScriptedServer([Raw("No.", status)]) as proxy:
        proxy_in("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        with pytest.raises(LeaderboardError, match="proxy in HTTP_PROXY"):
            play(["B"], 5, retries=0)


@pytest.mark.parametrize("content", [None, "no certificate"])
def test_certificates_that_cannot_be_loaded_are_one_clear_error(monkeypatch, tmp_path, content):
    monkeypatch.setattr("leaderboard.models.network._certificates", httpx2.create_ssl_context)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
    if content:
        (tmp_path / "own.pem").write_text(content)
    with pytest.raises(LeaderboardError, match=r"^SSL_CERT_FILE: cannot load"):
        play(["B"])


@pytest.fixture
def anthropic(monkeypatch):
    """A stand-in on loopback, which is taken for Anthropic's server."""
    monkeypatch.setattr("leaderboard.models.endpoint._ANTHROPIC", "127.0.0.1")
    with ScriptedServer(["B"]) as server:
        yield server


@pytest.mark.parametrize(
    ("options", "temperature", "cure"),
    [
        ({"reasoning_effort": "low"}, 0, "ignores --reasoning-effort.*thinking"),
        ({"extra_body": {"reasoning_effort": "low"}}, 0, "thinking"),
        ({"extra_body": {"presence_penalty": 1}}, 0, "ignores `presence_penalty`"),
        ({}, 1.5, "give 1 or less"),
    ],
)
def test_a_setting_that_anthropic_would_ignore_is_refused(anthropic, options, temperature, cure):
    with pytest.raises(LeaderboardError, match=cure):
        ask(open_backend("m", base_url=anthropic.url, **options), requests(temperature=temperature))
    assert not anthropic.calls


def test_anthropic_is_sent_thinking_and_no_seed_and_the_run_says_so(anthropic):
    backend = open_backend("m", base_url=anthropic.url, extra_body={"thinking": {"budget_tokens": 9}})
    ask(backend, requests())
    assert "adjusted" not in backend.settings
    ask(backend, requests(seed=1))
    assert backend.settings["adjusted"] == "seed left out"
    assert [("thinking" in call.body, "seed" in call.body) for call in anthropic.calls] == [(True, False)] * 2


def test_an_outage_stops_the_job():
    with pytest.raises(LeaderboardError, match="20 calls in a row"):
        play(["B", failure(503)], 100, retries=0)


def test_a_server_that_is_not_there_is_reported(proxy_in, dead_port):
    proxy_in("HTTP_PROXY", f"http://127.0.0.1:{dead_port}")
    proxy_in("NO_PROXY", "127.0.0.1")
    with pytest.raises(LeaderboardError, match=r"cannot connect.*server is running"):
        ask(open_backend("m", base_url=f"http://127.0.0.1:{dead_port}/v1"), requests(50))


def test_a_name_that_no_host_can_have_is_reported(monkeypatch):
    def refuse(*_):
        raise UnicodeError("label empty or too long")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    with pytest.raises(LeaderboardError, match=r"cannot connect.*--base-url"):
        play(["B"])


def test_openai_credentials_go_only_to_their_own_endpoint(monkeypatch):
    with ScriptedServer(["B"]) as home, ScriptedServer(["B"]) as other:
        monkeypatch.setenv("OPENAI_BASE_URL", home.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_ORG_ID", "private-org")
        monkeypatch.setenv("OPENAI_PROJECT_ID", "private-project")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private-token")
        monkeypatch.setenv("OTHER_KEY", "another")
        ask(open_backend("m"), requests())
        ask(open_backend("m", base_url=other.url), requests())
        ask(open_backend("m", base_url=other.url, api_key_env="OTHER_KEY"), requests())
    assert home.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert home.calls[0].headers["openai-organization"] == "private-org"
    assert home.calls[0].headers["x-gateway"] == "private-token"
    assert home.calls[0].headers["host"] in home.url and other.calls[0].headers["host"] in other.url
    assert [call.headers.get("authorization") for call in other.calls] == [None, "Bearer another"]
    assert "private" not in str(other.calls) and KEY not in str(other.calls)


def test_calls_go_through_the_openai_client_without_its_placeholder_key(monkeypatch):
    posted, post = [], openai.OpenAI.post
    monkeypatch.setattr(
        openai.OpenAI, "post", lambda *given, **named: posted.append(1) or post(*given, **named)
    )
    with ScriptedServer(["B"]) as home:
        monkeypatch.setenv("OPENAI_BASE_URL", home.url)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)
        ask(open_backend("m"), requests(2))
    assert len(posted) == len(home.calls) == 2
    assert "authorization" not in home.calls[0].headers and KEY not in str(home.calls)


def test_without_a_base_url_variable_the_key_belongs_to_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert find_endpoint(None, None).key == find_endpoint("https://api.openai.com:443/v1/", None).key == KEY
    for url in ("http://api.openai.com/v1", "https://api.openai.com.example/v1", "http://localhost:8000/v1"):
        assert find_endpoint(url, None).key is None


def test_an_echoed_key_is_redacted(monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    replies, _ = play([f"You sent {KEY}", failure(400, f"Bad {KEY}")], 2, api_key_env="MY_KEY")
    assert [replies[0].text, replies[1].usage["error"]] == ["You sent [key]", "HTTP 400: Bad [key]"]


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": "localhost:8000"},
        {"base_url": "http://localhost:port"},
        {"base_url": f"http://me:{KEY}@localhost/v1"},
        {"api_key_env": KEY},
        {"base_url": "http://localhost/v1", "local": True},
        {"dtype": "float32"},
        {"concurrency": 0},
    ],
)
def test_bad_options_are_refused_without_repeating_a_secret(options):
    with pytest.raises(LeaderboardError) as refusal:
        open_backend("m", **options)
    assert KEY not in str(refusal.value)


def test_identical_requests_are_asked_once_and_failures_again(tmp_path):
    with ScriptedServer(["A", failure(400), "B"]) as server:
        backend = open_backend("m", base_url=server.url, concurrency=1)
        first = ask(backend, requests(2) * 2, Journal(tmp_path / "journal"))
        second = ask(backend, requests(2), Journal(tmp_path / "journal"))
    assert [reply.text for reply in first + second] == ["A", None, "A", None, "A", "B"]
    assert len(server.calls) == 3


def test_a_journal_torn_at_any_byte_keeps_its_whole_lines(tmp_path):
    path, keys = tmp_path / "journal", ["a" * 32, "b" * 32, "c" * 32]
    reply = Reply("é}\n\ud800", {"seconds": 1.0})
    Journal(path).add(keys[0], reply)
    line = path.stat().st_size
    Journal(path).add(keys[1], reply)
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        Journal(path).add(keys[2], reply)
        kept = [key for key, end in zip(keys, (line - 1, 2 * line - 1, 0), strict=True) if length >= end]
        assert Journal(path).find(keys) == dict.fromkeys(kept, reply)


def test_another_file_is_never_taken_for_a_journal(tmp_path):
    (tmp_path / "questions.csv").write_text("question,gold\n")
    with pytest.raises(LeaderboardError, match="not a journal"):
        Journal(tmp_path / "questions.csv")
