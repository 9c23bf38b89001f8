"""`leaderboard publish`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leaderboard.cli import options, output
from leaderboard.errors import listed, spelled
from leaderboard.text import count
from leaderboard.view import view_of


class _Filters(options.Filters):
    benchmark: Annotated[
        str | None, Option(help="Only this benchmark. With several, give this or --all.")
    ] = None


def publish(
    folder: Annotated[Path, Argument(help="A new or empty folder, or one that holds an earlier site.")],
    filters: _Filters,
    all: Annotated[bool, Option("--all", help="Every benchmark.")] = False,
    no_text: Annotated[
        bool, Option("--no-text", help="Only scores: no question, gold answer, prompt, reply or reason.")
    ] = False,
    db: options.Db = None,
) -> None:
    """Write the boards and their evidence as a static site, which needs no server."""
    from leaderboard.actions import Database
    from leaderboard.site.publish import write_site

    def warn(note: str) -> None:
        output.complain(spelled(note))

    with output.staged_progress() as progress:
        benchmarks, sizes = write_site(
            Database(db), view_of(filters), folder, all, not no_text, warn, progress
        )
    names, runs = listed(list(benchmarks.benchmark)), count(int(benchmarks.runs.sum()), "run")
    what = "scores only" if no_text else f"with {count(int(benchmarks.responses.sum()), 'response')} in full"
    output.say(f"Published {runs} of {names}, {what}.")
    output.say(
        f"{count(len(sizes), 'file')}, {sum(sizes.values()) / 1e6:,.0f} MB. Open {folder / 'index.html'}"
    )
