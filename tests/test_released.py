"""The two promises: what a release's manual shows keeps working, and every released file opens whole."""

import gzip
import inspect
import json
import re
import runpy
import typing
from dataclasses import asdict
from pathlib import Path
from unittest.mock import ANY

import duckdb
import pytest

import leaderboard
from leaderboard.paths import APP_DIR
from leaderboard.present.urls import PAGES
from leaderboard.store import facts
from leaderboard.store.tallies import load_tallies
from leaderboard.store.verdicts import settle

RELEASED = Path(__file__).parent / "fixtures" / "released"
INTERFACE = json.loads((RELEASED / "interface.json").read_text())
VERSIONS = sorted(int(path.stem.removeprefix("format-")) for path in RELEASED.glob("format-?.json"))
SAMPLES = "SELECT seed, len(response_ids) FROM samples"
reference = runpy.run_path(str(APP_DIR / "tools" / "make_reference.py"))
REPORTS = {
    **{view: ("sql", f"FROM {view} ORDER BY ALL") for view in ("results", "verdicts")},
    **{name: (name,) for name in ("rank", "gap", "judges", "robustness", "audit", "claims")},
    "compare": ("compare", "a:open", "b:open"),
    "explain": ("explain", "q0"),
}
LATER_REPORTS = {  # format 1 has nothing for these to show
    "parts": ("sql", "FROM parts ORDER BY ALL"),
    "pictures": ("sql", "SELECT digest, start, md5(content) AS content FROM picture_pieces ORDER BY ALL"),
    "define": ("define",),
}


def recorded(version):
    """The reports whose values a release recorded."""
    return ["results", "verdicts", "rank", "gap", "judges", *(LATER_REPORTS if version > 2 else ())]


def contents(cli, names):
    """What a user sees of the database in these reports."""
    return {name: cli(*(REPORTS | LATER_REPORTS)[name], "--json").json for name in names}


def in_words_of_format_2(fact):
    """A fact's fields. An entry of the log has those of the table that held it then."""
    kind, fields = type(fact).__name__, asdict(fact)
    if kind == "Correction":
        fields |= {"action": "gold", "gold": fact.gold[0], "options": json.dumps(fact.options)}
    if kind == "LeftOut":  # it has no use for the options and the gold answer
        fields |= {"kind": "Correction", "action": "exclude", "gold": "", "was": ANY, "options": ANY}
    return {"kind": kind} | fields | ({"undone": fact.is_undo} if kind == "Dismissal" else {})


def as_recorded(fact):
    """A fact's fields, but for its question's number, which holds only in one database."""
    fields = {"kind": type(fact).__name__} | asdict(fact)
    return json.loads(json.dumps({name: value for name, value in fields.items() if name != "number"}))


def additions(db, version):
    """What users have added beside the results."""
    found = list(map(in_words_of_format_2 if version == 2 else as_recorded, facts.stored_facts(db)))
    found += [{"kind": "sample", "seed": seed, "size": size} for seed, size in db.rows(SAMPLES)]
    return sorted(found, key=lambda each: (each["kind"], each.get("question_id", "")))


def keywords(function):
    """Its parameters, with the keywords of a `**filters` or `**where` in place of that name."""
    names = []
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        if parameter.kind == parameter.VAR_KEYWORD:
            names += typing.get_args(parameter.annotation)[0].__annotations__
        else:
            names.append(name)
    return names


def names_in(text):
    """The words that this Markdown sets as code."""
    return {name for code in re.findall(r"`([^`]+)`", text) for name in re.findall(r"[\w-]+", code)}


def documented_keys():
    """The keys that the reference's tables give for each report and view."""
    rows = re.findall(r"^\| `(\w+)` \|(.*)", reference["FILE"].read_text("utf-8"), re.M)
    return {name: names_in(keys) for name, keys in rows}


