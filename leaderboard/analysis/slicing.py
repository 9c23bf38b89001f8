"""How questions are cut into slices: by the values of a tag, or into ranges of length."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leaderboard.analysis.scores import Mask
from leaderboard.errors import LeaderboardError
from leaderboard.text import natural_order

QUESTION_LENGTH, REPLY_LENGTH = "question_length", "reply_length"
MOST_VALUES = 200  # a tag with more values names things rather than grouping them
UNTAGGED = ""
_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9})|\+)")


@dataclass(frozen=True, eq=False)
class Slicing:
    """Each question is in one slice. The filter `TAG=VALUE` selects exactly that slice."""

    values: list[str]
    slices: Mapping[str, pd.Series]  # by tag, then by question_no: the place in `values`
    tags: Mapping[
        int, str
    ]  # by row of the scores; they differ only for reply length, which is each run's own

    def places(self, row: int, questions: pd.DataFrame) -> np.ndarray:
        """For each of these questions, its place in `values`. The last is for those that have no value."""
        found = self.slices[self.tags[row]].reindex(questions.question_no, fill_value=len(self.values) - 1)
        return found.to_numpy()


def by_value(tag: str, values: pd.Series, rows: Iterable[int]) -> Slicing:
    names = sorted(values.unique(), key=natural_order)
    places = pd.Series(pd.Index(names).get_indexer(pd.Index(values)), values.index)
    return Slicing([*names, UNTAGGED], {tag: places}, dict.fromkeys(rows, tag))


def by_length(lengths: Mapping[str, pd.Series], tags: Mapping[int, str]) -> Slicing:
    """Up to four ranges, which start at the quartiles of all the lengths, rounded to two digits."""
    every = np.concatenate([np.zeros(0, np.int32), *lengths.values()])
    quartiles = np.quantile(every, [0.25, 0.5, 0.75], method="higher") if len(every) else every
    cuts = sorted({cut for q in quartiles if (cut := int(float(f"{q:.2g}"))) > every.min()})
    names = [f"{low}-{high - 1}" for low, high in zip([0, *cuts], cuts, strict=False)]
    places = {
        tag: pd.Series(np.searchsorted(cuts, found, "right").astype(np.int8), found.index)
        for tag, found in lengths.items()
    }
    return Slicing([*names, f"{max(cuts, default=0)}+", UNTAGGED], places, tags)


def in_ranges(lengths: pd.Series, ranges: Sequence[str]) -> Mask:
    """A range is written `100-299` or `300+`. An empty one stands for an unknown length."""
    keep = lengths.isna().to_numpy() & (UNTAGGED in ranges)
    for text in filter(None, ranges):
        if not (found := _RANGE.fullmatch(text)):
            raise LeaderboardError(f"{text!r} is no range of characters; write it as 100-299 or 300+")
        keep |= lengths.between(int(found[1]), float(found[2] or "inf")).to_numpy()
    return keep
