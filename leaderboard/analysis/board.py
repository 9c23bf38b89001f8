"""The leaderboard: one row a run, with its interval and the range of ranks that the evidence allows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leaderboard.analysis import paired, statistics
from leaderboard.analysis.scope import Columns, Scope, per_scope
from leaderboard.analysis.scores import Mask, Places
from leaderboard.analysis.statistics import TIE, Estimate, ratio

COMPLETE = 0.9
DATASET = "dataset:"
RUN_COLUMNS = ["run_id", "benchmark", "model", "method", "format", "label", "grader"]


@dataclass(frozen=True)
class Lead:
    """The first run of a board against its rival: the next one, or one with a higher score but a worse rank."""

    first: pd.Series
    rival: pd.Series
    pair: pd.Series  # first minus rival
    tied: pd.DataFrame  # the runs in first place

    @property
    def decided(self) -> bool:
        """Whether the rank ranges tell the two apart."""
        return bool(self.rival.beaten_by_first and self.pair.p_value <= statistics.ALPHA)


@per_scope
def rank(scope: Scope) -> pd.DataFrame:
    """Each of the scope's boards in the order of `place`. Partial runs follow, with no `place`."""
    # Views that choose the same rows in different words share a board.
    every = scope.selecting(models=(), methods=(), format=None, label=None)
    boards = [_board(every, tuple(each.rows().tolist())) for each in scope.boards]
    return pd.concat([board for board in boards if len(board)] or boards[:1], ignore_index=True)


def lead(scope: Scope, ranked: pd.DataFrame) -> Lead:
    """The first run's lead over its rival. `ranked` is two or more complete rows of `rank`, of one board."""
    first, others = ranked.iloc[0], ranked.iloc[1:]
    higher = others[others.accuracy > first.accuracy + TIE]
    rival = higher.iloc[higher.accuracy.argmax()] if len(higher) else others.iloc[0]
    pair = paired.overall(scope, [(scope.row_of(first.run_id), scope.row_of(rival.run_id))]).iloc[0]
    return Lead(first, rival, pair, ranked[ranked.place == 1])


@per_scope
def dataset_scores(scope: Scope) -> pd.DataFrame:
    """One row for each run and dataset or group that it has scored, excluded datasets included."""
    found = pd.concat([_column_scores(scope, columns) for columns in scope.columns])
    return found[found.questions > 0].reset_index(drop=True)


def _column_scores(scope: Scope, columns: Columns) -> pd.DataFrame:
    scores, rows = scope.scores, scope.runs.index.to_numpy(int)
    graded = scores.is_graded(rows, np.arange(len(scores.datasets)))[:, columns.datasets].any(-1)
    sums = scores.sums.map(lambda values: values[rows][:, columns.datasets])
    found = Estimate(*map(np.ravel, statistics.accuracy(sums, columns.average, graded)))
    return pd.DataFrame(
        {
            "run_id": np.repeat(scope.runs.run_id.to_numpy(), len(columns.names)),
            "dataset": columns.names * len(rows),
            "accuracy": 100 * found.value,
            "low": 100 * found.low,
            "high": 100 * found.high,
            "se": 100 * found.se,
            "questions": found.n.astype(int),
            "scale": [scores.scale([row], places) for row in rows for places in columns.datasets],
            "graded": graded.ravel(),
        }
    )


def with_datasets(scope: Scope, board: pd.DataFrame) -> pd.DataFrame:
    """Add a column `dataset:NAME` for each dataset."""
    wide = dataset_scores(scope).pivot(index="run_id", columns="dataset", values="accuracy")
    return board.join(wide.add_prefix(DATASET), on="run_id")


def with_usage(scope: Scope, board: pd.DataFrame) -> pd.DataFrame:
    """Add the mean tokens, seconds and cost of one response, over the datasets of the overall score."""
    rows = scope.rows_of(board.run_id)
    return board.join(scope.spending().of_rows(scope.scores, rows, scope.counted).set_axis(board.index))


def rankable_datasets(scope: Scope) -> list[str]:
    """Those of the selected datasets on which, taken alone, some run would have a rank."""
    rows = scope.runs.index.to_numpy(int)
    whole = _covers(scope, rows, scope.shown) & (scope.scores.sums.n[np.ix_(rows, scope.shown)] > 0)
    return [scope.scores.datasets[place] for place in scope.shown[whole.any(0)]]


