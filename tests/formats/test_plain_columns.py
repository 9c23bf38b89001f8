"""A table that is read in columns gives exactly what it gives row by row, or else is left to that."""

import csv
import json
import random
from collections import Counter, defaultdict
from dataclasses import replace

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading import write

from leaderboard.actions.import_results.job import importing
from leaderboard.formats.files import arrow_tables
from leaderboard.formats.files.arrow_tables import UnusualError
from leaderboard.formats.tables import plain_columns
from leaderboard.paths import DATA_DIR
from leaderboard.store.database import Database

USUAL = {
    "model": ["m", " m", "é", "é", "N/A"],
    "dataset": ["art", "law", ""],
    "format": ["mcq", "open", ""],
    "question": ["Why?", 'Say "so",\nplease', "", "[1] Who?", None],
    "choices": [["x", "y"], ["y", "x", ""], None, []],
    "gold": ["A", "y", "(b)", '["x", "z"]', "1\n#### one", "", None],
    "response": ["x", "", " a\r\nb ", "None", None],
    "prompt": ["Answer.", "", None],
    "extracted": ["x", "B", "neither", "", None],
    "reason": ["Because.", "", None],
    "status": ["", "ok"],
    "trial": ["0", "1", ""],
    "attempt": ["0", "1"],
    "subject": ["a", "b", ""],
    "input_tokens": ["1,200", "3", ""],
    "notes": ["ignored"],
}
UNUSUAL = {
    "gold": "1",
    "correct": "maybe",
    "id": "0",
    "model": "",
    "question": '[{"role": "user", "content": "Hi"}]',
}


STAGED = {
    "staged": "SELECT run, * EXCLUDE (run, source, seq) FROM staged ORDER BY run, seq",
    "staged_verdicts": """
        SELECT v.run, question_id, v.* EXCLUDE (run, source, seq, number)
        FROM staged_verdicts v JOIN staged USING (seq) ORDER BY v.run, number
    """,
}


def staged(path, options):
    """All that the reading hands to the store: each run's rows in order, and what else the sources said."""
    with importing(Database(path.with_name("unused.duckdb"))) as job:
        job.read_paths([path], options)
        job.stage.finish()
        said = [replace(source, notes=sorted(source.notes)) for source in job.sources.results.values()]
        rows = defaultdict(list)
        if said:
            keys = {number: key for key, number in job.stage.runs.items()}
            job.stage.show(connection := duckdb.default_connection().cursor(), keys)
            for view, query in STAGED.items():
                for run, *cells in connection.execute(query).fetchall():
                    rows[view, keys[run]].append(cells)
        return job.summary.failed, said, rows


@pytest.fixture
def both_ways(monkeypatch):
    """Compares the two readings of a file, and returns whether it was read in columns to its end."""

    def compare(path, **options):
        finished, read = [], plain_columns.read

        def watched(source):
            yield from read(source)
            finished.append(True)

        def refused(source):
            raise UnusualError
            yield

        found = []
        for reader in watched, refused:
            with monkeypatch.context() as patch:
                patch.setattr(plain_columns, "read", reader)
                found.append(staged(path, options))
        assert found[0] == found[1]
        assert found[0][2] or not finished
        return bool(finished)

    return compare


@pytest.mark.parametrize("name", ["system_prompt", "system"])
def test_a_system_prompt(tmp_path, both_ways, name):
    rows = "m,1,Be brief.,Why?,So.,1\nm,2,,How?,So.,0\nm,3,Be brief.,,So.,0\n"
    assert both_ways(write(tmp_path / "a.csv", f"model,id,{name},prompt,response,correct\n{rows}"))


