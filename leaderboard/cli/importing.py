"""`leaderboard import`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from leaderboard.cli import options, output
from leaderboard.errors import spelled
from leaderboard.formats.base import column_map

if TYPE_CHECKING:
    from leaderboard.actions.import_results.report import ImportReport


def import_files(
    paths: Annotated[list[Path], Argument(help="Files, folders and archives.", show_default=False)],
    benchmark: Annotated[str | None, Option(help="The board to put the results on.")] = None,
    model: Annotated[str | None, Option(help="The model, where the file does not name it.")] = None,
    dataset: Annotated[str | None, Option(help="The dataset, where the file does not name it.")] = None,
    format: Annotated[
        Literal["mcq", "open"] | None, Option(help="The format, where the file leaves it open.")
    ] = None,
    method: Annotated[str | None, Option(help="The prompting method, such as zero-shot.")] = None,
    label: Annotated[str | None, Option(help="Tells this run from one that is otherwise the same.")] = None,
    columns: options.Columns = None,
    metric: Annotated[str | None, Option(help="Which of a log's metrics is primary.")] = None,
    threshold: Annotated[float | None, Option(help="A partial score of at least this is correct.")] = None,
    replace: Annotated[bool, Option("--replace", help="Overwrite these datasets of a stored run.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Read and check, but store nothing.")] = False,
    db: options.Db = None,
) -> None:
    """Import results. The format of each file is detected."""
    from leaderboard.actions import Database
    from leaderboard.actions.import_results.report import import_and_report
    from leaderboard.formats.base import ReadOptions

    given = ReadOptions(
        benchmark, model, dataset, format, method, label, column_map(columns), metric, threshold
    )
    with output.staged_progress() as progress:
        report = import_and_report(
            Database(db), paths, given, replace=replace, dry_run=dry_run, progress=progress
        )
    show_report(report)


def show_report(report: ImportReport) -> None:
    """Exits with status 2 if a source failed."""
    from leaderboard.present.imports import headline, runs_table, sections

    summary = report.summary
    if summary.read:
        output.say(headline(summary))
    if summary.runs:
        output.say()
        output.table(runs_table(summary))
    for title, lines in sections(report).items():
        output.say("\n- ".join([f"\n{title}:", *lines]))
    for message in summary.failed:
        output.complain(spelled(message))
    if summary.failed:
        raise Exit(2)
