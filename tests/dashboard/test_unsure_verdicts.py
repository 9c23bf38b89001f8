"""Unsure verdicts and older rules, from the import's summary to the evidence."""

from made import run, store

import leaderboard
from leaderboard.analysis.unsure import Doubts, Stake
from leaderboard.present.grading import unsure_sentence
from leaderboard.records import Verdict


def answers(tmp_path, **replies):
    rows = [
        f"{model},{number},Capital {number}?,Oslo,{reply}"
        for model, its_replies in replies.items()
        for number, reply in enumerate(its_replies)
    ]
    (path := tmp_path / "r.csv").write_text("\n".join(["model,id,question,gold,response", *rows]))
    return path


def test_unsure_verdicts_that_could_change_the_order(cli, page, tmp_path):
    path = answers(tmp_path, a=["Oslo", "Oslo", "I cannot say"], b=["Oslo", "Christiania", "Kristiania"])
    said = cli("import", path).out
    sentence = "unsure of 2 of the 6 verdicts that count. The lead holds unless 50% of b's unsure rejections are right."
    screen = page("leaderboard")
    assert all(sentence in " ".join(text.split()) for text in (said, cli("rank").out, screen.text))
    assert (
        "people overturned 29% to 41% of unsure rejections" in screen.text
        and "provisional" not in screen.text
    )
    assert [row["unsure"] for row in cli("rank", "--json").json] == [0, 2]
    listed = screen.follow("2 unsure")
    assert "2 responses match “Unsure”, on 2 questions" in listed.text
    evidence = listed.follow("Capital 1?").text
    assert "Wrong (unsure)" in evidence and "Unsure: it may give the answer in other words." in evidence


def test_unsure_verdicts_that_could_not(page, tmp_path):
    leaderboard.import_results(answers(tmp_path, a=["Oslo"] * 3, b=["Oslo", "Christiania", "I cannot say"]))
    assert (
        "The lead holds however they are settled, though they could take 50% off it."
        in page("leaderboard").text
    )


def test_a_lead_that_no_unsure_verdict_touches_is_not_mentioned_beside_one_that_is():
    leads = [("a", "b", Stake(0.2, 0, 0.1)), ("b", "a", Stake(0.2, 0, 0))]
    assert unsure_sentence(Doubts(1, 20, leads)).endswith(
        "that count. The lead holds however they are settled, though they could take 50% off it."
    )


def test_a_lead_within_reach_is_provisional_on_the_board_and_in_the_gate(cli, page, tmp_path):
    leaderboard.import_results(
        answers(tmp_path, a=["Oslo"] * 2 + ["I cannot say"] * 3, b=["Oslo"] + ["Christiania"] * 4)
    )
    for text in page("leaderboard").text, cli("compare", "b", "a", "--fail-on", "regression").out:
        said = " ".join(text.split())
        assert "This result is provisional" in said
        assert "holds unless 25% of b's unsure rejections are right" in said


def test_the_format_gap_is_a_range_until_its_unsure_verdicts_are_settled(db, page):
    responses = run("m", [1, 1, 0, 0], format="open")
    responses[3].verdicts = [Verdict("source", False, sure=False)]
    store(db, run("m", [1] * 4, format="mcq") + responses)
    assert "the gap may be anywhere between 39.8 and 50.0 points" in page("gap").text
    leaderboard.grade(grader="exact", format="open", primary=True)
    assert "anywhere between" not in page("gap").text


def test_older_rules_are_named_until_the_run_is_graded_again(db, cli, page):
    store(db, run("m", [0] * 3, verdicts=[Verdict("rules", True, sure=None, rules_version=1)]))
    for text in page("leaderboard").text, cli("rank").out:
        assert "Older rules graded 1 run (m)" in text
        assert "leaderboard grade --grader rules --benchmark bench" in text
    assert leaderboard.rank().accuracy.tolist() == [100]
    assert cli("grade", "--grader", "rules", "--benchmark", "bench").status == 0
    assert leaderboard.rank().accuracy.tolist() == [0]
    assert "Older rules" not in page("leaderboard").text


def test_partial_credit_is_said_to_count(db, cli, page):
    responses = run("m", [1, 0, 0])
    responses[2].verdicts = [Verdict("source", None, score=0.5)]
    store(db, responses)
    assert "Partial credit counts" in page("leaderboard").text
    assert "Partial credit of 0.5" in cli("explain", "q2").out
