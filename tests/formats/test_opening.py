"""How a file is decoded, and how often it is opened."""

import json
from collections import Counter
from pathlib import Path

import pytest
from reading import read, write

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions.import_results.files import GRADING
from leaderboard.formats.walk import find_sources

FILES = Path(__file__).parents[1] / "fixtures" / "cases" / "files"
HEADER = "model,id,response,correct\n"


@pytest.mark.parametrize(
    ("name", "question", "gold"),
    [
        ("cp1251", "Столица России? 0", "Москва"),
        ("gbk", "中国的首都是哪里 0", "北京"),
        ("shift_jis", "日本の首都はどこですか 0", "東京"),
    ],
)
def test_other_encodings_are_recognised(name, question, gold):
    found = read(FILES / f"{name}.csv")
    assert (found.responses[0].question, found.responses[0].gold) == (question, [gold])
    assert "it is not UTF-8" in found.notes and question in found.notes and "--encoding" in found.notes


def test_the_summary_shows_how_a_file_was_decoded(cli):
    assert "Столица России? 0" in cli("import", FILES / "cp1251.csv", "--dry-run").out


def test_a_first_accent_far_into_the_file(tmp_path):
    rows = "".join(f"m,{at},{'x' * 100_000},1\n" for at in range(12))
    path = write(tmp_path / "a.csv", f"{HEADER}{rows}m,last,Столица России — Москва,1\n".encode("cp1251"))
    assert read(path).responses[-1].response == "Столица России — Москва"


def test_the_users_encoding_holds_for_every_file(tmp_path, cli):
    # As bytes, this is also valid UTF-8.
    results = write(tmp_path / "a.csv", f"{HEADER}m,1,Ã©,1\n".encode("cp1252"))
    assert cli("import", results, "--encoding", "cp1252").status == 0
    assert leaderboard.sql("SELECT response FROM results").response.tolist() == ["Ã©"]
    asked = json.dumps([{"id": 1, "question": "Ã¼?"}], ensure_ascii=False).encode("cp1252")
    found = read(results, questions=write(tmp_path / "q.json", asked), encoding="cp1252")
    assert found.responses[0].question == "Ã¼?" and "not UTF-8" not in found.notes


def test_a_named_utf_8_may_have_a_byte_order_mark(tmp_path):
    path = write(tmp_path / "a.jsonl", json.dumps({"model": "m", "id": 1, "correct": 1}).encode("utf-8-sig"))
    assert read(path, encoding="UTF8").marks == [True]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("klingon", "no such encoding"),
        ("hex", "no such encoding"),
        ("utf-8", "line 2: this is not utf-8 text"),
    ],
)
def test_a_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(LeaderboardError, match=message):
        read(FILES / "cp1251.csv", encoding=encoding)


@pytest.fixture
def opened(monkeypatch):
    """How often each file has been opened for reading."""
    counts, real = Counter(), Path.open

    def counting(path, mode="r", *more, **keywords):
        counts[path] += "r" in mode
        return real(path, mode, *more, **keywords)

    monkeypatch.setattr(Path, "open", counting)
    return counts


@pytest.mark.parametrize(
    ("name", "content", "looks", "in_all"),
    [
        ("a.csv", f"{HEADER}m,1,x,1\n", 1, 4),
        ("ungraded.csv", "model,id,response,gold\nm,1,x,x\n", 1, 4),
        ("a.jsonl", '{"model": "m", "id": 1, "correct": 1}\n', 1, 3),
        ("long.csv", f"{HEADER}m,1,{'x' * 100_000},1\n", 2, 7),
    ],
    ids=lambda value: value if str(value).endswith(("csv", "jsonl")) else "",
)
def test_a_file_is_looked_at_once_to_tell_its_kind(tmp_path, opened, name, content, looks, in_all):
    """The columns of a file that is longer than the first look take a second."""
    path = write(tmp_path / name, content)
    assert find_sources([path], {}, tmp_path, GRADING).sources and opened.pop(path) == looks
    leaderboard.import_results(path, dry_run=True)
    assert opened[path] == in_all
