"""`leaderboard import`."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, confirm

from leaderboard.cli import options, output
from leaderboard.errors import flag
from leaderboard.text import printable

if TYPE_CHECKING:
    from leaderboard.actions.import_results.report import ImportReport
    from leaderboard.records import Progress


Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask before deleting reviews of replaced replies.")]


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
    scale: Annotated[
        str | None,
        Option(metavar="LOW:HIGH", help="The scores' own scale, such as 1:10. Where lower is better, 100:0."),
    ] = None,
    questions: Annotated[
        Path | None, Option(help="A table of questions, gold answers and tags, to join by id.")
    ] = None,
    repeats: Annotated[
        Literal["trials"] | None, Option(help="A question that comes again in a run is another trial.")
    ] = None,
    wide: Annotated[bool, Option("--wide", help="The table has a column for each model.")] = False,
    replace: Annotated[bool, Option("--replace", help="Overwrite these datasets of a stored run.")] = False,
    yes: Yes = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Read and check, but store nothing.")] = False,
    db: options.Db = None,
) -> None:
    """Import results. The format of each file is detected.

    In --model, --dataset, --method and --label, {file} stands for each file's name and {folder} for its folder's.
    """
    from leaderboard.actions import Database
    from leaderboard.actions.import_results.report import import_and_report
    from leaderboard.formats.base import ReadOptions, column_map

    given = ReadOptions(
        benchmark=benchmark,
        model=model,
        dataset=dataset,
        format=format,
        method=method,
        label=label,
        columns=column_map(columns),
        metric=metric,
        threshold=threshold,
        scale=scale,
        questions=questions,
        repeats=repeats,
        wide=wide,
    )
    with output.staged_progress() as progress:
        report = import_and_report(
            Database(db),
            paths,
            given,
            replace=replace,
            yes=yes or asking(progress),
            dry_run=dry_run,
            progress=progress,
        )
    show_report(report)


def asking(progress: Progress) -> Callable[[str], bool]:
    def ask(loss: str) -> bool:
        progress("", 0, None)
        return sys.stdin.isatty() and confirm(printable(f"This import {loss}. Go on?"), abort=True)

    return ask


def show_report(report: ImportReport) -> None:
    """Exits with status 2 if a source failed."""
    print_report(report, sys.argv[1:])
    if report.summary.failed:
        raise Exit(2)


def print_report(report: ImportReport, command: list[str]) -> None:
    """A refusal may show `command` again, with further flags."""
    from leaderboard.present.imports import failures, headline, runs_table, sections

    summary, typed = report.summary, shlex.join(["leaderboard", *command])
    if summary.read:
        output.say(headline(summary))
    if summary.runs:
        output.say()
        output.table(runs_table(summary))
    for title, lines in sections(report).items():
        output.say("\n- ".join([f"\n{title}:", *lines]))
    for message in failures(summary, lambda keyword: typed if keyword == "command" else flag(keyword)):
        output.complain(message)
