"""The charts of the format gap."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from leaderboard.dashboard import charts
from leaderboard.dashboard.colours import BLUE, ORANGE

OUTCOMES = {
    "both": ("Right in both", BLUE),
    "only_mcq": ("Only with choices", ORANGE),
    "only_open": ("Only open", "#56b4e9"),
    "neither": ("Neither", "rgba(139,146,156,0.45)"),
}


def dumbbell(labels: Sequence[str], rows: pd.DataFrame, colours: Sequence[str]) -> go.Figure:
    traces = [charts.connectors(rows.open, rows.mcq, {"color": "rgba(139,146,156,0.5)", "width": 3})]
    for column, name, symbol in (("open", "Open", "circle"), ("mcq", "Multiple choice", "diamond")):
        hovers = [
            f"{charts.plain(text)}, {name}: {value:.1f}"
            for text, value in zip(labels, rows[column], strict=True)
        ]
        marker = {"symbol": symbol, "size": 12, "color": list(colours)}
        traces += [
            charts.dots(rows[column], marker, hovers, showlegend=False),
            charts.legend_key(name, marker),
        ]
    return charts.rows_figure(labels, traces, "Accuracy (%)", showlegend=True, xaxis={"rangemode": "tozero"})


def outcomes(labels: Sequence[str], rows: pd.DataFrame) -> go.Figure:
    traces = [
        go.Bar(
            x=list(rows[column]),
            y=list(range(len(rows))),
            name=name,
            orientation="h",
            marker={"color": colour},
            text=[f"{share:.0f}" if share >= 4 else "" for share in rows[column]],
            textposition="inside",
            textangle=0,
            hovertext=[f"{name}: {share:.1f}%" for share in rows[column]],
            hoverinfo="text",
        )
        for column, (name, colour) in OUTCOMES.items()
    ]
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
    return charts.rows_figure(
        labels, traces, "Share of questions (%)", barmode="stack", showlegend=True, legend=legend
    )


def rank_changes(labels: Sequence[str], rows: pd.DataFrame, colours: Sequence[str]) -> go.Figure:
    lines = [
        go.Scatter(
            x=[0, 1],
            y=[before, after],
            mode="lines+markers",
            line={"color": colour, "width": 3 if before != after else 1.5},
            marker={"symbol": ["diamond", "circle"], "size": 10},
            hovertext=f"{charts.plain(label)}: {before} with choices, {after} open",
            hoverinfo="text",
        )
        for label, before, after, colour in zip(labels, rows.mcq_place, rows.open_place, colours, strict=True)
    ]
    names: dict[int, list[str]] = {}
    for label, place in zip(labels, rows.open_place, strict=True):
        names.setdefault(int(place), []).append(label)
    places = {
        "autorange": "reversed",
        "side": "right",
        "tickvals": list(names),
        "ticktext": [charts.plain(f"{place}. {', '.join(tied)}") for place, tied in names.items()],
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }
    formats = {
        "tickvals": [0, 1],
        "ticktext": ["With choices", "Open"],
        "range": [-0.2, 1.06],
        "zeroline": False,
        "automargin": True,
    }
    return charts.figure(lines, 100 + 27 * len(rows), xaxis=formats, yaxis=places)
