"""Multiple choice against open: the same model and method, on the same questions."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leaderboard.actions.selection import filter_runs, resolve
from leaderboard.analysis.board import DATASET
from leaderboard.analysis.paired import Pair, each_dataset, measure, pair_sums
from leaderboard.analysis.scores import Scores, scores_for
from leaderboard.analysis.statistics import Floats, ratio
from leaderboard.errors import LeaderboardError
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.view import View

_SAME = ["model", "method", "label"]
_MEASURES = {
    "mcq": "a",
    "open": "b",
    "gap": "difference",
    "low": "low",
    "high": "high",
    "se": "se",
    "p_value": "p_value",
    "pairs": "pairs",
    "both": "both",
    "only_mcq": "only_a",
    "only_open": "only_b",
    "neither": "neither",
    "guessing": "guessing",
}
_COLUMNS = [*_SAME, "mcq_run", "open_run", *_MEASURES]


@dataclass(frozen=True)
class GapSummary:
    """Means over the rows of `gap`."""

    points: float
    relative: float  # the mean gap, as a percentage of the mean multiple-choice score
    better_open: int
    guessing: float
    moved: int  # rows whose place differs between the formats


def gap(db: Database, selection: View) -> pd.DataFrame:
    scores, pairs = _pairs(db, selection)
    if not pairs:
        return pd.DataFrame(columns=[*_COLUMNS, "relative_drop", "mcq_place", "open_place"])
    columns = _describe(
        scores, pairs, measure(pair_sums(scores, pairs, scores.counted(selection)), selection.average)
    )
    mcq, open = columns["mcq"], columns["open"]
    columns["relative_drop"] = 100 * ratio(columns["gap"], mcq)
    columns["mcq_place"], columns["open_place"] = _places(mcq), _places(open)
    order = [row for row in np.argsort(-open, kind="stable") if columns["pairs"][row]]
    return pd.DataFrame({name: values[order] for name, values in columns.items()})


def dataset_gaps(db: Database, selection: View) -> pd.DataFrame:
    scores, pairs = _pairs(db, selection)
    if not pairs:
        return pd.DataFrame(columns=[*_COLUMNS, "dataset"])
    shown = scores.shown(selection)
    measures = measure(each_dataset(pair_sums(scores, pairs, shown)), "micro")
    frame = pd.DataFrame(_describe(scores, [pair for pair in pairs for _ in shown], measures))
    return frame.assign(dataset=[scores.datasets[place] for place in shown] * len(pairs))[frame.pairs > 0]


def with_dataset_gaps(db: Database, selection: View, gaps: pd.DataFrame) -> pd.DataFrame:
    """The rows of `gap`, with a column `dataset:NAME` for each dataset in place of their measures."""
    wide = (
        dataset_gaps(db, selection)
        .pivot(index="mcq_run", columns="dataset", values="gap")
        .add_prefix(DATASET)
    )
    return gaps[[*_SAME, "mcq_run"]].join(wide, on="mcq_run").drop(columns="mcq_run")


def summarise(gaps: pd.DataFrame) -> GapSummary:
    moved = int((_places(gaps.mcq.to_numpy()) != _places(gaps.open.to_numpy())).sum())
    relative = float(100 * ratio(gaps.gap.mean(), gaps.mcq.mean()))
    return GapSummary(gaps.gap.mean(), relative, int((gaps.gap < 0).sum()), gaps.guessing.mean(), moved)


def paired_runs(runs: pd.DataFrame) -> list[Pair]:
    """The index labels of each multiple-choice run and its open twin."""
    rows = dict(
        zip(zip(*(runs[name].tolist() for name in [*_SAME, "format"]), strict=True), runs.index, strict=True)
    )
    return [
        (row, rows[twin])
        for key, row in rows.items()
        if key[-1] == "mcq" and (twin := (*key[:-1], "open")) in rows
    ]


def paired_methods(runs: pd.DataFrame) -> list[str]:
    return sorted({runs.method[mcq] for mcq, _ in paired_runs(runs)})


def benchmarks_with_gap(db: Database) -> list[str]:
    return [name for name in reads.benchmarks(db) if paired_runs(reads.runs(db, name))]


def kept_only(db: Database, selection: View) -> View:
    """Leave out the questions that `convert` has not found to work without their choices."""
    from leaderboard.store.conversions import kept_questions

    selection = resolve(db, selection)
    kept = kept_questions(db, str(selection.benchmark))
    if kept is None:
        raise LeaderboardError(
            f"{selection.benchmark}: no questions have been kept yet; run `leaderboard convert` first"
        )
    numbers = set(scores_for(db, replace(selection, without=frozenset())).questions.question_no)
    return replace(selection, without=selection.without | (numbers - kept))


def _places(scores: Floats) -> Floats:
    places: Floats = 1 + (scores[None, :] > scores[:, None] + 1e-9).sum(1)
    return places


def _pairs(db: Database, selection: View) -> tuple[Scores, list[Pair]]:
    selection = resolve(db, replace(selection, format=None))
    scores = scores_for(db, selection)
    return scores, paired_runs(filter_runs(scores.runs, selection))


def _describe(scores: Scores, pairs: list[Pair], measures: dict[str, Floats]) -> dict[str, Floats]:
    mcq, open = np.array(pairs, int).reshape(-1, 2).T
    run_ids = scores.runs.run_id.to_numpy()
    return (
        {name: scores.runs[name].to_numpy()[mcq] for name in _SAME}
        | {"mcq_run": run_ids[mcq], "open_run": run_ids[open]}
        | {name: measures[source] for name, source in _MEASURES.items()}
    )
