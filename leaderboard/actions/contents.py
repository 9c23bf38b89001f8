"""What a database holds, for a front end to offer."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from leaderboard.actions import starter
from leaderboard.actions.selection import dataset_names
from leaderboard.analysis.frames import for_lookup
from leaderboard.store import facts, reads
from leaderboard.store.cache import per_revision
from leaderboard.store.conversions import kept_questions
from leaderboard.store.database import Database


@dataclass(frozen=True, eq=False)
class Contents:
    db: Database

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The rows of `store.reads.runs`. `shipped` marks the starter results."""
        return _runs(self.db)

    @property
    def benchmarks(self) -> list[str]:
        return list(self._by_benchmark)

    def benchmarks_with(self, models: Collection[str | None]) -> list[str]:
        return [name for name, own in self._models.items() if not own.isdisjoint(models)]

    def runs_of(self, benchmark: str | None) -> pd.DataFrame:
        return self._by_benchmark[benchmark] if benchmark in self._by_benchmark else self.runs[:0]

    @cached_property
    def _models(self) -> dict[str, set[str]]:
        return {name: set(runs.model) for name, runs in self._by_benchmark.items()}

    @cached_property
    def _by_benchmark(self) -> dict[str, pd.DataFrame]:
        return {str(name): runs for name, runs in self.runs.groupby("benchmark", sort=False)}

    def among(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Those rows of some scores whose runs are all here."""
        is_here = list(map(set(self.runs.run_id.tolist()).issuperset, rows.stored_ids.tolist()))
        return rows if all(is_here) else rows[is_here]

    def datasets(self, benchmark: str) -> list[str]:
        """With the names of their groups."""
        return dataset_names(self.db, benchmark)

    def response_counts(self) -> "pd.Series[int]":
        return self.runs.run_id.map(reads.response_counts(self.db))

    def is_converted(self, benchmark: str) -> bool:
        return kept_questions(self.db, benchmark) is not None

    def is_whole(self, benchmark: str | None) -> bool:
        """Whether these are all of the benchmark's runs and questions."""
        return True

    def latest(self, among: Sequence[str]) -> str:
        """The benchmark to open on: the user's latest results come before the starter set."""
        if (served := os.environ.get("LEADERBOARD_OPENING_BOARD", "")) in among:  # set by `serve PATH`
            return served
        return max(among, key=lambda name: (self._last_runs.get(name, -1), name == starter.BENCHMARK))

    @cached_property
    def _last_runs(self) -> dict[str, int]:
        own = self.runs[~self.runs.shipped].sort_values("run_id")
        return dict(zip(own.benchmark, own.run_id, strict=True))


@per_revision()
def _runs(db: Database) -> pd.DataFrame:
    runs = reads.runs(db)
    return for_lookup(runs.assign(shipped=runs.run_id.isin(starter.shipped_runs(db).run_id)))


def details_of(db: Database, models: Iterable[str]) -> pd.DataFrame:
    """Indexed by model. Details given under an alias count too."""
    return _details(db, tuple(dict.fromkeys(models))).copy(deep=False)


@per_revision()
def _details(db: Database, names: tuple[str, ...]) -> pd.DataFrame:
    aliases = facts.aliases(db)
    known = facts.model_details(db).set_index("model")
    known.index = pd.Index([aliases.get(name, name) for name in known.index])
    return (
        known[~known.index.duplicated()]
        .reindex([aliases.get(name, name) for name in names])
        .set_axis(list(names))
    )
