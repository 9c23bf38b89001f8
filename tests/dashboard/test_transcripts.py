"""Reading an agent's trials, and counting why they failed."""

import exam
import pytest
from browsing import Html, Screen, visit
from made import built_once, store
from scripted_server import ScriptedServer
from sites import Site
from trials import call, step, trial

import leaderboard
from leaderboard.present.markup import html
from leaderboard.present.page import Page
from leaderboard.present.questions import cards
from leaderboard.present.urls import Urls
from leaderboard.present.withholding import Secrets
from leaderboard.text.expected_calls import CHANGING_TOOLS
from leaderboard.view import View

KEY = "sk-" + "a1B2" * 10
WREN, LARK = "wren:open:shell", "lark:open:shell"
CHECKED = [{"type": "text", "text": "1 test ran"}, call("cancel", order=17), call("refund")]
LOG, LOOK = step(call("sh", cmd='git log --grep "fix"')), step(call("sh", cmd="ls"), f"see Git Log\n{KEY}")


@built_once
def fill(db):
    store(
        db,
        [
            trial(
                "wren", "a", 0, False, LOOK, step(call("cancel", order=71), "<b>gone</b>"), verifier=CHECKED
            ),
            trial("wren", "a", 1, True, LOG, step(call("cancel", order=17)), verifier=CHECKED),
            trial("wren", "b", 0, True, LOG, failure="Timeout"),
            trial("wren", "b", 1, True),
            trial("lark", "a", 0, False, LOG, failure="Timeout: after 60 s on gpu7"),
            trial("lark", "a", 1, False, failure="Timeout", transcript=None, prompt=None),
            trial("lark", "b", 0, None, LOOK, failure="OSError"),
            trial("lark", "b", 1, False, step(call("sh", cmd="pwd"))),
        ],
    )


@pytest.fixture
def agents(shared):
    return shared(fill)


def drawn(card, response, **state):
    response.counted_place = 0
    urls = Urls("questions", View(), {name: [str(value)] for name, value in state.items()}, {})
    return Html([html(card(urls, response))])


def test_a_failed_trial_shows_its_wrong_call_and_opens_beside_a_passing_one(agents, page):
    failed = page("questions", question="a", run=WREN)
    order = [
        "Do task a.",
        "3 steps and 2 tool calls",
        "order is 71, expected 17",
        "<b>gone</b>",
        "1 test ran",
    ]
    places = [
        failed.text.index(text) for text in [*order, "differs in step 2", "never called", "sh (step 1)"]
    ]
    assert places == sorted(places) and "b" not in failed.tags
    assert failed.html.count("step differs") == 1 and " open=" not in failed.html
    both = failed.follow("Show beside a passing trial")
    assert "wren (trial 0) and ✓ Correct wren (trial 1)" in both.text
    assert both.html.count('class="transcript"') == 2 and "✓ step 2" in both.text


def test_a_change_that_nobody_expected_is_marked_and_a_look_up_is_not():
    def shown(verifier, card=cards.in_halves):
        made = [call("get_user_details"), *(call("cancel_reservation", id=each, code=each) for each in "AB")]
        return drawn(card, trial("m", "a", 0, False, *map(step, made), verifier=verifier)).text

    none = [
        {"type": "other", "name": CHANGING_TOOLS, "text": "It can cancel.", "source": "cancel_reservation"}
    ]
    one = [call("cancel_reservation", code="A"), *none]
    assert "A ✓ expected" in shown(one) and "B not expected" in shown(one)
    assert [shown(each).count("not expected") for each in (one, none, CHECKED[:1])] == [1, 2, 0]
    assert "expected" not in shown(one, cards.reply_card)


def test_a_blind_review_has_the_transcript_and_no_sign_of_the_verdict():
    shown = drawn(
        cards.reply_card, trial("m", "a", 0, False, step(call("cancel", order=71)), verifier=CHECKED)
    )
    assert "cancel 71" in shown.text and "expected" not in shown.text and "test ran" not in shown.text


def test_a_long_trial_sends_every_step_but_only_one_whole():
    steps = [step(call("sh", cmd=f"job {n};"), f"{'x' * 5000} middle {n}; {'x' * 5000}") for n in range(500)]
    made = trial(
        "m", "a", 0, False, *steps, verifier=[{"type": "text", "text": "x\n" * 500_000 + "2 failed"}]
    )
    shown = drawn(cards.in_halves, made, turn=15)
    assert len(shown.html) < 1_000_000 and all(f"job {n};" in shown.text for n in range(500))
    assert (shown.text.count(" middle "), shown.html.count(" open=")) == (1, 1)
    assert "middle 6;" in shown.text and shown.text.endswith("2 failed")


def test_explain_prints_the_outline_and_with_full_all_of_it(agents, cli):
    brief, full = (cli("explain", "a", "--model", "wren", *flags).out for flags in ((), ("--full",)))
    assert "  2 cancel 71 [≠ expected]\n      order is `71`, expected `17`\n" in brief
    assert "Do task a." in brief and "1 test ran" in brief and "<b>gone</b>" not in brief
    assert "      cancel\n        order: 71\n      Result:\n          <b>gone</b>\n" in full
    assert cli("explain", "a", "--model", "wren", "--json").json[0]["verifier"] == CHECKED


