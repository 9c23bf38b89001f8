"""What each prompting method is worth to each model."""

from dataclasses import replace

import pandas as pd

from leaderboard.analysis import compare
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import links
from leaderboard.dashboard.markup import Part, caption, heading, link
from leaderboard.dashboard.run_columns import model_column
from leaderboard.dashboard.tables import Column, Row, number, rows_of, table
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.view import View

_LEAST_SCALE = 15  # points: the smallest difference that gets the deepest shade


def show_method_grid(db: Database, selection: View) -> None:
    """The selected method is the baseline. If only the other format has several methods, it is shown."""
    methods = reads.runs(db, selection.benchmark).groupby("format").method.unique()
    formats = [format for format in (selection.format, *methods.index) if format and len(methods[format]) > 1]
    if not formats:
        caption("With several prompting methods, a grid here shows what each is worth.")
        return
    baseline = next(
        (method for method in selection.methods or () if method in list(methods[formats[0]])), None
    )
    grid = compare.method_grid(db, replace(selection, format=formats[0]), baseline)
    if grid.empty:
        return
    baseline = grid.baseline.iloc[0]
    heading(
        "What each method is worth",
        f"{FORMATS[formats[0]]} accuracy, and under it the paired difference from the same model's {baseline} run. "
        "Shaded differences are more than noise; click one to compare the two runs.",
    )
    scale = max(_LEAST_SCALE, grid.difference.abs().max())
    cells = {(run.model, run.label, run.method): run for run in rows_of(grid)}
    order = list(dict.fromkeys([baseline, *sorted(set(grid.method))]))
    wide = grid.pivot(index=["model", "label"], columns="method", values="accuracy").reindex(columns=order)
    wide = wide.sort_values(baseline, ascending=False).add_prefix("method:").reset_index()

    def column(method: str) -> Column:
        def run(row: Row) -> Row:
            return cells[row.model, row.label, method]

        def under(row: Row) -> Part:
            found = cells.get((row.model, row.label, method))
            if found is None or pd.isna(found.difference):
                return None
            pair = {"a": compare.run_name(found), "b": compare.run_name(Row(found, method=baseline))}
            return link(number(found.difference, sign=True), links.here(**pair))

        return Column(
            f"method:{method}",
            method,
            under=under,
            href=lambda row: links.questions_of(run(row)),
            shade=lambda row: run(row).difference / scale if run(row).significant else 0,
        )

    table(wide, [model_column(db, wide), *map(column, order)], "methods")
