"""`run` and `grade` against stand-ins for real servers."""

import json
import re
from itertools import cycle

import pytest
import real_servers as real
from asking import write_lines
from made import built_once
from scripted_server import InstantClock, Raw, ScriptedServer, completion, failure

import leaderboard
from leaderboard.errors import LeaderboardError
from leaderboard.models.backend import Reply
from leaderboard.store import reads

QUESTIONS = 40
KEY = "made-up-secret-0123456789"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    instant = InstantClock()
    monkeypatch.setattr("leaderboard.models.asking.Clock", lambda: instant)
    return instant


def number(call):
    found = re.search(r"Say (\d+)", call.prompt)
    return int(found[1]) if found else -1


def right(call):
    return "GRADE: Correct" if call.body["model"].startswith(("j", "gpt-4o-mini")) else str(number(call))


def right_unless(concerned, reply):
    return lambda call: reply if concerned(call) else right(call)


@pytest.fixture
def server():
    with ScriptedServer(right) as scripted:
        yield scripted


@pytest.fixture
def questions(tmp_path):
    rows = [{"question_id": str(n), "question": f"Say {n}.", "gold": str(n)} for n in range(QUESTIONS)]
    return write_lines(tmp_path / "echo.jsonl", rows)


@pytest.fixture
def run(cli, questions, server):
    def command(*flags, script=right, model="m", url=server.url):
        server.script, server.calls = script, []
        return cli("run", questions, "--model", model, "--base-url", url, *flags)

    return command


@built_once
def answer_all(db):
    with ScriptedServer(right) as server:
        leaderboard.run(db.path.with_name("echo.jsonl"), model="m", base_url=server.url)


@pytest.fixture
def grade(cli, db, questions, server):
    answer_all(db)

    def command(*flags, script=right, judge="j"):
        server.script, server.calls = script, []
        return cli("grade", "--judge", judge, "--base-url", server.url, *flags)

    return command


def board(cli):
    [row] = cli("rank", "--json").json
    return row["accuracy"], row["truncated"], row["unscored"]


def settings(db):
    return json.loads(reads.runs(db).settings[0])


def usages(db):
    return {int(r.question_id): r.usage for r in reads.iter_responses(db, reads.runs(db).run_id[0])}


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
def test_a_hopeless_run_stops_at_once_and_stores_nothing(run, server, db, fault, said, cure):
    stopped = run(script=[fault])
    assert (stopped.status, stopped.err.count("\n")) == (2, 1)
    assert said in stopped.err and cure in stopped.err
    assert not set("{<") & set(stopped.err)
    assert len(server.calls) < QUESTIONS * 3 / 4  # with every retry of every question it would be 240
    assert not db.exists()


def test_a_hopeless_judge_stops_at_once_and_stores_nothing(grade, server, db):
    for fault, said, cure in HOPELESS.values():
        stopped = grade(script=[fault])
        assert stopped.status == 2 and said in stopped.err and cure in stopped.err
        assert len(server.calls) < QUESTIONS * 3 / 4
    assert list(reads.runs(db).graders[0]) == ["rules"]


@pytest.mark.parametrize("at_once", [1, 8])
@pytest.mark.parametrize("status", [400, 500])
def test_bad_first_prompts_do_not_stop_the_rest_or_a_resumption(run, cli, at_once, status):
    script = right_unless(lambda call: 0 <= number(call) < 10, failure(status, "No."))
    for _ in range(2):
        assert run("--concurrency", at_once, "--retries", 1, script=script).status == 0
        assert board(cli) == (100, 0, 10)


def test_a_server_that_is_overloaded_only_at_first_is_waited_for(run, cli, server):
    assert run(script=right_unless(lambda call: call.number < 5, real.ANTHROPIC_OVERLOADED)).status == 0
    assert (board(cli), len(server.calls)) == ((100, 0, 0), QUESTIONS + 5)


