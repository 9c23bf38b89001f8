"""A table as a CSV file that can be read without its page."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.formats.files.spreadsheet_text import guard
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls, address
from leaderboard.view import run_name

# Numbers that mean something only within one database.
_INTERNAL = [
    "run_id",
    "run_ids",
    "mcq_run",
    "open_run",
    "question_no",
    "other_no",
    "no",
    "response_id",
    "stem_key",
    "row",
    "board",
]
_ON_SCALE = "_on_scale"


class _Run(NamedTuple):
    model: str | None
    format: str | None
    method: str | None
    label: str | None


def self_contained(frame: pd.DataFrame, urls: Urls, about: Mapping[str, str]) -> bytes:
    """A CSV whose rows also say whose they are, and under which view. These come last, so that no column moves."""
    names, cells = frame.columns.tolist(), frame.to_numpy(object, copy=True)
    cells[pd.isna(cells)] = None
    columns: list[tuple[str, Iterable[object]]] = list(zip(names, cells.T, strict=True))
    added: dict[str, Sequence[Any]] = {name: [value] * len(cells) for name, value in about.items()}
    if set(_Run._fields) <= set(names) and ("run_id" in names or "run_ids" in names):
        runs = map(_Run, *(cells[:, names.index(name)] for name in _Run._fields))
        added["run"] = [run_name(run) if run.format and run.method else None for run in runs]
    added["view"] = [_address(urls)] * len(cells)
    columns += [(name, values) for name, values in added.items() if name not in names]
    return as_csv([(name, values) for name, values in columns if name not in _INTERNAL])


def with_own_scale(
    frame: pd.DataFrame, key: str, units: Sequence[Units], interval: str | None = None
) -> pd.DataFrame:
    """Add `KEY_on_scale` if some row has a scale of its own; and likewise the ends of its `interval`."""
    if not any(each.written for each in units):
        return frame

    def restated(name: str) -> list[float]:
        values = frame[name].to_numpy(float, na_value=np.nan)
        return [each.value(value) for each, value in zip(units, values, strict=True)]

    added = {key: restated(key)}
    if interval is not None:
        ends = [f"{interval}low", f"{interval}high"]
        added |= zip(ends, np.sort(list(map(restated, ends)), axis=0), strict=True)
    return frame.assign(**{name + _ON_SCALE: values for name, values in added.items()})


def as_csv(columns: Iterable[tuple[str, Iterable[object]]]) -> bytes:
    """From each column's name and values. None is an empty cell."""

    def cell(value: object) -> object:
        if isinstance(value, float):
            return float(f"{value:.12g}")  # 57.5, not 57.49999999999999
        return guard(value) if isinstance(value, str) and value else value

    rows = zip(*(map(cell, (name, *values)) for name, values in columns), strict=True)
    csv.writer(text := io.StringIO(), lineterminator=os.linesep).writerows(rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _address(urls: Urls) -> str:
    """The page and its choices, without the place that the reader had reached."""
    chosen = {
        name: values
        for name, values in urls.state.items()
        if name not in ("back", *_INTERNAL) and not name.endswith("_page")
    }
    return address(urls.page, urls.view.query() | chosen)
