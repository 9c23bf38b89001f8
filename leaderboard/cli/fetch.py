"""`leaderboard fetch`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leaderboard.cli import options, output
from leaderboard.cli.importing import Yes, asking, show_report

_DETAILS = {"size": "Size", "licence": "Licence", "citation": "Cite", "caveats": "Caveats", "url": "From"}


def fetch(
    name: Annotated[str | None, Argument(help="What to import. Without it, the catalogue is listed.")] = None,
    source: Annotated[
        Path | None, Option("--from", help="A local copy, as an archive or a folder, instead of a download.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Overwrite stored runs that differ.")] = False,
    yes: Yes = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """List published per-question results, or download and import one set."""
    from leaderboard.actions import Database
    from leaderboard.actions import fetch as api
    from leaderboard.formats.fetching.catalogue import find_entry

    if as_json:
        output.report(api.fetch(name, db=db, source=source, replace=replace, yes=yes), as_json)
    elif name is None:
        for entry in api.fetch(db=db, source=source).to_dict("records"):
            state = " (imported)" if entry["imported"] else " (downloaded)" if entry["cached"] else ""
            output.say(f"{entry['name']}{state}\n  {entry['about']}")
            for column, title in _DETAILS.items():
                if entry[column]:
                    output.say(_wrapped(f"  {title + ':':<9}{entry[column]}"))
            output.say()
        output.say("Import one with: leaderboard fetch NAME")
    else:
        with output.staged_progress() as progress:
            report = api.fetch_and_report(
                Database(db),
                name,
                source=source,
                replace=replace,
                yes=yes or asking(progress),
                progress=progress,
            )
        show_report(report)
        found = find_entry(name)
        output.say(f"\n{found.citation} ({found.licence}). {found.caveats}")


def _wrapped(line: str) -> str:
    return textwrap.fill(
        line, 100, subsequent_indent=" " * 11, break_long_words=False, break_on_hyphens=False
    )
