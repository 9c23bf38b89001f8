"""The charts of the format gap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from leaderboard.present import charts
from leaderboard.present.charts import BLUE, FAINT, ORANGE, Dots
from leaderboard.present.units import PLAIN, Units

OUTCOMES = {
    "both": ("Right in both", BLUE),
    "only_mcq": ("Only with choices", ORANGE),
    "only_open": ("Only open", "#56b4e9"),
    "neither": ("Neither", "#b4b9c0"),
}


def dumbbell(
    labels: Sequence[str], rows: pd.DataFrame, colours: Sequence[str], units: Units = PLAIN
) -> charts.Figure:
    sides = (
        Dots("Open", units.value(rows.open)),
        Dots("Multiple choice", units.value(rows.mcq), symbol="diamond"),
    )
    made = charts.joined_dots(labels, colours, sides, units.axis, {"color": FAINT, "width": 3})
    return made.with_layout(xaxis={"rangemode": "tozero"})


def outcomes(labels: Sequence[str], rows: pd.DataFrame) -> charts.Figure:
    traces = [
        charts.bars(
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
    made = charts.rows_figure(labels, traces, charts.axis("Share of questions (%)"), showlegend=True)
    return made.with_layout(barmode="stack", legend={"traceorder": "normal"})


def rank_changes(labels: Sequence[str], rows: pd.DataFrame, colours: Sequence[str]) -> charts.Figure:
    lines, names = [], defaultdict(list)
    for label, before, after, colour in zip(labels, rows.mcq_place, rows.open_place, colours, strict=True):
        said = [f"{charts.plain(label)}: {before} with choices, {after} open"] * 2
        marker = {"symbol": ["diamond", "circle"], "size": 10}
        line = {"color": colour, "width": 3 if before != after else 1.5}
        lines.append(charts.dots([0, 1], [before, after], said, marker, mode="lines+markers", line=line))
        names[after].append(label)
    named = {place: f"{place}. {', '.join(tied)}" for place, tied in names.items()}
    places = charts.ticks(named, autorange="reversed", side="right")
    formats = charts.ticks({0: "With choices", 1: "Open"}, range=[-0.2, 1.06])
    return charts.figure(lines, 100 + 27 * len(rows), xaxis=formats, yaxis=places)
