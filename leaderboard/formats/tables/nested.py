"""Dotted paths into nested records, such as `answer.text` or `choices.0.message.content`."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from leaderboard.errors import LeaderboardError, listed
from leaderboard.formats import coerce
from leaderboard.formats.files.rows import TableRow
from leaderboard.text import preview

_ABSENT = object()
_POSITION = re.compile(r"-?[0-9]{1,9}")
_DEEPEST = 5
_MOST_SHOWN = 40
COLUMNS_FOLLOW = "; its columns are "


def steps_of(path: str) -> list[str]:
    """Split a path into its steps. `a[0].b` is another spelling of `a.0.b`."""
    return re.sub(r"\[(-?\d+)\]", r".\1", path).split(".")


def with_paths(rows: Iterable[TableRow], paths: Collection[str]) -> Iterator[TableRow]:
    """Each path becomes a column, in place of the one that it leads into. A record may lack its end."""
    wanted = {path: steps for path in paths if len(steps := steps_of(path)) > 1}
    if not wanted:
        yield from rows
        return
    roots = {steps[0] for steps in wanted.values()}.difference(paths)
    lacking: dict[str, LeaderboardError | None] = {}
    for row in rows:
        reached = {}
        for path, (root, *steps) in wanted.items():
            if root in row.cells and path not in row.cells:
                if (value := _follow(row.cells[root], steps)) is not _ABSENT:
                    lacking[path] = None
                elif path not in lacking:
                    lacking[path] = row.refuse(None, with_columns(f"no record has {path}", row))
                reached[path] = None if value is _ABSENT else value
        if reached:
            row.unnested = row.cells
            row.cells = {name: cell for name, cell in row.cells.items() if name not in roots} | reached
        yield row
    for error in filter(None, lacking.values()):
        raise error


def with_columns(cause: str, row: TableRow) -> str:
    """A refusal's cause, followed by the row's columns, nested ones too, each with its value as a sample."""
    cells = leaves({name: coerce.structure(cell) for name, cell in (row.unnested or row.cells).items()})
    samples = [f"{preview(path, 80)} ({coerce.shown(cell)})" for path, cell in cells.items()]
    return f"{cause}{COLUMNS_FOLLOW}{listed(samples, _MOST_SHOWN)}"


def leaves(cells: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """The record's values by their paths. Of a list of objects it gives the last, as a chat ends in its reply."""
    found: dict[str, Any] = {}
    for name, value in cells.items():
        if value and isinstance(value, list) and isinstance(value[-1], dict):
            value = {"0" if len(value) == 1 else "-1": value[-1]}
        if value and isinstance(value, dict) and depth < _DEEPEST:
            found |= {f"{name}.{path}": leaf for path, leaf in leaves(value, depth + 1).items()}
        else:
            found[name] = value
    return found


def _follow(value: Any, steps: list[str]) -> Any:
    value = coerce.structure(value) if steps else value
    if isinstance(value, dict):
        for length in range(1, len(steps) + 1):  # a key can hold dots itself
            if (key := ".".join(steps[:length])) in value:
                return _follow(value[key], steps[length:])
    elif steps and isinstance(value, list) and _POSITION.fullmatch(steps[0]):
        return (
            _follow(value[int(steps[0])], steps[1:]) if -len(value) <= int(steps[0]) < len(value) else _ABSENT
        )
    return _ABSENT if steps else value
