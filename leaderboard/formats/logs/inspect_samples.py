"""One of Inspect's samples, as a response with its scores."""

import math
import re
from itertools import pairwise, takewhile
from typing import Any

from leaderboard.formats.coerce import as_score, as_text, as_texts, index
from leaderboard.formats.logs.metadata import as_tags, as_usage
from leaderboard.formats.logs.question_fields import as_extracted
from leaderboard.formats.logs.samples import Log, Sample, Score, new_response, reply_steps
from leaderboard.formats.messages import content_text, keep_transcript, read_parts, read_turns
from leaderboard.models.token_counts import token_counts
from leaderboard.records import UNSPECIFIED, Example, Message, Response, Step
from leaderboard.text import preview
from leaderboard.text.options import as_label, option_text
from leaderboard.text.prompts import shows_options
from leaderboard.text.transcripts import as_chat, tool_calls

Json = dict[str, Any]
_ATTACHMENT = "attachment://"
# Correct, incorrect, partial and no answer: grades, not options.
_GRADES = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
_WORDS = {"yes": 1.0, "no": 0.0}
_PLAIN_SOLVERS = ("", "generate", "system_message", "user_message", "prompt_template", "chain_of_thought")
_EXCEPTION = re.compile(r"([A-Z]\w{2,60})\(")


def sample_of(log: Log, given: Json, scorers: dict[str, str | None]) -> Sample:
    """One of Inspect's samples as ours. `scorers` has each that the log declares, with the model that it would ask."""
    attachments = given.get("attachments") or (given.get("transcript") or {}).get("content") or {}
    response = _response(given, attachments, log)
    if tool_calls(response.transcript or ()):
        as_agent(log)
    if log.is_agent or given.get("limit"):
        response.failure = _failure(given)
    stored = given.get("scores") or (
        {next(iter(scorers), "score"): given["score"]} if given.get("score") else {}
    )
    calls = _judge_calls(given) if stored else {}
    scores = {}
    for scorer, score in stored.items():
        evidence = _evidence(
            score, response, attachments, calls.get(scorer), scorers.get(scorer) or log.model
        )
        values = score["value"]
        parts = (
            {f"{scorer}/{key}": values[key] for key in values}
            if isinstance(values, dict)
            else {scorer: values}
        )
        for name, value in parts.items():
            unread = (
                value == "N"
                or score.get("reason") == "invalid_response_format"
                or (score.get("answer") == "" and evidence.judge_reply is None)
            )
            if isinstance(value, str) and value in _GRADES:
                log.accuracies.add(name)
            scores[name] = evidence._replace(value=_number(value), answered=not unread)
    if invalidation := given.get("invalidation"):
        why = f"The sample was invalidated: {invalidation.get('reason') or 'no reason was given'}."
        scores = {name: score._replace(value=math.nan, explanation=why) for name, score in scores.items()}
        log.task_notes[:] = {*log.task_notes, "samples that were invalidated are unscored."}
    return Sample(log, response, scores)


def as_agent(log: Log) -> None:
    """Make the log's scaffold its method, without the solvers that only add a prompt or ask for a reply."""
    solvers = [name for name in log.settings["scaffold"].split("+") if name not in _PLAIN_SOLVERS]
    if solvers and not log.is_agent:
        log.method = " ".join(["+".join(solvers), *({log.method} - {UNSPECIFIED})])
    log.is_agent = True


def _failure(given: Json) -> str | None:
    """The limit that a sample ran into, or the name of the exception that ended it."""
    if limit := given.get("limit"):
        return f"{limit.get('type')} limit"
    if not (error := given.get("error")):
        return None
    named = _EXCEPTION.match(str(error.get("message") if isinstance(error, dict) else error))
    return named[1] if named else "exception"


def _number(value: Any) -> float | None:
    if isinstance(value, str) and (value in _GRADES or value.lower() in _WORDS):
        return _GRADES.get(value, _WORDS.get(value.lower()))
    return as_score(value)


def _resolved(value: Any, attachments: Json) -> Any:
    """The value with each `attachment://` reference replaced by the long text that Inspect stores once."""
    if isinstance(value, str):
        return attachments.get(value[len(_ATTACHMENT) :], value) if value.startswith(_ATTACHMENT) else value
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    return (
        {key: _resolved(item, attachments) for key, item in value.items()}
        if isinstance(value, dict)
        else value
    )


def _text(content: Any, attachments: Json) -> str:
    return content_text(_resolved(content, attachments))


def _messages(turns: list[Json], attachments: Json) -> list[Message]:
    return as_chat(read_turns(_resolved(turns, attachments)))


