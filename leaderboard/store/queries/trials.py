"""Agents' trials: how they ended, and which of their transcripts hold a text."""

import json
import re

import pandas as pd

from leaderboard.records import Counting
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, among
from leaderboard.store.verdicts import graded
from leaderboard.text.searching import Sighting, pattern, sightings

# Whether a row of `responses` is an agent's trial. A chat with a picture has a transcript too, but of one step.
FOR_AGENT = """coalesce(
    tool_calls > 0 OR (turns > 1 AND transcript_bytes > 0) OR failure IS NOT NULL OR verifier IS NOT NULL, false
)"""


@per_revision()
def agents(db: Database) -> frozenset[int]:
    """The runs that have an agent's trial."""
    found = db.rows(f"SELECT DISTINCT run_id FROM responses WHERE {FOR_AGENT}")
    return frozenset(run_id for (run_id,) in found)


@per_revision()
def endings(db: Database, run_ids: tuple[int, ...], counting: Counting) -> pd.DataFrame:
    """Each ranked trial's score, failure, turns and tool calls."""
    return db.frame(f"""
        SELECT response_id, run_id, question_no, score, failure, turns::DOUBLE AS turns,
            tool_calls::DOUBLE AS tool_calls
        FROM {graded(among("run_id", run_ids), counting)} WHERE ranked ORDER BY response_id
    """)


@per_revision(size=4)
def search(db: Database, run_ids: tuple[int, ...], text: str) -> dict[int, Sighting]:
    """Where the text is, by the id of each response whose transcript holds it.

    A conversation of words alone has no transcript, but its prompt and reply say it all.
    """
    # JSON escapes no word, so only the turns that have the text's longest one need be parsed.
    word, sought = max(re.findall(r"\w+", text), key=len, default=""), pattern(text)
    found: dict[int, Sighting] = {}
    with db.reading() as connection:
        connection.execute(
            f"""
            SELECT response_id, turn, message FROM (
                SELECT run_id, response_id, turn, message FROM transcripts
                UNION ALL
                SELECT run_id, response_id, 0, json_object('parts', [
                    {{'type': 'text', 'text': coalesce(said, '')}}
                    FOR said IN list_append(prompt ->> '$[*].content', response)
                ])::VARCHAR FROM responses WHERE turns > 0 AND transcript_bytes IS NULL
            ) WHERE {among("run_id", run_ids)} AND contains(lower(message), lower(?))
            """,
            [word],
        )
        for response_id, turn, message in iter(connection.fetchone, None):
            for seen in sightings(json.loads(message), turn, sought):
                found[response_id] = min(seen, found.get(response_id, seen))
    return found
