"""Names, colours and columns for rows that stand for runs."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import cycle
from typing import Any

import pandas as pd

from leaderboard.analysis.board import DATASET
from leaderboard.names import shortened
from leaderboard.present.charts import PALETTE
from leaderboard.present.markup import Markup, Part, Tone, badge, join, link, tag
from leaderboard.present.phrases import (
    ROW_FORMATS,
    mark,
    near_chance,
    number,
    outcome,
    rank_range,
    setting,
    shortfalls,
)
from leaderboard.present.tables import Column, Row, rows_of
from leaderboard.present.units import PLAIN, Units
from leaderboard.present.urls import Urls
from leaderboard.records import Verdict
from leaderboard.view import run_name

RANK_HELP = (
    "2–4 means anywhere from second to fourth, allowing for noise. "
    "It comes from paired tests against every other row, with Holm's correction."
)
RANK_COLUMN = Column("place", "Rank", RANK_HELP, text=rank_range, css="name")
_SETTING = ("format", "method", "label")
_PARTIAL: tuple[str, Tone] = ("◐", "plain")
_SIGNS: dict[bool | None, tuple[str, Tone]] = {True: ("✓", "good"), False: ("✗", "bad"), None: ("?", "plain")}


def palette_for(organisations: pd.Series) -> dict[str, str]:
    """Each model takes its organisation's colour, or else one of its own.

    The index is the models in the order stored, so that a new model changes no other's colour.
    """
    owners = {str(model): name if pd.notna(name) else (model,) for model, name in organisations.items()}
    taken = dict(zip(dict.fromkeys(owners.values()), cycle(PALETTE), strict=False))
    return {model: taken[owner] for model, owner in owners.items()}


def colour_key(urls: Urls, organisations: pd.Series) -> Markup | None:
    """Which colour is whose. `organisations` is indexed by model."""
    firsts = organisations.dropna().drop_duplicates().sort_values()
    keys = [[dot(urls, str(model)), name] for model, name in firsts.items()]
    return tag("p", "caption key", [tag("span", "", key) for key in keys]) if len(keys) > 1 else None


def colour(urls: Urls, model: str) -> str:
    """A model that is only reported takes a colour from its name."""
    return urls.colours.get(model) or PALETTE[zlib.crc32(model.encode("utf-8", "replace")) % len(PALETTE)]


def colours(urls: Urls, models: Iterable[str]) -> list[str]:
    return [colour(urls, model) for model in models]


def model_name(urls: Urls, model: str, benchmark: str | None = None) -> Markup:
    """The name with its colour, as a link to the model's page."""
    page = urls.to("model", benchmark=benchmark or urls.view.benchmark, model=model)
    return link([dot(urls, model), shortened(urls.colours).get(model, model)], page, "model", model)


def dot(urls: Urls, model: str) -> Markup:
    return tag("span", "dot", style=f"background:{colour(urls, model)}")


def verdict_badge(verdict: Verdict) -> Markup:
    sign, tone = _PARTIAL if verdict.is_partial else _SIGNS[verdict.correct]
    return badge(f"{sign} {outcome(verdict)}", tone)


def verdict_sign(verdict: Verdict) -> Markup:
    sign, tone = _PARTIAL if verdict.is_partial else _SIGNS[verdict.correct]
    is_rated = verdict.is_partial or (verdict.scale and verdict.status == "scored")
    return badge(mark(verdict) if is_rated else sign, tone)


def varying(frame: pd.DataFrame, names: tuple[str, ...] = ("method", "label", "grader")) -> list[str]:
    """What tells these rows apart, besides the model."""
    return [name for name in names if name in frame and frame[name].nunique() > 1]


def labels(rows: pd.DataFrame, among: pd.DataFrame, by: tuple[str, ...] = _SETTING) -> list[str]:
    names = ["model", *varying(among, by)]
    return [" · ".join(filter(None, values)) for values in rows[names].to_numpy()]


