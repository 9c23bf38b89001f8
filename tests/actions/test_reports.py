import json
from dataclasses import replace

import pytest
from made import run, store, store_once

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.methods import method_grid
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.records import Exclusion, Verdict
from leaderboard.store import reads
from leaderboard.store.verdicts import add_verdicts, set_primary
from leaderboard.view import View


def only(frame):
    assert len(frame) == 1
    return frame.iloc[0]


def test_a_failed_call_is_not_a_wrong_answer(db):
    store(db, run("m", [1, 1, 1, 0, None]))
    row = only(leaderboard.rank())
    assert (row.accuracy, row.questions, row.unscored, row.coverage) == (75, 4, 1, 80)
    assert only(leaderboard.rank(unscored="wrong")).accuracy == 60


def test_the_error_bar_belongs_to_its_average(db):
    store(db, run("m", [1, 0] * 2, dataset="X"), run("m", [1, 0] * 48, dataset="Y"))
    assert only(leaderboard.rank()).se == pytest.approx(14.7, abs=0.05)
    assert only(leaderboard.rank(average="micro")).se == pytest.approx(5.0, abs=0.05)


def test_repeats_are_not_questions(db):
    store(db, run("m", [(1, 1, 1), (0, 0, 0)]))
    row = only(leaderboard.rank())
    assert (row.accuracy, row.questions, row.se) == (50, 2, 50)


def test_cut_off_replies_are_wrong_but_counted_apart(db, cli):
    replies = run("m", [1] * 4, "mcq", response="A", verdicts=[])
    for response, text in zip(replies[2:], ["", "<think>Try A first, then"], strict=True):
        response.response, response.usage = text, {"finish_reason": "length"}
    store(db, replies)
    assert only(leaderboard.rank()).accuracy == 50
    assert "2 cut off" in cli("rank").out


def test_unranked_responses_stay_out_of_the_score(db):
    store(db, run("m", [0, 1]), run("m", [1, 1], attempt=1, ranked=False))
    assert only(leaderboard.rank()).accuracy == 50


def test_rank_ranges_overlap_only_where_the_evidence_does(db):
    store(
        db,
        run("best", [1] * 60),
        run("b", [1] * 30 + [0] * 30),
        run("c", [0] * 31 + [1] * 29),
        run("d", [0] * 60),
    )
    board = leaderboard.rank()
    assert board[["model", "rank_best", "rank_worst"]].to_numpy().tolist() == [
        ["best", 1, 1],
        ["b", 2, 3],
        ["c", 2, 3],
        ["d", 4, 4],
    ]


def test_formats_are_ranked_apart(db):
    store(db, run("m", [1] * 30, "mcq"), run("m", [0] * 30))
    assert leaderboard.rank()[["rank_best", "rank_worst"]].to_numpy().tolist() == [[1, 1], [1, 1]]


def test_skipping_the_hard_part_wins_nothing(db, cli):
    store(db, run("whole", [1] * 5 + [0] * 5), run("skipper", [1] * 5))
    assert [(r["model"], r["rank_best"]) for r in cli("rank", "--json").json] == [
        ("whole", 1),
        ("skipper", None),
    ]
    assert [(r["accuracy"], r["rank_best"]) for r in cli("rank", "--shared", "--json").json] == [(100, 1)] * 2
    assert only(leaderboard.rank(model="skipper")).rank_best == 1


def test_an_excluded_dataset_counts_only_when_chosen_alone(db):
    store(
        db,
        run("m", [1, 1], dataset="kept"),
        run("m", [0, 0], dataset="odd"),
        [Exclusion("bench", "odd", "why")],
    )
    assert only(leaderboard.rank()).accuracy == 100
    assert only(leaderboard.rank(dataset="odd")).accuracy == 0


def test_the_latest_review_counts_else_the_primary_grader(db):
    store_once(db, run("m", [0, 0]))
    first, second = (response.id for response in reads.iter_responses(db, 0))
    add_verdicts(db, [(first, Verdict("rules", True))])
    assert only(leaderboard.rank()).accuracy == 0
    assert only(leaderboard.rank(grader="rules"))[["accuracy", "unscored"]].tolist() == [100, 1]
    add_verdicts(db, [(second, Verdict("review", False)), (second, Verdict("review", True))])
    assert only(leaderboard.rank()).accuracy == 50
    set_primary(db, 0, "rules")
    assert only(leaderboard.rank()).accuracy == 100
    add_verdicts(db, [(second, Verdict("review", None))])
    assert only(leaderboard.rank()).questions == 1
    assert len(leaderboard.sql("FROM verdicts")) == 6


def test_the_gap_is_paired(db):
    store(db, run("m", [1, 1, 1, 0, 0, 1, 1], "mcq"), run("m", [1, 0, 0, 1, 0, None]), run("lone", [1]))
    row = only(leaderboard.gap())
    assert row[["mcq", "open", "gap", "pairs"]].tolist() == pytest.approx([60, 40, 20, 5])
    assert row[["both", "only_mcq", "only_open", "neither"]].tolist() == pytest.approx([20, 40, 20, 20])
    assert row.guessing == pytest.approx(60 / 4)


def test_a_task_pairs_with_its_open_twin_in_another_dataset(db):
    twin = [replace(response, dataset="main_open") for response in run("m", [0, 1, 0, 0])]
    store(db, run("m", [1, 1, 1, 0], "mcq"), twin)
    assert only(leaderboard.gap())[["gap", "pairs"]].tolist() == [50, 4]


