"""How often two graders agree, and where they do not."""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Literal

import numpy as np
import pandas as pd

from leaderboard.actions.selection import graders_of, resolve, select_runs
from leaderboard.analysis.questions import gold_text
from leaderboard.analysis.statistics import Floats, ratio
from leaderboard.errors import LeaderboardError, check_names
from leaderboard.records import REVIEW, RULES, SOURCE, latest_verdicts
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries import grader_marks as stored
from leaderboard.store.queries.grader_marks import CELLS
from leaderboard.view import View

Breakdown = Literal["model", "dataset"]
Graders = tuple[str, str]  # the grader, and the reference that it is held against

_RUN = ["model", "format", "method", "label"]
_RESPONSE = ["dataset", "question_id", "variant", "trial", "attempt", "question", "response"]
_DISPUTE = [
    "gold",
    "grader",
    "grader_correct",
    "grader_reason",
    "reference",
    "reference_correct",
    "reference_reason",
]


def grader_pairs(db: Database, selection: View, reference: str | None = None) -> list[Graders]:
    """The graders that share a selected run. `selection.grader` and `reference` each fix their side."""
    selection = resolve(db, selection)
    check_names("grader", [reference] if reference else [], graders_of(reads.runs(db, selection.benchmark)))
    if reference and reference == selection.grader:
        raise LeaderboardError(f"{reference} always agrees with itself; give --reference another grader")
    pair_up = permutations if reference or selection.grader else combinations
    found = {
        (grader, other)
        for graders in select_runs(db, selection).graders
        for grader, other in pair_up(sorted(graders, key=authority), 2)
        if selection.grader in (None, grader) and reference in (None, other)
    }
    return sorted(
        found, key=lambda pair: (REVIEW in pair, are_twins(*pair), authority(pair[1]), authority(pair[0]))
    )


def are_twins(a: str, b: str) -> bool:
    """Both come from the source, as a log's main metric does under `source` and under its own name."""
    return a.partition(":")[0] == b.partition(":")[0] == SOURCE


def authority(grader: str) -> tuple[int, str]:
    """The higher of two is the reference by default: a review, then the source, then a judge, then rules."""
    return {RULES: 0, SOURCE: 3, REVIEW: 4}.get(grader, 2 if are_twins(grader, SOURCE) else 1), grader


def agreement(
    db: Database, selection: View, pairs: Sequence[Graders], by: Sequence[Breakdown] = ()
) -> pd.DataFrame:
    """One row for each pair of graders, or for each of its models or datasets. Responses are pooled."""
    check_names("breakdown", by, ["model", "dataset"])
    keys = ["grader", "reference", *dict.fromkeys(by)]
    counts = [_counts(db, selection, pair).assign(grader=pair[0], reference=pair[1]) for pair in pairs]
    sums = [frame.groupby(keys, as_index=False)[CELLS].sum() for frame in counts]
    frame = pd.concat(sums, ignore_index=True) if sums else pd.DataFrame(columns=[*keys, *CELLS])
    cells = frame[CELLS].to_numpy(float)
    responses = cells.sum(1)
    measures = {
        "agreement": 100 * ratio(cells[:, 0] + cells[:, 3], responses),
        "kappa": kappa(*cells.T),
        "responses": responses.astype(int),
    }
    return frame.assign(**measures)[[*keys, *measures, *CELLS]]


def kappa(both_right: Floats, only_a: Floats, only_b: Floats, both_wrong: Floats) -> Floats:
    """Cohen's kappa. NaN where both gave one and the same verdict throughout, which chance explains fully."""
    by_chance = (both_right + only_a) * (only_a + both_wrong) + (both_right + only_b) * (only_b + both_wrong)
    return ratio(2 * (both_right * both_wrong - only_a * only_b), by_chance)


def disagreements(
    db: Database,
    selection: View,
    pair: Graders,
    *,
    accepted: bool | None = None,
    start: int = 0,
    limit: int | None = None,
) -> pd.DataFrame:
    """The responses on which they differ. `accepted` keeps those that the first marked right, or wrong."""
    cells = {None: ["only_grader", "only_reference"], True: ["only_grader"], False: ["only_reference"]}[
        accepted
    ]
    sizes = _counts(db, selection, pair).groupby("run_id")[cells].sum().sum(axis=1)
    end = int(sizes.sum()) if limit is None else start + limit
    rows = []
    # The counts say which runs a page lies in, so only those are read.
    for run_id, size, before in zip(sizes.index, sizes, np.cumsum(sizes) - sizes, strict=True):
        if not size or before + size <= start or before >= end:
            continue
        found = stored.disputed(db, run_id, *pair)
        if selection.datasets:
            found = found[found.dataset.isin(selection.datasets)]
        if accepted is not None:
            found = found[found.by_grader == accepted]
        found = found.iloc[max(start - before, 0) : end - before]
        numbers = dict(zip(found.response_id, found.question_no, strict=True))
        for response in reads.responses_by_id(db, list(numbers)):
            verdicts = [latest_verdicts(response)[grader] for grader in pair]
            rows.append(
                (
                    *(response.id, run_id, numbers[response.id]),
                    *(getattr(response.run, name) for name in _RUN),
                    *(getattr(response, name) for name in _RESPONSE),
                    gold_text(response),
                    *(
                        part
                        for verdict in verdicts
                        for part in (verdict.grader, verdict.correct, verdict.reason)
                    ),
                )
            )
    return pd.DataFrame(rows, columns=["response_id", "run_id", "question_no", *_RUN, *_RESPONSE, *_DISPUTE])


def graded_by(runs: pd.DataFrame, *graders: str) -> pd.DataFrame:
    return runs[np.array([set(graders) <= set(found) for found in runs.graders], bool)]


def graded_twice(db: Database) -> list[tuple[str, str, str]]:
    """Each benchmark, format and method that has a run with two graders."""
    runs = reads.runs(db)
    twice = runs[runs.graders.map(len) > 1][["benchmark", "format", "method"]]
    return list(twice.drop_duplicates().itertuples(index=False, name=None))


def _counts(db: Database, selection: View, pair: Graders) -> pd.DataFrame:
    """Counted once for the whole benchmark, so that a change of filter reads nothing."""
    selection = resolve(db, selection)
    every = graded_by(reads.runs(db, selection.benchmark), *pair)
    counts = stored.confusions(db, tuple(every.run_id.tolist()), *pair)
    counts = counts.merge(select_runs(db, selection)[["run_id", "model"]], on="run_id")
    return counts[counts.dataset.isin(selection.datasets)] if selection.datasets else counts
