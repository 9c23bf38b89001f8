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
from leaderboard.formats.tables.columns import Layout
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
# What a column means that tells two rows of one question apart. Any other names a setting, and so a run.
_APART = {
    "trial": "seed|run|trial|sample|epoch|iter|iteration|rep|replicate|rollout|round|n|k|i",
    "variant": "turn|order|permutation|paraphrase|perturbation",
    "grader": "judge|grader|annotator|rater|filter|scorer",
    "dataset": "lang|language|locale|domain|exam|section|set|source",
}
_INCIDENTAL = (
    "time|timestamp|tstamp|date|at|created|duration|latency|elapsed|ms|tokens|id|uuid|index|column|unnamed"
)
_MOST_STEPS = 3
Options = dict[str, Any]


def with_suggestion(source: Source, error: LeaderboardError) -> str:
    """The refusal's message, ending in a command if one is found under which the first rows are read."""
    if found := _search(source, error, {}, _MOST_STEPS):
        return f"{error.message}; this would probably work: {COMMAND} {' '.join(_words(found))}"
    return error.message


def _search(source: Source, error: LeaderboardError, so_far: Options, steps: int) -> Options | None:
    """A guess that cures one refusal may lead to another, which a further guess is to cure."""
    try:
        guesses = [_together(so_far, guess) for guess in _guesses(_under(source, so_far), error)]
    except LeaderboardError:
        return None
    for guess in guesses:
        if (tried := _under(source, guess)).options == _under(source, so_far).options:
            continue
        try:
            if list(islice(plain.read(tried), _TRIED_ITEMS)):
                return guess
        except LeaderboardError as later:
            if steps > 1 and (found := _search(source, later, guess, steps - 1)):
                return found
    return None


def _guesses(source: Source, error: LeaderboardError) -> Iterator[Options]:
    reading = Reading(source)
    if isinstance(error, plain.RepeatError):
        yield from _telling_apart(reading, error)
    elif option("scale") in error.message and not source.options.scale:
        for _, layout in islice(reading.rows(), 1):
            if scale := reading.outcomes.column(layout.columns.get("correct", "")).likely_scale():
                yield {"scale": str(scale)}
    else:
        for row in islice(reading.raw_rows(), 1):
            yield from _meanings(row, reading.vocabulary.layout(row, complete=False), source.options.model)


def _telling_apart(reading: Reading, error: plain.RepeatError) -> Iterator[Options]:
    """Ids that start again in each subject, or at each temperature, are no repeats."""
    rows = list(islice(reading.rows(), _TRIED_ITEMS))
    layout = rows[0][1]
    if error.tags:
        yield from ({"columns": {"dataset": layout.tags[tag]}} for tag in error.tags if tag in layout.tags)
        return
    for column in layout.ignored:
        if column in error.columns and _is_setting(column, [row.cells.get(column) for row, _ in rows]):
            ours = next((ours for ours, words in _APART.items() if _has_word(column, words)), "label")
            if ours != "trial":
                yield {"columns": {ours: column}}
                return
    yield {"repeats": "trials"}


def _is_setting(column: str, cells: list[Any]) -> bool:
    """A setting has few values, each for many rows, where a time or a request's id has one for each."""
    few = len(set(map(repr, cells))) <= max(len(cells) // 2, 3)
    return few and not _has_word(column, _INCIDENTAL) and all(_fits("variant", cell or "") for cell in cells)


def _has_word(name: str, words: str) -> bool:
    return bool(re.search(rf"(?:^|_)(?:{words})(?:_|$)", fold(name)))


def _meanings(row: TableRow, layout: Layout, model: str | None) -> Iterator[Options]:
    stated = {
        ours: theirs for ours, theirs in layout.columns.items() if not _is_nested(ours, row.cells[theirs])
    }
    columns = _hinted(row, stated, {*layout.options, *layout.tags.values()})
    if model:
        columns.pop("model", None)
    has_model = model or "model" in stated | columns
    if not has_model and len(layout.ignored) > 1 and stated.keys().isdisjoint(("response", "correct")):
        alike = [name for name in layout.ignored if re.search(f"{_HINTS['response']}|correct", fold(name))]
        if len(alike) != 1 and not any(isinstance(row.cells[name], dict) for name in layout.ignored):
            yield {"wide": True}
    yield ({"columns": columns} if columns else {}) | ({} if has_model else {"model": "{file}"})


def _is_nested(ours: str, value: Any) -> bool:
    return ours in _HINTS and isinstance(value, dict)


def _hinted(row: TableRow, stated: dict[str, str], taken: set[str]) -> dict[str, str]:
    free = leaves({name: cell for name, cell in row.cells.items() if name not in {*stated.values(), *taken}})
    if "prompt" in stated:
        stated = stated | {"question": ""}
    columns = {}
    for ours, words in _HINTS.items():
        fitting = [path for path in free if _has_word(path, words) and _fits(ours, free[path])]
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


def _together(earlier: Options, later: Options) -> Options:
    columns = {**earlier.get("columns", {}), **later.get("columns", {})}
    return earlier | later | ({"columns": columns} if columns else {})


def _under(source: Source, guess: Options) -> Source:
    """A fresh source with these further options. Trying it leaves no trace in the import."""
    options = replace(source.options, **_together({"columns": source.options.columns}, guess))
    shared = {"grading": source.grading}
    return replace(
        source, options=options.for_file(source.path), shared=shared, notes={}, without_dataset=set()
    )


def _words(guess: Options) -> Iterator[str]:
    for keyword, value in guess.items():
        values = [f"{ours}={theirs}" for ours, theirs in value.items()] if keyword == "columns" else [value]
        yield from (
            option(keyword) if each is True else f"{option(keyword)} {shlex.quote(each)}" for each in values
        )
