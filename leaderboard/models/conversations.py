"""Carry many conversations forward together, a round of calls at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Final

from leaderboard.models.backend import ChatRequest, Reply
from leaderboard.models.methods import Answer, Conversation
from leaderboard.records import Step, Usage

_SUMMED: Final = ("input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens", "seconds", "cost")

# It is given the requests, and the number of the conversation that each belongs to.
Ask = Callable[[list[ChatRequest], list[int]], list[Reply]]


def converse(conversations: Sequence[Conversation], ask: Ask) -> list[Answer]:
    """Each one's answer, with the usage of all its calls. A failed call ends its conversation alone."""
    waiting = {number: next(conversation) for number, conversation in enumerate(conversations)}
    heard: list[list[Reply]] = [[] for _ in conversations]
    answers: dict[int, Answer] = {}
    while waiting:
        asked, waiting = waiting, {}
        owners = [number for number, requests in asked.items() for _ in requests]
        arrived = iter(ask([request for requests in asked.values() for request in requests], owners))
        for number, requests in asked.items():
            replies = [next(arrived) for _ in requests]
            heard[number] += replies
            step = _next_step(conversations[number], requests, replies)
            if isinstance(step, Answer):
                answers[number] = _completed(step, heard[number])
            else:
                waiting[number] = step
    return [answers[number] for number in range(len(conversations))]


def _next_step(
    conversation: Conversation, requests: list[ChatRequest], replies: list[Reply]
) -> list[ChatRequest] | Answer:
    """What a conversation asks after these replies, or its answer if it has ended."""
    for request, reply in zip(requests, replies, strict=True):
        if reply.text is None:
            return Answer(request.messages, reply)
    try:
        return conversation.send(replies)
    except StopIteration as end:
        answer: Answer = end.value
        return answer


def _completed(answer: Answer, replies: list[Reply]) -> Answer:
    """The answer, with the usage of all these replies, and its reasoning as a step."""
    usage: Usage = answer.reply.usage.copy()
    for name in _SUMMED:
        if amounts := [reply.usage[name] for reply in replies if name in reply.usage]:
            usage[name] = round(sum(amounts), 9)
    steps: list[Step] = list(answer.steps)
    if answer.reply.reasoning:
        steps.append({"kind": "turn", "title": "Reasoning behind the reply", "text": answer.reply.reasoning})
    return Answer(answer.prompt, replace(answer.reply, usage=usage), steps, any(r.cut_off for r in replies))
