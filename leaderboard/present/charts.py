"""Plotly figures. Plotly reads HTML in labels, so users' text goes through `plain`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from leaderboard.names import shortened
from leaderboard.present.units import PLAIN, Units
from leaderboard.text import preview
from leaderboard.view import View

# Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's; none is near white or black.
_OKABE_ITO = ("#2a7fc1", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
PALETTE = (*_OKABE_ITO, "#999933", "#8a74d6", "#8d8d8d", "#aa4499")
BLUE, ORANGE, GREY = "#2a7fc1", "#d9730d", "#8b929c"
FAINT = "rgba(139,146,156,0.45)"
GRID = "rgba(139,146,156,0.2)"


class Chart(NamedTuple):
    draw: Callable[[], go.Figure]  # called only by a front end that shows charts
    description: str  # its title when saved, and for screen readers; unique in its page
    subject: str = ""  # whose figures these are, where only the page says so
    view: View | None = None  # what they were counted under, if that is not the page's view
    narrow: Callable[[], go.Figure] | None = None  # shown in its place on a narrow screen, but never saved


class Dots(NamedTuple):
    name: str
    values: pd.Series
    lows: pd.Series | None = None
    highs: pd.Series | None = None
    symbol: str = "circle"


def plain(text: str, width: int = 200) -> str:
    """For ticks, legends and hovers. Put it in `text` or `hovertext`, never in a template."""
    return escape(preview(text, width), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def figure(traces: Iterable[Any] = (), height: int = 320, **layout: Any) -> go.Figure:
    base = {
        "height": height,
        "template": "none",
        "margin": {"l": 8, "r": 16, "t": 8, "b": 8},
        "showlegend": False,
        "dragmode": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return go.Figure(list(traces), base | layout)


def axis(title: str = "", *, grid: bool = True, **more: Any) -> dict[str, Any]:
    look = {"showgrid": grid, "gridcolor": GRID, "zeroline": False, "automargin": True}
    return {"title": {"text": title, "standoff": 14}} | look | more


def ticks(labels: Mapping[Any, str], **more: Any) -> dict[str, Any]:
    """An axis with a name at each of some values."""
    short = shortened(labels.values())
    return axis(
        grid=False, tickvals=list(labels), ticktext=[plain(short[name]) for name in labels.values()], **more
    )


def rows_figure(labels: Sequence[str], traces: Iterable[Any], xaxis: Any, **layout: Any) -> go.Figure:
    """One labelled row for each y of 0, 1, 2…, from the top. Rows with equal labels stay apart."""
    rows = ticks(dict(enumerate(labels)), range=[len(labels) - 0.4, -0.6])
    height = 70 + 27 * max(len(labels), 3) + 30 * bool(layout.get("showlegend"))
    return figure(traces, height, xaxis=xaxis, yaxis=rows, **layout)


def dots(x: Iterable[Any], y: Iterable[Any], names: Iterable[str], marker: Any, **more: Any) -> go.Scatter:
    """`names` is what a hover says of each."""
    look = {"mode": "markers", "hovertext": list(names), "hoverinfo": "text", "showlegend": "name" in more}
    return go.Scatter(x=list(x), y=list(y), marker=marker, **look | more)


def hovers(labels: Iterable[str], values: Iterable[float], measure: str = "", digits: int = 1) -> list[str]:
    named = (", ".join(filter(None, (plain(label), plain(measure)))) for label in labels)
    return [f"{name}: {value:.{digits}f}" for name, value in zip(named, values, strict=True)]


def error_bars(values: Any, lows: Any, highs: Any, colour: str = GREY, caps: int = 0) -> dict[str, Any]:
    above, below = np.subtract(highs, values).tolist(), np.subtract(values, lows).tolist()
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 1.4, "width": caps}


def joined_dots(
    labels: Sequence[str], colours: Sequence[str], sides: Sequence[Dots], title: str, line: dict[str, Any]
) -> go.Figure:
    """Two figures on each row, with a line between them."""
    ends = [end for pair in zip(*(side.values for side in sides), strict=True) for end in (*pair, None)]
    rows = np.repeat(range(len(labels)), 3).tolist()
    traces = [go.Scatter(x=ends, y=rows, mode="lines", line=line, hoverinfo="skip", showlegend=False)]
    for name, values, lows, highs, symbol in sides:
        marker = {"symbol": symbol, "size": 12, "line": {"width": 2 * symbol.endswith("open")}}
        bars = None if lows is None else error_bars(values, lows, highs, caps=4)
        said = hovers(labels, values, name)
        traces.append(dots(values, range(len(labels)), said, marker | {"color": colours}, error_x=bars))
        # The legend is grey, as the dots that it stands for have their models' colours.
        traces.append(dots([None], [None], [], marker | {"color": GREY}, name=plain(name)))
    return rows_figure(labels, traces, axis(title), showlegend=True)


def intervals(
    labels: Sequence[str],
    rows: pd.DataFrame,
    column: str,
    colours: Any,
    title: str,
    units: Units = PLAIN,
) -> go.Figure:
    """A dot for each row, on a bar from `low` to `high` if the rows have those."""
    rows, digits = units.restated(rows, column), units.scale.digits
    values, said, bars = rows[column], hovers(labels, rows[column], digits=digits), None
    if "low" in rows:
        ends = zip(said, rows.low, rows.high, strict=True)
        said = [f"{text} ({low:.{digits}f} to {high:.{digits}f})" for text, low, high in ends]
        bars = error_bars(values, rows.low, rows.high, caps=4)
    made = dots(values, range(len(rows)), said, {"color": colours, "size": 12}, error_x=bars)
    xaxis = axis(title, rangemode="tozero", zeroline=column == "difference", zerolinecolor=GREY)
    if units.written and not units.is_difference:
        xaxis["range"] = [min(units.scale), max(units.scale)]
        made.cliponaxis = False
    return rows_figure(labels, [made], xaxis)


def add_beside(made: go.Figure, name: str, beside: Dots) -> None:
    """Add a second, grey figure to each row of `intervals`, and a legend in which the first is `name`."""
    marker = {"color": GREY, "size": 10}
    said = hovers([""] * len(beside.values), beside.values, beside.name)
    made.add_trace(dots([None], [None], [], marker, name=name))
    made.add_trace(
        dots(beside.values, range(len(said)), said, marker | {"symbol": beside.symbol}, name=beside.name)
    )
    made.update_layout(showlegend=True, height=made.layout.height + 30)


def with_values(made: go.Figure, values: Iterable[str]) -> go.Figure:
    """Write each row's value at its right, for a chart that is read without a table."""
    look = {"x": 1, "xref": "paper", "xanchor": "left", "xshift": 6, "showarrow": False}
    written = [look | {"y": row, "text": value} for row, value in enumerate(values)]
    return made.update_layout(annotations=[*made.layout.annotations, *written], margin_r=64)


def paired_dots(
    labels: Sequence[str], colours: Sequence[str], given: Dots, check: Dots, title: str = "Accuracy (%)"
) -> go.Figure:
    """A hollow dot for the figure that is given, and a full one for its check."""
    sides = (given._replace(symbol="diamond-open"), check)
    return joined_dots(labels, colours, sides, title, {"color": GREY, "width": 1, "dash": "dot"})


def mark_level(made: go.Figure, x: float, name: str) -> go.Figure:
    """A named, dotted line across the chart."""
    line = {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": {"color": GREY, "dash": "dot"}}
    label = {"x": x, "y": 1, "text": name, "yanchor": "bottom", "showarrow": False}
    whole_height = {"yref": "paper"}
    return made.update_layout(shapes=[line | whole_height], annotations=[label | whole_height], margin_t=24)
