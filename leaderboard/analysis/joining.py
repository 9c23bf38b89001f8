"""Joined rows: a model's runs on different questions, taken together as one row of a board.

A harness asks each task in its own way, such as ARC with 25 shots and GSM8K with 5, so it leaves several runs.
So does a dataset in which only some questions have choices.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.analysis.frames import for_lookup
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Scores
from leaderboard.text import natural_order
from leaderboard.view import MIXED, run_name

_MOST_SHARED = 0.1  # formats that share more of their questions are two forms of one test
_NONE = pd.DataFrame(columns=["run_id", "dataset", "method", "unusual"]).astype({"unusual": bool})


def with_joined_rows(scores: Scores) -> Scores:
    """The scores with the joined rows added.

    The joined rows follow the stored runs, which stay. `Scope.runs` chooses between the two.
    """
    if not (groups := list(_joinable(scores))):
        return scores
    joined = [_row(scores.runs.loc[list(parts)], -1 - number) for number, parts in enumerate(groups)]
    # No question is in two parts, so the greatest count is the only one.
    counts = {
        name: np.vstack([values, *(values[list(parts)].max(0) for parts in groups)])
        for name, values in scores.counts.items()
    }
    runs = pd.concat([scores.runs, pd.DataFrame(joined)], ignore_index=True)
    return replace(scores, runs=for_lookup(runs), counts=counts)


def _joinable(scores: Scores) -> Iterator[tuple[int, ...]]:
    """Runs of one model and label that ask no dataset in two ways. Those that span both formats come first."""
    runs, asked = scores.runs, scores.totals["responses"] > 0
    answering = np.flatnonzero(asked.any(1)).tolist()
    models, labels, formats, methods = (
        runs[name].tolist() for name in ("model", "label", "format", "method")
    )
    for spans in (True, False) if _formats_are_apart(scores) else (False,):
        groups = defaultdict(list)
        for row in answering:
            groups[models[row], labels[row], "" if spans else formats[row]].append(row)
        for _, rows in sorted(groups.items()):
            by_method = defaultdict(list)
            for row in rows:
                by_method[methods[row]].append(row)
            overlap = sum(asked[own].any(0) for own in by_method.values())
            for parts in [rows] if np.max(overlap) == 1 else by_method.values():
                if len(parts) > 1 and (len({formats[row] for row in parts}) > 1) == spans:
                    yield tuple(parts)


def _formats_are_apart(scores: Scores) -> bool:
    """Whether each format has questions of its own, so that there is no gap to measure."""
    asked = [scores.counts["responses"][scores.runs.format == format].any(0) for format in ("mcq", "open")]
    if (asked[0] & asked[1]).any():
        return False
    # Pairing has compared the texts within a dataset, but each format may have its own copy of a dataset.
    mcq, open = (scores.by_dataset(side)[scores.dataset_of] > 0 for side in asked)
    ours, theirs = (set(scores.questions.stem_key[side]) - {0} for side in (mcq & ~open, open & ~mcq))
    return len(ours & theirs) <= _MOST_SHARED * min(len(ours), len(theirs))


def _row(parts: pd.DataFrame, run_id: int) -> dict[Any, Any]:
    row = dict(parts.iloc[0]) | {
        "run_id": run_id,
        "stored_ids": tuple(map(int, parts.run_id)),
        "parts": tuple(parts.index),
        "format": MIXED if parts.format.nunique() > 1 else parts.format.iloc[0],
        "method": "+".join(sorted(set(parts.method), key=natural_order)),
        "grader": ", ".join(sorted(set(parts.grader))),
        "graders": sorted({grader for graders in parts.graders for grader in graders}),
        "scales": {dataset: scale for scales in parts.scales for dataset, scale in scales.items()},
        "lacks": {dataset: metric for lacks in parts.lacks for dataset, metric in lacks.items()},
    }
    return row | {"name": run_name(SimpleNamespace(**row))}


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
    frame = pd.DataFrame(found, columns=["run_id", "dataset", "method"]).drop_duplicates()
    alike, every = (frame.groupby(by).run_id.transform("size") for by in (["dataset", "method"], "dataset"))
    names = [scores.groups[name].name if name in scores.groups else name for name in frame.dataset]
    return frame.assign(dataset=np.array(names, object), unusual=2 * alike <= every).drop_duplicates()


def asked_differently(scope: Scope) -> dict[int, str]:
    """The datasets on which each run's method is unusual, by run id, as in "arc: zero-shot"."""
    if (found := methods_by_dataset(scope)).empty:
        return {}
    return {
        int(rows.run_id.iloc[0]): ", ".join(rows.dataset + ": " + rows.method)
        for _, rows in found[found.unusual].groupby("run_id")
    }
