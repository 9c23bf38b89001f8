"""The CPU time of `leaderboard import`, beside DuckDB's bare load of the same file with a checkpoint."""

import argparse
import tempfile
from pathlib import Path

import duckdb

from benchmarks import generated
from leaderboard.store.database import Database

_BARE = """
import sys, duckdb
with duckdb.connect(sys.argv[2]) as connection:
    connection.execute(f"CREATE TABLE results AS FROM '{sys.argv[1]}'; CHECKPOINT")
"""
_QUESTIONS = 2_500  # in each of 200 runs


def written(folder: Path, ending: str, runs: int) -> Path:
    """The generated responses as this many runs. Fewer runs have more questions each, and the reverse."""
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
    path = folder / f"runs-{runs}.{ending}"
    source = f"read_parquet('{generated.files(_QUESTIONS)}/*.parquet', union_by_name = true)"
    choices = ", to_json(choices)::VARCHAR AS choices" if ending == "csv" else ""
    duckdb.execute(f"COPY (SELECT * REPLACE ({changes}{choices}) FROM {source}) TO '{path}'")
    return path


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    seconds = {}
    for ending, runs in (("parquet", 10), ("csv", 10), ("parquet", 1000)):
        with tempfile.TemporaryDirectory() as folder:
            path, db = written(Path(folder), ending, runs), Database(Path(folder, "ours.duckdb"))
            bare = generated.measure("-c", _BARE, path, Path(folder, "bare.duckdb"))
            ours = generated.measure("-m", "leaderboard", "import", path, "--db", db.path)
            [(rows, stored)] = db.rows("SELECT count(*), count(DISTINCT run_id) FROM responses")
        seconds[ending, runs] = ours.cpu_seconds
        print(
            f"{ending}, {rows:,} rows in {stored:,} runs: {ours.cpu_seconds:.1f} CPU s; "
            f"DuckDB {bare.cpu_seconds:.1f} CPU s; {ours.cpu_seconds / bare.cpu_seconds:.1f} times",
            flush=True,
        )
    print(f"1,000 runs take {seconds['parquet', 1000] / seconds['parquet', 10]:.1f} times as long as 10.")


if __name__ == "__main__":
    main()
