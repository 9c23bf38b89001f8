"""The dashboard in Chromium, against a real server."""

import subprocess
import sys
from dataclasses import replace

from browsing import ready, serving
from made import run, store

from leaderboard.present.urls import PAGES
from leaderboard.records import Verdict

REPLY = (
    "  Pens cost $3 and pads $5, so <total>8</total> for 2*2*2 items.\n"
    " \n\t![x](/x.png) <img src=/y.png> &amp; \\(a\\) "
)
NAME = "<b>m</b> $x$ ![n](/n.png) <a href='/z'>z</a>"


def test_first_launch_to_a_judges_verdict_in_two_clicks(db, tab):
    with serving(db.path) as address:
        ready(tab, address)
        assert tab.locator("[data-table=board] tbody tr").count() >= 6
        tab.locator("[data-table=board] td.lead a").first.click()
        tab.locator("[data-table=questions] a", has_text="✓ Correct").first.click()
        tab.get_by_text("The judge's raw reply").wait_for()
        assert "✓ Correct" in tab.locator(".headline").inner_text()
        assert tab.get_by_text("The judge's prompt").is_visible()
        assert "Not recorded" not in tab.locator(".halves").inner_text()

        tab.go_back()
        tab.locator("[data-table=questions]").wait_for()
        for name, entry in PAGES.items():
            tab.goto(f"{address}/{name}")
            ready(tab)
            assert tab.locator("h1").inner_text() == entry.title
            assert tab.locator(".headline").count() and tab.locator("[data-table]").count(), name
    assert [url for url in tab.requests if not url.startswith((address, "data:", "blob:"))] == []


def test_from_gpt4s_score_to_a_verdict_whose_link_survives_a_restart(craft_md, tab):
    with serving(craft_md.path) as address:
        ready(tab, address)
        tab.locator("tr", has_text="gpt4_1106").locator("td.lead a").click()
        tab.locator("[data-table=questions] a", has_text="✗ Wrong").first.click()
        tab.get_by_text("judged by GPT-4").wait_for()
        link, seen = tab.url.removeprefix(address), tab.locator(".headline, .halves").all_inner_texts()
    assert "✗ Wrong" in seen[0] and "gpt4_1106" in seen[0]
    with serving(craft_md.path) as address:
        ready(tab, address + link)
        assert tab.locator(".headline, .halves").all_inner_texts() == seen


def test_markup_is_shown_character_for_character(db, tab):
    fields = {"dataset": NAME, "benchmark": NAME, "question": REPLY, "response": REPLY, "prompt": REPLY}
    verdicts = [Verdict(NAME, True, reason=REPLY, span=(5, 30))]
    responses = [
        replace(response, question_id=NAME + response.question_id)
        for format in ("mcq", "open")
        for model in (NAME, "plain")
        for response in run(model, [1, 1], format, NAME, verdicts=verdicts, **fields)
    ]
    store(db, responses)
    with serving(db.path) as address:
        for name in PAGES:
            ready(tab, f"{address}/{name}")
            assert not tab.locator(".katex, [data-testid=stMain] img, a[href='/z']").count(), name
        ready(tab, address)
        assert NAME in tab.locator(".ytick").all_text_contents()  # in the picture that is saved
        tab.locator("td.lead a").first.click()
        tab.locator("[data-table=questions] td a").first.click()
        tab.locator(".halves").wait_for()
        assert tab.locator(".halves .literal").all_text_contents() == [REPLY, REPLY]
        assert tab.locator(".prose.question").text_content() == REPLY
    assert [
        url for url in tab.requests if url.partition("?")[0].endswith(".png") and "favicon" not in url
    ] == []


def test_the_defaults_in_the_address_are_no_step_for_the_back_button(db, tab):
    store(db, run("m", [1, 1]))
    with serving(db.path) as address:
        ready(tab, f"{address}/data")
        ready(tab, address)
        tab.wait_for_url("**/*method=zero-shot*")
        tab.go_back()
        tab.wait_for_url("**/data", timeout=60_000)


