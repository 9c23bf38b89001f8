"""What lies behind the score: each task's gap, each case's accuracy, the best template, and the flipped answers."""

import json
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np
import pandas as pd

from leaderboard.analysis.robustness.aspects import METHOD, TRIAL, Aspect
from leaderboard.analysis.robustness.cases import ALL_DATASETS
from leaderboard.analysis.robustness.score import KEY, Entry
from leaderboard.analysis.scores import Places
from leaderboard.analysis.statistics import Floats

_GAP = ["aspect", "task", "gap", "chance", "chance_high", "p_value", "beyond_chance"]
_ENDS = ["best_case", "best", "worst_case", "worst"]
_FLIP = ["question_no", "case_right", "case_wrong", "response_id_right", "response_id_wrong"]


def task_gaps(entries: Sequence[Entry]) -> pd.DataFrame:
    """One row for each run, aspect and task. Shuffled gaps average `chance`; 5% pass `chance_high`."""
    rows = []
    for entry in entries:
        for aspect, measured in entry.measured.items():
            for task in measured.tasks:
                gaps = (100 * task.gap, 100 * task.chance, 100 * task.chance_high)
                found = (aspect.name, task.task, *gaps, task.p_value, task.beyond_chance)
                rows.append(
                    entry.key
                    | dict(zip(_GAP, found, strict=True))
                    | _ends(task.cases, 100 * task.accuracy.value)
                    | {"questions": task.questions, "paired": task.paired}
                )
    return pd.DataFrame(rows, columns=[*KEY, *_GAP, *_ENDS, "questions", "paired", "run_ids"])


def gap_grid(gaps: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """One aspect's `task_gaps` as tasks x runs, the most brittle task first. A run's column is its place."""
    places = {run_ids: str(place) for place, run_ids in enumerate(runs.run_ids)}
    placed = gaps.assign(place=[places[run_ids] for run_ids in gaps.run_ids])
    grid = placed.pivot(index="task", columns="place", values="gap").reindex(columns=list(places.values()))
    return grid.assign(mean=grid.mean(axis=1)).sort_values("mean", ascending=False).reset_index()


def case_scores(entries: Sequence[Entry]) -> pd.DataFrame:
    """The accuracy of each case, for every task."""
    rows = [
        entry.key
        | {"task": task.task, "case": case, "questions": int(n)}
        | {"accuracy": 100 * value, "low": 100 * low, "high": 100 * high}
        for entry in entries
        for measured in entry.measured.values()
        for task in measured.tasks
        for case, value, _, low, high, n in zip(task.cases, *task.accuracy, strict=True)
    ]
    return pd.DataFrame(
        rows, columns=[*KEY, "task", "case", "accuracy", "low", "high", "questions", "run_ids"]
    )


def best_cases(entries: Sequence[Entry]) -> pd.DataFrame:
    """Each run's best and worst case, by its mean accuracy over the tasks that have every case.

    `best_per_task` takes each task's own best case. It is chosen on these same answers, so it flatters.
    """
    rows = []
    for _, part in case_scores(entries).groupby("run_ids", sort=False):
        table = part.pivot(index="task", columns="case", values="accuracy")[part.case.unique()].dropna()
        if len(table):
            key = dict(part.iloc[0][[*KEY, "run_ids"]])
            ends = _ends(list(table.columns), table.mean().to_numpy())
            rows.append(key | ends | {"best_per_task": table.max(axis=1).mean()})
    return pd.DataFrame(rows, columns=[*KEY, *_ENDS, "best_per_task", "run_ids"])


def _ends(cases: Sequence[str], accuracies: Floats) -> dict[str, object]:
    """Cases that tie are named together."""
    best, worst = accuracies.max(), accuracies.min()
    names = [", ".join(compress(cases, tied)) for tied in np.isclose(accuracies, [[best], [worst]])]
    return dict(zip(_ENDS, (names[0], best, names[1], worst), strict=True))


def flips(rows: pd.DataFrame, aspect: Aspect, task: str) -> pd.DataFrame:
    """From `case_rows`: each question of a task that is right under one case and wrong under another.

    Partial credit is right if it is more than half marks.
    """
    kept = rows.correct.notna().to_numpy() & (task == ALL_DATASETS or (rows.dataset == task).to_numpy())
    numbers, ids, is_right = (
        each.to_numpy()[kept] for each in (rows.question_no, rows.response_id, rows.correct > 0.5)
    )
    (cases, names), (tags, texts) = (pd.factorize(rows[name].array[kept]) for name in ("case", "tags"))
    trials = rows.trial.to_numpy(np.int64)[kept] * (
        aspect not in (TRIAL, METHOD)
    )  # where a pair shares its trial
    asking = pd.factorize(numbers + (trials << 32))[0]
    right, other = _pairs(asking, np.flatnonzero(is_right))
    right, other = (side[cases[right] != cases[other]] for side in (right, other))
    # Where variants differ in several ways, only the closest pairs differ in nothing but the case.
    kinds, kind = np.unique(tags[right] * len(texts) + tags[other], return_inverse=True)
    distances = np.array(
        [_distance(texts[each // len(texts)], texts[each % len(texts)]) for each in kinds], int
    )[kind]
    closest = np.full((len(names), len(names)), distances.max(initial=0))
    np.minimum.at(closest, (cases[right], cases[other]), distances)
    flipped = np.flatnonzero((distances == closest[cases[right], cases[other]]) & ~is_right[other])
    first = flipped[np.sort(np.unique(numbers[right[flipped]], return_index=True)[1])]
    right, wrong = right[first], other[first]
    columns = (numbers[right], names[cases[right]], names[cases[wrong]], ids[right], ids[wrong])
    return pd.DataFrame(dict(zip(_FLIP, columns, strict=True)))


def _pairs(groups: Places, chosen: Places) -> tuple[Places, Places]:
    """Each of the chosen places, in turn with every place of its group."""
    sizes, members = np.bincount(groups), np.argsort(groups, kind="stable")
    own = sizes[groups[chosen]]
    starts = (np.cumsum(sizes) - sizes)[groups[chosen]] - (np.cumsum(own) - own)
    return np.repeat(chosen, own), members[np.repeat(starts, own) + np.arange(own.sum())]


@lru_cache(maxsize=4096)
def _distance(one: str, other: str) -> int:
    """The number of tags in which two responses differ."""
    return len({name for name, _ in json.loads(one).items() ^ json.loads(other).items()})
