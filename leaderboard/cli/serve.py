"""`leaderboard serve`."""

import os
import socket
import sys
from typing import Annotated

from typer import Option

from leaderboard.cli import options
from leaderboard.paths import APP_DIR, database_path, is_loopback


def serve(
    port: Annotated[int | None, Option(help="Default: 8501, or the next free port.")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    allow_writes: Annotated[
        bool,
        Option("--allow-writes", help="Allow uploads, reviews and removal off loopback. There is no login."),
    ] = False,
    db: options.Db = None,
) -> None:
    """Open the dashboard."""
    from streamlit.web import cli

    os.environ["LEADERBOARD_DB"] = str(database_path(db))
    if allow_writes:
        os.environ["LEADERBOARD_ALLOW_WRITES"] = "1"
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    if not is_loopback(host) and "STREAMLIT_SERVER_ALLOWED_HOSTS" not in os.environ:
        # Other machines know this one by names that cannot be listed here.
        flags.append("--server.allowedHosts=*")
    if host in ("0.0.0.0", "::") and "STREAMLIT_BROWSER_SERVER_ADDRESS" not in os.environ:
        # Without a name to print, Streamlit asks a public service for this machine's address.
        flags.append(f"--browser.serverAddress={socket.gethostname()}")
    if not sys.stdout.isatty():
        flags.append("--server.headless=true")
    cli.main(["run", str(APP_DIR / "app.py"), *flags], prog_name="leaderboard serve")
