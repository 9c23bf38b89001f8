"""Plotly figures. Plotly reads HTML in labels, so users' text goes through `plain`."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from leaderboard.dashboard.colours import GREY
from leaderboard.text import preview

GRID = "rgba(139,146,156,0.2)"


def plain(text: str, width: int = 48) -> str:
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


def rows_figure(labels: Sequence[str], traces: Iterable[Any], title: str, **layout: Any) -> go.Figure:
    """One labelled row for each y of 0, 1, 2…, from the top. Rows with equal labels stay apart."""
    rows = {
        "tickvals": list(range(len(labels))),
        "ticktext": [plain(label) for label in labels],
        "range": [len(labels) - 0.4, -0.6],
        "zeroline": False,
        "showgrid": False,
        "automargin": True,
    }
    values = {
        "title": {"text": title},
        "showgrid": True,
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
    }
    height = 70 + 27 * len(labels) + 30 * bool(layout.get("showlegend"))
    return figure(traces, height, yaxis=rows, xaxis=values | layout.pop("xaxis", {}), **layout)


def dots(values: pd.Series, marker: dict[str, Any], hovers: Sequence[str], **more: Any) -> go.Scatter:
    """One on each row of a `rows_figure`."""
    rows = list(range(len(values)))
    return go.Scatter(
        x=list(values), y=rows, mode="markers", marker=marker, hovertext=hovers, hoverinfo="text", **more
    )


def error_bars(values: pd.Series, lows: pd.Series, highs: pd.Series) -> dict[str, Any]:
    return {
        "array": list(highs - values),
        "arrayminus": list(values - lows),
        "color": GREY,
        "thickness": 1.5,
        "width": 4,
    }


def connectors(starts: pd.Series, ends: pd.Series, line: dict[str, Any]) -> go.Scatter:
    """A line between each row's two dots."""
    return go.Scatter(
        x=[end for pair in zip(starts, ends, strict=True) for end in (*pair, None)],
        y=[place for place in range(len(starts)) for _ in range(3)],
        mode="lines",
        line=line,
        hoverinfo="skip",
        showlegend=False,
    )


def legend_key(name: str, marker: dict[str, Any]) -> go.Scatter:
    """Grey, as the dots that it stands for have their models' colours."""
    return go.Scatter(x=[None], y=[None], mode="markers", marker=marker | {"color": GREY}, name=name)


def intervals(
    labels: Sequence[str],
    rows: pd.DataFrame,
    column: str,
    colours: Sequence[str] | str,
    title: str,
    *,
    zero_line: bool = False,
) -> go.Figure:
    """A dot for each row, on a bar from `low` to `high` if the rows have those."""
    values = rows[column]
    bars: dict[str, Any] | None = None
    hovers = [f"{plain(label)}: {value:.1f}" for label, value in zip(labels, values, strict=True)]
    if "low" in rows:
        ends = zip(hovers, rows.low, rows.high, strict=True)
        hovers = [f"{text} ({low:.1f} to {high:.1f})" for text, low, high in ends]
        bars = error_bars(values, rows.low, rows.high)
    marker = {"color": colours if isinstance(colours, str) else list(colours), "size": 12}
    zero = {"zeroline": True, "zerolinecolor": GREY} if zero_line else {}
    return rows_figure(
        labels, [dots(values, marker, hovers, error_x=bars)], title, xaxis={"rangemode": "tozero", **zero}
    )


def show_chart(made: go.Figure, description: str) -> None:
    """The description is for screen readers, and must be unique in its page."""
    st.plotly_chart(made, config={"displayModeBar": False}, key=f"chart-{description}", alt=description)
