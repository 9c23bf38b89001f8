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
    connection.execute("SET enable_progress_bar = false")
    connection.execute(f"CREATE TABLE results AS FROM {sys.argv[1]}; CHECKPOINT")
"""
_USAGE = """, 100 + hash(question_id) % 900 AS input_tokens, hash(response) % 2000 AS output_tokens,
    hash(model, response) % 1000000 / 1e5 AS seconds"""


def table(path: Path) -> str:
    return f"read_parquet('{path}/*.parquet', union_by_name = true)" if path.is_dir() else f"'{path}'"


def written(ending: str, runs: int, *, usage: bool = False) -> Path:
    """Ten runs of 50,000 questions in one file. For more runs, each is cut into parts."""
    path = generated.FOLDER / f"runs-{runs}{'-usage' * usage}.{ending}"
    if not path.exists():
        model = f"model || '-' || question_id[2:]::INTEGER % {runs // 10} AS model"
        choices = ", to_json(choices)::VARCHAR AS choices" if ending == "csv" else ""
        source = table(generated.files(generated.FULL, models=5))
        rows = f"SELECT * REPLACE ({model}{choices}) {_USAGE * usage} FROM {source}"
        duckdb.execute(f"COPY ({rows}) TO '{(draft := path.with_stem('unfinished'))}'")
        draft.replace(path)
    return path


CASES: dict[str, Callable[[], Path]] = {
    "parquet": lambda: written("parquet", 10),
    "csv": lambda: written("csv", 10),
    "many-runs": lambda: written("parquet", 1000),
    "usage": lambda: written("parquet", 10, usage=True),
    "many-files": lambda: generated.files(2_500),  # 200 runs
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
