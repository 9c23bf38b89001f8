"""The Python interface. Each function does what the command of the same name does, and returns a DataFrame."""

from typing import Unpack

import pandas as pd

from leaderboard.actions.selection import select_runs
from leaderboard.analysis import board, questions
from leaderboard.analysis import compare as comparing
from leaderboard.analysis import gap as gaps
from leaderboard.errors import LeaderboardError
from leaderboard.paths import Location
from leaderboard.store import editing, reads
from leaderboard.store.database import Database
from leaderboard.store.queries.user_sql import run_query
from leaderboard.view import Filters, RunFilters, view_of


def rank(*, db: Location | None = None, shared: bool = False, **filters: Unpack[Filters]) -> pd.DataFrame:
    """One row a run. With `shared`, only the questions that all the runs of a format have scored count."""
    return board.rank(Database(db), view_of(filters, shared=shared)).drop(columns=["run_id", "place"])


def gap(*, db: Location | None = None, kept: bool = False, **filters: Unpack[Filters]) -> pd.DataFrame:
    """Multiple choice against open, paired. With `kept`, only the questions that `convert` kept count."""
    database, selection = Database(db), view_of(filters)
    frame = gaps.gap(database, gaps.kept_only(database, selection) if kept else selection)
    return frame.drop(columns=["mcq_run", "open_run", "mcq_place", "open_place"])


def compare(a: str, b: str, *, db: Location | None = None, **filters: Unpack[Filters]) -> pd.DataFrame:
    """A minus B. Each is a model's name, with `:format`, `:method` or `:label` where it has several runs."""
    database, selection = Database(db), view_of(filters)
    return comparing.compare(
        database, selection, *(comparing.find_run(database, selection, name) for name in (a, b))
    )


def explain(question_id: str, *, db: Location | None = None, **filters: Unpack[Filters]) -> pd.DataFrame:
    """One row for each response to a question, with the verdict that counts."""
    return pd.DataFrame(
        {
            **response.run._asdict(),
            **{
                name: getattr(response, name)
                for name in ("dataset", "question_id", "variant", "trial", "attempt")
            },
            "question": response.question,
            "gold": questions.gold_text(response),
            "response": response.response,
            **{
                name: getattr(verdict, name)
                for name in ("extracted", "correct", "status", "grader", "reason")
            },
        }
        for response, verdict in questions.explain(Database(db), view_of(filters), question_id)
    )


def sql(query: str, *, db: Location | None = None) -> pd.DataFrame:
    """One read-only query over the views `results` and `verdicts`."""
    return run_query(Database(db), query)


def remove(
    *, db: Location | None = None, dry_run: bool = False, **filters: Unpack[RunFilters]
) -> pd.DataFrame:
    """Delete whole runs, with their verdicts, and return their keys."""
    view = view_of(filters, RunFilters)
    if not any(filters.values()):
        raise LeaderboardError(
            "say which runs to remove, with --benchmark, --model, --method, --format or --label"
        )
    database = Database(db)
    runs = select_runs(database, view)
    if runs.empty:
        raise LeaderboardError("no run matches all of these filters; `leaderboard rank` lists the runs")
    removed = runs[reads.KEY_COLUMNS].assign(responses=runs.run_id.map(reads.response_counts(database)))
    if not dry_run:
        editing.remove_runs(database, runs.run_id.tolist())
    return removed


def rename(old: str, new: str, *, db: Location | None = None) -> None:
    """Rename a model everywhere. Later imports under the old name follow."""
    editing.rename_model(Database(db), old, new)
