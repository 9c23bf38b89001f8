"""The CPU time of `leaderboard import`, beside DuckDB's bare load of the same files with a checkpoint."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb

from benchmarks import generated
from leaderboard.store.database import Database

# On one thread, as a second one only adds CPU time.
_BARE = """
import sys, duckdb
with duckdb.connect(sys.argv[2], config={"threads": 1}) as connection:
    connection.execute(f"CREATE TABLE results AS FROM {sys.argv[1]}; CHECKPOINT")
"""
_QUESTIONS = 2_500  # in each of 200 runs
_USAGE = """, 100 + hash(question_id) % 900 AS input_tokens, hash(response) % 2000 AS output_tokens,
    hash(model, response) % 1000000 / 1e5 AS seconds"""


def table(path: Path) -> str:
    return f"read_parquet('{path}/*.parquet', union_by_name = true)" if path.is_dir() else f"'{path}'"


def written(ending: str, runs: int, *, usage: bool = False) -> Path:
    """The generated responses in one file, as this many runs. Fewer runs have more questions each."""
    share = runs / 2 / generated.MODELS
    number = "model[-3:]::INTEGER"
    if share < 1:
        suffix = f"'-' || {number} % {round(1 / share)}"
        changes = (
            f"'generated-' || {number} // {round(1 / share)} AS model, question_id || {suffix} AS question_id, "
            f"question || {suffix} AS question"
        )
    else:
        changes = f"model || '-' || question_id[2:]::INTEGER % {round(share)} AS model"
    path = generated.FOLDER / f"runs-{runs}{'-usage' * usage}.{ending}"
    if not path.exists():
        choices = ", to_json(choices)::VARCHAR AS choices" if ending == "csv" else ""
        rows = f"SELECT * REPLACE ({changes}{choices}) {_USAGE * usage} FROM {table(generated.files(_QUESTIONS))}"
        duckdb.execute(f"COPY ({rows}) TO '{(draft := path.with_stem('unfinished'))}'")
        draft.replace(path)
    return path


CASES: dict[str, Callable[[], Path]] = {
    "parquet": lambda: written("parquet", 10),
    "csv": lambda: written("csv", 10),
    "many-runs": lambda: written("parquet", 1000),
    "usage": lambda: written("parquet", 10, usage=True),
    "many-files": lambda: generated.files(_QUESTIONS),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES, action="append")
    seconds = {}
    for case in parser.parse_args().only or CASES:
        with tempfile.TemporaryDirectory() as folder:
            path, db = CASES[case](), Database(Path(folder, "ours.duckdb"))
            bare = generated.measure("-c", _BARE, table(path), Path(folder, "bare.duckdb"))
            ours = generated.measure("-m", "leaderboard", "import", path, "--db", db.path)
            [(rows, stored)] = db.rows("SELECT count(*), count(DISTINCT run_id) FROM responses")
        seconds[case] = ours.cpu_seconds
        print(
            f"{case}, {rows:,} rows in {stored:,} runs: {ours.cpu_seconds:.1f} CPU s; "
            f"DuckDB {bare.cpu_seconds:.1f} CPU s; {ours.cpu_seconds / bare.cpu_seconds:.1f} times",
            flush=True,
        )
    if seconds.keys() >= {"parquet", "many-runs"}:
        print(f"1,000 runs take {seconds['many-runs'] / seconds['parquet']:.1f} times as long as 10.")


if __name__ == "__main__":
    main()
