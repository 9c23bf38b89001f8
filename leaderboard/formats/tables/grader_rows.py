"""A table with a row for each grader of a response, read as responses with several verdicts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from operator import attrgetter

from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.plain_rows import Reading, grader_column
from leaderboard.records import Response

response_key = attrgetter("run", "dataset", "question_id", "variant", "trial", "attempt")


def joined_responses(reading: Reading) -> Iterator[tuple[TableRow, Response]]:
    """The responses, where a row for each grader of one response becomes that response with several verdicts.

    Rows that differ in more than the verdict, or name a grader twice, stay apart.
    """
    responses = reading.responses()
    responses = chain(list(islice(responses, 1)), responses)
    if not (reading.names_graders and _has_several_graders(Reading(reading.source))):
        yield from responses
        return
    due = Counter(hash(response_key(response)) for _, response in Reading(reading.source).responses())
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


def _has_several_graders(reading: Reading) -> bool:
    seen = set()
    for row, layout in reading.rows():
        if (column := grader_column(layout)) is None:
            return False
        seen.add(str(row.cells[column]))
        if len(seen) > 1:
            return True
    return False


def _is_further_verdict(first: Response, other: Response) -> bool:
    graders = [verdict.grader for verdict in (*first.verdicts, *other.verdicts)]
    return len(set(graders)) == len(graders) and replace(other, verdicts=first.verdicts) == first
