"""Figures, as the data that plotly.js draws. Plotly reads HTML in labels, so users' text goes through `plain`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from plotly.io.json import to_json_plotly

from leaderboard.names import shortened
from leaderboard.present.markup import closed
from leaderboard.present.units import PLAIN, Units
from leaderboard.text import preview
from leaderboard.view import View

# Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's; none is near white or black.
_OKABE_ITO = ("#2a7fc1", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
PALETTE = (*_OKABE_ITO, "#999933", "#8a74d6", "#8d8d8d", "#aa4499")
BLUE, ORANGE, GREY = "#2a7fc1", "#d9730d", "#8b929c"
FAINT = "rgba(139,146,156,0.45)"
GRID = "rgba(139,146,156,0.2)"


Trace = dict[str, Any]


class Figure(NamedTuple):
    """Plain data: plotly's own classes check every value, which takes longer than all the rest of a page."""

    data: list[Trace]
    layout: dict[str, Any]

    def with_layout(self, **changes: Any) -> Figure:
        """A part of the layout that is a dictionary, such as an axis, keeps its other settings."""
        merged = {
            name: self.layout.get(name, {}) | value if isinstance(value, dict) else value
            for name, value in changes.items()
        }
        return Figure(self.data, self.layout | merged)

    def to_json(self) -> str:
        return str(to_json_plotly(self._asdict(), engine="json"))


class Chart(NamedTuple):
    draw: Callable[[], Figure]  # called only by a front end that shows charts
    description: str  # its title when saved, and for screen readers; unique in its page
    subject: str = ""  # whose figures these are, where only the page says so
    view: View | None = None  # what they were counted under, if that is not the page's view
    narrow: Callable[[], Figure] | None = None  # shown in its place on a narrow screen, but never saved


class Dots(NamedTuple):
    name: str
    values: pd.Series
    lows: pd.Series | None = None
    highs: pd.Series | None = None
    symbol: str = "circle"


