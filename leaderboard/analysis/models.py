"""Find models by name and by their details; and gather what is known of one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from leaderboard.analysis.board import dataset_scores, rank
from leaderboard.store import facts
from leaderboard.store.database import Database
from leaderboard.view import View


@dataclass(frozen=True)
class ModelFilter:
    """A model whose details are unknown fails any condition on them."""

    search: str = ""  # parts of names, separated by commas
    organisations: Sequence[str] = ()
    open_weights: bool | None = None
    most_parameters: float | None = None


def details_of(db: Database, models: Iterable[str]) -> pd.DataFrame:
    """Indexed by model. Details given under an alias count too."""
    names, aliases = list(dict.fromkeys(models)), facts.aliases(db)
    known = facts.model_details(db).set_index("model")
    known.index = pd.Index([aliases.get(name, name) for name in known.index])
    return (
        known[~known.index.duplicated()].reindex([aliases.get(name, name) for name in names]).set_axis(names)
    )


def matching_models(db: Database, models: Iterable[str], wanted: ModelFilter) -> list[str]:
    found = details_of(db, models)
    if wanted.organisations:
        found = found[found.organisation.isin(wanted.organisations)]
    if wanted.open_weights is not None:
        found = found[found.open_weights.isin([wanted.open_weights])]
    if wanted.most_parameters is not None:
        found = found[found.parameters <= wanted.most_parameters]
    parts = [part.strip().casefold() for part in wanted.search.split(",") if part.strip()]
    return [name for name in found.index if not parts or any(part in name.casefold() for part in parts)]


def describe(db: Database, model: str) -> list[str]:
    """The known details, as phrases."""
    known = details_of(db, [model]).iloc[0].dropna()
    phrases = {
        "organisation": str,
        "family": "{} family".format,
        "parameters": lambda size: (
            f"{size / 1e9:.3g}B parameters" if size >= 1e9 else f"{size / 1e6:.3g}M parameters"
        ),
        "tuning": str,
        "open_weights": lambda is_open: "open weights" if is_open else "closed weights",
    }
    return [phrase(known[name]) for name, phrase in phrases.items() if name in known]  # type: ignore[operator]


def standings(db: Database, selection: View, model: str, methods: Iterable[str]) -> pd.DataFrame:
    """The model's runs, each ranked among the `rivals` of its own format and method."""
    boards = [
        rank(db, replace(selection, methods=[method], format=None)) for method in dict.fromkeys(methods)
    ]
    counted = [board.assign(rivals=board.groupby("format").place.transform("count")) for board in boards]
    every = pd.concat(counted, ignore_index=True)
    return every[every.model == model].sort_values(["format", "accuracy"], ascending=False)


def weakest_datasets(db: Database, selection: View, run: pd.Series) -> pd.DataFrame:
    """A run's datasets, the lowest score first, beside the mean of the `others` of its format and method."""
    scores = dataset_scores(db, replace(selection, methods=[run["method"]], format=run["format"]))
    own = scores.run_id == run["run_id"]
    found: pd.DataFrame = scores[own].join(
        scores[~own].groupby("dataset").accuracy.mean().rename("others"), on="dataset"
    )
    return found.assign(lead=found.accuracy - found.others).sort_values("accuracy", ignore_index=True)


def main_run(standings: pd.DataFrame, selection: View) -> pd.Series:
    """The row of `standings` that best fits the selected format and method."""
    fit = 2 * (standings.format == selection.format) + standings.method.isin(selection.methods or ())
    return standings.iloc[int(fit.to_numpy().argmax())]
