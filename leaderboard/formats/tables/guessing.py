"""Guess the options under which a refused table would be read, and try them before they are offered."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from leaderboard.errors import COMMAND, LeaderboardError, option
from leaderboard.formats.base import Source
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.tables import plain
from leaderboard.formats.tables.nested import leaves
from leaderboard.formats.tables.plain_rows import Reading

_TRIED_ITEMS = 500
# Words in a column's name or path that hint at its meaning. Earlier meanings choose first.
_HINTS = {
    "model": "generator|engine|model|llm|agent|checkpoint",
    "gold": "gold|target|reference|expected|truth|solution",
    "correct": "correct|pass|passed|verdict|success|score|grade|rating",
    "response": "response|out|output|completion|reply|generation|generated|prediction|answer|content",
    "question": "question|problem|query|instruction|prompt|input",
    "question_id": "id|idx|index|uuid|key",
    "variant": "turn",
}
Options = dict[str, Any]


def with_suggestion(source: Source, error: LeaderboardError) -> str:
    """The refusal's message, ending in a command if one is found under which the first rows are read."""
    try:
        guesses = list(_guesses(source, error))
    except LeaderboardError:
        return error.message
    for guess in guesses:
        if _works(source, guess):
            return f"{error.message}; this would probably work: {COMMAND} {' '.join(_words(guess))}"
    return error.message


def _guesses(source: Source, error: LeaderboardError) -> Iterator[Options]:
    repeats, apart = (True, error.tags) if isinstance(error, plain.RepeatError) else (False, ())
    reading = Reading(replace(source, notes={}))
    for row in islice(reading.raw_rows(), 1):
        layout = reading.vocabulary.layout(row, complete=False)
        if apart:  # ids that start again in each subject are no repeats
            yield from ({"columns": {"dataset": layout.tags[tag]}} for tag in apart if tag in layout.tags)
            return
        stated = {
            ours: theirs for ours, theirs in layout.columns.items() if not _is_nested(ours, row.cells[theirs])
        }
        columns = _hinted(row, stated, {*layout.options, *layout.tags.values()})
        if source.options.model:
            columns.pop("model", None)
        has_model = source.options.model or "model" in stated | columns
        if not has_model and len(layout.ignored) > 1 and stated.keys().isdisjoint(("response", "correct")):
            alike = [
                name for name in layout.ignored if re.search(f"{_HINTS['response']}|correct", fold(name))
            ]
            if len(alike) != 1 and not any(isinstance(row.cells[name], dict) for name in layout.ignored):
                yield {"wide": True}
        guess: Options = ({"columns": columns} if columns else {}) | (
            {} if has_model else {"model": "{file}"}
        )
        if guess and not repeats:
            yield guess
        if guess or repeats:
            yield guess | {"repeats": "trials"}


def _is_nested(ours: str, value: Any) -> bool:
    return ours in _HINTS and isinstance(value, dict)


def _hinted(row: TableRow, stated: dict[str, str], taken: set[str]) -> dict[str, str]:
    free = leaves({name: cell for name, cell in row.cells.items() if name not in {*stated.values(), *taken}})
    if "prompt" in stated:
        stated = stated | {"question": ""}
    columns = {}
    for ours, words in _HINTS.items():
        fitting = [
            path
            for path in free
            if re.search(rf"(?:^|_)(?:{words})(?:_|$)", fold(path)) and _fits(ours, free[path])
        ]
        if ours == "gold" and not fitting:
            fitting = _answers_beside_questions(free)
        if fitting and ours not in stated:
            texts = ours in ("response", "question")
            columns[ours] = max(fitting, key=lambda path: len(str(free[path])) if texts else -len(path))
            del free[columns[ours]]
    return columns


def _answers_beside_questions(free: dict[str, Any]) -> list[str]:
    """`doc.answer` beside `doc.question` is the gold answer, if the reply can be somewhere else."""
    holders = [path.removesuffix("question") for path in free if path.endswith(".question")]
    others = (path for path in free if not path.startswith(tuple(holders)))
    if not any(re.search(_HINTS["response"], fold(path)) for path in others):
        return []
    return [path for holder in holders if _fits("gold", free.get(path := f"{holder}answer"))]


def _fits(ours: str, value: Any) -> bool:
    if ours in ("model", "question_id", "variant", "correct"):
        return isinstance(value, str | int | float) and len(str(value)) < 100
    return value is not None and not isinstance(value, dict)


def _works(source: Source, guess: Options) -> bool:
    columns = dict(source.options.columns) | guess.get("columns", {})
    options = replace(source.options, **guess | {"columns": columns}).for_file(source.path)
    tried = replace(
        source, options=options, shared={"grading": source.grading}, notes={}, without_dataset=set()
    )
    try:
        return options != source.options and bool(list(islice(plain.read(tried), _TRIED_ITEMS)))
    except LeaderboardError:
        return False


def _words(guess: Options) -> Iterator[str]:
    for keyword, value in guess.items():
        values = [f"{ours}={theirs}" for ours, theirs in value.items()] if keyword == "columns" else [value]
        yield from (
            option(keyword) if each is True else f"{option(keyword)} {shlex.quote(each)}" for each in values
        )
