"""Why was this marked so? Two responses side by side, lists of responses, and equal answers together."""

import re

import pytest
from browsing import visit
from made import run, store
from test_downloads import files_of
from test_links import uneven  # noqa: F401

from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.records import Exclusion, Verdict
from leaderboard.store.database import Database
from leaderboard.text.differences import differences
from leaderboard.view import View


def replying(model, reply, right, reason=None, sure=True, questions=1, **fields):
    verdicts = [Verdict("rules", right, reason=reason, sure=sure)]
    return run(model, [right] * questions, response=reply, verdicts=verdicts, **fields)


def marked(screen):
    return re.findall("<mark>(.*?)</mark>", screen.html, re.DOTALL)


def test_a_question_from_compare_has_both_replies_and_verdicts_and_the_prompts_difference(db, page):
    store(
        db,
        replying("a", "It is Ankara.", True, "It gives the gold.", prompt="Answer in full: Turkey?"),
        replying("b", "Istanbul", False, "It gives another city.", prompt="Answer briefly: Turkey?"),
    )
    compared = page("compare")
    opened = compared.follow("What is item 0")
    assert "✓ Correct a and ✗ Wrong b on main / q0" in opened.text
    assert all(text in opened.opening for text in ("It is Ankara.", "Istanbul", "the gold.", "another city."))
    assert marked(opened) == [" in full", " briefly"]
    assert opened.follow("Link to this page").bold == opened.bold
    assert "Istanbul" not in opened.follow("Open it alone").opening
    assert "✗ Wrong b and ✓ Correct a" in compared.follow("Istanbul").text


def test_a_question_from_the_format_gap_has_both_formats(db, page):
    store(db, run("m", [0], prompt="Why?"), run("m", [1], "mcq", prompt="Why?"))
    listed = visit(next(href for _, href in page("gap").links if "outcome=only_mcq" in href))
    opened = listed.follow("What is item 0")
    assert "✓ Correct m (multiple choice) and ✗ Wrong m (open)" in opened.text
    assert "D. worst" in opened.text and opened.text.count("Why?") == 1 and not marked(opened)
    assert (
        "m (open) and ✓ Correct m (multiple choice)" in page("questions", question="q0").follow("both").text
    )


def test_a_pair_opens_on_the_trials_that_were_listed_and_says_when_one_is_gone(db, page):
    store(db, run("a", [(0, 1, 1)]), run("b", [(1, 0, 0)]))
    opened = page("compare").follow("What is item 0")
    assert "✓ Correct a and ✗ Wrong b" in opened.text
    first_trials = [href for text, href in opened.links if text.endswith("trial 0")]
    assert "✗ Wrong a and ✗ Wrong b" in visit(first_trials[0]).text
    assert "✓ Correct a and ✓ Correct b" in visit(first_trials[1]).text
    assert "gone:open:cot that is not here." in page("questions", question="q0", beside="gone:open:cot").text


@pytest.mark.parametrize(
    ("first", "second", "only_first", "only_second"),
    [
        (["a b c"], ["a b c"], [], []),
        (["a b c"], ["a x c y"], [" b"], [" x", " y"]),
        (["a\nb"], ["a\n\nb"], [], ["\n"]),
        (["Be brief.", "Why?"], ["Why?"], ["Be brief."], []),
        ([""], ["é"], [], ["é"]),
        (
            ["x" + " a b" * 3000 + " y."],
            ["z" + " a b" * 3000 + "."],
            ["x" + " a b" * 3000 + " y"],
            ["z" + " a b" * 3000],
        ),
    ],
    ids=["same", "words", "spacing", "turns", "empty", "too long to align"],
)
def test_the_words_in_which_two_prompts_differ(first, second, only_first, only_second):
    found = [
        [text[start:end] for text, spans in zip(texts, marks, strict=True) for start, end in spans]
        for texts, marks in zip((first, second), differences(first, second), strict=True)
    ]
    assert found == [only_first, only_second]


def test_a_difference_after_a_long_shared_start_is_in_view(db, page):
    shared = "Q: an example\nA: its answer\n" * 2000
    store(db, *(run(model, [model == "a"], prompt=f"{shared}Now {model}?") for model in "ab"))
    assert marked(page("compare").follow("What is item 0")) == [" a", " b"]


def test_a_list_of_several_runs_responses_has_the_model_its_answer_and_the_reason(db, page):
    store(
        db,
        replying("a", "Angora", False, "An old name?", sure=False),
        replying("b", "Izmir", False, "Another city."),
        replying("c", "Ankara", True),
    )
    listed = page("questions", outcome="wrong")
    assert "2 responses match “Wrong”, on 1 question from 2 runs." in listed.text
    rows = [["a", "✗ Wrong (unsure) Angora", "An old name?"], ["b", "✗ Wrong Izmir", "Another city."]]
    assert [row[1:] for row in listed.tables["questions"][1:]] == rows
    saved = files_of(listed)["questions"][["run", "question_id", "answer", "reason"]]
    assert saved.to_numpy().tolist()[1] == ["b:open:zero-shot", "q0", "Izmir", "Another city."]
    assert listed.controls["status"].options.keys() == {"", "unsure"}


def test_the_boards_count_of_unsure_verdicts_is_the_length_of_its_list(db, page):
    """Here are trials, a dataset outside the score, one that few runs have, and a response outside it."""
    unsure = {"verdicts": [Verdict("rules", False, sure=False)]}
    store(
        db,
        *(run(model, [(0, 0), 0], **unsure) for model in "abc"),
        run("a", [0], dataset="odd", **unsure),
        run("a", [0], dataset="rare", **unsure),
        run("a", [0], variant="shuffled", ranked=False, **unsure),
        [Exclusion("bench", "odd", "it is odd")],
    )
    board = page("leaderboard")
    assert "unsure of 9 of" in board.text
    listed = board.follow("See them")
    assert "9 responses match" in listed.text and len(listed.tables["questions"]) == 1 + 9
    assert len(board.follow("3 unsure").tables["questions"]) == 1 + 3


@pytest.mark.parametrize(
    "view", [View("bench"), View("bench", grader="second", unscored="wrong"), View("harness")]
)
def test_the_responses_that_are_listed_are_those_that_the_board_counts(uneven, view):  # noqa: F811
    scope = scope_of(db := Database(), view, joined=True)
    for status in ("no_answer", "truncated", "error", "unjudged", "unscored", "unsure"):
        found = Listing(db, scope, QuestionFilter(status=status))
        assert len(found.responses) == found.questions.with_status.sum(), status
    right, wrong, every = (Listing(db, scope, QuestionFilter(each)) for each in ("right", "wrong", None))
    assert len(right.responses) == every.questions.right.sum()
    assert len(right.responses) + len(wrong.responses) == every.questions.scored.sum()
    disputed = Listing(db, scope, QuestionFilter(disagree="graders"))
    assert len(disputed.responses) == scope.scores.counts["disputed"][disputed.rows].sum()


def test_with_many_runs_equal_answers_are_grouped(db, page):
    replies = ["Ankara"] * 8 + ["ankara.", "Istanbul", "Istanbul", "Izmir"]
    store(db, *(replying(f"m{n}", reply, "nkara" in reply) for n, reply in enumerate(replies)))
    screen = page("questions", question="q0")
    groups = ["✓ Correct Ankara: 9 runs", "✗ Wrong Istanbul: 2 runs", "✗ Wrong Izmir: 1 run"]
    assert [row[0] for row in screen.tables["answers"][1:]] == groups
    assert "✗ Wrong m11 on" in screen.follow("m11").text
    assert len(files_of(screen)["answers"]) == 12
