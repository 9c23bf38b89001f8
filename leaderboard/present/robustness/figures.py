"""The charts of the Robustness page."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.names import shortened
from leaderboard.present import charts
from leaderboard.present.charts import FAINT, GREY, PALETTE, axis, dots, error_bars, hovers, plain

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "star", "triangle-down")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_UNITS = {"M": 1e6, "B": 1e9, "T": 1e12}


def scatter(labels: Sequence[str], rows: pd.DataFrame, colours: Sequence[str]) -> charts.Figure:
    """Accuracy against robustness, over curves of equal score."""
    traces = [_equal_score(score) for score in range(10, 100, 10)]
    short = shortened(labels)
    for label, row, colour, symbol in zip(labels, rows.itertuples(), colours, cycle(_SYMBOLS), strict=False):
        x, y, marker = [row.accuracy], [row.robustness], {"color": colour, "size": 12, "symbol": symbol}
        across = error_bars(x, row.accuracy_low, row.accuracy_high)
        up = error_bars(y, row.robustness_low, row.robustness_high)
        said = [f"{plain(label)}: a score of {row.score:.1f}"]
        traces.append(dots(x, y, said, marker, name=plain(short[label]), error_x=across, error_y=up))
    xaxis = axis("Accuracy (%)", range=_around(rows.accuracy_low, rows.accuracy_high))
    yaxis = axis("Robustness", range=_around(rows.robustness_low, rows.robustness_high))
    return charts.figure(traces, showlegend=True, legend={"x": 1.02, "y": 1}, xaxis=xaxis, yaxis=yaxis)


def cases(labels: Sequence[str], groups: Sequence[pd.DataFrame], names: Sequence[str]) -> charts.Figure:
    """A row for each run, with a dot on its interval for each case."""
    rows = pd.concat([group.assign(place=place) for place, group in enumerate(groups)])
    offsets, traces = np.linspace(-0.42, 0.42, len(names) + 2)[1:-1], []
    for name, offset, colour, symbol in zip(names, offsets, cycle(PALETTE), cycle(_SYMBOLS), strict=False):
        found, marker = rows[rows.case == name], {"color": colour, "size": 9, "symbol": symbol}
        said = hovers(found.case, found.accuracy)
        bars = error_bars(found.accuracy, found.low, found.high, colour)
        traces.append(
            dots(found.accuracy, found.place + offset, said, marker, name=plain(name), error_x=bars)
        )
    made = charts.rows_figure(labels, traces, axis("Accuracy (%)", range=[-2, 102]), showlegend=True)
    return made.with_layout(height=110 + len(labels) * (16 + 9 * min(len(names), 8)))


def by_size(
    rows: pd.DataFrame, colours: dict[str, str], families: Sequence[str], title: str
) -> charts.Figure:
    """One line a family. A family keeps its dashes and symbol from chart to chart; a model, its colour."""
    traces = []
    for family, dash, symbol in zip(families, cycle(_DASHES), cycle(_SYMBOLS), strict=False):
        if len(found := rows[rows.family == family]):
            look = {"mode": "lines+markers", "line": {"color": GREY, "dash": dash, "width": 2}}
            marker = {"size": 11, "symbol": symbol, "color": [colours[model] for model in found.model]}
            said, bars = hovers(found.model, found.value), error_bars(found.value, found.low, found.high)
            traces.append(dots(found.parameters, found.value, said, marker, error_y=bars, **look))
            traces.append(dots([None], [None], [], marker | {"color": GREY}, name=plain(family), **look))
    return charts.figure(traces, 280, showlegend=True, xaxis=_sizes(rows.parameters), yaxis=axis(title))


def picked_and_right(rows: pd.DataFrame, colour: str) -> charts.Figure:
    look = {"x": list(rows.option), "hovertemplate": "%{x}: %{y:.1f}%<extra></extra>"}
    picked = charts.bars(y=list(rows.picked), name="Picked", marker={"color": colour}, **look)
    right = charts.bars(y=list(rows.right), name="Right", marker={"color": FAINT}, **look)
    xaxis, yaxis = axis("Label", grid=False, type="category"), axis("Share of responses (%)")
    return charts.figure([picked, right], 260, showlegend=True, xaxis=xaxis, yaxis=yaxis)


def by_position(rows: pd.DataFrame, colour: str) -> charts.Figure:
    said, bars = hovers(rows.option, rows.accuracy), error_bars(rows.accuracy, rows.low, rows.high)
    made = dots(rows.option, rows.accuracy, said, {"color": colour, "size": 12}, error_y=bars)
    xaxis = axis("The right answer's label", grid=False, type="category")
    return charts.figure([made], 260, xaxis=xaxis, yaxis=axis("Accuracy (%)", range=[-3, 103]))


def _equal_score(score: int) -> charts.Trace:
    x, line = np.linspace(score, 100, 40), {"color": FAINT, "width": 1, "dash": "dot"}
    return dots(x, 100 * score / x, [f"Score {score}"] * len(x), None, mode="lines", line=line)


def _around(lows: pd.Series[float], highs: pd.Series[float]) -> list[float]:
    return [max(-2, lows.min() - 6), min(102, highs.max() + 6)]


def _sizes(parameters: pd.Series[float]) -> dict[str, Any]:
    low, high = np.log10(parameters.min()) - 0.3, np.log10(parameters.max()) + 0.3
    steps = (1, 2, 5, 10, 20, 50, 100, 200, 500) if high - low < 2.2 else (1, 10, 100)
    ticks = {f"{step}{unit}": step * scale for unit, scale in _UNITS.items() for step in steps}
    return axis("Parameters", type="log", range=[low, high], tickvals=[*ticks.values()], ticktext=[*ticks])
