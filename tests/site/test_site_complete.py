"""A site has Claims, Judges and breakdowns by tag, no link to an empty page, and nothing for its reader to do."""

import re
from dataclasses import replace

import pytest
from log_files import LOGS
from made import run, store
from sites import Site

import leaderboard
from leaderboard.actions import reviews
from leaderboard.actions.judges.queue import draw_sample, queue
from leaderboard.present.phrases import number
from leaderboard.records import Alias, Claim, Verdict
from leaderboard.store.database import Database
from leaderboard.view import View

pytestmark = pytest.mark.slow  # each builds a site

TELLING = re.compile(
    r"leaderboard [a-z]+\b|(?<![\w-])--[a-z]|\ufdd0|\b(?:import|upload|fetch|dashboard|the forms?|under Filters)\b",
    re.IGNORECASE,
)
MARKS = {"wren": [1, 1, 1, 0, 1, 0, 1, 1], "lark": [1, 0, 0, 0, 1, 0, 1, 0], "hidden": [0, 1] * 4}


def judged(model, format="open", method="zero-shot", dataset="main", **fields):
    """A second grader accepts the even questions, and only those."""
    responses = run(model, MARKS[model], format, method, dataset, **fields)
    for place, each in enumerate(responses):
        each.tags = {"kind": ("plain", "tricky")[place > 4]} | (
            {"only": str(place % 2)} if model == "hidden" else {}
        )
        each.response = f"{model} says {place} of {dataset} in {format}"
        each.verdicts.append(Verdict("second", place % 2 == 0))
    return responses


def fill(db):
    """Not every method has every dataset or format."""
    runs = [judged(model, format) for model in MARKS for format in ("open", "mcq")]
    runs += [judged("wren", dataset="aside"), judged("lark", method="cot", dataset="aside")]
    runs += [judged("lark", dataset="aside"), judged("lark", "mcq", "cot", "choices")]
    claims = [Claim("bench", model, 70, "main", "open", "zero-shot", source="A paper") for model in MARKS]
    claims += [
        Claim("bench", "wren", 44.4, "aside"),
        Claim("bench", "wren", 55.5),
        Claim("bench", "unrun", 99),
    ]
    claims += [replace(claims[0], model="codename", format="mcq", url="https://example.org/?token=1")]
    store(db, *runs, [Alias("codename", "wren"), *claims])


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("complete")
    fill(db := Database(folder / "results.duckdb"))
    leaderboard.import_results(LOGS / "lm-eval", db=db.path)
    leaderboard.import_results(LOGS / "inspect", db=db.path)
    sites = {}

    def site(**options):
        if (key := repr(options)) not in sites:
            leaderboard.publish(folder / str(len(sites)), db=db.path, **options)
            sites[key] = Site(folder / str(len(sites)))
        return sites[key]

    site.db = db.path
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        yield site


def tab(site, title):
    return site.click(site.pages("leaderboard")[0], title)


def choices(page):
    return [link.text for pills in page.root.all("div", "choices") for link in pills.all("a", "active")]


SITES = [{"all": True}, {"benchmark": "bench", "no_text": True}, {"benchmark": "bench", "grader": "second"}]


@pytest.mark.parametrize("options", SITES, ids=str)
def test_no_link_leads_to_an_empty_page(published, options):
    site = published(**options)
    pages = [
        page for kind in ("leaderboard", "gap", "robustness", "judges", "claims") for page in site.pages(kind)
    ]
    assert len(pages) > 10 and site.dead_links() == []
    assert [page.path for page in pages if not page.root.first("td")] == []


@pytest.mark.parametrize("options", SITES, ids=str)
def test_no_sentence_tells_the_reader_what_to_run(published, options):
    site = published(**options)
    said = {node.text for page in site.pages() for node in page.root.all() if node.tag in ("p", "li")}
    said |= {
        node.text for page in site.pages() for css in ("note", "notice") for node in page.root.all("div", css)
    }
    assert [each for each in said if TELLING.search(each)] == []


def test_a_choice_keeps_as_many_of_the_others_as_it_can(published):
    site = published(benchmark="bench", no_text=True)
    board = site.click(site.click(site["index.html"], "Leaderboard"), "zero-shot")
    assert choices(aside := site.click(board, "aside")) == ["aside", "zero-shot", "Open"]
    assert choices(site.click(aside, "cot")) == ["aside", "cot", "Open"]
    assert choices(site.click(aside, "Multiple choice")) == ["All datasets", "zero-shot", "Multiple choice"]
    assert choices(site.click(board, "choices")) == ["choices", "All methods", "Multiple choice"]
    gap = site.click(board, "Format gap")
    assert len(gap.rows("gap")) == 3 and "cot" not in gap.root.text  # whose runs share no question


def test_judges_agree_as_the_command_says_and_a_count_leads_to_its_replies(published):
    site = published(benchmark="bench")
    page = tab(site, "Judges")
    (total,) = leaderboard.judges(db=published.db, benchmark="bench", format="open").itertuples()
    assert (
        f"on {number(total.agreement)}% of {total.responses} responses"
        in page.root.first("p", "headline").text
    )
    counts = [
        (row[0].text, link) for row in page.rows("by_model") for cell in row[4:6] for link in cell.all("a")
    ]
    assert len(counts) == 4
    for model, link in counts:
        listing, section = site.follow(page, link)
        rows = list(section.first("tbody").all("tr"))
        assert len(rows) == int(link.text)
        for row in rows:
            reply = list(row.all("td"))[1].first("a")
            assert reply.text.startswith(model) and reply.text in site.follow(listing, reply)[1].text


