"""Each reported figure beside its reproductions, with the difference and whether they are alike."""

from math import isnan
from typing import Any

import pandas as pd

from leaderboard.actions.claims.finder import (
    PROVENANCE,
    Finder,
    Reproduction,
    figure_of,
    same_method,
    stated,
)
from leaderboard.actions.claims.reported import Known, names
from leaderboard.analysis.claims import noise
from leaderboard.analysis.claims.figures import REPLICATION
from leaderboard.analysis.scope import graders_of
from leaderboard.errors import check_names
from leaderboard.scales import PERCENT
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import normalise
from leaderboard.view import View

_CLAIM = ["benchmark", "dataset", "model", "format", "metric"]
COLUMNS = [
    *(*_CLAIM, "reported", "reproduced", "difference", "low", "high", "noise", "like_for_like", "warning"),
    *(f"{side}_{name}" for side in ("reported", "reproduced") for name in PROVENANCE),
    *("reproduced_low", "reproduced_high", "run_model", "label", "grader", "average", "run_id", "view"),
    *("assumed_format", "scale", "run_format"),
]


def selected(db: Database, view: View, among: Known) -> pd.DataFrame:
    """The figures of the selected benchmark, datasets, format and models, under any of their names."""
    found, runs = among.figures, among.runs
    if view.benchmark is not None:
        here = found.benchmark.map(normalise) == normalise(view.benchmark)
        check_names("benchmark", [] if here.any() else [view.benchmark], [*found.benchmark, *runs.benchmark])
        found, runs = found[here], runs[runs.benchmark.map(normalise) == normalise(view.benchmark)]
    who = names(db)
    known = {*found.who, *runs.model.map(who)}
    check_names(
        "model",
        [name for name in view.models or () if who(name) not in known],
        [*found.model, *runs.model],
    )
    datasets = [name for benchmark in runs.benchmark.unique() for name in reads.datasets(db, benchmark)]
    check_names("dataset", view.datasets, [*found.dataset[found.dataset != ""], *datasets])
    check_names("method", view.methods, [*found.method, *runs.method])
    check_names("grader", [view.grader] if view.grader else [], graders_of(runs))
    if view.models:
        found = found[found.who.isin([who(name) for name in view.models])]
    if view.datasets:
        found = found[found.dataset.isin(view.datasets)]
    return found[found.format.isin(["", view.format])] if view.format else found


def claims(finder: Finder) -> pd.DataFrame:
    """One row for each figure and reproduction; one with no `reproduced` where there is none."""
    view = finder.view
    found = selected(finder.db, view, finder.known)
    rows = []
    found = found[found.origin != REPLICATION].sort_values(
        "dataset", key=lambda names: names != "", kind="stable"
    )
    for claim in found.itertuples():
        if view.methods and claim.method not in view.methods:
            continue
        row = {name: getattr(claim, name) for name in _CLAIM} | {"reported": claim.value}
        row |= {f"reported_{name}": getattr(claim, name) for name in PROVENANCE}
        rows += [row | _beside(claim, other) for other in finder.closest(claim)] or [row]
    frame = pd.DataFrame(rows, columns=COLUMNS)
    whole = dict.fromkeys(["reported_questions", "reproduced_questions", "run_id"], "Int64")
    return frame.astype(whole | {"like_for_like": "boolean", "reproduced": float, "run_model": "str"})


def _beside(claim: Any, other: Reproduction) -> dict[str, Any]:
    reported = figure_of(claim, other.scale)
    verdict, unlike = noise.verdict(other.figure, reported), [*_unlike(claim, other), *other.warnings]
    notes = list(other.notes)
    if claim.with_run and other.run and verdict != noise.MATCHES:
        notes.append("The log reports this figure of these very responses, so they should give it exactly.")
    if other.scale != PERCENT:
        notes.append(f"Both figures are taken to be on the run's own scale, {other.scale.words}.")
    if isnan(other.questions):
        notes.append("The replication states no sample size.")
    row = {
        **dict(zip(("reproduced", "reproduced_low", "reproduced_high"), other.figure, strict=True)),
        **dict(zip(("difference", "low", "high"), noise.minus(other.figure, reported), strict=True)),
        **{f"reproduced_{name}": getattr(other, name) for name in PROVENANCE},
        "noise": verdict,
        "like_for_like": not unlike,
        "warning": " ".join(unlike + notes),
    }
    if other.view:
        run, grader = other.run, other.view.grader or other.run.primary_grader
        row |= {
            "run_id": run.run_id,
            "run_model": run.model,
            "run_format": run.format,
            "label": run.label,
            "grader": grader,
        }
        row |= {
            "view": other.view,
            "average": other.average,
            "assumed_format": other.assumed_format or None,
            "scale": None if other.scale == PERCENT else str(other.scale),
        }
    return row


def _unlike(claim: Any, other: Reproduction) -> list[str]:
    found = []
    if not (claim.with_run and other.run) and not same_method(claim.method, other.method):
        methods = (claim.method, other.method)
        named = " against ".join(method if stated(method) else "one not stated" for method in methods)
        named = named if any(map(stated, methods)) else "neither is stated"
        found.append(f"Methods {'differ' if all(map(stated, methods)) else 'may differ'}: {named}.")
    if claim.version and other.version and normalise(claim.version) != normalise(other.version):
        found.append(f"Versions differ: {claim.version} against {other.version}.")
    return found
