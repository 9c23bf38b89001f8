"""`leaderboard define`."""

from typing import Annotated

from typer import Option

import leaderboard
from leaderboard.cli import options, output
from leaderboard.view import Average, Unscored


def define(
    benchmark: Annotated[str | None, Option(help="The board. It must be named if there are several.")] = None,
    dataset: Annotated[list[str] | None, Option(help="Only this dataset. Repeatable.")] = None,
    average: Annotated[
        Average | None,
        Option(help="Weigh each dataset the same, or each question. With --dataset, of a group."),
    ] = None,
    unscored: Annotated[
        Unscored | None, Option(help="What failed calls and unjudged responses count as.")
    ] = None,
    metric: Annotated[
        str | None, Option(help="The one of the logs' metrics that all runs are scored by.")
    ] = None,
    scale: Annotated[
        str | None,
        Option(metavar="WORST:BEST", help="The metric's scale, such as 1:10. Where lower is better, 1:0."),
    ] = None,
    cluster: Annotated[
        str | None,
        Option(
            metavar="TAG",
            help='Questions that share this tag\'s value are sampled as one. "" makes all independent.',
        ),
    ] = None,
    reason: options.Reason = "",
    author: options.Author = None,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Show or change how a benchmark is scored."""
    rows = leaderboard.define(
        db=db,
        benchmark=benchmark,
        dataset=dataset,
        average=average,
        unscored=unscored,
        metric=metric,
        scale=scale,
        cluster=cluster,
        reason=reason,
        author=author,
    )
    if as_json:
        return output.report(rows, as_json)
    from leaderboard.cli import terminal
    from leaderboard.present.definitions import described

    return terminal.show(described(rows))
