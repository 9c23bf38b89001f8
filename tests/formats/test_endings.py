"""A reply that was cut off is known as such, whichever source names it."""

import pytest
from reading import json_lines, read, write

from leaderboard.formats.logs.metadata import as_usage


@pytest.mark.parametrize(
    ("given", "kept"), [("model_length", "length"), ("MAX_TOKENS", "length"), ("end_turn", "end_turn")]
)
def test_tables_and_logs_read_an_ending_alike(tmp_path, given, kept):
    record = {"model": "m", "id": "a", "response": "It is", "correct": False, "stop_reason": given}
    [response] = read(write(tmp_path / "a.jsonl", json_lines(record))).responses
    assert response.usage == as_usage(finish_reason=given) == {"finish_reason": kept}
