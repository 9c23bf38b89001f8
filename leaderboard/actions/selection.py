"""The runs that a view selects, and the scores of its benchmark."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import pandas as pd

from leaderboard.actions.clusters import with_clusters
from leaderboard.analysis.frames import for_lookup
from leaderboard.analysis.groups import Groups, groups_in, members
from leaderboard.analysis.joining import with_joined_rows
from leaderboard.analysis.protocols import by_defined_metrics
from leaderboard.analysis.scope import Scope, filter_runs, graders_of
from leaderboard.analysis.scores import Scores
from leaderboard.analysis.usage import Spending
from leaderboard.definitions import Definitions
from leaderboard.errors import LeaderboardError, check_names, listed, option
from leaderboard.records import Counting
from leaderboard.store import facts, reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.queries.trials import agents
from leaderboard.store.queries.usage import usage_tallies
from leaderboard.store.tallies import load_tallies
from leaderboard.view import FORMATS, Unscored, View, run_name


def benchmark_of(db: Database, name: str | None) -> str:
    known = reads.benchmarks(db)
    if not known:
        raise LeaderboardError(
            f"{db.path}: no results yet; add some with `leaderboard import` or `leaderboard fetch`"
        )
    if name is None and len(known) > 1:
        raise LeaderboardError(
            f"there are several benchmarks; choose one with {option('benchmark')}: {listed(known)}"
        )
    check_names("benchmark", [name] if name is not None else [], known)
    return known[0] if name is None else name


@per_revision(size=64)
def resolve(db: Database, view: View) -> View:
    """Name the benchmark, and refuse names that the data lacks: a typo must not look like an empty result.

    A group's name gives way to its datasets.
    """
    benchmark = benchmark_of(db, view.benchmark)
    runs = reads.runs(db, benchmark)
    groups = groups_of(db, benchmark)
    check_names("dataset", view.datasets, dataset_names(db, benchmark))
    check_names("model", view.models, runs.model)
    check_names("method", view.methods, runs.method)
    check_names("format", [view.format] if view.format else [], runs.format)
    check_names("label", [view.label] if view.label else [], runs.label)
    check_names("grader", [view.grader] if view.grader else [], graders_of(runs))
    return replace(view, benchmark=benchmark, datasets=members(groups, view.datasets or ()))


def check_across_benchmarks(view: View, runs: pd.DataFrame, datasets: Iterable[str]) -> None:
    """A name must be in one benchmark at least: a typo would otherwise leave something out without a word."""
    check_names("dataset", view.datasets, list(datasets))
    check_names("model", view.models, runs.model)
    check_names("method", view.methods, runs.method)
    check_names("label", [view.label] if view.label else [], runs.label)


@per_revision()
def groups_of(db: Database, benchmark: str) -> Groups:
    return groups_in(facts.definitions(db, benchmark), reads.datasets(db, benchmark))


def dataset_names(db: Database, benchmark: str) -> list[str]:
    """All that a view's `datasets` can name."""
    return sorted(
        {*reads.datasets(db, benchmark), *(group.name for group in groups_of(db, benchmark).values())}
    )


def select_runs(db: Database, view: View) -> pd.DataFrame:
    """The rows of `store.reads.runs` that the view covers."""
    view = resolve(db, view)
    return filter_runs(reads.runs(db, view.benchmark), view).reset_index(drop=True)


def whole_scope(db: Database, view: View, *, joined: bool = False) -> Scope:
    """With no question left out. `actions.scope.scope_of` then applies the switches that do."""
    view = resolve(db, view)
    scores = _scores(
        db,
        str(view.benchmark),
        view.counting,
        view.unscored or facts.definitions(db, str(view.benchmark)).unscored,
    )
    return Scope(
        view,
        _joined(db, scores) if joined else scores,
        dict.fromkeys(FORMATS, frozenset()),
        partial(_spending, db, str(view.benchmark)),
    )


@per_revision(size=3)
def _joined(db: Database, scores: Scores) -> Scores:
    return with_joined_rows(scores)


@per_revision(size=2)
def _spending(db: Database, benchmark: str) -> Spending:
    return Spending(*usage_tallies(db, benchmark))


@per_revision(size=3)
def _scores(db: Database, benchmark: str, counting: Counting, unscored: Unscored) -> Scores:
    """Every run of a benchmark, on all its questions."""
    tallies = load_tallies(db, benchmark, counting)
    runs = tallies.runs.assign(
        name=[run_name(run) for run in tallies.runs.itertuples()],
        stored_ids=pd.Series([(int(run_id),) for run_id in tallies.runs.run_id]),
        parts=pd.Series([()] * len(tallies.runs)),
        grader=counting.grader or tallies.runs.primary_grader,
        is_agent=tallies.runs.run_id.isin(agents(db)),
    )
    questions = with_clusters(db, benchmark, tallies.questions)
    counts = tallies.counts | {"counted": tallies.counts["responses" if unscored == "wrong" else "scored"]}
    definitions, groups = facts.definitions(db, benchmark), groups_of(db, benchmark)
    scores = Scores(
        for_lookup(runs),
        questions,
        counts,
        facts.exclusions(db, benchmark),
        groups,
        definitions.average,
        unscored,
    )
    return by_defined_metrics(scores, Definitions() if counting.grader else definitions)
