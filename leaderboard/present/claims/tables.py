"""The columns of the Claims page."""

from functools import partial
from typing import Any

import pandas as pd

from leaderboard.actions.claims.finder import LMENTRY, RUN_HERE, same_method, stated
from leaderboard.analysis.claims import noise
from leaderboard.present.markup import Part, Tone, badge, join, source_link, strong, tag
from leaderboard.present.runs import varying
from leaderboard.present.tables import Column, Row
from leaderboard.present.urls import Urls
from leaderboard.text import count, preview
from leaderboard.view import FORMATS

_NOISE: dict[str, tuple[str, Tone]] = {
    noise.MATCHES: ("✓", "good"),
    noise.WITHIN: ("≈", "good"),
    noise.BEYOND: ("✗", "bad"),
    noise.UNKNOWN: ("?", "plain"),
}
_ORIGINS = {
    "measured": "Measured by",
    "quoted": "Quoted in",
    "replication": "Replicated by",
    RUN_HERE: "A run here, from",
    "": "Origin not stated, in",
}
_figure = partial(Column, digits=2, css="number lead")
_difference = partial(_figure, sign=True, interval="")


def questions(urls: Urls, row: Row, **changes: Any) -> str | None:
    """The questions behind a reproduction that is a run here."""
    if pd.isna(row.run_id):
        return None
    if row.metric == LMENTRY:
        return urls.under(row.view).to("robustness", method=row.reproduced_method)
    run = Row(model=row.run_model, format=row.run_format, method=row.reproduced_method, label=row.label)
    return urls.under(row.view).questions(run, **changes)


def reported_columns(rows: pd.DataFrame) -> list[Column]:
    return [_model(rows), _figure("reported"), _provenance("reported", "As reported")]


def comparison_columns(urls: Urls, rows: pd.DataFrame) -> list[Column]:
    def verdict(row: Row) -> Part:
        sign, tone = _NOISE[row.noise]
        unlike = None if row.like_for_like else badge("⚠ not like for like", "warn")
        return join([badge(f"{sign} {row.noise}", tone), unlike], " ")

    exact = "A figure with no sample size is taken as exact."
    chance = "Whether the choice of questions alone could explain the difference."
    return [
        _model(rows),
        _figure("reported"),
        _figure("reproduced", href=lambda row: questions(urls, row)),
        _difference("difference", help=f"Reproduced minus reported, over its 95% interval. {exact}"),
        Column("noise", "Verdict", chance, text=verdict, under=lambda row: row.warning, css="wide"),
        _provenance("reported", "As reported"),
        _provenance("reproduced", "As reproduced"),
    ]


def lead_columns(rows: pd.DataFrame) -> list[Column]:
    def score(side: str) -> Column:
        title = preview(rows[side].iloc[0], 40)
        return Column(f"score_{side}", title, digits=2, under=lambda row: row[f"method_{side}"])

    def marks(row: Row) -> Part:
        unlike = "protocols" if same_method(row.method_a, row.method_b) else "methods"
        differ = "differ" if stated(row.method_a) and stated(row.method_b) else "may differ"
        format = badge(FORMATS.get(row.format, "any format")) if rows.format.nunique() > 1 else None
        return join([format, None if row.like_for_like else badge(f"⚠ {unlike} {differ}", "warn")], " ")

    return [
        Column("basis", "Figures", text=lambda row: row.basis.capitalize(), under=marks),
        score("a"),
        score("b"),
        _difference("lead", help="The first minus the second, over its 95% interval if that is known."),
        Column("source", css="wide"),
    ]


def _model(rows: pd.DataFrame) -> Column:
    marks = varying(rows, ("benchmark", "format", "metric"))

    def under(row: Row) -> Part:
        metric = row.metric if "metric" in marks or row.metric != "accuracy" else None
        format = FORMATS.get(row.format) if "format" in marks else None
        if assumed := FORMATS.get(row.assumed_format):
            format = f"against its {assumed.lower()} run"
        return join([row.benchmark if "benchmark" in marks else None, row.dataset, format, metric], " · ")

    return Column("model", text=lambda row: strong(row.model), under=under)


def _provenance(side: str, title: str) -> Column:
    def how(row: Row) -> Part:
        size = row.get(f"{side}_questions")
        sample = "sample size not stated" if size is None or pd.isna(size) else count(int(size), "question")
        return join([strong(row[f"{side}_method"] or "method not stated"), sample], " · ")

    def whence(row: Row) -> Part:
        origin, source, version = (row[f"{side}_{name}"] for name in ("origin", "source", "version"))
        cited = source_link(preview(source, 70) or "an unnamed source", row[f"{side}_url"])
        stored_as = row.run_model if origin == RUN_HERE and row.run_model != row.model else None
        return [
            tag("div", "", join([stored_as, f"version {version or 'not stated'}"], ", ")),
            "A run here"
            if origin == RUN_HERE and not source
            else [f"{_ORIGINS.get(origin, origin)} ", cited],
        ]

    about = "Method, sample size, model version and origin."
    return Column(f"{side}_method", title, about, text=how, under=whence, css="wide")
