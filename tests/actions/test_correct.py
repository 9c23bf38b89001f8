"""Correcting a question: for every run, for later imports, through an export, and back."""

from dataclasses import replace
from pathlib import Path

import exam
import pytest
from made import CHOICES, built_once, rated, run, store, store_once

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions.correct import correct_question, find_question
from leaderboard.actions.scope import scope_of
from leaderboard.actions.signing import signed
from leaderboard.analysis.board import rank
from leaderboard.records import Verdict
from leaderboard.store import facts, reads
from leaderboard.store.verdicts import add_verdicts
from leaderboard.view import View

QUIZ = Path(__file__).parents[1] / "fixtures" / "boards" / "quiz4.csv"
WHY = {"reason": "Checked.", "author": "Ada"}


def scores(db, **view):
    return rank(scope_of(db, View(**view))).set_index("model").accuracy.round(3).to_dict()


def stored(db):
    return [db.rows(f"FROM {view} ORDER BY ALL") for view in ("results", "verdicts")]


@exam.only("suspect_gold")
def test_a_correction_grades_again_and_an_undo_restores_every_row(db, cli):
    leaderboard.import_results(QUIZ)
    before, rows = scores(db), stored(db)
    done = cli("correct", "q4", "--gold", "Canberra", "--reason", "It is the capital.")
    assert "from “Sydney” to “Canberra”" in done.out and "4 of its 4 responses" in done.out
    assert scores(db) == {model: pytest.approx(score + 100 / 32, abs=0.01) for model, score in before.items()}
    assert scores(db, as_published=True) == scores(db, as_published=True, grader="rules") == before
    assert "q4" not in set(leaderboard.audit().query("check == 'suspect_gold'").question_id)
    corrected = stored(db)
    assert "already stored" in cli("import", QUIZ).out
    assert stored(db) == corrected
    assert cli("correct", "q4", "--undo").status == 0
    assert (scores(db), stored(db)[0]) == (before, rows[0])


def test_later_runs_follow_in_their_own_order_and_format(db):
    store(db, run("first", [1, 1], "mcq"))
    leaderboard.correct("q0", gold="B", **WHY)
    shuffled = run("shuffled", [0, 0], "mcq", choices=CHOICES[::-1], gold=["D"], verdicts=[])
    summary = store(db, shuffled, run("written", [0, 0]))
    assert "applied to 2 responses" in summary.notes[0]
    assert scores(db) == {"first": 50, "shuffled": 50, "written": 50}
    assert scores(db, as_published=True) == {"first": 100, "shuffled": 0, "written": 0}
    assert leaderboard.sql(
        "SELECT gold FROM results WHERE question_id = 'q0' ORDER BY model"
    ).gold.tolist() == [*("B", "C", "wrong")]
    with pytest.raises(LeaderboardError, match="different orders"):
        leaderboard.correct("q1", gold="B", **WHY)


def test_a_verdict_that_the_rules_cannot_renew_is_marked_and_a_later_one_counts(db):
    store(db, run("m", [0, 1], response=None))
    found = leaderboard.correct("q0", gold="other", **WHY)
    assert found[["before", "after", "grader", "old_gold"]].to_numpy().tolist() == [[0, 0, "source", True]]
    [response, _] = reads.iter_responses(db, reads.runs(db).run_id[0])
    add_verdicts(db, [(response.id, Verdict("source", True))])
    assert (scores(db), scores(db, as_published=True)) == ({"m": 100}, {"m": 50})
    leaderboard.correct("q0", undo=True)
    assert scores(db) == {"m": 50}


@built_once
def store_corrected(db):
    store(db, run("m", [0, 0, 1, 1], "mcq"))
    leaderboard.correct("q0", gold="wrong", **WHY)
    leaderboard.correct("q1", exclude=True, **WHY)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_export_keeps_corrections_and_an_old_one_revives_none(db, tmp_path, suffix):
    store_corrected(db)
    leaderboard.export(path := tmp_path / f"all.{suffix}")
    copy = type(db)(tmp_path / "copy.duckdb")
    leaderboard.import_results(path, db=copy.path)
    assert stored(copy)[0] == stored(db)[0]
    assert (scores(copy), scores(copy, as_published=True)) == ({"m": 100}, {"m": 50})
    for question in ("q0", "q1"):
        leaderboard.correct(question, undo=True, db=copy.path)
    leaderboard.import_results(path, db=copy.path)
    assert scores(copy) == {"m": 50}


