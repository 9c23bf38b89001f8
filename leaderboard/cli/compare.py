"""`leaderboard compare`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from leaderboard.cli import options, output

if TYPE_CHECKING:
    from leaderboard.actions.compare import Comparison

_RUN = "a model, with :format, :method or :label where it has several runs."


def compare(
    a: Annotated[str, Argument(help=f"The new run: {_RUN}")],
    b: Annotated[str, Argument(help=f"The old run: {_RUN}")],
    filters: options.Filters,
    fail_on: Annotated[
        Literal["regression"] | None,
        Option(
            "--fail-on", help="Exit with status 1 if A is significantly worse than B, or has lost coverage."
        ),
    ] = None,
    margin: Annotated[
        float | None,
        Option(metavar="POINTS", help="A drop to tolerate: out of 100, or on the scores' own scale."),
    ] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print a summary for a pull request.")] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Compare two runs on the questions that both have scored."""
    from leaderboard.actions import Database
    from leaderboard.actions.compare import compared
    from leaderboard.actions.scope import open_scope
    from leaderboard.present.comparing.compare import as_frame

    found = compared(
        open_scope(db, filters, joined=True), a, b, gated=bool(fail_on or markdown), margin=margin
    )
    if as_json:
        output.report(as_frame(Database(db), found, markdown), as_json)
    elif markdown:
        output.say(as_frame(Database(db), found, markdown).markdown[0])
    else:
        _print(found)
    if fail_on and found.gate and found.gate.failures:
        raise Exit(1)


def _print(found: Comparison) -> None:
    from leaderboard.present import caveats, usage
    from leaderboard.present.comparing.gate import details, reasons, verdict
    from leaderboard.present.phrases import comparison
    from leaderboard.present.units import Units

    result, units = found.result, Units.of(found.result)
    if gate := found.gate:
        lines = [
            verdict(found, gate),
            *(f"- {reason}" for reason in reasons(found, gate)),
            *details(found, gate),
        ]
    else:
        lines = [
            comparison(result, *found.names, usage.price_of_lead(found.used, result.difference)),
            caveats.left_out(result, *found.names, found.scope.view.unscored),
            caveats.too_few(result, found.reach) if found.reach else "",
        ]
    output.say("\n".join([*filter(None, lines), *usage.per_response(found.used), ""]))
    shown = ["accuracy_a", "accuracy_b", "difference", "low", "high"]
    if units.written:
        shown = ["mean_a", "mean_b", "mean_difference", "mean_se", "mean_low", "mean_high"]
    output.table(found.row[[*shown, "wins", "losses", "pairs"]], units.scale.digits)
