"""The one log: what an undo takes back, what a form may replace, what a dismissal covers, and what follows a rename."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import exam
import pytest
from made import built_once, run, store, store_once

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions import changes, reviews
from leaderboard.actions.audit import acting
from leaderboard.actions.audit.background import current_report
from leaderboard.actions.correct import correct_question
from leaderboard.actions.import_results.report import import_and_report
from leaderboard.actions.remove import remove_runs
from leaderboard.actions.signing import signed
from leaderboard.changes import Correction, Dismissal, LeftOut, Log, Redefinition, Undo, new_names
from leaderboard.plain_data import fields_of, record_from
from leaderboard.present.page import Page
from leaderboard.records import Verdict
from leaderboard.store import facts
from leaderboard.store.database import Database
from leaderboard.store.verdicts import add_verdicts

CASES = Path(__file__).parents[1] / "fixtures" / "changes"
RELEASED = CASES.with_name("released")
WHY = {"reason": "Checked.", "author": "Ada"}
PLACE = {"benchmark": "b", "dataset": "d", "question_id": "q", "stem_key": 1, "choices_key": 0, "number": 7}


def entry(time, gold=None, **fields):
    signature = {"author": "Ada", "reason": "", "time": f"2026-01-0{time}T00:00:00+00:00"}
    if isinstance(gold, str):
        return Correction(gold=(gold,), was="", options=(), **PLACE | signature | fields)
    return Undo(benchmark="b", entry=gold.id, **signature) if gold else LeftOut(**PLACE | signature | fields)


@built_once
def imported(db, name):
    leaderboard.import_results(CASES / f"{name}.csv", db=db.path)


def dismiss(db, benchmark, question_id, severity=None):
    [(check, finding)] = [
        (check, each)
        for check, each in current_report(db, benchmark, None).listed
        if each.question and each.question.question_id == question_id and severity in (None, each.severity)
    ]
    acting.dismiss(db, benchmark, check, finding, "Ada", "It is no fault.")


def undo(db, benchmark, kind):
    log = changes.changes(db, benchmark).log
    return changes.undo(db, log, log.standing(kind)[-1], signed("Bo"))


@exam.only("judge_error")
def test_a_form_that_is_out_of_date_dismisses_nothing(db):
    imported(db, "keep")
    [(check, finding)], seen = current_report(db, "keep", None).listed, changes.changes(db, "keep").log
    leaderboard.correct("q2", gold="Saturn", **WHY)
    with pytest.raises(LeaderboardError, match="Ada has changed this"):
        acting.dismiss(db, "keep", check, finding, "Bo", "No fault.", seen)
    leaderboard.correct("q2", undo=True)
    seen = changes.changes(db, "keep").log
    assert [acting.dismiss(db, "keep", check, finding, "Bo", "No fault.", seen) for _ in "12"] == [
        True,
        False,
    ]
    undo(db, "keep", Dismissal)
    with pytest.raises(LeaderboardError, match="Bo has changed this"):
        acting.dismiss(db, "keep", check, finding, "Cy", "No fault.", seen)


def test_a_dry_run_says_that_its_scores_are_uncorrected(db):
    imported(db, "keep")
    leaderboard.correct("q1", gold="Canberra", **WHY)
    [warning] = import_and_report(db, [CASES / "keep.csv"], {}, dry_run=True).summary.warnings
    assert "without its corrections" in warning


def test_an_undo_takes_back_the_one_entry_that_it_names():
    first, out, second = entry(1, "x"), entry(2), entry(3, "y")
    entries = [first, out, second]
    assert list(map(Log(entries).state, entries)) == ["superseded", "in effect", "in effect"]
    entries.append(entry(4, second))
    assert list(map(Log(entries).state, entries)) == ["in effect", "in effect", "undone", "undo"]


def test_the_log_admits_neither_a_second_press_nor_a_form_that_is_out_of_date():
    first = entry(2, "x")
    log = Log([first])
    assert log.admit(entry(3, "x"), seen="") is None
    assert log.admit(entry(3, "y"), seen=first.id).gold == ("y",)
    with pytest.raises(LeaderboardError, match="Ada has changed this since you opened it"):
        log.admit(entry(3, "y"), seen="")
    undone = Log([first, entry(3, first)])
    assert undone.admit(entry(4, first)) is None
    with pytest.raises(LeaderboardError, match="since you opened it"):
        undone.admit(entry(4, "y"), seen=first.id)
    assert log.admit(entry(1, "y")).time > first.time  # though this clock is behind


@pytest.mark.parametrize(
    "edit", [{"gold": "x"}, {"gold": [1]}, {"stem_key": 2**63}, {"format_2": "x"}, {"other": 1}]
)
def test_an_entry_is_read_back_only_as_it_was_written(edit):
    written = json.loads(json.dumps(fields_of(first := entry(1, "x"))))
    assert record_from(Correction, written) == first
    with pytest.raises((KeyError, TypeError)):
        record_from(Correction, written | edit)


def test_a_name_follows_a_chain_of_renames_until_it_is_given_to_another_model():
    assert new_names([("a", "b"), ("b", "c")]) == {"a": "c", "b": "c"}
    assert new_names([("a", "b"), ("x", "a")]) == {"x": "a"}


def test_undoing_an_exclusion_keeps_the_correction_and_no_change_deletes_a_judges_verdict(db, cli):
    store_once(db, run("m", [0, 1], verdicts=[Verdict("judge:j", False)]))
    leaderboard.correct("q0", gold="other", **WHY)
    add_verdicts(db, [(0, Verdict("judge:j", True, reason="Paid for."))])
    paid = "SELECT in_effect FROM verdicts WHERE reason = 'Paid for.'"
    assert "done already" in cli("correct", "q0", "--gold", "other", "--reason", "Again.").out
    for step, counts in (({"exclude": True}, True), ({"gold": "third"}, False)):
        leaderboard.correct("q0", **step, **WHY)
        assert db.rows(paid) == [(counts,)]
        leaderboard.correct("q0", undo=True)
        assert db.rows(paid) == [(True,)]
    leaderboard.correct("q0", undo=True)
    assert db.rows(paid) == [(False,)]
    assert leaderboard.rank().accuracy[0] == leaderboard.rank(grader="judge:j").accuracy[0] == 0


def test_a_stale_form_replaces_neither_a_correction_nor_a_blind_verdict(db):
    store_once(db, run("m", [0]))
    correct_question(db, 0, "x", signed("Ada", "Why."), seen="")
    assert [reviews.decide(db, 0, 1, "Ada", "s", seen="") for _ in range(2)] == [True, False]
    with pytest.raises(LeaderboardError, match="Ada has changed this"):
        correct_question(db, 0, "y", signed("Bo", "Why."), seen="")
    with pytest.raises(LeaderboardError, match="Ada has changed this"):
        reviews.decide(db, 0, 0, "Bo", "s", seen="")
    assert db.rows("SELECT gold, score FROM results") == [("x", 1)]


@exam.only("few_shot_leak")
def test_a_dismissal_does_not_hide_a_later_and_worse_finding(db, cli):
    imported(db, "leak1")
    dismiss(db, "lk", "q26")
    assert "q26" not in set(leaderboard.audit().question_id)
    leaderboard.import_results(CASES / "leak2.csv")
    found = leaderboard.audit().query("question_id == 'q26'")
    assert found[["severity", "model"]].to_numpy().tolist() == [["high", "boreas"]]
    assert cli("audit", "--fail-on", "high").status == 1


@exam.only("judge_error")
def test_a_dismissal_survives_a_rename_and_its_undo_and_goes_with_its_run(db):
    imported(db, "keep")
    leaderboard.rename("a", "b")
    dismiss(db, "keep", "q2", "high")
    for step in (
        {"old": "b", "new": "c"},
        {"old": "b", "new": "c", "undo": True},
        {"old": "a", "new": "b", "undo": True},
    ):
        leaderboard.rename(**step)
        assert "high" not in set(leaderboard.audit().severity)
    leaderboard.import_results(CASES / "keep.csv", label="later")
    assert leaderboard.audit().query("severity == 'high'").label.tolist() == ["later"]
    assert len(facts.log(db, "keep").entries) == 1
    remove_runs(db, [0])
    assert facts.log(db, "keep").entries == []


@exam.only("duplicate")
def test_a_dismissed_pair_stays_so_where_its_questions_come_in_the_other_order(db):
    twins = run("m", [1, 1], question="Which organ of the body makes insulin?")
    store(db, twins)
    dismiss(db, "bench", "q1")
    store(other := Database(db.path.with_name("other.duckdb")), twins[::-1])
    assert leaderboard.audit(db=other.path).question_id.tolist() == ["q0"]
    store(other, facts.log(db, "bench").entries)
    assert leaderboard.audit(db=other.path).empty


def test_a_removal_deletes_the_entries_on_questions_that_are_gone(db):
    store_once(db, run("a", [1]), run("b", [1, 1], "mcq"))
    for question in ("q0", "q1"):
        leaderboard.correct(question, gold="wrong", **WHY)
    leaderboard.correct("q1", undo=True)
    leaderboard.remove(model="b")
    [kept] = facts.log(db, "bench").entries
    assert (kept.question_id, kept.options) == ("q0", ("right", "wrong", "", ""))
    store(db, run("c", [1], "mcq"))
    assert db.rows("SELECT gold FROM results ORDER BY model") == [("wrong",), ("B",)]


def test_an_import_that_follows_a_rename_says_so_and_how_to_stop_it(db, cli):
    imported(db, "keep")
    leaderboard.rename("a", "a-old")
    done = cli("import", CASES / "keep2.csv", "--benchmark", "keep")
    assert done.status == 2 and "--replace" not in done.err
    said = "a is read as a-old, as it was renamed. To stop that, run `leaderboard rename a a-old --undo`"
    assert said in " ".join(done.err.split())
    assert said in " ".join(cli("import", CASES / "keep.csv").out.split())
    assert "done already" in cli("rename", "a", "a-old").out


def test_an_older_export_does_not_bring_back_a_rename_and_a_newer_one_renames_no_stored_run(
    db, cli, tmp_path
):
    imported(db, "keep")
    db.copy_to(other := tmp_path / "other.duckdb")
    leaderboard.rename("a", "b")
    leaderboard.export(path := tmp_path / "renamed.csv")
    leaderboard.rename("a", "b", undo=True)
    for each in (db, Database(other)):
        assert "b is read as a" in cli("import", path, "--db", each.path).out
        assert (each.rows("SELECT model FROM runs"), facts.renames(each)) == ([("a",)], {})


def test_a_read_only_visitor_is_not_shown_a_former_name(db, page, monkeypatch):
    store_once(db, run("private", [1]))
    leaderboard.rename("private", "m")
    assert "Renamed private to m" in page("audit", changes=1).text
    monkeypatch.setattr(Page, "may_write", False)
    assert "private" not in page("audit", changes=1).html


def test_a_link_follows_a_rename_and_its_undo(db, page):
    store_once(db, run("a", [1, 0]), run("b", [1, 1]))
    leaderboard.rename("a", "x:1")
    compared = page("compare", a="a:open:zero-shot", b="b:open:zero-shot")
    assert compared.query["a"] == ["x:1:open:zero-shot"] and "a, which is now x:1" in compared.text
    leaderboard.rename("a", "x:1", undo=True)
    assert page("model", model="x:1").query["model"] == ["a"]


def test_a_correction_can_accept_several_answers_and_an_import_gives_the_corrected_score(db, cli, tmp_path):
    imported(db, "narrow")
    cli("correct", "q15", "--gold", "Quicksilver", "--gold", "Mercury", "--reason", "Both are its name.")
    marks = "SELECT correct FROM results WHERE question_id = 'q15' ORDER BY model"
    assert db.rows(marks) == [(True,)] * 4 + [(False,)]
    summary = import_and_report(db, [CASES / "narrow.csv"], {}).summary
    assert [each.accuracy for each in summary.runs.values()] == [100, 100, 100, 100, 90]


def test_several_options_can_be_accepted(db):
    store_once(db, run("a", [1], "mcq", verdicts=[]), run("b", [0], "mcq"), run("c", [0], response="worse"))
    assert leaderboard.correct("q0", gold=["A", "wrong"], **WHY).after.tolist() == [1, 1, 0]


def test_a_correction_that_reaches_no_response_says_so(db, page):
    store_once(db, run("m", [1], response=None))
    leaderboard.correct("q0", gold="other", **WHY)
    reworded = [replace(each, question="Something else entirely?") for each in run("m", [1])]
    assert "the correction of q0 reaches no response" in store(db, reworded, replace=True).warnings[-1]
    assert "reaches no response" in page("audit", changes=1).text


def test_a_definition_is_an_entry_that_can_be_undone(db, tmp_path):
    store_once(db, run("m", [1, 0, None]))
    leaderboard.define(unscored="wrong", author="Ada")
    leaderboard.define(scale="1:0")
    leaderboard.define(scale="1:0")
    leaderboard.export(path := tmp_path / "old.jsonl")
    assert len(facts.log(db, "bench").entries) == 2
    for _ in range(2):
        undo(db, "bench", Redefinition)
    leaderboard.import_results(path)
    assert leaderboard.define()[["unscored", "scale"]].to_numpy().tolist() == [["skip", "0:1"]]
    assert db.rows("SELECT score FROM results ORDER BY question_id") == [(1,), (0,), (None,)]


@pytest.mark.parametrize("kind", ["database", "export"])
@exam.only("judge_error")
def test_the_changes_and_undos_of_format_2_are_migrated(db, kind):
    if kind == "database":
        db.path.write_bytes(gzip.decompress((RELEASED / "history-2.duckdb.gz").read_bytes()))
    else:
        leaderboard.import_results(RELEASED / "history-2.parquet")
    golds = "SELECT gold FROM results WHERE format = 'open' AND question_id < 'q3' ORDER BY question_id"
    assert db.rows(golds) == [("right",), ("wrong",), ("right",)]
    assert leaderboard.rank().accuracy.round(1).tolist() == [83.3, 33.3]  # as that release gave them
    is_whole = kind == "database"  # an export did not say which runs a rename moved
    found = set(leaderboard.audit().query("check == 'judge_error'").question_id)
    assert found == ({"q6"} if is_whole else {"q5", "q6"})
    log = changes.changes(db, "bench").log
    assert [each.author for each in log.standing(reviews.Review)] == ["Ada"]
    for taken_back in (LeftOut, reviews.Review, Dismissal):
        undo(db, "bench", taken_back)
    if is_whole:
        leaderboard.rename("a", "c", undo=True)
        leaderboard.rename("b", "a", undo=True)
        assert facts.model_details(db).organisation.tolist() == ["One", "Two"]
        assert [claim.model for claim in facts.claims(db)] == ["b"]
    leaderboard.import_results(RELEASED / "history-2.parquet")
    assert db.rows(golds) == [("right",), ("wrong",), ("wrong",)]
    assert db.rows("FROM results WHERE grader = 'review'") == []
    assert set(leaderboard.audit().query("check == 'judge_error'").question_id) == {"q5", "q6"}
    assert sorted(leaderboard.rank().model) == (["a", "b"] if is_whole else ["c", "c"])
