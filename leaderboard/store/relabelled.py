"""A database as a report without texts reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from leaderboard.store.database import Database
from leaderboard.store.engines import quoted
from leaderboard.store.readers import Reader


@dataclass(frozen=True)
class Relabelled(Database):
    """Some runs have other labels, and no excluded dataset has a reason. The file stays as it is."""

    labels: tuple[tuple[str, str, str], ...]  # a benchmark, a stored label, and what stands in for that

    def label(self, benchmark: str | None, stored: str) -> str:
        return next((public for *key, public in self.labels if key == [benchmark, stored]), stored)

    @contextmanager
    def _opened(self, sandboxed: bool = False, spill: Path | None = None) -> Iterator[Reader]:
        cases = "".join(
            "WHEN benchmark = {} AND label = {} THEN {} ".format(*map(quoted, each)) for each in self.labels
        )
        label = f"CASE {cases} ELSE label END" if cases else "label"
        with super()._opened(sandboxed, spill) as reader:
            # A temporary view hides the table of its name, on this connection alone.
            reader.connection.execute(f"""
                CREATE OR REPLACE TEMP VIEW runs AS SELECT * REPLACE ({label} AS label) FROM marksheet.runs;
                CREATE OR REPLACE TEMP VIEW exclusions AS
                SELECT benchmark, dataset, 'the reason is withheld' AS reason FROM marksheet.exclusions
            """)
            yield reader
