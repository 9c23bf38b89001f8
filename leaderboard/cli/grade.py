"""`leaderboard grade`."""

from typing import Annotated

from typer import Option

from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags

_GRADER = (
    "rules (the default); exact; python:FILE, for your own function; a stored grader to make primary; "
    "or judge:NAME, to name a judge."
)
_ONLY_UNSURE = "Ask the judge only where the rules are unsure, and take their verdict elsewhere."
_SCALE = "Have the judge, or your function, give a rating on this scale, such as 1:10."
_PROMPT = "The judge's prompt: full, brief (for small models), or a file with {response} and {gold}, or {transcript}."


class _Grading(Flags):
    grader: Annotated[str | None, Option(help=_GRADER)] = None
    judge: Annotated[list[str] | None, Option(metavar="MODEL", help="Have this model judge. Repeatable.")] = (
        None
    )
    prompt: Annotated[str, Option(help=_PROMPT)] = "full"
    scale: Annotated[str | None, Option(metavar="LOW:HIGH", help=_SCALE)] = None
    max_tokens: Annotated[int | None, Option(help="The longest reply of the judge.")] = None
    only_unsure: Annotated[bool, Option("--only-unsure", help=_ONLY_UNSURE)] = False
    primary: Annotated[bool, Option("--primary", help="Make this grader's verdicts count on the board.")] = (
        False
    )


def grade(
    flags: _Grading,
    filters: options.Selection,
    extras: options.Extras,
    where: options.Where,
    dry_run: Annotated[bool, Option("--dry-run", help="Call no model and store nothing.")] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Grade stored responses, by rules or by LLM judges."""
    from leaderboard.actions.grade import grade_and_report

    with output.resumable(), output.staged_progress() as progress:
        outcome = grade_and_report(
            db=db, dry_run=dry_run, progress=progress, **flags, **filters, **extras, **where
        )
    graded, tell = outcome.table, output.complain if as_json else output.say
    if outcome.prompt and not as_json:
        output.say(f"The first prompt:\n\n{outcome.prompt}\n")
    else:
        shown = [name for name in map(str, graded) if name != "benchmark" and (graded[name] != "").any()]
        shown = [name for name in shown if name not in ("unsure", "partial") or graded[name].any()]
        output.report(graded, as_json, shown)
    for note in outcome.spelled_notes():
        tell(note)
    if dry_run:
        tell("Nothing was stored.")
    elif not flags.primary and not as_json and not graded.primary.all():
        tell("The board still uses each run's primary grader. Add --primary to change that.")
