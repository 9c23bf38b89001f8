"""The CPU time of `leaderboard rank` on a small database, against that of importing DuckDB and pandas."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import leaderboard

ROUNDS = 7
BASELINE = ["-c", "import duckdb, pandas"]
RANK = ["-m", "leaderboard", "rank"]


def cpu_seconds(arguments: list[str], environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        results, db = Path(folder, "results.csv"), Path(folder, "results.duckdb")
        rows = [f"model-{m},Question {q}?,{int(q % 5 > m)}" for m in range(4) for q in range(50)]
        results.write_text("\n".join(["model,question,correct", *rows]), encoding="utf-8")
        leaderboard.import_results(results, db=db)
        # An installed package has its bytecode, so a first round, which is not counted, writes that.
        environment = os.environ | {
            "LEADERBOARD_DB": str(db),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(Path(folder, "bytecode")),
        }
        rounds = [[cpu_seconds(each, environment) for each in (BASELINE, RANK)] for _ in range(1 + ROUNDS)]
    baseline, rank = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"rank: {rank:.2f} CPU s, {rank / baseline:.2f} times the {baseline:.2f} s of `{BASELINE[1]}`")


if __name__ == "__main__":
    main()
