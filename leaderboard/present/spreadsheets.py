"""A table as a CSV file that can be read without its page."""

from collections.abc import Mapping, Sequence
from typing import Any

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
_RUN = ["model", "format", "method", "label"]
_ON_SCALE = "_on_scale"


def self_contained(frame: pd.DataFrame, urls: Urls, about: Mapping[str, str]) -> pd.DataFrame:
    """Each row also says whose it is, and under which view. These come last, so that no other column moves."""
    added: dict[str, Any] = dict(about)
    if set(_RUN) <= set(frame) and ("run_id" in frame or "run_ids" in frame):
        runs = frame[_RUN].astype(object).fillna("").itertuples()
        added["run"] = [run_name(run) if run.format and run.method else None for run in runs]
    added["view"] = _address(urls)
    frame = frame.drop(columns=_INTERNAL, errors="ignore")
    return frame.assign(**{name: value for name, value in added.items() if name not in frame})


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


def as_csv(frame: pd.DataFrame) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, float):
            return float(f"{value:.12g}")  # 57.5, not 57.49999999999999
        return guard(value) if isinstance(value, str) and value else value

    # Built as objects, or one missing value would turn a column of counts into floats.
    rows = [list(map(cell, row)) for row in frame.astype(object).to_numpy()]
    cells = pd.DataFrame(rows, columns=list(map(cell, frame.columns)), dtype=object)
    return cells.to_csv(index=False).encode("utf-8-sig", "replace")


def _address(urls: Urls) -> str:
    """The page and its choices, without the place that the reader had reached."""
    chosen = {
        name: values
        for name, values in urls.state.items()
        if name not in ("back", *_INTERNAL) and not name.endswith("_page")
    }
    return address(urls.page, urls.view.query() | chosen)
