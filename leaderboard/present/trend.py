"""The Leaderboard's view over time: each dataset by step or date, and what has fallen."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from itertools import pairwise
from typing import Any, get_args

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.trend import over_time
from leaderboard.analysis import board, trend
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.trend import OVERALL, Axis
from leaderboard.errors import listed
from leaderboard.present import caveats, charts
from leaderboard.present.charts import FAINT, GREY, PALETTE, Chart, plain
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import (
    Part,
    badge,
    caption,
    heading,
    headline,
    join,
    link,
    offer,
    say,
    strong,
)
from leaderboard.present.phrases import p_text
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.text import count

_MOST_TOLD = 2  # falls that the headline spells out
_MOST_CHARTS = 4
_MOST_MARKED = 8  # changes of protocol that a chart has room to name


def offered(scope: Scope) -> list[Axis]:
    """The axes on which some model has several runs."""
    return [axis for axis in get_args(Axis) if trend.series_of(scope, axis)]


def with_falls(urls: Urls, scope: Scope, shown: pd.DataFrame, lead: Part) -> Part:
    """A ranking's headline, with the falls that its order hides. They come first if its first model has fallen.

    Two runs are more likely two settings than a history.
    """
    models = scope.scores.runs.model
    for axis in get_args(Axis):
        every = trend.series_of(scope, axis)
        latest = {series.rows[-1] for series in every if len(series.rows) > 2}
        latest = {row for row in latest if models[row] in set(shown.model)}
        if fallen := [fall for fall in trend.falls(scope, every) if fall.row in latest] if latest else []:
            first = shown.model.iloc[0]
            fallen.sort(key=lambda fall: (models[fall.row] != first, -fall.drop))
            see: Part = offer(f"See the scores by {axis}.", urls.here(versus=axis), "stay")
            see = f"See `--over {axis}`." if urls.medium == "terminal" else see
            said = _latest_falls(scope, shown, fallen)
            return join([said, lead, see] if models[fallen[0].row] == first else [lead, said, see], " ")
    return lead


def _latest_falls(scope: Scope, shown: pd.DataFrame, fallen: list[trend.Fall]) -> Part:
    """Spell out the first fall, and name the others."""
    models, (fall, *others) = scope.scores.runs.model, fallen
    scores = board.dataset_scores(scope) if fall.dataset else shown
    units = Units.of(scores[scores.dataset == fall.dataset] if fall.dataset else scores)
    said = say(
        "The latest run of {} has {} significantly {}, by {} points from an earlier run.",
        strong(models[fall.row]),
        "fallen" if units.scale.span > 0 else "worsened",
        ["on ", strong(fall.dataset)] if fall.dataset else "overall",
        units.points(fall.drop),
    )
    more = [
        (each.dataset or "the overall score") + f" ({models[each.row]})" * (each.row != fall.row)
        for each in others
    ]
    return join([said, f"There are also falls on {listed(more, 3)}." if more else None], " ")


def over(urls: Urls, db: Database, scope: Scope, axis: Axis, models: Collection[str]) -> Blocks:
    """What has fallen, a chart for each series, and a row for each run and dataset."""
    lines = over_time(db, scope, axis)
    lines = lines.assign(when=[_when(time) for time in lines.time], name=_names(lines))
    if (lines := lines[lines.model.isin(models)]).empty:
        yield headline(f"None of these models has runs at several {axis}s.")
        return
    lines["has_fallen"] = lines.groupby(["series", "dataset"]).fallen.transform("any")
    falls = _falls(lines)
    yield headline(_sentence(urls, lines, falls, axis))
    changes = lines[lines.protocol_change != ""].drop_duplicates("run_id")
    if len(changes):
        said = [f"{_at(row, axis)} ({row.protocol_change})" for row in rows_of(changes)]
        yield Note(f"The protocol changed {listed(said, 3)}.", matters=bool(falls))
    yield Note(note) if (note := caveats.clusters(scope)) else None
    every = sorted((own for _, own in lines.groupby("series")), key=lambda own: not own.fallen.any())
    for own in every[:_MOST_CHARTS]:
        yield heading(own.name.iloc[0]) if len(every) > 1 and urls.medium != "terminal" else None
        yield Chart(partial(_figure, own, axis), f"{own.name.iloc[0]}, by {axis}")
    yield caption(
        "A run has fallen (▼) if a paired test puts it below an earlier one, allowing for every pair of runs on "
        "every dataset. ",
        f"The charts are of {_MOST_CHARTS} of {len(every)} series." if len(every) > _MOST_CHARTS else None,
    )
    yield _table(urls, lines, axis)


def _names(lines: pd.DataFrame) -> list[str]:
    """A series is named by its model, and by whatever else tells it from that model's others."""
    marks = [name for name in ("method", "series_label") if lines.groupby("model")[name].nunique().max() > 1]
    return [" · ".join(filter(None, parts)) for parts in lines[["model", *marks]].to_numpy()]


