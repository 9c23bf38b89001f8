"""What is withheld stays so where it is a name, or is cut short or highlighted; and so does what a filter hides."""

from dataclasses import replace

import pytest
from made import run, store
from sites import Site

import leaderboard
from leaderboard.auditing.excerpts import WIDTH, excerpt
from leaderboard.names import shortened, without_folders
from leaderboard.present.markup import html, literal
from leaderboard.present.page import Page
from leaderboard.present.withholding import Secrets
from leaderboard.records import Claim, Verdict
from leaderboard.text import preview
from leaderboard.text.differences import abridged

KEY, OWN_KEY, PATH = "sk-" + "a1B2" * 10, "c3D4" * 8, "/srv/wendy/runs/final.jsonl"


@pytest.fixture
def secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", OWN_KEY)
    return Secrets(tmp_path / "results.duckdb", names=[PATH])


def publish(tmp_path, **arguments):
    leaderboard.publish(tmp_path / "site", **arguments)
    return Site(tmp_path / "site")


@pytest.mark.parametrize("private", [KEY, OWN_KEY, PATH])
def test_neither_a_cut_nor_a_highlight_gives_it_away(secrets, private):
    text = f"See {private} now."
    shown = [preview(text, width) for width in range(2, len(text))]
    shown += [html(literal(text, [(0, end)])) for end in range(len(text))]
    shown += [abridged(text, [], [(at, at + 12)])[0] for at in range(len(text))]
    shown += [
        excerpt("", text + " x" * WIDTH, around=WIDTH // 3 + start).text[:60] for start in range(len(text))
    ]
    shown += shortened([f"a-rather-long-name-of-a-proxy-with-many-parts?key={private}"]).values()
    shown += [f"model=key%3D{KEY}"]
    telling = private[3:11]
    assert [each for each in map(secrets.html, shown) if telling in each] == []


def test_what_is_not_private_stays_as_it_is(secrets):
    for text in (
        "sk-learn's classifi…",
        "judge:xai-grok-4-fast-reasonin…",
        "/srv/other/x…",
        "<mark>s</mark>k",
    ):
        assert secrets.html(text) == text
    assert secrets.html(f"<mark>A</mark> {OWN_KEY} {PATH}") == "<mark>A</mark> [key withheld] …/final.jsonl"


def test_paths_keep_as_many_folders_as_tell_them_apart():
    names = ["/a/b/x", "/a/c/x", "/a/c/y", "/d/c/y"]
    assert list(without_folders(names).values()) == ["…/b/x", "…/c/x", "…/a/c/y", "…/d/c/y"]


def test_a_visitor_is_offered_no_tag_that_holds_a_path_or_a_key(db, secrets, monkeypatch):
    responses = run("m", [1, 0] * 3)
    for at, each in enumerate(responses):
        each.tags = {"file": f"see /srv/wendy/{at % 2}/a", "key": f"{KEY}{at % 2}", "kind": str(at % 2)}
    store(db, responses)
    assert set(Page("model", db, {}).tags("bench")) == {"file", "key", "kind"}
    monkeypatch.setattr(Page, "secrets", secrets)
    assert set(Page("model", db, {}).tags("bench")) == {"kind"}


@pytest.mark.slow
def test_whatever_is_named_by_a_path_loses_its_folders_and_can_still_be_found(db, tmp_path, tab):
    def named(model, marks, folder):
        names = {name: f"/srv/wendy/{name}/a_b" for name in ("method", "label", "benchmark")}
        for at, each in enumerate(run(model, marks, dataset=f"/srv/wendy/{folder}/test.jsonl", **names)):
            yield replace(
                each,
                question_id=f"/srv/wendy/{'long/' * 14}{at}.png",
                question=f"Is {folder} {at} about {'the ' * 5 * at}{KEY}?",
                variant="/srv/wendy/forms/a.j2",
                tags={"/srv/wendy/tags/name": str(at % 2)},
                verdicts=[*each.verdicts, Verdict("judge:/srv/wendy/judges/j", True)],
            )

    marks = {
        "/srv/wendy/m/red": [1, 1, 1, 0, 1, 1],
        f"proxy-with-a-long-name?key={KEY}": [1, 0, 0, 0, 1, None],
    }
    store(db, *(named(model, marks[model], folder) for model in marks for folder in ("one", "two")))
    site = publish(tmp_path)
    assert site.holding("wendy") == site.holding("a1B2a1B2") == site.dead_links() == []
    assert "wendy" not in leaderboard.compare(*marks, markdown=True).markdown[0]
    tab.goto((site.folder / "index.html").as_uri())
    tab.get_by_role("link", name="Compare", exact=True).click()
    found = tab.locator(".finder-found")
    found.get_by_text("They differ on 4 questions").wait_for()
    tab.get_by_label("Search").fill("two")
    found.get_by_text("…/two/test.jsonl / …/1.png").wait_for()
    tab.get_by_label("Search").fill("a1B2")
    found.get_by_text("0 questions match").wait_for()


@pytest.mark.slow
@pytest.mark.parametrize("no_text", [False, True])
def test_other_graders_and_what_only_other_runs_have_are_in_no_file(db, tmp_path, no_text):
    marks = [1] * 30 + [0] * 30
    shown = run("a", marks, label="new") + run("b", [1, 0] * 30, label="new")
    for each in shown:
        other = Verdict("judge:CANARYjudge", True, reason="CANARYreason", judge_model="a")
        each.verdicts = [Verdict("CANARYprimary", False), replace(each.verdicts[0], grader="second"), other]
    hidden = run("a", marks, label="CANARYlabel", verdicts=[Verdict("second", True)])
    for mark, each in zip(marks, hidden, strict=True):
        each.tags = {"CANARYtag": str(mark)}
    claims = [Claim("bench", "a", 90, **own) for own in ({}, {"metric": "CANARYprimary"})]
    store(db, shown, hidden, [*claims, Claim("bench", "a", 12.34, label="CANARYlabel")])
    site = publish(tmp_path, grader="second", label="new", no_text=no_text)
    assert site.holding("canary") == site.holding("12.34") == site.holding("own answers") == []
    assert site.pages("claims") and site.dead_links() == []