def test_a_few_failed_calls_neither_make_a_run_nor_replace_one(run, cli, db):
    assert run("--sample", 2, script=[failure(400)]).status == 2
    assert not db.exists()
    run("--sample", 2)
    assert run("--sample", 2, "--replace", script=[failure(400)]).status == 2
    assert board(cli) == (100, 0, 0)


def test_geminis_rate_limit_is_waited_out_without_using_the_retries(run, cli, clock):
    window, refused = [], []

    def script(call):
        now = clock.now()
        if call.number >= 16:
            window.append(now)
            if now < window[0] + 45:
                refused.append(call)
                return real.gemini_rate_limit("45s")
        return right(call)

    outcome = run("--retries", 0, script=script)
    assert board(cli) == (100, 0, 0)
    assert 1 <= len(refused) <= 8  # no call was made during the wait
    assert re.search(r"Waited \d+ s for the server's rate limit", outcome.out)


def test_a_rate_limit_that_never_lifts_stops_the_run_and_loses_nothing(run, cli, server, clock):
    stopped = run(script=right_unless(lambda call: call.number >= 10, real.gemini_rate_limit("60s")))
    assert stopped.status == 2 and "rate limit has not lifted" in stopped.err
    assert clock.now() >= 14 * 60
    assert run().status == 0
    assert (board(cli), len(server.calls)) == ((100, 0, 0), QUESTIONS - 10)


def test_a_prompt_larger_than_the_rate_limit_fails_alone(run, cli, server):
    too_large = failure(429, "Too large on tokens per min: Limit 30000, Requested 30601.")
    run(script=right_unless(lambda call: number(call) == 20, too_large))
    assert (board(cli), len(server.calls)) == ((100, 0, 1), QUESTIONS)


def test_every_kind_of_cut_off_is_wrong_and_keeps_the_cap(run, cli, server):
    cuts = dict(zip(range(1, QUESTIONS, 2), cycle(real.CUT_OFFS.values())))
    run(script=lambda call: cuts.get(number(call)) or right(call))
    assert board(cli) == (50, 20, 0)
    assert [call.body["max_tokens"] for call in server.calls] == [1024] * QUESTIONS


@pytest.mark.parametrize("ending", ["abort", "insufficient_system_resource"])
def test_an_abandoned_reply_is_retried_and_then_an_error(run, cli, server, ending):
    def concerned(call):
        return number(call) == 30 or call.number == 20

    run("--retries", 2, "--concurrency", 1, script=right_unless(concerned, completion("7", ending)))
    assert (board(cli), len(server.calls)) == ((100, 0, 1), QUESTIONS + 1 + 2)


