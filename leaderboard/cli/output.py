"""Terminal output. Users' text is printed as text: no markup, and no control characters."""

from __future__ import annotations

import json
import math
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from typer import Exit

from leaderboard.records import STATUS, Progress
from leaderboard.text import printable

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType

_INTERRUPTED = 130
_WHOLE_WORD = 14  # characters; a longer word, such as a model's name, may be split


class Cells(NamedTuple):
    """One column of a table."""

    title: str
    values: Sequence[str]
    is_number: bool = False


def say(text: str = "") -> None:
    print(printable(text))


def complain(*texts: str) -> None:
    """One line each on standard error."""
    for text in texts:
        print(printable(text).replace("\n", "\\n"), file=sys.stderr)


def notes_of(error: BaseException) -> list[str]:
    """What was added to it on its way, such as the cost so far."""
    return getattr(error, "__notes__", [])


def report(frame: pd.DataFrame, as_json: bool, columns: Sequence[str] | None = None, digits: int = 1) -> None:
    """Print the whole frame as JSON, or `columns` of it as a table."""
    if as_json:
        print(json.dumps([_plain(row) for row in frame.to_dict("records")], indent=1, allow_nan=False))
    else:
        table(frame if columns is None else frame[list(columns)], digits)


def table(frame: pd.DataFrame, digits: int | None = 1) -> None:
    from pandas.api.types import is_numeric_dtype

    columns = [
        Cells(str(name), [_cell(_plain(value), digits) for value in values], is_numeric_dtype(values))
        for name, values in frame.items()
    ]
    print(grid(columns))


def grid(columns: Sequence[Cells]) -> str:
    """The columns side by side, wrapped to the terminal's width. If they are too many, row by row."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    if (widths := _wrapped_widths(columns)) is None:
        records = (_record(columns, row) for row in range(len(columns[0].values)))
        return "\n\n".join(records) or "No rows."
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, width in zip(columns, widths, strict=True):
        justify: Any = "right" if column.is_number else "left"
        made.add_column(Text(printable(column.title)), justify=justify, overflow="fold", max_width=width)
    for row in zip(*(column.values for column in columns), strict=True):
        made.add_row(*(Text(printable(value)) for value in row))
    return _drawn(made)


def fits(columns: Sequence[Cells]) -> bool:
    """Whether `grid` would wrap nothing."""
    return _total([_longest(each, "\n") for each in columns]) <= _width()


def _wrapped_widths(columns: Sequence[Cells]) -> list[int] | None:
    """Narrow the widest columns until all fit. None if that would split ordinary words."""
    room = _width()
    widths = [min(_longest(each, "\n"), room) for each in columns]
    least = [min(_longest(each, None), _WHOLE_WORD) for each in columns]
    if _total(least) > room:
        return None
    while _total(widths) > room:
        widths[max(range(len(widths)), key=lambda at: (widths[at] > least[at], widths[at]))] -= 1
    return widths


def _longest(column: Cells, separator: str | None) -> int:
    from rich.cells import cell_len

    pieces = (piece for text in (column.title, *column.values) for piece in printable(text).split(separator))
    return max(1, max(map(cell_len, pieces), default=0))


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + 2 * (len(widths) - 1)


def _record(columns: Sequence[Cells], row: int) -> str:
    """One row, with a line for each cell that is not empty."""
    from rich.table import Table
    from rich.text import Text

    made = Table.grid(padding=(0, 2, 0, 0))
    made.add_column(overflow="fold")
    made.add_column(overflow="fold")
    for column in columns:
        if column.values[row]:
            made.add_row(Text(printable(column.title)), Text(printable(column.values[row])))
    return _drawn(made)


def _drawn(table: RenderableType) -> str:
    from rich.console import Console

    console = Console(width=_width(), color_system=None)
    with console.capture() as captured:
        console.print(table)
    return "\n".join(map(str.rstrip, captured.get().splitlines()))


def _width() -> int:
    """A pipe has no width, so nothing is wrapped there."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """One bar. Call the result with (done, total or None)."""
    with staged_progress() as update:
        update(title, 0, None)
        yield partial(update, title)


@contextmanager
def resumable() -> Iterator[None]:
    """Around work that keeps what it has done, to say so after Ctrl-C."""
    try:
        yield
    except KeyboardInterrupt as stop:
        complain("Stopped. The replies so far are safe, and the same command resumes.", *notes_of(stop))
        raise Exit(_INTERRUPTED) from None


@contextmanager
def staged_progress() -> Iterator[Progress]:
    """A progress bar with time left, on standard error. It starts afresh at each stage of the work.

    A stage without a name hides it, so that a question can be asked.
    """
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        tasks: dict[str, bars.TaskID] = {}

        def update(doing: str, done: int, total: int | None) -> None:
            if not doing:
                return bar.stop()
            bar.start()
            if (stage := doing.partition(STATUS)[0]) not in tasks:
                while tasks:
                    bar.remove_task(tasks.popitem()[1])
                tasks[stage] = bar.add_task(printable(doing), total=total)
            bar.update(tasks[stage], description=printable(doing), completed=done, total=total)
            return None

        yield update


def _cell(value: object, digits: int | None) -> str:
    if value is None:
        return "-"
    return f"{value:.{digits}f}" if isinstance(value, float) and digits is not None else str(value)


def _plain(value: Any) -> Any:
    """A value that JSON can hold."""
    import numpy as np
    import pandas as pd

    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if (
        value is None
        or value is pd.NA
        or value is pd.NaT
        or (isinstance(value, float) and not math.isfinite(value))
    ):
        return None
    return value if isinstance(value, str | int | float) else str(value)
