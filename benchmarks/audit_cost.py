"""The audit's CPU time: in full, and after a restart, an override and a rename; on short runs and on long ones."""

import os
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks import generated
from leaderboard.store import renaming, reviews
from leaderboard.store.database import Database

SHAPES = ((10, 50_000), (1_000, 500))  # runs and questions
OVERRIDES = 3

# The best run is among those that vote on gold answers, so a change to it costs the most.
_IN_BEST_RUN = """
    SELECT min(response_id) FROM responses JOIN verdict_log USING (run_id, response_id, verdict_id)
    WHERE correct GROUP BY run_id ORDER BY count(*) DESC LIMIT 1
"""
_TIMED = """
import sys, time
from leaderboard import audit
start = time.process_time()
audit(db=sys.argv[1])
print(time.process_time() - start)
"""


def database(runs: int, questions: int) -> Path:
    path = generated.FOLDER / f"audit-{runs}x{questions}.duckdb"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            generated.write(Path(folder), questions, models=runs // 2)
            generated.measure("-m", "leaderboard", "import", folder, "--db", path.with_suffix(".draft"))
        path.with_suffix(".draft").replace(path)
    return path


def seconds(db: Database) -> float:
    """Each audit is in a fresh process, so it has only what was kept on disk."""
    return float(generated.measure("-c", _TIMED, db.path).printed)


def after_override(db: Database) -> float:
    [(response_id,)] = db.rows(_IN_BEST_RUN)
    reviews.override(db, response_id, False, "benchmark", "a timed write")
    return seconds(db)


def main() -> None:
    wholes = []
    for runs, questions in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = folder
            db = Database(shutil.copy(database(runs, questions), folder))
            wholes.append(full := seconds(db))
            restart = seconds(db)
            override = statistics.median(after_override(db) for _ in range(OVERRIDES))
            renaming.rename_model(db, "generated-000", "renamed")
            rename = seconds(db)
        print(
            f"{runs:,} runs of {questions:,} questions: in full {full:.1f} s; after a restart {restart:.2f} s; "
            f"after one override {override:.2f} s (1/{full / override:.1f}); after a rename {rename:.2f} s",
            flush=True,
        )
    print(f"many short runs cost {wholes[1] / wholes[0]:.2f} times as much as a few long ones")


if __name__ == "__main__":
    main()
