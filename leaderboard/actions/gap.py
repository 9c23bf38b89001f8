"""`leaderboard.gap`."""

from dataclasses import dataclass, replace
from math import nan
from typing import Unpack

import pandas as pd

from leaderboard.actions import report_keys
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import open_scope
from leaderboard.analysis import board
from leaderboard.analysis import gap as gaps
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import ratio
from leaderboard.models.conversion import needs_choices
from leaderboard.paths import Location
from leaderboard.store.cache import per_revision
from leaderboard.store.conversions import choice_questions
from leaderboard.store.database import Database
from leaderboard.view import GapFilters


@dataclass(frozen=True)
class Gaps:
    rows: pd.DataFrame
    habits: dict[int, pd.Series]  # by run id: the label that a multiple-choice run gives to most questions
    # The questions that were asked as open, though a rule says that they need their choices.
    needing_choices: int = 0
    without_those: float = nan  # the mean gap of the `telling` rows

    @property
    def telling(self) -> pd.DataFrame:
        """The rows that say what the choices are worth: those of runs with no habit, if there are any."""
        sound = self.rows[~self.rows.mcq_run.isin(self.habits)]
        return sound if len(sound) else self.rows

    @property
    def relative(self) -> float:
        """Their mean gap, as a percentage of their mean multiple-choice score."""
        return 100 * float(ratio(self.telling.gap.mean(), self.telling.mcq.mean()))


def gap(*, db: Location | None = None, **filters: Unpack[GapFilters]) -> pd.DataFrame:
    """Compare multiple choice with open on the same questions. With `kept`, only those that `convert` kept count."""
    return gaps.gap(open_scope(db, filters, GapFilters))[report_keys.GAP]


def gaps_and_habits(db: Database, scope: Scope) -> Gaps:
    """The format gaps, and the runs that keep to one letter.

    Only a run that is at chance, or that does better without the choices, has its picks read.
    """
    rows, ranked = gaps.gap(scope), board.rank(scope.selecting(format="mcq"))
    doubtful = rows.mcq_run[(rows.gap < 0) | rows.mcq_run.isin(ranked.run_id[ranked.at_chance])]
    biases = {run_id: Study(db, scope).bias(run_id) for run_id in doubtful}
    return Gaps(rows, {run_id: b.habit for run_id, b in biases.items() if b and b.habit is not None})


def format_gaps(db: Database, scope: Scope) -> Gaps:
    """`gaps_and_habits`, and the mean gap without the questions that need their choices."""
    found = gaps_and_habits(db, scope)
    scores, telling = scope.scores, found.telling
    needy = scores.questions.question_no.isin(_needing_choices(db, scope.benchmark)).to_numpy()
    paired = scores.scored[scope.rows_of(telling.mcq_run)] & scores.scored[scope.rows_of(telling.open_run)]
    if not (number := int(scores.by_dataset(needy & paired.any(0))[scope.counted].sum())):
        return found
    rest = gaps.gap(replace(scope, scores=scores.keeping(~needy)))
    return replace(
        found, needing_choices=number, without_those=rest.gap[rest.mcq_run.isin(telling.mcq_run)].mean()
    )


@per_revision()
def _needing_choices(db: Database, benchmark: str) -> list[int]:
    """The numbers of the questions that `convert`'s rules would drop."""
    return [
        number
        for number, q in choice_questions(db, benchmark).items()
        if needs_choices(q.text, q.choices, q.gold)
    ]
