"""`leaderboard export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leaderboard.cli import options, output
from leaderboard.text import count


def export(
    path: Annotated[
        Path, Argument(help="A .parquet, .csv, .tsv, .jsonl or .json file. Add .gz to compress text.")
    ],
    benchmark: Annotated[str | None, Option(help="Only this benchmark. Default: all of them.")] = None,
    dataset: options.Datasets = None,
    model: options.Models = None,
    format: options.Format = None,
    method: options.Methods = None,
    label: options.Label = None,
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

    chosen = options.given(locals())
    with output.progress("Writing responses") as progress:
        runs = exporting.export(**chosen, progress=progress)
    output.say(
        f"Wrote {count(int(runs.responses.sum()), 'response')} of {count(len(runs), 'run')} to {path}."
    )