def named(*chosen: Any) -> dict[str, str]:
    """What a table of one run, or of a pair, is `about`."""
    keys = ["run"] if len(chosen) == 1 else ["run_a", "run_b"]
    return dict(zip(keys, map(run_name, chosen), strict=True))


def titles_of(runs: pd.DataFrame) -> dict[str, str]:
    """For a list to choose from, by each run's name."""
    short = shortened(runs.model, 40)
    return {run_name(run): f"{short[run.model]} ({setting(run)})" for run in rows_of(runs)}


def model_column(urls: Urls, frame: pd.DataFrame, more: Callable[[Row], Part] = lambda row: None) -> Column:
    """The model's name. Rows that differ in format, method, label or grader are marked."""
    marks = varying(frame, (*_SETTING, "grader"))
    short = {name: shortened(frame[name].dropna(), 60) for name in marks}

    def marked(row: Row, name: str) -> Part:
        titles = ROW_FORMATS if name == "format" else short[name]
        return badge(titles.get(row[name], row[name]), title=name)

    def under(row: Row) -> Part:
        return join([*(marked(row, name) for name in marks if row[name]), more(row)], " ")

    def name(row: Row) -> Part:
        return model_name(urls, row.model, row.get("benchmark"))

    return Column("model", text=name, under=under, hover=lambda row: row.model)


def chance_mark(row: Row) -> Part:
    about = f"Guessing would score {number(row.chance)}, which is not below this run's 95% interval."
    return badge(near_chance(row), "warn", about) if row.at_chance else None


def score_column(urls: Callable[[Row], Urls], units: Units, title: str = "Overall") -> Column:
    """The score over its interval. `urls` gives the view that a row was scored under."""
    measure = units.axis if units.written or units.graded else "The percentage right"
    return Column(
        "accuracy",
        units.heading(title),
        f"{measure}, with its 95% interval. Click a score for the questions behind it.",
        units=lambda row: units,
        interval="",
        href=lambda row: urls(row).questions(row),
        css="number lead",
    )


def shortfall_columns(urls: Callable[[Row], Urls], rows: pd.DataFrame) -> list[Column]:
    """The coverage, and the responses that were not plain right or wrong, where some row has any to tell of."""

    def counts(row: Row) -> Part:
        return join(
            (link(text, urls(row).questions(row, status=name)) for name, text in shortfalls(row).items()),
            ", ",
        )

    coverage = Column("coverage", help="The share of the questions that this run has scored.", unit="%")
    about = (
        "Failed calls and unjudged responses are unscored, and leave the denominator. Replies with no readable "
        "answer, and cut-off ones, count as wrong. An unsure verdict counts as the rules gave it."
    )
    responses = Column("shortfalls", "Responses to check", about, text=counts, css="name quiet")
    return [coverage] * bool((rows.coverage != 100).any()) + [responses] * any(map(shortfalls, rows_of(rows)))


def dataset_columns(
    frame: pd.DataFrame,
    href: Callable[[Row, str], str | None],
    excluded: Mapping[str, str],
    gaps: bool = False,
    units: Callable[[str], Units] = lambda name: PLAIN,
) -> list[Column]:
    """One shaded column for each `dataset:NAME`, on one scale. `gaps` are shaded both ways from zero."""
    keys = [str(key) for key in frame if str(key).startswith(DATASET)]
    scores = pd.Series(frame[keys].to_numpy(float).ravel(), dtype=float)
    low, high = scores.min(), scores.max()

    def depth(value: float) -> float:
        if gaps:
            return float(-value / (max(high, -low) or 1))
        return float((value - low) / (high - low)) if high > low else 0.3

    def column(key: str) -> Column:
        name = key.removeprefix(DATASET)
        own = units(name)
        about = own.axis if own.written and not gaps else ""
        made = Column(
            key,
            name,
            about,
            href=lambda row: href(row, name),
            css="number tight",
            optional=True,
            units=lambda row: own,
        )
        if name in excluded:
            return replace(made, title=f"{name} †", help=f"Left out of the overall score: {excluded[name]}")
        return replace(made, shade=lambda row: depth(row[key]))

    return list(map(column, keys))
