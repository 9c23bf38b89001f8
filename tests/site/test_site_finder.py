"""Searching, listing and comparing on a site, in a browser, from disk."""

import re
from itertools import combinations
from pathlib import Path

import pytest
from made import rated, run, store
from uneven import store_uneven

import leaderboard
from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.scope import scope_of
from leaderboard.analysis import paired
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.present.phrases import comparison
from leaderboard.present.runs import titles_of
from leaderboard.present.units import Units
from leaderboard.records import Response, RunKey, Verdict
from leaderboard.store.database import Database
from leaderboard.view import View

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """A database, and its site."""
    folder = tmp_path_factory.mktemp("uneven")
    store_uneven(db := Database(folder / "results.duckdb"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        patch.setattr("leaderboard.site.index._CHARACTERS", 1000)  # so that the questions take several files
        leaderboard.publish(folder / "site", db=db.path, all=True)
    return db, folder / "site"


def visit(tab, site, benchmark, title):
    tab.goto((site / "index.html").as_uri())
    tab.locator("nav").get_by_role("link", name=benchmark, exact=True).click()
    tab.locator("nav").get_by_role("link", name=title, exact=True).click()


def drawn(tab):
    tab.wait_for_selector(".finder[aria-busy=false]")
    return tab.locator(".finder-found")


def choose(tab, **titles):
    for name, title in titles.items():
        tab.select_option(f"[name={name}]", label=title)
    return drawn(tab)


def counted(tab):
    return int(drawn(tab).locator(".said strong").inner_text().split()[0].replace(",", ""))


def search(tab, words):
    tab.get_by_label("Search").fill(words)
    return drawn(tab).locator("tbody tr")


def assert_every_pair_is_as_compared(tab, scope, with_questions=True):
    titles = list(titles_of(scope.scores.runs).values())
    for pair in combinations(scope.scores.runs.index, 2):
        a, b = (titles[row] for row in pair)
        choose(tab, a=a, b=b)
        result, said = paired.overall(scope, [pair]).iloc[0], tab.locator(".finder-answer").inner_text()
        assert said.splitlines()[0] == comparison(result, a, b)
        if result.pairs:
            lead = paired.overall(scope, [pair[::-1]]).iloc[0] if result.difference < 0 else result
            apart = Units.of(result).apart
            ends = (
                apart.number(end if apart.scale.span > 0 else -end, True) for end in (lead.low, lead.high)
            )
            assert " to ".join(ends) in said
        if result.pairs and with_questions:
            assert counted(tab) == result.wins + result.losses
            assert f"A did better on {result.wins} and B on {result.losses}." in drawn(tab).inner_text()


@pytest.mark.parametrize("benchmark", ["bench", "harness"])
def test_any_two_runs_get_the_test_of_compare_and_the_questions_on_which_they_differ(tab, uneven, benchmark):
    db, site = uneven
    visit(tab, site, benchmark, "Compare")
    assert_every_pair_is_as_compared(tab, scope_of(db, View(benchmark), joined=True))
    assert all(request.startswith(site.as_uri()) for request in tab.requests)


@pytest.mark.parametrize("no_text", [False, True])
def test_a_pair_is_compared_on_its_own_scale_where_lower_is_better(tab, db, tmp_path, no_text):
    marks = {
        "close": [1, 2, 1, 3, 1, 1, 2, 1],
        "far": [9, 7, 8, 8, 6, 9, 1, 7],
        "twin": [2, 1, 1, 3, 1, 1, 2, 1],
    }
    store(db, *(rated(model, ratings, "10:1") for model, ratings in marks.items()))
    leaderboard.publish(tmp_path / "site", db=db.path, no_text=no_text)
    visit(tab, tmp_path / "site", "bench", "Compare")
    assert_every_pair_is_as_compared(tab, scope_of(db, View("bench"), joined=True), not no_text)
    assert bool(drawn(tab).inner_text()) != no_text


def test_a_pair_that_was_judged_differently_says_so_first(tab, db, tmp_path):
    leaderboard.import_results(CASES / "boards" / "judge-changed", db=db.path, benchmark="bench")
    leaderboard.publish(tmp_path / "site", db=db.path)
    visit(tab, tmp_path / "site", "bench", "Compare")
    drawn(tab)
    said = tab.locator(".finder-answer").inner_text()
    assert re.match(r"These runs were not asked and scored alike:\s+Judge: \S+ for A, and \S+ for B", said)


def test_a_pair_stays_chosen_on_another_dataset_and_after_a_reload(tab, uneven):
    db, site = uneven
    visit(tab, site, "bench", "Compare")
    choose(tab, a="c (open, cot)", b="a (multiple choice, zero-shot)")
    tab.locator("[data-choice=dataset]").get_by_text("law").click()
    tab.reload()
    result = leaderboard.compare(
        "c:open:cot", "a:mcq:zero-shot", db=db.path, benchmark="bench", dataset="law"
    )
    assert counted(tab) == (result.wins + result.losses).item()


def test_on_a_phone_each_answer_of_a_pair_says_whose_it_is_and_opens_with_the_other(tab, uneven):
    tab.set_viewport_size({"width": 390, "height": 844})
    visit(tab, uneven[1], "bench", "Compare")
    answers = (
        choose(tab, a="c (open, cot)", b="b (open, cot)").locator("tbody tr").first.locator("td.quarter")
    )
    whose = [each.splitlines()[0] for each in answers.all_inner_texts()]
    assert whose == ["A: c (open, cot)", "B: b (open, cot)"]
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    answers.first.get_by_role("link").click()
    for model in "bc":
        tab.locator(".literal", has_text=re.compile(rf"^{model} \(open, cot")).first.wait_for()


def test_a_list_has_what_the_dashboards_has(tab, uneven):
    db, site = uneven
    visit(tab, site, "bench", "Questions")
    scope = scope_of(db, View("bench"), joined=True)
    row = scope.rows_named("c:open:cot")
    for title, outcome in {"Right": "right", "Wrong": "wrong", "Right in some trials only": "mixed"}.items():
        choose(tab, run="c (open, cot)", show=title)
        assert counted(tab) == len(Listing(db, scope, QuestionFilter(outcome), row).questions)
    assert tab.locator(".focus:visible").inner_text().startswith("c (open, cot) scores")
    for title, focus in {"c (open, cot)": row, "All runs": ()}.items():
        choose(tab, run=title, show="Failed call")
        assert counted(tab) == len(Listing(db, scope, QuestionFilter(status="error"), focus).responses) > 0


def test_a_count_of_responses_leads_to_as_many(tab, uneven):
    visit(tab, uneven[1], "bench", "Leaderboard")
    link = tab.get_by_role("link", name=re.compile(r"^\d+ unscored$")).first
    said = int(link.inner_text().split()[0])
    link.click()
    assert counted(tab) == said


def test_search_finds_a_word_anywhere_in_a_question_and_shows_text_as_text(tab, db, tmp_path):
    long, markup = (
        "Once upon a time. " * 400 + "Who is ÉLODIE?",
        "</script><img src=x onerror=alert(1)> a+b (c",
    )
    questions = {
        "long": (long, ["a", "b"]),
        "markup": (markup, ["a", "b"]),
        "option": ("Which?", ["a", "zebra"]),
    }
    key, verdicts = RunKey("bench", "m", "mcq"), [Verdict("source", True)]
    store(
        db,
        [
            Response(key, f"set-{name}", name, *asked, ["A"], response="A", verdicts=verdicts)
            for name, asked in questions.items()
        ],
        run("other", "1011", dataset="more"),
    )
    leaderboard.publish(tmp_path / "site", db=db.path)
    visit(tab, tmp_path / "site", "bench", "Questions")
    assert counted(tab) == 7
    assert search(tab, "élodie  once").locator("mark").all_inner_texts() == ["ÉLODIE"]
    assert search(tab, "Zebra").locator("mark").all_inner_texts() == ["zebra"]
    assert search(tab, "élodie zebra").count() == 0
    assert search(tab, "a+b (c").get_by_role("link").inner_text() == markup
    assert tab.locator("img").count() == 0
    search(tab, "élodie").get_by_role("link").click()
    assert tab.locator(".question").first.inner_text() == long
    tab.go_back()
    assert counted(tab) == 1


def test_a_link_to_a_run_that_is_gone_says_so(tab, uneven):
    visit(tab, uneven[1], "bench", "Compare")
    assert not tab.locator(".finder-gone").is_visible()
    tab.goto(f"{tab.url}?a=r0123456789")
    tab.get_by_text("names a run that is not on this page").wait_for()


def test_without_javascript_a_score_leads_to_its_runs_verdicts(browser, uneven):
    with browser.new_context(java_script_enabled=False) as context:
        visit(tab := context.new_page(), uneven[1], "bench", "Leaderboard")
        row = tab.locator("[data-table=board] tbody tr").last
        model, score = row.locator("a.model").inner_text(), row.locator(".lead a").first
        figure = score.inner_text()
        score.click()
        assert re.match(rf"{model} \(open.* scores {figure}%", tab.locator(".headline:visible").inner_text())
        tab.locator(".focus:visible a[href*=law]").click()
        cells = tab.locator(".sheet tbody tr").first.locator("td:visible")
        assert cells.count() == 2
        cells.last.locator("a").click()
        assert tab.locator(":target .literal").first.inner_text().startswith(f"{model} (open")
