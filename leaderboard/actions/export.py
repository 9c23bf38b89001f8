"""Stored runs out to one file, or to a folder of partitioned Parquet. It appears whole or not at all."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Unpack

import pandas as pd

from leaderboard.actions.selection import benchmark_of, filter_runs
from leaderboard.errors import LeaderboardError, check_names
from leaderboard.formats.writing.export_rows import Record, export_record
from leaderboard.formats.writing.writers import partition_folder, write_parquet, writer_for
from leaderboard.paths import Location
from leaderboard.records import Run, RunKey, verdict_in_effect
from leaderboard.store import facts, reads
from leaderboard.store.database import Database
from leaderboard.store.sample_places import sample_places
from leaderboard.view import Selection, View, view_of

_PARTITIONS = ("benchmark", "model")


def export(
    path: Location,
    *,
    db: Location | None = None,
    partitioned: bool = False,
    progress: Callable[[int, int | None], None] | None = None,
    **filters: Unpack[Selection],
) -> pd.DataFrame:
    """Write responses with all their verdicts, in the format that the name ends in. Returns a row a run.

    With `partitioned`, `path` is a new folder, laid out as `benchmark=B/model=M/part-N.parquet`.
    """
    database, target = Database(db), Path(path).expanduser()
    write = None if partitioned else writer_for(target)
    if target.resolve() == database.path:
        raise LeaderboardError(f"{target}: this is the database itself; name another file")
    selection = view_of(filters, Selection)
    job = _Export(database, selection, progress or (lambda done, total: None))
    with _draft(target, folder=partitioned) as draft:
        if write:
            write(draft, chain.from_iterable(map(job.records, job.run_ids)))
        else:
            _write_partitions(draft, job)
        job.check()
    return pd.DataFrame({**key._asdict(), "responses": amount} for key, amount in job.written.items())


class _Export:
    def __init__(self, db: Database, selection: View, progress: Callable[[int, int | None], None]) -> None:
        self.db, self.datasets, self.progress = db, selection.datasets, progress
        # In the order stored, so that an import pairs the questions as they are paired here.
        self.runs = {
            int(str(row.run_id)): Run(
                reads.run_key(row), str(row.primary_grader), str(row.origin), json.loads(str(row.settings))
            )
            for row in _chosen_runs(db, selection).sort_values("run_id").itertuples()
        }
        self.run_ids = list(self.runs)
        self.sizes = {run_id: reads.response_counts(db).get(run_id, 0) for run_id in self.runs}
        self.places = sample_places(db)
        self.written: Counter[RunKey] = Counter()
        self.passed, self.total = 0, sum(self.sizes.values())

    def records(self, run_id: int) -> Iterator[Record]:
        run, before = self.runs[run_id], self.passed
        excluded = facts.exclusions(self.db, run.key.benchmark)
        for response in reads.iter_responses(self.db, run_id):
            self.passed += 1
            if not self.passed % 1000:
                self.progress(self.passed, self.total)
            if not self.datasets or response.dataset in self.datasets:
                self.written[run.key] += 1
                in_effect = verdict_in_effect(response, str(run.primary_grader))
                places = self.places.get(response.id or 0, ())
                yield export_record(response, in_effect, run, excluded.get(response.dataset), places)
        # No lock is held between pages, so that a long export holds up nobody.
        if self.passed - before < self.sizes[run_id]:
            raise LeaderboardError(f"{run.key}: another command changed this run meanwhile; export it again")

    def check(self) -> None:
        if not self.written:
            raise LeaderboardError(
                "no response matches all of these filters; `leaderboard rank` lists the runs"
            )


def _chosen_runs(db: Database, selection: View) -> pd.DataFrame:
    """Unlike a report, an export can span benchmarks."""
    if selection.benchmark or not reads.benchmarks(db):
        benchmark_of(db, selection.benchmark)
    runs = reads.runs(db, selection.benchmark)
    datasets = chain.from_iterable(reads.datasets(db, name) for name in set(runs.benchmark))
    check_names("dataset", selection.datasets, list(datasets))
    check_names("model", selection.models, runs.model)
    check_names("method", selection.methods, runs.method)
    check_names("label", [selection.label] if selection.label else [], runs.label)
    return filter_runs(runs, selection)


def _write_partitions(root: Path, job: _Export) -> None:
    spellings: dict[str, Path] = {}
    for number, (run_id, run) in enumerate(job.runs.items()):
        records = job.records(run_id)
        if (first := next(records, None)) is None:
            continue
        folder = root
        for column in _PARTITIONS:
            folder /= partition_folder(column, first[column])
            if spellings.setdefault(str(folder).casefold(), folder).name != folder.name and folder.exists():
                raise LeaderboardError(
                    f"{run.key}: this disk cannot tell apart names that differ in case; export one file"
                )
        folder.mkdir(parents=True, exist_ok=True)
        write_parquet(folder / f"part-{number:05}.parquet", chain([first], records), _PARTITIONS)


@contextmanager
def _draft(target: Path, *, folder: bool) -> Iterator[Path]:
    """A path beside the target, which takes the target's place if all goes well."""
    try:
        if folder and target.exists() and (target.is_file() or any(target.iterdir())):
            raise LeaderboardError(f"{target}: it already exists; name a new or an empty folder")
        if not folder and target.is_dir():
            raise LeaderboardError(f"{target}: this is a folder; name a file, or pass --partitioned")
        final = target.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=final.parent) as scratch:
            yield Path(scratch, final.name)
            if final.is_dir():
                final.rmdir()
            Path(scratch, final.name).replace(final)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise LeaderboardError(
            f"{target}: cannot write ({cause}); check the free space and permissions"
        ) from None
