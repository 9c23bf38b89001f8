"""Pictures in the database, in exports, on pages and in `run`; and one score for a dataset of two formats."""

import json
import random
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from asking import keep_out_of_store, write_lines
from browsing import ready, serving
from drawings import BLUE, RED, data_url, digest, drawn
from made import built_once, run, store
from reading import write
from scripted_server import ScriptedServer
from sites import Site

import leaderboard
from leaderboard.dashboard.uploading import _import
from leaderboard.errors import LeaderboardError
from leaderboard.formats.files import limits
from leaderboard.records import Response
from leaderboard.store.database import Database
from leaderboard.store.pictures import find_picture

GREEN = drawn("green") + random.Random(0).randbytes(40_000)  # it is stored in several pieces
REMOTE = "https://ann:hush@example.invalid/far.png?signature=hush"
NOT_STORED = "[image: https://example.invalid/far.png] was not stored."
TEXT = "What does the diagram below show?"
# One text and one answer for all: only their pictures tell these apart.
QUESTIONS = [
    {"id": "1", "image": "red.png", "choices": ["a square", "a circle"]},
    {"id": "2", "image": "blue.png"},
    {"id": "3", "image": REMOTE},
]


def questions_in(folder):
    write(folder / "red.png", RED)
    write(folder / "blue.png", BLUE)
    return write_lines(
        folder / "shapes.jsonl", [{"question": TEXT, "gold": "a square"} | q for q in QUESTIONS]
    )


@built_once
def shapes(db):
    """Two models on the three questions. Lark has the first wrong, and shows a picture in a further reply."""
    folder = db.path.parent / "shapes"
    replies = [
        {"model": model, "id": q["id"], "response": "a square"}
        for model in ("wren", "lark")
        for q in QUESTIONS
    ]
    replies[3]["response"] = "a circle"
    replies[4]["response"] = [
        {"type": "text", "text": "a square"},
        {"type": "image", "image": data_url(GREEN)},
    ]
    questions = questions_in(folder)
    write_lines(folder / "replies.jsonl", replies)
    leaderboard.import_results(folder, questions=questions, db=db.path)
    shutil.rmtree(folder)


def stored(db):
    return sorted(
        find_picture(db, each).content for (each,) in db.rows("SELECT DISTINCT digest FROM picture_pieces")
    )


@pytest.mark.parametrize("name", ["all.csv", "all.parquet"])
def test_each_picture_is_stored_once_and_exported_once(db, tmp_path, name):
    shapes(db)
    leaderboard.export(export := tmp_path / name)
    if export.suffix == ".csv":
        assert export.read_text().count(data_url(RED)) == 1
        assert leaderboard.import_results(export).unchanged.sum() == 6
    leaderboard.import_results(export, db=(other := Database(tmp_path / "other.duckdb")).path)
    assert stored(db) == stored(other) == sorted([RED, BLUE, GREEN])
    query = "SELECT model, question_id, pictures FROM results ORDER BY ALL"
    assert other.rows(query) == db.rows(query)
    assert other.rows("SELECT model, digest FROM parts WHERE type = 'picture'") == [("lark", digest(GREEN))]


def test_an_export_refuses_a_line_that_no_import_would_read(db, tmp_path, monkeypatch):
    shapes(db)
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", len(GREEN))
    with pytest.raises(LeaderboardError, match=r"question 2 of lark.*\.parquet"):
        leaderboard.export(tmp_path / "all.jsonl")
    assert not (tmp_path / "all.jsonl").exists()


def test_a_picture_goes_with_the_last_response_that_has_it(db, tmp_path):
    shapes(db)
    leaderboard.remove(model="lark")
    assert stored(db) == sorted([RED, BLUE])
    row = {"model": "wren", "benchmark": "shapes", "id": "2", "question": TEXT, "gold": "x", "response": "x"}
    leaderboard.import_results(write_lines(tmp_path / "anew.jsonl", [row]), replace=True)
    assert stored(db) == [RED]
    leaderboard.remove(model="wren")
    assert stored(db) == [] and RED not in db.path.read_bytes()


