"""Plain records: one flat row a response, in any kind of table. An export is read here too."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import numpy as np

from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.formats import coerce
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.repeats import is_copy
from leaderboard.formats.tables.columns import NO_COLUMN, RECORD_KEY, RECORD_VALUE, RECORDS
from leaderboard.formats.tables.nested import steps_of
from leaderboard.formats.tables.plain_layout import IDENTITY, grader_column
from leaderboard.formats.tables.plain_rows import PlainTable
from leaderboard.formats.tables.table_files import first_row, table_columns
from leaderboard.records import REVIEW, RULES, Item, Response, RunKey
from leaderboard.text import count

response_key = attrgetter("run", "dataset", "question_id", "variant", "trial", "attempt")


def joined_responses(table: PlainTable) -> Iterator[tuple[TableRow, Response]]:
    """The responses, where a row for each grader of one response becomes that response with several verdicts.

    Rows that differ in more than the verdict, or name a grader twice, stay apart.
    """
    responses = table.responses()
    responses = chain(list(islice(responses, 1)), responses)
    if not (table.names_graders and _has_several_graders(PlainTable(table.source))):
        yield from responses
        return
    due = Counter(hash(response_key(response)) for _, response in PlainTable(table.source).responses())
    waiting: dict[int, list[tuple[TableRow, Response]]] = {}
    for row, response in responses:
        key = hash(response_key(response))
        held = waiting.setdefault(key, [])
        if held and _is_further_verdict(held[0][1], response):
            held[0][1].verdicts += response.verdicts
        else:
            held.append((row, response))
        due[key] -= 1
        if due[key] <= 0:
            yield from waiting.pop(key)
    for held in waiting.values():  # the file changed between the two readings
        yield from held


def _has_several_graders(table: PlainTable) -> bool:
    seen = set()
    for row, layout in table.rows():
        if (column := grader_column(layout)) is None:
            return False
        seen.add(str(row.cells[column]))
        if len(seen) > 1:
            return True
    return False


def _is_further_verdict(first: Response, other: Response) -> bool:
    graders = [verdict.grader for verdict in (*first.verdicts, *other.verdicts)]
    return len(set(graders)) == len(graders) and replace(other, verdicts=first.verdicts) == first


def _refuse_repeated_key(source: Source, hashes: "array[int]") -> None:
    """Raise if two rows have the same key.

    Hashes take eight bytes a row, so the rows themselves are looked up only when two hashes match.
    """
    everyone = np.frombuffer(hashes, dtype=np.int64)
    ordered = np.sort(everyone)
    if not (
        watched := set(everyone[np.isin(everyone, ordered[1:][ordered[1:] == ordered[:-1]])][:1000].tolist())
    ):
        return
    seen: dict[tuple[Any, ...], TableRow] = {}
    for row, response in joined_responses(PlainTable(source)):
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
        next(PlainTable(source).rows(), None)
    except LeaderboardError as error:
        return error.message
    return None


def read(source: Source) -> Iterator[Item]:
    table, hashes = PlainTable(source), array("q")
    graders: Counter[tuple[RunKey, tuple[str, ...]]] = Counter()
    ranked: set[RunKey] = set()
    copies = 0
    for row, response in joined_responses(table):
        if source.options["repeats"] and is_copy(source, row.cells, response):
            copies += 1
            continue
        hashes.append(hash(response_key(response)))
        graders[response.run, tuple(verdict.grader for verdict in response.verdicts) or (RULES,)] += 1
        if response.ranked:
            ranked.add(response.run)
        yield response
    if copies:
        source.note(
            f"{count(copies, 'record')} that another file also holds, under the same id, counted once"
        )
    elif not hashes:
        raise LeaderboardError(
            f"{source.name}: it has no rows of results; give a header and a row a response"
        )
    if not source.options["repeats"]:
        _refuse_repeated_key(source, hashes)
    table.doubts.report()
    yield from run_items(table, graders, ranked)


def run_items(
    table: PlainTable, graders: Counter[tuple[RunKey, tuple[str, ...]]], ranked: set[RunKey]
) -> Iterator[Item]:
    """What follows the responses. `graders` counts each run's rows by the graders of their verdicts."""
    source, runs = table.source, table.runs.stated
    for key, dataset in table.runs.places.values() if source.options["metric"] else ():
        if isinstance(own := runs[key].settings.setdefault(dataset, {}), dict):
            own.setdefault("metric", source.options["metric"])
    unstated = {key for key, run in runs.items() if run.primary_grader is None}
    for (key, names), times in graders.most_common():
        run, grader = runs[key], next((name for name in names if name != REVIEW), None)
        if key not in unstated or grader is None:
            continue
        run.primary_grader = run.primary_grader or grader
        if run.primary_grader not in names and REVIEW not in names:
            source.warn(
                f"{key} is ranked by {run.primary_grader!r}, so {count(times, 'row')} "
                f"graded only by {grader!r} will be unscored"
            )
    for key in sorted({key for key, _ in graders} - ranked):
        source.warn(f"no row of {key} is ranked; attempts count from 0")
    yield from runs.values()
    yield from table.runs.facts
    yield from table.facts
    yield from table.sample_places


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
