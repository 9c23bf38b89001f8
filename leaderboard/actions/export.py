"""Stored runs out to one file, or to a folder of partitioned Parquet. It appears whole or not at all."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from leaderboard.actions.correct.entries import placed_in
from leaderboard.actions.selection import benchmark_of, check_across_benchmarks
from leaderboard.analysis.scope import filter_runs
from leaderboard.changes import MODELS, Dismissal, OnQuestion, Rename, Undo
from leaderboard.errors import LeaderboardError, cannot_write, option
from leaderboard.formats.writing.export_rows import Record, carry_pictures, export_record, with_additions
from leaderboard.formats.writing.writers import write_partitions, writer_for
from leaderboard.paths import Location
from leaderboard.records import Alias, Change, Claim, Definition, Exclusion, Fact, ModelDetails, Run, RunKey
from leaderboard.scratch import scratch_folder
from leaderboard.store import facts, reads
from leaderboard.store.database import Database
from leaderboard.store.pictures import find_picture
from leaderboard.store.samples import sample_places
from leaderboard.view import Selection, View, view_of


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
    view = view_of(filters, Selection)
    written = export_view(Database(db), view, Path(path).expanduser(), partitioned, progress)
    return pd.DataFrame({**key._asdict(), "responses": amount} for key, amount in written.items())


def export_view(
    db: Database,
    view: View,
    target: Path,
    partitioned: bool,
    progress: Callable[[int, int | None], None] | None,
) -> Counter[RunKey]:
    """Write the view's responses to `target`, and return how many of each run were written."""
    write = write_partitions if partitioned else writer_for(target)
    if target.resolve() == db.path:
        raise LeaderboardError(f"{target}: this is the database itself; name another file")
    # In the order stored, so that an import pairs the questions as they are paired here.
    runs, written = _chosen_runs(db, view).sort_values("run_id"), Counter[RunKey]()
    places, sizes, passed = sample_places(db), reads.response_counts(db), count(1)
    total, carried = sum(sizes[run_id] for run_id in runs.run_id), set[str]()

    def records(row: Any) -> Iterator[Record]:
        run = Run(reads.run_key(row), row.primary_grader, row.origin, json.loads(row.settings))
        excluded, left = facts.exclusions(db, row.benchmark), sizes[row.run_id]
        if partitioned:  # each run's file can be imported alone
            carried.clear()
        for response in reads.iter_responses(db, row.run_id):
            left -= 1
            if progress and not (done := next(passed)) % 1000:
                progress(done, total)
            if not view.datasets or response.dataset in view.datasets:
                written[run.key] += 1
                in_turns = (turn["parts"] for turn in response.transcript or ())
                carry_pictures(chain(response.pictures or (), *in_turns), carried, partial(find_picture, db))
                yield export_record(
                    response, run, excluded.get(response.dataset), places.get(response.id or 0, ())
                )
        # No lock is held between pages, so that a long export holds up nobody.
        if left > 0:
            raise LeaderboardError(f"{run.key}: another command changed this run meanwhile; export it again")

    with _draft(target, folder=partitioned) as draft:
        rows = chain.from_iterable(map(records, runs.itertuples()))
        write(draft, with_additions(rows, _additions(db, view, runs)))
        if not written:
            raise LeaderboardError(
                "no response matches all of these filters; `leaderboard rank` lists the runs"
            )
    return written


def _chosen_runs(db: Database, selection: View) -> pd.DataFrame:
    """The runs that the view selects. Unlike a report, an export can span benchmarks."""
    if selection.benchmark or not reads.benchmarks(db):
        benchmark_of(db, selection.benchmark)
    runs = reads.runs(db, selection.benchmark)
    datasets = chain.from_iterable(reads.datasets(db, name) for name in set(runs.benchmark))
    check_across_benchmarks(selection, runs, datasets)
    return filter_runs(runs, selection)


def _additions(db: Database, view: View, runs: pd.DataFrame) -> list[Fact]:
    """All that users have added; in a filtered export, what concerns its benchmarks, models and datasets."""
    benchmarks, models, aliases = set(runs.benchmark), set(runs.model), facts.aliases(db)
    keys = set(reads.run_keys(runs))
    everything = len(runs) == len(reads.runs(db)) and not (view.benchmark or view.models or view.datasets)

    renamed, standing = facts.renames(db), facts.log(db, MODELS).standing(Rename)

    def wanted(fact: Fact) -> bool:
        if isinstance(fact, Rename):
            return renamed.get(fact.new, fact.new) in models and fact in standing
        if isinstance(fact, Alias | ModelDetails):
            return fact.model in models
        if isinstance(fact, Definition | Change) and not isinstance(fact, OnQuestion | Dismissal):
            return fact.benchmark in benchmarks
        if fact.benchmark not in benchmarks or (view.datasets and fact.dataset not in view.datasets):
            return False
        if isinstance(fact, Claim) and fact.with_run:
            return (fact.benchmark, fact.model, fact.format, fact.method, fact.label) in keys
        return not (isinstance(fact, Claim) and view.models) or aliases.get(fact.model, fact.model) in models

    # An exclusion has a column of its own. A fact under a former name was set aside by a merge.
    chosen = [
        fact
        for fact in facts.stored_facts(db)
        if not isinstance(fact, Exclusion)
        and getattr(fact, "model", None) not in renamed
        and (everything or wanted(fact))
    ]
    ids, moved = {fact.id for fact in chosen if isinstance(fact, Change)}, placed_in(db, keys)
    return [
        moved.get(fact, fact) if isinstance(fact, Change) else fact
        for fact in chosen
        if not isinstance(fact, Undo) or fact.entry in ids
    ]


@contextmanager
def _draft(target: Path, *, folder: bool) -> Iterator[Path]:
    """A path beside the target, which takes the target's place if all goes well."""
    try:
        if folder and target.exists() and (target.is_file() or any(target.iterdir())):
            raise LeaderboardError(f"{target}: it already exists; name a new or an empty folder")
        if not folder and target.is_dir():
            raise LeaderboardError(
                f"{target}: this is a folder; name a file, or pass {option('partitioned')}"
            )
        final = target.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(final.parent) as scratch:
            yield (scratch / final.name)
            if final.is_dir():
                final.rmdir()
            (scratch / final.name).replace(final)
    except OSError as error:
        raise cannot_write(target, error) from None