def test_a_question_left_out_settles_its_findings_and_rank_says_so(db, cli):
    store(db, run("m", [0, 1], response="right"))
    assert "q0" in set(leaderboard.audit().question_id)
    leaderboard.correct("q0", exclude=True, **WHY)
    assert "q0" not in set(leaderboard.audit().question_id)
    assert "includes 1 correction (1 question left out)" in cli("rank").out
    assert [row["accuracy"] for row in cli("rank", "--as-published", "--json").json] == [50]


def test_a_replaced_response_is_corrected_again(db):
    store(db, responses := run("m", [0, 1]))
    leaderboard.correct("q0", gold="wrong", **WHY)
    store(db, [replace(each, tags={"topic": "x"}) for each in responses], replace=True)
    assert (scores(db), scores(db, as_published=True)) == ({"m": 100}, {"m": 50})


def golds(db):
    return [gold for (gold,) in db.rows("SELECT gold FROM results ORDER BY model, format, variant")]


def correct_shown(db, gold, **where):
    [response] = [
        each
        for run_id in reads.runs(db).run_id
        for each in reads.iter_responses(db, run_id)
        if where.items() <= {"variant": each.variant, **each.run._asdict()}.items()
    ]
    number = find_question(db, "q0", None, None)
    return correct_question(db, number, gold, signed("Ada", "Checked."), response.id)


@pytest.mark.parametrize("primary", ["source", "judge:j"])
def test_a_reply_that_gives_the_old_gold_answer_is_no_longer_right(db, primary):
    said = {"old": "Sydney", "new": "Canberra", "vague": "The city with the opera house"}
    runs = (
        run(model, [1], gold=["Sydney"], response=reply, verdicts=[Verdict(primary, model != "new")])
        for model, reply in said.items()
    )
    store(db, *runs)
    found = leaderboard.correct("q0", gold="Canberra", **WHY)
    assert scores(db) == {"old": 0, "new": 100, "vague": 100}
    assert found.model[found.old_gold].tolist() == ["vague"]


def test_exact_renews_its_own_verdicts(db):
    said = {"old": "right", "new": "other", "wordy": "It is other."}
    store(db, *(run(model, [1], response=reply) for model, reply in said.items()))
    leaderboard.grade(grader="exact", primary=True)
    leaderboard.correct("q0", gold="other", **WHY)
    assert scores(db) == {"old": 0, "new": 100, "wordy": 0}


def test_a_rating_and_a_status_that_the_file_gave_are_not_the_rules_to_change(db):
    with_status = (
        run(status, [0], response="other", verdicts=[Verdict(grader, False, status)])
        for grader, status in [("rules", "truncated"), ("source", "no_answer")]
    )
    store(db, rated("rated", [1], response="other"), *with_status)
    found = leaderboard.correct("q0", gold="other", **WHY)
    assert scores(db) == {"rated": 0, "truncated": 0, "no_answer": 0}
    assert found.model[found.old_gold].tolist() == ["rated"]


def test_a_variant_with_an_answer_of_its_own_keeps_it(db):
    asked = {"a": ("Is 3 above 2?", "no"), "b": ("Is 2 above 3?", "no"), "c": ("Is 2 below 3?", "yes")}
    store(db, *(run("m", [1], variant=v, question=text, gold=[gold]) for v, (text, gold) in asked.items()))
    with pytest.raises(LeaderboardError, match="variants have different gold answers"):
        leaderboard.correct("q0", gold="yes", **WHY)
    correct_shown(db, "yes", variant="a")
    assert golds(db) == ["yes", "no", "yes"]


def test_variants_that_share_their_answer_are_all_corrected(db):
    store(
        db,
        run("m", [1], "mcq", variant="a"),
        run("m", [1], "mcq", variant="b", question="Please name item 0.", choices=CHOICES[::-1], gold=["D"]),
    )
    leaderboard.correct("q0", gold="wrong", **WHY)
    assert golds(db) == ["B", "C"]


