"""The CPU time of loading the starter results, against that of importing DuckDB and pandas.

Each is a process of its own, so the loading includes starting Python and importing Marksheet.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROUNDS = 5
BASELINE = "import duckdb, pandas"
LOADING = """
import sys
from leaderboard.actions import starter
from leaderboard.store.database import Database
starter.load_at_first_launch(Database(sys.argv[1]))
"""


def cpu_seconds(program: str, *arguments: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", program, *arguments], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rounds = [
            (cpu_seconds(BASELINE), cpu_seconds(LOADING, Path(folder) / f"{number}.duckdb"))
            for number in range(ROUNDS)
        ]
    baseline, loading = (median(times) for times in zip(*rounds, strict=True))
    print(f"Loading the starter results: {loading:.2f} CPU s; `{BASELINE}`: {baseline:.2f} CPU s")
    print(f"Ratio of the medians of {ROUNDS} rounds: {loading / baseline:.1f}")


if __name__ == "__main__":
    main()
