"""The manual's examples work as written, and its links are live."""

import re
import shlex
from itertools import pairwise

import made
import pytest
from markdown_it import MarkdownIt

import leaderboard
from leaderboard.auditing.report import CHECKS
from leaderboard.formats import registry
from leaderboard.paths import APP_DIR


def example(name):
    for code in re.findall(
        r"```python\n(.*?)```", (APP_DIR / "docs" / "architecture.md").read_text("utf-8"), re.S
    ):
        if f"\n{name} = " in code:
            exec(code, defined := {})
            return defined[name]
    raise AssertionError(f"no example defines {name}")


def test_the_example_reader(tmp_path):
    (path := tmp_path / "mine.answers").write_text(
        "Capital of Peru? || Lima || Lima\nOf Chad? || N'Djamena || Accra\n"
    )
    registry.READERS.insert(0, example("READER"))
    try:
        leaderboard.import_results(path)
    finally:
        del registry.READERS[0]
    assert leaderboard.rank()[["model", "accuracy"]].to_numpy().tolist() == [["mine", 50]]


def test_the_example_check(db, monkeypatch):
    monkeypatch.setitem(CHECKS, "short", example("CHECK"))
    made.store(db, made.run("m", [1], question="Why?"))
    assert "short" in set(leaderboard.audit().check)


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (APP_DIR / "docs" / "tutorial.md").read_text("utf-8")
    [table] = re.findall(r"```csv\n(.*?)```", tutorial, re.S)
    (tmp_path / "quiz.csv").write_text(table, encoding="utf-8")
    session = "".join(re.findall(r"```console\n(.*?)```", tutorial, re.S))
    for step in session.split("$ leaderboard ")[1:]:
        command, *shown = step.splitlines()
        done = cli(*shlex.split(command))
        assert done.status == 0, done.err
        parts = [squeezed(part) for part in "\n".join(shown).split("...")]
        assert re.match(".*".join(map(re.escape, parts)), squeezed(done.out)), done.out
    assert "wren" in (tmp_path / "site" / "index.html").read_text("utf-8")
    assert leaderboard.sql("FROM results").empty


def squeezed(text):
    """On one line, since a table's padding is not worth a failure."""
    return " ".join(text.split())


def anchors_and_links(path):
    """A page's headings as GitHub names them, and the targets of its links and images."""
    tokens = MarkdownIt().enable("table").parse(path.read_text("utf-8"))
    headings = [text.content for tag, text in pairwise(tokens) if tag.type == "heading_open"]
    anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    inline = [child for token in tokens for child in token.children or ()]
    return anchors, [target for each in inline if (target := each.attrs.get("href") or each.attrs.get("src"))]


def test_every_relative_link_and_anchor_is_live():
    pages = {path: anchors_and_links(path) for path in [*APP_DIR.glob("*.md"), *APP_DIR.glob("docs/*.md")]}
    dead, reached = [], set()
    for path, (_, links) in pages.items():
        for link in links:
            if not link.startswith("https://"):
                file, _, anchor = link.partition("#")
                reached.add(target := (path.parent / file).resolve() if file else path)
                if not target.exists() or (anchor and anchor not in pages[target][0]):
                    dead.append(f"{path.name}: {link}")
    assert dead == []
    assert reached >= pages.keys()