def test_questions_about_other_pictures_give_one_score_and_no_finding(db, page):
    shapes(db)
    found = leaderboard.rank()
    assert list(zip(found.model, found.format, found.questions, strict=True)) == [
        ("wren", "mixed", 3),
        ("lark", "mixed", 3),
    ]
    assert list(found.accuracy) == pytest.approx([100, 200 / 3])
    assert list(leaderboard.rank(format="mcq").accuracy) == [100, 0]
    board = page("leaderboard")
    assert "multiple-choice and open questions make one row" in board.text
    assert "66.7%" in board.follow("66.7").bold
    assert {"duplicate", "unanswerable"}.isdisjoint(leaderboard.audit().check)


def test_an_imports_summary_gives_two_formats_one_row(db, tmp_path, cli):
    questions = questions_in(tmp_path / "set")
    marks = [{"model": "wren", "id": number, "correct": number > 1} for number in (1, 2, 3)]
    said = cli("import", write_lines(tmp_path / "set.jsonl", marks), "--questions", questions).out
    assert "3 responses in 1 run" in said
    assert ["set", "wren", "mixed", "unspecified", "source", "66.7", "3"] in map(str.split, said.splitlines())
    assert "[image: red.png]" in cli("explain", "1").out


def test_a_dataset_of_two_formats_has_a_row_for_each_method(db):
    marks = {"zero-shot": [1, 0, 0, 0], "cot": [1, 1, 1, 0]}
    halves = [(method, "mcq", slice(1)) for method in marks] + [
        (method, "open", slice(1, 4)) for method in marks
    ]
    store(db, *(run("a", marks[method], format, method)[part] for method, format, part in halves))
    found = leaderboard.rank()
    assert list(zip(found.method, found.accuracy, strict=True)) == [("cot", 75), ("zero-shot", 25)]


@pytest.mark.slow
def test_a_site_has_only_the_pictures_that_it_shows(db, tmp_path, monkeypatch):
    monkeypatch.setattr("leaderboard.actions.publication.FEWEST", 1)
    shapes(db)
    leaderboard.publish(tmp_path / "site", model="wren")
    site = Site(tmp_path / "site")
    shown = [
        (site.folder / page.path).with_name(image.attributes["src"]).read_bytes()
        for page in site.pages("question-")
        for image in page.root.all("img")
    ]
    assert shown == [RED, BLUE] and sum(path.endswith(".png") for path in site.paths) == 2
    assert any(NOT_STORED in page.root.text for page in site.pages("question-"))
    assert not any(
        b"hush" in (site.folder / path).read_bytes() for path in site.paths if "assets/" not in path
    )
    leaderboard.publish(tmp_path / "site", model="lark")
    assert GREEN in map(Path.read_bytes, site.folder.rglob("*.png"))  # from a reply
    leaderboard.publish(tmp_path / "site", no_text=True)
    bare = Site(tmp_path / "site")
    assert not [path for path in bare.paths if "picture" in path] and not bare.holding("red.png")


def test_an_upload_reaches_only_what_was_uploaded(db, tmp_path):
    class Upload:
        def __init__(self, name, content):
            self.name, self.getbuffer = name, lambda: content

    private = write(tmp_path / "private.png", BLUE)
    paths = ["red.png", str(private), "../../private.png", "../../../private.png", "private.png"]
    row = {"model": "m", "id": "1", "question": TEXT, "correct": True, "image": paths}
    files = [Upload("results.jsonl", json.dumps(row).encode()), Upload("red.png", RED)]
    with patch("tempfile.tempdir", str(tmp_path)):
        report = _import(db, files, {"benchmark": "b", "questions": None, "loose": True}, lambda *_: None)
    assert not report.summary.failed and stored(db) == [RED]


def sent(call):
    """The addresses of a call's pictures, and all its text."""
    first, *later = (message["content"] for message in call.messages)
    *shown, text = first
    return [part["image_url"]["url"] for part in shown], "\n".join([text["text"], *later])


