import json
from collections import Counter

import pytest

import leaderboard
from leaderboard.errors import LeaderboardError

FIGURES = [
    "score",
    "accuracy",
    "robustness",
    "argument_order",
    "argument_content",
    "template",
    "adjacent_tasks",
]


@pytest.fixture(scope="module")
def sample(published, tmp_path_factory):
    path = tmp_path_factory.mktemp("lmentry") / "results.duckdb"
    leaderboard.import_results(published("lmentry-sample.tar.xz"), db=path)
    return path


def test_the_stored_scores_give_the_official_totals(sample, unpacked, cli):
    expected = json.loads(next(unpacked("lmentry-sample.tar.xz").rglob("expected.json")).read_text())
    found = {row["model"]: row for row in cli("robustness", "--json", "--db", sample).json}
    assert set(found) == set(expected)
    for model, figures in expected.items():
        assert {name: found[model][name] for name in FIGURES} == pytest.approx(figures, abs=0.1)


def test_the_checkers_agree_with_the_certain_official_scores(sample):
    agreement = leaderboard.sql(
        """
        SELECT model, avg((ours.correct = theirs.correct)::INT) AS share, count(*) AS replies
        FROM verdicts ours JOIN verdicts theirs USING (model, dataset, question_id, variant)
        WHERE ours.grader = 'rules' AND theirs.reason LIKE '%certainty 1.' GROUP BY model
        """,
        db=sample,
    )
    assert sorted(agreement.replies) == [1064, 1327]
    assert agreement.share.min() >= 0.98


def test_a_right_answer_behind_a_label_is_accepted(sample):
    marks = leaderboard.sql(
        """
        SELECT grader, bool_and(v.correct) AS every, bool_or(v.correct) AS some
        FROM (SELECT model, dataset, question_id, variant FROM results WHERE response = 'A: "' || gold || '"')
        JOIN verdicts v USING (model, dataset, question_id, variant) GROUP BY grader
        """,
        db=sample,
    ).set_index("grader")
    assert marks.every["rules"] and not marks.every["source"]


def write_suite(folder, predictions):
    """Two questions under two templates, whose ids differ by template."""
    examples = {
        str(2 * template + place + 1): {
            "input": f"{wording} {first} or {second}?",
            "metadata": {"answer": 9, "distractor": other, "answer_index": place, "template_id": template},
        }
        for template, wording in enumerate(("Bigger of", "Name the larger:"))
        for place, (first, second, other) in enumerate(((9, 2, 2), (4, 9, 4)))
    }
    for name, content in {"data/bigger_number.json": {"examples": examples}, **predictions}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder


def test_stored_scores_count_and_the_checkers_grade_the_same_replies(tmp_path):
    replies = zip(["9", "4", 'A: "9"', "9"], [1, 0, 0, 1], strict=True)
    scored = {str(n): {"prediction": text, "score": score} for n, (text, score) in enumerate(replies, 1)}
    leaderboard.import_results(write_suite(tmp_path / "suite", {"predictions/bigger_number/m.json": scored}))
    rows = leaderboard.sql("SELECT question_id, grader FROM results")
    assert list(Counter(rows.question_id).values()) == [2, 2]
    assert set(rows.grader) == {"source"}
    assert leaderboard.robustness().accuracy.tolist() == [50]
    by_rules = leaderboard.robustness(grader="rules").iloc[0]
    assert (by_rules.accuracy, by_rules.template, by_rules.argument_order) == (75, 50, 50)


def test_replies_without_scores_are_graded_by_the_checkers(tmp_path):
    replies = {"1": {"prediction": "9"}, "2": {"prediction": "4"}}
    leaderboard.import_results(write_suite(tmp_path / "suite", {"predictions/bigger_number/m.json": replies}))
    assert leaderboard.rank()[["grader", "accuracy"]].values.tolist() == [["rules", 50]]


@pytest.mark.parametrize(
    ("task", "content", "complaint"),
    [
        (
            "bigger_number",
            {"7": {"prediction": "9"}},
            "example 7: data/bigger_number.json has no such example",
        ),
        ("bigger_number", {"1": {"prediction": "9", "input": "Another?"}}, "no such example with that input"),
        ("bigger_number", {"1": {"prediction": "9", "score": 0.5}}, "must be 0 or 1"),
        ("bigger_number", {"1": {"score": 1}}, 'no "prediction"'),
        ("bigger_number", ["9"], "not an object of predictions"),
        ("first_word", {"1": {"prediction": "a"}}, "data/first_word.json: no such file"),
    ],
)
def test_a_faulty_layout_is_refused_and_stores_nothing(tmp_path, db, task, content, complaint):
    with pytest.raises(LeaderboardError, match=complaint):
        leaderboard.import_results(write_suite(tmp_path / "suite", {f"predictions/{task}/m.json": content}))
    assert not db.exists()


def test_a_subset_may_repeat_the_prompts_of_its_task(tmp_path):
    metadata = {"answer": "cat", "distractor": "it", "answer_index": 0, "template_id": 0}
    examples = {"examples": {"1": {"input": "Longer: cat or it?", "metadata": metadata}}}
    files = {}
    for suffix, score in (("", 0), ("_length_diff_1", 1), ("_length_diff_3plus", 1)):
        files[f"data/more_letters{suffix}.json"] = examples
        for model in ("one", "two"):
            files[f"predictions/more_letters{suffix}/{model}.json"] = {
                "1": {"prediction": "", "score": score}
            }
    leaderboard.import_results(write_suite(tmp_path / "suite", files))
    assert leaderboard.robustness()[["accuracy", "argument_content"]].values.tolist() == [[0, 100]] * 2
