"""The chart of score against a measure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.analysis.own_scale import with_means
from leaderboard.analysis.statistics import Floats
from leaderboard.names import shortened
from leaderboard.present import charts, runs, usage
from leaderboard.present.charts import FAINT, GREY, plain
from leaderboard.present.label_room import WIDE, Plot, Room
from leaderboard.present.tables import rows_of
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.text import preview

_MOST_LABELS = 24


def scatter(
    urls: Urls, rows: pd.DataFrame, measure: str, marked: Sequence[int], plot: Plot = WIDE
) -> charts.Figure:
    """`rows` are from `frontier.measured`. The `marked` runs are named in bold, and the first has a ring.

    A narrow plot has no legend, fewer ticks, and labels only for the frontier and the marked runs.
    """
    units, is_wide = Units.of(rows), plot == WIDE
    rows = with_means(rows.assign(scale=units.written))
    rows = rows.assign(x=rows[measure], name=runs.labels(rows, rows), colour=runs.colours(urls, rows.model))
    rows = rows.assign(owner=_owners(rows))
    # Where the legend names a model of several runs, the rest of a run's name is enough for a label.
    is_brief = (rows.owner == rows.model) & rows.model.duplicated(keep=False)
    rows["brief"] = [row.name.removeprefix(f"{row.model} · ") for row in rows_of(rows)]
    rows["brief"] = rows.brief.where(is_brief, "")
    front, ringed = rows[rows.on_frontier], rows[rows.run_id == marked[0]]
    steps = {"color": GREY, "width": 2, "shape": "hv"}
    bars = charts.error_bars(front["mean"], front.mean_low, front.mean_high, FAINT, caps=3)
    ring = {"size": 25, "symbol": "circle-open", "color": list(ringed.colour), "line": {"width": 2}}
    traces = [
        charts.dots(
            front.x, front["mean"], [], None, mode="lines", line=steps, error_y=bars, hoverinfo="skip"
        ),
        charts.dots(ringed.x, ringed["mean"], [], ring, hoverinfo="skip"),
        *_dots(rows, measure),
    ]
    is_log = rows.x.min() > 0 and rows.x.max() > 8 * rows.x.min()
    across = np.log10(rows.x.to_numpy(float)) if is_log else rows.x.to_numpy(float)
    x_range = _padded(across, 0.2, 0.1)
    y_range = _padded(np.concatenate([rows["mean"], front.mean_low, front.mean_high]), 0.05, 0.05)
    y_range = y_range[::-1] if units.scale.span < 0 else y_range
    title = usage.MEASURES[measure].axis + " (log scale)" * bool(is_log)
    xaxis = charts.axis(
        title,
        range=x_range,
        type="log" if is_log else "linear",
        **_ticks(x_range, is_log, measure, 8 if is_wide else 4),
    )
    yaxis = charts.axis(units.axis, range=y_range)
    labels = list(_labels(rows, measure, marked, across, (x_range, y_range), plot))
    return charts.figure(
        traces,
        plot.height + (90 if is_wide else 60),
        xaxis=xaxis,
        yaxis=yaxis,
        annotations=labels,
        showlegend=is_wide,
        font={"size": plot.font},
        meta={"width": plot.width + 80},  # on paper, its labels need the room that they were placed in
    )


def _owners(rows: pd.DataFrame) -> pd.Series | str:
    """Whose each colour is, for the legend. Empty if some colour has two owners."""
    owners = rows.organisation.fillna(rows.model)
    return owners if owners.nunique() == rows.colour.nunique() else ""


def _dots(rows: pd.DataFrame, measure: str) -> Iterator[charts.Trace]:
    short = shortened(rows.owner, 32)
    for owner, own in rows.groupby("owner"):
        said = [
            f"{plain(row.name)}: {Units.of(row).number(row.accuracy)}, {plain(usage.amount(row, measure))}"
            for row in rows_of(own)
        ]
        size, opacity = np.where(own.on_frontier, 14, 10), np.where(own.on_frontier, 1, 0.75)
        marker = {
            "color": list(own.colour),
            "size": size.tolist(),
            "opacity": opacity.tolist(),
            "line": {"width": 0},
        }
        yield charts.dots(own.x, own["mean"], said, marker)
        if owner:
            yield charts.dots(
                [None], [None], [], {"color": own.colour.iloc[0], "size": 11}, name=plain(short[str(owner)])
            )


def _padded(values: Floats, before: float, after: float) -> list[float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    span = high - low or abs(high) or 1
    return [low - before * span, high + after * span]


def _ticks(ends: list[float], is_log: bool, measure: str, most: int) -> dict[str, Any]:
    """Round amounts, written as the table writes them. There are about `most` of them."""
    least = (ends[1] - ends[0]) / most
    if is_log:
        leads = (1,) if least > 0.56 else (1, 3) if least > 0.31 else (1, 2, 5)
        values = [lead * 10.0**power for power in range(int(ends[0]) - 1, int(ends[1]) + 1) for lead in leads]
    else:
        step = next(s for lead in (1, 2, 5, 10) if (s := lead * 10 ** np.floor(np.log10(least))) >= least)
        values = list(step * np.arange(max(0, np.ceil(ends[0] / step)), ends[1] / step))
    unit = {"cost": "${}", "seconds": "{} s"}.get(measure, "{}")
    texts = [
        usage.size(value)
        if measure == "parameters"
        else unit.format(f"{value:,.10f}".rstrip("0").rstrip("."))
        for value in values
    ]
    return {"tickvals": values, "ticktext": list(map(plain, texts))}


def _labels(
    rows: pd.DataFrame,
    measure: str,
    marked: Sequence[int],
    across: Floats,
    ranges: Sequence[Sequence[float]],
    plot: Plot,
) -> Iterator[dict[str, Any]]:
    """Names for the marked dots and all of the frontier; and, where the dots are few, for the others that have room."""
    (left, right), (bottom, top) = ranges
    xs = plot.width * (across - left) / (right - left)
    ys, lows, highs = (
        plot.height * (rows[name].to_numpy(float) - bottom) / (top - bottom)
        for name in ("mean", "mean_low", "mean_high")
    )
    front, is_marked = np.flatnonzero(rows.on_frontier), rows.run_id.isin(marked).to_numpy()
    lines = [(xs[a], xs[b], ys[a], ys[a]) for a, b in pairwise(front)]
    lines += [(xs[b], xs[b], ys[a], ys[b]) for a, b in pairwise(front)]
    room = Room(
        plot,
        zip(xs, ys, strict=True),
        lines,
        [(xs[at], xs[at], *sorted((lows[at], highs[at]))) for at in front],
    )
    is_few, short = (
        plot == WIDE and len(rows) <= _MOST_LABELS,
        shortened(rows["name"], 40 if plot == WIDE else 30),
    )
    for at in np.lexsort((~rows.on_frontier, ~is_marked)):
        row = rows.iloc[at]
        if not ((matters := row.on_frontier or is_marked[at]) or is_few):
            return
        name = short[row["name"]] if matters else preview(row.brief or short[row["name"]], 40)
        texts = [f"{name}, {usage.amount(row, measure)}", name][not is_few :]
        if plot != WIDE:
            texts.append(name.replace(" · ", "\n", 1))
        if found := room.place(xs[at], ys[at], texts, is_needed=matters, is_ringed=row.run_id == marked[0]):
            text, position = found
            text = "<br>".join(map(plain, text.split("\n")))
            colour = {} if matters else {"color": row.colour}
            yield {
                "x": across[at],
                "y": row["mean"],
                "text": f"<b>{text}</b>" if is_marked[at] else text,
                "font": colour,
            } | position
