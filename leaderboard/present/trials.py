"""pass@k and pass^k."""

import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.present import runs
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import heading
from leaderboard.present.phrases import number
from leaderboard.present.tables import Column, Table
from leaderboard.text import count

_MEASURES = {
    "any": ("pass@k", "How often at least one of k trials is right (the unbiased estimator)"),
    "every": ("pass^k", "How often every one of k trials is right"),
}


def pass_rates(scope: Scope, rates: pd.DataFrame) -> Blocks:
    """`rates` comes from `actions.trials.trial_rates`."""
    if rates.empty:
        return
    chosen = scope.scores.runs.loc[rates.row.unique()]
    names = dict(zip(chosen.index, runs.labels(chosen, chosen), strict=True))
    most = rates[rates.k == rates.k.max()]
    said = "; ".join(
        f"{names[row.row]} is right at least once on {number(row.any)}%, and every time on {number(row.every)}%"
        for row in most.itertuples()
    )
    about = f"Of the {count(int(rates.questions.iloc[0]), 'question')} with {rates.k.max()} trials, {said}."
    if scope.scores.is_graded(chosen.index.to_numpy(int), scope.counted).any():
        about += " Only full marks count as right here."
    columns = [
        Column("k", "Trials (k)"),
        *([Column("run")] if len(chosen) > 1 else []),
        *(
            Column(key, title, f"{meaning}, over its 95% interval.", unit="%", interval=f"{key}_")
            for key, (title, meaning) in _MEASURES.items()
        ),
    ]
    yield heading("Over several trials", about)
    yield Table("trials", rates.assign(run=rates.row.map(names)).sort_values("k", kind="stable"), columns)


def every_trial(scope: Scope, rates: pd.DataFrame) -> Blocks:
    """pass^k, with a row for each run. `rates` comes from `actions.trials.board_rates`."""
    if rates.empty:
        return
    wide = rates.pivot(index="row", columns="k", values="every").add_prefix("pass^")
    chosen = scope.scores.runs.loc[wide.index]
    columns = [Column(name, name) for name in wide.columns]
    wide = wide.assign(run=runs.labels(chosen, scope.runs), questions=rates.groupby("row").questions.first())
    about = "How often every one of k trials is right, on the questions that have the run's usual number of trials."
    yield heading("Over several trials", about)
    yield Table(
        "trials", wide.sort_values("pass^1", ascending=False), [Column("run"), *columns, Column("questions")]
    )
