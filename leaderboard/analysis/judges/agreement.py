"""How often two graders agree."""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Literal

import pandas as pd

from leaderboard.analysis.scope import Scope, graders_of
from leaderboard.analysis.statistics import Floats, ratio
from leaderboard.errors import LeaderboardError, check_names, option
from leaderboard.records import REVIEW, RULES, SOURCE

Breakdown = Literal["model", "dataset"]
Graders = tuple[str, str]  # the grader, and the reference that it is held against
CELLS = ["both_right", "only_grader", "only_reference", "both_wrong"]


def grader_pairs(scope: Scope, reference: str | None = None) -> list[Graders]:
    """The graders that share a selected run. The view's grader and `reference` each fix their side."""
    view = scope.view
    check_names("grader", [reference] if reference else [], graders_of(scope.scores.runs))
    if reference and reference == view.grader:
        raise LeaderboardError(
            f"{reference} always agrees with itself; give {option('reference')} another grader"
        )
    pair_up = permutations if reference or view.grader else combinations
    found = {
        (grader, other)
        for graders in scope.runs.graders
        for grader, other in pair_up(sorted(graders, key=authority), 2)
        if view.grader in (None, grader) and reference in (None, other)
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


def agreement(counts: Sequence[pd.DataFrame], by: Sequence[Breakdown] = ()) -> pd.DataFrame:
    """Pool each pair of graders' `CELLS` into one row, or into one for each of its models or datasets."""
    check_names("breakdown", by, ["model", "dataset"])
    keys = ["grader", "reference", *dict.fromkeys(by)]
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
