"""The shipped results are whole, and are what the rebuild command would ask today."""

import csv
import json

import pandas as pd
import pytest

from leaderboard.actions.run.plan import Planner, read_votes
from leaderboard.actions.run.question_sets import QuestionSet
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.grading import elementary
from leaderboard.models.methods import Sampling, find_method
from leaderboard.records import RULES, RULES_VERSION, RunKey
from tools.rebuild_starter import FOLDER, JUDGE, MODELS, SEED


@pytest.fixture(scope="module")
def results():
    return pd.concat(map(pd.read_parquet, FOLDER.glob("*.parquet")), ignore_index=True)


def test_they_are_small_and_every_response_is_scored(results):
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 15e6
    assert results.correct.notna().all()
    assert results.response.notna().all()


@pytest.mark.parametrize(
    ("benchmark", "format", "method", "responses", "models"),
    [
        ("starter", "open", "zero-shot", 320, 6),
        ("starter", "mcq", "zero-shot", 320, 6),
        ("starter", "mcq", "zero-shot", 4 * 320, 3),
        ("starter", "mcq", "5-shot", 320, 3),
        ("starter", "mcq", "cot", 320, 2),
        ("starter", "mcq", "cot@5", 320, 2),
        ("elementary", "open", "zero-shot", 4740, 5),
    ],
)
def test_enough_models_answered_every_question(results, benchmark, format, method, responses, models):
    sizes = results.groupby(["benchmark", "format", "method", "model"]).size()[benchmark, format, method]
    assert (sizes >= responses).sum() >= models


def test_every_model_has_its_revision_and_details(results):
    recorded = {
        (model, json.loads(text)["revision"]) for model, text in results.groupby(["model", "settings"]).groups
    }
    assert recorded == {(model.name, model.revision) for model in MODELS}
    with (FOLDER / "models.csv").open() as file:
        assert {row["model"] for row in csv.DictReader(file) if all(row.values())} == set(results.model)


def test_every_open_answer_counts_the_rules_where_they_are_sure_and_a_label_elsewhere(results):
    for row in results.query("benchmark == 'starter' and format == 'open'").itertuples():
        rules, judge, labelled = row.verdicts
        assert (rules["grader"], judge["grader"]) == ("rules", f"judge:{JUDGE.name}")
        assert (row.grader, row.sure) == ("model-labelled", True), "add its label to labels.csv"
        assert labelled["reason"].startswith("By the rules" if rules["sure"] else "Labelled by a model")
        assert (judge["prompt"] and judge["reply"]) or not row.response.strip()


@pytest.mark.parametrize(
    ("format", "method"), [("open", "zero-shot"), ("mcq", "zero-shot"), ("mcq", "5-shot"), ("mcq", "cot")]
)
def test_the_prompts_are_those_of_the_shipped_questions(results, format, method):
    questions, pool = (read_questions(FOLDER / name) for name in ("questions.jsonl", "pool.jsonl"))
    planner = Planner(
        QuestionSet("starter", questions),
        find_method(method, read_votes),
        Sampling(1, seed=SEED),
        examples=pool,
    )
    plan = planner.plan(RunKey("starter", "", format, method), {})
    expected = {next(talk)[0].messages[0]["content"] for talk in plan.conversations(plan.items)}
    shipped = results.query("benchmark == 'starter' and format == @format and method == @method and ranked")
    assert {json.loads(prompt)[0]["content"] for prompt in shipped.prompt} == expected


def test_the_elementary_questions_are_those_that_the_seed_gives(results):
    shipped = results.query("benchmark == 'elementary'").question
    assert set(shipped) == {question.text for question in elementary.generate(40, SEED)}


def test_they_were_graded_by_todays_rules(results):
    versions = {v["rules_version"] for verdicts in results.verdicts for v in verdicts if v["grader"] == RULES}
    assert versions == {RULES_VERSION}, "run tools/regrade_starter.py"
