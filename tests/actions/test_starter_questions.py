"""Structural checks on the model-written starter questions and their few-shot pool."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

STARTER = Path(__file__).resolve().parents[2] / "data" / "starter"
LETTERS = ("A", "B", "C", "D")
DATASETS = (
    "academic_knowledge",
    "school_science",
    "pronoun_resolution",
    "physical_common_sense",
    "everyday_common_sense",
    "reading_passages",
    "medicine",
    "applied_science",
)


def load(name):
    lines = (STARTER / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def normalise(text):
    """Drop case, punctuation and articles, as a lenient grader would."""
    words = re.findall(r"\w+", text.lower())
    return " ".join(word for word in words if word not in {"a", "an", "the"})


QUESTIONS = load("questions.jsonl")
POOL = load("pool.jsonl")
both_files = pytest.mark.parametrize("rows", [QUESTIONS, POOL], ids=["questions", "pool"])


def test_counts():
    assert Counter(row["dataset"] for row in QUESTIONS) == dict.fromkeys(DATASETS, 40)
    assert Counter(row["dataset"] for row in POOL) == dict.fromkeys(DATASETS, 6)


@pytest.mark.parametrize("dataset", DATASETS)
def test_gold_letters_are_balanced(dataset):
    golds = Counter(row["gold"] for row in QUESTIONS if row["dataset"] == dataset)
    assert golds == dict.fromkeys(LETTERS, 10)


@both_files
def test_ids_and_texts_are_unique(rows):
    assert len({row["question_id"] for row in rows}) == len(rows)
    assert len({normalise(row["question"]) for row in rows}) == len(rows)


@both_files
def test_four_distinct_choices(rows):
    for row in rows:
        assert len(row["choices"]) == 4, row["question_id"]
        assert len(set(map(normalise, row["choices"]))) == 4, row["question_id"]


@both_files
def test_first_accepted_answer_is_the_gold_choice(rows):
    for row in rows:
        assert row["accepted"][0] == row["choices"][LETTERS.index(row["gold"])], row["question_id"]


@both_files
def test_no_accepted_answer_is_a_distractor(rows):
    for row in rows:
        distractors = {
            normalise(choice)
            for letter, choice in zip(LETTERS, row["choices"], strict=True)
            if letter != row["gold"]
        }
        assert distractors.isdisjoint(map(normalise, row["accepted"])), row["question_id"]


@both_files
def test_questions_do_not_point_at_their_choices(rows):
    for row in rows:
        assert not re.search(r"of (the following|these|the above)", row["question"], re.I)


@pytest.mark.parametrize("field", ["question_id", "question"])
def test_pool_is_disjoint_from_the_questions(field):
    asked = {normalise(row[field]) for row in QUESTIONS}
    assert asked.isdisjoint(normalise(row[field]) for row in POOL)
