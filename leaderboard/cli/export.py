"""`leaderboard export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leaderboard.cli import options, output
from leaderboard.text import count


class _Selection(options.Selection):
    benchmark: Annotated[str | None, Option(help="Only this benchmark. Default: all of them.")] = None


def export(
    path: Annotated[
        Path, Argument(help="A .parquet, .csv, .tsv, .jsonl or .json file. Add .gz to compress text.")
    ],
    filters: _Selection,
    partitioned: Annotated[
        bool,
        Option(
            "--partitioned",
            help="Write a folder of Parquet files by benchmark and model, for Spark or Trino.",
        ),
    ] = False,
    db: options.Db = None,
) -> None:
    """Write responses with all their verdicts. The output imports back whole."""
    from leaderboard.actions import export as exporting

    with output.progress("Writing responses") as progress:
        runs = exporting.export(path, db=db, partitioned=partitioned, progress=progress, **filters)
    output.say(
        f"Wrote {count(int(runs.responses.sum()), 'response')} of {count(len(runs), 'run')} to {path}."
    )
