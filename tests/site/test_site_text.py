"""Users' text stays text, in a site's pages and in its files' names; and the site works in a browser."""

import re
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from made import rated, run, store
from sites import Site

import leaderboard
from leaderboard.present.markup import html
from leaderboard.present.phrases import number

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "site"
HOSTILE = "</script><img src=//example.invalid/x onerror=alert(1)> {{x}} $a$ =1+1 #?%2e"
NAMES = [HOSTILE, "../../up", "CON", "con", "模型", "模式", "a" * 300]


@pytest.mark.slow
def test_any_name_gives_a_plain_file_name_and_shows_as_text(db, tmp_path):
    text = f"{HOSTILE}\r\n  two spaces\tand a tab"
    for benchmark in NAMES[:2]:
        made = (
            run(name, [1, 0], "open", HOSTILE, name, benchmark, response=text, prompt=text) for name in NAMES
        )
        store(db, *([replace(each, question_id=each.dataset + each.question_id) for each in r] for r in made))
    leaderboard.publish(tmp_path / "site", all=True)
    site = Site(tmp_path / "site")
    assert all(re.fullmatch(r"([a-z0-9-]{1,60}/)?[a-z0-9._-]{1,100}", path) for path in site.paths)
    assert sorted(path.name for path in tmp_path.iterdir() if "duckdb" not in path.name) == [
        "site",
        "user-cache",
    ]
    assert len(site.pages("question-")) == 2 * 2 * len(NAMES) and site.dead_links() == []
    assert not [page.path for page in site.pages() if page.root.first("img")]
    assert {node.text for page in site.pages("question-") for node in page.root.all("div", "literal")} == {
        text
    }


@pytest.mark.slow
def test_a_right_to_left_override_stays_within_its_name(db, tab, tmp_path):
    leaderboard.import_results(CASES / "odd-names.csv")
    [name] = [each for each in leaderboard.rank().model if "\u202e" in each]
    leaderboard.publish(tmp_path / "site", model=name)
    tab.goto((tmp_path / "site" / "index.html").as_uri())
    headline = tab.locator(".headline")
    assert name in headline.text_content()
    lefts = headline.evaluate("""headline => {
        const texts = document.createTreeWalker(headline, NodeFilter.SHOW_TEXT), range = new Range();
        while (texts.nextNode() && !texts.currentNode.data.includes("score"));
        const start = texts.currentNode.data.indexOf("score");
        return [0, 1, 2, 3, 4].map(at => {
            range.setStart(texts.currentNode, start + at);
            range.setEnd(texts.currentNode, start + at + 1);
            return range.getBoundingClientRect().left;
        });
    }""")
    assert lefts == sorted(set(lefts))


def test_only_a_control_of_direction_that_is_left_open_is_isolated():
    assert html("a\u202eb <") == "a<bdi>\u202e</bdi>b &lt;"
    assert html("\u202e\u202eb\u202c") == "<bdi>\u202e</bdi>\u202eb\u202c"
    assert html(closed := "\u2067שלום\u2069 and \u202bمرحبا\u202c") == closed


@pytest.mark.parametrize("missing", ["gone.html", "bench-0123456789/gone.html"])
def test_the_page_for_a_missing_address_leads_to_the_front(tab, missing):
    top = "http://localhost/some/site"  # no request leaves the browser
    tab.route(
        "**/*",
        lambda route: route.fulfill(status=404, path=Path(leaderboard.__file__).parent / "site/404.html"),
    )
    tab.goto(f"{top}/{missing}")
    assert tab.get_by_role("link").evaluate("link => link.href") == f"{top}/index.html"
    assert tab.requests == [f"{top}/{missing}"]


def test_ratings_are_on_their_own_scale(db, tmp_path):
    store(db, rated("a", [8, 9, 7, 10]), rated("b", [2, 3, 5, 1]), run("every call failed", [None] * 4))
    leaderboard.publish(tmp_path / "site")
    site = Site(tmp_path / "site")
    index = site["index.html"]
    assert [cells[2].first("a").text for cells in index.rows("board")] == ["8.50", "2.75"]
    assert "8 of 10" in site.click(index, "8.50").root.first("tbody").first("tr").text


@pytest.fixture
def small(db, tmp_path):
    long = "Answer in a few words. " * 20
    marks = {"a": [1, 1, 0, 1], "b": [0, 1, 0, 0], HOSTILE: [1, 1, 0, 0]}
    made = (
        run(m, marks[m], f, prompt=long, usage={"cost": len(m) * sum(marks[m])})
        for m in marks
        for f in ("mcq", "open")
    )
    store(db, *made)
    leaderboard.publish(folder := tmp_path / "host" / "some where" / "deep")
    return folder


@pytest.mark.parametrize("served", [False, True], ids=["from disk", "under a path"])
def test_it_works_in_a_browser_and_asks_no_other_host(small, tab, served, request):
    top = small.as_uri()
    if served:
        server = ThreadingHTTPServer(
            ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=small.parents[1])
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        request.addfinalizer(server.shutdown)
        top = f"http://127.0.0.1:{server.server_port}/some%20where/deep"
    errors = []
    tab.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.goto(f"{top}/index.html")
    tab.get_by_role("link", name="Cost").click()
    tab.wait_for_selector(".js-plotly-plot .point")
    tab.get_by_role("link", name="Ranking").click()
    scores = tab.locator("[data-table=board] td.lead > a")
    for expected in (["75.0", "50.0", "25.0"], ["25.0", "50.0", "75.0"]):
        tab.get_by_role("button", name="Open (%)").click()
        assert scores.all_inner_texts() == expected
    with tab.expect_download() as saved:
        tab.get_by_role("button", name="PNG").click()
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")
    scores.first.click()
    tab.get_by_role("link", name="Wrong").first.click()
    shown = tab.locator("article:target").inner_text()
    assert "Wrong by source" in shown and "Answer in a few words." in shown
    assert errors == [] and all(url.startswith((top, "blob:")) for url in tab.requests)


def test_the_numbers_and_the_evidence_are_there_without_javascript(small, browser):
    with browser.new_context(java_script_enabled=False, viewport={"width": 390, "height": 800}) as context:
        (tab := context.new_page()).goto((small / "index.html").as_uri())
        tab.locator("td.lead").get_by_role("link", name="25.0").click()
        tab.get_by_role("link", name="Wrong").first.click()
        verdict = tab.locator("article:target .verdict")
        assert verdict.is_visible() and "Wrong by source" in verdict.inner_text()


def test_no_page_is_wider_than_a_phone(small, tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    kinds = (
        "index",
        "method",
        "leaderboard",
        "gap",
        "robustness",
        "model",
        "audit",
        "questions",
        "question-",
    )
    for page in (Site(small).pages(kind)[0] for kind in kinds):
        tab.goto((small / page.path).as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390, page.path


def test_gpt_4s_open_score_on_craft_md_is_two_clicks_from_a_verdict(craft_md, tab, tmp_path):
    filters = {"db": craft_md.path, "dataset": "Dermatology", "method": "vignette"}
    leaderboard.publish(tmp_path / "site", **filters)
    best = leaderboard.rank(format="open", **filters).iloc[0]
    assert "gpt4" in best.model.replace("-", "").lower()
    tab.goto((tmp_path / "site" / "index.html").as_uri())
    tab.locator("td.lead").get_by_role("link", name=number(best.accuracy)).click()
    tab.get_by_role("link", name="✓ 5 of 5").first.click()
    assert "Correct by source" in tab.locator("article:target").inner_text()
    assert Site(tmp_path / "site").dead_links() == []
