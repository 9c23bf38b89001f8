"""A chart of two figures for each run: a hollow dot for the one given, and a full one for its check."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from leaderboard.dashboard import charts
from leaderboard.dashboard.colours import GREY, colour_of
from leaderboard.store.database import Database


class Dots(NamedTuple):
    name: str
    values: pd.Series
    lows: pd.Series | None = None
    highs: pd.Series | None = None


def paired_dots(
    db: Database,
    models: Sequence[str],
    labels: Sequence[str],
    given: Dots,
    check: Dots,
    title: str = "Accuracy (%)",
) -> go.Figure:
    colours = [colour_of(db, model) for model in models]
    traces = [charts.connectors(given.values, check.values, {"color": GREY, "width": 1, "dash": "dot"})]
    for dots, symbol, size in ((given, "diamond-open", 12), (check, "circle", 10)):
        name, marker = (
            charts.plain(dots.name),
            {"symbol": symbol, "size": size, "line": {"width": 2 * (dots is given)}},
        )
        bars = None
        if dots.lows is not None and dots.highs is not None:
            bars = charts.error_bars(dots.values, dots.lows, dots.highs)
        hovers = [
            f"{charts.plain(text)}, {name}: {value:.2f}"
            for text, value in zip(labels, dots.values, strict=True)
        ]
        traces += [
            charts.dots(dots.values, marker | {"color": colours}, hovers, error_x=bars, showlegend=False),
            charts.legend_key(name, marker),
        ]
    return charts.rows_figure(labels, traces, title, showlegend=True)
