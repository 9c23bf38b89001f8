"""`leaderboard audit`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags
from leaderboard.formats.options import column_map
from leaderboard.view import ResponseFilters, view_of

if TYPE_CHECKING:
    import pandas as pd

    from leaderboard.actions.audit import Audit

_SHOWN = 5  # findings of each check


class _Filters(Flags):
    declared = options.filter_flags(ResponseFilters)


def audit(
    file: Annotated[Path | None, Argument(help="A question file. Default: the database.")] = None,
    *,
    filters: _Filters,
    columns: options.Columns = None,
    fail_on: Annotated[
        Literal["high", "medium", "low"] | None,
        Option("--fail-on", help="Exit with status 1 if a finding is this severe, or worse."),
    ] = None,
    every: Annotated[bool, Option("--all", help=f"List every finding, not {_SHOWN} of each check.")] = False,
    ask: Annotated[
        str | None,
        Option("--ask", metavar="MODEL", help="Have this model look for unanswerable questions too."),
    ] = None,
    local: options.Local = False,
    server: options.Server,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Check the evidence: leaks, duplicates, wrong gold answers, retries, self-grading and more."""
    from leaderboard.actions.audit import audited
    from leaderboard.auditing.findings import SEVERITIES
    from leaderboard.errors import LeaderboardError, spelled
    from leaderboard.present.audit import CONTAMINATION

    if ask is None and (local or server.base_url or server.api_key_env):
        raise LeaderboardError(
            "--local, --base-url and --api-key-env say where a model is: name it with --ask"
        )
    with output.progress("Auditing") as progress:
        where = {"local": local, **server}
        found = audited(view_of(filters), file, db, column_map(columns), ask, where, progress)
    for note in found.notes:
        output.complain(spelled(note))
    if as_json:
        output.report(found.findings, as_json)
        for check in found.checks.itertuples():
            output.complain(f"{check.check}: {check.status}. {check.scope}")
        output.complain(CONTAMINATION)
    else:
        _print(found, every)
    if fail_on and found.findings.severity.isin(SEVERITIES[: SEVERITIES.index(fail_on) + 1]).any():
        raise Exit(1)


def _print(found: Audit, every: bool) -> None:
    from leaderboard.present.audit import CONTAMINATION, in_words, whose

    shown = found.findings if every else found.findings.groupby("check").head(_SHOWN)
    if len(shown):
        listed = shown.assign(run=[name or "-" for name in whose(shown)])[
            ["severity", "check", "dataset", "question_id", "run", "detail"]
        ]
        output.table(listed.loc[:, listed.notna().any()])
        if more := len(found.findings) - len(shown):
            output.say(f"... and {more:,} more: --all or --json lists them.")
        output.say()
    for table, rows in found.tables:
        if len(rows):
            output.say(table.title)
            (output.table if table.threshold is None else _histogram)(rows)
            output.say()
    output.table(found.checks.drop(columns=["examined", "total"]))  # its `scope` says them
    output.say(f"\n{in_words(found.checks)} {CONTAMINATION}")


def _histogram(bins: pd.DataFrame) -> None:
    tenths = bins.iloc[:, 1].groupby(lambda row: 10 * row // len(bins)).sum()
    for tenth, number in enumerate(tenths):
        bar = "#" * -(-30 * number // tenths.max())
        output.say(f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f} {number:>7,} {bar}".rstrip())
