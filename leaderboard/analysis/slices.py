"""Scores slice by slice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from leaderboard.analysis import board, paired
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.slicing import Slicing


def rank_by(scope: Scope, slicing: Slicing, tag: str) -> pd.DataFrame:
    """A board for each value. Runs that are sliced by their own replies share no slice, so they have no ranks."""
    boards = [board.with_usage(scope, board.rank(scope)).head(0).assign(tag=tag, value="")]
    for together in _sliced_alike(slicing, list(scope.runs.index)):
        for value, part in parts(scope, slicing, together):
            boards.append(
                board.with_usage(part, board.rank(part)).query("responses > 0").assign(tag=tag, value=value)
            )
    found = pd.concat(boards[1:] or boards, ignore_index=True)
    if len(slicing.slices) > 1:
        found.loc[:, ["rank_best", "rank_worst", "place"]] = pd.NA
    return found


def scores_by(scope: Scope, slicing: Slicing, rows: Sequence[int]) -> pd.DataFrame:
    """A line for each of these rows and each value that it has scored. The figures are `rank_by`'s, at less cost."""
    found, scope = [], scope.overall
    for together in _sliced_alike(slicing, rows):
        run_ids = scope.scores.runs.run_id.to_numpy()[together]
        for value, part in parts(scope, slicing, together):
            estimate = board.estimate(part, np.array(together if len(together) > 1 else [0]))
            figures = zip(
                run_ids,
                100 * estimate.value,
                100 * estimate.low,
                100 * estimate.high,
                estimate.n,
                strict=True,
            )
            found += [(slicing.tags[together[0]], value, *each) for each in figures]
    frame = pd.DataFrame(found, columns=["tag", "value", "run_id", "accuracy", "low", "high", "questions"])
    return frame[frame.questions > 0].astype({"questions": int})


def pair_by(scope: Scope, slicing: Slicing, pair: paired.Pair) -> pd.DataFrame:
    """`paired.overall` on each of the first run's slices."""
    both = replace(scope.overall, scores=scope.scores.alone(*pair))
    places = slicing.places(pair[0], scope.scores.questions)
    found = [
        paired.overall(replace(both, scores=both.scores.among(places == place)), [(0, 1)]).assign(
            value=slicing.values[place]
        )
        for place in np.unique(places)
    ]
    return pd.concat(found, ignore_index=True).query("pairs > 0") if found else pd.DataFrame()


def _sliced_alike(slicing: Slicing, rows: Sequence[int]) -> list[list[int]]:
    return [list(rows)] if len(rows) and len(slicing.slices) == 1 else [[row] for row in rows]


def parts(scope: Scope, slicing: Slicing, rows: Sequence[int]) -> Iterator[tuple[str, Scope]]:
    """Each value with its scope, for rows that are sliced alike. A single row becomes row 0."""
    places = slicing.places(rows[0], scope.scores.questions)
    scope = scope.alone(*rows) if len(rows) == 1 else scope
    for place in np.unique(places):
        yield slicing.values[place], replace(scope, scores=scope.scores.among(places == place))
