"""`run` and `grade` against stand-ins for real servers."""

import json
import re

import pytest
import real_servers as real
from asking import keep_out_of_store, write_lines
from made import built_once
from scripted_server import InstantClock, Raw, ScriptedServer, completion, failure

import leaderboard
from leaderboard.errors import LeaderboardError
from leaderboard.models.backend import Reply
from leaderboard.prices import dollars
from leaderboard.store import reads

QUESTIONS = 10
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


@pytest.fixture
def unstored(monkeypatch):
    keep_out_of_store(monkeypatch)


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


def stored(db):
    """As `board`, from the stored verdicts, which is quicker."""
    [row] = db.rows(
        "SELECT round(100 * avg(score)), count_if(status = 'truncated'), count_if(score IS NULL) FROM results"
    )
    return row


def settings(db):
    return json.loads(reads.runs(db).settings[0])


def usages(db):
    return {int(r.question_id): r.usage for r in reads.iter_responses(db, reads.runs(db).run_id[0])}


def test_a_hopeless_run_stops_in_one_line_and_stores_nothing(run, db):
    for fault in (real.GEMINI_BAD_KEY, real.ANTHROPIC_OVERLOADED):
        stopped = run(script=[fault])
        assert (stopped.status, stopped.err.count("\n")) == (2, 1)
        assert not db.exists()


def test_a_hopeless_judge_stops_and_stores_nothing(grade, db):
    for fault, cure in (real.GEMINI_BAD_KEY, "--api-key-env"), (real.ANTHROPIC_OVERLOADED, "try again later"):
        stopped = grade(script=[fault])
        assert stopped.status == 2 and cure in stopped.err
    assert list(reads.runs(db).graders[0]) == ["rules"]


def test_failed_calls_are_unscored_and_a_resumption_that_fails_alike_is_no_fault(run, cli):
    for _ in range(2):
        outcome = run(script=right_unless(lambda call: 0 <= number(call) < 4, failure(400, "Not this.")))
        assert outcome.status == 0 and "HTTP 400: Not this" in outcome.out
        assert board(cli) == (100, 0, 4)


def test_a_few_failed_calls_neither_make_a_run_nor_replace_one(run, db):
    assert run("--sample", 2, script=[failure(400)]).status == 2
    assert not db.exists()
    run("--sample", 2)
    assert run("--sample", 2, "--replace", script=[failure(400)]).status == 2
    assert stored(db) == (100, 0, 0)


def test_every_kind_of_cut_off_at_the_users_cap_is_wrong(run, cli, server):
    cuts = dict(enumerate(real.CUT_OFFS.values()))
    run("--max-tokens", 1024, script=lambda call: cuts.get(number(call)) or right(call))
    assert board(cli) == (40, 6, 0)
    assert [call.body["max_tokens"] for call in server.calls] == [1024] * QUESTIONS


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


def test_every_kind_of_cut_off_at_a_default_cap_is_asked_again_with_a_larger_one(run, server, db):
    cuts = dict(enumerate([*real.CUT_OFFS.values(), completion("The answer is 99. Wait, no", "length")]))
    outcome = run(
        script=lambda call: (call.body["max_tokens"] == 1024 and cuts.get(number(call))) or right(call)
    )
    assert stored(db) == (100, 0, 0)
    again = [(number(call), call.body["max_tokens"]) for call in server.calls[QUESTIONS:]]
    assert sorted(again) == [(n, 16384) for n in cuts]
    assert [n for n, usage in usages(db).items() if usage.get("asked_again_after") == 1024] == list(cuts)
    both = usages(db)[max(cuts)]  # each call had 10 tokens in and 2 out
    assert (both["calls"], both["input_tokens"], both["output_tokens"]) == (2, 20, 4)
    assert (settings(db)["max_tokens"], settings(db)["max_tokens_if_cut_off"]) == (1024, 16384)
    assert (
        f"Asked again with 16,384 tokens, as the default cap cut them off: {len(cuts)} calls" in outcome.out
    )


def test_the_larger_cap_is_a_bound_that_only_the_user_raises(run, db, server):
    script = thinker(lambda n: 20_000 * (n == 5))
    assert "Cut off at 16,384 tokens: 1 response" in run(script=script).out
    assert (stored(db), len(server.calls)) == ((90, 1, 0), QUESTIONS + 1)
    idle = run(script=script)
    assert (
        idle.status == 0 and not server.calls and "correct" not in idle.out
    )  # which would read as none right
    assert "max_tokens 16384, not 2000; use no --max-tokens" in run("--max-tokens", 2000).err
    run("--max-tokens", 30_000, script=script)
    assert (stored(db), len(server.calls)) == ((100, 0, 0), 1)


def test_a_second_call_that_fails_is_unscored_and_not_wrong(run, db):
    def script(call):
        return failure(400) if call.body["max_tokens"] > 1024 else thinker(lambda n: 2000 * (n == 5))(call)

    run(script=script)
    assert stored(db) == (100, 0, 1)


