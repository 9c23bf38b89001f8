"""No two things on a page disagree, and nothing changes that the user did not change."""

from dataclasses import replace
from pathlib import Path

from browsing import visit
from made import built_once, run, store
from robustness_runs import rotations

import leaderboard
from leaderboard.records import Claim, Verdict

BOARDS = Path(__file__).parents[1] / "fixtures" / "boards"


@built_once
def import_flaky(db):
    leaderboard.import_results(BOARDS / "flaky.csv", db=db.path)


def test_failed_calls_do_not_buy_first_place(db, page):
    import_flaky(db)
    screen = page("leaderboard")
    assert [row[:2] for row in screen.tables["board"][1:3]] == [["1", "steady"], ["2", "flaky"]]
    assert "steady is 6.6 points ahead of flaky, which is more than noise" in screen.text
    assert (
        "flaky has the higher score, 87.9%, only because its score leaves out 18 failed calls" in screen.text
    )
    assert leaderboard.rank().model[:2].tolist() == ["steady", "flaky"]


def test_a_tie_reads_as_a_tie(page):
    leaderboard.import_results(BOARDS / "tie.csv")
    text = page("leaderboard").text
    assert " tie for first with " in text and "lead" not in text.partition("how sure is that?")[2][:200]


def test_the_headline_tests_the_shared_questions_when_the_table_does(db, page):
    store(db, run("a", [1] * 30 + [1] * 10), run("b", [1] * 15 + [0] * 25), run("c", [0] * 30))
    assert "62.5 points ahead of b" in page("leaderboard").text
    screen = page("leaderboard", shared=1)
    assert [row[2].split()[0] for row in screen.tables["board"][1:3]] == ["100.0", "50.0"]
    assert "50.0 points ahead of b" in screen.text
    assert "a leads b by 50.0 points" in screen.follow("more than noise").text


def test_the_headline_follows_the_ranks_where_a_lone_test_would_pass(db, page):
    store(db, run("a", [1] * 30), *(run(model, [0] * 6 + [1] * 24) for model in "bcd"))
    screen = page("leaderboard")
    assert screen.tables["board"][1][0] == "1–4"
    assert "cannot be told from noise (p = 0.031 alone, but not enough among 4 runs)" in screen.text


def test_a_multiple_choice_board_shows_the_chance_level(db, page, cli):
    store(db, run("able", [1] * 36 + [0] * 4, "mcq"), run("guesser", [1] * 11 + [0] * 29, "mcq"))
    screen = page("leaderboard")
    assert "Guessing at random would score 25.0" in screen.text
    assert ["no better than chance" in row[1] for row in screen.tables["board"][1:]] == [False, True]
    assert cli("rank").out.count("no better than chance") == 1


def test_the_chance_level_is_not_guessed_without_the_choices(db, page):
    store(db, run("m", [0] * 40, "mcq", choices=None))
    text = page("leaderboard").text
    assert "The chance level is not known" in text and "no better" not in text


def test_a_model_that_keeps_to_one_letter_is_not_averaged_into_the_gap(db, page, cli):
    stuck = [
        replace(each, gold=["ABCD"[n % 4]], verdicts=[Verdict("source", n % 4 == 1, extracted="B")])
        for n, each in enumerate(run("stuck", [1] * 40, "mcq"))
    ]
    store(db, stuck, run("stuck", [1, 0] * 20), run("able", [1] * 40, "mcq"), run("able", [1, 0] * 20))
    leaderboard.grade(format="open")
    assert "50.0 points under source" in page("judges").text
    for text in page("gap").text, cli("gap").out:
        assert "able falls by 50.0" in text
        assert "stuck answers B to 100% of the questions" in text and "that of all 2 is 12.5 points" in text


def test_with_trials_a_win_is_not_called_the_only_right_answer(db, page):
    store(db, run("a", [(0, 1, 1), (1, 1, 1)]), run("b", [(1, 0, 0), (1, 1, 1)]))
    screen = page("compare", a="a:open:zero-shot", b="b:open:zero-shot")
    assert "Only A" not in screen.text and screen.tables["only_a"][1][-2:] == ["2 of 3", "1 of 3"]
    opened = screen.follow("What is item 0")
    assert "✓ Correct a and ✗ Wrong b on main / q0" in opened.text
    assert opened.follow("Back to Compare").tables == screen.tables


def test_a_link_leads_back_only_to_a_page_of_the_dashboard(db, page):
    store(db, run("a", [1]))
    screen = page("questions", question="q0", back="javascript:alert(1)")
    assert dict(screen.links)["‹ Back to the questions"] == "./questions?benchmark=bench"


def test_the_model_on_screen_stays_when_another_control_changes(db, page):
    marks = {"a": ([1] * 9, [0] * 3), "b": ([1] * 5 + [0] * 4, [1, 0, 0]), "c": ([0] * 9, [1, 1, 0])}
    store(db, *(run(m, each, dataset=name) for m in marks for each, name in zip(marks[m], "xy", strict=True)))
    assert "a scores 0.0% and ranks" in page("model").choose("dataset", ["y"]).text
    assert "b leads a by 33.3 points" in page("compare").choose("dataset", ["y"]).text


def test_compare_has_no_filter_that_its_runs_could_contradict(db, page):
    store(db, run("a", [1]), run("a", [0], "mcq"), run("b", [1], "mcq"))
    screen = page("compare", format="open", a="a:mcq:zero-shot", b="b:mcq:zero-shot")
    assert {"format", "method"}.isdisjoint(screen.controls)
    assert "b leads a" in screen.text


