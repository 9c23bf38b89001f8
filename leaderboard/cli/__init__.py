"""The `leaderboard` command. Commands import their work lazily, so `--help` stays instant."""

import atexit
import gc
import io
import sys
import traceback
from importlib import import_module
from typing import Annotated

import typer

from leaderboard import __version__
from leaderboard.cli.flag_groups import expanded
from leaderboard.cli.output import complain, notes_of
from leaderboard.errors import LeaderboardError

# name: "module:function", in the order that `--help` lists them
COMMANDS: dict[str, str] = {
    "serve": "serve:serve",
    "import": "importing:import_files",
    "fetch": "fetch:fetch",
    "run": "run:run",
    "grade": "grade:grade",
    "convert": "convert:convert",
    "rank": "reports:rank",
    "gap": "reports:gap",
    "compare": "compare:compare",
    "robustness": "robustness:robustness",
    "explain": "explain:explain",
    "judges": "judges:judges",
    "claims": "claims:claims",
    "export": "export:export",
    "publish": "publish:publish",
    "audit": "audit:audit",
    "correct": "correct:correct",
    "define": "define:define",
    "sql": "reports:sql",
    "remove": "editing:remove",
    "rename": "editing:rename",
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"Marksheet {__version__}")
        raise typer.Exit


def _common_flags(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """The flags that come before a command's name."""


def build() -> typer.Typer:
    app = typer.Typer(
        help="Marksheet: an LLM leaderboard that shows its work.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_common_flags)
    for name, target in COMMANDS.items():
        module, function = target.split(":")
        app.command(name)(expanded(getattr(import_module(f"leaderboard.cli.{module}"), function)))
    return app


def _set_encoding(stream: object) -> None:
    """Write UTF-8 to a file or a pipe. A terminal keeps its encoding, and gets escapes for what that lacks."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def main() -> None:
    # Otherwise a short command spends much of its time looking for garbage among the imported modules.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    _set_encoding(sys.stdout)
    _set_encoding(sys.stderr)
    try:
        arguments = None if sys.argv[1:] else ["--help"]
        status = build()(arguments, prog_name="leaderboard", standalone_mode=False)
    except typer.Abort:
        pass
    except SystemExit as stop:  # Typer exits with 1 when a pipe closes
        sys.exit(2 if stop.code == 1 else stop.code)
    except typer.TyperException as error:  # Typer itself would print four lines
        command = f"leaderboard {sys.argv[1]}" if sys.argv[1] in COMMANDS else "leaderboard"
        complain(f"{command}: {error.format_message().rstrip('.')}; see `{command} --help`")
    except LeaderboardError as error:
        complain(str(error), *notes_of(error))
    except Exception:  # Python would exit with 1, which is kept for a gate or an audit that fails
        traceback.print_exc()
    else:
        sys.exit(status or 0)
    sys.exit(2)
