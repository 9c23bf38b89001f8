"""The charts of the Robustness page."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from leaderboard.dashboard import charts
from leaderboard.dashboard.colours import GREY, PALETTE

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "star", "triangle-down")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_UNITS = {"M": 1e6, "B": 1e9, "T": 1e12}


def scatter(labels: Sequence[str], rows: pd.DataFrame, colours: Sequence[str]) -> go.Figure:
    """Accuracy against robustness, over curves of equal score."""
    traces = [_equal_score(score) for score in range(10, 100, 10)]
    for label, row, colour, symbol in zip(labels, rows.itertuples(), colours, cycle(_SYMBOLS), strict=False):
        traces.append(
            go.Scatter(
                x=[row.accuracy],
                y=[row.robustness],
                mode="markers",
                name=charts.plain(label),
                marker={"color": colour, "size": 12, "symbol": symbol},
                error_x=_bars([row.accuracy], [row.accuracy_low], [row.accuracy_high]),
                error_y=_bars([row.robustness], [row.robustness_low], [row.robustness_high]),
                hovertext=f"{charts.plain(label)}: a score of {row.score:.1f}",
                hoverinfo="text",
            )
        )
    return charts.figure(
        traces,
        320,
        showlegend=True,
        legend={"x": 1.02, "y": 1},
        xaxis=_axis("Accuracy (%)", range=_around(rows.accuracy_low, rows.accuracy_high)),
        yaxis=_axis("Robustness", range=_around(rows.robustness_low, rows.robustness_high)),
    )


def cases(labels: Sequence[str], groups: Sequence[pd.DataFrame], names: Sequence[str]) -> go.Figure:
    """A row for each run, with a dot on its interval for each case."""
    rows = pd.concat([group.assign(place=place) for place, group in enumerate(groups)])
    offsets = np.linspace(-0.42, 0.42, len(names) + 2)[1:-1]
    traces = []
    for name, offset, colour, symbol in zip(names, offsets, cycle(PALETTE), cycle(_SYMBOLS), strict=False):
        found = rows[rows.case == name]
        traces.append(
            go.Scatter(
                x=list(found.accuracy),
                y=list(found.place + offset),
                mode="markers",
                name=charts.plain(name),
                marker={"color": colour, "size": 9, "symbol": symbol},
                error_x=_bars(list(found.accuracy), list(found.low), list(found.high)) | {"color": colour},
                hovertext=[f"{charts.plain(name)}: {value:.1f}" for value in found.accuracy],
                hoverinfo="text",
            )
        )
    made = charts.rows_figure(labels, traces, "Accuracy (%)", showlegend=True, xaxis={"range": [-2, 102]})
    return made.update_layout(height=110 + len(labels) * (16 + 9 * min(len(names), 8)))


def by_size(rows: pd.DataFrame, colours: dict[str, str], families: Sequence[str], title: str) -> go.Figure:
    """One line a family. A family keeps its dashes and symbol from chart to chart; a model, its colour."""
    traces = []
    for family, dash, symbol in zip(families, cycle(_DASHES), cycle(_SYMBOLS), strict=False):
        if (found := rows[rows.family == family]).empty:
            continue
        look = {"mode": "lines+markers", "line": {"color": GREY, "dash": dash, "width": 2}}
        marker = {"size": 11, "symbol": symbol}
        traces += [
            go.Scatter(
                x=list(found.parameters),
                y=list(found.value),
                marker=marker | {"color": [colours[model] for model in found.model]},
                error_y=_bars(list(found.value), list(found.low), list(found.high)),
                hovertext=[f"{charts.plain(str(row.model))}: {row.value:.1f}" for row in found.itertuples()],
                hoverinfo="text",
                showlegend=False,
                **look,
            ),
            go.Scatter(
                x=[None], y=[None], name=charts.plain(family), marker=marker | {"color": GREY}, **look
            ),
        ]
    return charts.figure(traces, 280, showlegend=True, xaxis=_sizes(rows.parameters), yaxis=_axis(title))


def picked_and_right(rows: pd.DataFrame, colour: str) -> go.Figure:
    traces = [
        go.Bar(
            x=list(rows.option),
            y=list(rows[column]),
            name=name,
            marker={"color": fill},
            hovertemplate="%{x}: %{y:.1f}%<extra></extra>",
        )
        for column, name, fill in (("picked", "Picked", colour), ("right", "Right", "rgba(139,146,156,0.45)"))
    ]
    return charts.figure(traces, 260, showlegend=True, xaxis=_labels(), yaxis=_axis("Share of responses (%)"))


def by_position(rows: pd.DataFrame, colour: str) -> go.Figure:
    dots = go.Scatter(
        x=list(rows.option),
        y=list(rows.accuracy),
        mode="markers",
        marker={"color": colour, "size": 12},
        error_y=_bars(list(rows.accuracy), list(rows.low), list(rows.high)),
        hovertemplate="%{x}: %{y:.1f}%<extra></extra>",
    )
    return charts.figure(
        [dots], 260, xaxis=_labels("The right answer's label"), yaxis=_axis("Accuracy (%)", range=[-3, 103])
    )


def _equal_score(score: int) -> go.Scatter:
    accuracies = np.linspace(score, 100, 40)
    return go.Scatter(
        x=accuracies.tolist(),
        y=(100 * score / accuracies).tolist(),
        mode="lines",
        line={"color": "rgba(139,146,156,0.5)", "width": 1, "dash": "dot"},
        hovertext=f"Score {score}",
        hoverinfo="text",
        showlegend=False,
    )


def _bars(values: Sequence[Any], lows: Sequence[Any], highs: Sequence[Any]) -> dict[str, Any]:
    above, below = np.subtract(highs, values).tolist(), np.subtract(values, lows).tolist()
    return {"array": above, "arrayminus": below, "color": GREY, "thickness": 1.2, "width": 0}


def _around(lows: "pd.Series[float]", highs: "pd.Series[float]") -> list[float]:
    return [max(-2, lows.min() - 6), min(102, highs.max() + 6)]


def _axis(title: str, **more: Any) -> dict[str, Any]:
    base = {"showgrid": True, "gridcolor": charts.GRID, "zeroline": False, "automargin": True}
    return {"title": {"text": title, "standoff": 14}} | base | more


def _labels(title: str = "Label") -> dict[str, Any]:
    return _axis(title, type="category", showgrid=False)


def _sizes(parameters: "pd.Series[float]") -> dict[str, Any]:
    low, high = np.log10(parameters.min()) - 0.3, np.log10(parameters.max()) + 0.3
    steps = (1, 2, 5, 10, 20, 50, 100, 200, 500) if high - low < 2.2 else (1, 10, 100)
    ticks = {f"{step}{unit}": step * scale for unit, scale in _UNITS.items() for step in steps}
    return _axis("Parameters", type="log", range=[low, high], tickvals=[*ticks.values()], ticktext=[*ticks])
