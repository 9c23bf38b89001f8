"""`leaderboard audit`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from leaderboard.cli import options, output

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 5  # findings of each check
_TITLES = {
    "accuracy": "Accuracy on leaked and on clean questions",
    "attempts": "First attempt against any attempt",
}


class _Filters(options.Filters):
    left_out = ("unscored",)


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
    from leaderboard.actions import audit as api
    from leaderboard.auditing.findings import SEVERITIES
    from leaderboard.auditing.report import CONTAMINATION
    from leaderboard.errors import LeaderboardError

    if ask is None and (local or server.base_url or server.api_key_env):
        raise LeaderboardError(
            "--local, --base-url and --api-key-env say where a model is: name it with --ask"
        )
    with output.progress("Auditing") as progress:
        findings = api.audit(
            file,
            db=db,
            columns=options.column_map(columns),
            ask=ask,
            ask_options={"local": local, **server},
            progress=progress,
            **filters,
        )
    for note in findings.attrs["notes"]:
        output.complain(note)
    if as_json:
        output.report(findings, as_json)
        for check in findings.attrs["checks"]:
            output.complain(f"{check['check']}: {check['status']}. {check['scope']}")
        output.complain(CONTAMINATION)
    else:
        _print(findings, every)
    if fail_on and findings.severity.isin(SEVERITIES[: SEVERITIES.index(fail_on) + 1]).any():
        raise Exit(1)


def _print(findings: pd.DataFrame, every: bool) -> None:
    import pandas as pd

    from leaderboard.auditing.report import CONTAMINATION, in_words, whose

    tables = {name: pd.DataFrame(rows) for name, rows in findings.attrs.items()}
    shown = findings if every else findings.groupby("check").head(_SHOWN)
    if len(shown):
        listed = shown.assign(run=[name or "-" for name in whose(shown)])[
            ["severity", "check", "dataset", "question_id", "run", "detail"]
        ]
        output.table(listed.loc[:, listed.notna().any()])
        if len(shown) < len(findings):
            output.say(f"... and {len(findings) - len(shown):,} more: --all or --json lists them.")
        output.say()
    if len(tables["overlap"]):
        output.say("Questions by their greatest overlap with an example")
        tenths = tables["overlap"].groupby(lambda row: row // 2).questions.sum()
        for tenth, questions in enumerate(tenths):
            bar = "#" * -(-30 * questions // tenths.max())
            output.say(f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f} {questions:>7,} {bar}".rstrip())
        output.say()
    for name, title in _TITLES.items():
        if len(tables[name]):
            output.say(title)
            output.table(tables[name])
            output.say()
    output.table(tables["checks"])
    output.say(f"\n{in_words(tables['checks'])} {CONTAMINATION}")
