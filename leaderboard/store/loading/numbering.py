"""Give each incoming question its `question_no`: that of the question it pairs with, or a new one."""

from collections import defaultdict

import pyarrow as pa
from duckdb import DuckDBPyConnection

from leaderboard.store.database import reserve
from leaderboard.store.loading.pairing import Wording, pair_by_text, related
from leaderboard.store.rows import to_arrow

_NUMBERED = {"dataset": pa.string(), "question_id": pa.string(), "question_no": pa.int32()}


def number_questions(connection: DuckDBPyConnection, benchmark: str, run_id: int) -> None:
    """Read the temporary table `incoming`; build `numbered` (dataset, question_id, question_no)."""
    connection.execute(
        """
        CREATE OR REPLACE TEMP TABLE wordings AS
        SELECT dataset, question_id, stem_key, choices_key, gold_key, min(seq) AS seq FROM incoming GROUP BY ALL
        """
    )
    connection.execute(
        """
        CREATE OR REPLACE TEMP TABLE known AS
        SELECT dataset, k.* FROM question_keys k JOIN questions USING (question_no)
        WHERE benchmark = ? AND dataset IN (SELECT dataset FROM wordings)
        """,
        [benchmark],
    )
    connection.execute(
        "CREATE OR REPLACE TEMP TABLE numbered AS "
        "SELECT DISTINCT dataset, question_id, question_no FROM responses WHERE run_id = ?",
        [run_id],
    )
    # The usual case, an id and a text that are both known, needs no Python.
    connection.execute("""
        INSERT INTO numbered SELECT * FROM (
            SELECT dataset, question_id, min(question_no) AS question_no
            FROM wordings JOIN known USING (dataset, question_id, stem_key, choices_key)
            ANTI JOIN numbered USING (dataset, question_id)
            WHERE question_no NOT IN (SELECT question_no FROM numbered) GROUP BY ALL
        ) QUALIFY question_id = min(question_id) OVER (PARTITION BY question_no)
    """)
    if connection.execute("FROM wordings ANTI JOIN numbered USING (dataset, question_id) LIMIT 1").fetchall():
        _pair_by_text(connection)
        _pair_by_id(connection)
        _add_questions(connection, benchmark)
    connection.execute("""
        INSERT INTO question_keys
        SELECT question_no, question_id, stem_key, choices_key, gold_key
        FROM wordings JOIN numbered USING (dataset, question_id)
        EXCEPT SELECT * EXCLUDE (dataset) FROM known
    """)


def forget_unused_questions(connection: DuckDBPyConnection, benchmark: str) -> None:
    connection.execute(
        "DELETE FROM questions WHERE benchmark = ? AND question_no NOT IN (SELECT DISTINCT question_no FROM responses)",
        [benchmark],
    )
    connection.execute(
        "DELETE FROM question_keys WHERE question_no NOT IN (SELECT question_no FROM questions)"
    )


def _pair_by_text(connection: DuckDBPyConnection) -> None:
    columns = "question_id, stem_key, choices_key, gold_key"
    waiting = "wordings ANTI JOIN numbered USING (dataset, question_id)"
    known: defaultdict[str, list[tuple[int, Wording]]] = defaultdict(list)
    for dataset, number, *wording in connection.execute(f"""
        SELECT dataset, question_no, {columns} FROM known ANTI JOIN numbered USING (question_no)
        WHERE stem_key IN (SELECT stem_key FROM {waiting}) ORDER BY question_no
    """).fetchall():
        known[dataset].append((number, Wording(*wording)))
    if not known:
        return
    incoming: defaultdict[str, list[Wording]] = defaultdict(list)
    for dataset, *wording in connection.execute(
        f"SELECT dataset, {columns} FROM {waiting} ORDER BY seq"
    ).fetchall():
        incoming[dataset].append(Wording(*wording))
    pairs = [
        (dataset, question_id, number)
        for dataset in known
        for question_id, number in pair_by_text(incoming[dataset], known[dataset]).items()
    ]
    _extend(connection, pairs)


def _pair_by_id(connection: DuckDBPyConnection) -> None:
    candidates = connection.execute("""
        SELECT c.dataset, c.question_id, question_no,
            left(s.question, 5000), left(q.question, 5000), s.gold_text, q.gold_text
        FROM (
            SELECT dataset, question_id, question_no, min(seq) AS seq
            FROM wordings ANTI JOIN numbered USING (dataset, question_id)
            JOIN (FROM known ANTI JOIN numbered USING (question_no)) USING (dataset, question_id) GROUP BY ALL
        ) c JOIN questions q USING (question_no) JOIN staged s USING (seq) ORDER BY seq, question_no
    """).fetchall()
    found: dict[tuple[str, str], int] = {}
    taken = set()
    for dataset, question_id, number, *texts in candidates:
        if (dataset, question_id) not in found and number not in taken and related(*texts):
            found[dataset, question_id] = number
            taken.add(number)
    _extend(connection, [(*key, number) for key, number in found.items()])


def _add_questions(connection: DuckDBPyConnection, benchmark: str) -> None:
    [(amount,)] = connection.execute("""
        CREATE OR REPLACE TEMP TABLE unpaired AS
        SELECT dataset, question_id, min(seq) AS seq, row_number() OVER (ORDER BY min(seq)) - 1 AS place
        FROM wordings ANTI JOIN numbered USING (dataset, question_id) GROUP BY dataset, question_id
    """).fetchall()
    if not amount:
        return
    first = reserve(connection, "question", amount)
    connection.execute("INSERT INTO numbered SELECT dataset, question_id, ? + place FROM unpaired", [first])
    connection.execute(
        """
        INSERT INTO questions
        SELECT ? + place, ?, s.dataset, s.question_id, left(question, 20000), left(gold_text, 2000)
        FROM staged s JOIN unpaired USING (seq)
        """,
        [first, benchmark],
    )


def _extend(connection: DuckDBPyConnection, pairs: list[tuple[str, str, int]]) -> None:
    connection.register("pairs", to_arrow(pairs, _NUMBERED))
    connection.execute("INSERT INTO numbered FROM pairs")
