from pathlib import Path

from made import run, store
from robustness_runs import rotations, variants

import leaderboard
from leaderboard.records import ModelDetails
from leaderboard.text.differences import abridged

BRITTLE = {"1": [1] * 12, "2": [1] * 2 + [0] * 10}
STEADY = {"1": [1] * 9 + [0] * 3, "2": [1] * 9 + [0] * 3}


def test_from_the_score_to_a_flip_and_its_evidence(db, page):
    details = [ModelDetails("brittle", None, "Family", 1e8), ModelDetails("steady", None, "Family", 1e9)]
    store(db, variants("brittle", "template", BRITTLE), variants("steady", "template", STEADY), details)
    view = page("robustness")
    assert "steady scores highest, 75.0" in view.text
    assert "Only 1 of the four aspects" in view.text
    assert view.tables["scores"][1].count("not measured") == 3
    assert [cell.split(" /")[0] for cell in view.tables["gaps"][1]] == ["main", "0.0", "▲ 83.3"]
    assert view.tables["templates"][2][:3] == ["brittle", "template 1", "100.0"]
    assert "Robustness on bench" in view.text

    task = view.follow("83.3")
    assert "more than chance explains" in task.text
    assert "On 10 of 12 questions" in task.text
    right, wrong = task.tables["flips"][1]
    assert "Worded as 1" in right and "Worded as 2" in wrong
    assert "Worded as<mark> 1</mark>" in task.html
    assert "Worded as 1" in task.follow("evidence").text


def test_published_scores_are_marked_as_reported(db, page):
    store(db, run("m", [1, 0]))
    assert "Published LMentry scores" not in page("robustness").text
    store(db, run("m", [1, 0], dataset="bigger_number"))
    view = page("robustness")
    assert "Robustness is not measured" in view.text
    assert "Reported Published LMentry scores" in view.text and "not comparable" in view.text
    assert [row[1] for row in view.tables["reported"][1:]] == ["100", "66.1", "48.4"]


def test_it_opens_on_the_format_that_has_something_to_show(db, page):
    store(db, run("m", [1, 0]), rotations("m", [lambda gold: gold, lambda gold: "B"]))
    view = page("robustness")
    assert "Along answer position" in view.text
    assert view.tables["bias"][1][1:4] == ["none beyond noise (B +37.5) p = 0.63", "50.0", "50.0%"]
    assert "bias" in page("robustness", format="open").follow("multiple choice runs").tables


def test_perturbations_methods_and_trials_can_be_chosen(db, page):
    typos = variants("m", "perturbation", {"typos": [0, 0]}, ranked=False)
    store(db, run("m", [(1, 1), (1, 0)]), typos, run("m", [1, 1], method="cot"))
    view = page("robustness", method="zero-shot")
    assert view.tables["gaps"][1][1].startswith("75.0")
    assert view.follow("Trial").tables["gaps"][1][1].startswith("50.0")
    methods = view.follow("Prompting method").follow("25.0 /")
    assert methods.tables["cases"][0][1:3] == ["cot", "zero-shot"]
    assert len(methods.tables["flips"]) == 1 + 1


def test_a_long_board_shows_its_leaders(db, page):
    store(db, *(run(f"m{n:02}", [(1, 0)] * n + [(0, 0)] * (13 - n)) for n in range(1, 14)))
    view = page("robustness")
    assert "the 12 most accurate of 13 models" in view.text
    assert "m01" not in view.tables["gaps"][0]
    assert page("robustness", model="m01").tables["gaps"][0] == ["Task", "m01"]


def test_a_flipped_pair_of_long_prompts_shows_where_they_differ(db, page):
    leaderboard.import_results(
        Path(__file__).parents[1] / "fixtures" / "cases" / "audit" / "long-prompts.jsonl"
    )
    pairs = page("robustness", task="longp").tables["flips"][1:]
    assert pairs
    for pair in pairs:
        polite, rude = sorted(pair, key=lambda side: "idiot" in side)
        assert "Please answer carefully." in polite and "Just answer, idiot." in rude
        assert all("…" in side and "as a plain number" in side and len(side) < 600 for side in pair)


def test_an_abridged_text_keeps_its_marks_and_splits_no_word():
    text, marks = abridged("one two three four five", [(4, 7), (8, 18)], [(17, 23), (3, 10), (19, 30)])
    assert text == "[…] two three[…]four five"
    assert [text[start:end] for start, end in marks] == ["two", "three", "four"]
