"""Where a run does worse than its overall level predicts."""

from collections.abc import Iterable

import pandas as pd

from leaderboard.actions import tags
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.slices import QUESTION_LENGTH, by_value
from leaderboard.analysis.weak_slices import weak_slices
from leaderboard.store.database import Database


def weaknesses(db: Database, board: Scope, row: int, offered: Iterable[str]) -> pd.DataFrame:
    """Test the datasets, the `offered` tags and question lengths together. A reply's length is an outcome."""
    names = [*offered, *{QUESTION_LENGTH} & set(tags.free_lengths(board.view))]
    slicings = {name: tags.slicing_by(db, board, name, [row]) for name in names}
    datasets = board.scores.questions.set_index("question_no").dataset
    return weak_slices(board, row, {"": by_value("", datasets, [row])} | slicings)
