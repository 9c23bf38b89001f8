"""The audit's CPU time: in full, and after a restart, an override and a rename; on short runs and on long ones."""

import multiprocessing
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable

import leaderboard
from benchmarks import generated
from leaderboard.actions import reviews
from leaderboard.actions.audit import audit
from leaderboard.store.database import Database

SHAPES = ((10, 50_000), (1_000, 500))  # runs and questions
OVERRIDES = 3

# The best run is among those that vote on gold answers, so a change to it costs the most.
_IN_BEST_RUN = """
    SELECT min(response_id) FROM responses JOIN verdict_log USING (run_id, response_id, verdict_id)
    WHERE correct GROUP BY run_id ORDER BY count(*) DESC LIMIT 1
"""


def seconds(db: Database) -> float:
    start = time.process_time()
    audit(db=db.path)
    return time.process_time() - start


def restarted(work: Callable[[Database], float], db: Database) -> float:
    """In a fresh process, which has only what was kept on disk."""
    with multiprocessing.get_context("spawn").Pool(1) as fresh:
        return fresh.apply(work, [db])


def override(db: Database) -> Database:
    [(response_id,)] = db.rows(_IN_BEST_RUN)
    reviews.override(db, response_id, False, "benchmark", "a timed write")
    return db


def after_override(db: Database) -> float:
    """As in the dashboard, where verdicts are overruled: the process has audited before."""
    seconds(db)
    return statistics.median(seconds(override(db)) for _ in range(OVERRIDES))


def main() -> None:
    wholes = []
    for runs, questions in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = folder
            db = Database(shutil.copy(generated.shaped(runs // 2, questions), folder))
            wholes.append(full := restarted(seconds, db))
            after = {"a restart": restarted(seconds, db), "an override": restarted(after_override, db)}
            both = (restarted(seconds, override(db)) for _ in range(OVERRIDES))
            after["an override and a restart"] = statistics.median(both)
            leaderboard.rename("generated-000", "renamed", db=db.path)
            after["a rename and a restart"] = restarted(seconds, db)
        print(f"{runs:,} runs of {questions:,} questions: in full {full:.1f} s")
        for write, taken in after.items():
            print(f"  after {write} {taken:.2f} s (1/{full / taken:.1f})", flush=True)
    print(f"many short runs cost {wholes[1] / wholes[0]:.2f} times as much as a few long ones")


if __name__ == "__main__":
    main()
