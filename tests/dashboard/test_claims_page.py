"""The Claims page."""

import made
import pytest

from leaderboard.records import Claim, Verdict

MARKUP = "<img src=x> **$a$**"


def test_it_opens_on_the_gemini_story(db, page):
    made.store_once(db, made.run("m", [1]))
    view = page("claims", benchmark="bench")
    rows = [" ".join(row) for row in view.tables["claims"]]
    for words in (("−15.15", "beyond noise"), ("−6.25", "beyond noise"), ("−1.38", "within noise")):
        assert any(
            all(word in row for word in (*words, "1,760 questions", "not like for like")) for row in rows
        )
    assert [row[3].split()[0] for row in view.tables["leads"][1:]] == ["+9.13", "+1.80", "+0.23"]
    ultra = view.choose("a", "Gemini Ultra").choose("b", "GPT-4")
    assert [row[3].strip() for row in ultra.tables["leads"][1:]] == ["+2.75", "−2.70"]


def test_a_run_here_leads_to_the_replies_that_its_grader_could_not_read(db, page):
    responses = made.run(MARKUP, [1, 1, 0, 0], "mcq")
    responses[3].response, responses[3].verdicts = "Answer: A", [Verdict("source", False, "no_answer")]
    claim = Claim("bench", MARKUP, 75, method="zero-shot", source=MARKUP, url="javascript:x")
    made.store(db, responses)
    made.store(db, [claim])
    view = page("claims")
    assert "scores 75.00 (+25.00), which explains all of the difference" in view.text
    assert MARKUP in view.text
    assert "img" not in view.tags
    assert not any(address.startswith("javascript") for _, address in view.links)
    unread = view.follow("unreadable replies").text
    assert "item 3" in unread
    assert "item 2" not in unread


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"claimed": "LMentry"}, "Nothing here reproduces the 3 reported figures"),
        ({"claimed": "CRAFT-MD", "format": "open"}, "48 figures with no reproduction"),
        ({"claimed": "OSQ-bench", "a": "all models"}, "no reported figures"),
        ({"claimed": "gone", "model": "nobody", "a": "GPT-4", "b": "GPT-4"}, "“gone”"),
        ({"model": "Gemini Ultra"}, "2 figures with no reproduction"),
    ],
)
def test_every_benchmark_and_odd_link_gets_a_helpful_page(db, page, parameters, words):
    made.store_once(db, made.run("m", [1]))
    assert words in page("claims", **parameters).text
