"""Messages with parts, as each API writes them, and through the store and an export."""

import json

import pytest
from reading import json_lines, read, write

import leaderboard
from leaderboard.formats.messages import prompt, read_turns
from leaderboard.store import reads
from leaderboard.store.database import Database

ASKED = {"role": "user", "content": "Cancel order 17."}
DONE = {"role": "assistant", "content": "Done."}
FUNCTION = {"name": "cancel", "arguments": '{"order": 71, "cause": "späť"}'}
ARGUMENTS = json.loads(FUNCTION["arguments"])
OPENAI = [
    {
        "role": "assistant",
        "content": None,
        "reasoning_content": "Which?",
        "tool_calls": [{"id": "c1", "type": "function", "function": FUNCTION}],
    },
    {"role": "tool", "tool_call_id": "c1", "content": "ok"},
]
ANTHROPIC = [
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "Which?", "signature": "x"},
            {"type": "tool_use", "id": "c1", "name": "cancel", "input": ARGUMENTS},
        ],
    },
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "ok"}]}
        ],
    },
]
RESPONSES = [
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Which?"}]},
    {"type": "function_call", "id": "fc_9", "call_id": "c1", **FUNCTION},
    {"type": "function_call_output", "call_id": "c1", "output": "ok"},
]
INSPECT = [
    {
        "role": "assistant",
        "content": [{"type": "reasoning", "reasoning": "Which?"}],
        "tool_calls": [{"id": "c1", "function": "cancel", "arguments": ARGUMENTS}],
    },
    {"id": "m2", "role": "tool", "tool_call_id": "c1", "content": "ok", "error": None},
]


def said(role, words):
    return {"role": role, "parts": [{"type": "text", "text": words}]}


CALL = {"type": "tool_call", "id": "c1", "name": "cancel", "arguments": ARGUMENTS}
TRANSCRIPT = [
    said("user", "Cancel order 17."),
    {"role": "assistant", "parts": [{"type": "reasoning", "text": "Which?"}, CALL]},
    {"role": "tool", "parts": [{"type": "tool_result", "id": "c1", "name": "", "text": "ok"}]},
    said("assistant", "Done."),
]
ODD = [
    {
        "role": "user",
        "content": [
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
            {"type": "hologram", "depth": 3},
        ],
    },
    {"role": "assistant", "tool_calls": [{"id": "c2", "function": {"name": "f", "arguments": "{'a': 1}"}}]},
    {
        "role": "user",
        "content": [
            {
                "type": "tool_result",
                "tool_use_id": "c2",
                "is_error": True,
                "content": [
                    {"type": "text", "text": "no"},
                    {"type": "image_url", "image_url": {"url": "a.png"}},
                ],
            }
        ],
    },
    {"role": "tool", "tool_call_id": "c3", "content": [{"row": 1}]},
]


def one(tmp_path, **cells):
    [response] = read(
        write(tmp_path / "a.jsonl", json_lines({"model": "m", "correct": False} | cells))
    ).responses
    return response


@pytest.mark.parametrize("middle", [OPENAI, ANTHROPIC, RESPONSES, INSPECT, TRANSCRIPT[1:3]])
def test_every_api_gives_the_same_transcript(tmp_path, middle):
    response = one(tmp_path, messages=[ASKED, *middle, DONE])
    assert response.transcript == TRANSCRIPT
    assert (response.question, response.prompt, response.response) == (ASKED["content"], [ASKED], "Done.")


BRIEF = {"role": "system", "content": "Be brief."}


@pytest.mark.parametrize(
    "cells",
    [
        {"system": "Be brief.", "messages": [ASKED, DONE]},
        {"system": [{"type": "text", "text": "Be brief."}], "messages": [ASKED], "response": "Done."},
        {"instructions": "Be brief.", "input": [ASKED], "output": "Done."},
        {"system_prompt": "Be brief.", "prompt": ASKED["content"], "response": "Done."},
        {"system": "Be brief.", "messages": [BRIEF, ASKED, DONE]},
    ],
)
def test_a_system_prompt_beside_a_prompt_opens_it(tmp_path, cells):
    response = one(tmp_path, **cells)
    assert (response.question, response.prompt, response.response) == (
        ASKED["content"],
        [BRIEF, ASKED],
        "Done.",
    )


