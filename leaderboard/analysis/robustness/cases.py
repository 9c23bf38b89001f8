"""Sort a run's responses into the cases of an aspect, task by task."""

import json
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leaderboard.analysis.robustness.comparison import Comparison
from leaderboard.grading.elementary.suite import ADJACENT
from leaderboard.text import natural_order

ALL_DATASETS = "all datasets"
ORIGINAL = "original"


def tag_values(rows: pd.DataFrame, tag: str) -> "pd.Series[str]":
    """Each row's value of a tag, or NaN. A bare number is named with its tag: "template 2"."""
    values = (json.loads(text).get(tag) for text in rows.tags.cat.categories)
    names = np.array([f"{tag} {value}" if value and value.isdigit() else value for value in values], object)
    return pd.Series(names[rows.tags.cat.codes], index=rows.index, dtype="str")


def by_tag(rows: pd.DataFrame, tag: str) -> pd.DataFrame:
    """The rows to compare along a tag, with a `case` column.

    An unranked response counts where it adds a case to a ranked question, as a perturbation does; that
    question's untagged response is then the original. Wholly unranked questions, such as the content subsets,
    count only in a dataset that has no other cases.
    """
    rows = rows.assign(case=tag_values(rows, tag))
    tagged, has_ranked = rows.case.notna(), rows.question_no.isin(rows.question_no[rows.ranked])
    original = rows.ranked & ~tagged & rows.question_no.isin(rows.question_no[tagged])
    kept = original | (tagged & has_ranked & (rows.ranked | ~_as_ranked(rows, "case")))
    kept |= tagged & ~rows.dataset.isin(rows.dataset[kept].unique())
    return rows.assign(case=rows.case.mask(original, ORIGINAL))[kept]


def by_position(rows: pd.DataFrame) -> pd.DataFrame:
    """Ranked responses, and those to the same options in another order. The case is the right label."""
    kept = rows.ranked | (_as_ranked(rows, "options") & ~_as_ranked(rows, "layout"))
    return rows.assign(case=rows.gold)[kept & rows.gold.notna()]


def _as_ranked(rows: pd.DataFrame, column: str) -> NDArray[np.bool_]:
    """Whether a ranked response to the same question has the same value."""
    codes, values = pd.factorize(rows[column], use_na_sentinel=False)
    keys = rows.question_no.to_numpy(np.int64) * len(values) + codes
    return np.isin(keys, keys[rows.ranked.to_numpy()])


def within_tasks(rows: pd.DataFrame, paired: bool | None, pool: bool = False) -> list[Comparison]:
    """A comparison for each dataset that has two cases. If none has, `pool` compares across datasets."""
    rows = rows.dropna(subset="correct")
    found = [compare(str(task), part, paired) for task, part in rows.groupby("dataset", observed=True)]
    if pool and found and not any(found):
        found = [compare(ALL_DATASETS, rows, paired)]
    return [comparison for comparison in found if comparison]


def adjacent_tasks(rows: pd.DataFrame) -> list[Comparison]:
    """The case of a row is its dataset."""
    tasks = dict(iter(rows.dropna(subset="correct").groupby("dataset", observed=True)))
    found = [
        compare(f"{one} / {two}", pd.concat([tasks[one], tasks[two]]), paired=False)
        for one, two in ADJACENT
        if one in tasks and two in tasks
    ]
    return [comparison for comparison in found if comparison]


def whole_tasks(rows: pd.DataFrame) -> list[Comparison]:
    """Each dataset's ranked questions as a single case: what accuracy is the mean of."""
    scored = rows[rows.ranked].dropna(subset="correct")
    means = scored.groupby(["dataset", "question_no"], observed=True).correct.mean().reset_index()
    return [
        Comparison(str(task), [str(task)], part.question_no.to_numpy(), part[["correct"]].to_numpy(), False)
        for task, part in means.groupby("dataset", observed=True)
    ]


def compare(task: str, rows: pd.DataFrame, paired: bool | None) -> Comparison | None:
    """Set a task's cases side by side.

    `paired` None: paired if most questions were asked under more than one case.
    """
    places, questions = pd.factorize(rows.question_no.to_numpy(), sort=True)
    codes, names = pd.factorize(rows.case)
    cells, shape = places * len(names) + codes, (len(questions), len(names))
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    totals = np.bincount(cells, rows.correct.to_numpy(), counts.size).reshape(shape)
    cases_asked = (counts > 0).sum(axis=1)
    kept = np.ones(len(questions), bool)
    if paired is None:
        paired = bool((cases_asked > 1).mean() > 0.5)
    if paired:
        # Like against like: the questions that every case has, unless that would lose most of them.
        several, every = cases_asked > 1, cases_asked == len(names)
        kept = several & every if 2 * every.sum() >= several.sum() else several
    columns = [column for column in map(list(names).index, in_order(names)) if counts[kept, column].any()]
    if len(columns) < 2:
        return None
    scores = np.divide(totals, counts, out=np.full(shape, np.nan), where=counts > 0)
    return Comparison(task, [names[c] for c in columns], questions[kept], scores[kept][:, columns], paired)


def in_order(names: Iterable[str]) -> list[str]:
    """The original first, and 2 before 10."""
    return sorted(names, key=lambda name: (name != ORIGINAL, natural_order(name)))
