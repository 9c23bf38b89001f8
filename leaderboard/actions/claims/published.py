"""The reported figures that a site's filters leave."""

import pandas as pd

from leaderboard.actions.claims import reported
from leaderboard.actions.publication import Publication
from leaderboard.analysis.claims.figures import REPLICATION
from leaderboard.analysis.scope import graders_of
from leaderboard.store.relabelled import Relabelled
from leaderboard.text import normalise


def published_figures(publication: Publication) -> pd.DataFrame:
    """The figures about a published model, on published datasets.

    They take the site's names, as an alias may be a private one.
    """
    db, view, runs = publication.db, publication.view, publication.runs
    figures, who = reported.figures(db), reported.names(db)
    models = {who(model): model for model in runs.model}
    datasets = {normalise(name): name for name in [*publication.datasets, *[""] * (not view.datasets)]}
    figures = figures[figures.benchmark.map(normalise) == normalise(str(view.benchmark))]
    figures = figures.assign(
        benchmark=view.benchmark,
        model=figures.who.map(models),
        dataset=figures.dataset.map(normalise).map(datasets),
    ).dropna(subset=["model", "dataset"])
    if isinstance(db, Relabelled):
        figures["label"] = [db.label(view.benchmark, label) for label in figures.label]
    own = {
        (who(str(run.model)), format, run.method, run.label)
        for run in runs.itertuples()
        for format in ("", run.format)
    }
    other_graders = set(graders_of(runs)) - {view.grader} if view.grader else set()
    shown = [
        not view.tags  # a figure is of whole datasets
        and (not view.format or row.format in ("", view.format))
        and (not view.methods or row.method in view.methods or row.origin == REPLICATION)
        and (not view.label or row.label in ("", view.label))
        and row.metric not in other_graders
        and (not row.with_run or (row.who, row.format, row.method, row.label) in own)
        for row in figures.itertuples()
    ]
    return figures.loc[shown]
