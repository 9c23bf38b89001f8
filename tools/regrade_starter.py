"""Grade the starter results by today's rules: `python tools/regrade_starter.py`. It asks no model."""

import tempfile
from dataclasses import replace
from pathlib import Path

import leaderboard
from leaderboard.actions.import_results.job import GRADING, ingest
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.walk import find_sources
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.paths import DATA_DIR
from leaderboard.records import RULES, Item, Response
from leaderboard.store.database import Database


def regraded(item: Item) -> Item:
    """The new verdict takes the old one's place, as the starter ships no history."""
    if not isinstance(item, Response):
        return item
    verdicts = [grade_by_rules(item) if verdict.grader == RULES else verdict for verdict in item.verdicts]
    return replace(item, verdicts=verdicts)


def main() -> None:
    for path in sorted((DATA_DIR / "starter").glob("*.parquet")):
        with tempfile.TemporaryDirectory() as scratch:
            db = Database(Path(scratch) / "starter.duckdb")
            [(reader, source)] = find_sources([path], ReadOptions(), Path(scratch), GRADING).sources
            ingest(db, map(regraded, reader.read(source)), path.name)
            leaderboard.export(path, db=db.path)
        print(path.name)


if __name__ == "__main__":
    main()
