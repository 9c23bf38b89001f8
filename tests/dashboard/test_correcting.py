"""Acting on the audit's findings, from the pages."""

from pathlib import Path

import pytest
from browsing import ready, serving, visit
from made import run, store, store_once

import leaderboard
from leaderboard.actions.audit.background import flags
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.board import rank
from leaderboard.dashboard import access
from leaderboard.view import View

QUIZ = Path(__file__).parents[1] / "fixtures" / "boards" / "quiz4.csv"


@pytest.fixture(autouse=True)
def writable(monkeypatch):
    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")


def signed(screen):
    for field in screen.app.text_input:
        if field.label in ("Author", "Reason"):
            field.set_value("Ada" if field.label == "Author" else "Checked.")
    return screen


def test_from_a_finding_to_a_changed_board_through_a_restart_and_an_export_and_back(db, tab, tmp_path):
    def board(address):
        ready(tab, address)
        return tab.locator("[data-table=board] td.lead a").all_inner_texts()

    leaderboard.import_results(QUIZ)
    with serving(db.path) as address:
        published = board(address)
        ready(tab, f"{address}/audit?check=suspect_gold")
        tab.locator("[data-table=findings] tr", has_text="Question q4 ").get_by_text(
            "Correct or dismiss"
        ).click()
        tab.get_by_role("combobox", name="Right answers").click()
        tab.get_by_role("option", name="C. Canberra").click()
        tab.keyboard.press("Escape")
        tab.get_by_label("Author").fill("Ada")
        tab.get_by_label("Reason", exact=True).fill("Canberra is the capital.")
        tab.get_by_role("button", name="Correct the gold answer").click()
        tab.get_by_text("changed the verdict on 4 of its 4 responses").wait_for()
        corrected = board(address)
    gains = [float(new) - float(old) for new, old in zip(corrected, published, strict=True)]
    assert len(gains) == 4 and all(3 <= gain <= 3.25 for gain in gains)
    with serving(db.path) as address:
        assert board(address) == corrected
    leaderboard.export(tmp_path / "all.jsonl")
    leaderboard.import_results(tmp_path / "all.jsonl", db=tmp_path / "copy.duckdb")
    with serving(tmp_path / "copy.duckdb") as address:
        assert board(f"{address}/?as_published=1") == published
        assert board(address) == corrected
        tab.locator(".notes summary").click()  # it moves no place, so its note is folded
        assert tab.get_by_text("This board includes 1 correction").is_visible()
        tab.get_by_text("List the changes.").click()
        tab.locator("[data-table=changes] tr", has_text="Canberra is the capital.").get_by_text("q4").click()
        form = tab.locator("[data-testid=stForm]", has_text="Undo the correction")
        form.get_by_label("Author").fill("Ada")
        form.get_by_role("button", name="Undo the correction").click()
        tab.get_by_text("undid the correction").wait_for()
        assert board(address) == published


@pytest.mark.slow
def test_a_dismissed_finding_flags_nothing_and_comes_back(db, dashboard, tmp_path):
    leaderboard.import_results(QUIZ.with_stem("quiz5"))
    flagged = flags(db, "quiz5").questions
    finding = dashboard("audit", check="suspect_gold").follow("Correct or dismiss")
    assert "Nothing was saved: say who" in (finding := finding.press("Dismiss the finding")).text
    assert "Dismissed" in signed(finding).press("Dismiss the finding").text
    assert len(flagged - flags(db, "quiz5").questions) == 1
    leaderboard.export(tmp_path / "all.csv")
    leaderboard.import_results(tmp_path / "all.csv", db=tmp_path / "copy.duckdb")
    assert "q4" not in set(leaderboard.audit(db=tmp_path / "copy.duckdb").question_id)
    listed = dashboard("audit", changes=1)
    assert listed.tables["changes"][1][0].split()[0] == "q4"
    assert "Undid 1 change" in signed(listed.follow("Undo…")).press("Undo").text
    assert flags(db, "quiz5").questions == flagged