def plain(text: str, width: int = 200) -> str:
    """For ticks, legends and hovers. Put it in `text` or `hovertext`, never in a template."""
    return escape(closed(preview(text, width)), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def figure(traces: Iterable[Trace] = (), height: int = 320, **layout: Any) -> Figure:
    base = {
        "height": height,
        "margin": {"l": 8, "r": 16, "t": 8, "b": 8},
        "showlegend": False,
        "dragmode": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return Figure(list(traces), base | layout)


def axis(title: str = "", *, grid: bool = True, **more: Any) -> dict[str, Any]:
    look = {"showgrid": grid, "gridcolor": GRID, "zeroline": False, "automargin": True}
    return {"title": {"text": title, "standoff": 14}} | look | more


def ticks(labels: Mapping[Any, str], **more: Any) -> dict[str, Any]:
    """An axis with a name at each of some values."""
    short = shortened(labels.values())
    return axis(
        grid=False, tickvals=list(labels), ticktext=[plain(short[name]) for name in labels.values()], **more
    )


def rows_figure(labels: Sequence[str], traces: Iterable[Any], xaxis: Any, **layout: Any) -> Figure:
    """One labelled row for each y of 0, 1, 2…, from the top. Rows with equal labels stay apart."""
    rows = ticks(dict(enumerate(labels)), range=[len(labels) - 0.4, -0.6])
    height = 70 + 27 * max(len(labels), 3) + 30 * bool(layout.get("showlegend"))
    return figure(traces, height, xaxis=xaxis, yaxis=rows, **layout)


def dots(x: Iterable[Any], y: Iterable[Any], names: Iterable[str], marker: Any, **more: Any) -> Trace:
    """`names` is what a hover says of each."""
    look = {"mode": "markers", "hovertext": list(names), "hoverinfo": "text", "showlegend": "name" in more}
    trace = {"type": "scatter", "x": list(x), "y": list(y), "marker": marker} | look | more
    return {name: value for name, value in trace.items() if value is not None}


def bars(**settings: Any) -> Trace:
    return {"type": "bar"} | settings


def hovers(labels: Iterable[str], values: Iterable[float], measure: str = "", digits: int = 1) -> list[str]:
    named = (", ".join(filter(None, (plain(label), plain(measure)))) for label in labels)
    return [f"{name}: {value:.{digits}f}" for name, value in zip(named, values, strict=True)]


def error_bars(values: Any, lows: Any, highs: Any, colour: str = GREY, caps: int = 0) -> dict[str, Any]:
    values, lows, highs = (np.asarray(each, float) for each in (values, lows, highs))
    above, below = (highs - values).tolist(), (values - lows).tolist()
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 1.4, "width": caps}


def joined_dots(
    labels: Sequence[str], colours: Sequence[str], sides: Sequence[Dots], title: str, line: dict[str, Any]
) -> Figure:
    """Two figures on each row, with a line between them."""
    ends = [end for pair in zip(*(side.values for side in sides), strict=True) for end in (*pair, None)]
    rows = np.repeat(range(len(labels)), 3).tolist()
    traces = [dots(ends, rows, [], None, mode="lines", line=line, hoverinfo="skip")]
    for name, values, lows, highs, symbol in sides:
        marker = {"symbol": symbol, "size": 12, "line": {"width": 2 * symbol.endswith("open")}}
        ranges = None if lows is None else error_bars(values, lows, highs, caps=4)
        said = hovers(labels, values, name)
        traces.append(dots(values, range(len(labels)), said, marker | {"color": colours}, error_x=ranges))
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
) -> Figure:
    """A dot for each row, on a bar from `low` to `high` if the rows have those."""
    rows, digits = units.restated(rows, column), units.scale.digits
    values, said, ranges = rows[column], hovers(labels, rows[column], digits=digits), None
    if "low" in rows:
        ends = zip(said, rows.low, rows.high, strict=True)
        said = [f"{text} ({low:.{digits}f} to {high:.{digits}f})" for text, low, high in ends]
        ranges = error_bars(values, rows.low, rows.high, caps=4)
    made = dots(values, range(len(rows)), said, {"color": colours, "size": 12}, error_x=ranges)
    xaxis = axis(title, rangemode="tozero", zeroline=column == "difference", zerolinecolor=GREY)
    if units.written and not units.is_difference:
        xaxis["range"] = [min(units.scale), max(units.scale)]
        made["cliponaxis"] = False
    return rows_figure(labels, [made], xaxis)


def with_beside(made: Figure, name: str, beside: Dots) -> Figure:
    """Add a second, grey figure to each row of `intervals`, and a legend in which the first is `name`."""
    marker = {"color": GREY, "size": 10}
    said = hovers([""] * len(beside.values), beside.values, beside.name)
    added = [
        dots([None], [None], [], marker, name=name),
        dots(beside.values, range(len(said)), said, marker | {"symbol": beside.symbol}, name=beside.name),
    ]
    return Figure(made.data + added, made.layout).with_layout(
        showlegend=True, height=made.layout["height"] + 30
    )


def with_values(made: Figure, values: Iterable[str]) -> Figure:
    """Write each row's value at its right, for a chart that is read without a table."""
    look = {"x": 1, "xref": "paper", "xanchor": "left", "xshift": 6, "showarrow": False}
    written = [look | {"y": row, "text": value} for row, value in enumerate(values)]
    return made.with_layout(annotations=[*made.layout.get("annotations", ()), *written], margin={"r": 64})


def paired_dots(
    labels: Sequence[str], colours: Sequence[str], given: Dots, check: Dots, title: str = "Accuracy (%)"
) -> Figure:
    """A hollow dot for the figure that is given, and a full one for its check."""
    sides = (given._replace(symbol="diamond-open"), check)
    return joined_dots(labels, colours, sides, title, {"color": GREY, "width": 1, "dash": "dot"})


def mark_level(made: Figure, x: float, name: str) -> Figure:
    """A named, dotted line across the chart."""
    line = {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": {"color": GREY, "dash": "dot"}}
    label = {"x": x, "y": 1, "text": name, "yanchor": "bottom", "showarrow": False}
    whole_height = {"yref": "paper"}
    return made.with_layout(
        shapes=[line | whole_height], annotations=[label | whole_height], margin={"t": 24}
    )
