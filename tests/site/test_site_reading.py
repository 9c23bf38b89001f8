"""A site's reader finds the figure that was clicked, keeps what was chosen, and meets no dead end."""

import json
import unicodedata

import made
import pytest
from sites import File, Site

import leaderboard
from leaderboard.present.markup import html, tag
from leaderboard.records import Response, RunKey, Verdict
from leaderboard.store.database import Database

TEXTS = {
    "curly": "What is the patient’s long–term risk?",
    "split": unicodedata.normalize("NFD", "Où est le café?"),
    "phrase": "Is a red\nfox quick?",
    "words": "Is a fox red?",
    "emoji": "x" + "😀" * 200 + "needle" + "y😀" * 200,
}


def run(model, marks, *setting, **fields):
    return made.run(model, list(map(int, marks)), *setting, **fields)


def twice_graded(model, marks, second):
    responses = run(model, marks)
    for each, mark in zip(responses, second, strict=True):
        each.verdicts.append(Verdict("second", mark == "1"))
    return responses


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """In `bench` the datasets differ in size, so that a weighted share is no share of the questions."""
    folder = tmp_path_factory.mktemp("reading")
    db, key = Database(folder / "results.duckdb"), RunKey("texts", "m", "open")
    made.store(
        db,
        twice_graded("a", "11110000" * 4, "01110001" * 4),
        twice_graded("b", "10000000" * 4, "11000000" * 4),
        run("a", "1100", dataset="small"),
        run("b", "1000", dataset="small"),
        run("a", "11111100" * 3, "mcq"),
        run("b", "11111111" * 3, "mcq"),
        run("a", "1110", "mcq", dataset="small"),
        run("b", "1111", "mcq", dataset="small"),
        [Response(key, "main", *each, verdicts=[Verdict("source", True)]) for each in TEXTS.items()],
        run("m", "1", dataset="left\u202eright", benchmark="turned"),
        *(run(m, "1101", dataset=d, benchmark="rare") for m, d in ["ax", "bx", "cy"]),
        *(run(m, marks, dataset=d, benchmark="apart") for m, marks, d in ["a1x", "b0y", "c0z", "d0x"]),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        leaderboard.publish(folder / "site", db=db.path, all=True)
    return folder / "site"


def visit(tab, folder, benchmark, title):
    tab.goto((folder / "index.html").as_uri())
    for name in (benchmark, title):
        tab.locator("nav").get_by_role("link", name=name, exact=True).click()


def drawn(tab, part="main"):
    tab.wait_for_selector(".finder[aria-busy=false]")
    return tab.locator(part)


def pages(folder, benchmark, kind):
    return [page for page in Site(folder).pages(kind) if page.path.startswith(benchmark)]


def test_each_figure_of_the_format_gap_is_said_where_it_leads(tab, folder):
    visit(tab, folder, "bench", "Format gap")
    links = tab.locator("[data-table=gap] tbody tr").first.locator("td.number a")
    figures = links.evaluate_all("links => links.map(link => [link.innerText, link.href])")
    assert len(figures) == 7
    for figure, href in figures:
        tab.goto(href)
        assert figure in " ".join(drawn(tab, ".finder-answer, .finder-found > p").all_inner_texts())


def test_an_outcome_changes_its_name_when_the_runs_change_places(tab, folder):
    visit(tab, folder, "bench", "Compare")
    said = []
    for a, b, show in (("multiple choice", "open", "only_a"), ("open", "multiple choice", "only_b")):
        tab.select_option("[name=a]", label=f"a ({a}, zero-shot)")
        tab.select_option("[name=b]", label=f"a ({b}, zero-shot)")
        tab.select_option("[name=show]", show)
        said += drawn(tab, ".finder-found .caption strong").all_inner_texts()
    assert said == ["25.0%"] * 2


def test_a_pair_has_both_scores_and_says_when_they_are_on_different_questions(tab, folder):
    visit(tab, folder, "bench", "Compare")
    said = drawn(tab, ".finder-answer").inner_text()
    assert said.endswith("A scores 50.0% on 36 questions, and B 18.8% on 36 questions.")
    tab.select_option("[name=b]", label="b (multiple choice, zero-shot)")
    said = drawn(tab, ".finder-answer").inner_text()
    assert said.endswith("B 100.0% on 28 questions. Only the questions that both have scored are compared.")


def test_a_boards_own_pair_stays_on_another_dataset(tab, folder):
    visit(tab, folder, "bench", "Compare")
    tab.locator("[data-choice=format]").get_by_text("Multiple choice").click()
    before = drawn(tab, ".finder option:checked").all_inner_texts()
    tab.locator("[data-choice=dataset]").get_by_text("small").click()
    tab.wait_for_url("**/compare-small*")
    assert drawn(tab, ".finder option:checked").all_inner_texts() == before


def test_compare_opens_on_runs_that_share_a_question(tab, folder):
    visit(tab, folder, "apart", "Compare")
    assert "on 1 shared question" in drawn(tab, ".headline").inner_text()


def test_back_returns_to_the_row_that_was_opened(tab, folder):
    visit(tab, folder, "bench", "Compare")
    tab.select_option("[name=show]", "all")
    drawn(tab).get_by_role("button", name="Show more").press("Enter")
    links = tab.locator(".finder-found td:first-child a")
    assert links.nth(8).evaluate("link => link === document.activeElement")
    links.last.click()
    tab.wait_for_url("**/question-*")
    tab.go_back()
    drawn(tab)
    assert links.count() == 36 and 0 < links.last.bounding_box()["y"] < 1000


def test_search_takes_phrases_and_signs_as_a_keyboard_types_them(tab, folder):
    visit(tab, folder, "texts", "Questions")
    expected = {
        "patient's long-term": ["curly"],
        "CAFÉ": ["split"],
        "red fox": ["phrase", "words"],
        '"red fox"': ["phrase"],
        "“fox red” is": ["words"],
        '"': [],
        "needle": ["emoji"],
    }
    for words, ids in expected.items():
        tab.get_by_label("Search").fill(words)
        assert drawn(tab, "td.wide .under").all_inner_texts() == [f"main / {each}" for each in ids]
    assert tab.locator("td.wide a").evaluate("link => link.textContent.isWellFormed()")


def test_a_name_that_turns_the_writing_round_leaves_the_rest_of_its_line(tab, folder):
    visit(tab, folder, "turned", "Questions")
    edges = drawn(tab, "td.wide .under > *").evaluate_all("parts => parts.map(part => part.offsetLeft)")
    assert len(edges) == 3 and edges == sorted(edges)


@pytest.mark.slow
def test_a_figure_of_all_disagreements_never_leads_to_only_some(folder):
    site = Site(folder)
    page = site.click(pages(folder, "bench", "leaderboard")[0], "Judges")
    assert not page.root.first("a", "tile")
    agreement = {row[0].text: row[1].first("a") for row in page.rows("by_model")}
    assert agreement["a"] is None  # each grader accepts some that the other rejects
    assert len(list(site.follow(page, agreement["b"])[1].first("tbody").all("tr"))) == 4


@pytest.mark.slow
def test_a_rare_dataset_leads_to_no_dead_end(folder):
    site = Site(folder)
    compare = site.click(pages(folder, "rare", "leaderboard")[0], "Compare")
    board = site.click(compare, "Count every dataset.").root
    assert board.first("h1").text == "Leaderboard" and "It leaves out" not in board.text
    (model,) = pages(folder, "rare", "model-c")
    assert "in the datasets of the overall score" in model.root.first("p", "headline").text
    assert not model.root.first("a", "tile")


def test_json_in_an_attribute_is_short_and_stays_text():
    written = json.dumps({"name": "it's <b> & \"so\"' onclick='x"})
    page = html(tag("div", data_figure=written))
    assert File("", page).root.first("div").attributes == {"data-figure": written}
    assert "&#34;" not in page
