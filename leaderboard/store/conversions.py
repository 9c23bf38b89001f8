"""Which multiple-choice questions can stand without their choices."""

import json
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from leaderboard.records import Decision, Question
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.loading.pairing import stem_key
from leaderboard.store.rows import to_arrow, to_json

Key = tuple[str, str, int]
_TEXT = pa.string()
_FIELDS = {
    "dataset": _TEXT,
    "question_id": _TEXT,
    "stem_key": pa.int64(),
    "kept": pa.bool_(),
    "stage": _TEXT,
    "reason": _TEXT,
    "confidence": pa.int32(),
    "model": _TEXT,
    "steps": _TEXT,
}


def key_of(question: Question) -> Key:
    """The text is part of it, so that a decision does not outlive an edit of its question."""
    return question.dataset, question.question_id, stem_key(question.text)


def decisions(db: Database, benchmark: str) -> dict[Key, Decision]:
    rows = db.rows(f"SELECT {', '.join(_FIELDS)} FROM conversions WHERE benchmark = ?", [benchmark])
    return {
        (dataset, question_id, stem): Decision(kept, stage, reason, confidence, model, json.loads(steps))
        for dataset, question_id, stem, kept, stage, reason, confidence, model, steps in rows
    }


def save_decisions(db: Database, benchmark: str, decided: Sequence[tuple[Key, Decision]]) -> None:
    """Each replaces the earlier decision on its question."""
    if not decided:
        return
    rows = [(*key, d.kept, d.stage, d.reason, d.confidence, d.model, to_json(d.steps)) for key, d in decided]
    with db.writing() as connection:
        connection.register("decided", to_arrow(rows, _FIELDS))
        connection.execute(
            """
            DELETE FROM conversions c USING decided d WHERE benchmark = ?
            AND c.dataset = d.dataset AND c.question_id = d.question_id AND c.stem_key = d.stem_key
            """,
            [benchmark],
        )
        connection.execute(
            "INSERT INTO conversions BY NAME SELECT ? AS benchmark, * FROM decided", [benchmark]
        )


def choice_questions(db: Database, benchmark: str) -> dict[int, Question]:
    """Each question of the benchmark's multiple-choice runs, by number, as it was first stored with its text."""
    rows = db.rows(
        """
        SELECT question_no, dataset, question_id, question, choices, gold, pictures
        FROM responses WHERE response_id IN (
            SELECT min(response_id) FROM responses JOIN runs USING (run_id)
            WHERE benchmark = ? AND format = 'mcq' AND ranked AND question <> '' GROUP BY question_no
        ) ORDER BY response_id
        """,
        [benchmark],
    )
    return {
        number: replace(Question(*row), pictures=pictures and json.loads(pictures))
        for number, *row, pictures in rows
    }


@per_revision()
def kept_questions(db: Database, benchmark: str) -> frozenset[int] | None:
    """The numbers of the kept questions, or None where no question of the benchmark has a decision.

    A decision made on a question file finds its question by text, even under another id or dataset.
    """
    rows = db.rows(
        """
        WITH decided AS (FROM conversions WHERE benchmark = $1), known AS (
            SELECT question_no, dataset, k.question_id, stem_key
            FROM question_keys k JOIN questions USING (question_no) WHERE benchmark = $1
        ), found AS (
            SELECT question_no, kept, 0 AS doubt FROM known
            JOIN decided USING (dataset, question_id, stem_key)
            UNION ALL
            SELECT question_no, kept, 1 FROM known
            JOIN (SELECT stem_key, bool_and(kept) AS kept FROM decided GROUP BY ALL) USING (stem_key)
            UNION ALL
            SELECT question_no, kept, 2 FROM known JOIN decided USING (dataset, question_id)
            WHERE known.stem_key = 0
        )
        SELECT question_no, first(kept ORDER BY doubt, kept) FROM found GROUP BY question_no
        """,
        [benchmark],
    )
    return frozenset(number for number, kept in rows if kept) if rows else None
