"""The runs that a view selects."""

from dataclasses import replace

import pandas as pd

from leaderboard.errors import LeaderboardError, check_names, listed
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.view import View


def benchmark_of(db: Database, name: str | None) -> str:
    known = reads.benchmarks(db)
    if not known:
        raise LeaderboardError(
            f"{db.path}: no results yet; add some with `leaderboard import` or `leaderboard fetch`"
        )
    if name is None and len(known) > 1:
        raise LeaderboardError(f"there are several benchmarks; choose one with --benchmark: {listed(known)}")
    check_names("benchmark", [name] if name is not None else [], known)
    return known[0] if name is None else name


def resolve(db: Database, selection: View) -> View:
    """Name the benchmark, and refuse names that the data lacks: a typo must not look like an empty result."""
    benchmark = benchmark_of(db, selection.benchmark)
    runs = reads.runs(db, benchmark)
    check_names("dataset", selection.datasets, reads.datasets(db, benchmark))
    check_names("model", selection.models, runs.model)
    check_names("method", selection.methods, runs.method)
    check_names("format", [selection.format] if selection.format else [], runs.format)
    check_names("label", [selection.label] if selection.label else [], runs.label)
    check_names("grader", [selection.grader] if selection.grader else [], graders_of(runs))
    return replace(selection, benchmark=benchmark)


def select_runs(db: Database, selection: View) -> pd.DataFrame:
    """The rows of `store.reads.runs` that the selection covers."""
    selection = resolve(db, selection)
    return filter_runs(reads.runs(db, selection.benchmark), selection).reset_index(drop=True)


def filter_runs(runs: pd.DataFrame, selection: View) -> pd.DataFrame:
    """Keeps the index."""
    wanted = {
        "model": selection.models,
        "method": selection.methods,
        "format": [selection.format] if selection.format else None,
        "label": None if selection.label is None else [selection.label],
    }
    for column, names in wanted.items():
        if names:
            runs = runs[runs[column].isin(names)]
    return runs


def graders_of(runs: pd.DataFrame) -> list[str]:
    return sorted({grader for graders in runs.graders for grader in graders} | set(runs.primary_grader))
