"""When a job goes on and when it stops, with the faults that real servers send."""

import re

import pytest
import real_servers as real
from scripted_server import InstantClock, Raw, ScriptedServer, completion, failure

from leaderboard.errors import LeaderboardError
from leaderboard.models.asking import Asker, ask, open_backend
from leaderboard.models.backend import ChatRequest, user
from leaderboard.models.journal import Journal
from leaderboard.models.server import OUTAGE


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    instant = InstantClock()
    monkeypatch.setattr("leaderboard.models.asking.Clock", lambda: instant)
    return instant


@pytest.fixture(scope="module")
def server():
    with ScriptedServer([]) as scripted:
        yield scripted


@pytest.fixture
def failed(server, tmp_path):
    """`failed(script, count)`: ask so many questions, and give the numbers of those that got no reply.

    A second job resumes from the first one's journal. `failed.replies` are the latest job's.
    """

    def job(script, count, **options):
        server.script, server.calls = script, []
        backend = open_backend("m", **{"base_url": server.url} | options)
        requests = [ChatRequest([user(f"Say {n}.")], 16) for n in range(count)]
        job.asker = Asker(backend, Journal(tmp_path / "journal"))
        job.replies = ask(backend, requests, job.asker.journal)
        assert all(reply.text in (None, str(n)) for n, reply in enumerate(job.replies))
        return [n for n, reply in enumerate(job.replies) if reply.text is None]

    return job


def number(call):
    found = re.search(r"Say (\d+)", call.prompt)
    return int(found[1]) if found else -1


def right_unless(concerned=lambda call: False, reply=None):
    return lambda call: reply if concerned(call) else str(number(call))


HOPELESS = {
    "LM Studio without /v1": (real.LM_STUDIO_WRONG_URL, "Unexpected endpoint", "ends in /v1"),
    "OpenRouter's unknown model": (real.OPENROUTER_UNKNOWN_MODEL, "not a valid model ID", "model's name"),
    "Gemini's bad key": (real.GEMINI_BAD_KEY, "API key not valid", "--api-key-env"),
    "Anthropic overloaded": (real.ANTHROPIC_OVERLOADED, "HTTP 529: Overloaded", "try again later"),
    "a day's quota": (real.gemini_rate_limit("45s", "RequestsPerDayPerProject"), "quota", "next day"),
    "a day's wait": (failure(429, "Please retry after 86400 seconds."), "86400", "1,440 minutes"),
    "a web page": (Raw("<html><title>Sign in</title><body>x</body></html>"), "“Sign in”", "--base-url"),
    "an error never seen before": (Raw({"detail": "Falsches Format"}, 422), "Falsches Format", "all failed"),
    "every reply abandoned": (completion("", "abort"), "gave up", "try again later"),
}


@pytest.mark.parametrize(("fault", "said", "cure"), HOPELESS.values(), ids=HOPELESS)
def test_a_hopeless_job_stops_at_once(fault, said, cure):
    with ScriptedServer([fault]) as server, pytest.raises(LeaderboardError) as stop:
        ask(open_backend("m", base_url=server.url), [ChatRequest([user(str(n))], 16) for n in range(40)])
    assert said in str(stop.value) and cure in str(stop.value)
    assert not set("{<\n") & set(str(stop.value))
    assert len(server.calls) < 30  # with every retry of every question it would be 240


@pytest.mark.parametrize("at_once", [1, 8])
@pytest.mark.parametrize("status", [400, 500])
def test_bad_first_prompts_do_not_stop_the_rest_or_a_resumption(failed, at_once, status):
    script = right_unless(lambda call: 0 <= number(call) < 9, failure(status, "No."))
    for _ in range(2):
        assert failed(script, 11, concurrency=at_once, retries=1) == [*range(9)]


def test_a_server_that_is_overloaded_only_at_first_is_waited_for(failed, server):
    assert not failed(right_unless(lambda call: call.number < 5, real.ANTHROPIC_OVERLOADED), 10)
    assert len(server.calls) == 10 + 5


def test_geminis_rate_limit_is_waited_out_without_using_the_retries(failed, clock):
    window, refused = [], []

    def script(call):
        now = clock.now()
        if call.number >= 4:
            window.append(now)
            if now < window[0] + 45:
                refused.append(call)
                return real.gemini_rate_limit("45s")
        return str(number(call))

    assert not failed(script, 12, concurrency=4, retries=0)
    assert 1 <= len(refused) <= 4  # no call was made during the wait
    assert re.search(r"Waited \d+ s for the server's rate limit", *failed.asker.notes())


def test_a_rate_limit_that_never_lifts_stops_the_job_and_loses_nothing(failed, server, clock):
    with pytest.raises(LeaderboardError, match="rate limit has not lifted"):
        failed(right_unless(lambda call: call.number >= 3, real.gemini_rate_limit("60s")), 6)
    assert clock.now() >= 14 * 60
    assert (failed(right_unless(), 6), len(server.calls)) == ([], 3)


def test_a_prompt_larger_than_the_rate_limit_fails_alone(failed, server):
    too_large = failure(429, "Too large on tokens per min: Limit 30000, Requested 30601.")
    assert failed(right_unless(lambda call: number(call) == 2, too_large), 4) == [2]
    assert len(server.calls) == 4


@pytest.mark.parametrize("ending", ["abort", "insufficient_system_resource"])
def test_an_abandoned_reply_is_retried_and_then_an_error(failed, server, ending):
    script = right_unless(lambda call: number(call) == 3 or call.number == 1, completion("7", ending))
    assert (failed(script, 5, retries=2, concurrency=1), len(server.calls)) == ([3], 5 + 1 + 2)


@pytest.mark.parametrize("fault", [failure(500), failure(403), completion("", "abort")])
def test_a_server_that_breaks_part_way_stops_the_job_and_loses_nothing(failed, server, fault):
    with pytest.raises(LeaderboardError, match="20 calls in a row failed"):
        failed(right_unless(lambda call: call.number >= 4, fault), 40, concurrency=1, retries=0)
    assert len(server.calls) == 4 + OUTAGE + 1
    assert (failed(right_unless(), 6), len(server.calls)) == ([], 2)


def test_many_bad_prompts_in_a_row_do_not_stop_the_rest(failed):
    bad = range(2, 32)
    assert failed(right_unless(lambda call: number(call) in bad, failure(400)), 34) == [*bad]


def test_an_effort_that_the_server_refuses_is_never_dropped(failed):
    refusal = failure(400, "Unrecognized request argument supplied: reasoning_effort")
    with pytest.raises(LeaderboardError, match="change or drop --reasoning-effort"):
        failed(right_unless(lambda call: "reasoning_effort" in call.body, refusal), 4, reasoning_effort="low")


def test_an_echoed_secret_is_hidden_however_it_is_escaped(failed, server):
    key, endings = "made-up-secret-0123456789", ["/+=", r"\/+=", r"/\u002B\u003d", "%2F%2B%3d"]
    echoes = [Raw(f'{{"error": "Refused {key}{ending} here"}}', 400) for ending in endings]
    failed(["0", *echoes], 5, base_url=f"{server.url}?code={key}%2F%2B%3D", concurrency=1)
    assert [reply.usage["error"] for reply in failed.replies[1:]] == ["HTTP 400: Refused [key] here"] * 4
