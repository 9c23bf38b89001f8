"""The ways in: Upload, the Fetch buttons and `serve PATH`."""

import os

import pytest
from log_files import fixture
from made import run, store, store_once
from published_layouts import EVOUNA, OPEN_LLM, tarred
from publishers import archive_path, point_at, publish_data_set, publishing

import leaderboard
from leaderboard.actions import reviews
from leaderboard.actions.import_results.background import start_import
from leaderboard.store import reads

GOOD = b"model,id,correct\nm,1,1\n"


@pytest.fixture
def data(db, dashboard):
    store_once(db, run("old", [1]))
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


@pytest.mark.slow
def test_several_files_wait_for_a_boards_name_and_each_run_names_its_own(data, db, dashboard):
    files = {
        "a.csv": GOOD,
        "b.csv": GOOD.replace(b"\nm", b"\nn"),
        "b2.csv": b"model,id,correct\nn,2,1\n",
        "c.json": b'[{"x": ',
    }
    shown = upload(data, files)
    assert "\nc.json, line 1: not valid JSON" in shown.text and "Skipped" not in shown.text
    assert "Type a name" in shown.text and "Import" not in [each.label for each in shown.app.button]
    done = setting(shown, "Benchmark", "exam").press("Import")
    assert "Imported a.csv, b.csv and 2 more in part. Left out: c.json" in done.text
    assert "Imported a.csv" not in dashboard("leaderboard").text  # a later visit is not told again
    assert reads.runs(db, "exam").origin.tolist() == [
        "plain records: a.csv",
        "plain records: b.csv; plain records: b2.csv",
    ]


def test_files_that_name_their_boards_need_no_name(data, db):
    files = {f"{name}.csv": f"benchmark,model,id,correct\n{name}s,m,1,1\n".encode() for name in "xy"}
    upload(data, files).press("Import")
    assert reads.benchmarks(db) == ["bench", "xs", "ys"]


def test_an_option_that_arrives_with_the_press_counts(data, db):
    shown = upload(data, {"a.csv": GOOD})
    shown.app.text_input("option-benchmark").set_value("typed")
    shown.press("Import")
    assert reads.benchmarks(db) == ["bench", "typed"]


def test_an_old_workbook_is_told_to_be_saved_as_xlsx(cli, tmp_path):
    (path := tmp_path / "old.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    assert "old.xls: it is an old Excel workbook (.xls), or has a password; save it as .xlsx" in (
        cli("import", path).err
    )


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_import_that_crashes_says_so_once_on_any_page(db, dashboard):
    store_once(db, run("old", [1]))
    start_import(db, "mine.csv", lambda progress: 1 / 0).join()
    shown = dashboard("questions")
    assert "The import of mine.csv failed. It stopped with a ZeroDivisionError" in shown.text
    assert "mine.csv" not in shown.after(shown.app).text
    assert "ZeroDivisionError" not in dashboard("data").press("Dismiss").text


@pytest.mark.slow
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


@pytest.mark.slow
def test_wide_tables_joins_and_messages_in_the_pages_words(data):
    shown = upload(data, {"quiz.csv": b"id,gpt,llama\n1,4,5\n", "key.csv": b"id,question,answer\n1,2+2?,4\n"})
    shown = setting(shown, "Questions", "key.csv")
    assert "or “Wide” if each model has a column" in shown.text and "--map" not in shown.text
    setting(shown, "Wide", True).press("Import")
    assert leaderboard.rank(benchmark="quiz")[["model", "accuracy"]].to_numpy().tolist() == [
        ["gpt", 100],
        ["llama", 0],
    ]


@pytest.mark.slow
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
    assert "--model" in refused.err
    assert refused.err.endswith(f"those of import, not of serve; add them to: leaderboard import {path}\n")