def test_a_system_prompt_opens_a_transcript(tmp_path):
    response = one(tmp_path, system="Be brief.", messages=[ASKED, *ANTHROPIC, DONE])
    assert (response.prompt, response.transcript) == ([BRIEF, ASKED], [*read_turns([BRIEF]), *TRANSCRIPT])


def test_a_system_that_may_be_something_else_is_not_taken_for_a_prompt(tmp_path):
    found = read(write(tmp_path / "a.csv", "model,id,system,prompt,correct\nm,1,renal,Which?,1\n"))
    assert found.responses[0].prompt == "Which?"
    assert "ignored 'system' where the prompt is no chat" in found.notes


def test_pictures_errors_invalid_arguments_and_unknown_parts_are_kept():
    turns = read_turns(ODD)
    assert [part for turn in turns for part in turn["parts"]] == [
        {"type": "picture", "text": "[image: AAAA]", "source": "data:image/png;base64,AAAA"},
        {
            "type": "other",
            "name": "hologram",
            "text": "[hologram]",
            "source": '{"type": "hologram", "depth": 3}',
        },
        {"type": "tool_call", "id": "c2", "name": "f", "arguments": "{'a': 1}"},
        {"type": "tool_result", "id": "c2", "name": "", "text": "no", "failed": True},
        {"type": "picture", "text": "[image_url: a.png]", "source": "a.png"},
        {"type": "tool_result", "id": "c3", "name": "", "text": '[{"row": 1}]'},
    ]
    assert read_turns(turns) == turns
    nameless = read_turns([{"role": "assistant", "tool_calls": [{"function": {"arguments": "{}"}}]}])
    assert nameless[0]["parts"] == [{"type": "tool_call", "id": "", "name": "", "arguments": {}}]
    assert prompt(ODD)[0] == {"role": "user", "content": "[image: AAAA]\n[hologram]"}


HIT = [{"type": "web_search_result", "title": "Paris"}]


@pytest.mark.parametrize(
    ("middle", "name", "arguments", "result"),
    [
        (
            [
                {
                    "role": "assistant",
                    "tool_calls": [
                        {"id": "c1", "type": "custom", "custom": {"name": "patch", "input": "+a"}}
                    ],
                },
                OPENAI[1],
            ],
            *("patch", "+a", "ok"),
        ),
        (
            [
                {"type": "local_shell_call", "call_id": "c1", "status": "completed", "action": ["ls"]},
                {"type": "local_shell_call_output", "call_id": "c1", "output": "ok"},
            ],
            *("local_shell", {"action": ["ls"]}, "ok"),
        ),
        ([{"type": "mcp_call", "id": "c1", "output": "ok", **FUNCTION}], "cancel", ARGUMENTS, "ok"),
        (
            [
                {"type": "server_tool_use", "id": "c1", "name": "search", "input": {"for": "a"}},
                {"type": "web_search_tool_result", "tool_use_id": "c1", "content": HIT},
            ],
            *("search", {"for": "a"}, json.dumps(HIT)),
        ),
    ],
)
def test_a_providers_own_tool_is_a_call_with_its_result(tmp_path, middle, name, arguments, result):
    chats = [[ASKED, *middle, DONE]]
    if "role" not in middle[0]:  # the same as the parts of one reply
        chats.append([ASKED, DONE | {"content": [*middle, {"type": "text", "text": "Done."}]}])
    for chat in chats:
        response = one(tmp_path, messages=chat)
        _, call, answer, _ = (part for turn in response.transcript for part in turn["parts"])
        assert call == {"type": "tool_call", "id": "c1", "name": name, "arguments": arguments}
        assert (answer["id"], answer["text"], response.response) == ("c1", result, "Done.")


def test_a_chat_of_words_alone_has_no_transcript(tmp_path):
    chat = [ASKED, {"role": "assistant", "content": "Sure?"}, {"role": "user", "content": "Yes."}]
    response = one(tmp_path, messages=[*chat, DONE | {"reasoning_content": "Fine."}])
    assert (response.transcript, response.prompt) == (None, chat)
    assert response.response == "<think>Fine.</think>\nDone."


