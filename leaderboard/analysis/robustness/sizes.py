"""Accuracy, robustness and the format gap against model size."""

from dataclasses import replace

import pandas as pd

from leaderboard.actions.selection import resolve
from leaderboard.analysis import gap as format_gaps
from leaderboard.store import facts, reads
from leaderboard.store.database import Database
from leaderboard.view import View

_COLUMNS = ["measure", "benchmark", "setting", "model", "family", "parameters", "value", "low", "high"]


def by_size(db: Database, selection: View, scores: pd.DataFrame) -> pd.DataFrame:
    """One row for each measure and model of known size, from a score board of the selection.

    A line must not mix settings, so each measure takes the one that most models share. A benchmark with only
    one format borrows the gap from the benchmark that has it for most of these models.
    """
    selection = resolve(db, selection)
    details = facts.model_details(db).query("parameters > 0 and model in @scores.model")
    details = details.assign(family=details.family.fillna(details.model))[["model", "family", "parameters"]]
    if details.empty:
        return pd.DataFrame(columns=_COLUMNS)
    scores = scores.assign(benchmark=selection.benchmark)
    measures = {
        name: scores.rename(columns={name: "value", f"{name}_low": "low", f"{name}_high": "high"})
        for name in ("accuracy", "robustness")
    }
    measures["robustness"] = measures["robustness"].query("not partial")
    measures["format gap"] = _gaps(db, selection, set(details.model)).rename(columns={"gap": "value"})
    frames = [
        _commonest(frame.dropna(subset="value").merge(details, on="model")).assign(measure=name)
        for name, frame in measures.items()
    ]
    found = pd.concat([frame.reindex(columns=_COLUMNS) for frame in frames], ignore_index=True)
    return found.sort_values("parameters", kind="stable", ignore_index=True)


def _gaps(db: Database, selection: View, models: set[str]) -> pd.DataFrame:
    def paired_models(benchmark: str) -> int:
        runs = reads.runs(db, benchmark)
        return len({runs.model[row] for row, _ in format_gaps.paired_runs(runs)} & models)

    own = str(selection.benchmark)
    benchmark = own if paired_models(own) else max(reads.benchmarks(db), key=paired_models)
    chosen = replace(selection, shared=False) if benchmark == own else View(benchmark)
    return format_gaps.gap(db, chosen).assign(benchmark=benchmark, format="")


def _commonest(rows: pd.DataFrame) -> pd.DataFrame:
    settings = [
        ", ".join(filter(None, parts)) for parts in zip(rows.format, rows.method, rows.label, strict=True)
    ]
    rows = rows.assign(setting=settings)
    return rows[rows.setting == rows.setting.value_counts().idxmax()] if len(rows) else rows