def test_run_sends_each_question_once_with_its_picture_and_stores_it(db, tmp_path):
    questions = questions_in(tmp_path / "set")
    with ScriptedServer(lambda call: "a square") as server:
        asking = {"model": "m", "base_url": server.url}
        leaderboard.run(questions, **asking)
        assert sorted(url for call in server.calls for url in sent(call)[0]) == sorted(
            [data_url(RED), data_url(BLUE), REMOTE]
        )
        assert not any(".png" in sent(call)[1] for call in server.calls)
        assert stored(db) == sorted([RED, BLUE])
        assert leaderboard.rank()[["format", "questions"]].to_numpy().tolist() == [["mixed", 3]]
        assert leaderboard.run(questions, **asking).stored.sum() == len(server.calls) == 3
        write(tmp_path / "set/blue.png", GREEN)
        with pytest.raises(LeaderboardError, match="other pictures for question 2"):
            leaderboard.run(questions, **asking)


def test_every_turn_of_a_method_has_the_picture(tmp_path, monkeypatch):
    items = keep_out_of_store(monkeypatch)
    with ScriptedServer(lambda call: "A") as server:
        asking = {"model": "m", "base_url": server.url, "format": "mcq", "method": "self-critique"}
        leaderboard.run(questions_in(tmp_path / "set"), **asking)
    assert [sent(call)[0] for call in server.calls] == [[data_url(RED)]] * 3
    assert [item.verdicts[0].correct for item in items if isinstance(item, Response)] == [True]


def test_run_asks_nothing_that_it_cannot_show(tmp_path):
    questions = questions_in(tmp_path / "set")
    with ScriptedServer(lambda call: "A") as server:
        asking = {"model": "m", "base_url": server.url}
        with pytest.raises(LeaderboardError, match="cannot show a model these questions' pictures"):
            leaderboard.run(questions, model="m", local=True)
        with pytest.raises(LeaderboardError, match=r"only 0 examples .* with no picture"):
            leaderboard.run(questions, method="1-shot", **asking)
        assert "leaves out the pictures" in " ".join(
            leaderboard.run(questions, dry_run=True, **asking).attrs["notes"]
        )
        (tmp_path / "set/blue.png").unlink()
        with pytest.raises(LeaderboardError, match=r"blue.png. cannot be sent.*image=-"):
            leaderboard.run(questions, **asking)
        assert leaderboard.run(questions, columns={"image": "-"}, dry_run=True, **asking).responses.sum() == 3
    assert not server.calls


def test_convert_writes_a_stored_questions_picture(db, tmp_path):
    shown = [{"type": "picture", "text": "[image: a.png]", "source": data_url(RED)}]
    store(db, run("a", [1], "mcq", question="How many sides has the shape?", pictures=shown))
    leaderboard.convert(output=(output := tmp_path / "open.jsonl"))
    assert json.loads(output.read_text())["pictures"][0]["source"] == data_url(RED)


def test_the_dashboard_shows_a_picture_and_fetches_no_address(db, tab):
    shapes(db)
    loaded = "[...document.querySelectorAll('.shown-picture img')].some(image => image.naturalWidth == 8)"
    with serving(db.path) as address:
        ready(tab, f"{address}/questions?question=3")
        tab.get_by_text(NOT_STORED).wait_for()
        ready(tab, f"{address}/questions?question=2")
        tab.wait_for_function(loaded)
        ready(tab, f"{address}/questions?review=1&format=mcq")
        tab.get_by_label("Your name").fill("Ada")
        tab.get_by_role("button", name="Start reviewing").click()
        tab.get_by_text("reviewed by Ada").wait_for()
        tab.wait_for_function(loaded)
    assert all(url.startswith((address, "data:", "blob:")) for url in tab.requests)


def test_math_v_has_its_publishers_scores_and_every_picture(db, unpacked):
    top = Path(unpacked("math-v-sample.tar.xz"), "math-v")
    leaderboard.import_results(top / "outputs", questions=top / "data/test.jsonl")
    found = leaderboard.rank()
    assert list(found.model) == ["qwen-vl-max", "gemini-pro-vision", "gpt-4-0125-preview"]
    assert list(found.questions) == [121] * 3
    assert list(found.accuracy) == pytest.approx([100 * right / 121 for right in (20, 16, 6)])
    assert stored(db) == sorted(path.read_bytes() for path in (top / "images").iterdir())
