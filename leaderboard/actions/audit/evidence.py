"""Gather what the checks look at, from the database or from a file of questions."""

import json
import os
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from leaderboard.actions.run.runner import ORIGIN
from leaderboard.actions.selection import whole_scope
from leaderboard.auditing.cache import AuditCache, digest, steps_file
from leaderboard.auditing.material import AuditedRun, Board, Evidence
from leaderboard.errors import LeaderboardError, check_names, option
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.tables.columns import RECORDS
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.formats.tables.table_files import table_columns
from leaderboard.paths import Location
from leaderboard.protocols import Protocol
from leaderboard.store import facts, reads
from leaderboard.store.database import Database
from leaderboard.store.queries.run_texts import run_stamps, stored_runs
from leaderboard.view import View


def stored_evidence(db: Database, view: View) -> Evidence:
    """Every run of a resolved view's benchmark, under its grader. The other filters select findings later."""
    runs = reads.runs(db, view.benchmark).sort_values("run_id")
    keys = dict(zip(runs.run_id.tolist(), reads.run_keys(runs), strict=True))
    scope, details = whole_scope(db, view), facts.model_details(db).dropna(subset="family")
    stored = stored_runs(db, str(view.benchmark), view.grader)
    return Evidence(
        str(view.benchmark),
        runs=[AuditedRun(run_id, key, stored(run_id)) for run_id, key in keys.items()],
        board=Board(scope.scores, scope.counted, scope.average),
        aliases=facts.aliases(db),
        families=dict(zip(details.model, details.family, strict=True)),
        no_other_examples=runs.run_id[
            runs.settings.map(_is_zero_shot).astype(bool) | (runs.origin == ORIGIN)
        ].tolist(),
    )


def _is_zero_shot(recorded: str) -> bool:
    """Whether a run's settings give a number of examples, and it is 0 for every dataset that has one."""
    settings = json.loads(recorded)
    datasets = [name for name, own in settings.items() if isinstance(own, dict)]
    return {Protocol.read(settings, name).shots for name in ["", *datasets]} - {None} == {"0"}


def file_evidence(
    file: Location, view: View, columns: Mapping[str, str] | None, note: Callable[[str], None]
) -> Evidence:
    if view.models or view.methods or view.format or view.label or view.grader:
        raise LeaderboardError(
            f"{os.fspath(file)}: a question file has no runs to filter; {option('ask')} MODEL has a model read it"
        )
    if not columns and _holds_results(Path(file).expanduser()):
        raise LeaderboardError(
            f"{os.fspath(file)}: it holds results, which repeat each question for every run; import it and "
            f"run `leaderboard audit`, or pass {option('columns')} question=COLUMN to read it as questions"
        )
    questions = read_questions(file, columns, note=note, unique=False)
    check_names("dataset", view.datasets, [question.dataset for question in questions])
    return Evidence(view.benchmark or stem(Path(file).resolve()), questions)


def _holds_results(path: Path) -> bool:
    found = RECORDS.ours(table_columns(InputFile(path, path.name)) or set()) if path.is_file() else set()
    return "model" in found and bool(found & {"response", "correct", "verdicts"})


@contextmanager
def cached_evidence(db: Database, view: View) -> Iterator[Evidence]:
    """`stored_evidence` with the audit's cache, which lies in the user's cache folder. The database is only read."""
    revision = db.revision()
    evidence, stamps = stored_evidence(db, view), run_stamps(db, str(view.benchmark))
    path = steps_file(db.path, str(view.benchmark), view.grader)
    if db.revision() != revision:  # the runs and their stamps may not match
        yield evidence
        return
    runs = {run.id: run for run in evidence.runs}
    current: dict[int | None, str] = {
        at: digest((_code_digest(), run.key, stamps[at])) for at, run in runs.items()
    }
    current[None] = digest((_code_digest(), [(at, stamps[at].texts) for at in runs]))
    evidence.cache = AuditCache(path, current, runs, lambda: db.revision() == revision)
    with closing(evidence.cache):
        yield evidence


@cache
def _code_digest() -> str:
    """A hash of all the code that can change a finding."""
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    libraries = [version(name) for name in ("duckdb", "numpy", "pandas", "rapidfuzz")]
    return digest((sys.version, libraries, [zlib.crc32(source.read_bytes()) for source in sources]))