def test_a_judge_and_convert_ask_again_too_but_the_elementary_tasks_do_not(grade, cli, server, tmp_path):
    def caps():
        found, server.calls = {call.body["max_tokens"] for call in server.calls}, []
        return found

    [row] = grade("--prompt", "brief", "--json", script=thinker(lambda n: 500)).json
    assert (row["correct"], caps()) == (QUESTIONS, {96, 1536})
    where, server.script = ("--model", "m", "--base-url", server.url), [real.OPENAI_CUT_OFF]
    cli("run", "elementary", "--size", 2, "--sample", 3, *where)
    assert caps() == {50}
    rows = [{"question": "Say 1.", "choices": ["1", "x"], "gold": "A"}]
    cli("convert", write_lines(tmp_path / "mcq.jsonl", rows), *where)
    assert caps() == {1024, 16384}


def test_a_higher_cap_asks_again_only_what_was_cut_off_and_records_it(run, server, db):
    script = thinker(lambda n: {5: 1500, 6: 1500, 7: 3000}.get(n, 10))
    assert "A higher --max-tokens asks only these again" in run("--max-tokens", 1024, script=script).out
    for cap, asked, truncated in [(2000, [5, 6, 7], 1), (2000, [], 1), (4000, [7], 0), (8000, [], 0)]:
        assert run("--max-tokens", cap, script=script).status == 0
        assert sorted(map(number, server.calls)) == asked
        assert stored(db) == (100 - 10 * truncated, truncated, 0)
    assert (settings(db)["max_tokens"], settings(db)["max_tokens_at_first"]) == (4000, 1024)
    again = {n: usage["asked_again_after"] for n, usage in usages(db).items() if "asked_again_after" in usage}
    assert again == {5: 1024, 6: 1024, 7: 2000}
    assert len(usages(db)) == QUESTIONS


def test_a_higher_cap_finds_the_cut_offs_of_a_run_that_did_not_record_their_cap(run, server, db):
    run("--max-tokens", 1024, script=thinker(lambda n: 1500 * (n in (5, 6))))
    with db.writing() as connection:
        connection.execute("""UPDATE responses SET usage = json_merge_patch(usage, '{"max_tokens": null}')""")
    run("--max-tokens", 2000, script=right_unless(lambda call: number(call) == 5, failure(400)))
    run("--max-tokens", 2000)
    assert (list(map(number, server.calls)), stored(db)) == ([5], (100, 0, 0))


def test_a_failed_call_never_replaces_a_cut_off_reply(run, db, server):
    run("--max-tokens", 1024, script=thinker(lambda n: 1500 * (n in (5, 6))))
    outcome = run("--max-tokens", 2000, script=right_unless(lambda call: number(call) == 5, failure(400)))
    assert "Still cut off" in outcome.out and stored(db) == (90, 1, 0)
    assert run("--max-tokens", 2000, script=[failure(400)]).status == 0
    run("--max-tokens", 2000)
    assert (list(map(number, server.calls)), stored(db)) == ([5], (100, 0, 0))


def test_a_higher_cap_asks_again_a_conversation_whose_earlier_turn_was_cut_off(run, server):
    script = right_unless(
        lambda call: number(call) == 3 and len(call.messages) == 1, completion("Hm", "length")
    )
    run("--method", "self-critique", "--max-tokens", 1024, script=script)
    run("--method", "self-critique", "--max-tokens", 2000)
    assert list(map(number, server.calls)) == [3, 3, 3]


def test_effort_and_extra_fields_are_sent_and_recorded_without_secrets(run, server, db, tmp_path):
    body = {"top_p": 0.9, "thinking": {"budget_tokens": 9}, "auth": {"user": KEY}, "x": "sk-" + KEY}
    flags = ("--reasoning-effort", "low", "--extra-body", json.dumps(body), "--journal", tmp_path / "kept")
    outcome = run(*flags, script=right_unless(lambda call: number(call) == 9, f"You sent {KEY}"))
    assert server.calls[0].body.items() >= (body | {"reasoning_effort": "low"}).items()
    assert settings(db)["reasoning_effort"] == "low"
    assert settings(db)["extra_body"] == body | {"auth": {"user": "[key]"}, "x": "[key]"}
    assert KEY not in outcome.out + str(db.rows("SELECT response FROM results"))
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert run(*flags).status == 0 and not server.calls
    assert "reasoning_effort low, not unset" in run(*flags[2:]).err
    assert "extra_body" in run(*flags[:2]).err
    assert run(*flags[2:], "--label", "plain").status == 0
    assert len(server.calls) == QUESTIONS  # the journal's replies were given with another effort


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
    said = run("--dry-run", model="gpt-4o").out
    assert "up to $0.10" in said and "never stops would cost $1.74" in said  # 10 times 17,408 tokens
    assert "Estimated cost: $" in grade("--dry-run", judge="gpt-4o-mini").out
    assert run("--dry-run", "--json", model="unheard-of").json[0]["max_cost"] is None
    assert "No price is known" in run("--dry-run", model="unheard-of").out