@pytest.mark.parametrize("column", ["messages", "trajectory"])
def test_a_tool_may_have_the_last_word(tmp_path, column):
    response = one(tmp_path, id="t1", **{column: [ASKED, *OPENAI]})
    assert (response.transcript, response.prompt) == (TRANSCRIPT[:3], [ASKED])
    assert '[tool call] cancel {"order": 71' in response.response


def test_a_reply_that_is_a_call_continues_its_prompt(tmp_path):
    response = one(tmp_path, question=ASKED["content"], response=OPENAI[0])
    assert (response.transcript, response.prompt) == (TRANSCRIPT[:2], [ASKED])
    response = one(tmp_path, messages=[ASKED, *OPENAI], response="Done.")
    assert (response.transcript, len(response.prompt)) == (TRANSCRIPT, 3)


def test_a_transcript_of_speech_is_ignored_with_a_note(tmp_path):
    found = read(write(tmp_path / "a.csv", "model,id,correct,transcript\nm,1,1,Good morning\n"))
    assert found.responses[0].transcript is None
    assert "ignored 'transcript'" in found.notes


def stored(path):
    db = Database(path)
    return [each for run_id in reads.runs(db).run_id for each in reads.iter_responses(db, run_id)]


def test_transcripts_are_in_sql_and_come_back_from_every_export(tmp_path):
    ending = {"failure_mode": "agent_timeout", "verifier_output": "=1 failed"}
    records = [
        {"model": "m", "id": "t1", "correct": True, "messages": [ASKED, *OPENAI, DONE], **ending},
        {"model": "m", "id": "t2", "correct": False, "messages": ODD, "failure_mode": "unset"},
        {"model": "m", "id": "t3", "correct": False, "messages": [ASKED, DONE]},
    ]
    db = tmp_path / "a.duckdb"
    leaderboard.import_results(write(tmp_path / "a.jsonl", json_lines(*records)), db=db)
    counts = leaderboard.sql("SELECT turns, tool_calls, failure FROM results ORDER BY question_id", db=db)
    assert counts.to_numpy().tolist() == [[2, 1, "agent_timeout"], [1, 1, None], [1, 0, None]]
    query = (
        "SELECT turn, name, arguments ->> 'order' FROM parts WHERE type = 'tool_call' AND question_id = 't1'"
    )
    assert leaderboard.sql(query, db=db).to_numpy().tolist() == [[2, "cancel", "71"]]
    first = stored(db)[0]
    assert (first.transcript, first.verifier) == (TRANSCRIPT, [{"type": "text", "text": "=1 failed"}])
    assert list(first.transcript[1]["parts"][1]["arguments"]) == ["order", "cause"]
    for kind in ("parquet", "csv", "jsonl"):
        leaderboard.export(tmp_path / f"out.{kind}", db=db)
        back = read(tmp_path / f"out.{kind}").responses
        for ours, theirs in zip(stored(db), back, strict=True):
            ours.id = None
            assert ours == theirs
    leaderboard.import_results(tmp_path / "out.parquet", db=tmp_path / "b.duckdb")
    assert stored(tmp_path / "b.duckdb") == stored(db)


def test_a_transcript_is_replaced_and_removed_with_its_response(tmp_path, db):
    def records(result):
        chat = [ASKED, OPENAI[0], OPENAI[1] | {"content": result}, DONE]
        rows = [{"model": "m", "id": 1, "correct": True, "messages": [ASKED, *OPENAI, DONE]}]
        return write(tmp_path / "a.jsonl", json_lines(*rows, rows[0] | {"id": 2, "messages": chat}))

    results = "SELECT question_id, text FROM parts WHERE type = 'tool_result' ORDER BY 1"
    leaderboard.import_results(records("gone"))
    with pytest.raises(leaderboard.LeaderboardError, match="would differ"):
        leaderboard.import_results(records("kept"))
    leaderboard.import_results(records("kept"), replace=True)
    assert db.rows(results) == [("1", "ok"), ("2", "kept")]
    leaderboard.remove(model="m")
    assert db.rows("FROM transcripts") == []