@pytest.mark.slow
def test_random_tables(tmp_path, both_ways):
    ways = Counter()
    for seed in range(14):
        draw = random.Random(seed)
        names = ["model", *draw.sample(list(USUAL)[1:], 9)]
        records = [
            {name: draw.choice(USUAL[name]) for name in names}
            | {"id": f"{n}.0" if n % 7 else str(n), "correct": draw.choice(["1", "no", ""])}
            for n in range(40)
        ]
        if seed % 5 == 4:
            name = draw.choice([name for name in UNUSUAL if name in records[0]])
            records[-1] = records[0] | {"id": "99", name: UNUSUAL[name]}
        path = tmp_path / f"t{seed}.{'csv' if seed % 2 else 'parquet'}"
        if seed % 2:
            with path.open("w", newline="", encoding="utf-8") as file:
                cells = (
                    [json.dumps(cell) if isinstance(cell, list) else cell for cell in each.values()]
                    for each in records
                )
                csv.writer(file).writerows([list(records[0]), *cells])
        else:
            pq.write_table(pa.Table.from_pylist(records), path)
        ways[path.suffix, both_ways(path)] += 1
    assert (
        min(ways[".csv", True], ways[".parquet", True]) >= 3 and ways[".csv", False] + ways[".parquet", False]
    )


@pytest.mark.parametrize(
    ("rest", "in_columns"),
    [
        ('m,2,"a ""b""\n\nc",0', True),
        ('m,2,"a"b,0\n', False),
        ('m,2,"never closed,0\n', False),
        ("model,id,response,correct\nm,2,a,0\n", False),
        (",,,\n\nm,2,a,0\n", False),
        ("m,2,a\n", False),
        ("m,1,again,0\n", False),
    ],
)
def test_csv_in_small_pieces(tmp_path, both_ways, monkeypatch, rest, in_columns):
    monkeypatch.setattr(arrow_tables, "_BATCH_BYTES", 64)
    start = "".join(f'm,{n},"line\n{n}",1\n' for n in range(3, 40))
    assert (
        both_ways(write(tmp_path / "a.csv", f"\ufeffmodel,id,response,correct\r\nm,1,x,1\n{start}{rest}"))
        == in_columns
    )


def test_typed_cells_a_threshold_and_no_ids(tmp_path, both_ways):
    table = {
        "question": ["One?", "Two?", "Three?"],
        "score": [0.2, 0.9, float("nan")],
        "seconds": [1.5, None, 2],
    }
    pq.write_table(
        pa.table(table | {"model": pa.array(["m"] * 3).dictionary_encode()}), tmp_path / "a.parquet"
    )
    assert both_ways(tmp_path / "a.parquet", threshold=0.5)


def test_usage(tmp_path, both_ways):
    table = (
        'model,id,correct,latency_ms,cost,output_tokens\nm,1,1,1500,$1e-7,"1,200"\nm,2,1,,,\nm,3,0,,0,3.0\n'
    )
    assert both_ways(write(tmp_path / "a.csv", table))


def test_files_that_ask_the_same_questions_each_get_their_notes(tmp_path, both_ways):
    for model, first_id, gold in ("a", "1", "B"), ("b", "1.0", "y"), ("c", "1.0", "y"), ("d", "1", "B"):
        table = (
            f"model,format,id,A,B,gold,correct\n{model},mcq,{first_id},x,y,{gold},1\n{model},open,2,x,y,A,0\n"
        )
        write(tmp_path / "runs" / f"{model}.csv", table)
    assert both_ways(tmp_path / "runs")


def exported(tmp_path, name, change=lambda row: row, rows=60):
    """Rows from all over one of the starter results, which are exports."""
    table = pq.read_table(DATA_DIR / "starter" / f"{name}.parquet")
    some = table.take(list(range(0, len(table), len(table) // rows))).to_pylist()
    pq.write_table(pa.Table.from_pylist([*some[:-1], change(some[-1])], table.schema), tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


@pytest.mark.parametrize("name", ["starter-flan-t5-small", "elementary-flan-t5-small"])
def test_an_export(tmp_path, both_ways, name):
    assert both_ways(exported(tmp_path, name))


@pytest.mark.parametrize("cells", [{"verdicts": []}, {"score": 0.25}, {"review_samples": "[]"}], ids=str)
def test_an_edited_export_is_left_to_the_reader_of_rows(tmp_path, both_ways, cells):
    assert not both_ways(exported(tmp_path, "starter-flan-t5-large", lambda row: row | cells, rows=3))


def test_chats_beside_texts(tmp_path, both_ways):
    chat = '"[{""role"": ""user"", ""content"": ""Hi""}]"'
    table = f"model,id,correct,response,prompt\nm,1,1,x,{chat}\nm,2,1,x,\nm,3,0,y,Hi\n"
    assert both_ways(write(tmp_path / "a.csv", table))
