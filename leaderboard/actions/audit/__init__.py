"""`leaderboard.audit`."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple, Unpack

import pandas as pd

from leaderboard.actions import report_keys
from leaderboard.actions.audit.acting import undismissed
from leaderboard.actions.audit.evidence import cached_evidence, file_evidence
from leaderboard.actions.selection import resolve
from leaderboard.actions.tags import untagged
from leaderboard.auditing.cache import replies_file
from leaderboard.auditing.findings import Table
from leaderboard.auditing.material import Evidence
from leaderboard.auditing.report import CHECKS, run_checks
from leaderboard.errors import LeaderboardError, option, spelled
from leaderboard.models import asking, backend
from leaderboard.models.journal import Journal
from leaderboard.paths import Location
from leaderboard.store.database import Database
from leaderboard.view import ResponseFilters, View, view_of


class Audit(NamedTuple):
    findings: pd.DataFrame
    checks: pd.DataFrame  # as `Report.checks` gives them
    tables: list[tuple[Table, pd.DataFrame]]
    notes: list[str]  # on how the file was read


def audit(
    file: Location | None = None,
    *,
    db: Location | None = None,
    columns: Mapping[str, str] | None = None,
    ask: str | None = None,
    ask_options: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
    **filters: Unpack[ResponseFilters],
) -> pd.DataFrame:
    """Audit a stored benchmark or a file of questions. Returns a row for each finding, the worst first.

    No finding is not a pass: `attrs["checks"]` says which checks could run. `attrs` also has `notes` on
    how the file was read, and the records `overlap`, `accuracy` and `attempts`. `ask` names a model that
    looks for unanswerable questions too, and `ask_options` says where it is, with `base_url` or `local`.
    """
    findings, checks, tables, notes = audited(
        view_of(filters, ResponseFilters), file, db, columns, ask, ask_options, progress
    )
    findings.attrs = {table.name: rows.to_dict("records") for table, rows in tables}
    findings.attrs |= {"checks": checks.to_dict("records"), "notes": list(map(spelled, notes))}
    return findings


def audited(
    view: View,
    file: Location | None,
    db: Location | None,
    columns: Mapping[str, str] | None,
    ask: str | None,
    ask_options: Mapping[str, Any] | None,
    progress: backend.Progress | None,
) -> Audit:
    tell, notes = progress or (lambda done, total: None), list[str]()
    left_out = frozenset[int]()
    if file is not None and view.tags:
        raise LeaderboardError(f"{option('tag')} selects stored questions; leave it out, or import the file")
    source: AbstractContextManager[Evidence]
    if file is not None:
        source = nullcontext(file_evidence(file, view, columns, notes.append))
    elif columns:
        raise LeaderboardError(f"{option('columns')} names the columns of a question file: give the file too")
    else:
        source = cached_evidence(Database(db), view := resolve(Database(db), view))
        left_out = untagged(Database(db), view)
    with source as evidence:
        if ask is not None:
            # An audit stores nothing, so the replies stay in the cache, and a second audit asks nothing twice.
            journal = Journal(replies_file(evidence.benchmark))
            model = asking.open_backend(ask, **ask_options or {})
            evidence.ask = partial(asking.ask, model, journal=journal, progress=tell)
        report = run_checks(evidence, lambda name: tell(list(CHECKS).index(name), len(CHECKS)))
    if file is None:
        report = undismissed(Database(db), report)
    findings = report.findings(view, left_out).reset_index(drop=True)[report_keys.AUDIT]
    checks = report.checks(findings, view, left_out)
    return Audit(findings, checks, report.tables(view, None, left_out), notes)
