"""Plain records: one flat row a response, in any kind of table. An export is read here too."""

from array import array
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.formats import coerce
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.tables.columns import NO_COLUMN, RECORD_KEY, RECORD_VALUE
from leaderboard.formats.tables.grader_rows import joined_responses, response_key
from leaderboard.formats.tables.nested import steps_of
from leaderboard.formats.tables.plain_rows import IDENTITY, Reading
from leaderboard.formats.tables.record_columns import RECORDS, table_columns
from leaderboard.formats.tables.table_files import first_row
from leaderboard.records import REVIEW, RULES, Item, Response, RunKey
from leaderboard.text import count


def _refuse_repeated_key(source: Source, hashes: "array[int]") -> None:
    """Hashes take eight bytes a row, so the rows themselves are looked up only when two hashes match."""
    everyone = np.frombuffer(hashes, dtype=np.int64)
    ordered = np.sort(everyone)
    if not (
        watched := set(everyone[np.isin(everyone, ordered[1:][ordered[1:] == ordered[:-1]])][:1000].tolist())
    ):
        return
    seen: dict[tuple[Any, ...], TableRow] = {}
    for row, response in joined_responses(Reading(source)):
        if hash(key := response_key(response)) in watched:
            if key in seen:
                raise _repeat(source, seen[key], row, response)
            seen[key] = row


def _repeat(source: Source, first: TableRow, row: TableRow, response: Response) -> LeaderboardError:
    earlier = first.place.removeprefix(source.name).lstrip(", ")
    differing = [
        f"{name} ({coerce.shown(cell)} and {coerce.shown(row.cells.get(name))})"
        for name, cell in first.cells.items()
        if repr(cell) != repr(row.cells.get(name))
    ]
    return row.refuse(
        None,
        f"it repeats {earlier} (question {response.question_id!r} of {response.dataset!r} for {response.run}), "
        f"and differs in {listed(differing, 10) or 'nothing'}; delete one, pass {option('repeats')} trials if it "
        f"was asked again, or name the column that tells them apart with {option('columns')} dataset=COLUMN, "
        "variant=COLUMN, label=COLUMN or grader=COLUMN",
    )


def first_fault(source: Source) -> str | None:
    """Why a table's first row is no plain record, if it is not."""
    try:
        next(Reading(source).rows(), None)
    except LeaderboardError as error:
        return error.message
    return None


def read(source: Source) -> Iterator[Item]:
    reading, hashes = Reading(source), array("q")
    graders: Counter[tuple[RunKey, tuple[str, ...]]] = Counter()
    ranked: set[RunKey] = set()
    for _, response in joined_responses(reading):
        hashes.append(hash(response_key(response)))
        graders[response.run, tuple(verdict.grader for verdict in response.verdicts) or (RULES,)] += 1
        if response.ranked:
            ranked.add(response.run)
        yield response
    if not hashes:
        raise LeaderboardError(
            f"{source.name}: it has no rows of results; give a header and a row a response"
        )
    if not source.options["repeats"]:
        _refuse_repeated_key(source, hashes)
    reading.doubts.report()
    yield from run_items(reading, graders, ranked)


def run_items(
    reading: Reading, graders: Counter[tuple[RunKey, tuple[str, ...]]], ranked: set[RunKey]
) -> Iterator[Item]:
    """What follows the responses. `graders` counts each run's rows by the graders of their verdicts."""
    source = reading.source
    unstated = {key for key, run in reading.runs.items() if run.primary_grader is None}
    for (key, names), times in graders.most_common():
        run, grader = reading.runs[key], next((name for name in names if name != REVIEW), None)
        if key not in unstated or grader is None:
            continue
        run.primary_grader = run.primary_grader or grader
        if run.primary_grader not in names and REVIEW not in names:
            source.warn(
                f"{key} is ranked by {run.primary_grader!r}, so {count(times, 'row')} "
                f"graded only by {grader!r} will be unscored"
            )
    for key in sorted(reading.runs.keys() - ranked):
        source.warn(f"no row of {key} is ranked; attempts count from 0")
    yield from reading.runs.values()
    yield from reading.facts
    yield from reading.sample_places


def matches(file: InputFile) -> bool:
    columns = table_columns(file)
    if columns is None:  # a damaged file of results is to be reported, not passed over
        return sum(word in file.head.lower() for word in ("model", "question", "correct", "response")) > 1
    found = RECORDS.ours(columns - {RECORD_VALUE})  # any file of settings has that shape
    if "messages" in columns and found >= {"model", "gold"}:  # a chat can hold its reply
        return True
    return bool(found & {"correct", "response", "extracted", "verdicts"} and found & {"model", *IDENTITY})


def is_meant(file: InputFile, options: ReadOptions) -> bool:
    """Whether the options make results of a table in a folder, though its own columns do not."""
    theirs = {
        name for name in (*options["columns"].values(), options["metric"]) if name and name != NO_COLUMN
    }
    names = {fold(name): fold(steps_of(name)[0]) for name in theirs}
    row = first_row(file, lambda name: fold(name) in (*names, *names.values()) or RECORDS.knows(name))
    columns = set(map(fold, row or ()))
    has = [name in columns or root in columns for name, root in names.items()]
    if row and RECORD_VALUE in row and not any(has):  # ids have digits, and the names of settings seldom do
        is_reply = isinstance(row[RECORD_VALUE], str | list)
        return bool(options["questions"]) and is_reply and any(map(str.isdigit, row[RECORD_KEY]))
    if options["wide"] or options["questions"] or (options["scale"] and "rating" in columns):
        return any(has) or not RECORDS.ours(columns).isdisjoint(IDENTITY)
    return bool(has) and all(has)


READER = Reader("plain records", matches, read)
