"""The trust pages say what their figures are of, and open on something to see."""

from made import rated, run, store

from leaderboard.actions.judges.queue import draw_sample
from leaderboard.records import Claim, Verdict
from leaderboard.view import View


def picking(model, picks):
    responses = run(model, [pick == "A" for pick in picks], "mcq")
    for response, pick in zip(responses, picks, strict=True):
        response.verdicts = [Verdict("source", pick == "A", extracted=pick)]
    return responses


def test_a_figure_with_no_format_names_each_run_and_blames_no_grader(db, page):
    both = run("m", [1] * 20, "mcq") + run("m", [1, 0] * 10)
    for response in both:
        response.verdicts.append(Verdict("kind", True))
    store(db, both, [Claim("bench", "m", 90, method="zero-shot"), Claim("Bench", "n", 10)])
    text = page("claims", benchmark="bench").text
    assert "against its open run" in text and "against its multiple choice run" in text
    assert "How much the grader explains" not in text and "No figure has been reported" not in text


def test_published_boards_say_their_format_their_gap_and_what_they_hide(db, page):
    claims = [Claim("mine", "a", 5, format="open"), Claim("mine", "b", 6, format="mcq")]
    store(db, run("m", [1]), claims)
    assert "These filters hide 1 model: b" in page("leaderboard", reported="mine").text
    board = page("leaderboard", reported="OSQ-bench")
    assert "on OSQ-bench (Open-LLM-Leaderboard), 70.15% with open answers." in board.text
    rows = page("leaderboard", reported="CRAFT-MD", method="vignette").tables["reported1"]
    assert rows[0][2::2] == ["Open (%)", "Multiple choice (%)"]
    assert [cell.strip() for cell in rows[4]] == ["4", "GPT-4-1106", "48.60", "", "82.10", "33.50"]
    assert "Open-LLM-Leaderboard" in board.follow("published format gap").opening
    assert ["GPT-4-1106", "82.1", "48.6", "33.5"] in page("gap", gap_of="CRAFT-MD").tables["published"]


def test_a_favourite_label_is_named_only_beyond_noise(db, page):
    store(db, picking("slips", "A" * 28 + "BB"), picking("biased", "A" * 15 + "B" * 15))
    rows = {row[0].strip(): row[1] for row in page("robustness").tables["bias"][1:]}
    assert rows["slips"].startswith("none beyond noise") and rows["biased"].startswith("B +50.0")


def test_robustness_opens_on_flipped_answers_and_the_model_page_leads_to_them(db, page):
    store(db, run("m", [(1, 0), (1, 1), (1, 0)], "mcq"))
    assert page("robustness").query["aspect"] == ["trial"]
    model = page("model", model="m")
    [task] = [href for _, href in model.links if "robustness?" in href and "task=" in href]
    assert "model=m" in task


def test_blind_review_shows_the_prompt_where_there_is_no_question(db, dashboard, monkeypatch):
    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")
    store(db, run("m", [1, 0], question=None, prompt="Name the item."))
    screen = dashboard("judges", view="review", sample=draw_sample(db, View(), seed=0, size=2).name)
    screen.app.get_by_key("reviewer-name").set_value("Ada")
    assert "Name the item." in screen.press("Start reviewing").text


def test_robustness_looks_for_cases_in_other_methods(db, page):
    repeated = run("r", [(1, 0), (1, 1)], method="cot", dataset="other")
    store(db, run("a", [1, 0]), run("b", [1, 1]), repeated)
    assert "Along trial" in page("robustness").text
    asked = page("robustness", method="zero-shot")
    assert "not measured" in asked.text and "Along trial" in asked.follow("open runs, cot").text


def test_a_change_of_benchmark_keeps_the_model_only_where_it_has_runs(db, page):
    same = run("m", [1], benchmark="same"), run("z", [1], benchmark="same")
    store(db, run("a", [1]), run("m", [0]), *same, run("other", [1], benchmark="else"))
    for benchmark, model in [("same", "m"), ("else", "other")]:
        shown = page("model", benchmark="bench", model="m").choose("benchmark", benchmark)
        assert shown.query["model"] == [model] and "ignored" not in shown.text


def test_the_audit_says_that_it_counts_ratings_from_0_to_100(db, page):
    store(db, rated("m", [3, 9]))
    assert "Scores from 1 to 10 count here from 0" in page("audit").text
