"""`leaderboard rank`, `gap` and `sql`."""

from typing import Annotated, Literal

from typer import Argument, Option

import leaderboard
from leaderboard.cli import options, output
from leaderboard.cli.flag_groups import Flags
from leaderboard.view import GapFilters, RankFilters


class _RankFilters(Flags):
    declared = options.filter_flags(RankFilters)


class _GapFilters(Flags):
    declared = options.filter_flags(GapFilters)


def rank(
    filters: _RankFilters,
    by: Annotated[
        str | None,
        Option(
            metavar="TAG", help="A row for each value of this tag, or of question_length or reply_length."
        ),
    ] = None,
    over: Annotated[
        Literal["step", "date"] | None,
        Option(help="A row for each run and dataset, in this order, with significant falls marked."),
    ] = None,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Rank the runs, with 95% intervals and rank ranges."""
    if as_json:
        return output.report(leaderboard.rank(db=db, by=by, over=over, **filters), as_json)
    from leaderboard.actions import Database
    from leaderboard.actions.correct.effect import effect_on
    from leaderboard.actions.rank import check_breakdown, ranked
    from leaderboard.actions.scope import open_scope
    from leaderboard.actions.trend import with_series
    from leaderboard.actions.trials import board_rates
    from leaderboard.analysis.common_datasets import boards
    from leaderboard.analysis.scope import Scope
    from leaderboard.cli import terminal
    from leaderboard.present import board, corrections, trend, trials
    from leaderboard.present.layout import Blocks
    from leaderboard.present.urls import HOME

    def blocks(scope: Scope) -> Blocks:
        urls = terminal.urls_for(HOME, scope.view)
        yield board.title(scope)
        if over:
            yield from trend.over(urls, Database(db), scope, over, list(scope.runs.model))
        elif by is None:
            yield from board.ranking(urls, scope, list(scope.runs.model))
            yield from trials.every_trial(scope, board_rates(Database(db), scope))
        else:
            yield board.by_slice(urls, ranked(Database(db), scope, by), by)
        yield corrections.board_note(urls, effect_on(Database(db), scope))

    check_breakdown(by, over)
    every = boards(open_scope(db, filters, RankFilters, joined=True))
    if not (found := [each for each in every if len(each.rows())]):
        return output.say("No run matches all of these filters.")
    return terminal.show(*map(blocks, with_series(found, over) if over else found))


def gap(filters: _GapFilters, as_json: options.Json = False, db: options.Db = None) -> None:
    """Multiple choice against open, on the same questions."""
    if as_json:
        return output.report(leaderboard.gap(db=db, **filters), as_json)
    from leaderboard.actions import Database
    from leaderboard.actions.gap import format_gaps
    from leaderboard.actions.scope import open_scope
    from leaderboard.cli import terminal
    from leaderboard.present import board
    from leaderboard.present.gap import measured

    scope = open_scope(db, filters, GapFilters)
    gaps = format_gaps(Database(db), scope)
    return terminal.show([board.title(scope)], measured(terminal.urls_for("gap", scope.view), scope, gaps))


def sql(
    query: Annotated[str, Argument(help="One SELECT over the views `results`, `verdicts` and `parts`.")],
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Run a read-only SQL query."""
    result = leaderboard.sql(query, db=db)
    if as_json:
        output.report(result, as_json)
    else:
        output.table(result, digits=None)
