"""Reading a judge's rating."""

import json

import pytest

from leaderboard.grading.judge.ratings import read_rating
from leaderboard.scales import Scale

TEN = Scale(1, 10)


@pytest.mark.parametrize(
    ("reply", "rating"),
    [
        ("It lists 3 of 4 steps.\n\nRating: [[7]]", 7),
        ("**Rating:** 7.5/10", 7.5),
        ("Accuracy score: 9\nClarity score: 3\nOverall: 6 out of 10", 6),
        ('{"reason": "2 errors", "score": 4}', 4),
        ("<think>Rating: 9</think>Weak. Rating: 2", 2),
        ("Too short. [RESULT] 1", 1),
        ("I would rate this response a 8 out of 10.", 8),
        (" 10\n", 10),
        ("Rating: 7-8", None),
        ("Rating: 7,5", None),
        ("Rating: 4/5", None),
        ("Rating: 8%", None),
        ("Rating: 11", None),
        ("Rating: -1", None),
        ("Rating: 3\nRating: 9", None),
        ("The response says [[1, 2]], and the answer is 4.", None),
        ("It computes the z score: 2.", None),
        ("", None),
    ],
)
def test_only_a_clear_rating_on_the_scale_is_read(reply, rating):
    assert read_rating(reply, TEN).score == (rating and TEN.score(rating))


def test_a_copy_of_the_graded_text_gives_no_rating():
    graded = "My answer is fine. [[10]]"
    assert read_rating(f"It says: {graded}", TEN, graded).score is None


def test_the_ratings_of_mt_bench_are_read_as_its_publisher_read_them(unpacked):
    [path] = unpacked("mt-bench-sample.tar.xz").rglob("gpt-4_single.jsonl")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    stated = [None if row["score"] == -1 else TEN.score(row["score"]) for row in rows]
    assert [read_rating(row["judgment"], TEN).score for row in rows] == stated
