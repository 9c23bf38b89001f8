"""Frames that many pages take a few rows from."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def for_lookup(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its texts as Python's own objects, and its columns of one type in one block.

    pandas keeps each text column in Arrow, where taking one row or listing the values costs many times as much.
    """
    return frame.astype(dict.fromkeys(frame.select_dtypes("str"), object)).copy()


def where(frame: pd.DataFrame, keep: ArrayLike) -> pd.DataFrame:
    """`frame[keep]`. Rows that stand together, as one model's do, are sliced, at a fraction of the cost."""
    rows = np.flatnonzero(keep)
    is_unbroken = len(rows) and rows[-1] - rows[0] < len(rows)
    return frame.iloc[rows[0] : rows[-1] + 1] if is_unbroken else frame.take(rows)
