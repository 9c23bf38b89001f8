"""`leaderboard robustness`."""

from typing import Annotated

from typer import Option

from leaderboard.cli import options, output

_BY = "One aspect in place of the four: one of them, method, trial, answer_position, or any tag."


def robustness(
    filters: options.Filters,
    by: Annotated[str | None, Option("--by", metavar="ASPECT", help=_BY)] = None,
    tasks: Annotated[bool, Option("--tasks", help="List each task's gap beside the gap by chance.")] = False,
    selection_bias: Annotated[
        bool, Option("--selection-bias", help="List how often each option label is picked and is right.")
    ] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Score accuracy by how little it moves under changes that should not matter."""
    from leaderboard.actions import Database
    from leaderboard.actions.robustness import report
    from leaderboard.actions.robustness.study import Study
    from leaderboard.actions.scope import open_scope
    from leaderboard.cli import terminal
    from leaderboard.present.robustness import listings

    study = Study(Database(db), open_scope(db, filters))
    rows = report(study, by, tasks=tasks, selection_bias=selection_bias)
    if as_json:
        return output.report(rows, as_json)
    urls = terminal.urls_for("robustness", study.scope.view)
    if selection_bias:
        return terminal.show(listings.labels(urls, study, rows))
    aspect = None if by is None else study.named(by)
    found = listings.tasks(urls, rows) if tasks else listings.scores(urls, study, aspect)
    return terminal.show(found, listings.other_aspects(study, aspect))
