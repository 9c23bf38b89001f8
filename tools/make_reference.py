"""Write the command and Python reference from the code: `python tools/make_reference.py`."""

import inspect
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import typer

import leaderboard
from leaderboard import cli

FILE = Path(__file__).parents[1] / "docs" / "reference.md"
MARK = "<!-- tools/make_reference.py writes all that follows. -->\n"


@cache
def commands() -> dict[str, Any]:
    group: Any = typer.main.get_command(cli.build())
    return dict(group.commands)


def functions() -> dict[str, Any]:
    found = {name: getattr(leaderboard, name) for name in leaderboard.__all__}
    return {name: value for name, value in found.items() if inspect.isfunction(value)}


def text() -> str:
    return FILE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(_lines()) + "\n"


def _lines() -> Iterator[str]:
    yield "\n## Commands"
    for name, command in commands().items():
        shown = [parameter for parameter in command.params if not getattr(parameter, "hidden", False)]
        yield f"\n### `leaderboard {name}`\n\n{inspect.cleandoc(command.help)}\n\n| | |\n|---|---|"
        shared = [p.opts[0] for p in shown if _is_shared(p)]
        for parameter in shown:
            if not _is_shared(parameter):
                yield f"| `{_usage(parameter)}` | {_help(parameter)} |"
        if shared:
            yield f"| [shared flags](#shared-flags) | {' '.join(f'`{flag}`' for flag in shared)} |"
    yield "\n## Python functions"
    for name, function in functions().items():
        signature = inspect.signature(function)
        bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
        plain = signature.replace(parameters=bare, return_annotation=signature.empty)
        yield f"\n### `leaderboard.{name}`\n\n`{name}{plain}`\n\n{inspect.getdoc(function)}"


def _is_shared(parameter: Any) -> bool:
    return any(
        flag.opts == parameter.opts and flag.help == parameter.help
        for flag in commands()["rank"].params
        if flag.name != "shared"
    )


def _usage(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.name.upper())
    record = parameter.get_help_record(typer.Context(commands()["rank"]))
    return str(record[0]).replace("|", "\\|")


def _help(parameter: Any) -> str:
    default = parameter.default
    stated = "" if default is None or default is False or default == "" else f" Default: `{default}`."
    return f"{parameter.help or ''}{stated}".replace("|", "\\|").replace("\n", " ").strip()


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8")
