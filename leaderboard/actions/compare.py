"""`leaderboard.compare`."""

from typing import Any, Unpack

import pandas as pd

from leaderboard.actions.scope import open_scope
from leaderboard.analysis import paired, usage
from leaderboard.analysis.own_scale import with_mean_differences
from leaderboard.analysis.scope import Scope, filter_runs
from leaderboard.errors import LeaderboardError, listed, option, suggestion
from leaderboard.paths import Location
from leaderboard.view import Filters


def compare(a: str, b: str, *, db: Location | None = None, **filters: Unpack[Filters]) -> pd.DataFrame:
    """A minus B. Each is a model's name, with `:format`, `:method` or `:label` where it has several runs.

    `cost_a`, `seconds_b` and the like are means for one response, on the questions that both have scored.
    """
    return compared(open_scope(db, filters, joined=True), a, b)[0]


def compared(scope: Scope, a: str, b: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The comparison, and the two runs' usage."""
    first, second = _find_run(scope, a), _find_run(scope, b)
    found = paired.overall(scope, [(first.Index, second.Index)])
    found = found.assign(a=first.name, b=second.name)
    found = with_mean_differences(found[["a", "b", *found.loc[:, "accuracy_a":"pairs"], "scale"]])
    used = paired.usage(scope, (first.Index, second.Index))
    public = used.columns.drop(usage.INTERNAL)
    sides = {f"{name}_{side}": used[name][row] for name in public for row, side in enumerate("ab")}
    return found.assign(**sides), used


def _find_run(scope: Scope, name: str) -> Any:
    """The rows of the board come first, but a run that one of them joins can be named too."""
    runs, every = (
        list(rows.itertuples()) for rows in (scope.runs, filter_runs(scope.scores.runs, scope.view))
    )
    found = (
        [run for run in runs if run.model == name]
        or [run for run in every if run.name == name]
        or [run for run in runs if _fits(run, name)]
        or [run for run in every if _fits(run, name)]
    )
    if len(found) == 1:
        return found[0]
    choices = listed([str(run.name) for run in found or runs], 30) or "none is left by the filters"
    if found:
        cure = f"add {option('format')} and {option('method')}, or write one of: {choices}"
        raise LeaderboardError(f"{name} names {len(found)} runs; {cure}")
    meant = suggestion(name, scope.runs["name" if ":" in name else "model"])
    raise LeaderboardError(f"no run is named {name!r}; {meant}choose from: {choices}")


def _fits(run: Any, name: str) -> bool:
    parts = set(name.removeprefix(f"{run.model}:").split(":"))
    return name.startswith(f"{run.model}:") and parts <= {run.format, run.method, run.label}