def _when(time: Any) -> str:
    if isinstance(time, pd.Timestamp):
        return f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return f"{time:.15g}"


def _at(line: Row, axis: Axis) -> str:
    return f"{'at' if axis == 'step' else 'on'} {_time(line, axis)}"


def _time(line: Row, axis: Axis) -> str:
    return f"step {line.when}" if axis == "step" else str(line.when)


def _falls(lines: pd.DataFrame) -> list[list[Row]]:
    """The lines of each series and dataset that has ever fallen. Those that are still down come first, by depth."""
    found = [rows_of(own) for _, own in lines[lines.has_fallen].groupby(["series", "dataset"])]
    return sorted(found, key=lambda own: -own[-1]["drop"] if own[-1].fallen else 0)


def _sentence(urls: Urls, lines: pd.DataFrame, falls: list[list[Row]], axis: Axis) -> Part:
    if not falls:
        runs, whose = count(lines.run_id.nunique(), "run"), listed(list(lines.name.unique()), 3)
        return say(
            "Nothing has fallen significantly from an earlier level, over {} of {}.", runs, strong(whose)
        )
    others = list(dict.fromkeys(own[0].dataset or "the overall score" for own in falls[_MOST_TOLD:]))
    more = f"There are also falls on {listed(others, 5)}." if others else None
    return join([*(_fall(urls, own, axis) for own in falls[:_MOST_TOLD]), more], " ")


def _fall(urls: Urls, own: list[Row], axis: Axis) -> Part:
    """One dataset's latest fall: from what, to what, and since when."""
    end = max(place for place, line in enumerate(own) if line.fallen)
    last, units = own[end], Units.of(own[end])
    start = next(place for place, line in enumerate(own) if line.row == last.earlier)
    peak, first = own[start], next(place for place in range(start + 1, end + 1) if own[place].fallen)
    size = link(f"{units.points(last['drop'])} points", urls.questions(last, peak, **_dataset(last)))
    where = ["on ", strong(last.dataset)] if last.dataset else "overall"
    ends = [f"{units.number(line.accuracy)} {_at(line, axis)}" for line in (peak, last)]
    fell, fallen, lower = (
        ("fell", "fallen", "lower") if units.scale.span > 0 else ("worsened", "worsened", "worse")
    )
    if last is not own[-1]:
        said = "{} {} {} by {}, from {} to {}, but its latest run is not significantly worse."
        return say(said, strong(last["name"]), fell, where, size, *ends)
    onset = trend.onset([line.accuracy for line in own], start, first)
    since = "The change has been significant since {}."
    if onset < first:
        since = f"It has been {lower} since {{}}, and significantly so since {{}}."
    times = [_time(own[place], axis) for place in sorted({onset, first})]
    fall = say("{} has {} {} by {}, from {} to {}. ", strong(last["name"]), fallen, where, size, *ends)
    return [fall, say(since, *map(strong, times))]


def _dataset(line: Row) -> dict[str, str]:
    return {"dataset": line.dataset} if line.dataset else {}


