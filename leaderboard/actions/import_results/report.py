"""An import of files, with what it changed on the boards."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, field, replace
from operator import add
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from leaderboard.actions.import_results.job import ImportSummary, importing
from leaderboard.actions.selection import whole_scope
from leaderboard.analysis.board import dataset_scores, rank
from leaderboard.analysis.scope import graders_of
from leaderboard.analysis.unsure import Doubts, doubts
from leaderboard.changes import OnQuestion
from leaderboard.formats.options import ReadOptions
from leaderboard.records import Claim, Progress, RunKey
from leaderboard.store import facts, reads
from leaderboard.store.database import Database
from leaderboard.store.loading.planning import Changes, Preview
from leaderboard.view import MIXED, View

Places = dict[RunKey, int]
_ROUNDING = 0.051


class Move(NamedTuple):
    """A run's place before and after. None: it had, or has, none."""

    run: RunKey
    before: int | None
    after: int | None


@dataclass(frozen=True)
class ImportReport:
    summary: ImportSummary
    moves: list[Move] = field(default_factory=list)
    # Each stated figure that the rows do not give, with their accuracy and their number of questions.
    differences: list[tuple[Claim, float, int]] = field(default_factory=list)
    doubts: dict[tuple[str, str], Doubts] = field(default_factory=dict)  # by benchmark and method


def import_and_report(
    db: Database,
    paths: Sequence[Path],
    options: ReadOptions,
    *,
    yes: bool | Callable[[str], bool] = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    with importing(db, replace=options.get("replace", False), progress=progress) as job:
        job.read_paths(paths, options)
        summary = job.check()
        benchmarks = {key.benchmark for key in summary.runs}
        if dry_run:
            summary.dry_run = True
            summary.warnings += [
                f"{name}: these scores are without its corrections, which a real import applies."
                for name in sorted(benchmarks)
                if facts.log(db, name).standing(OnQuestion)
            ]
            return ImportReport(summary)
        job.confirm(yes)
        before = places(db, benchmarks)
        job.store()
        job.score_as_stored()
    moves = rank_moves(before, places(db, benchmarks)) if before else []
    shown = replace(summary, runs=with_formats_joined(db, summary.runs))
    return ImportReport(shown, moves, reported_differences(db, summary), board_doubts(db, summary))


def with_formats_joined(db: Database, runs: dict[RunKey, Preview]) -> dict[RunKey, Preview]:
    """The runs, with two formats as one where the board makes one row of them. That row gives the score."""
    runs = dict(runs)
    twinned = (key for key in runs if key.format == "mcq" and key._replace(format="open") in runs)
    for benchmark in {key.benchmark for key in twinned}:
        board = rank(whole_scope(db, View(benchmark, average="micro"), joined=True))
        for row in board[board.format == MIXED].itertuples():
            mcq, open = (reads.run_key(row)._replace(format=format) for format in ("mcq", "open"))
            a, b = runs.get(mcq), runs.get(open)
            if a and b and (a.grader, a.scale) == (b.grader, b.scale):
                del runs[mcq], runs[open]
                changes = Changes(*map(add, astuple(a.changes), astuple(b.changes)))
                runs[reads.run_key(row)] = replace(
                    a,
                    changes=changes,
                    accuracy=float(str(row.accuracy)),
                    unsure=a.unsure + b.unsure,
                    reviews_lost=a.reviews_lost + b.reviews_lost,
                )
    return runs


def board_doubts(db: Database, summary: ImportSummary) -> dict[tuple[str, str], Doubts]:
    """What the unsure verdicts could change, for each board to which the import brought some."""
    boards = sorted({(key.benchmark, key.method) for key, run in summary.runs.items() if run.unsure})
    scopes = {(name, method): whole_scope(db, View(name, methods=[method])) for name, method in boards}
    return {board: doubts(scope, rank(scope)) for board, scope in scopes.items()}


def places(db: Database, benchmarks: Iterable[str]) -> Places:
    """Each complete run's place on the board of its format and method."""
    found: Places = {}
    for benchmark in set(benchmarks) & set(reads.benchmarks(db)):
        scope = whole_scope(db, View(benchmark))
        for method in scope.runs.method.unique():
            board = rank(scope.selecting(methods=[method])).dropna(subset="place")
            found |= {reads.run_key(run): int(str(run.place)) for run in board.itertuples()}
    return found


def rank_moves(before: Places, after: Places) -> list[Move]:
    boards = {(key.benchmark, key.format, key.method) for key in before}
    ordered = sorted(after, key=lambda key: (key.format, key.method, after[key]))
    return [
        Move(key, before.get(key), after.get(key))
        for key in dict.fromkeys([*ordered, *before])
        if before.get(key) != after.get(key) and (key.benchmark, key.format, key.method) in boards
    ]


def reported_differences(db: Database, summary: ImportSummary) -> list[tuple[Claim, float, int]]:
    """The tools' own figures that their rows do not give, as happens with a trimmed file."""
    stated = (fact for fact in summary.facts if isinstance(fact, Claim) and fact.with_run)
    # Of several figures for one dataset and metric, the last counts.
    claims = {replace(claim, value=0, questions=None): claim for claim in stated}.values()
    differences = []
    for benchmark, metric in dict.fromkeys((claim.benchmark, claim.metric) for claim in claims):
        runs, grader = reads.runs(db, benchmark), None if metric == "accuracy" else metric
        if runs.empty or grader not in (None, *graders_of(runs)):
            continue
        scope = whole_scope(db, View(benchmark, grader=grader, average="micro"))
        rows = pd.concat([dataset_scores(scope), rank(scope).assign(dataset="")])
        measured = {(row.run_id, row.dataset): row for row in rows.itertuples()}
        run_ids = {tuple(reads.run_key(run)): run.run_id for run in runs.itertuples()}
        for claim in (claim for claim in claims if (claim.benchmark, claim.metric) == (benchmark, metric)):
            run_id = run_ids.get((benchmark, claim.model, claim.format, claim.method, claim.label))
            row = measured.get((run_id, claim.dataset))
            if row is not None and abs((accuracy := float(str(row.accuracy))) - claim.value) > _ROUNDING:
                differences.append((claim, accuracy, int(str(row.questions))))
    return differences
