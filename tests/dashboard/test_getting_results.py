"""The ways in: Upload, the Fetch buttons and `serve PATH`."""

import os

import pytest
from log_files import fixture
from made import run, store
from published_layouts import EVOUNA, OPEN_LLM, tarred
from publishers import archive_path, point_at, publish_data_set, publishing

import leaderboard
from leaderboard.store import reads, reviews

GOOD = b"model,id,correct\nm,1,1\n"


@pytest.fixture
def data(db, dashboard):
    store(db, run("old", [1]))
    return dashboard("data")


@pytest.fixture
def publisher(monkeypatch):
    monkeypatch.delenv("HF_TOKEN", raising=False)
    with publishing() as server:
        point_at(monkeypatch, server.server_port)
        yield server


def upload(screen, files):
    for name, content in files.items():
        screen.app.file_uploader[0].upload(name, content)
    return screen.after(screen.app)


def setting(screen, label, value):
    controls = (*screen.app.text_input, *screen.app.checkbox, *screen.app.selectbox)
    return screen.after(next(each for each in controls if each.label == label).set_value(value))


def test_several_files_share_a_board_named_after_them_and_a_broken_one_is_refused(data, db):
    files = {"exam_a.csv": GOOD, "exam_ab.csv": GOOD.replace(b"\nm", b"\nn"), "exam_c.json": b'[{"x": '}
    shown = upload(data, files)
    assert "\nexam_c.json, line 1: not valid JSON" in shown.text and "Skipped" not in shown.text
    shown.press("Import")
    assert reads.benchmarks(db) == ["bench", "exam"]


def test_a_lone_samples_file_asks_for_its_model(data, db):
    samples = fixture("lm-eval/two-shot/*/samples_science_open*")
    shown = upload(data, {samples.name: samples.read_bytes()})
    assert "it names no model; give it under “Model”" in shown.text
    done = setting(shown, "Model", "tiny").press("Import")
    again = setting(upload(done, {samples.name: samples.read_bytes()}), "Model", "tiny")
    assert "Unchanged" in again.text and sorted(reads.runs(db).model) == ["old", "tiny"]


def test_a_logs_companions_are_not_refused(data):
    shown = upload(data, {path.name: path.read_bytes() for path in fixture("helm/run").iterdir()})
    assert "from 1 source (HELM)" in shown.text and "run_spec" not in shown.text


def test_wide_tables_joins_and_messages_in_the_pages_words(data):
    shown = upload(data, {"quiz.csv": b"id,gpt,llama\n1,4,5\n", "key.csv": b"id,question,answer\n1,2+2?,4\n"})
    shown = setting(shown, "Questions", "key.csv")
    assert "or “Wide” if each model has a column" in shown.text and "--map" not in shown.text
    setting(shown, "Wide", True).press("Import")
    assert leaderboard.rank(benchmark="quiz")[["model", "accuracy"]].to_numpy().tolist() == [
        ["gpt", 100],
        ["llama", 0],
    ]


def test_an_upload_that_deletes_a_review_waits_for_a_tick(data, db):
    upload(data, {"a.csv": b"model,id,response,correct\nm,1,x,1\n"}).press("Import")
    reviews.override(db, 1, False, "Ada", "No.")
    shown = setting(upload(data, {"a.csv": b"model,id,response,correct\nm,1,y,1\n"}), "Replace", True)
    assert "deletes 1 review" in shown.text
    assert next(button for button in shown.app.button if button.label == "Import").disabled
    setting(shown, "Delete these reviews", True).press("Import")
    assert leaderboard.rank(benchmark="a").accuracy.tolist() == [100]


def fetched(screen, name):
    return screen.after(screen.app.button(f"fetch-{name}").click())


def test_fetching_from_github(data, publisher):
    refused = fetched(data, "evouna").text
    assert "answered 404" in refused and "--from PATH to “leaderboard fetch evouna”" in refused
    publisher.files[archive_path("evouna")] = tarred(EVOUNA, "top/")
    done = fetched(data, "evouna")
    assert "Read 4 responses in 1 run" in done.text and "✓ Imported" in done.text


def test_fetching_from_hugging_face_gives_the_gap_of_the_records(data, publisher, page):
    records = [
        OPEN_LLM[0]
        | {"question": f"Question {n}?", "os_eval": "Correct" if n < 5 else "Incorrect", "mcq_eval": n < 8}
        for n in range(10)
    ]
    publish_data_set(publisher, {"gpt4/train.json": records})
    assert "Read 20 responses in 2 runs" in fetched(data, "open-llm-leaderboard").text
    assert leaderboard.gap(benchmark="OSQ-bench").gap.round(1).tolist() == [30]
    assert "30.0" in page("gap", benchmark="OSQ-bench").opening


def test_a_fetch_that_fails_in_part_says_what_it_stored(data, publisher):
    publish_data_set(publisher, {"gpt4/train.json": OPEN_LLM, "bad/train.json": {"x": 1}})
    said = fetched(data, "open-llm-leaderboard").text
    assert "in 2 runs" in said and "Left out: " in said and "bad/train.json" in said


def test_serve_imports_and_opens_on_that_board(db, cli, page, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda *arguments, **keywords: started.append(arguments))
    monkeypatch.setenv("LEADERBOARD_OPENING_BOARD", "")
    (path := tmp_path / "mine.csv").write_bytes(GOOD)
    leaderboard.import_results(path)
    store(db, run("later", [1]))
    assert "already stored" in cli("serve", path).out
    assert (len(started), os.environ["LEADERBOARD_OPENING_BOARD"]) == (1, "mine")
    assert "m scores 100.0" in page("leaderboard").text
    path.write_bytes(b"id,correct\n1,1\n")
    refused = cli("serve", path)
    assert (refused.status, len(started)) == (2, 1)
    assert refused.err.endswith(f"leaderboard import {path} --model '{{file}}'\n")
