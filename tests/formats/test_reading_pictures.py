"""Which pictures a file gives, and how far its paths reach. No test here needs a database."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from drawings import BLUE, RED, data_url, digest, drawn, encoded
from log_files import fixture, load
from reading import json_lines, write
from test_agents import step, summary, trial

from leaderboard.actions.import_results.files import GRADING
from leaderboard.errors import LeaderboardError
from leaderboard.formats.files import limits
from leaderboard.formats.pictures import PictureReader
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.formats.walk import find_sources
from leaderboard.pictures import Picture
from leaderboard.records import Response

ROW = {"model": "wren", "id": "q1", "question": "Which colour?", "gold": "red", "response": "red"}
OUT_OF_REACH = "no such file is within the folder or archive that was given"


@pytest.fixture
def taken(tmp_path):
    """`taken(path)`: the first response with its pictures taken, the digests of its question's, and the notes."""

    def take(path, **options):
        (scratch := tmp_path / "scratch").mkdir(exist_ok=True)
        found = find_sources([path], options, scratch, GRADING)
        [(reader, source)] = found.sources
        assert not (found.failed or [name for name in found.skipped if Picture(Path(name).read_bytes()).kind])
        response = next(item for item in reader.read(source) if isinstance(item, Response))
        (pictures := PictureReader(scratch, source.reach)).take(response)
        assert all(digest(file.read_bytes()) == name for name, file in pictures.files.items())
        return response, [part.get("digest") for part in response.pictures or ()], " ".join(pictures.notes())

    return take


def results(folder, image, name="results.jsonl"):
    """The folder, with a file of results in it."""
    return write(folder / name, json_lines(ROW | {"image": image})).parent


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("img/a b.png", [RED]),
        ("cafe\u0301.png", [BLUE]),
        (" img\\a b.png ", [RED]),
        ("./img/../img/a b.png", [RED]),
        (["img/a b.png", data_url(BLUE)], [RED, BLUE]),
        ("['img/a b.png']", [RED]),
        (encoded(BLUE).rstrip("="), [BLUE]),
        ({"bytes": None, "path": "img/a b.png"}, [RED]),
        ({"url": data_url(BLUE)}, [BLUE]),
        *((blank, []) for blank in (None, "", "N/A", [], {"bytes": None, "path": None})),
    ],
)
def test_a_cell_names_or_holds_pictures(tmp_path, taken, cell, expected):
    write(tmp_path / "set/img/a b.png", RED)
    write(tmp_path / "set/caf\xe9.png", BLUE)
    response, digests, notes = taken(results(tmp_path / "set", cell))
    assert (response.question, digests, notes) == ("Which colour?", list(map(digest, expected)), "")


def test_a_parquet_file_holds_bytes(tmp_path, taken):
    table = pa.Table.from_pylist([ROW | {"image": {"bytes": RED, "path": "gone.png"}}])
    pq.write_table(table, path := tmp_path / "results.parquet")
    assert taken(path)[1] == [digest(RED)]


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp"])
def test_a_picture_is_told_by_its_content(tmp_path, taken, kind):
    write(tmp_path / "set/photo.txt", content := drawn("red", kind))
    assert taken(results(tmp_path / "set", "photo.txt"))[1] == [digest(content)]


@pytest.mark.parametrize(
    "content", [b"<svg onload='go()'/>", b"PASSWORD=hush", drawn("red", "bmp"), b"RIFF0000WAVE", b""]
)
def test_other_content_is_left_out_whatever_its_name(tmp_path, taken, content):
    write(tmp_path / "set/a.png", content)
    for cell in ("a.png", data_url(content)):
        response, digests, notes = taken(results(tmp_path / "set", cell))
        assert digests == [None] and "only PNG, JPEG, GIF and WebP" in notes
        assert response.pictures[0].keys() == {"type", "text"}


def test_a_picture_over_the_limit_is_left_out(tmp_path, taken, monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_BYTES", len(RED))
    write(tmp_path / "set/large.png", RED + b"\0")
    _, digests, notes = taken(results(tmp_path / "set", [data_url(RED), "large.png", data_url(RED + b"\0")]))
    assert digests == [digest(RED), None, None]
    assert f"2 pictures, as the limit is {len(RED)} bytes each. First, [image: large.png]" in notes


def test_an_address_is_only_named(tmp_path, taken):
    response, _, notes = taken(results(tmp_path, "https://example.invalid/a.png"))
    assert response.pictures == [{"type": "picture", "text": "[image: https://example.invalid/a.png]"}]
    assert "never fetched" in notes


def test_no_path_leads_out_of_what_was_imported(tmp_path, taken):
    folder, private = tmp_path / "set", write(tmp_path / "set-private/me.png", BLUE)
    own = write(folder / "own.png", RED)
    (folder / "link.png").symlink_to(private)
    (folder / "door").symlink_to(private.parent)
    (folder / ".loop").symlink_to(".loop")
    outside = ["../set-private/me.png", "set-private/me.png", str(private), private.as_uri(), f"/{own}"]
    outside += ["link.png", "door/me.png", ".loop", "missing.png", "a\0b", "x" * 5000, "."]
    _, digests, notes = taken(results(folder, [str(own), own.as_uri(), *outside]))
    assert digests == [digest(RED)] * 2 + [None] * len(outside)
    assert notes.count("kept only") == 1 and OUT_OF_REACH in notes


def test_a_path_may_start_at_the_top_of_a_folder_or_an_archive(tmp_path, taken):
    write(tmp_path / "outside.png", BLUE)
    write(tmp_path / "set/img/a.png", RED)
    inner = results(tmp_path / "set/runs/wren", ["img/a.png", "outside.png", str(tmp_path / "outside.png")])
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "set")
    assert taken(tmp_path / "set")[1] == taken(archive)[1] == [digest(RED), None, None]
    assert taken(inner)[1] == [None] * 3


