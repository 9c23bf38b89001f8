"""What trials say: pass@k, pass^k (all of k are right), and how an agent's trials ended."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import comb

from leaderboard.analysis import statistics
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.statistics import Floats
from leaderboard.text.failures import cause_of

OUTCOMES = ("passed", "failed", "unscored")
_ROUND_SIZES = (1, 2, 3, 4, 5, 8, 10, 16, 32, 64, 100)


class _Tries(NamedTuple):
    """For each variant of some `questions`: its question's column, its right trials, and all its trials."""

    questions: int
    columns: Places
    right: Floats
    n: Floats


def all_of(k: int, hits: Floats, trials: Floats) -> Floats:
    """The chance that k of the trials, drawn without replacement, are all hits."""
    return np.asarray(comb(hits, k) / comb(trials, k))


def pass_at(k: int, right: Floats, trials: Floats) -> Floats:
    """The unbiased estimator of Chen and others (2021, arXiv 2107.03374)."""
    return 1 - all_of(k, trials - right, trials)


def pass_rates(scope: Scope, counts: dict[int, pd.DataFrame]) -> pd.DataFrame:
    """A row for each run and `k`, with `any` (pass@k), `every` and their intervals. `counts` is by row of the scores.

    k goes up to the usual number of trials. All figures are on the same questions: those on which every run has
    that many. There are no rows unless each run usually has two or more.
    """
    rows = []
    for row, k, kept in _draws(scope, counts):
        figures: dict[str, float] = {"row": row, "k": k, "questions": kept.questions}
        for name, rate in (("any", pass_at), ("every", all_of)):
            found = statistics.accuracy(
                _sums(scope, kept.columns, rate(k, kept.right, kept.n)), scope.average
            )
            ends = {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
            figures |= {key: 100 * float(figure) for key, figure in ends.items()}
        rows.append(figures)
    return pd.DataFrame(rows)


def own_rates(scope: Scope, counts: dict[int, pd.DataFrame]) -> pd.DataFrame:
    """`every` without its interval, for each run by itself, so that one with few trials does not limit the rest."""
    rows = []
    for row, k, kept in chain.from_iterable(_draws(scope, dict([each])) for each in counts.items()):
        sums = _sums(scope, kept.columns, all_of(k, kept.right, kept.n))
        rows.append((row, k, kept.questions, 100 * float(statistics.mean(sums.n, sums.total, scope.average))))
    return pd.DataFrame(rows, columns=["row", "k", "questions", "every"])


def with_endings(trials: pd.DataFrame, unscored: str) -> pd.DataFrame:
    """Add each trial's `outcome`, and its `ending`: that, a colon and any recorded cause. Only full marks pass."""
    has_failed = trials.score.notna() | (unscored == "wrong")
    outcomes = np.select([trials.score == 1, has_failed], OUTCOMES[:2], OUTCOMES[2])
    causes = [cause_of(failure) if failure else "" for failure in trials.failure.fillna("")]
    return trials.assign(outcome=outcomes, ending=list(map("{}:{}".format, outcomes, causes)))


def by_ending(trials: pd.DataFrame) -> pd.DataFrame:
    """For each run and ending: its `trials`, their `share` of the run's, and their mean turns and tool calls.

    Passes come first, and then the commonest ending.
    """
    groups = trials.groupby(["outcome", "ending", "row"], sort=False)
    found = groups[["turns", "tool_calls"]].mean().assign(trials=groups.size()).reset_index()
    found["share"] = 100 * found.trials / found.groupby("row").trials.transform("sum")
    order = found.assign(
        outcome=found.outcome.map(OUTCOMES.index), trials=-found.groupby("ending").trials.transform("sum")
    )
    return found.loc[order.sort_values(["outcome", "trials", "ending", "row"]).index]


def _counted(scope: Scope, row: int, counts: pd.DataFrame) -> pd.DataFrame:
    """Those of the scope's questions, each with its `column` and the `n` trials that count."""
    scores = scope.scores
    columns = pd.Index(scores.questions.question_no).get_indexer(pd.Index(counts.question_no))
    wanted = scores.scored[row] & np.isin(scores.dataset_of, scope.counted)
    n = counts.trials if scope.scores.unscored == "wrong" else counts.scored
    kept: pd.DataFrame = counts.assign(column=columns, n=n)[(columns >= 0) & wanted[columns] & (n > 0)]
    return kept


def _draws(scope: Scope, counts: dict[int, pd.DataFrame]) -> Iterator[tuple[int, int, _Tries]]:
    """Each row and k, with its trials of the questions on which every row has the usual number."""
    found = {row: _counted(scope, row, each) for row, each in counts.items()}
    if (most := min(int(each.n.mode().max()) if len(each) else 0 for each in found.values())) < 2:
        return
    found = {row: each[each.n >= most] for row, each in found.items()}
    common = set.intersection(*(set(each.column.tolist()) for each in found.values()))
    for row, each in found.items() if common else ():
        kept = each[each.column.isin(common)]
        tries = _Tries(
            len(common), kept.column.to_numpy(int), kept.correct.to_numpy(float), kept.n.to_numpy(float)
        )
        yield from ((row, k, tries) for k in [*(size for size in _ROUND_SIZES if size < most), most])


def _sums(scope: Scope, columns: Places, values: Floats) -> statistics.Sums:
    """A question's variants are averaged first, and questions weigh as they do on the board."""
    total, size = (np.bincount(columns, each, len(scope.scores.questions)) for each in (values, None))
    return scope.scores.sums_of(statistics.ratio(total, size)).map(lambda each: each[scope.counted])
