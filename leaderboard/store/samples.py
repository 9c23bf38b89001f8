"""Seeded random samples of responses: drawing them, and moving them between databases, where ids differ."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError
from leaderboard.records import ReviewSample, RunKey, SamplePlace
from leaderboard.store import facts, reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.rows import RESPONSE_KEY, RUN_KEY, to_json
from leaderboard.store.verdicts import latest
from leaderboard.text import text_id


@dataclass(frozen=True)
class Sample:
    name: str
    benchmark: str
    seed: int
    created: str
    response_ids: list[int]  # in the order drawn
    filter: dict[str, Any]  # as it was chosen, for display
    datasets: list[str]
    extents: list[list[int]]  # the number and total length of each run's replies when it was drawn


def draw(
    db: Database,
    benchmark: str,
    run_ids: Sequence[int],
    datasets: Sequence[str],
    *,
    seed: int,
    size: int,
    filter: dict[str, Any],
) -> Sample:
    """Order the ranked replies by a hash of the seed and their keys, and keep the first.

    So a seed gives the same sample in any database with the same results, and drawing again with a larger
    size lengthens a sample without losing its reviews.
    """
    # Nothing in the scope is an id, so it still holds after an export and an import.
    scope = {"datasets": sorted(datasets), "extents": sorted(_extents(db, run_ids, datasets).values())}
    runs = reads.runs(db, benchmark).set_index("run_id").loc[sorted(run_ids), reads.KEY_COLUMNS]
    first = [facts.first_key(db, key).model for key in reads.run_keys(runs)]
    # The models' first names keep a rename from restarting a sample. Format 2 drew under the names of the day.
    for models in (list(runs.model), first):
        runs_then = runs.assign(model=models)
        name = f"{seed}-{text_id(to_json([sorted(runs_then.to_numpy().tolist()), scope]))[:6]}"
        if name in samples(db, benchmark):
            break
    drawn = db.rows(
        f"""
        SELECT response_id FROM responses JOIN (SELECT * EXCLUDE (model) FROM runs) USING (run_id)
        JOIN (SELECT unnest($runs) AS run_id, unnest($models) AS model) USING (run_id)
        WHERE run_id IN {numbers_in(run_ids)} AND dataset IN $datasets AND ranked AND response IS NOT NULL
        ORDER BY md5_number(concat_ws(
            chr(31), $seed, model, format, method, label, dataset, question_id, variant, trial, attempt
        )) LIMIT $size
        """,
        {"datasets": list(datasets), "seed": str(seed), "size": size}
        | {"runs": runs.index.tolist(), "models": runs_then.model.tolist()},
    )
    if not drawn:
        raise LeaderboardError("none of these runs has recorded replies to review; widen the filters")
    ids = [response_id for (response_id,) in drawn]
    with db.writing() as connection:
        stored = connection.execute("SELECT response_ids FROM samples WHERE sample = ?", [name]).fetchall()
        if not stored:
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            described = to_json(scope | {"chosen": filter})
            connection.execute(
                "INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?)",
                [name, benchmark, described, seed, ids, now],
            )
        elif stored[0][0][: len(ids)] != ids:
            connection.execute("UPDATE samples SET response_ids = ? WHERE sample = ?", [ids, name])
    return samples(db, benchmark)[name]


@per_revision()
def samples(db: Database, benchmark: str) -> dict[str, Sample]:
    """A benchmark's review samples by name, the newest first."""
    found = {}
    for name, seed, created, ids, text in db.rows(
        "SELECT sample, seed, created, response_ids, filter FROM samples WHERE benchmark = ? ORDER BY 3 DESC",
        [benchmark],
    ):
        scope = json.loads(text)
        found[name] = Sample(
            name,
            benchmark,
            seed,
            created,
            ids,
            scope["chosen"],
            scope["datasets"],
            scope["extents"],
        )
    return found


def unchanged_runs(db: Database, sample: Sample, run_ids: Sequence[int]) -> set[int]:
    """The runs of which it is still a random sample, as no response has been added or replaced."""
    return {run_id for run_id, now in _extents(db, run_ids, sample.datasets).items() if now in sample.extents}


def remaining(db: Database, sample: Sample) -> dict[int, int]:
    """The sample's responses that are still stored, in the order drawn, each with its run."""
    ids = numbers_in(sample.response_ids)
    stored = dict(db.rows(f"SELECT response_id, run_id FROM responses WHERE response_id IN {ids}"))
    return {response_id: stored[response_id] for response_id in sample.response_ids if response_id in stored}


def graded(db: Database, response_ids: Sequence[int], grader: str | None) -> dict[int, tuple[int, float]]:
    """The question and the score of each response that the grader (None: its primary one) scored."""
    these = f"response_id IN {numbers_in(response_ids)}"
    found = db.rows(
        f"""
        SELECT response_id, question_no, score FROM {latest(these)} JOIN runs USING (run_id)
        JOIN (SELECT response_id, question_no FROM responses WHERE {these}) USING (response_id)
        WHERE grader = coalesce(?, primary_grader) AND score IS NOT NULL
        """,
        [grader],
    )
    return {response_id: (question_no, marked) for response_id, question_no, marked in found}


def _extents(db: Database, run_ids: Sequence[int], datasets: Sequence[str]) -> dict[int, list[int]]:
    """Each run's number of replies and their total length."""
    found = db.rows(
        f"""
        SELECT run_id, count(response), coalesce(sum(strlen(response)), 0) FROM responses
        WHERE run_id IN {numbers_in(run_ids)} AND dataset IN ? AND ranked GROUP BY run_id
        """,
        [list(datasets)],
    )
    return {run_id: extent for run_id, *extent in found}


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
