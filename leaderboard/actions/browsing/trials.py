"""The agents' trials that a view counts."""

from collections.abc import Callable

import pandas as pd

from leaderboard.analysis.question_list import QuestionFilter, matching_cells
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.trials import with_endings
from leaderboard.store.database import Database
from leaderboard.store.queries import trials as stored
from leaderboard.text.searching import pattern


def trials_of(db: Database, scope: Scope, rows: Places) -> pd.DataFrame:
    """A row for each trial behind the scores of those of these rows that are agents. Empty if none is."""
    scores, agents = scope.scores, stored.agents(db)
    rows = rows[[not agents.isdisjoint(scores.run_ids(row)) for row in rows]] if agents else rows[:0]
    if not len(rows):
        return pd.DataFrame()
    places = {run_id: at for at, row in enumerate(rows) for run_id in scores.run_ids(row)}
    found = stored.endings(db, tuple(places), scope.view.counting)
    at = found.run_id.map(places).to_numpy(int)
    columns = pd.Index(scores.questions.question_no).get_indexer(pd.Index(found.question_no))
    is_counted = (columns >= 0) & matching_cells(scope.overall, rows, QuestionFilter())[at, columns]
    return with_endings(found.assign(row=rows[at])[is_counted], scores.unscored)


def searched(db: Database, trials: pd.DataFrame, text: str, public: Callable[[str], str]) -> pd.DataFrame:
    """The trials whose transcript holds the text, each with its `turn`, `in_call` and `excerpt`.

    Only the `public` form of an excerpt counts, or a visitor could spell out a withheld key letter by letter.
    """
    sought, found = pattern(text), stored.search(db, tuple(trials.run_id.unique().tolist()), text)
    rows = [
        (number, seen.turn, not seen.outside_call, excerpt)
        for number, seen in found.items()
        if sought.search(excerpt := public(seen.excerpt))
    ]
    columns = {"response_id": int, "turn": int, "in_call": bool, "excerpt": str}
    return trials.merge(pd.DataFrame(rows, columns=list(columns)).astype(columns))
