"""The columns of the Claims page."""

from typing import Any

import pandas as pd

from leaderboard.analysis.claims import noise
from leaderboard.analysis.claims.finder import RUN_HERE
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import links
from leaderboard.dashboard.markup import Part, Tone, badge, join, source_link, strong, tag
from leaderboard.dashboard.run_columns import varying
from leaderboard.dashboard.tables import Column, Row, interval, number
from leaderboard.text import count, preview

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


def labels(rows: pd.DataFrame, among: pd.DataFrame) -> list[str]:
    names = ["model", *varying(among, ("dataset", "format", "reported_method"))]
    return [" · ".join(filter(None, values)) for values in rows[names].to_numpy()]


def questions(row: Row, **changes: Any) -> str | None:
    """The questions behind a reproduction that is a run here."""
    if pd.isna(row.run_id):
        return None
    board = row.selection
    run = {"model": row.run_model, "method": row.reproduced_method, "label": row.label or None}
    scope = {name: getattr(board, name) for name in ("benchmark", "format", "grader", "average")}
    return links.fresh("questions", **scope, dataset=board.datasets, **run, **changes)


def reported_columns(rows: pd.DataFrame) -> list[Column]:
    return [_model(rows), _figure("reported"), _provenance("reported", "As reported")]


def comparison_columns(rows: pd.DataFrame) -> list[Column]:
    def verdict(row: Row) -> Part:
        sign, tone = _NOISE[row.noise]
        unlike = None if row.like_for_like else badge("⚠ not like for like", "warn")
        return join([badge(f"{sign} {row.noise}", tone), unlike], " ")

    return [
        _model(rows),
        _figure("reported"),
        _figure("reproduced"),
        Column(
            "difference",
            "Difference",
            "Reproduced minus reported, over its 95% interval. "
            "A figure with no sample size is taken as exact.",
            text=lambda row: number(row.difference, sign=True, digits=2),
            under=lambda row: interval(row, sign=True),
            css="number lead",
        ),
        Column(
            "noise",
            "Verdict",
            "Whether the choice of questions alone could explain the difference.",
            text=verdict,
            under=lambda row: row.warning,
            css="wide",
        ),
        _provenance("reported", "As reported"),
        _provenance("reproduced", "As reproduced"),
    ]


def lead_columns(rows: pd.DataFrame) -> list[Column]:
    def score(side: str) -> Column:
        return Column(
            f"score_{side}",
            preview(rows[side].iloc[0], 40),
            text=lambda row: number(row[f"score_{side}"], digits=2),
            under=lambda row: row[f"method_{side}"],
        )

    def marks(row: Row) -> Part:
        format = badge(FORMATS.get(row.format, "any format")) if rows.format.nunique() > 1 else None
        return join([format, None if row.like_for_like else badge("⚠ methods differ", "warn")], " ")

    return [
        Column("basis", "Figures", text=lambda row: row.basis.capitalize(), under=marks),
        score("a"),
        score("b"),
        Column(
            "lead",
            "Lead",
            "The first minus the second, over its 95% interval where both sample sizes are known.",
            text=lambda row: number(row.lead, sign=True, digits=2),
            under=lambda row: interval(row, sign=True),
            css="number lead",
        ),
        Column("source", "Source", css="wide"),
    ]


def _model(rows: pd.DataFrame) -> Column:
    marks = varying(rows, ("format", "metric"))

    def under(row: Row) -> Part:
        metric = row.metric if "metric" in marks or row.metric != "accuracy" else None
        return join([row.dataset, FORMATS.get(row.format) if "format" in marks else None, metric], " · ")

    return Column("model", "Model", text=lambda row: strong(row.model), under=under)


def _figure(side: str) -> Column:
    return Column(
        side,
        side.capitalize(),
        text=lambda row: number(row[side], digits=2),
        href=questions if side == "reproduced" else None,
        css="number lead",
    )


def _provenance(side: str, title: str) -> Column:
    def how(row: Row) -> Part:
        size = row.get(f"{side}_questions")
        sample = "sample size not stated" if size is None or pd.isna(size) else count(int(size), "question")
        return join([strong(row[f"{side}_method"] or "method not stated"), sample], " · ")

    def whence(row: Row) -> Part:
        origin, source, version = (row[f"{side}_{name}"] for name in ("origin", "source", "version"))
        stored_as = row.run_model if origin == RUN_HERE and row.run_model != row.model else None
        return [
            tag("div", "", join([stored_as, f"version {version or 'not stated'}"], ", ")),
            f"{_ORIGINS.get(origin, origin)} ",
            source_link(preview(source, 70) or "an unnamed source", row[f"{side}_url"]),
        ]

    return Column(
        f"{side}_method",
        title,
        "Method, sample size, model version and origin.",
        text=how,
        under=whence,
        css="wide",
    )
