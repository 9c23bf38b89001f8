"""`leaderboard import`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

from typer import Argument, Exit, Option, confirm

from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags
from leaderboard.errors import flag
from leaderboard.formats.options import OPTIONS, ImportOption, Kind, ReadOptions, column_map
from leaderboard.text import printable

if TYPE_CHECKING:
    from leaderboard.actions.import_results.report import ImportReport
    from leaderboard.records import Progress


Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask before deleting reviews of replaced replies.")]


_TYPES: dict[Kind, Any] = {
    "text": str | None,
    "number": float | None,
    "switch": bool,
    "file": Path | None,
    "pairs": list[str] | None,
}


class _ImportFlags(Flags):
    @classmethod
    def parameters(cls) -> list[Parameter]:
        return list(map(_parameter, OPTIONS))


def _parameter(declared: ImportOption) -> Parameter:
    accepted = Literal[declared.choices] | None if declared.choices else _TYPES[declared.kind]
    text = declared.help.text + " Repeatable." * (declared.kind == "pairs")
    return Parameter(
        declared.keyword,
        Parameter.KEYWORD_ONLY,
        annotation=Annotated[
            accepted, Option(flag(declared.keyword), help=text, metavar=declared.help.shape)
        ],
        default=False if declared.kind == "switch" else None,
    )


def import_files(
    paths: Annotated[list[Path], Argument(help="Files, folders and archives.", show_default=False)],
    flags: _ImportFlags,
    yes: Yes = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Read and check, but store nothing.")] = False,
    db: options.Db = None,
) -> None:
    """Import results. The format of each file is detected.

    In --model, --dataset, --method and --label, {file} stands for each file's name and {folder} for its folder's.
    """
    from leaderboard.actions import Database
    from leaderboard.actions.import_results.report import import_and_report

    given = cast(ReadOptions, {**flags, "columns": column_map(flags["columns"])})
    with output.staged_progress() as progress:
        report = import_and_report(
            Database(db), paths, given, yes=yes or asking(progress), dry_run=dry_run, progress=progress
        )
    show_report(report)


def asking(progress: Progress) -> Callable[[str], bool]:
    def ask(loss: str) -> bool:
        progress("", 0, None)
        return sys.stdin.isatty() and confirm(printable(f"This import {loss}. Go on?"), abort=True)

    return ask


def show_report(report: ImportReport) -> None:
    """Print the report, and exit with status 2 if a source failed."""
    print_report(report)
    if report.summary.failed:
        raise Exit(2)


def print_report(report: ImportReport) -> None:
    from leaderboard.present.imports import failures, headline, runs_table, sections

    summary = report.summary
    if summary.read:
        output.say(headline(summary))
    if summary.runs:
        output.say()
        output.table(runs_table(summary))
    for title, lines in sections(report).items():
        output.say("\n- ".join([f"\n{title}:", *lines]))
    for message in failures(summary):
        output.complain(message)
