"""Questions that are not independent: how they are found, and that every figure then follows."""

import json
from pathlib import Path

import pandas as pd
import pytest
from made import built_once, run, store

import leaderboard
from leaderboard.actions.scope import open_scope
from leaderboard.actions.trials import trial_rates
from leaderboard.records import Definition

CASES = Path(__file__).parents[1] / "fixtures/cases/boards"
INSTRUCTION = "Read the text with care, and then answer the question below in as few words as you can. " * 3


def passage(number):
    return f"Story {number} is about a ferry. " + "It crossed the river at dawn and came back at dusk. " * 5


def test_a_log_that_declares_clusters_keeps_its_standard_error(db, cli):
    leaderboard.import_results(CASES / "clusters")
    board = leaderboard.rank()
    assert board.se.tolist() == pytest.approx([21.08, 21.08], abs=0.01)
    assert board.rank_worst.tolist() == [2, 2]
    found = leaderboard.compare("acme/lark", "acme/wren", fail_on="regression").iloc[0]
    assert found.verdict == "inconclusive" and found.p_value > 0.1
    for command in (["rank"], ["compare", "acme/lark", "acme/wren", "--fail-on", "regression"]):
        assert "The 60 questions of reading form 6 clusters, by the tag passage." in cli(*command).out


def test_a_cluster_may_be_named_by_a_whole_passage(db, tmp_path):
    log = json.loads((CASES / "clusters/lark.json").read_text("utf-8").replace('"passage"', '"story"'))
    for number, sample in enumerate(log["samples"]):
        sample["metadata"]["story"] = passage(number // 10)
    (tmp_path / "log.json").write_text(json.dumps(log))
    leaderboard.import_results(tmp_path / "log.json")
    rows = [{"model": "m", "id": n, "passage": passage(n // 10), "correct": n < 20} for n in range(60)]
    leaderboard.import_results(pd.DataFrame(rows), benchmark="table")
    for benchmark in ("reading", "table"):
        assert leaderboard.rank(benchmark=benchmark).se[0] == pytest.approx(21.08, abs=0.01)
    assert "ferry" not in str(db.rows("SELECT DISTINCT tags FROM results"))


def test_a_named_passage_may_have_any_number_of_questions(db):
    rows = [{"model": "m", "id": n, "passage_id": n // 60, "correct": n < 60} for n in range(180)]
    leaderboard.import_results(pd.DataFrame(rows), benchmark="table")
    assert leaderboard.rank().se[0] == pytest.approx(33.33, abs=0.01)


def test_repeats_of_a_question_make_no_winner(db):
    leaderboard.import_results(CASES / "repeats.csv")
    assert leaderboard.rank().rank_best.tolist() == [1, 1]
    assert leaderboard.compare("north", "south").p_value[0] > 0.2
    assert leaderboard.define().clustered_by.tolist() == ["repeated question"]
    summary = leaderboard.compare("north", "south", markdown=True).markdown[0]
    assert "The 300 questions of `repeats` form 30 clusters, by `repeated question`." in summary


def asked(dataset, fields):
    responses = run("m", [1, 0] * 30, dataset=dataset)
    for number, response in enumerate(responses):
        for name, value in fields(number).items():
            setattr(response, name, value)
    return responses


TIES = {
    "a passage, then a question": (
        lambda n: {"question": f"{passage(n % 6)}\n\nWho is person {n}? Name them."},
        6,
    ),
    "both on one line": (lambda n: {"question": f"{passage(n % 6)}Who is person {n}?"}, 6),
    "an instruction, a question and a passage": (
        lambda n: {"question": f"{INSTRUCTION}\nWho is person {n}?\n{passage(n % 6)}\nAnswer:"},
        6,
    ),
    "a passage of short lines": (
        lambda n: {"question": passage(n % 6).replace(". ", ".\n") + f"Who is person {n}?"},
        6,
    ),
    "a passage's id": (lambda n: {"tags": {"passage_id": str(n % 6)}}, 6),
    "a passage in a tag": (lambda n: {"tags": {"passage": passage(n % 6)}}, 6),
    "repeats": (lambda n: {"question": f"What is {n % 6}?"}, 6),
    "one instruction": (lambda n: {"question": f"{INSTRUCTION}\nWho is person {n}?"}, 60),
    "two instructions": (lambda n: {"question": f"{INSTRUCTION}{n % 2}\nWho is person {n}?"}, 60),
    "other tags": (lambda n: {"tags": {"context": "abc"[n % 3], "topic": str(n % 6)}}, 60),
    "one text for all": (lambda n: {"question": "What does the picture show?"}, 60),
    "one text with several answers": (
        lambda n: {"question": f"How many {n % 6}s are in the picture?", "gold": [str(n % 5)]},
        60,
    ),
    "one text with other choices": (
        lambda n: {"question": f"Which is true of {n % 6}?", "choices": ["right", str(n)]},
        60,
    ),
}


def clusters_by_dataset(db):
    scores = open_scope(db.path, {}).scores
    return dict.fromkeys(scores.datasets, 60) | {
        scores.datasets[at]: own.count for at, own in scores.clusters.items()
    }


def test_what_makes_a_cluster_with_no_flag(db):
    store(db, *(asked(name, fields) for name, (fields, _) in TIES.items()))
    assert clusters_by_dataset(db) == {name: clusters for name, (_, clusters) in TIES.items()}


def test_a_definition_comes_first(db):
    tags = {"by topic": "topic", "by a tag that is absent": "absent", "by nothing": ""}
    store(
        db,
        *(asked(name, lambda n: {"tags": {"passage": str(n % 6), "topic": str(n % 3)}}) for name in tags),
        [Definition("bench", "cluster", tag, name) for name, tag in tags.items()],
    )
    assert clusters_by_dataset(db) == dict(zip(tags, (3, 6, 60), strict=True))


@built_once
def misread(db):
    """`new` misreads two of eight passages. There are ten questions to a passage, and two trials of each."""
    runs = []
    for model, marks in (("new", [(0, 0)] * 20 + [(1, 1)] * 60), ("old", [(1, 1)] * 80)):
        responses = run(model, marks, dataset="reading")
        for number, response in enumerate(responses):
            response.tags = {"passage": str(number // 20), "topic": "ab"[number // 80]}
        runs += responses, run(model, [1, 1, 0] * 10, dataset="sums")
    store(db, *runs)


def test_every_figure_follows_the_clusters(db):
    misread(db)
    board, pair = leaderboard.rank(), leaderboard.compare("new", "old", fail_on="regression").iloc[0]
    assert board.rank_worst.tolist() == [2, 2] and pair.passed and pair.p_value > 0.1
    sliced = leaderboard.rank(by="topic").query("value == 'a' and model == 'new'").iloc[0]
    assert sliced.se == pytest.approx(100 * (1 / 3 / 4) ** 0.5)  # two passages of four
    assert sliced.se == pytest.approx(leaderboard.rank(tag="topic=a", model="new").se[0])
    alone = leaderboard.rank(dataset="reading", model="new").iloc[0]
    rates = trial_rates(db, open_scope(db.path, {"dataset": "reading"}), (0,))
    assert alone.low < 45 and rates.any_low.tolist() == pytest.approx([alone.low] * 2)


def test_a_dataset_without_clusters_keeps_its_figures(db):
    misread(db)
    before = leaderboard.rank(dataset="sums")[["low", "high", "se"]]
    store(db, [Definition("bench", "cluster", "", "reading")])
    assert leaderboard.rank(dataset="sums")[["low", "high", "se"]].values == pytest.approx(before.values)
    assert leaderboard.compare("new", "old").p_value[0] < 0.001