def test_claims_are_the_commands(published):
    page = tab(published(benchmark="bench", grader="second"), "Claims")
    found = leaderboard.claims(db=published.db, benchmark="bench", grader="second").dropna(
        subset="reproduced"
    )
    assert sorted((row[1].text, row[2].text) for row in page.rows("claims")) == sorted(
        (f"{row.reported:.2f}", f"{row.reproduced:.2f}") for row in found.itertuples()
    )


def test_the_new_pages_have_nothing_that_a_filter_leaves_out(published):
    site = published(benchmark="bench", model=["wren", "lark"], dataset="main", format="open")
    page = tab(site, "Claims")
    assert [(row[0].first("strong").text, row[1].text) for row in page.rows("claims")] == [
        ("wren", "70.00"),
        ("lark", "70.00"),
    ]
    assert not page.rows("unreproduced") and not tab(site, "Judges").rows("gaps")
    assert [
        word for word in ("hidden s", ">hidden", "aside", "mcq", "unrun", "By only") if site.holding(word)
    ] == []
    whole = published(all=True)
    assert [word for word in ("codename", "unrun", "token=1", "made up") if whole.holding(word)] == []


def test_a_review_sample_is_unsigned_and_only_on_a_site_of_the_whole_benchmark(db, tmp_path):
    store(db, run("wren", [1, 0] * 3), run("hidden", [1, 0] * 3))
    sample = draw_sample(db, View(models=["wren", "hidden"]), seed=1, size=12)
    for response_id in queue(db, "bench", sample.name).order:
        reviews.decide(db, response_id, 1, "Annabel", sample.name)
    leaderboard.publish(tmp_path / "whole")
    site = Site(tmp_path / "whole")
    page = site.click(site.click(tab(site, "Judges"), "Blind review"), sample.name)
    assert "is wrong on 50.0% of the 12 responses reviewed" in page.root.text
    assert site.holding("Annabel") == site.dead_links() == [] and not TELLING.search(page.root.text)
    leaderboard.publish(tmp_path / "part", model="wren")
    site = Site(tmp_path / "part")
    assert site.pages("judges") and site.pages("judges-review") == site.holding("+ hidden") == []


def test_a_tab_is_only_there_with_something_to_show(db, tmp_path):
    store(db, run("a", [1, 0], dataset="one"), run("a", [1, 0], "mcq", dataset="two", question=None))
    assert leaderboard.publish(tmp_path / "site").runs.tolist() == [len(leaderboard.rank())] == [1]
    site = Site(tmp_path / "site")
    tabs = {link.text for link in site.pages("leaderboard")[0].root.first("nav").all("a")}
    assert (
        tabs.isdisjoint({"Format gap", "Judges", "Claims"})
        and "1 model in 1 run" in site["index.html"].root.text
    )


def test_a_board_and_a_model_are_broken_down_by_each_tag(published):
    site = published(benchmark="bench", grader="second")
    board = site.click(site.click(site["index.html"], "Leaderboard"), "main")
    assert "By kind" in board.root.text
    shown = {
        row[0].first("a").text: [cell.first("a").text for cell in row[2:]] for row in board.rows("slices-1")
    }
    assert shown == {model: ["60.0", "33.3"] for model in MARKS}
    listing, section = site.follow(board, board.rows("slices-1")[0][3].first("a"))
    assert "33.3" in section.text and "kind=tricky" in listing.root.text
    model = site.click(board, "wren")
    assert [(row[0].text, row[1].text) for row in model.rows("slices-1")] == [
        ("tricky", "33.3"),
        ("plain", "60.0"),
    ]


def test_a_tag_with_many_values_is_only_on_a_models_page(db, tmp_path, monkeypatch):
    monkeypatch.setattr("leaderboard.present.slices._SITE_COLUMNS", 1)
    store(db, judged("wren"), judged("lark"))
    leaderboard.publish(tmp_path / "site")
    site = Site(tmp_path / "site")
    (board,) = site.pages("leaderboard")
    assert not board.rows("slices-1") and "no room for the values of kind (2)" in board.root.text
    assert len(site.click(board, "wren").rows("slices-1")) == 2


def test_a_right_to_left_override_is_closed_wherever_a_name_is_shown(db, tmp_path):
    store(
        db,
        judged("wren"),
        [replace(each, run=each.run._replace(model="\u202elark")) for each in judged("lark")],
    )
    leaderboard.publish(tmp_path / "site")
    pages = {
        path: text for path, text in Site(tmp_path / "site").contents().items() if path.endswith(".html")
    }
    assert any("<option" in text and "\u202e" in text for text in pages.values())
    left_open = re.compile(".{40}(?:\u202e(?!\u202c|</bdi>)|<option[^>]*><bdi>)")
    assert [found for text in pages.values() for found in left_open.findall(text)] == []
