"""A question's page has each text once, and still gives every response whole."""

from dataclasses import replace
from itertools import count

import pytest
from made import run, store
from sites import File, Site

import leaderboard
from leaderboard.present.markup import html, literal, tag
from leaderboard.present.questions import cards
from leaderboard.present.questions.sharing import sharing
from leaderboard.present.urls import Urls
from leaderboard.present.withholding import Secrets
from leaderboard.records import Verdict
from leaderboard.view import View

SYSTEM = "You are a careful doctor. Ask one question at a time, and then give a diagnosis. <b>'\"&"
REASON = "It names another illness than the gold answer does, and gives no second one."
SITE = Urls("questions", View(), {}, {}, medium="site")


def chat(last):
    return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": last}]


def reply(model="a", right=False, format="open", **fields):
    verdicts = fields.pop("verdicts", [Verdict("source", right, reason=REASON)])
    [made] = run(model, [right], format)
    return replace(made, verdicts=verdicts, counted_place=0, **fields)


def resolved(node, ids):
    """Its text, for a reader who follows each link within the page."""
    if isinstance(node, str):
        return node
    if node.tag == "a" and node.attributes["href"].startswith("#"):
        node = ids[node.attributes["href"][1:]]
    return "".join(resolved(each, ids) for each in node.children)


def test_a_shared_text_is_written_once_and_links_give_each_response_whole():
    responses = [reply(prompt=chat(last), response=last) for last in ("It hurts.", "I cough.", "It hurts.")]
    urls = sharing(SITE, count())
    written = html([tag("article", "", cards.in_halves(urls, each)) for each in responses], brief=True)
    page = File("page", written)
    assert [page.root.text.count(each) for each in (SYSTEM, REASON)] == [1, 1]
    alone = [File("page", html(cards.in_halves(SITE, each))).root.text for each in responses]
    assert [resolved(each, page.ids) for each in page.root.all("article")] == alone


@pytest.mark.parametrize("prompt", ["Is ice cold? Yes. Is fire?", "Is fire?"])
def test_a_site_has_a_few_shot_example_once_whether_or_not_the_prompt_holds_it(prompt):
    made = reply(prompt=prompt, examples=[{"question": "Is ice cold?", "answer": "Yes."}])
    assert html(cards.in_halves(SITE, made)).count("Is ice cold?") == 1


def test_a_calls_usage_is_one_line_and_only_a_site_shortens_its_commit():
    usage = {"input_tokens": 21, "output_tokens": 3, "seconds": 0.071, "model_version": "ab12" * 10}
    made = reply(usage=usage | {"finish_reason": "stop"})
    assert ">21 tokens in, 3 out · 0.07 s · version ab12ab1<" in html(cards.in_halves(SITE, made))
    made = reply(usage=usage | {"finish_reason": "length"})
    shown = html(cards.in_halves(replace(SITE, medium="dashboard"), made))
    assert f"version {'ab12' * 10} · finish reason: length" in shown


@pytest.mark.parametrize("value", ["a b", "a>b", 'a"b', "a'b", "a=b", "a\n", "a/", "#r12"])
def test_brief_html_keeps_an_attribute_whole(value):
    page = File("page", html(tag("a", "", "text", title=value), brief=True))
    assert page.root.first("a").attributes == {"title": value}


def test_a_private_folder_is_found_in_a_text_and_in_an_attribute(tmp_path):
    folder = tmp_path / "o'hara & co"
    written = html(tag("p", "", literal(f"{folder}/a"), title=f"{folder}/b"))
    assert "hara" not in Secrets(folder / "results.duckdb").text(written)


def test_a_key_in_what_was_read_is_withheld_before_a_preview_can_cut_it(tmp_path):
    verdict = Verdict("source", True, extracted="sk-" + "a1B2" * 10)
    assert Secrets(tmp_path / "results.duckdb").verdict(verdict).extracted == "[key withheld]"


@pytest.mark.slow
def test_responses_stand_side_by_side_and_a_shared_text_needs_no_script(db, tab, browser, tmp_path):
    call = {"type": "tool_call", "id": "", "name": "look", "arguments": {}}
    transcript = [{"role": "assistant", "parts": [call]}]
    turned = "\u202eturned"
    made = [
        *(
            reply("agent", trial == 2, trial=trial, response=f"trial-{trial}", transcript=transcript)
            for trial in range(3)
        ),
        *(reply("b", trial=trial, response=f"b-{trial}", prompt=chat("It hurts.")) for trial in range(2)),
        reply(turned, True, "mcq", response="c-0", prompt=chat("I cough.")),
    ]
    store(db, made)
    leaderboard.publish(tmp_path / "site")
    [page] = Site(tmp_path / "site").pages("question-")
    address = (tmp_path / "site" / page.path).as_uri()
    failed, _, passed, first, second, other = (each.attributes["id"] for each in page.root.all("article"))

    def is_beside(one, another):
        left, right = (tab.locator(f"#{each}").bounding_box() for each in (one, another))
        return left["x"] + left["width"] <= right["x"] and abs(left["y"] - right["y"]) < 50

    tab.set_viewport_size({"width": 1440, "height": 900})
    tab.goto(f"{address}#{failed}")
    assert is_beside(failed, passed)
    for beside in (first, other):
        tab.goto(f"{address}?with={beside}#{second}")
        assert is_beside(second, beside)
        for each in (second, beside):
            shown = tab.locator(f"#{each}").inner_text()
            assert SYSTEM in shown and REASON in shown
    line = tab.locator("summary", has_text=turned).locator("> *")
    lefts = [each.bounding_box()["x"] for each in line.all()[:4]]
    assert lefts == sorted(lefts)
    tab.set_viewport_size({"width": 390, "height": 800})
    assert not is_beside(second, other) and tab.evaluate("document.documentElement.scrollWidth") <= 390
    tab.goto(f"{address}?with=gone#{second}")
    assert tab.locator("article:target").is_visible()
    with browser.new_context(java_script_enabled=False) as context:
        (plain := context.new_page()).goto(f"{address}#{other}")
        plain.locator("article:target").get_by_role("link", name="Show it").click()
        assert plain.locator(":target").is_visible() and plain.locator(":target").inner_text() == SYSTEM
