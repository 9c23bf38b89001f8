"""pass@k, and its opposite: how often all of k trials are right."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import comb

from leaderboard.analysis import statistics
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import Floats

_ROUND_SIZES = (1, 2, 3, 4, 5, 8, 10, 16, 32, 64, 100)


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
    found = {row: _counted(scope, row, each) for row, each in counts.items()}
    if (most := min(int(each.n.mode().max()) if len(each) else 0 for each in found.values())) < 2:
        return pd.DataFrame()
    found = {row: each[each.n >= most] for row, each in found.items()}
    common = set.intersection(*(set(each.column) for each in found.values()))
    rows = []
    for row, each in found.items() if common else ():
        kept = each[each.column.isin(common)]
        right, n = kept.correct.to_numpy(float), kept.n.to_numpy(float)
        for k in [*(size for size in _ROUND_SIZES if size < most), most]:
            figures: dict[str, float] = {"row": row, "k": k, "questions": len(common)}
            rates = {"any": pass_at(k, right, n), "every": all_of(k, right, n)}
            for name, values in rates.items():
                ends = _estimate(scope, kept.column, values)
                figures |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
            rows.append(figures)
    return pd.DataFrame(rows)


def _counted(scope: Scope, row: int, counts: pd.DataFrame) -> pd.DataFrame:
    """Those of the scope's questions, each with its `column` and the `n` trials that count."""
    scores = scope.scores
    columns = pd.Index(scores.questions.question_no).get_indexer(pd.Index(counts.question_no))
    wanted = scores.scored[row] & np.isin(scores.dataset_of, scope.counted)
    n = counts.trials if scope.scores.unscored == "wrong" else counts.scored
    kept: pd.DataFrame = counts.assign(column=columns, n=n)[(columns >= 0) & wanted[columns] & (n > 0)]
    return kept


def _estimate(scope: Scope, columns: pd.Series, values: Floats) -> Sequence[float]:
    """A question's variants are averaged first, and questions weigh as they do on the board."""
    means = pd.Series(values).groupby(columns.to_numpy()).mean().reindex(range(len(scope.scores.questions)))
    sums = scope.scores.sums_of(np.asarray(means, float)).map(lambda each: each[scope.counted])
    found = statistics.accuracy(sums, scope.average)
    return [100 * float(figure) for figure in (found.value, found.low, found.high)]
