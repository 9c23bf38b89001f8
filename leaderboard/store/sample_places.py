"""Review samples on their way out of one database and into another, where their responses have other ids."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from duckdb import DuckDBPyConnection

from leaderboard.records import ReviewSample, RunKey, SamplePlace
from leaderboard.store.database import Database
from leaderboard.store.rows import RESPONSE_KEY, RUN_KEY, to_json


def sample_places(db: Database) -> dict[int, list[SamplePlace]]:
    """For each response that was drawn, its places."""
    places = defaultdict(list)
    for response_id, position, name, filters, seed, created, size, *key in db.rows(f"""
        SELECT response_id, position, sample, filter, seed, created, size, {RUN_KEY}, {RESPONSE_KEY} FROM (
            SELECT sample, filter, seed, created, len(response_ids) AS size,
                unnest(response_ids) AS response_id, generate_subscripts(response_ids, 1) - 1 AS position
            FROM samples
        ) JOIN responses USING (response_id) JOIN runs USING (run_id) ORDER BY sample
    """):
        sample = ReviewSample(name, to_json(json.loads(filters)), seed, created, size)
        places[response_id].append(SamplePlace(sample, position, RunKey(*key[:5]), tuple(key[5:])))
    return dict(places)


def restore_samples(db: Database, places: Iterable[SamplePlace]) -> Iterator[str]:
    """Store each sample whose responses are all there. Yields a sentence for each one that is left out."""
    drawn: defaultdict[ReviewSample, dict[int, SamplePlace]] = defaultdict(dict)
    for place in places:
        drawn[place.sample][place.position] = place
    for sample, members in drawn.items():
        if sorted(members) != list(range(sample.size)):
            cause = f"only {len(members):,} of its {sample.size:,} responses came"
        elif not _restore(db, sample, [members[position] for position in range(sample.size)]):
            cause = "another sample has its name"
        else:
            continue
        yield f"The review sample {sample.name} was left out, as {cause}. Its reviews were kept."


def _restore(db: Database, sample: ReviewSample, members: list[SamplePlace]) -> bool:
    with db.writing() as connection:
        stored = connection.execute(
            "SELECT seed, created FROM samples WHERE sample = ?", [sample.name]
        ).fetchall()
        if stored not in ([], [(sample.seed, sample.created)]):
            return False
        ids = _response_ids(connection, members)
        connection.execute("DELETE FROM samples WHERE sample = ?", [sample.name])
        connection.execute(
            "INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?)",
            [sample.name, members[0].run.benchmark, sample.filter, sample.seed, ids, sample.created],
        )
        return True


def _response_ids(connection: DuckDBPyConnection, members: list[SamplePlace]) -> list[int]:
    found = connection.execute(
        f"""
        SELECT response_id, {RUN_KEY}, {RESPONSE_KEY} FROM responses JOIN runs USING (run_id)
        WHERE benchmark = ? AND question_id IN (SELECT unnest(?))
        """,
        [members[0].run.benchmark, [place.response[1] for place in members]],
    ).fetchall()
    ids = {tuple(key): response_id for response_id, *key in found}
    return [ids[(*place.run, *place.response)] for place in members]