def test_azures_api_version_is_no_secret_but_the_rest_of_the_query_is(run, server, db, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", "azure-" + KEY)
    azure = {"url": f"{server.url}?api-version=2024-02-15-preview&sig={KEY}"}
    refusal = failure(400, f"API version 2024-02-15-preview is not supported ({KEY}).")
    stopped = run("--api-key-env", "AZURE_KEY", script=[refusal], **azure)
    assert "API version 2024-02-15-preview is not supported ([key])" in stopped.err
    assert "check the api-version" in stopped.err
    assert run("--api-key-env", "AZURE_KEY", **azure).status == 0
    assert "api-version=2024-02-15-preview" in server.calls[0].path
    assert server.calls[0].headers["api-key"] == "azure-" + KEY
    assert settings(db)["api_version"] == "2024-02-15-preview" and KEY not in str(settings(db))


def thinker(needs):
    """A model that reasons for `needs(question)` tokens before it answers."""

    def script(call):
        return right(call) if call.body["max_tokens"] > needs(number(call)) else real.OPENAI_CUT_OFF

    return script


@pytest.mark.parametrize("cut", real.CUT_OFFS.values(), ids=real.CUT_OFFS)
def test_a_default_cap_that_reasoning_uses_up_stops_the_run(run, server, db, cut):
    stopped = run(script=[cut])
    assert stopped.status == 2
    assert all(part in stopped.err for part in ("1,024 tokens", "--max-tokens", "--reasoning-effort"))
    assert 12 <= len(server.calls) < 12 + 8
    assert run(script=[cut]).status == 2
    assert not server.calls and not db.exists()


def test_a_model_that_answers_and_then_runs_on_to_the_cap_is_not_stopped(run, cli):
    more = " It is a number, and there is much to say about it." * 20
    assert run(script=lambda call: completion(f"The answer is {number(call)}.{more}", "length")).status == 0
    assert board(cli) == (100, 0, 0)


def test_a_judge_and_convert_notice_reasoning_with_no_tag(grade, cli, server, tmp_path):
    assert "1,024 tokens" in grade(script=[real.CUT_OFFS["reasoning with no tag"]]).err
    rows = [{"question": f"Say {n}.", "choices": [str(n), "x"], "gold": "A"} for n in range(QUESTIONS)]
    command = ("convert", write_lines(tmp_path / "mcq.jsonl", rows), "--model", "m", "--base-url", server.url)
    assert "1,024 tokens" in cli(*command).err
    assert grade(script=[completion("GRADE: Correct\nAnd also", "length")], judge="j2").status == 0


def test_a_stop_for_the_cap_in_the_second_format_stores_neither(cli, server, db, tmp_path):
    rows = [{"question": f"Say {n}.", "choices": [str(n), "x"], "gold": "A"} for n in range(8)]
    command = ("run", write_lines(tmp_path / "few.jsonl", rows), "--model", "m", "--base-url", server.url)
    server.script = [real.OPENAI_CUT_OFF]
    assert cli(*command).status == 2 and not db.exists()
    server.script = right_unless(lambda call: number(call) == 0, real.OPENAI_CUT_OFF)
    assert cli(*command, "--label", "again").status == 0
    assert leaderboard.sql("SELECT count(*) AS n FROM results").n[0] == 16


def test_a_cap_that_the_user_gave_is_kept_to(run, cli):
    assert run("--max-tokens", 1024, script=thinker(lambda n: 2000)).status == 0
    assert board(cli) == (0, QUESTIONS, 0)


def test_the_other_default_caps_are_watched_too(grade, cli, server, tmp_path):
    assert "96 tokens" in grade("--prompt", "brief", script=thinker(lambda n: 500)).err
    where = ("--model", "m", "--base-url", server.url)
    assert "50 tokens" in cli("run", "elementary", "--size", 2, *where).err
    server.script = [real.OPENAI_CUT_OFF]
    rows = [{"question": f"Say {n}.", "choices": [str(n), "x"], "gold": "A"} for n in range(QUESTIONS)]
    assert "1,024 tokens" in cli("convert", write_lines(tmp_path / "mcq.jsonl", rows), *where).err


def test_a_higher_cap_asks_again_only_what_was_cut_off_and_records_it(run, cli, server, db):
    script = thinker(lambda n: {5: 1500, 6: 1500, 7: 3000}.get(n, 10))
    assert "A higher --max-tokens asks only these again" in run(script=script).out
    for cap, asked, truncated in [(2000, [5, 6, 7], 1), (2000, [], 1), (4000, [7], 0), (8000, [], 0)]:
        assert run("--max-tokens", cap, script=script).status == 0
        assert sorted(map(number, server.calls)) == asked
        assert board(cli) == (100 - 2.5 * truncated, truncated, 0)
    assert (settings(db)["max_tokens"], settings(db)["max_tokens_at_first"]) == (4000, 1024)
    again = {n: usage["asked_again_after"] for n, usage in usages(db).items() if "asked_again_after" in usage}
    assert again == {5: 1024, 6: 1024, 7: 2000}
    assert len(usages(db)) == QUESTIONS


def test_a_higher_cap_finds_the_cut_offs_of_a_run_that_did_not_record_their_cap(run, cli, server, db):
    run(script=thinker(lambda n: 1500 * (n in (5, 6))))
    with db.writing() as connection:
        connection.execute("""UPDATE responses SET usage = json_merge_patch(usage, '{"max_tokens": null}')""")
    run("--max-tokens", 2000, script=right_unless(lambda call: number(call) == 5, failure(400)))
    run("--max-tokens", 2000)
    assert (list(map(number, server.calls)), board(cli)) == ([5], (100, 0, 0))


def test_a_failed_call_never_replaces_a_cut_off_reply(run, cli, server):
    run(script=thinker(lambda n: 1500 * (n in (5, 6))))
    outcome = run("--max-tokens", 2000, script=right_unless(lambda call: number(call) == 5, failure(400)))
    assert "Still cut off" in outcome.out and board(cli) == (97.5, 1, 0)
    assert run("--max-tokens", 2000, script=[failure(400)]).status == 0
    run("--max-tokens", 2000)
    assert (list(map(number, server.calls)), board(cli)) == ([5], (100, 0, 0))


def test_a_higher_cap_asks_again_a_conversation_whose_earlier_turn_was_cut_off(run, server):
    script = right_unless(
        lambda call: number(call) == 3 and len(call.messages) == 1, completion("Hm", "length")
    )
    run("--method", "self-critique", script=script)
    run("--method", "self-critique", "--max-tokens", 2000)
    assert list(map(number, server.calls)) == [3, 3, 3]


def test_effort_and_extra_fields_are_sent_and_recorded_without_secrets(run, server, db, tmp_path):
    body = {"top_p": 0.9, "thinking": {"budget_tokens": 9}, "auth": {"user": KEY}, "x": "sk-" + KEY}
    flags = ("--reasoning-effort", "low", "--extra-body", json.dumps(body), "--journal", tmp_path / "kept")
    outcome = run(*flags, script=right_unless(lambda call: number(call) == 9, f"You sent {KEY}"))
    assert server.calls[0].body.items() >= (body | {"reasoning_effort": "low"}).items()
    assert settings(db)["reasoning_effort"] == "low"
    assert settings(db)["extra_body"] == body | {"auth": {"user": "[key]"}, "x": "[key]"}
    assert KEY not in outcome.out + str(leaderboard.sql("SELECT response FROM results").response.tolist())
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert run(*flags).status == 0 and not server.calls
    assert "reasoning_effort low, not unset" in run(*flags[2:]).err
    assert "extra_body" in run(*flags[:2]).err
    assert run(*flags[2:], "--label", "plain").status == 0
    assert len(server.calls) == QUESTIONS  # the journal's replies were given with another effort


def test_an_effort_that_the_server_refuses_is_never_dropped(run):
    refusal = failure(400, "Unrecognized request argument supplied: reasoning_effort")
    stopped = run(
        "--reasoning-effort",
        "low",
        script=right_unless(lambda call: "reasoning_effort" in call.body, refusal),
    )
    assert stopped.status == 2 and "change or drop --reasoning-effort" in stopped.err


@pytest.mark.parametrize(
    "body", ["{" + KEY, "[1]", '{"a": NaN}', '{"stream": true}', {"max_tokens": 5}, {"a": {1}}, 5]
)
def test_a_bad_extra_body_is_refused_without_repeating_it(questions, server, body):
    with pytest.raises(LeaderboardError, match="--extra-body") as refusal:
        leaderboard.run(questions, model="m", base_url=server.url, extra_body=body)
    assert KEY not in str(refusal.value) and not server.calls


def test_a_judges_effort_is_recorded_and_its_replies_are_not_reused_for_another(grade, server, db):
    assert grade("--reasoning-effort", "low").status == 0
    assert server.calls[0].body["reasoning_effort"] == "low"
    assert settings(db)["judge:j"] == {"reasoning_effort": "low"}
    assert grade("--reasoning-effort", "low").status == 0 and not server.calls
    assert "--grader judge:j-2" in grade("--reasoning-effort", "high").err
    assert grade("--reasoning-effort", "high", "--grader", "judge:j-2").status == 0
    assert len(server.calls) == QUESTIONS


def test_a_dry_run_estimates_the_cost_only_where_the_price_is_known(run, grade):
    [row] = run("--dry-run", "--json", model="gpt-4o").json
    assert row["min_cost"] == pytest.approx(row["input_tokens"] * 2.5e-6)
    assert row["max_cost"] == pytest.approx(row["min_cost"] + QUESTIONS * 1024 * 10e-6)
    assert "up to $0.41" in run("--dry-run", model="gpt-4o").out
    assert "Estimated cost: $" in grade("--dry-run", judge="gpt-4o-mini").out
    assert run("--dry-run", "--json", model="unheard-of").json[0]["max_cost"] is None
    assert "No price is known" in run("--dry-run", model="unheard-of").out


@pytest.mark.parametrize(
    ("model", "usage", "cost", "note"),
    [
        ("gpt-4o", {}, 1000 * 2.5e-6 + 100 * 10e-6, "Cost: about $0.14, at OpenAI's list price for gpt-4o."),
        ("m", {"cost": 0.01}, 0.01, "Cost: $0.40, as the server reported it."),
    ],
)
def test_the_progress_bar_and_the_result_give_the_cost(questions, server, model, usage, cost, note):
    counts = {"prompt_tokens": 1000, "completion_tokens": 100} | usage
    server.script, titles = [Raw(completion("1").body | {"usage": counts})], []
    done = leaderboard.run(
        questions, model=model, base_url=server.url, progress=lambda title, *_: titles.append(title)
    )
    assert done.cost[0] == pytest.approx(QUESTIONS * cost)
    assert note in done.attrs["notes"]
    assert f"${QUESTIONS * cost:.2f} so far" in titles[-1] and len(set(titles)) > 10


def billed(text, ending="stop"):
    return Raw(completion(text, ending).body | {"usage": {"prompt_tokens": 9, "cost": 0.25}})


def test_a_stop_says_what_was_spent(grade, run):
    def five_then_no_credit(call):
        return billed("1") if call.number < 5 else failure(429, code="insufficient_quota")

    for stopped, cost in [
        (run("--concurrency", 1, model="a", script=five_then_no_credit), "$1.25"),
        (run("--concurrency", 1, model="b", script=[billed("", "length")]), "$3.00"),
        (grade("--concurrency", 1, script=five_then_no_credit), "$1.25"),
    ]:
        assert stopped.status == 2
        assert stopped.err.splitlines()[1:] == [f"Cost: {cost}, as the server reported it."]


def test_ctrl_c_says_what_was_spent(run, monkeypatch):
    def interrupt(backend, requests, deliver, on_wait):
        deliver(0, Reply("0", {"cost": 0.25}))
        raise KeyboardInterrupt

    monkeypatch.setattr("leaderboard.models.server.ServerBackend.answer", interrupt)
    stopped = run()
    assert stopped.status == 130 and "Cost: $0.25" in stopped.err


def test_unknown_tokens_are_never_zero(run):
    uncounted = Raw(completion("1").body | {"usage": None})
    [row] = run("--json", script=[uncounted]).json
    assert (row["input_tokens"], row["output_tokens"]) == (None, None)
    assert run("--json").json[0]["input_tokens"] == 0  # nothing was left to ask
    assert run(model="table", script=[uncounted]).status == 0
    partly = run("--json", model="partly", script=right_unless(lambda call: number(call) < 3, uncounted))
    assert partly.json[0]["input_tokens"] == 10 * (QUESTIONS - 3) and "no count for 3 responses" in partly.err


def test_an_unknown_cost_is_never_zero(run):
    assert run("--json").json[0]["cost"] is None
    outcome = run(
        "--json", model="gpt-4o", script=right_unless(lambda call: number(call) == 1, real.OPENAI_CUT_OFF)
    )
    assert outcome.json[0]["cost"] is None
    assert "Cost: at least $" in outcome.err and "1 call of unknown usage" in outcome.err


def with_usage(reply, prompt_tokens, completion_tokens):
    return Raw(
        reply.body | {"usage": {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}}
    )


@pytest.mark.parametrize("output", [0, 7])
def test_a_server_that_fills_its_counts_with_zeros_has_no_known_cost(run, output):
    outcome = run("--json", model="gpt-4o", script=[with_usage(completion("1"), 0, output)])
    assert outcome.json[0]["cost"] is None and "$" not in outcome.err


def test_a_reply_that_a_filter_withheld_is_still_paid_for(run):
    script = right_unless(lambda call: number(call) % 2, completion(None, "content_filter"))
    [row] = run("--json", model="gpt-4o", script=script).json
    assert (row["failed"], row["cost"]) == (20, pytest.approx(QUESTIONS * (10 * 2.5e-6 + 2 * 10e-6)))


def test_a_resumed_job_neither_estimates_nor_hides_the_calls_in_its_journal(run, grade, server):
    script = right_unless(lambda call: call.number >= 25, failure(402))
    assert grade("--concurrency", 1, judge="gpt-4o-mini", script=script).status == 2
    assert "would be asked 15 times" in grade("--dry-run", judge="gpt-4o-mini").out
    assert run("--concurrency", 1, model="gpt-4o", script=script).status == 2
    assert run("--dry-run", "--json", model="gpt-4o").json[0]["calls"] == 15
    assert "It leaves out 25 calls that the journal held." in run(model="gpt-4o").out
    assert len(server.calls) == 15


@pytest.mark.parametrize("fault", [failure(500), failure(403), completion("", "abort")])
def test_a_server_that_breaks_part_way_stops_the_run_and_loses_nothing(run, cli, server, fault):
    stopped = run(
        "--concurrency", 1, "--retries", 0, script=right_unless(lambda call: call.number >= 4, fault)
    )
    assert stopped.status == 2 and "20 calls in a row failed" in stopped.err
    assert len(server.calls) == 4 + 20 + 1
    assert run().status == 0
    assert (board(cli), len(server.calls)) == ((100, 0, 0), QUESTIONS - 4)


def test_many_bad_prompts_in_a_row_do_not_stop_the_rest(run, cli):
    assert run(script=right_unless(lambda call: 5 <= number(call) < 35, failure(400))).status == 0
    assert board(cli) == (100, 0, 30)


def test_a_judge_that_answers_no_call_is_a_fault(grade, cli):
    stopped = grade(
        "--primary", script=right_unless(lambda call: number(call) >= 0, failure(400, "Filtered."))
    )
    assert stopped.status == 2 and "answered no call" in stopped.err and "Filtered" in stopped.err
    assert board(cli) == (100, 0, 0)
    for _ in range(2):  # the second time, the one bad prompt is all that is left to ask
        assert grade(script=right_unless(lambda call: number(call) == 1, failure(400))).status == 0


def test_an_echoed_secret_is_hidden_however_it_is_escaped(run, server, db):
    endings = dict(enumerate(["/+=", r"\/+=", r"/\u002B\u003d", "%2F%2B%3d"], 20))
    echoes = {n: Raw(f'{{"error": "Refused {KEY}{ending} here"}}', 400) for n, ending in endings.items()}
    outcome = run(
        url=f"{server.url}?code={KEY}%2F%2B%3D", script=lambda call: echoes.get(number(call)) or right(call)
    )
    assert "Refused [key] here" in outcome.out
    errors = {n: usage["error"] for n, usage in usages(db).items() if "error" in usage}
    assert errors == dict.fromkeys(endings, "HTTP 400: Refused [key] here")


def test_a_run_resumed_without_its_effort_is_told_how_to_go_on(run):
    run("--reasoning-effort", "low", "--sample", 2)
    assert "reasoning_effort low, not unset; use the stored value to go on" in run().err
    assert run("--reasoning-effort", "low").status == 0


def test_a_judges_progress_keeps_pace_with_its_calls_when_runs_share_prompts(run, server, db):
    answer_all(db)
    run(model="twin")
    shown = []
    leaderboard.grade(judge="j", base_url=server.url, progress=lambda _, done, total: shown.append(done))
    assert sorted(set(shown)) == list(range(0, 2 * QUESTIONS + 1, 2))


def test_an_interrupted_judge_says_that_it_resumes(grade, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("leaderboard.models.server.ServerBackend.answer", interrupt)
    stopped = grade()
    assert stopped.status == 130 and "the same command resumes" in stopped.err