def test_compare_counts_wins_and_losses(db, cli):
    store(db, run("a", [1] * 9 + [0, 1, 0]), run("b", [0] * 9 + [1, 1, 0]))
    [row] = cli("compare", "a", "b", "--json").json
    assert (row["wins"], row["losses"], row["pairs"]) == (9, 1, 12)
    assert row["p_value"] == pytest.approx(22 / 1024)
    assert "a leads b by 66.7 points, which is more than noise" in cli("compare", "a", "b").out


def test_compare_names_runs_by_their_parts(db):
    store(db, run("org/m:7b", [1, 1], method="cot"), run("org/m:7b", [1, 0]))
    assert only(leaderboard.compare("org/m:7b:cot", "org/m:7b:zero-shot")).difference == 50
    with pytest.raises(LeaderboardError, match="names 2 runs"):
        leaderboard.compare("org/m:7b", "org/m:7b:cot")


def test_the_method_grid_pairs_each_run_with_its_baseline(db):
    store(db, run("a", [0] * 20), run("a", [1] * 20, method="cot"), run("b", [1] * 20))
    grid = method_grid(scope_of(db, View()), "zero-shot").set_index(["model", "method"])
    assert grid.loc["a", "cot"][["baseline", "difference", "significant"]].tolist() == [
        "zero-shot",
        100,
        True,
    ]


def store_mixed(db):
    store(db, run("a", [1, 0, (1, 1, 0), None]), run("a", [0, 1, 1, 1], "mcq"), run("b", [1, 1, 1, 1]))
    add_verdicts(db, [(0, Verdict("rules", False))])


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (QuestionFilter(outcome="wrong"), ["q1", "q2"]),
        (QuestionFilter(outcome="mixed"), ["q2"]),
        (QuestionFilter(outcome="only_mcq"), ["q1"]),
        (QuestionFilter(outcome="only_open"), ["q0"]),
        (QuestionFilter(status="error"), ["q3"]),
        (QuestionFilter(status="unscored"), ["q3"]),
        (QuestionFilter(status="unjudged"), []),
        (QuestionFilter(disagree="models"), ["q1"]),
        (QuestionFilter(disagree="graders"), ["q0"]),
        (QuestionFilter(search="ITEM 2"), ["q2"]),
        (QuestionFilter(search="wrong"), ["q1", "q2"]),
        (QuestionFilter(search="%' OR 1=1 --"), []),
    ],
)
def test_question_filters(shared, wanted, expected):
    db = shared(store_mixed)
    listing = Listing(db, scope_of(db, View(models="a", format="open")), wanted)
    assert listing.questions.question_id.tolist() == expected


def test_explain_shows_the_gold_beside_the_answer(db, cli):
    store(db, run("m", [0], "mcq", verdicts=[Verdict("source", False, extracted="B")]))
    printed = cli("explain", "q0").out
    assert all(
        text in printed for text in ("Wrong", "B. wrong", "A. right", "The source recorded no reason.")
    )
    assert cli("explain", "q0", "--json").json[0]["correct"] is False


def test_several_benchmarks_must_be_told_apart(db, cli):
    store(db, run("m", [1], benchmark="one"), run("m", [1], benchmark="two"))
    outcome = cli("rank")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "--benchmark: one, two" in outcome.err


@pytest.mark.parametrize("flag", ["--benchmark", "--dataset", "--model", "--method", "--grader"])
def test_a_misspelt_filter_is_an_error_not_an_empty_board(shared, cli, flag):
    shared(store, run("m", [1]))
    outcome = cli("rank", flag, "typo")
    assert outcome.status == 2
    assert "'typo'; choose from" in outcome.err


def test_json_is_valid_where_nothing_is_scored(db, cli):
    store(db, run("m", [None]))
    [row] = json.loads(cli("rank", "--json").out, parse_constant=pytest.fail)
    assert (row["accuracy"], row["rank_best"], row["unscored"]) == (None, None, 1)


def test_names_reach_the_terminal_as_text(db, cli):
    store(db, run("[bold]m[/bold]\x1b[2J", [1]))
    assert "[bold]m[/bold]\\x1b[2J" in cli("rank").out


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM runs",
        "SELECT 1; DELETE FROM runs",
        "COPY results TO '{file}'",
        "WITH x AS (COPY results TO '{file}') SELECT 1",
        "ATTACH '{file}'",
    ],
)
def test_sql_is_read_only(db, cli, tmp_path, query):
    store_once(db, run("m", [1]))
    assert cli("sql", query.format(file=tmp_path / "written")).status == 2
    assert not (tmp_path / "written").exists()
    assert cli("sql", "SELECT model, correct FROM results", "--json").json == [
        {"model": "m", "correct": True}
    ]


def test_remove_needs_a_filter_and_a_yes(db, cli):
    store_once(db, run("a", [1]), run("b", [1]))
    assert cli("remove", "--yes").status == cli("remove", "--model", "a").status == 2
    assert len(leaderboard.rank()) == 2
    assert cli("remove", "--model", "a", "--yes").status == 0
    assert leaderboard.sql("SELECT model FROM verdicts").model.tolist() == ["b"]


def test_later_imports_follow_a_rename(db):
    store(db, run("/models/ckpt", [1]))
    leaderboard.rename("/models/ckpt", "ours")
    store(db, run("/models/ckpt", [1, 0]))
    assert only(leaderboard.rank())[["model", "questions"]].tolist() == ["ours", 2]
