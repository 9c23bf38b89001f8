"""Messages as APIs and tools write them, read into turns with parts.

OpenAI's two APIs, Anthropic, Inspect, ATIF and our own exports have different names for the same few things.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from typing import Any

from leaderboard.errors import LeaderboardError
from leaderboard.formats.coerce import CellError, as_text, only, structure, text
from leaderboard.formats.files.json_io import parse_json
from leaderboard.records import Message, Part, Response, Turn
from leaderboard.text.transcripts import as_chat, final, replies, text_of

Json = dict[str, Any]

_TEXTS = ("text", "input_text", "output_text", "summary_text", "refusal")
_REASONING = ("reasoning", "thinking", "redacted_thinking")
_PICTURES = ("picture", "image", "image_url", "input_image", "computer_screenshot")
_KINDS = (*_TEXTS, *_REASONING, *_PICTURES, "message")
# These are endings, since each of a provider's own tools has its kinds, such as `web_search_call`.
_CALLS, _RESULTS = ("_call", "tool_use"), ("_call_output", "tool_result")
_ACTIONS = ("tool_call", "function_call", "tool_use", *_RESULTS)  # those that no user's data would be called
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id", "source_call_id")
_ABOUT_CALL = (*_CALL_IDS, "id", "type", "status", "result")
_ADDRESSES = ("source", "image_url", "file", "url", "path", "data", "file_id", "file_data")
_LONGEST_ADDRESS = 2000


def read_turns(messages: list[Json]) -> list[Turn]:
    """The turns of a list of messages.

    OpenAI's Responses API lists a turn's reasoning and calls beside its message, with no role. They join it here.
    """
    turns: list[Turn] = []
    is_open = False  # whether the last turn holds only such items
    for message in messages:
        found, role = read_parts(message), str(message.get("role", "assistant"))
        kinds = {part["type"] for part in found}
        if kinds & {"tool_result", "tool_call", "text"} == {"tool_result"}:
            role = "tool"  # Anthropic sends results in the user's name
        if turns and role == turns[-1]["role"] == "assistant" and (is_open or "role" not in message):
            turns[-1]["parts"] += found
        else:
            turns.append(Turn(role=role, parts=found))
        is_open = "role" not in message
    return turns


def read_parts(value: Any) -> list[Part]:
    """The parts of a message, or of its content: a text, a typed part, or a list of these."""
    if isinstance(value, list):
        return [part for each in value for part in read_parts(each)]
    if not isinstance(value, dict):
        return [Part(type="text", text=words)] if (words := as_text(value)) else []
    return list(_of_message(value) if "role" in value or value.get("type") == "message" else _typed(value))


def _of_message(message: Json) -> Iterator[Part]:
    if message.get("role") in ("tool", "function") and "parts" not in message:
        yield from _result(message, _first(message, *_CALL_IDS))
        return
    yield from _reasoning(_first(message, "reasoning_content", "reasoning"))
    yield from _content(_first(message, "content", "parts", "refusal"))
    calls = _first(message, "tool_calls", "function_call") or []
    for call in calls if isinstance(calls, list) else [calls]:
        yield _call(call) if isinstance(call, dict) else _other("tool_call", call)


def _content(value: Any) -> list[Part]:
    """An object that is no typed part, such as a structured reply, is data."""
    return read_parts(value if isinstance(value, list) or are_parts(value) else as_text(value))


def _typed(part: Json) -> Iterator[Part]:
    kind = str(part.get("type", "attachment"))
    if kind in _REASONING:
        yield from _reasoning(
            _first(part, *(() if part.get("redacted") else (kind, "text", "content")), "summary")
        )
    elif kind.endswith(_CALLS):
        yield (call := _call(part))
        if _first(part, "result", "output", "error"):  # a provider's own tool may be all in one part
            yield from _result(part, call["id"])
    elif kind.endswith(_RESULTS):
        yield from _result(part, _first(part, *_CALL_IDS, "id"))
    elif kind in _PICTURES:
        yield picture(kind, part)
    elif kind == "other" and "source" in part:
        yield _other(as_text(part.get("name")) or kind, part["source"], as_text(part.get("text")))
    elif kind in _TEXTS or part.get("text") is not None:
        yield from read_parts(as_text(_first(part, "text", "refusal")))
    else:
        yield _other(kind, part, _label(kind, _source(kind, part)))


def _first(fields: Json, *names: str) -> Any:
    """The first value under these names that is not null or empty."""
    return next((fields[name] for name in names if fields.get(name) not in (None, "", [])), None)


def _reasoning(value: Any) -> list[Part]:
    return [Part(type="reasoning", text=thought)] if (thought := content_text(value)) else []


def _call(call: Json) -> Part:
    nested = _first(call, "function", "custom")  # OpenAI has the name and the arguments in it
    fields = nested if isinstance(nested, dict) else call
    name, arguments = (
        _first(fields, "name", "function_name", "function"),
        _first(fields, "arguments", "input", "args"),
    )
    if name is None and arguments is None and fields.get("type") != "tool_call":
        name = str(fields.get("type", "")).removesuffix("_call")  # a provider's own tool
        arguments = {key: value for key, value in fields.items() if key not in _ABOUT_CALL}
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        with suppress(LeaderboardError):  # a model's invalid JSON stays as it wrote it
            arguments = parse_json(arguments, "")
    return Part(
        type="tool_call",
        id=as_text(_first(call, *_CALL_IDS, "id")) or "",
        name=as_text(name) or "",
        arguments={} if arguments is None else arguments,
    )


def _result(result: Json, call_id: Any) -> Iterator[Part]:
    """A tool's result, and after it the pictures and other parts that it holds."""
    error = result.get("error")
    output = _first(result, "content", "output", "result", "text")
    is_typed = are_parts(output) or not isinstance(output, list | dict)
    found = read_parts(output if is_typed else as_text(output))
    found += read_parts(as_text(error.get("message") if isinstance(error, dict) else error or None))
    part = Part(
        type="tool_result",
        id=as_text(call_id) or "",
        name=as_text(_first(result, "name", "function")) or "",
        text=text_of(each for each in found if each["type"] == "text"),
    )
    if error or result.get("is_error") or result.get("failed"):
        part["failed"] = True
    yield part
    yield from (each for each in found if each["type"] != "text")