@pytest.mark.parametrize(
    ("model", "usage", "cost", "note"),
    [
        ("gpt-4o", {}, 1000 * 2.5e-6 + 100 * 10e-6, "Cost: about $0.035, at OpenAI's list price for gpt-4o."),
        ("m", {"cost": 0.02}, 0.02, "Cost: $0.20, as the server reported it."),
    ],
)
@pytest.mark.usefixtures("unstored")
def test_the_progress_bar_and_the_result_give_the_cost(questions, server, model, usage, cost, note):
    counts = {"prompt_tokens": 1000, "completion_tokens": 100} | usage
    server.script, titles = [Raw(completion("1").body | {"usage": counts})], []
    done = leaderboard.run(
        questions, model=model, base_url=server.url, progress=lambda title, *_: titles.append(title)
    )
    assert done.cost[0] == pytest.approx(QUESTIONS * cost)
    assert note in done.attrs["notes"]
    assert f"{dollars(QUESTIONS * cost)} so far" in titles[-1] and len(set(titles)) > QUESTIONS


def billed(text, ending="stop"):
    return Raw(completion(text, ending).body | {"usage": {"prompt_tokens": 9, "cost": 0.25}})


def test_a_stop_says_what_was_spent(grade, run):
    def five_then_no_credit(call):
        return billed("1") if call.number < 5 else failure(429, code="insufficient_quota")

    for stopped, cost in [
        (run("--concurrency", 1, model="a", script=five_then_no_credit), "$1.25"),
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


def test_unknown_tokens_are_never_zero(run, monkeypatch):
    uncounted = Raw(completion("1").body | {"usage": None})
    [row] = run("--json", script=[uncounted]).json
    assert (row["input_tokens"], row["output_tokens"]) == (None, None)
    assert run("--json").json[0]["input_tokens"] == 0  # nothing was left to ask
    keep_out_of_store(monkeypatch)
    assert run(model="table", script=[uncounted]).status == 0
    partly = run("--json", model="partly", script=right_unless(lambda call: number(call) < 3, uncounted))
    assert partly.json[0]["input_tokens"] == 10 * (QUESTIONS - 3) and "no count for 3 responses" in partly.err


@pytest.mark.usefixtures("unstored")
def test_an_unknown_cost_is_never_zero(run):
    assert run("--json").json[0]["cost"] is None
    outcome = run(
        "--json", model="gpt-4o", script=right_unless(lambda call: number(call) == 1, real.OPENAI_CUT_OFF)
    )
    assert outcome.json[0]["cost"] is None
    assert "Cost: at least $" in outcome.err and "2 calls of unknown usage" in outcome.err


def with_usage(reply, prompt_tokens, completion_tokens):
    return Raw(
        reply.body | {"usage": {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}}
    )


@pytest.mark.parametrize("output", [0, 7])
@pytest.mark.usefixtures("unstored")
def test_a_server_that_fills_its_counts_with_zeros_has_no_known_cost(run, output):
    outcome = run("--json", model="gpt-4o", script=[with_usage(completion("1"), 0, output)])
    assert outcome.json[0]["cost"] is None and "$" not in outcome.err


@pytest.mark.usefixtures("unstored")
def test_a_reply_that_a_filter_withheld_is_still_paid_for(run):
    script = right_unless(lambda call: number(call) % 2, completion(None, "content_filter"))
    [row] = run("--json", model="gpt-4o", script=script).json
    assert (row["failed"], row["cost"]) == (5, pytest.approx(QUESTIONS * (10 * 2.5e-6 + 2 * 10e-6)))


def test_a_resumed_job_neither_estimates_nor_hides_the_calls_in_its_journal(run, grade, server):
    script = right_unless(lambda call: call.number >= 6, failure(402))
    assert grade("--concurrency", 1, judge="gpt-4o-mini", script=script).status == 2
    assert "would be asked 4 times" in grade("--dry-run", judge="gpt-4o-mini").out
    assert run("--concurrency", 1, model="gpt-4o", script=script).status == 2
    assert run("--dry-run", "--json", model="gpt-4o").json[0]["calls"] == 4
    assert "It leaves out 6 calls that the journal held." in run(model="gpt-4o").out
    assert len(server.calls) == 4


def test_a_judge_that_answers_no_call_is_a_fault(grade, db):
    stopped = grade(
        "--primary", script=right_unless(lambda call: number(call) >= 0, failure(400, "Filtered."))
    )
    assert stopped.status == 2 and "answered no call" in stopped.err and "Filtered" in stopped.err
    assert stored(db) == (100, 0, 0)
    for _ in range(2):  # the second time, the one bad prompt is all that is left to ask
        assert grade(script=right_unless(lambda call: number(call) == 1, failure(400))).status == 0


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
