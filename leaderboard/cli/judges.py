"""`leaderboard judges`."""

from typing import Annotated, Literal

from typer import Option

from leaderboard.cli import options, output
from leaderboard.view import view_of


class _Flags(options.Filters):
    grader: Annotated[str | None, Option(help="The grader to check. Default: each one.")] = None
    reference: Annotated[
        str | None, Option(help="The grader to hold it against. Default: each other one.")
    ] = None
    show: Annotated[
        Literal["agreement", "disagreements", "ranking", "gap", "corrected"], Option(help="Which report.")
    ] = "agreement"
    by: Annotated[
        list[str] | None, Option(metavar="model|dataset", help="Break down the agreement. Repeatable.")
    ] = None
    sample: Annotated[str | None, Option(help="The review sample that corrects. Default: the newest.")] = None
    size: Annotated[
        int | None, Option(help="Correct with this many random verdicts of the reference a run.")
    ] = None
    seed: Annotated[int, Option(help="Seeds the draw of --size.")] = 0


def judges(
    flags: _Flags,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Hold graders against each other: agreement, kappa, and what the choice of grader changes."""
    from leaderboard.actions import Database
    from leaderboard.actions.judges import JudgesOptions, judge_graders
    from leaderboard.actions.scope import scope_of
    from leaderboard.cli import terminal
    from leaderboard.present.judges import listings

    filters = dict(flags)
    request = JudgesOptions(**{name: filters.pop(name) for name in JudgesOptions.__annotations__})
    database, view = Database(db), view_of(filters)
    found = judge_graders(database, view, request)
    if as_json:
        return output.report(found.report(flags.show), as_json)
    urls = terminal.urls_for("judges", view)
    return terminal.show(listings.report(urls, database, scope_of(database, view), request, found))
