"""`leaderboard.audit`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from leaderboard.actions.selection import resolve
from leaderboard.auditing.material import Ask, Evidence
from leaderboard.auditing.report import CHECKS, run_checks
from leaderboard.errors import LeaderboardError, check_names
from leaderboard.formats.files.opening import stem
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.formats.tables.record_columns import RECORDS, table_columns
from leaderboard.models import backend
from leaderboard.models.journal import Journal
from leaderboard.paths import Location, cache_dir
from leaderboard.store.database import Database
from leaderboard.view import Filters, View, view_of

TABLES = {"overlap": "few_shot_leak", "accuracy": "few_shot_leak", "attempts": "retry_until_correct"}


def audit(
    file: Location | None = None,
    *,
    db: Location | None = None,
    columns: Mapping[str, str] | None = None,
    ask: str | None = None,
    ask_options: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """One row a finding, the worst first, for a benchmark in the database or for a file of questions.

    No finding is not a pass: `attrs["checks"]` says which checks could run. `attrs` also has `notes` on
    how the file was read, and the records `overlap`, `accuracy` and `attempts`. `ask` names a model that
    looks for unanswerable questions too, and `ask_options` says where it is, with `base_url` or `local`.
    """
    tell = progress or (lambda done, total: None)
    selection, notes = view_of(filters), list[str]()
    if file is not None:
        evidence = _of_file(file, selection, columns, notes)
    elif columns:
        raise LeaderboardError("--map names the columns of a question file: give the file too")
    else:
        selection = resolve(Database(db), selection)
        evidence = Evidence(selection, Database(db))
    if ask is not None:
        evidence.ask = _model(ask, ask_options or {}, tell)
    report = run_checks(evidence, lambda name: tell(list(CHECKS).index(name), len(CHECKS)))
    findings = report.findings(selection).reset_index(drop=True)
    tables = {name: report.table(check, name, selection) for name, check in TABLES.items()}
    tables["checks"] = report.checks(findings)
    findings.attrs = {"notes": notes} | {name: table.to_dict("records") for name, table in tables.items()}
    return findings


def _of_file(
    file: Location, selection: View, columns: Mapping[str, str] | None, notes: list[str]
) -> Evidence:
    if selection.models or selection.methods or selection.format or selection.label or selection.grader:
        raise LeaderboardError(
            f"{os.fspath(file)}: a question file has no runs to filter; --ask MODEL has a model read it"
        )
    if not columns and _holds_results(Path(file).expanduser()):
        raise LeaderboardError(
            f"{os.fspath(file)}: it holds results, which repeat each question for every run; "
            "import it and run `leaderboard audit`, or pass --map question=COLUMN to read it as questions"
        )
    questions = read_questions(file, columns, note=notes.append, unique=False)
    check_names("dataset", selection.datasets, [question.dataset for question in questions])
    return Evidence(
        replace(selection, benchmark=selection.benchmark or stem(Path(file).resolve())), file=questions
    )


def _holds_results(path: Path) -> bool:
    found = RECORDS.ours(table_columns(path) or set()) if path.is_file() else set()
    return "model" in found and bool(found & {"response", "correct", "verdicts"})


def _model(name: str, options: Mapping[str, Any], progress: backend.Progress) -> Ask:
    # An audit stores nothing, so the replies stay in the cache, and a second audit asks nothing twice.
    journal = Journal(cache_dir() / "audit-replies.jsonl")
    return partial(backend.ask, backend.open_backend(name, **options), journal=journal, progress=progress)
