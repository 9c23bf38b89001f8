"""Narrow a page to some models, by name or by their details."""

from collections.abc import Iterable
from typing import Any

from leaderboard.analysis.models import ModelFilter, details_of, matching_models
from leaderboard.dashboard import controls
from leaderboard.store.database import Database

_SIZES = {"": "Any", **{f"{size}e9": f"Up to {size}B" for size in (0.5, 1, 3, 10, 30, 100)}}


def model_filter(db: Database, models: Iterable[str], box: Any, more: Any) -> list[str]:
    """A search box in the container `box`; and in `more`, a filter for each detail that some model has."""
    known = details_of(db, models)
    with box:
        search = controls.search(
            "Find models",
            "models",
            placeholder="gpt, llama",
            width=150,
            help="Ranks stay those of the whole board.",
        )
    organisations: list[str] = []
    weights = size = ""
    with more:
        if known.organisation.notna().any():
            organisations = controls.multiselect(
                "Organisation", "organisation", sorted(set(known.organisation.dropna()))
            )
        if known.open_weights.notna().any():
            weights = controls.choice("Weights", "weights", {"": "Any", "open": "Open", "closed": "Closed"})
        if known.parameters.notna().any():
            size = controls.select("Parameters", "parameters", _SIZES, titles=_SIZES, width=220)
    wanted = ModelFilter(
        search, organisations, weights == "open" if weights else None, float(size) if size else None
    )
    return matching_models(db, known.index, wanted)
