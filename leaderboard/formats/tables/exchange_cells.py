"""What a plain record says was asked and answered: its question, prompt, reply and transcript."""

from typing import Any

from leaderboard.errors import option
from leaderboard.formats import coerce, messages
from leaderboard.formats.files.opening import Noter
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.tables.columns import BESIDE_CHAT, Layout
from leaderboard.records import Message, Part, Response, Turn
from leaderboard.text.transcripts import as_chat, final, replies, text_of

_NO_FAILURE = (*coerce.GAPS, "unset", "false", "0", "no")


def read_exported(row: TableRow, layout: Layout, response: Response) -> None:
    """Fill in an export's texts, each from its own column."""
    response.question, response.response = (
        row.text(layout.columns.get(at)) for at in ("question", "response")
    )
    response.prompt = layout.optional(row, "prompt", messages.prompt)
    response.transcript = layout.optional(row, "transcript", _exported_turns)


def read_exchange(row: TableRow, layout: Layout, response: Response, note: Noter) -> None:
    """Fill in the question, the prompt, the reply and the transcript.

    A chat is the prompt, wherever it stands. With no column of responses, it can hold the reply too.
    """
    column = layout.columns.get
    prompt, question, recorded = (
        row.cells.get(column(at, "")) for at in ("prompt", "question", "transcript")
    )
    sent, asked, trial = map(messages.chat_turns, (prompt, question, recorded))
    if not (trial or coerce.is_blank(recorded) or recorded in ([], "[]")):
        note(f"ignored {column('transcript')!r} where it is no list of messages with roles")
    response.prompt = as_chat(sent) if sent else layout.optional(row, "prompt", messages.prompt)
    response.question = last_asked(as_chat(asked)) if asked else row.read(column("question"), _question)
    if not response.prompt and (chat := asked or trial):
        response.prompt = as_chat(chat)
    reply = row.read(column("response"), _reply)
    response.response = None if reply is None else text_of(final(reply), reasoning=True)
    turns = trial or sent or asked or _one_turn(question if coerce.is_blank(prompt) else prompt)
    if not (trial or _ends_in_reply(turns)) and reply:
        turns = [*turns, Turn(role="assistant", parts=reply)]
    elif "response" not in layout.columns and (last := _last_reply(turns, is_trial=bool(trial))):
        response.response = text_of(final(turns[last]["parts"]), reasoning=True)
        response.prompt = as_chat(turns[:last])
        note("each chat's last turn was read as the response")
    # A row with a reply of its own continues its chat, whose turns the model may never have written.
    given = len(replies(turns)) - 1 if reply and not (trial or _ends_in_reply(sent or asked or [])) else 0
    messages.keep_transcript(response, turns, given=given, is_trial=bool(trial))
    if asked and turns is asked and isinstance(response.prompt, list):
        response.question = last_asked(response.prompt)
    if system := row.read(column("system_prompt"), _parts):
        name = layout.columns["system_prompt"]
        is_vague = "system_prompt" in layout.assumed and fold(name) in BESIDE_CHAT
        if trial or sent or asked or (response.prompt and not is_vague):
            _open_with(response, Turn(role="system", parts=system))
        elif response.prompt:
            cure = f"if it is a system prompt, pass {option('columns')} system_prompt={name}"
            note(f"ignored {name!r} where the prompt is no chat; {cure}")
        else:
            note(f"ignored {name!r} where no prompt is recorded")


def _open_with(response: Response, system: Turn) -> None:
    """Put a system prompt before the prompt and the transcript, unless the prompt has it already."""
    sent, [first] = response.prompt or [], as_chat([system])
    chat = [Message(role="user", content=sent)] if isinstance(sent, str) else sent
    if not (chat and chat[0]["content"].startswith(first["content"])):
        response.prompt = [first, *chat]
        response.transcript = response.transcript and [system, *response.transcript]


def read_ending(row: TableRow, layout: Layout, response: Response) -> None:
    """Fill in what is recorded of a trial's end: the cause of its failure, and the verifier's output."""
    if "failure" in layout.columns:
        response.failure = layout.optional(row, "failure", _failure)
    if "verifier" in layout.columns:
        response.verifier = layout.optional(row, "verifier", _parts)


def holds_reply(row: TableRow, layout: Layout) -> bool:
    """Whether the row has a chat that ends in the model's reply."""
    column = layout.columns.get("prompt") or layout.columns.get("question")
    turns = messages.chat_turns(row.cells.get(column or ""))
    return _last_reply(turns or [], is_trial=False) is not None


def last_asked(chat: list[Message]) -> str:
    return next((turn for turn in reversed(chat) if turn["role"] == "user"), chat[-1])["content"]


def _ends_in_reply(turns: list[Turn]) -> bool:
    return len(turns) > 1 and turns[-1]["role"] == "assistant"


def _last_reply(turns: list[Turn], *, is_trial: bool) -> int | None:
    """The place of the reply in a chat. In an agent's, a tool or the user may have the last word."""
    is_trial = is_trial or any(turn["role"] == "tool" for turn in turns)
    return max(replies(turns), default=None) if is_trial or _ends_in_reply(turns) else None


def _one_turn(asked: Any) -> list[Turn]:
    return [Turn(role="user", parts=parts)] if (parts := messages.read_parts(asked)) else []


def _question(value: Any) -> str | None:
    """A question as one text. Its turns or its parts are joined."""
    if isinstance(value, list) and value and all(isinstance(turn, str) for turn in value):
        return "\n\n".join(value)
    return messages.content_text(value) if messages.are_parts(value) else coerce.text(value)


def _reply(value: Any) -> list[Part] | None:
    if (isinstance(value, dict) and value.get("role") == "assistant") or messages.are_parts(value):
        return messages.read_parts(value)
    return None if (words := coerce.text(value)) is None else messages.read_parts(words)


def _exported_turns(value: Any) -> list[Turn] | None:
    if coerce.is_blank(value):
        return None
    if (turns := messages.chat_turns(value)) is None:
        raise coerce.CellError("it is not as the export wrote it; undo the edit")
    return turns


def _failure(value: Any) -> str | None:
    cause = (coerce.as_text(value) or "").strip()
    return None if cause.lower() in _NO_FAILURE else cause


def _parts(value: Any) -> list[Part] | None:
    listed = coerce.structure(value)
    return messages.read_parts(listed if messages.are_parts(listed) else coerce.as_text(value)) or None
