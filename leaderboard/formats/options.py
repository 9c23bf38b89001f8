"""The options of an import. Each one's keyword, flag, help and control on the upload form come from here."""

import codecs
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, cast, get_args, get_origin, get_type_hints

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.files.names import real_name, stem
from leaderboard.paths import Location
from leaderboard.records import Format
from leaderboard.scales import Scale


@dataclass(frozen=True)
class Help:
    text: str
    shape: str | None = None  # how a value is written, such as LOW:HIGH


class ImportOptions(TypedDict, total=False):
    """What the user says about the files."""

    benchmark: Annotated[str | None, Help("The board to put the results on.")]
    model: Annotated[str | None, Help("The model, where the file does not name it.")]
    dataset: Annotated[str | None, Help("The dataset, where the file does not name it.")]
    format: Annotated[Format | None, Help("The format, where the file leaves it open.")]
    method: Annotated[str | None, Help("The prompting method, such as zero-shot.")]
    label: Annotated[str | None, Help("Tells this run from one that is otherwise the same.")]
    columns: Annotated[
        Mapping[str, str],
        Help("Read columns under other names, such as gold=solution or gold=answer.text.", "OURS=THEIRS"),
    ]
    encoding: Annotated[
        str | None, Help("For a file whose encoding was not recognised, such as cp1252.", "NAME")
    ]
    metric: Annotated[str | None, Help("Which of a log's metrics is primary.")]
    threshold: Annotated[float | None, Help("A partial score of at least this is correct.")]
    scale: Annotated[
        str | None, Help("The scores' own scale, such as 1:10. Where lower is better, 100:0.", "LOW:HIGH")
    ]
    questions: Annotated[Location | None, Help("A table of questions, gold answers and tags, to join by id.")]
    repeats: Annotated[
        Literal["trials"] | None, Help("A question that comes again in a run is another trial.")
    ]
    wide: Annotated[bool, Help("The table has a column for each model.")]
    replace: Annotated[bool, Help("Overwrite these datasets of a stored run.")]


class ReadOptions(ImportOptions, total=False):
    """The user's options, and two that only the product sets. Readers get them with every key present."""

    loose: bool  # the files come without a folder of their own, as in an upload, and all are meant
    files: str  # in folders and archives, read only the paths in which this pattern is found


Kind = Literal["text", "number", "choice", "switch", "file", "pairs"]
_KINDS: dict[object, Kind] = {
    str | None: "text",
    float | None: "number",
    bool: "switch",
    Location | None: "file",
    Mapping[str, str]: "pairs",
}


@dataclass(frozen=True)
class ImportOption:
    """One option, in the terms from which a front end builds its flag or its control."""

    keyword: str
    kind: Kind
    choices: tuple[str, ...]
    help: Help


def _declared(keyword: str, hint: Any) -> ImportOption:
    accepted, help = get_args(hint)
    choices = next((get_args(each) for each in get_args(accepted) if get_origin(each) is Literal), ())
    return ImportOption(keyword, "choice" if choices else _KINDS[accepted], choices, help)


OPTIONS = [_declared(*each) for each in get_type_hints(ImportOptions, include_extras=True).items()]
# In these, `{file}` and `{folder}` stand for the name of each file and of its folder.
TEMPLATES = ("model", "dataset", "method", "label")


def checked(given: ReadOptions) -> ReadOptions:
    """The options with every key present and their texts stripped. Refuses a value that cannot be meant."""
    values: dict[str, Any] = {"loose": False, "files": "", **given}
    for declared in OPTIONS:
        value = values.setdefault(declared.keyword, None)
        if declared.kind == "text" and value is not None:
            values[declared.keyword] = str(value).strip() or None
        elif declared.kind == "switch":
            values[declared.keyword] = bool(value)
        elif declared.kind == "pairs":
            values[declared.keyword] = dict(value or {})
        elif declared.kind == "choice" and value not in (None, *declared.choices):
            raise LeaderboardError(
                f"{option(declared.keyword)} {value}: choose {' or '.join(declared.choices)}"
            )
    options = cast(ReadOptions, values)
    _check_scores(options["threshold"], options["scale"])
    options["encoding"] = options["encoding"] and _codec(options["encoding"])
    return options


def _codec(encoding: str) -> str:
    """Python's codec for an encoding that the user named."""
    try:
        b"?".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise LeaderboardError(
            f"{option('encoding')} {encoding}: no such encoding; give one such as utf-8, cp1252 or shift_jis"
        ) from None
    # This one reads UTF-8 with or without a byte order mark.
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def _check_scores(threshold: float | None, written: str | None) -> None:
    scale = None if written is None else Scale.parse(written)
    if threshold is None:
        return
    if not math.isfinite(threshold):
        raise LeaderboardError(f"{option('threshold')} {threshold}: give a number, such as 0.5")
    if scale and not scale.holds(threshold):
        raise LeaderboardError(f"{option('threshold')} {threshold:g}: give a value {scale.words}")


def for_file(options: ReadOptions, path: Path) -> ReadOptions:
    """The options with `{file}` and `{folder}` filled in."""
    parts = {"{file}": stem(path), "{folder}": real_name(Path(os.path.abspath(path)).parent)}  # noqa: PTH100
    filled = {
        name: re.sub(r"\{file\}|\{folder\}", lambda found: parts[found[0]], str(options.get(name) or ""))
        for name in TEMPLATES
    }
    return checked(cast(ReadOptions, {**options, **filled}))


def column_map(pairs: list[str] | None) -> dict[str, str]:
    """Our names of columns with theirs, from pairs such as `gold=solution`."""
    mapping = {}
    for pair in pairs or []:
        ours, equals, theirs = pair.partition("=")
        if not (ours and equals and theirs):
            raise LeaderboardError(
                f"{option('columns')} {pair}: write it as ours=theirs, such as gold=solution"
            )
        mapping[ours.strip()] = theirs
    return mapping