def test_a_letter_never_becomes_the_answer_to_an_open_question(db):
    store(db, run("m", [0], "mcq", choices=None, response="B"))
    leaderboard.correct("q0", gold="B", **WHY)
    store(db, run("m", [1]))
    assert golds(db) == ["B", "right"]
    leaderboard.correct("q0", gold="C", **WHY)
    assert golds(db) == ["C", "right"]
    leaderboard.correct("q0", gold="other", **WHY)
    assert golds(db) == ["A", "other"]


def test_bare_letters_follow_only_where_no_run_shuffles(db):
    store(db, run("full", [1], "mcq"), run("letters", [1], "mcq", choices=None, response="A"))
    leaderboard.correct("q0", gold="wrong", **WHY)
    assert golds(db) == ["B", "B"]
    store(db, run("shuffled", [1], "mcq", choices=CHOICES[::-1], gold=["D"]))
    assert golds(db) == ["B", "A", "C"]


def test_an_answer_that_is_both_a_letter_and_an_options_text_must_be_spelled_out(db):
    store(db, run("m", [1], "mcq", choices=["D", "C", "A", "B"]))
    with pytest.raises(LeaderboardError, match=r"write 'C\. A' or 'B\. C'"):
        leaderboard.correct("q0", gold="C", **WHY)
    leaderboard.correct("q0", gold="B. C", **WHY)
    assert golds(db) == ["B"]


def test_an_export_of_a_run_with_other_ids_keeps_the_corrections(db, tmp_path):
    store(db, run("first", [1, 0, 1], "mcq"))
    leaderboard.correct("q0", gold="wrong", **WHY)
    leaderboard.correct("q1", exclude=True, **WHY)
    store(db, [replace(each, question_id=f"x{each.question_id}") for each in run("second", [1, 0, 1], "mcq")])
    leaderboard.export(path := tmp_path / "second.csv", model="second")
    copy = type(db)(tmp_path / "copy.duckdb")
    leaderboard.import_results(path, db=copy.path)
    assert (scores(copy), golds(copy).count("B")) == ({"second": 50}, 1)
    leaderboard.import_results(path)
    assert len(facts.log(db, "bench").entries) == 2


def test_a_correction_says_that_reviews_outlast_it(db, cli):
    store_once(db, run("m", [1]))
    [response] = reads.iter_responses(db, reads.runs(db).run_id[0])
    add_verdicts(db, [(response.id, Verdict("review", True, author="Ada", reason="Fine."))])
    assert "A review still decides 1 response" in cli("correct", "q0", "--gold", "x", "--reason", "Why").out


def test_an_undo_says_what_it_leaves_unscored(db, cli):
    store_once(db, run("m", [1]))
    leaderboard.correct("q0", gold="other", **WHY)
    leaderboard.grade(grader="exact", primary=True)
    assert "leaves 1 response unscored" in cli("correct", "q0", "--undo").out


def test_removing_the_last_runs_warns_of_the_corrections(db, cli):
    store_once(db, run("a", [1]), run("b", [1]))
    leaderboard.correct("q0", gold="other", **WHY)
    assert "correction" not in cli("remove", "--model", "a").err
    assert "the benchmark's 1 correction" in cli("remove", "--benchmark", "bench").err


@pytest.mark.parametrize(
    ("question", "asked", "cause"),
    [
        ("q9", {"exclude": True}, "no question"),
        ("q0", {}, "give one of"),
        ("q0", {"gold": "B", "exclude": True}, "give one of"),
        ("q0", {"gold": "B", "reason": " "}, "reason"),
        ("q0", {"gold": " "}, "empty"),
        ("q0", {"gold": "elsewhere"}, "none of the options"),
        ("q0", {"gold": "A"}, "is the published gold"),
        ("q0", {"undo": True}, "no correction"),
    ],
)
def test_a_bad_correction_names_its_cause_and_stores_nothing(shared, question, asked, cause):
    db = shared(store, run("m", [0, 1], "mcq"))
    revision = db.revision()
    with pytest.raises(LeaderboardError, match=cause):
        leaderboard.correct(question, **WHY | asked)
    assert db.revision() == revision
