"""The table of the log of changes. Reviews are entries too, but stay with their responses: see `reviews.py`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from leaderboard.changes import (
    KINDS,
    MODELS,
    Correction,
    Dismissal,
    Kind,
    Log,
    OnQuestion,
    Rename,
    from_format_2,
    mark,
    new_names,
    renamed_models,
    run_mark,
    without_renames,
)
from leaderboard.plain_data import fields_of, record_from
from leaderboard.records import Change, RunKey
from leaderboard.store.rows import RUN_KEY, dicts, to_arrow, to_json
from leaderboard.text.options import option_label

_COLUMNS = ("id", "benchmark", "author", "reason", "time")
# The open form of a question has no choices, and is still the same question.
_NUMBERED = f"""
    SELECT kind, content, question_no, {", ".join(_COLUMNS)} FROM changes LEFT JOIN (
        SELECT c.benchmark, id, arg_max(question_no, (k.choices_key = c.choices_key, -question_no)) AS question_no
        FROM (
            SELECT benchmark, id, unnest(from_json(content, '{{
                "dataset": "VARCHAR", "question_id": "VARCHAR", "stem_key": "BIGINT", "choices_key": "BIGINT"
            }}')) FROM changes
        ) c JOIN question_keys k USING (question_id, stem_key) JOIN questions q USING (question_no, benchmark, dataset)
        WHERE k.choices_key IN (0, c.choices_key) OR c.choices_key = 0 GROUP BY ALL
    ) USING (benchmark, id) ORDER BY time, id
"""


def read(connection: DuckDBPyConnection) -> defaultdict[str, Log]:
    """Each benchmark's log, and under `MODELS` the renames."""
    entries = defaultdict(list)
    is_empty = not connection.execute("SELECT 1 FROM changes LIMIT 1").fetchall()  # far quicker to plan
    for kind, content, number, *signed in () if is_empty else connection.execute(_NUMBERED).fetchall():
        entry = record_from(KINDS[kind], json.loads(content) | dict(zip(_COLUMNS, signed, strict=True)))
        entries[entry.benchmark].append(
            replace(entry, number=number) if isinstance(entry, OnQuestion) else entry
        )
    return defaultdict(Log, {benchmark: Log(own) for benchmark, own in entries.items()})


def renames(connection: DuckDBPyConnection) -> dict[str, str]:
    return renamed_models(read(connection)[MODELS])


def add(connection: DuckDBPyConnection, entries: Iterable[Change]) -> None:
    """Add the entries that the log lacks."""
    rows = {}
    for entry in entries:
        fields = fields_of(entry)
        signed = list(map(fields.pop, _COLUMNS))
        rows[entry.benchmark, entry.id] = (*signed, type(entry).__name__, to_json(fields))
    if rows:
        columns = dict.fromkeys((*_COLUMNS, "kind", "content"), pa.string())
        connection.register("entries", to_arrow(list(rows.values()), columns))
        connection.execute("INSERT INTO changes BY NAME FROM entries ANTI JOIN changes USING (benchmark, id)")


def record(connection: DuckDBPyConnection, entry: Kind, seen: str | None = None) -> bool:
    """Add someone's new entry, if the log `admit`s it. Returns whether it did."""
    if admitted := read(connection)[entry.benchmark].admit(entry, seen):
        add(connection, [admitted])
    return admitted is not None


def forget_removed(connection: DuckDBPyConnection, benchmarks: Iterable[str]) -> None:
    """After runs of these benchmarks were removed, delete the entries on the questions and runs that are gone."""
    logs = read(connection)
    renamed = logs[MODELS].standing(Rename)
    for benchmark in logs.keys() & set(benchmarks):
        runs = connection.execute(f"SELECT {RUN_KEY} FROM runs WHERE benchmark = ?", [benchmark]).fetchall()
        asked = connection.execute(
            "SELECT dataset, k.question_id FROM question_keys k JOIN questions USING (question_no) "
            "WHERE benchmark = ?",
            [benchmark],
        ).fetchall()
        marks, questions = (
            {run_mark(without_renames(RunKey(*run), renamed)) for run in runs},
            {*asked, ("", "")},
        )
        log = logs[benchmark]
        gone = log.keeping(each for each in log.entries if not runs or _is_gone(each, marks, questions))
        connection.execute(
            "DELETE FROM changes WHERE benchmark = ? AND (id IN (SELECT unnest(?::VARCHAR[])) OR ?)",
            [benchmark, [entry.id for entry in gone], not runs],
        )
        for entry in log.entries:
            if isinstance(entry, Correction) and entry.number is not None and entry.options:
                _forget_options(connection, entry)


