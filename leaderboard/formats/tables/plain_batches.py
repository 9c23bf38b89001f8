"""Which tables of plain records can be read in columns, and their rows as Arrow batches."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from leaderboard.formats.files.arrow_tables import UnusualError, csv_batches, parquet_batches
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import SETTING_COLUMNS, Layout
from leaderboard.formats.tables.plain_layout import has_settings, is_export
from leaderboard.formats.tables.plain_rows import PlainTable
from leaderboard.formats.tables.plain_runs import PLACE
from leaderboard.formats.tables.question_cells import row_options
from leaderboard.formats.tables.replies import is_plural
from leaderboard.formats.tables.run_settings import Settings, row_settings
from leaderboard.formats.tables.table_files import table_kind
from leaderboard.formats.tables.timeline import TIMES
from leaderboard.formats.tables.usage_cells import NUMERIC, USAGE
from leaderboard.records import RunKey

DETAILS = ("variant", "trial", "attempt", "ranked", "tags", "examples", "steps", "failure")
OF_RUNS = ("primary_grader", "origin", "settings", "excluded")
AMOUNTS = {ours: USAGE[ours] for ours in NUMERIC if ours in USAGE}  # the others bear on verdicts
OUTCOME = ("correct", "status", "grader")
TEXTS = ("question", "prompt", "response", "extracted", "reason")
_SUPPORTED = {
    *PLACE,
    *TIMES,
    *SETTING_COLUMNS,
    *DETAILS,
    *AMOUNTS,
    *OUTCOME,
    *TEXTS,
    "system_prompt",
    "milliseconds",
    "question_id",
    "choices",
    "gold",
}
BULKY = ("transcript", "verifier", "image")  # no two rows share them
_OF_EXPORTS = {*OF_RUNS, "usage", "verdicts", "review_samples", "additions", *BULKY}
_BATCH_ROWS = 100_000


def distinct_settings(table: PlainTable) -> Iterator[tuple[RunKey, str, Settings]]:
    """Each run and dataset with each of its settings: far quicker to find than the settings of each row."""
    first, layout = next(table.rows(), (None, Layout()))
    if first is None or not has_settings(layout):
        return
    names = [layout.columns[ours] for ours in table.runs.naming(layout) if ours in layout.columns]
    try:
        for batch in in_batches(table)[2]:
            for cells in pa.table(batch).group_by(names).aggregate([]).to_pylist():
                row = TableRow(first.cells | cells, 0, "", first.typed)
                yield *table.runs.placed(row, layout, row_options(row, layout)), row_settings(row, layout)
    except (KeyError, pa.ArrowException):  # a path gave a column, or one holds lists
        raise UnusualError from None


def in_batches(table: PlainTable) -> tuple[TableRow, Layout, Iterator[Any]]:
    """The first row, its layout, and all the rows in batches."""
    source, options, kind = table.source, table.options, table_kind(table.source.file)
    if kind not in ("parquet", "delimited") or options["questions"] or options["repeats"] or options["wide"]:
        raise UnusualError
    if options["encoding"]:  # Arrow reads UTF-8
        raise UnusualError
    first, layout = next(table.rows(), (None, Layout()))
    if first is None or not _is_supported(layout, kind):
        raise UnusualError
    if first.typed:
        return first, layout, parquet_batches(source.path, source.name, _BATCH_ROWS)
    return first, layout, csv_batches(source.path, source.name, list(first.cells))


def _is_supported(layout: Layout, kind: str) -> bool:
    columns = layout.columns
    supported = _SUPPORTED | _OF_EXPORTS if is_export(layout) and kind == "parquet" else _SUPPORTED
    return (
        supported >= columns.keys() >= {"correct"}
        and ("question_id" in columns or "question" in columns)
        and not columns.keys() >= {"seconds", "milliseconds"}
        and ("gold" in columns or "label" not in columns)
        and ("response" in columns or "prompt" not in columns)
        and not any(is_plural(columns.get(ours, "")) for ours in ("response", "extracted", "correct"))
    )
