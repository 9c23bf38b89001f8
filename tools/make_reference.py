"""Write the command and Python reference from the code: `python tools/make_reference.py`."""

import inspect
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import typer

import leaderboard
from leaderboard import cli

FILE = Path(__file__).parents[1] / "docs" / "reference.md"
MARK = "<!-- tools/make_reference.py writes all that follows. -->\n"
FUNCTION_NAMES = {"import": "import_results"}  # where it is not the command's name


@cache
def commands() -> dict[str, Any]:
    group: Any = typer.main.get_command(cli.build())
    return dict(group.commands)


def functions() -> dict[str, Any]:
    found = {name: getattr(leaderboard, name) for name in leaderboard.__all__}
    return {name: value for name, value in found.items() if inspect.isfunction(value)}


def flags(command: Any) -> list[Any]:
    return [each for each in command.params if each.param_type_name == "option" and not each.hidden]


def section(name: str) -> str:
    """One command's part of the reference, with its Python function."""
    command, shared = commands()[name], _shared_entries().values()
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    lines = [f"### {name}", "", inspect.cleandoc(command.help), ""]
    lines += [f"- `{argument.name.upper()}`: {argument.help}" for argument in arguments]
    lines += [_entry(flag) for flag in flags(command) if _entry(flag) not in shared]
    if taken := [flag.opts[0] for flag in flags(command) if _entry(flag) in shared]:
        lines.append(f"- Shared: `{' '.join(taken)}`")
    if function := functions().get(FUNCTION_NAMES.get(name, name)):
        lines.append(f"- Python: `{_signature(function)}`")
    return "\n".join(lines)


def text() -> str:
    return FILE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n\n".join(_parts()) + "\n"


def _parts() -> Iterator[str]:
    yield "\n## Shared flags"
    yield "Each command below lists the ones that it takes."
    yield "\n".join(_shared_entries().values())
    yield "## Commands"
    yield from map(section, commands())


@cache
def _shared_entries() -> dict[str, str]:
    """The entry of each flag that several commands describe alike. The commonest wording wins."""
    uses = Counter((flag.opts[0], _entry(flag)) for command in commands().values() for flag in flags(command))
    shared: dict[str, str] = {}
    for (name, entry), count in uses.most_common():
        if count > 1:
            shared.setdefault(name, entry)
    return shared


def _entry(flag: Any) -> str:
    usage = flag.get_help_record(typer.Context(commands()["rank"]))[0]
    unstated = flag.default is None or flag.default is False or flag.default == ""
    return f"- `{usage}`: {flag.help or ''}" + ("" if unstated else f" Default: `{flag.default}`.")


def _signature(function: Any) -> str:
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty, default=each.empty) for each in signature.parameters.values()]
    return f"{function.__name__}{inspect.Signature(bare)}"


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8")
