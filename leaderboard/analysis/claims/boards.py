"""Published figures, arranged as boards and format gaps. They are never mixed with measured ones."""

import pandas as pd

from leaderboard.analysis.board import DATASET

_ROW = ["model", "format", "method", "label", "size", "origin", "source", "url"]
_PAIR = ["benchmark", "model", "method", "label", "source", "url"]


def published(figures: pd.DataFrame, metric: str = "accuracy") -> pd.DataFrame:
    """The figures in one metric, without those that tools report for the runs stored here."""
    return figures[(figures.metric == metric) & ~figures.with_run]


def benchmarks(figures: pd.DataFrame) -> list[str]:
    """The benchmarks with figures for several models, the largest first."""
    models = (
        published(figures).groupby("benchmark").model.nunique().sort_values(ascending=False, kind="stable")
    )
    return list(models.index[models > 1])


def board(figures: pd.DataFrame, benchmark: str) -> pd.DataFrame:
    """A row for each model, method and source: `overall`, and `dataset:NAME` for each dataset.

    Where some were published in both formats, the rows also have the columns of `gaps`.
    """
    claims = published(figures)
    claims = claims[claims.benchmark == benchmark]
    names = {name: f"{DATASET}{name}" if name else "overall" for name in ["", *claims.dataset.unique()]}
    wide = claims.pivot_table(index=_ROW, columns="dataset", values="value").reindex(columns=list(names))
    rows = wide.rename(columns=names).reset_index()
    if len(pairs := gaps(claims)):
        rows = rows.merge(pairs.drop(columns="benchmark"), how="left")
    return rows.sort_values("overall", ascending=False, ignore_index=True)


def with_gaps(figures: pd.DataFrame) -> set[str]:
    """The benchmarks that have a published format gap."""
    return {*published(figures, "mcq_to_open_drop").benchmark, *gaps(figures).benchmark}


def gaps(figures: pd.DataFrame) -> pd.DataFrame:
    """Each model for which one source gives an overall figure in both formats."""
    claims = published(figures)
    overall = claims[(claims.dataset == "") & claims.format.isin(["mcq", "open"])]
    wide = overall.pivot_table(index=_PAIR, columns="format", values="value").reindex(columns=["mcq", "open"])
    pairs = wide.dropna().reset_index()
    return pairs.assign(gap=pairs.mcq - pairs.open).sort_values("open", ascending=False, ignore_index=True)
