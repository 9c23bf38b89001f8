"""Scores slice by slice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from leaderboard.analysis import board
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.slicing import Slicing


def rank_by(scope: Scope, slicing: Slicing, tag: str) -> pd.DataFrame:
    """A board for each value. Runs that are sliced by their own replies share no slice, so they have no ranks."""
    boards = [board.with_usage(scope, board.rank(scope)).head(0).assign(tag=tag, value="")]
    rows = list(scope.runs.index)
    for together in [rows] if len(slicing.slices) == 1 else [[row] for row in rows]:
        for value, part in parts(scope, slicing, together) if together else ():
            boards.append(
                board.with_usage(part, board.rank(part)).query("responses > 0").assign(tag=tag, value=value)
            )
    found = pd.concat(boards[1:] or boards, ignore_index=True)
    if len(slicing.slices) > 1:
        found.loc[:, ["rank_best", "rank_worst", "place"]] = pd.NA
    return found


def parts(scope: Scope, slicing: Slicing, rows: Sequence[int]) -> Iterator[tuple[str, Scope]]:
    """Each value with its scope, for rows that are sliced alike."""
    places = slicing.places(rows[0], scope.scores.questions)
    scope = scope.alone(*rows) if len(rows) == 1 else scope
    for place in np.unique(places):
        yield slicing.values[place], replace(scope, scores=scope.scores.among(places == place))