def _table(urls: Urls, lines: pd.DataFrame, axis: Axis) -> Table:
    """The datasets that have fallen come first, each in order of time."""
    when = dict(zip(lines.row, lines.when, strict=True))

    def fall(line: Row) -> Part:
        if not line.fallen:
            return None
        said = f"▼ {Units.of(line).points(line['drop'])} since {when[line.earlier]} ({p_text(line.p_value)})"
        return join([said, badge("first fall", "bad") if line.first_fall else None], " ")

    ordered = [rows_of(own.drop_duplicates("row")) for _, own in lines.groupby("series")]
    before = {later.row: earlier for own in ordered for earlier, later in pairwise(own)}
    changes = Column(
        "protocol_change",
        "Change of protocol",
        href=lambda line: urls.compare(line, before[line.row]) if line.protocol_change else None,
    )
    columns = [
        *([Column("name", "Model")] if lines.series.nunique() > 1 else []),
        Column("dataset", text=lambda line: line.dataset or "Overall"),
        Column("time", axis.capitalize(), text=lambda line: line.when),
        Column(
            "accuracy",
            "Score",
            units=Units.of,
            interval="",
            href=lambda line: urls.questions(line, **_dataset(line)),
        ),
        Column(
            "drop", "Fall", "A paired difference. The p-value allows for all the tests.", fall, css="name"
        ),
        *([changes] if lines.protocol_change.any() else []),
    ]
    order = lines.sort_values(
        ["has_fallen", "series", "dataset"], ascending=[False, True, True], kind="stable"
    )
    return Table(
        "history",
        order,
        columns,
        size=50,
        download=lambda rows: rows.drop(columns=["row", "earlier", "series", "when", "name", "has_fallen"]),
        highlight=lambda line: line.first_fall,
    )


def _figure(lines: pd.DataFrame, axis: Axis) -> charts.Figure:
    """A line for each dataset. Where there are more than colours, those that have not fallen are faint."""
    units, traces = Units.of(lines), []
    lines = units.restated(lines, "accuracy")
    is_crowded, colours = lines.dataset.nunique() > len(PALETTE), iter(PALETTE)
    for name, own in lines.groupby("dataset"):
        title, has_fallen = str(name) or "Overall", own.fallen.any()
        colour = GREY if name == OVERALL else FAINT if is_crowded and not has_fallen else next(colours, FAINT)
        marker = {
            "color": colour,
            "size": [14 if fallen else 6 for fallen in own.fallen],
            "symbol": ["triangle-down" if fallen else "circle" for fallen in own.fallen],
        }
        traces.append(
            charts.dots(
                own.time,
                own.accuracy,
                charts.hovers(own.when, own.accuracy, title, units.scale.digits),
                marker,
                mode="lines+markers",
                line={
                    "color": colour,
                    "width": 3 if has_fallen else 1.5,
                    "dash": "dash" if name == OVERALL else None,
                },
                error_y=charts.error_bars(own.accuracy, own.low, own.high, FAINT) if has_fallen else None,
                name=plain(title, 40),
                showlegend=colour != FAINT,
            )
        )
    yaxis = charts.axis(units.axis, autorange="reversed" if units.scale.span < 0 else True)
    made = charts.figure(traces, 380, xaxis=charts.axis(axis.capitalize()), yaxis=yaxis, showlegend=True)
    changes = rows_of(lines[lines.protocol_change != ""].drop_duplicates("run_id"))
    top = {"yref": "paper", "y": 1, "yanchor": "top", "xanchor": "left", "showarrow": False}
    rule = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY, "dash": "dot"}}
    return made.with_layout(
        shapes=[rule | {"x0": line.time, "x1": line.time} for line in changes],
        annotations=[
            top | {"x": line.time, "text": plain(line.protocol_change, 30), "yshift": -16 * (number % 3)}
            for number, line in enumerate(changes if len(changes) <= _MOST_MARKED else ())
        ],
    )