def test_a_lone_file_of_results_reaches_nothing(tmp_path, taken):
    near = write(tmp_path / "set/data/near.png", RED)
    write(tmp_path / "set/far.png", BLUE)
    write(tmp_path / "set/LICENSE", "Free to use.")
    folder = results(near.parent, ["near.png", str(near), "far.png", data_url(BLUE)])
    _, digests, notes = taken(folder / "results.jsonl")
    assert digests == [None, None, None, digest(BLUE)] and "needs the folder" in notes
    assert taken(folder)[1] == [digest(RED), digest(RED), None, digest(BLUE)]


def test_a_question_file_reaches_the_folder_that_it_came_with(tmp_path, taken, monkeypatch):
    write(tmp_path / "outside.png", BLUE)
    write(tmp_path / "set/data/near.png", BLUE)
    write(tmp_path / "set/img/a.png", RED)
    asked = {
        "id": "q1",
        "question": "Which?",
        "answer": "red",
        "image": ["near.png", "img/a.png", "outside.png"],
    }
    questions = write(tmp_path / "set/data/test.jsonl", json_lines(asked))
    replies = write(
        tmp_path / "mine/wren.jsonl", json_lines({"model": "wren", "id": "q1", "response": "red"})
    )

    def both():
        [question] = read_questions(questions)
        found = taken(replies, questions=questions)[1]
        assert found == [part.get("digest") for part in question.pictures]
        return found

    assert both() == [digest(BLUE), None, None]
    write(tmp_path / "set/LICENSE", "Free to use.")
    assert both() == [digest(BLUE), digest(RED), None]
    with pytest.raises(LeaderboardError, match=f"line 1.*outside.png. cannot be sent, as {OUT_OF_REACH}"):
        read_questions(questions, needs_pictures=True)
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "set")
    assert both() == [None] * 3


def test_a_chat_gives_its_question_the_pictures_after_the_examples(tmp_path, taken):
    anthropic = {
        "type": "image",
        "source": {"type": "base64", "media_type": "image/png", "data": encoded(RED)},
    }
    chat = [
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": data_url(BLUE)}}]},
        {"role": "assistant", "content": "blue"},
        {"role": "user", "content": [anthropic]},
        {"role": "user", "content": "And this?"},
    ]
    for row in (
        ROW | {"messages": chat},
        ROW | {"messages": [*chat, {"role": "assistant", "content": "red"}]},
    ):
        response, digests, _ = taken(write(tmp_path / "chat.jsonl", json_lines(row)))
        assert digests == [digest(RED)]
        assert response.transcript[0]["parts"][0]["digest"] == digest(BLUE)
        assert not any("source" in part for turn in response.transcript for part in turn["parts"])


def test_inspect_keeps_a_picture_as_an_attachment(tmp_path, taken):
    log = load(fixture("inspect/choice.json"))
    sample = log["samples"][0]
    sample["attachments"]["f00"] = data_url(RED)
    asked = next(message for message in sample["messages"] if message["role"] == "user")
    asked["content"] = [
        {"type": "image", "image": "attachment://f00"},
        {"type": "text", "text": asked["content"]},
    ]
    assert taken(write(tmp_path / "log.json", json.dumps(log | {"samples": [sample]})))[1] == [digest(RED)]


def test_a_harbor_trial_reaches_only_its_own_screenshots(tmp_path, taken):
    paths = ["images/1.png", "../../other.png", "images/gone.png"]
    seen = [{"type": "image", "source": {"media_type": "image/png", "path": path}} for path in paths]
    folder = trial(
        tmp_path / "job", "look__a1", 1.0, [step("look", observation={"results": [{"content": seen}]})]
    )
    write(folder / "agent/images/1.png", RED)
    write(tmp_path / "job/other.png", BLUE)
    response, digests, notes = taken(tmp_path / "job")
    assert [part.get("digest") for part in response.transcript[-1]["parts"][1:]] == [digest(RED), None, None]
    assert digests == [] and "2 pictures" in notes
    assert taken(summary(tmp_path / "job", 1.0))[0].transcript == response.transcript