def shared_questions(scope: Scope) -> int:
    """How many of the counted questions every run of a board has scored."""
    return int(scope.scores.by_dataset(scope.scores.scored[scope.rows()].all(0))[scope.counted].sum())


def estimate(scope: Scope, rows: Places) -> Estimate:
    """The overall scores of some rows."""
    cells, graded = np.ix_(rows, scope.counted), scope.scores.is_graded(rows, scope.counted).any(1)
    return statistics.accuracy(scope.scores.sums.map(lambda values: values[cells]), scope.average, graded)


def complete(scope: Scope, rows: Places) -> Mask:
    """Which of a board's rows have a rank."""
    scored = scope.scores.sums.n[np.ix_(rows, scope.counted)].any(1)
    return np.asarray(_covers(scope, rows, scope.counted).all(1) & scored)


def _covers(scope: Scope, rows: Places, datasets: Places) -> Mask:
    """Rows x datasets: whether a run has scored nearly all that these runs have scored between them."""
    offered = scope.scores.by_dataset(scope.scores.scored[rows].any(0))[datasets]
    return scope.scores.sums.n[np.ix_(rows, datasets)] >= COMPLETE * offered - TIE


@per_scope
def _board(scope: Scope, chosen: tuple[int, ...]) -> pd.DataFrame:
    rows = np.array(chosen, np.intp)
    scores, average, cells = scope.scores, scope.average, np.ix_(rows, scope.counted)
    found, graded = estimate(scope, rows), np.asarray(scores.is_graded(rows, scope.counted).any(1))
    asked = scores.by_dataset(scores.counts["responses"][rows].any(0))[scope.counted]
    totals = {name: values[cells].sum(1).astype(int) for name, values in scores.totals.items()}
    with_choices, guessed = (values[cells] for values in scores.guesses)
    known = with_choices.sum(1) >= COMPLETE * found.n
    chance = np.where(known, statistics.mean(with_choices, guessed, average), np.nan)

    beats = np.zeros((len(rows), len(rows)), bool)
    best, worst, place = np.full((3, len(rows)), np.nan)
    if (ranked := complete(scope, rows)).any():
        beats[np.ix_(ranked, ranked)] = decided = paired.beats(scope, rows[ranked])
        best[ranked], worst[ranked] = statistics.rank_ranges(decided)
        # By score, except that a run stands just below any that beats it.
        ceiling = np.where(decided, found.value[ranked, None], np.inf).min(0) - 1e-7 * best[ranked]
        place[ranked] = statistics.places(np.minimum(found.value[ranked], ceiling))

    # A run with nothing scored has no scale of its own, and must not take theirs from the others.
    scaled_by = [[row] if scored else rows for row, scored in zip(rows, found.n, strict=True)]
    order = np.lexsort((-np.nan_to_num(found.value, nan=-1).round(9), place))
    names = {name: pd.array(scores.runs[name].to_numpy()[rows], "str") for name in RUN_COLUMNS[1:]}
    columns = {
        "run_id": scores.runs.run_id.to_numpy()[rows],
        **names,
        "accuracy": 100 * found.value,
        "low": 100 * found.low,
        "high": 100 * found.high,
        "se": 100 * found.se,
        "rank_best": pd.array(best, "Int64"),
        "rank_worst": pd.array(worst, "Int64"),
        "questions": found.n.astype(int),
        "responses": totals["responses"],
        "unscored": totals["responses"] - totals["scored"],
        "no_answer": totals["no_answer"],
        "truncated": totals["truncated"],
        "coverage": 100 * ratio(found.n, asked.sum()),
        "unsure": totals["unsure"],
        "place": pd.array(list(place), "Int64"),
        "beaten_by_first": beats[order[:1]].any(0),
        "failed": totals["error"],
        "chance": 100 * chance,
        "at_chance": found.low <= chance,
        "scale": np.array([scores.scale(own, scope.counted) for own in scaled_by], object),
        "graded": graded,
    }
    return pd.DataFrame({name: values[order] for name, values in columns.items()})
