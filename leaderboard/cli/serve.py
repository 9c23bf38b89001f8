"""`leaderboard serve`."""

import os
import shlex
import socket
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from leaderboard.cli import options, output
from leaderboard.cli.importing import asking, print_report
from leaderboard.errors import LeaderboardError, option, spelled
from leaderboard.paths import APP_DIR, database_path, is_loopback, is_read_only


def serve(
    paths: Annotated[
        list[Path] | None,
        Argument(help="Results to import first. It opens on their board.", show_default=False),
    ] = None,
    port: Annotated[int | None, Option(help="Default: 8501, or the next free port.")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    allow_writes: Annotated[
        bool,
        Option("--allow-writes", help="Let every visitor upload, review and remove. There is no login."),
    ] = False,
    read_only: Annotated[
        bool,
        Option(
            "--read-only", help="Refuse every write, even from this machine, and answer to any host name."
        ),
    ] = False,
    db: options.Db = None,
) -> None:
    """Open the dashboard."""
    from streamlit.web import cli

    if read_only:
        os.environ["LEADERBOARD_READ_ONLY"] = "1"
    if allow_writes and is_read_only():
        other = option("read_only") if read_only else "LEADERBOARD_READ_ONLY"
        raise LeaderboardError(f"{option('allow_writes')} and {other} contradict each other: give only one")
    os.environ["LEADERBOARD_DB"] = str(database_path(db))
    if paths and (board := _import(paths, db)):
        os.environ["LEADERBOARD_OPENING_BOARD"] = board
    if is_read_only() and not database_path(db).exists():
        output.complain(
            f"{database_path(db)}: there is no such file, so visitors will see the starter results"
        )
    if allow_writes:
        os.environ["LEADERBOARD_ALLOW_WRITES"] = "1"
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    if is_loopback(host) and not is_read_only() and "STREAMLIT_SERVER_ALLOWED_HOSTS" not in os.environ:
        # Streamlit then refuses another name's connection, before any page has to.
        flags += [f"--server.allowedHosts={name}" for name in (host, "localhost", "127.0.0.1", "::1")]
    if is_read_only():
        # Streamlit takes an upload into memory even from a page that offers none.
        flags.append("--server.maxUploadSize=1")
    if host in ("0.0.0.0", "::") and "STREAMLIT_BROWSER_SERVER_ADDRESS" not in os.environ:
        # Without a name to print, Streamlit asks a public service for this machine's address.
        flags.append(f"--browser.serverAddress={socket.gethostname()}")
    if not sys.stdout.isatty():
        flags.append("--server.headless=true")
    cli.main(["run", str(APP_DIR / "app.py"), *flags], prog_name="leaderboard serve")


def _import(paths: list[Path], db: Path | None) -> str | None:
    """The board of the first run. A file that fails is reported, and stops the command only if all do."""
    from leaderboard.actions import Database
    from leaderboard.actions.import_results.report import import_and_report
    from leaderboard.formats.options import ReadOptions

    with output.staged_progress() as progress:
        report = import_and_report(
            Database(db), paths, ReadOptions(), yes=asking(progress), progress=progress
        )
    print_report(report)
    summary = report.summary
    if any(spelled(said) != said for said in (*summary.failed, *summary.warnings, *summary.notes)):
        command = shlex.join(["leaderboard", "import", *map(str, paths), *(["--db", str(db)] if db else [])])
        output.complain(f"the options above are those of import, not of serve; add them to: {command}")
    if not summary.read:
        raise Exit(2)
    return next((key.benchmark for key in summary.runs), None)
