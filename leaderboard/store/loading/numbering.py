"""Give each incoming question its `question_no`: that of the question it pairs with, or a new one.

Until the end a new question has a negative number, `-1 - seq` of the first response to it.
"""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from leaderboard.store.database import reserve
from leaderboard.store.loading.pairing import KnownQuestions, Wording
from leaderboard.store.rows import to_arrow

_ID = "benchmark, dataset, question_id"
_KEYS = "question_id, stem_key, choices_key, gold_key, pictures_key"
_PLACED = "(FROM staged JOIN (SELECT run, run_id, benchmark FROM batch) USING (run)) placed"
_PAIRED = {"run": pa.int32(), "dataset": pa.string(), "question_id": pa.string(), "question_no": pa.int64()}


class Unpaired(NamedTuple):
    """New questions whose ids, but for case, are those of other questions."""

    dataset: str
    questions: int
    first_id: str
    other_id: str


def number_questions(connection: DuckDBPyConnection) -> tuple[str, list[Unpaired]]:
    """After a `Plan`, store the new questions and wordings.

    Returns a subquery of the staged responses with their run_id and question_no, and what was left unpaired.
    """
    # An id that has one text, which no other id has, is one question in every run. That is the usual case.
    doubtful = connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE wordings AS
        SELECT benchmark, dataset, {_KEYS}, min(seq) AS seq FROM {_PLACED} GROUP BY ALL;

        CREATE OR REPLACE TEMP TABLE known AS SELECT benchmark, dataset, k.*
        FROM question_keys k JOIN questions USING (question_no) SEMI JOIN wordings USING (benchmark, dataset);

        CREATE OR REPLACE TEMP TABLE ids AS
        WITH seen AS (
            SELECT *, hash(benchmark, dataset, stem_key) AS stem FROM (FROM wordings UNION ALL BY NAME FROM known)
        )
        SELECT {_ID}, coalesce(min(question_no), -1 - min(seq)) AS question_no, coalesce(
            {_varies("nullif(stem_key, 0)")} OR {_varies("nullif(choices_key, 0)")} OR {_varies("question_no")}
            OR bool_or(
                stem IN (SELECT stem FROM seen WHERE stem_key <> 0 GROUP BY stem HAVING {_varies("question_id")})
                OR question_no IN (SELECT question_no FROM known GROUP BY ALL HAVING {_varies("question_id")})
            ), false
        ) AS doubtful FROM seen GROUP BY ALL;

        FROM ids WHERE doubtful LIMIT 1
    """).fetchall()
    numbers = {"ids": "SELECT question_no FROM ids WHERE NOT doubtful"}
    keys = f"SELECT question_no, {_KEYS} FROM wordings JOIN ids USING ({_ID}) WHERE NOT doubtful"
    numbered = f"SELECT placed.*, question_no FROM {_PLACED} JOIN ids USING ({_ID})"
    if doubtful:
        connection.register("pairs", to_arrow(_pair_doubtful(connection), _PAIRED))
        connection.execute("CREATE OR REPLACE TEMP TABLE paired AS FROM pairs")
        numbers["paired"] = "SELECT question_no FROM paired"
        keys += (
            f" UNION SELECT question_no, {_KEYS} FROM staged JOIN paired USING (run, dataset, question_id)"
        )
        numbered = f"""
            SELECT own.* REPLACE (coalesce(paired.question_no, own.question_no) AS question_no)
            FROM ({numbered}) own LEFT JOIN paired USING (run, dataset, question_id)
        """
    unpaired = _add_questions(connection, numbers)
    connection.execute(f"INSERT INTO question_keys {keys} EXCEPT SELECT question_no, {_KEYS} FROM known")
    return f"({numbered})", unpaired


def _add_questions(connection: DuckDBPyConnection, numbers: dict[str, str]) -> list[Unpaired]:
    """Store the new questions. `numbers` has a query of each table whose negative numbers then become real ones."""
    [(amount,)] = connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE founded AS
        SELECT question_no, row_number() OVER (ORDER BY question_no DESC) - 1 AS place
        FROM ({" UNION ".join(numbers.values())}) WHERE question_no < 0
    """).fetchall()
    if not amount:
        return []
    first = reserve(connection, "question", amount)
    connection.execute(f"""
        INSERT INTO questions SELECT {first} + place, {_ID}, left(question, 20000), left(gold_text, 2000)
        FROM {_PLACED} JOIN founded ON seq = -1 - question_no
    """)
    for table in numbers:
        connection.execute(
            f"UPDATE {table} t SET question_no = {first} + place FROM founded WHERE t.question_no = founded.question_no"
        )
    return _unpaired(connection, first)


