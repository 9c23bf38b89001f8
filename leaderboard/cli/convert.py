"""`leaderboard convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leaderboard.cli import options
from leaderboard.cli.flag_groups import Flags
from leaderboard.cli.output import complain, report, resumable, say, staged_progress, table
from leaderboard.formats.options import column_map
from leaderboard.text import preview


class _Converting(Flags):
    questions: Annotated[
        Path | None, Argument(help="A question file. Default: a stored benchmark's questions.")
    ] = None
    benchmark: Annotated[
        str | None, Option(help="The board that they belong to. Default: the file's name.")
    ] = None
    dataset: Annotated[list[str] | None, Option(help="Only this dataset. Repeatable.")] = None
    model: Annotated[str | None, Option(help="The model to ask. Without one, the rules work alone.")] = None
    threshold: Annotated[
        int | None, Option(help="The least confidence, of 10, that keeps one. Default: 5.")
    ] = None
    max_tokens: Annotated[int | None, Option(help="The longest reply of the model. Default: 1024.")] = None
    decisions: Annotated[bool, Option("--decisions", help="List each question with its reason.")] = False
    output: Annotated[Path | None, Option(help="Write the kept questions to this new .jsonl file.")] = None


def convert(
    flags: _Converting,
    columns: options.Columns = None,
    *,
    where: options.Where,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Find the multiple-choice questions that work without their choices."""
    from leaderboard.actions.convert import convert_and_report

    with resumable(), staged_progress() as progress:
        outcome = convert_and_report(db=db, columns=column_map(columns), progress=progress, **flags, **where)
    frame = outcome.table
    if as_json:
        report(frame, as_json)
    else:
        if flags.decisions:
            shown = frame.assign(question=frame.question.map(preview))
            table(shown[["dataset", "question_id", "question", "kept", "stage", "reason"]])
        else:
            table(frame.drop(columns="benchmark"))
        total = len(frame) if flags.decisions else frame.total.sum()
        say(f"\nKept {frame.kept.sum():,} of {total:,}. `leaderboard gap --kept` counts only those.")
    for note in outcome.spelled_notes():
        (complain if as_json else say)(note)
