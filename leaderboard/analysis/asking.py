"""How the rows of a board were asked, dataset by dataset, where some row joins several runs."""

import numpy as np
import pandas as pd

from leaderboard.analysis.scope import Scope

_NONE = pd.DataFrame(columns=["run_id", "dataset", "method", "unusual"]).astype({"unusual": bool})


def methods_by_dataset(scope: Scope) -> pd.DataFrame:
    """run_id, dataset (or its group) and method; `unusual` where most runs that have the dataset differ.

    It is empty where no row is joined, as each row's own method then says it all.
    """
    if not scope.runs.parts.any():
        return _NONE
    scores, found = scope.scores, []
    for row in scope.runs.index:
        for part in scores.runs.parts[row] or [row]:
            run_id, method = scores.runs.run_id[row], scores.runs.method[part]
            places = scope.counted[scope.asked[part, scope.counted]]
            found += [(run_id, scores.datasets[place], method) for place in places]
    frame = pd.DataFrame(found, columns=["run_id", "dataset", "method"])
    alike, every = (frame.groupby(by).run_id.transform("size") for by in (["dataset", "method"], "dataset"))
    names = [scores.groups[name].name if name in scores.groups else name for name in frame.dataset]
    return frame.assign(dataset=np.array(names, object), unusual=2 * alike <= every).drop_duplicates()


def asked_differently(scope: Scope) -> dict[int, str]:
    """By run id, as in "arc: zero-shot"."""
    if (found := methods_by_dataset(scope)).empty:
        return {}
    return {
        int(rows.run_id.iloc[0]): ", ".join(rows.dataset + ": " + rows.method)
        for _, rows in found[found.unusual].groupby("run_id")
    }
