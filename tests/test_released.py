"""The two promises: the public interface only grows, and every released file opens whole."""

import gzip
import inspect
import json
import runpy
from pathlib import Path

import pytest

import leaderboard
from leaderboard.dashboard.navigation import PAGES
from leaderboard.paths import APP_DIR
from leaderboard.store import facts, schema

RELEASED = Path(__file__).parent / "fixtures" / "released"
VERSIONS = range(1, len(schema.MIGRATIONS) + 1)
reference = runpy.run_path(str(APP_DIR / "tools" / "make_reference.py"))


def contents(cli):
    """What a user can see of the database."""
    queries = {view: ("sql", f"FROM {view} ORDER BY ALL") for view in ("results", "verdicts")}
    reports = {name: (name,) for name in ("rank", "gap", "judges", "robustness", "audit")}
    reports |= {
        "compare": ("compare", "a:open", "b:open"),
        "explain": ("explain", "q0"),
        "claims": ("claims",),
    }
    return {name: cli(*arguments, "--json").json for name, arguments in (queries | reports).items()}


def interface(cli):
    return {
        "commands": {
            name: [flag for parameter in command.params for flag in parameter.opts]
            for name, command in reference["commands"]().items()
        },
        "functions": {
            name: list(inspect.signature(function).parameters)
            for name, function in reference["functions"]().items()
        },
        "keys": {name: list(rows[0]) for name, rows in contents(cli).items()},
        "pages": {"addresses": list(PAGES)},
    }


def open_released(db, version):
    db.path.write_bytes(gzip.decompress((RELEASED / f"format-{version}.duckdb.gz").read_bytes()))


def assert_holds(found, version, names, but=()):
    """Later versions may add columns."""
    expected = json.loads((RELEASED / f"format-{version}.json").read_text(encoding="utf-8"))
    for name in names:
        assert len(found[name]) == len(expected[name]) > 0
        for row, old in zip(found[name], expected[name], strict=True):
            for key in old.keys() - set(but):
                assert row[key] == (pytest.approx(old[key]) if isinstance(old[key], float) else old[key]), key


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_database_opens_whole_and_takes_writes(db, cli, version):
    open_released(db, version)
    assert_holds(contents(cli), version, ["results", "verdicts", "rank", "gap", "judges"])
    assert [len(table(db)) for table in (facts.claims, facts.aliases, facts.model_details)] == [
        1,
        1,
        1,
    ]
    leaderboard.rename("a", "renamed")
    assert "renamed" in set(leaderboard.rank().model)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("kind", ["parquet", "csv", "jsonl"])
def test_a_released_export_imports_whole(cli, version, kind):
    leaderboard.import_results(RELEASED / f"format-{version}-export.{kind}")
    assert_holds(contents(cli), version, ["results", "verdicts", "rank", "gap"], but=["sequence"])


def test_the_public_interface_only_grows(db, cli):
    open_released(db, 1)
    now = interface(cli)
    for kind, entries in json.loads((RELEASED / "interface.json").read_text()).items():
        for name, released in entries.items():
            assert set(released) <= set(now[kind][name]), (kind, name)


def test_the_reference_is_current():
    assert reference["FILE"].read_text(encoding="utf-8") == reference["text"](), "run tools/make_reference.py"
