"""Who would be first if a board were counted in another way."""

import numpy as np
import pandas as pd

from leaderboard.analysis import board as boards
from leaderboard.analysis import statistics
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import TIE
from leaderboard.view import Average


def other_average(scope: Scope) -> Average:
    return "micro" if scope.averaging == "macro" else "macro"


def first_by_other_average(scope: Scope, ranked: pd.DataFrame) -> list[int]:
    """The run ids of the highest score under the other average, unless just those are first already."""
    rows = scope.rows_of(ranked.run_id)
    values = boards.estimate(scope.selecting(average=other_average(scope)), rows).value
    return _new_first(ranked, dict(zip(ranked.run_id, values, strict=True)))


def first_with_unscored_wrong(scope: Scope, ranked: pd.DataFrame) -> list[int]:
    """The same, if unscored responses counted as wrong."""
    scores, values = scope.scores, {}
    if scores.unscored == "wrong":
        return []
    for run in ranked.sort_values("accuracy", ascending=False).to_dict("records"):
        values[run["run_id"]] = value = run["accuracy"] / 100
        if value < max(values.values()) - TIE:  # a score can only fall, so no later run can be first
            break
        if run["unscored"]:
            row = scope.row_of(run["run_id"])
            asked = scores.counts["responses"][row]
            n, total = (
                scores.by_dataset(each)[scope.counted]
                for each in (asked > 0, scores.earned[row] / asked.clip(1))
            )
            values[run["run_id"]] = float(statistics.mean(n, total, scope.average))
    return _new_first(ranked, values)


def _new_first(ranked: pd.DataFrame, values: dict[int, float]) -> list[int]:
    """It is no news if the same runs have first place, or the highest score, as it is."""
    highest = max(values.values()) - TIE
    best = [run_id for run_id, value in values.items() if value >= highest]
    leading = (ranked.place == 1, np.isclose(ranked.accuracy, ranked.accuracy.max()))
    return [] if any(set(best) == set(ranked.run_id[each]) for each in leading) else best