def picture(kind: str, part: Json) -> Part:
    """A picture's part. An export gives the digest of one that it holds elsewhere."""
    source = _source(kind, part)
    label = as_text(part.get("text")) or _label(kind, source)
    if not source:
        digest = part.get("digest")
        return Part(type="picture", text=label) | ({"digest": digest} if isinstance(digest, str) else {})
    if isinstance(given := part.get("source"), dict) and given.get("type") == "base64":
        source = f"data:{given.get('media_type')};base64,{source}"
    return Part(type="picture", text=label, source=source)


def _other(kind: str, part: Any, label: str | None = None) -> Part:
    return Part(type="other", name=kind, text=label or f"[{kind}]", source=as_text(part) or "")


def _source(kind: str, part: Json) -> str:
    """Where a part says that its medium is, or the medium itself. Empty if it does not say."""
    found = part.get(kind) or part
    for key in _ADDRESSES:
        found = found.get(key) or found if isinstance(found, dict) else found
    return found if isinstance(found, str) else ""


def _label(kind: str, source: str) -> str:
    """A medium's name in a text, such as `[image_url: cat.png]`. It may be all that tells two questions apart."""
    return f"[{kind}: {address(source)}]" if source else f"[{kind}]"


def address(medium: str) -> str:
    """Where a medium is; or a digest of it, where it is given whole."""
    whole = medium.startswith("data:") or len(medium) > _LONGEST_ADDRESS
    return (
        f"data {blake2b(medium.encode('utf-8', 'replace'), digest_size=6).hexdigest()}" if whole else medium
    )


def are_parts(value: Any) -> bool:
    """Whether the value is one or more typed parts of one message.

    Objects with a `text` but no `type` could as well be samples, so they are not taken for parts.
    """
    parts = value if isinstance(value, list) else [value]
    kinds = [part.get("type") if isinstance(part, dict) else None for part in parts]
    whole_messages = kinds.count("message") == len(kinds) > 1
    is_known = any(kind in _KINDS or str(kind).endswith(_ACTIONS) for kind in kinds)
    return all(kinds) and is_known and not whole_messages


def content_text(content: Any) -> str:
    """A message's content as one text, without its reasoning."""
    return text_of(final(_content(content)))


def chat_turns(value: Any) -> list[Turn] | None:
    """The turns of a chat, given as a list or as a text that spells one. None if the value is no chat."""
    listed = structure(value) if type(value) is str and value.startswith("[") and "role" in value else value
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        return None
    is_chat = any("role" in each for each in listed) and all(
        each.keys() & {"role", "type"} for each in listed
    )
    return read_turns(listed) if is_chat else None


def prompt(value: Any) -> str | list[Message] | None:
    """Text, or a chat. Text that would pass for a chat is written as a JSON string."""
    if type(value) is str and value.startswith('"') and value.lstrip('"\\').startswith("["):
        try:
            inner = json.loads(value)
        except ValueError:
            return value
        return str(inner) if prompt(inner) != inner else value
    value = only(value) if isinstance(only(value), str) else value
    if turns := chat_turns(value):
        return as_chat(turns)
    return None if value == [] else content_text(value) if are_parts(value) else text(value)


def as_prompt(value: Any) -> str | list[Message] | None:
    """Like `prompt`, with any other list or object written as JSON."""
    try:
        return prompt(value or None)
    except CellError:
        return as_text(value)


def keep_transcript(response: Response, turns: list[Turn], *, given: int = 0, is_trial: bool = False) -> None:
    """Keep a conversation as the response's transcript, if its prompt and reply do not say it all.

    An agent's trial is always kept, and its prompt is only what came before the model's first turn. A conversation
    is a trial if the model called a tool. `given` is how many of its turns were written for it, as examples are.
    """
    own = replies(turns)[given:]
    start = own[0] if own else len(turns)
    is_trial = is_trial or any(
        part["type"] == "tool_call" for turn in turns[start:] for part in turn["parts"]
    )
    kinds = {
        part["type"]
        for place, turn in enumerate(turns, 1)
        for part in turn["parts"]
        if part["type"] != "reasoning" or place < len(turns)  # the reply's own is kept with it
    }
    if is_trial or kinds - {"text"}:
        response.transcript = turns or None
    if is_trial and turns:
        response.prompt = as_chat(turns[:start]) or None


def keep_trial(response: Response, turns: list[Turn]) -> None:
    """Give a response an agent's whole trial. Its reply is the model's last turn."""
    keep_transcript(response, turns, is_trial=True)
    for last in replies(turns)[-1:]:
        response.response = text_of(final(turns[last]["parts"])) or None
