"""`leaderboard claims`."""

from typing import Annotated

from typer import Argument, Option

from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags
from leaderboard.view import ClaimFilters, view_of


class _Filters(Flags):
    declared = options.filter_flags(ClaimFilters)
    benchmark: Annotated[str | None, Option(help="Only this benchmark, with all its figures listed.")] = None


def claims(
    a: Annotated[
        str | None, Argument(help="With B: show this model's lead, reported and reproduced.")
    ] = None,
    b: Annotated[str | None, Argument(help="The model to compare A with.")] = None,
    *,
    filters: _Filters,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Set reported figures beside their reproductions."""
    from leaderboard.actions import Database
    from leaderboard.actions.claims import causes, claims, leads, reproductions
    from leaderboard.actions.claims.finder import Finder
    from leaderboard.cli import terminal
    from leaderboard.present.claims import sections

    if as_json or (a is not None and b is None):  # which refuses one model alone
        return output.report(claims(a, b, db=db, **filters), as_json)
    finder = Finder(Database(db), view := view_of(filters, ClaimFilters))
    if a is not None and b is not None:
        return terminal.show(sections.leads(leads.leads(finder, a, b), f"{a} and {b}"))
    rows = causes.with_causes(finder.db, reproductions.claims(finder))
    doubtful = leads.doubtful_leads(finder)
    listed = bool(view.benchmark or view.models)
    return terminal.show(sections.every_benchmark(terminal.urls_for("claims", view), rows, doubtful, listed))