def test_a_copied_address_does_not_drift_after_an_import(db, page):
    store(db, run("a", [1, 1], "mcq"), run("b", [1, 0], "mcq"))
    before = {name: page(name) for name in ("leaderboard", "compare", "model")}
    store(db, *(run(model, [1], method="cot") for model in "xyz"), run("new", [1], benchmark="later"))
    for name, screen in before.items():
        again = page(name, **screen.query)
        assert (
            again.bold[:2] == screen.bold[:2] and again.opening.split(".")[0] == screen.opening.split(".")[0]
        )
        assert page(name).opening != screen.opening


def test_a_grader_that_has_not_graded_a_format_is_named_as_the_cause(db, page):
    judged = [Verdict("source", True), Verdict("judge", True)]
    store(db, *(run(m, [1], "mcq") for m in "ab"), *(run(m, [1], verdicts=judged) for m in "ab"))
    for name in ("leaderboard", "gap", "robustness", "compare", "questions", "model"):
        screen = page(name, format="mcq", grader="judge")
        assert "judge has not graded" in screen.text, name
        assert "Try zero-shot" not in screen.text and "Choose" not in screen.text
        assert "has not graded" not in screen.follow("Use the board's own verdicts").text


def test_shared_questions_are_offered_only_where_there_are_some(db, page):
    store(db, run("a", [1], dataset="x"), run("b", [1], dataset="y"))
    screen = page("leaderboard")
    assert "shared questions only" not in screen.text
    assert "b scores 100.0" in visit(next(href for text, href in screen.links if text == "y")).text


def test_the_audits_flags_follow_the_grader(db, page):
    verdicts = [Verdict("source", True), Verdict("judge:m", True, judge_model="m")]
    store(db, run("m", [1] * 3, verdicts=verdicts))
    assert "flag" not in page("leaderboard", unflagged=1).tables["board"][1][1]
    assert "1 flag" in page("leaderboard", unflagged=1, grader="judge:m").tables["board"][1][1]


def test_a_published_score_leads_to_the_run_of_its_own_method(db, page):
    store(db, run("m", [1, 1, 1, 0], method="cot"), run("m", [1, 0, 0, 0]))
    figures = (("m", 75, "cot"), ("m", 25, "zero-shot"), ("m", 50, "5-shot"), ("n", 10, "cot"))
    store(
        db, [Claim("bench", model, value, format="open", method=method) for model, value, method in figures]
    )
    screen = page("leaderboard", reported="bench", method="")
    assert "m (open, cot) scores 75.0" in screen.follow("75.00").text
    assert "m (open, zero-shot) scores 25.0" in screen.follow("25.00").text
    assert "50.00" not in dict(screen.links)


def test_a_run_stands_below_a_lower_score_only_if_that_run_beats_it(db):
    store(db, run("a", [1] * 80 + [0] * 20), run("b", [1] * 72 + [0] * 28), run("c", [0] * 32 + [1] * 68))
    board = leaderboard.rank()
    assert (board.model.tolist(), board.rank_best.tolist()) == (["a", "b", "c"], [1, 2, 1])


def test_the_cause_of_a_higher_score_is_given_whole(db, page):
    store(db, run("steady", [1] * 172 + [0] * 28), run("skipper", [None] + [1] * 159 + [0] * 23))
    assert "its score leaves out 1 failed call and 17 unasked questions" in page("leaderboard").text


def test_the_judges_page_ranks_as_the_board_does_and_a_failed_call_stays_one(db, page):
    import_flaky(db)
    leaderboard.grade()
    rows = leaderboard.judges(show="ranking").set_index("model")
    assert rows.loc[["steady", "flaky"], ["reference_place", "grader_place"]].values.tolist() == [
        [1, 1],
        [2, 2],
    ]
    assert "Every run scores the same under both graders" in page("judges").text


def test_shared_questions_are_the_boards_whichever_model_is_shown(db, page):
    store(db, run("a", [1] * 6 + [0] * 4, method="cot"), run("b", [1] * 4 + [0] * 4))
    board = page("leaderboard", method="", shared=1)
    assert "8 questions shared by 2 open runs" in board.text and "75.0" in board.tables["board"][1][2]
    assert "a scores 75.0" in visit(next(href for text, href in board.links if text == "a")).text
    assert "scores 75.0" in page("questions", shared=1, model="a").text


def test_the_model_page_says_when_its_run_is_outside_the_filters(db, page):
    store(db, run("a", [1]), run("b", [(1, 0)], method="cot"))
    screen = page("model", model="b")
    assert "b has no run under these filters, so this is its open, cot run" in screen.text
    assert "gaps" in visit(next(href for text, href in screen.links if text == "Trial")).tables


def test_a_link_to_a_picked_label_opens_without_a_visit_to_robustness(db, page):
    store(db, rotations("m", [lambda gold: "B"]))
    assert "an excess of +75.0 points" in page("questions", of="m:mcq:zero-shot", picked="B").text


def test_the_command_names_a_grader_that_has_not_graded_a_run(db, cli):
    store(db, run("a", [1], "mcq"), run("a", [1], verdicts=[Verdict("source", True), Verdict("judge", True)]))
    printed = cli("rank", "--format", "mcq", "--grader", "judge").out
    assert (
        "judge has not graded these runs. Use the board's own verdicts (without --grader)." in printed
        and "--shared" not in printed
    )