@pytest.mark.slow
def test_the_user_chooses_which_of_two_conflicting_copies_to_leave_out(db, dashboard):
    leaderboard.import_results(QUIZ.parents[1] / "changes" / "conflicting-duplicates.csv")
    form = dashboard("audit", check="duplicate", severity="high").follow("Correct or dismiss")
    assert "Leave the question out" not in [button.label for button in form.app.button]
    copies = next(box for box in form.app.selectbox if box.label.startswith("Which copy"))
    form = form.after(copies.set_value([title.split()[0] for title in copies.options].index("q10")))
    assert "Question q10: left out" in signed(form).press("Leave the question out").text
    assert leaderboard.audit().query("check == 'duplicate' and severity == 'high'").empty


def test_a_form_that_is_out_of_date_says_so_and_a_fresh_one_takes_several_answers(db, dashboard):
    store_once(db, run("m", [0, 1]))
    form = signed(dashboard("questions", question="q0"))
    leaderboard.correct("q0", gold="other", author="Bo", reason="Meanwhile.")
    form.app.text_area[0].set_value("right\nwrong\n")
    form = form.press("Correct the gold answer")
    assert "Nothing was saved: Bo has changed this since you opened it" in form.text
    assert "to “right | wrong”" in form.press("Correct the gold answer").text


def test_the_user_chooses_which_checks_remove_a_question(db, page):
    leaderboard.import_results(QUIZ.with_stem("quiz5"))
    flags(db, "quiz5")
    clean = page("leaderboard", unflagged=1, flagged_by="suspect_gold")
    assert "This board is without the 1 flagged question." in clean.text
    assert "without the 4 flagged" in clean.follow("leaks (3)").text
    for checks, left in (("suspect_gold", 31), (("suspect_gold", "few_shot_leak"), 28)):
        assert set(rank(scope_of(db, View(unflagged=True, flagged_by=checks))).questions) == {left}


@pytest.mark.slow
def test_wrong_verdicts_remove_no_question_and_are_overruled_after_a_preview(db, dashboard):
    store(db, run("robbed", [0, 0, 1, 1], response="right"), run("other", [1, 1, 1, 0]))
    assert flags(db, "bench").questions == frozenset()
    preview = dashboard("audit").follow("Preview their correction")
    assert len(preview.tables["reversals"]) == 3 and leaderboard.rank().model[0] == "other"
    assert "Overruled 2 verdicts" in signed(preview).press("Overrule 2").text
    board = dashboard("leaderboard")
    assert "includes 2 corrections (2 overruled verdicts)" in board.text
    assert "robbed from 2 to 1; other from 1 to 2" in board.text
    published = board.follow("as published")
    assert "✗ Wrong" in visit(next(href for text, href in published.links if text == "50.0")).text
    listed = board.follow("List the changes").follow("Undo…")
    assert "Undid 2 changes" in signed(listed).press("Undo").text
    assert leaderboard.rank().accuracy.tolist() == [75, 50]


def test_a_read_only_dashboard_refuses_a_correction(db, dashboard, monkeypatch):
    store_once(db, run("m", [0, 1]))
    screen, revision = signed(dashboard("questions", question="q0")), db.revision()
    next(button for button in screen.app.button if "Leave the question out" in button.label).click()
    monkeypatch.setattr(access, "may_write", lambda: False)
    assert "Nothing was saved: This dashboard is read-only" in screen.after(screen.app).text
    assert db.revision() == revision


def test_a_list_of_questions_has_the_gold_answer_that_counts(db, page):
    store(db, run("a", [1, 0], "mcq"))
    leaderboard.correct("q1", gold="B", reason="It was mistyped.")
    golds = [
        [row[0].split()[-1] for row in page("questions", **view).tables["questions"][1:]]
        for view in ({}, {"as_published": "1"})
    ]
    assert golds == [["right", "wrong"], ["right", "right"]]


def test_a_responses_cost_keeps_its_digits(db, page):
    store(db, run("a", [1], usage={"cost": 0.0042}))
    assert "cost: $0.0042" in page("questions", question="q0").text
