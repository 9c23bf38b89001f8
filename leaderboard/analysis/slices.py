"""Slices of the questions, by the values of a tag or by ranges of length, and the scores on each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leaderboard.analysis import board, paired
from leaderboard.analysis.scope import Scope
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
    """Which lengths lie in any of these ranges.

    A range is written `100-299` or `300+`. An empty one stands for an unknown length.
    """
    keep = lengths.isna().to_numpy() & (UNTAGGED in ranges)
    for text in filter(None, ranges):
        if not (found := _RANGE.fullmatch(text)):
            raise LeaderboardError(f"{text!r} is no range of characters; write it as 100-299 or 300+")
        keep |= lengths.between(int(found[1]), float(found[2] or "inf")).to_numpy()
    return keep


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
    both = replace(pooled(scope).overall, scores=scope.scores.alone(*pair))
    places = slicing.places(pair[0], scope.scores.questions)
    found = [
        paired.overall(replace(both, scores=both.scores.among(places == place)), [(0, 1)]).assign(
            value=slicing.values[place]
        )
        for place in np.unique(places)
    ]
    return pd.concat(found, ignore_index=True).query("pairs > 0") if found else pd.DataFrame()


def pooled(scope: Scope) -> Scope:
    """A slice's score is that of its questions, unless the view names an average.

    A mean of datasets would give a dataset with two questions in the slice the weight of one with hundreds.
    """
    return scope.selecting(average=scope.view.average or "micro")


def _sliced_alike(slicing: Slicing, rows: Sequence[int]) -> list[list[int]]:
    return [list(rows)] if len(rows) and len(slicing.slices) == 1 else [[row] for row in rows]


def parts(scope: Scope, slicing: Slicing, rows: Sequence[int]) -> Iterator[tuple[str, Scope]]:
    """Each value with its scope, for rows that are sliced alike. A single row becomes row 0."""
    places = slicing.places(rows[0], scope.scores.questions)
    scope = pooled(scope.alone(*rows) if len(rows) == 1 else scope)
    for place in np.unique(places):
        yield slicing.values[place], replace(scope, scores=scope.scores.among(places == place))