def _response(given: Json, attachments: Json, log: Log) -> Response:
    asked, output = given["input"], given.get("output") or {}
    opening = (
        _messages(asked, attachments)
        if isinstance(asked, list)
        else [Message(role="user", content=_text(asked, attachments))]
    )
    question = next((turn["content"] for turn in reversed(opening) if turn["role"] == "user"), None)
    replies = output.get("choices") or []
    transcript = read_turns(_resolved(given.get("messages") or [], attachments))
    turns = as_chat(transcript)
    last_reply = max((n for n, turn in enumerate(turns) if turn["role"] == "assistant"), default=len(turns))
    answered = replies and any(turn["role"] == "user" for turn in turns[:last_reply])
    stop = replies[0].get("stop_reason") if replies else None
    shown_turns = sum(turn["role"] == "assistant" for turn in opening)
    own_turns = sum(turn["role"] == "assistant" for turn in turns) - shown_turns
    failure = given.get("error") or output.get("error")
    response = new_response(
        given["id"],
        question=question,
        gold=as_texts(_resolved(given.get("target"), attachments)),
        tags=as_tags(_resolved(given.get("metadata"), attachments), log.definition.get("cluster")),
        trial=index(int(given.get("epoch", 1)) - 1),
        prompt=(turns[:last_reply] if answered else turns) or None,
        examples=[
            Example(question=first["content"], answer=second["content"])
            for first, second in pairwise(opening[:-1])
            if (first["role"], second["role"]) == ("user", "assistant")
        ]
        or None,
        steps=_steps(replies, attachments),
        usage=as_usage(
            **solver_usage(given, own_turns),
            finish_reason=stop,
            model_version=output.get("model"),
            error=failure.get("message") or "no message" if isinstance(failure, dict) else failure,
        ),
    )
    keep_transcript(response, transcript, given=shown_turns, is_trial=log.is_agent)
    if output.get("completion") or replies:
        response.response = _text(
            output.get("completion") or replies[0]["message"].get("content"), attachments
        )
    if options := [_text(option, attachments) for option in given.get("choices") or ()]:
        response.gold = [as_label(gold, options) for gold in response.gold]
        # A sample that failed before its solver ran has a bare prompt, whatever its format.
        if (
            response.prompt is None
            or response.response is None
            or shows_options(response.prompt, question, options)
        ):
            response.choices = options
        else:
            response.gold = [option_text(gold, options) for gold in response.gold]
    return response


def _steps(replies: list[Json], attachments: Json) -> list[Step] | None:
    contents = [_resolved(reply["message"].get("content"), attachments) for reply in replies]
    thoughts = [part["text"] for part in read_parts(contents[:1]) if part["type"] == "reasoning"]
    return reply_steps(thoughts, list(map(content_text, contents)))


def _judge_calls(given: Json) -> dict[str, Json]:
    """The last call that each scorer made to a model. A custom judge leaves no other trace."""
    calls, scorer = {}, None
    for event in given.get("events") or ():
        if event.get("type") == "scorer":
            scorer = event.get("name")
        elif scorer and event.get("event") == "model":
            pool = (given.get("events_data") or {}).get("messages") or []
            pooled = [turn for start, end in event.get("input_refs") or () for turn in pool[start:end]]
            calls[scorer] = event | {"input": event.get("input") or pooled}
    return calls


def _evidence(
    score: Json, response: Response, attachments: Json, call: Json | None, judge: str | None
) -> Score:
    """What a score says besides its value: the answer that was read, the explanation, and the judge's call."""
    explanation = _text(score.get("explanation"), attachments).strip()
    if explanation == (response.response or "").strip():  # the built-in scorers repeat the reply
        explanation = ""
    extracted = as_extracted(_resolved(score.get("answer"), attachments), response.choices)
    grading = (score.get("metadata") or {}).get("grading")
    if (
        isinstance(grading, list)
        and len(grading) > 1
        and all(isinstance(turn, dict) and "role" in turn for turn in grading)
    ):
        turns = _messages(grading, attachments)
    elif call and (replies := (call.get("output") or {}).get("choices")):
        turns = _messages([*call["input"], replies[0]["message"]], attachments)
    else:
        return Score(math.nan, extracted, explanation=explanation or None)
    reply = turns[-1]["content"]
    said = preview(explanation, 300) if explanation == reply.strip() else explanation
    return Score(
        math.nan,
        extracted,
        True,
        said or None,
        as_text(call.get("model")) if call else judge,
        turns[:-1] or None,
        reply,
    )


def solver_usage(sample: Json, turns: int) -> Json:
    """What a sample used: every call of its solver, and none of its scorers'.

    `turns` is how often the model replied. Only the events tell the solver's calls from a scorer's.
    """
    solving = takewhile(
        lambda event: event.get("type") not in ("scorer", "scorers"), sample.get("events") or ()
    )
    outputs = [event.get("output") or {} for event in solving if event.get("event") == "model"]
    calls = [_call(output) for output in outputs if output.get("usage")]
    last = _call(output := sample.get("output") or {})
    if len(calls) > 1:
        in_all = set.intersection(*map(set, calls)) | {
            name for call in calls for name in call if "_tokens" in name
        }
        return {name: sum(call.get(name, 0) for call in calls) for name in sorted(in_all)} | {
            "calls": len(calls)
        }
    if calls or turns < 2:
        return last or next(iter(calls), {})
    # The sample's totals are by model, and the first to be called is the solver's.
    by_model = sample.get("model_usage") or {}
    own = [used for name, used in by_model.items() if name.endswith(str(output.get("model")))] or [
        *by_model.values()
    ]
    return token_counts(own[0]) | {"seconds": sample.get("working_time"), "calls": turns} if own else {}


def _call(output: Json) -> Json:
    return token_counts(output.get("usage")) | ({"seconds": output["time"]} if output.get("time") else {})