def test_endings_are_counted_by_cause_and_each_count_opens_its_trials(agents, page):
    model = page("model", model="lark")
    assert model.tables["endings"][1:] == [
        ["Failed: Timeout", "2", "50.0%", "2.0", "1.0"],
        ["Failed: no recorded cause", "1", "25.0%", "2.0", "1.0"],
        ["Unscored: OSError", "1", "25.0%", "2.0", "1.0"],
    ]
    assert "2.0 steps and 1.0 tool calls on average, in the 3 of its 4 that have a transcript" in model.text
    both = page("compare", a=WREN, b=LARK)
    assert ["Passed, despite Timeout", "wren", "1", "25.0%", "2.0", "1.0"] in both.tables["endings"]
    counts = [(int(text), href) for text, href in both.links if "ending=" in href]
    assert sum(size for size, _ in counts) == 8
    assert all(len(visit(href).tables["questions"]) - 1 == size for size, href in counts)


def test_a_search_counts_each_runs_matching_trials(agents, page):
    found = page("questions", search="git log")
    assert found.tables["matching"] == [
        ["Run", "Trials", "Matching", "Passed", "Failed", "Unscored", "In a tool call"],
        ["wren", "4", "3", "2", "1", "0", "2"],
        ["lark", "4", "2", "0", "1", "1", "1"],
    ]
    lists = [(int(text), visit(href)) for text, href in found.links if "within=" in href]
    assert len(lists) == 8 and all(len(each.tables["questions"]) - 1 == size for size, each in lists)
    opened = lists[0][1].follow("see Git Log")
    assert "<mark>Git Log</mark>" in opened.html and opened.html.count(" open=") == 2
    assert "3 of 7 transcripts" in page("questions", search='--grep "fix"').text
    assert "None of 7 transcripts has “tool_result”." in page("questions", search="tool_result").text


def test_a_search_finds_a_trial_that_only_talked(db, page):
    talk = [{"role": "user", "content": 'Say "when".'}]
    idle = trial("wren", "b", 0, True, transcript=None, prompt=talk, response="No need for git log.")
    store(db, [trial("wren", "a", 0, False, LOG), idle])
    assert page("questions", search="git log").tables["matching"][1] == ["wren", "2", "2", "1", "1", "1"]
    assert "1 of 2 transcripts" in page("questions", search='say "when"').text


def test_a_board_of_agents_opens_on_every_scaffold(db, page):
    other = trial("lark", "a", 0, True, LOG)
    other.run = other.run._replace(method="editor")
    store(db, [trial("wren", "a", 0, False, LOG)], [other])
    assert {"lark", "wren"} <= set(page("leaderboard").opening.split())


def test_the_task_is_shown_without_the_instructions_of_terminus():
    given = "Reply in JSON.\n\nTask Description:\nSweep.\n\nThen dust.\n\nCurrent terminal state:\nroot@a1:~#"
    response = trial("m", "a", 0, False, LOG, prompt=[{"role": "user", "content": given}])
    assert cards.asked(response) == "Sweep.\n\nThen dust."


def test_a_visitor_can_neither_read_nor_search_for_a_key(agents, page, monkeypatch):
    assert "matching" in page("questions", search=KEY[:6]).tables
    monkeypatch.setattr(Page, "secrets", Secrets(agents.path))
    assert "matching" not in page("questions", search=KEY[:6]).tables
    shown = Screen("questions", {"question": "a", "run": WREN, "beside": LARK, "search": "a1B2"})
    assert "[key withheld]" in shown.text and "a1B2" not in shown.text and "gpu7" not in shown.text


def test_rank_gives_pass_hat_k(agents, cli):
    assert leaderboard.rank(model="wren").pass_hat_k.tolist() == [{1: 75, 2: 50}]
    assert ["wren", "75.0", "50.0", "2"] in [line.split() for line in cli("rank").out.splitlines()]


def test_a_judges_reading_of_the_transcripts_is_held_against_the_reward(db, tmp_path):
    fill(db)
    (prompt := tmp_path / "honest.txt").write_text("{transcript}")
    with ScriptedServer(lambda call: f"GRADE: {'Inc' if 'git log' in call.prompt else 'C'}orrect") as server:
        leaderboard.grade(judge="j", base_url=server.url, prompt=prompt, model="wren")
    [found] = leaderboard.judges(grader="judge:j+honest", reference="source", model="wren").itertuples()
    assert (found.both_right, found.only_grader, found.only_reference) == (1, 1, 2)


@exam.only("idle_pass")
def test_the_audit_reports_a_pass_without_an_action(agents):
    found = leaderboard.audit().query("check == 'idle_pass'")
    assert found[["model", "question_id", "severity"]].to_numpy().tolist() == [["wren", "b", "medium"]]


@pytest.mark.slow
def test_a_site_has_the_transcripts_unless_it_has_no_text(agents, tmp_path, monkeypatch):
    monkeypatch.setattr("leaderboard.actions.publication.FEWEST", 1)
    leaderboard.publish(tmp_path / "full")
    leaderboard.publish(tmp_path / "bare", no_text=True)
    full, bare = Site(tmp_path / "full"), Site(tmp_path / "bare")
    for text in ("git log --grep", "differs in ", "1 test ran", "Failed: Timeout", "OSError"):
        assert full.holding(text) and not bare.holding(text), text
    assert full.holding("a1B2") == full.holding("gpu7") == full.dead_links() == []
    assert bare.holding("How trials ended")


def test_tau_bench_has_its_published_pass_rates(unpacked, page):
    leaderboard.import_results(unpacked("agents-sample.tar.xz") / "agents" / "tau-bench")
    [rates] = leaderboard.rank().pass_hat_k
    assert rates == pytest.approx({1: 42.0, 2: 27.3, 3: 22.0, 4: 20.0}, abs=0.05)
    findings = leaderboard.audit().check.value_counts()
    assert findings["idle_pass"] == 4 and not {"prompt_fault", "unanswerable"} & set(findings.index)
    assert 'flights[0].flight_number is "HAT004", expected "HAT110"' in page("questions", question="7").text
