"""`leaderboard remove` and `rename`."""

import sys
from typing import Annotated

from typer import Argument, Option, confirm

import leaderboard
from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags
from leaderboard.errors import LeaderboardError
from leaderboard.text import count
from leaderboard.view import RunFilters


class _Runs(Flags):
    declared = options.filter_flags(RunFilters)


def remove(
    filters: _Runs,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    db: options.Db = None,
) -> None:
    """Remove runs, with their responses and verdicts."""
    from leaderboard.actions import Database
    from leaderboard.actions.remove import changes_lost
    from leaderboard.present.corrections import lost_with_runs

    runs = leaderboard.remove(db=db, dry_run=True, **filters)
    output.table(runs)
    what = f"{count(len(runs), 'run')} with {count(int(runs.responses.sum()), 'response')}"
    lost = f"{what}, and {lost_with_runs(changes_lost(Database(db), runs))}"
    if not yes:
        if not sys.stdin.isatty():
            raise LeaderboardError(f"nothing was removed: add --yes to remove {lost}")
        confirm(f"Remove {lost}?", abort=True)
    leaderboard.remove(db=db, **filters)
    output.say(f"Removed {what}.")


def rename(
    old: Annotated[str, Argument(help="The model's name now.")],
    new: Annotated[str, Argument(help="Its new name.")],
    undo: Annotated[bool, Option("--undo", help="Take back this rename.")] = False,
    reason: options.Reason = "",
    author: options.Author = None,
    db: options.Db = None,
) -> None:
    """Rename a model. Later imports under the old name follow."""
    from leaderboard.actions import Database
    from leaderboard.actions.rename import renamed
    from leaderboard.actions.signing import signed
    from leaderboard.present.corrections import renaming

    done = renamed(Database(db), old, new, signed(author, reason, needs=()), undo=undo)
    output.say(
        renaming(done) + " The same command with --undo parts them again." * (done.entry.merged and not undo)
    )