def interface(cli):
    """The names that work and that the manual shows. Only these are frozen at a release."""
    command_of = {function: command for command, function in reference["FUNCTION_NAMES"].items()}

    def shown(function, keyword):
        section = names_in(reference["section"](command_of.get(function, function)))
        flag = "--map" if keyword == "columns" else "--" + keyword.replace("_", "-")
        return keyword in section or flag in section

    keys, addresses = documented_keys(), names_in((APP_DIR / "docs" / "pages.md").read_text("utf-8"))
    return {
        "commands": {
            name: [spelling for flag in reference["flags"](command) for spelling in flag.opts]
            for name, command in reference["commands"]().items()
        },
        "functions": {
            name: [keyword for keyword in keywords(function) if shown(name, keyword)]
            for name, function in reference["functions"]().items()
        },
        "keys": {
            name: [key for key in rows[0] if key in keys[name]]
            for name, rows in contents(cli, REPORTS).items()
        },
        "pages": {"addresses": [page for page in PAGES if page in addresses]},
    }


def lost_names(now):
    """The frozen names that no longer work, or that the manual no longer shows."""
    return [
        (kind, owner, name)
        for kind, entries in INTERFACE.items()
        for owner, names in entries.items()
        for name in names
        if name not in now[kind].get(owner, ())
    ]


def open_released(db, version):
    db.path.write_bytes(gzip.decompress((RELEASED / f"format-{version}.duckdb.gz").read_bytes()))


def assert_holds(found, version, but=()):
    """Later versions may add columns."""
    expected = json.loads((RELEASED / f"format-{version}.json").read_text(encoding="utf-8"))
    for name, rows in found.items():
        assert len(rows) == len(expected[name]) > 0
        for row, old in zip(rows, expected[name], strict=True):
            for key in old.keys() - set(but):
                assert row[key] == (pytest.approx(old[key]) if isinstance(old[key], float) else old[key]), key


def assert_additions_are_kept_and_a_correction_can_be_undone(db, version):
    assert_holds({"additions": additions(db, version)}, version)
    golds = "SELECT DISTINCT gold FROM results WHERE (dataset, question_id, format) = ('main', 'q1', 'open')"
    assert db.rows(golds) == [("wrong",)]
    leaderboard.correct("q1", dataset="main", undo=True)
    assert db.rows(golds) == [("right",)]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_database_opens_whole_and_takes_writes(db, cli, version):
    open_released(db, version)
    assert_holds(contents(cli, recorded(version)), version)
    if version == 1:  # later versions list their `additions`
        assert [len(table(db)) for table in (facts.claims, facts.aliases, facts.model_details)] == [1, 1, 1]
    else:
        assert_additions_are_kept_and_a_correction_can_be_undone(db, version)
    leaderboard.rename("a", "renamed")
    assert "renamed" in set(leaderboard.rank().model)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("kind", ["parquet", "csv", "jsonl"])
def test_a_released_export_imports_whole(db, cli, version, kind):
    leaderboard.import_results(RELEASED / f"format-{version}-export.{kind}")
    assert_holds(
        contents(cli, [name for name in recorded(version) if name != "judges"]), version, but=["sequence"]
    )
    if version > 1:
        assert_additions_are_kept_and_a_correction_can_be_undone(db, version)


def open_as_graded_by_rules(db):
    """The released database, with its source's verdicts under the name of the rules."""
    open_released(db, 1)
    with duckdb.connect(db.path) as connection:
        for table, column in ("verdict_log", "grader"), ("tallies", "grader"), ("runs", "primary_grader"):
            connection.execute(f"UPDATE {table} SET {column} = 'rules' WHERE {column} = 'source'")


