"""How long the dashboard's first launch spends loading the starter results."""

import tempfile
import time
from pathlib import Path

from leaderboard.actions import starter
from leaderboard.store import reads
from leaderboard.store.database import Database


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db, start = Database(Path(folder) / "results.duckdb"), time.process_time()
        starter.load_at_first_launch(db)
        seconds = time.process_time() - start
        print(f"{sum(reads.response_counts(db).values()):,} starter responses in {seconds:.1f} CPU s")


if __name__ == "__main__":
    main()