def test_overrule_a_verdict_and_send_the_link(db, tab):
    store(db, run("m", [1, 1]))
    with serving(db.path) as address:
        ready(tab, address)
        for link in ("td.lead a", "[data-table=questions] td a"):
            ready(tab, tab.locator(link).first.evaluate("link => link.href"))
        tab.get_by_label("Your name").fill("Ada")
        tab.keyboard.press("Enter")
        # The note holds the letters of the keys, which decide nothing until its box is left.
        tab.get_by_label("Note", exact=True).press_sequentially("It names another item.")
        tab.keyboard.press("Tab")
        tab.keyboard.press("n")
        tab.locator(".headline", has_text="✗ Wrong").wait_for()
        colleague = tab.context.new_page()
        ready(colleague, tab.url)
        assert "It names another item." in colleague.locator(".halves").inner_text()
        colleague.get_by_role("link", name="Leaderboard").click()
        colleague.locator("td.lead", has_text="50.0").wait_for()


def test_ten_sessions_read_while_an_import_and_a_review_write(db, tab, tmp_path):
    size, models = 4000, 4
    store(db, run("first", [1] * 4, benchmark="bench"))
    rows = "".join(
        f"bench,main,{{model}},zero-shot,q{n},What is item {n} of main?,right,1\n" for n in range(size)
    )
    for model in range(models):
        header = "benchmark,dataset,model,method,question_id,question,response,correct\n"
        (tmp_path / f"{model}.csv").write_text(header + rows.format(model=f"new-{model}"))
    importer = "import leaderboard, sys\nfor path in sys.argv[1:]: leaderboard.import_results(path)"
    reviewer = (
        "from leaderboard.actions import Database, reviews\n"
        "for turn in range(12): reviews.override(Database(), turn % 4, False, 'Ada', f'note {turn}')"
    )
    sizes = set()
    with serving(db.path) as address:
        tabs = [tab, *(tab.context.new_page() for _ in range(9))]
        for each in tabs:
            ready(each, f"{address}/data")
        files = sorted(tmp_path.glob("*.csv"))
        writers = [
            subprocess.Popen([sys.executable, "-c", script, *files]) for script in (importer, reviewer)
        ]
        writing = True
        while writing:
            writing = any(writer.poll() is None for writer in writers)
            for each in tabs:
                each.locator("nav a.active").click()
            for each in tabs:
                ready(each)
                assert not each.locator(".notice.bad").count()
                sizes |= set(each.locator("[data-table=runs] td.number").all_inner_texts())
        tab.locator("nav a.active").click()
        tab.get_by_text(f"{size * models + 4:,} responses").wait_for()
    assert [writer.returncode for writer in writers] == [0, 0]
    assert sizes == {"4", f"{size:,}"}
    assert db.rows("SELECT count(DISTINCT reason) FROM verdicts WHERE grader = 'review'") == [(12,)]


# Holds back the message in which a page writes its defaults into the address, and all that follow it.
HOLD_THE_ADDRESS = """
    const listen = WebSocket.prototype.addEventListener, held = (window.held = []);
    WebSocket.prototype.addEventListener = function (name, handle, ...rest) {
        listen.call(this, name, name !== "message" ? handle : (event) => {
            const text = new TextDecoder().decode(event.data);
            const holds = !window.released && (held.length || (text.length < 400 && text.includes("method=")));
            holds ? held.push(() => handle(event)) : handle(event);
        }, ...rest);
    };
"""


def test_a_click_outlasts_the_address_that_the_page_before_it_was_about_to_write(db, tab):
    store(db, run("a", [1, 0]), run("b", [1, 1]))
    tab.add_init_script(HOLD_THE_ADDRESS)
    with serving(db.path) as address:
        tab.goto(f"{address}/robustness")
        tab.wait_for_function("window.held.length > 0 && window.marksheetLinks")
        target = "./data?benchmark=bench"
        tab.evaluate(
            """(target) => {
                const link = Object.assign(document.createElement("a"), {href: target});
                link.dataset.page = "link";
                document.body.appendChild(link).click();
                window.released = true;
                window.held.forEach((deliver) => deliver());
            }""",
            target,
        )
        tab.get_by_text("Rename a model").wait_for()
        assert tab.url == f"{address}/data?benchmark=bench"
