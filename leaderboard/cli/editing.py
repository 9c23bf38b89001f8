"""`leaderboard remove` and `rename`."""

import sys
from typing import Annotated

from typer import Argument, Option, confirm

from leaderboard.cli import options, output
from leaderboard.errors import LeaderboardError
from leaderboard.text import count


def remove(
    benchmark: options.Benchmark = None,
    model: options.Models = None,
    format: options.Format = None,
    method: options.Methods = None,
    label: options.Label = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    db: options.Db = None,
) -> None:
    """Remove runs, with their responses and verdicts."""
    from leaderboard.actions import reports

    chosen = options.given(locals())
    del chosen["yes"]
    runs = reports.remove(**chosen, dry_run=True)
    output.table(runs)
    what = f"{count(len(runs), 'run')} with {count(int(runs.responses.sum()), 'response')}"
    if not yes:
        if not sys.stdin.isatty():
            raise LeaderboardError(f"nothing was removed: add --yes to remove {what}")
        confirm(f"Remove {what}?", abort=True)
    reports.remove(**chosen)
    output.say(f"Removed {what}.")


def rename(
    old: Annotated[str, Argument(help="The model's name now.")],
    new: Annotated[str, Argument(help="Its new name.")],
    db: options.Db = None,
) -> None:
    """Rename a model. Later imports under the old name follow."""
    from leaderboard.actions import reports

    reports.rename(old, new, db=db)
    output.say(f"{old} is now {new}.")
