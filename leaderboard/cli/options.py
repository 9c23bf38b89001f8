"""Flags that several commands share. Each has the name and the default of a Python keyword."""

from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from leaderboard import view
from leaderboard.cli.flag_groups import Flags
from leaderboard.errors import flag
from leaderboard.models import backend

Db = Annotated[
    Path | None, Option("--db", help="The database. Default: LEADERBOARD_DB, else your data folder.")
]
Author = Annotated[str | None, Option(help="Who makes the change. Default: your login name.")]
Reason = Annotated[str, Option(help="Why, for the log of changes.", show_default=False)]
Json = Annotated[bool, Option("--json", help="Print only a JSON list of flat objects.")]
Local = Annotated[bool, Option("--local", help="Run a Hugging Face model or a folder of weights here.")]
Columns = Annotated[
    list[str] | None,
    Option("--map", metavar="OURS=THEIRS", help="Read a column under another name. Repeatable."),
]


def filter_flags(accepted: type) -> list[Parameter]:
    """A flag for each filter among a function's `accepted` keywords."""
    return [_flag(each) for name, each in view.FILTERS.items() if name in accepted.__annotations__]


def _flag(declared: view.Filter) -> Parameter:
    default = view.default_of(declared)
    accepted: Any = Literal[tuple(declared.choices)] | None if declared.choices else str | None
    if declared.kind == "several":
        accepted, default = list[str] | None, None
    elif declared.kind == "switch":
        accepted = bool if declared.on is True else Literal[declared.off, declared.on] | None
    text = declared.help + " Repeatable." * (declared.kind == "several")
    annotation = Annotated[accepted, Option(flag(declared.name), help=text)]
    return Parameter(declared.name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


class Selection(Flags):
    """Which runs and datasets a command works on."""

    declared = filter_flags(view.Selection)


class Filters(Flags):
    """Which responses a report counts, and how it scores them."""

    declared = filter_flags(view.Filters)


class Server(Flags):
    """How to reach a model's server."""

    base_url: Annotated[
        str | None, Option(help="An OpenAI-compatible server. Default: OPENAI_BASE_URL, else OpenAI.")
    ] = None
    api_key_env: Annotated[
        str | None, Option(metavar="NAME", help="The variable that holds that server's key.")
    ] = None
    concurrency: Annotated[int, Option(help="Calls to the server at once.")] = backend.CONCURRENCY
    timeout: Annotated[float, Option(help="Seconds to wait for one reply.")] = backend.TIMEOUT
    retries: Annotated[int, Option(help="Further tries after a time-out or server fault.")] = backend.RETRIES


class Where(Server):
    """Where a model is, on a server or in this process, and where its replies are kept."""

    local: Local = False
    revision: Annotated[str | None, Option(help="With --local: the model's commit, branch or tag.")] = None
    dtype: Annotated[
        str | None, Option(help="With --local: float32, bfloat16 or float16. Default: the quickest here.")
    ] = None
    batch_size: Annotated[int, Option(help="With --local: prompts at once.")] = backend.BATCH_SIZE
    journal: Annotated[
        Path | None, Option(help="Keep the model's replies in this file, and reuse those that it has.")
    ] = None


class Extras(Flags):
    """What else a server is sent with every call."""

    reasoning_effort: Annotated[
        str | None,
        Option(metavar="LEVEL", help="For a reasoning model: a level that its server takes, such as low."),
    ] = None
    extra_body: Annotated[
        str | None, Option(metavar="JSON", help='More fields for every call, such as {"top_p": 0.9}.')
    ] = None
