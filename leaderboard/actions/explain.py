"""`leaderboard.explain`."""

from dataclasses import asdict, replace
from typing import Unpack

import pandas as pd

from leaderboard.actions import report_keys
from leaderboard.actions.scope import scope_of
from leaderboard.actions.selection import resolve, select_runs
from leaderboard.errors import LeaderboardError
from leaderboard.paths import Location
from leaderboard.records import Response, Verdict
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries import questions as stored
from leaderboard.text.answers import gold_text
from leaderboard.view import ResponseFilters, View, view_of


def explain(
    question_id: str, *, db: Location | None = None, **filters: Unpack[ResponseFilters]
) -> pd.DataFrame:
    """List the responses to a question, each with the verdict that counts."""
    rows = [
        asdict(response) | asdict(verdict) | response.run._asdict() | {"gold": gold_text(response)}
        for response, verdict in explained(Database(db), view_of(filters, ResponseFilters), question_id)
    ]
    return pd.DataFrame(rows, columns=report_keys.EXPLAIN)


def explained(db: Database, view: View, question_id: str) -> list[tuple[Response, Verdict]]:
    found = stored.find(db, view.benchmark, question_id)
    if view.benchmark is None and found.benchmark.nunique() == 1:
        view = replace(view, benchmark=found.benchmark.iloc[0])
    if found.empty and view.benchmark is None and reads.benchmarks(db):
        raise _unknown(question_id)
    runs = select_runs(db, view := resolve(db, view))
    if view.datasets:
        found = found[found.dataset.isin(view.datasets)]
    if view.tags:
        found = found[found.question_no.isin(scope_of(db, view).scores.questions.question_no)]
    if found.empty:
        raise _unknown(question_id)
    keys = (stored.response_keys(db, (number,), tuple(runs.run_id)) for number in found.question_no)
    ids = [number for each in keys for number in each.response_id]
    return [(response, response.counted) for response in reads.responses_by_id(db, ids, view.counting)]


def _unknown(question_id: str) -> LeaderboardError:
    return LeaderboardError(
        f"no question has the id {question_id!r} here; the Questions page lists ids, and so does "
        '`leaderboard sql "SELECT DISTINCT dataset, question_id FROM results"`'
    )