def _forget_options(connection: DuckDBPyConnection, entry: Correction) -> None:
    """Blank the options that only removed runs offered, but for the corrected answer. A lone letter tells nothing."""
    query = "SELECT DISTINCT question, choices, coalesce(published_gold, gold) FROM responses WHERE question_no = ?"
    rows = connection.execute(query, [entry.number]).fetchall()
    texts = [text for question, choices, gold in rows for text in (question or "", *(choices or ()), *gold)]
    chosen = ",".join(entry.gold).split(",")
    options = tuple(
        text if len(text) < 2 or option_label(at) in chosen or any(text in each for each in texts) else ""
        for at, text in enumerate(entry.options)
    )
    if options != entry.options:
        connection.execute("DELETE FROM changes WHERE (benchmark, id) = (?, ?)", [entry.benchmark, entry.id])
        add(connection, [replace(entry, options=options)])


def _is_gone(entry: Change, runs: set[str], questions: set[tuple[str, str]]) -> bool:
    if not isinstance(entry, Dismissal):
        return isinstance(entry, OnQuestion) and entry.number is None
    if not questions >= {(entry.dataset, entry.question_id), entry.other}:
        return True
    # Format 2 did not record which run a finding was about, so its words may be a removed run's.
    return runs.isdisjoint(entry.runs) if entry.runs else bool(entry.format_2 and not entry.question_id)


def row_mark(table: str, row: dict[str, Any]) -> str:
    """Tells a row that names a model from that model's other rows."""
    if table == "runs":
        return run_mark(RunKey(*(row[name] for name in RunKey._fields)), named=False)
    names = ("alias", "benchmark", "dataset", "format", "method", "label", "metric", "origin", "source")
    return mark(table, *map(row.get, names))


def migrate(connection: DuckDBPyConnection) -> None:
    """Move the changes of formats 1 and 2 from their own tables into the log."""
    tables = {"Correction": "corrections", "Dismissal": "dismissals"}
    rows = [(kind, row) for kind, table in tables.items() for row in dicts(connection, f"FROM {table}")]
    named = list(_logged_renames(connection))
    explained = new_names((row["old"], row["new"]) for row in named)
    named += [row for row in dicts(connection, "FROM renames") if row["old"] not in explained]
    upgraded = [from_format_2(*each) for each in (*rows, *(("Rename", row) for row in named))]
    add(connection, (record_from(KINDS[kind], fields) for kind, fields in upgraded))
    connection.execute(
        "DROP TABLE corrections; DROP TABLE dismissals; DROP TABLE renames; DROP TABLE rename_log"
    )


def _logged_renames(connection: DuckDBPyConnection) -> Iterator[dict[str, Any]]:
    runs = {row["run_id"]: row_mark("runs", row) for row in dicts(connection, "FROM runs")}
    for place, old, new, run_ids, merged, text in connection.execute("FROM rename_log ORDER BY 1").fetchall():
        moved, touched = [runs[run_id] for run_id in run_ids if run_id in runs], json.loads(text)
        if len(touched["models"]) > 1:  # the merge deleted the old name's details
            [details] = (row for row in touched.pop("models") if row[0] == old)
            connection.execute(f"INSERT INTO models VALUES ({', '.join('?' * len(details))})", details)
        for table in touched.keys() - {"renames"}:
            columns = connection.table(table).columns
            rows = (dict(zip(columns, row, strict=False)) for row in touched[table])
            moved += [row_mark(table, row) for row in rows if row["model"] == old]
        yield {"id": f"{place:06}-{mark(old, new)}", "old": old, "new": new, "merged": merged, "moved": moved}
