"""The examples in docs/architecture.md work as written."""

import re

import made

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
    monkeypatch.setitem(CHECKS, "missing_gold", example("CHECK"))
    made.store(db, made.run("m", [1], gold=[]))
    assert "missing_gold" in set(leaderboard.audit().check)
