"""Flags that several commands share. Each has the name and the default of a Python keyword."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from leaderboard.cli.flag_groups import Flags
from leaderboard.models import backend

Db = Annotated[
    Path | None, Option("--db", help="The database. Default: LEADERBOARD_DB, else your data folder.")
]
Json = Annotated[bool, Option("--json", help="Print only a JSON list of flat objects.")]
Datasets = Annotated[list[str] | None, Option(help="Only this dataset. Repeatable.")]
Average = Annotated[Literal["macro", "micro"], Option(help="The mean of the datasets, or of all questions.")]
Unscored = Annotated[
    Literal["skip", "wrong"], Option(help="Leave unscored responses out, or count them as wrong.")
]
Local = Annotated[bool, Option("--local", help="Run a Hugging Face model or a folder of weights here.")]
Columns = Annotated[
    list[str] | None,
    Option("--map", metavar="OURS=THEIRS", help="Read a column under another name. Repeatable."),
]


class Selection(Flags):
    """Which responses a command works on."""

    benchmark: Annotated[str | None, Option(help="Needed when there are several.")] = None
    dataset: Datasets = None
    model: Annotated[list[str] | None, Option(help="Only this model. Repeatable.")] = None
    format: Annotated[Literal["mcq", "open"] | None, Option(help="Only this format.")] = None
    method: Annotated[list[str] | None, Option(help="Only this prompting method. Repeatable.")] = None
    label: Annotated[str | None, Option(help="Only runs with this label.")] = None


class Filters(Selection):
    """Which responses a report counts, and how it scores them."""

    tag: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Only the questions with this tag. Repeatable.")
    ] = None
    grader: Annotated[str | None, Option(help="Use this grader's verdicts alone.")] = None
    average: Average = "macro"
    unscored: Unscored = "skip"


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