@pytest.mark.parametrize("kind", ["database", "export"])
def test_the_first_rules_never_said_whether_they_were_sure(db, cli, tmp_path, kind):
    if kind == "database":
        open_as_graded_by_rules(db)
    else:
        text = (RELEASED / "format-1-export.jsonl").read_text(encoding="utf-8")
        (tmp_path / "old.jsonl").write_text(
            text.replace('grader": "source"', 'grader": "rules"'), encoding="utf-8"
        )
        leaderboard.import_results(tmp_path / "old.jsonl")
    query = "SELECT DISTINCT sure, rules_version FROM verdicts WHERE grader = 'rules' AND status <> 'error'"
    assert cli("sql", query, "--json").json == [{"sure": None, "rules_version": 1}]
    odd = (
        "FROM verdicts WHERE score IS DISTINCT FROM correct::INT OR (grader <> 'rules' AND sure IS NOT true)"
    )
    assert leaderboard.sql(odd).empty


def test_a_migrated_chat_has_the_turns_that_an_import_counts(db):
    db.path.write_bytes(gzip.decompress((RELEASED / "format-2.duckdb.gz").read_bytes()))
    chat = json.dumps([{"role": role, "content": "Hi"} for role in ("user", "assistant") * 3])
    with duckdb.connect(db.path) as connection:
        connection.execute("UPDATE responses SET prompt = ? WHERE prompt_is_chat", [chat])
    assert db.rows("SELECT DISTINCT turns, tool_calls FROM results ORDER BY ALL") == [(3, 0), (None, None)]


def test_a_migrated_database_has_the_tallies_that_counting_afresh_gives(db):
    open_as_graded_by_rules(db)
    query = "SELECT run_id, grader, partial, rules_version FROM tallies ORDER BY ALL"
    [(benchmark,)] = db.rows("SELECT min(benchmark) FROM runs")
    migrated, counts = db.rows(query), load_tallies(db, benchmark).counts
    with db.writing() as connection:
        settle(connection, {row[0] for row in migrated})
    assert db.rows(query) == migrated
    for name, afresh in load_tallies(db, benchmark).counts.items():
        assert afresh.tolist() == counts[name].tolist(), name
    assert {row[3] for row in migrated} == {None, 1}


def test_every_frozen_name_works_and_is_in_the_manual(db, cli):
    open_released(db, 1)
    assert lost_names(interface(cli)) == []


FILTERS = {
    "benchmark": "bench", "dataset": None, "model": ["a", "b"], "method": None, "format": None, "label": None,
    "grader": None, "average": "micro", "unscored": "skip",
}  # fmt: skip
WHERE = {
    "local": False, "base_url": None, "api_key_env": None, "concurrency": 2, "timeout": 5.0, "retries": 1,
    "revision": None, "dtype": None, "batch_size": 4,
}  # fmt: skip


def test_each_released_keyword_behind_filters_and_where_is_accepted(db, tmp_path):
    open_released(db, 1)
    questions = tmp_path / "questions.jsonl"
    questions.write_text('{"question": "Which is a fish?", "choices": ["Cod", "Cow"], "gold": "A"}')
    own_arguments = {
        **{name: {} for name in ("rank", "gap", "robustness", "judges", "claims", "audit")},
        "compare": {"a": "a:open", "b": "b:open"},
        "explain": {"question_id": "q0"},
        "export": {"path": tmp_path / "out.jsonl"},
        "remove": {"dry_run": True},
        "run": {"questions": questions, "model": "m", "method": "cot", "label": "", "dry_run": True},
        "grade": {"judge": "m", "dry_run": True},
        "convert": {"questions": questions, "model": None},
    }
    for name, arguments in own_arguments.items():
        released = INTERFACE["functions"][name]
        shared = {keyword: value for keyword, value in (FILTERS | WHERE).items() if keyword in released}
        function = getattr(leaderboard, name)
        assert len(function(**shared | arguments)), name
        with pytest.raises(TypeError, match="colour"):
            function(**shared | arguments, colour="red")


def test_the_reference_is_current():
    assert reference["FILE"].read_text(encoding="utf-8") == reference["text"](), "run tools/make_reference.py"
