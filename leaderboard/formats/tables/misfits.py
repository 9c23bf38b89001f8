"""Cells under a familiar name that hold something else, such as a `cost` of "high"."""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from typing import Any

from leaderboard.formats import coerce
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.tables.columns import Layout, Vocabulary
from leaderboard.formats.tables.sample_lists import has_samples, is_plural, sample_counts
from leaderboard.formats.tables.table_files import Layouts
from leaderboard.formats.tables.verdict_cells import USAGE

# A table imports without these, so they are read only where they hold what the name suggests.
_READERS: dict[str, Callable[[Any], object]] = {
    **{name: USAGE[name] for name in ("cached_tokens", "reasoning_tokens")},
    **dict.fromkeys(("cost", "cost_usd", "total_cost"), coerce.dollars),
    **dict.fromkeys(("milliseconds", "latency_ms"), coerce.number),
    **dict.fromkeys(("token_usage", "usage_metadata"), coerce.mapping),
    **dict.fromkeys(("chat_history", "origin_prompt", "conversation"), coerce.prompt),
    **dict.fromkeys(("judgment", "judgement"), coerce.text),
}


def fitted(
    rows: Iterable[TableRow], vocabulary: Vocabulary, note: Callable[[str], None]
) -> Iterator[tuple[TableRow, Layout, bool]]:
    """As `laid_out`, but without the misfits. A column that the user mapped is meant, and is left to be refused."""
    layouts = Layouts(vocabulary)
    for row in rows:
        while misfit := _misfit(row, layout := layouts.of(row), vocabulary.mapped):
            ours, theirs = misfit
            note(f"ignored {theirs!r} where it cannot be read as {ours}")
            row.cells = {name: cell for name, cell in row.cells.items() if name != theirs}
        yield row, layout, layout.first_use()


@lru_cache(1024)
def _is_doubtful(column: str) -> bool:
    return fold(column) in _READERS or is_plural(column)


def _misfit(row: TableRow, layout: Layout, mapped: Container[str]) -> tuple[str, str] | None:
    for ours, theirs in layout.columns.items():
        if _is_doubtful(theirs) and ours not in mapped and not _fits(row, layout, theirs):
            return ours, theirs
    return None


def _fits(row: TableRow, layout: Layout, column: str) -> bool:
    counts, cell = sample_counts(row, layout) if has_samples(row, layout) else {}, row.cells[column]
    if is_plural(column):
        return _are_samples(column, cell, counts)
    is_split = type(cell) is list and len(cell) in counts.values()
    return all(_reads(_READERS[fold(column)], each) for each in (cell if is_split else [cell]))


def _are_samples(column: str, cell: Any, counts: dict[str, int]) -> bool:
    """A list beside one `response` or one `correct` is something else, such as a rubric's points."""
    if type(cell) is list:
        return len(cell) < 2 or all(size > 1 or is_plural(name) for name, size in counts.items())
    is_count = fold(column) == "samples" and str(cell).isdigit()
    return not (is_count or isinstance(cell, dict))


def _reads(convert: Callable[[Any], object], cell: Any) -> bool:
    try:
        convert(cell)
    except coerce.CellError:
        return False
    return True