def _unpaired(connection: DuckDBPyConnection, first_new: int) -> list[Unpaired]:
    found = connection.execute(f"""
        WITH alike AS (
            SELECT new.question_no, old.question_no AS other, new.dataset, new.question_id, old.question_id AS theirs
            FROM questions new JOIN questions old ON new.benchmark = old.benchmark AND new.dataset = old.dataset
            AND lower(new.question_id) = lower(old.question_id)
            WHERE new.question_no >= {first_new} AND old.question_no < new.question_no
        )
        SELECT dataset, count(DISTINCT question_no), arg_min(question_id, question_no), arg_min(theirs, question_no)
        FROM alike GROUP BY dataset, question_id = theirs ORDER BY ALL
    """).fetchall()
    return [Unpaired(*row) for row in found]


def forget_unused_questions(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        DELETE FROM questions WHERE question_no NOT IN (SELECT DISTINCT question_no FROM responses);
        DELETE FROM question_keys WHERE question_no NOT IN (SELECT question_no FROM questions);
    """)


def _varies(column: str) -> str:
    return f"min({column}) <> max({column})"


def _pair_doubtful(connection: DuckDBPyConnection) -> list[tuple[int, str, str, int]]:
    """One run after another, as each can add questions for the next to pair with."""
    doubtful = f"SEMI JOIN (FROM ids WHERE doubtful) USING ({_ID})"
    texts = "left(question, 5000), gold_text"
    known: defaultdict[tuple[str, str], KnownQuestions] = defaultdict(KnownQuestions)
    for benchmark, dataset, number, *wording in connection.execute(f"""
        SELECT benchmark, dataset, question_no, {_KEYS}, {texts} FROM known {doubtful}
        JOIN (SELECT question_no, question, gold_text FROM questions) USING (question_no) ORDER BY question_no
    """).fetchall():
        known[benchmark, dataset].add(number, Wording(*wording))
    answered: defaultdict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    for run, dataset, question_id, number in connection.execute(
        f"SELECT DISTINCT run, dataset, question_id, question_no FROM responses JOIN batch USING (run_id) {doubtful}"
    ).fetchall():
        answered[run, dataset][question_id] = number
    wordings = {
        seq: Wording(*wording)
        for seq, *wording in connection.execute(
            f"SELECT seq, {_KEYS}, {texts} FROM staged WHERE seq IN (SELECT seq FROM wordings {doubtful})"
        ).fetchall()
    }
    incoming = connection.execute(f"""
        SELECT run, benchmark, dataset, min(placed.seq) AS own, wordings.seq
        FROM {_PLACED} JOIN (FROM wordings {doubtful}) wordings USING (benchmark, dataset, {_KEYS})
        GROUP BY ALL ORDER BY run, dataset, own
    """).fetchall()
    pairs = []
    for (run, benchmark, dataset), rows in groupby(incoming, lambda row: row[:3]):
        asked = {-1 - own: wordings[seq] for *_, own, seq in rows}
        found = known[benchmark, dataset].pair(asked, answered[run, dataset])
        pairs += [(run, dataset, question_id, number) for question_id, number in found.items()]
    return pairs
