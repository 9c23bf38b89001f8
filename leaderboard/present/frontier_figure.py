"""The chart of score against a measure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from leaderboard.analysis.own_scale import with_means
from leaderboard.analysis.statistics import Floats
from leaderboard.names import shortened
from leaderboard.present import charts, runs, usage
from leaderboard.present.charts import FAINT, GREY, PALETTE, plain
from leaderboard.present.phrases import number
from leaderboard.present.tables import rows_of
from leaderboard.present.urls import Urls
from leaderboard.scales import common_scale, scale_of

_WIDTH, _HEIGHT = 1100, 430  # about the plot's size in pixels, for keeping labels apart
_LETTER, _LINE, _GAP = 6.9, 16, 10  # pixels
_MOST_LABELS = 24
# Nothing lies above and to the left of the frontier, so a label tries that first.
_SIDES = ((-1, 1), (-1, 0), (1, 0), (1, -1), (1, 1), (0, 1), (0, -1), (-1, -1))


def scatter(urls: Urls, rows: pd.DataFrame, measure: str, marked: Sequence[int]) -> go.Figure:
    """`rows` are from `frontier.measured`. The `marked` runs are named in bold, and the first has a ring."""
    scale = common_scale(rows.scale)
    rows = with_means(rows.assign(scale=scale))
    rows = rows.assign(x=rows[measure], name=runs.labels(rows, rows), colour=runs.colours(urls, rows.model))
    front, ringed = rows[rows.on_frontier], rows[rows.run_id == marked[0]]
    steps = {"color": GREY, "width": 2, "shape": "hv"}
    bars = charts.error_bars(front["mean"], front.mean_low, front.mean_high, FAINT, caps=3)
    ring = {"size": 25, "symbol": "circle-open", "color": ringed.colour, "line": {"width": 2}}
    traces = [
        go.Scatter(
            x=list(front.x),
            y=list(front["mean"]),
            mode="lines",
            line=steps,
            error_y=bars,
            hoverinfo="skip",
            showlegend=False,
        ),
        charts.dots(ringed.x, ringed["mean"], [], ring, hoverinfo="skip"),
        *_dots(rows, measure),
    ]
    is_log = rows.x.min() > 0 and rows.x.max() > 8 * rows.x.min()
    across = np.log10(rows.x.to_numpy(float)) if is_log else rows.x.to_numpy(float)
    x_range = _padded(across, 0.17, 0.1)
    y_range = _padded(np.concatenate([rows["mean"], front.mean_low, front.mean_high]), 0.05, 0.05)
    y_range = y_range[::-1] if scale_of(scale).span < 0 else y_range
    title = usage.MEASURES[measure].axis + " (log scale)" * bool(is_log)
    xaxis = charts.axis(
        title, range=x_range, type="log" if is_log else "linear", **_ticks(x_range, is_log, measure)
    )
    yaxis = charts.axis(f"Score, {scale_of(scale).words}" if scale else "Accuracy (%)", range=y_range)
    labels = list(_labels(rows, across, marked, x_range, y_range))
    return charts.figure(
        traces, _HEIGHT + 90, xaxis=xaxis, yaxis=yaxis, annotations=labels, showlegend=True, font={"size": 13}
    )


def _dots(rows: pd.DataFrame, measure: str) -> Iterator[go.Scatter]:
    """The legend names the colours, if there are few enough to tell apart."""
    owners = rows.organisation.fillna(rows.model)
    short = shortened(owners, 32)
    has_legend = 1 < owners.nunique() == rows.colour.nunique() <= len(PALETTE)
    for owner, own in rows.groupby(owners.where(pd.Series(has_legend, rows.index), "")):
        said = [
            f"{plain(row.name)}: {number(row.mean)}, {plain(usage.amount(row, measure))}"
            for row in rows_of(own)
        ]
        size, opacity = np.where(own.on_frontier, 14, 10), np.where(own.on_frontier, 1, 0.6)
        marker = {
            "color": list(own.colour),
            "size": size.tolist(),
            "opacity": opacity.tolist(),
            "line": {"width": 0},
        }
        yield charts.dots(own.x, own["mean"], said, marker)
        if has_legend:
            yield charts.dots(
                [None], [None], [], {"color": own.colour.iloc[0], "size": 11}, name=plain(short[str(owner)])
            )


def _padded(values: Floats, before: float, after: float) -> list[float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    span = high - low or abs(high) or 1
    return [low - before * span, high + after * span]


def _ticks(ends: list[float], is_log: bool, measure: str) -> dict[str, Any]:
    """Round amounts, written as the table writes them."""
    if is_log:
        leads = (1,) if ends[1] - ends[0] > 4.5 else (1, 3) if ends[1] - ends[0] > 2.5 else (1, 2, 5)
        values = [lead * 10.0**power for power in range(int(ends[0]) - 1, int(ends[1]) + 1) for lead in leads]
    else:
        least = (ends[1] - ends[0]) / 8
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
    rows: pd.DataFrame, across: Floats, marked: Sequence[int], x_range: list[float], y_range: list[float]
) -> Iterator[dict[str, Any]]:
    """Names for as many dots as have room: the marked ones, the frontier, and then the others if they are few."""
    xs = _WIDTH * (across - x_range[0]) / (x_range[1] - x_range[0])
    ys = _HEIGHT * (rows["mean"].to_numpy(float) - y_range[0]) / (y_range[1] - y_range[0])
    taken = [(x - 5, x + 5, y - 5, y + 5) for x, y in zip(xs, ys, strict=True)]
    is_marked, short = rows.run_id.isin(marked).to_numpy(), shortened(rows["name"], 40)
    for at in np.lexsort((~rows.on_frontier, ~is_marked))[:_MOST_LABELS]:
        row = rows.iloc[at]
        if not (row.on_frontier or is_marked[at] or len(rows) <= _MOST_LABELS):
            return
        text, gap = short[row["name"]], _GAP + 5 * (row.run_id == marked[0])
        boxes = {side: _box(xs[at], ys[at], len(text) * _LETTER, side, gap) for side in _SIDES}
        inside = [side for side, box in boxes.items() if box[0] >= 0 and box[1] <= _WIDTH]
        free = [side for side in inside if not any(_overlap(boxes[side], other) for other in taken)]
        for right, up in (free or (inside if is_marked[at] else []))[:1]:
            taken.append(boxes[right, up])
            yield {
                "x": across[at],
                "y": row["mean"],
                "text": f"<b>{plain(text)}</b>" if is_marked[at] else plain(text),
                "xanchor": ("right", "center", "left")[right + 1],
                "xshift": right * (gap - 4 * abs(up)),
                "yshift": up * (gap + _LINE / 2 - 4 * abs(right)),
                "showarrow": False,
                "opacity": 1 if row.on_frontier or is_marked[at] else 0.75,
            }


Box = tuple[float, float, float, float]  # left, right, bottom, top


def _box(x: float, y: float, width: float, side: tuple[int, int], gap: float) -> Box:
    right, up = side
    x, y = x + right * (gap - 4 * abs(up) + width / 2), y + up * (gap + _LINE / 2 - 4 * abs(right))
    return x - width / 2, x + width / 2, y - _LINE / 2, y + _LINE / 2


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3]
