"""Tags as a filter, and as the rows of a board."""

import exam
import pytest
from made import run, store

import leaderboard
from leaderboard.errors import LeaderboardError

SUBJECTS = ["art"] * 4 + ["law"] * 4 + [None] * 2
MARKS = {"a": [1, 1, 1, 1, 0, 0, 0, 1, 1, 0], "b": [0, 1, 0, 0, 1, 1, 1, 1, 0, 0]}


def store_tagged(db):
    """Only A's file has the tags."""
    a = run("a", MARKS["a"])
    for number, (response, subject) in enumerate(zip(a, SUBJECTS, strict=True)):
        response.tags = {"level": str(number % 2)} | ({"subject": subject} if subject else {})
        response.response = "x" * (10 if MARKS["a"][number] else 500)
    store(db, a, run("b", MARKS["b"]))


@pytest.fixture
def tagged(shared):
    return shared(store_tagged).path


@pytest.mark.parametrize(
    ("tag", "scores"),
    [
        ("subject=art", {"a": 100, "b": 25}),
        (["subject=art", "subject=law"], {"a": 62.5, "b": 62.5}),
        (["subject=law", "level=1"], {"a": 50, "b": 100}),
        ("subject=", {"a": 50, "b": 0}),
        ("reply_length:a:open:zero-shot=100+", {"a": 0, "b": 75}),
        ("question_length=0-5", {}),
    ],
)
def test_a_tag_selects_questions_for_every_run(tagged, tag, scores):
    found = leaderboard.rank(db=tagged, tag=tag)
    assert dict(zip(found.model, found.accuracy, strict=True)) == scores


def test_the_other_reports_take_a_tag(tagged):
    assert leaderboard.compare("a", "b", db=tagged, tag="subject=art").difference[0] == 75
    assert list(leaderboard.robustness(db=tagged, tag="subject=art").questions) == [4, 4]
    assert len(leaderboard.explain("q0", db=tagged, tag="subject=art")) == 2
    with pytest.raises(LeaderboardError, match="no question has the id"):
        leaderboard.explain("q0", db=tagged, tag="subject=law")
    with pytest.raises(TypeError, match="tag"):
        leaderboard.claims(db=tagged, tag="subject=art")


@exam.only("unanswerable")
def test_the_audit_lists_the_findings_on_a_tags_questions(db):
    responses = run("a", [1, 1, 1])
    for response, subject in zip(responses, "xxy", strict=True):
        response.tags = {"subject": subject}
    responses[0].question = "Using the diagram below, find where the image forms."
    store(db, responses)
    found = {value: leaderboard.audit(db=db.path, tag=f"subject={value}") for value in "xy"}
    assert "q0" in set(found["x"].question_id) - set(found["y"].question_id)


@pytest.mark.parametrize("by", ["subject", "question_length", "reply_length"])
def test_each_row_by_a_tag_is_the_row_under_that_filter(tagged, by):
    found = leaderboard.rank(db=tagged, by=by)
    assert list(found.groupby("model").questions.sum()) == [10, 10]
    for row in found.itertuples():
        tag = f"{by}:{row.model}:open:zero-shot" if by == "reply_length" else by
        alone = leaderboard.rank(db=tagged, tag=f"{tag}={row.value}").set_index("model").loc[row.model]
        assert (row.accuracy, row.low) == (alone.accuracy, alone.low)
    assert found.rank_best.isna().all() == (by == "reply_length")


@pytest.mark.parametrize(
    ("tag", "said"),
    [
        ("subject", "write it as NAME=VALUE"),
        ("subjet=art", "no tag is named 'subjet'; did you mean 'subject'"),
        ("subject=arts", "choose from: art, law"),
        ("question_length=long", "write it as 100-299 or 300"),
        ("reply_length=0-9", "as in reply_length:a:open:zero-shot"),
    ],
)
def test_a_mistyped_tag_is_refused(tagged, tag, said):
    with pytest.raises(LeaderboardError, match=said):
        leaderboard.rank(db=tagged, tag=tag)


def test_a_tag_that_varies_within_questions_is_refused(db):
    store(db, *(run("a", [1, 0], variant=name, tags={"template": name}) for name in "12"))
    with pytest.raises(LeaderboardError, match="robustness --by template"):
        leaderboard.rank(db=db.path, tag="template=1")


@pytest.mark.parametrize("name", ["leaderboard", "model", "compare", "questions", "robustness", "audit"])
def test_a_page_survives_tags_that_no_question_has(tagged, page, name):
    assert "is not among the choices for Tag" in page(name, tag=["question_length=0-5", "gone=1"]).text
