"""Frames that many pages take a few rows from."""

import pandas as pd


def for_lookup(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its texts as Python's own objects, and its columns of one type in one block.

    pandas keeps each text column in Arrow, where taking one row or listing the values costs many times as much.
    """
    return frame.astype(dict.fromkeys(frame.select_dtypes("str"), object)).copy()
