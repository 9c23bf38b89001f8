"""`leaderboard compare`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from leaderboard.cli import options, output

if TYPE_CHECKING:
    from leaderboard.actions import Database
    from leaderboard.actions.compare import Comparison

_RUN = "a model, with :format, :method or :label where it has several runs."


def compare(
    a: Annotated[str, Argument(help=f"The new run: {_RUN}")],
    b: Annotated[str, Argument(help=f"The old run: {_RUN}")],
    filters: options.Filters,
    fail_on: Annotated[
        Literal["regression", "unproven"] | None,
        Option(
            "--fail-on",
            help="Exit with status 1 if A is significantly worse than B, or has lost coverage. "
            "With unproven, also unless a drop beyond the margin is ruled out.",
        ),
    ] = None,
    margin: Annotated[
        float | None,
        Option(metavar="POINTS", help="A drop to tolerate: out of 100, or on the scores' own scale."),
    ] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print a summary for a pull request.")] = False,
    no_text: Annotated[
        bool, Option("--no-text", help="Show no question, id, gold answer, prompt or reply.")
    ] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Compare two runs on the questions that both have scored."""
    from leaderboard.actions import Database
    from leaderboard.actions.compare import compared
    from leaderboard.actions.scope import open_scope
    from leaderboard.present.comparing.compare import as_frame

    scope = open_scope(db, filters, joined=True)
    found = compared(
        Database(db), scope, a, b, fail_on=fail_on, gated=markdown, margin=margin, with_text=not no_text
    )
    if as_json:
        output.report(as_frame(Database(db), found, markdown), as_json)
    elif markdown:
        output.say(as_frame(Database(db), found, markdown).markdown[0])
    else:
        _print(Database(db), found)
    if fail_on and found.gate and not found.gate.passed:
        raise Exit(1)


def _print(db: Database, found: Comparison) -> None:
    from leaderboard.cli import terminal
    from leaderboard.present.compare import answer, figures
    from leaderboard.present.comparing.gate import decision

    urls = terminal.urls_for("compare", found.scope.view)
    if found.gate:
        terminal.show(decision(db, found, found.gate), figures(urls, found.scope, found.pair, found.result))
    else:
        terminal.show(answer(urls, found.scope, found.pair, found.differences, with_text=found.with_text))
