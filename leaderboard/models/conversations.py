"""Carry many conversations forward together, a round of calls at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from leaderboard.models.backend import ChatRequest, Reply
from leaderboard.models.methods import Answer, Conversation
from leaderboard.models.spending import totals
from leaderboard.records import Step

Ask = Callable[[list[ChatRequest]], list[Reply]]


def converse(conversations: Sequence[Conversation], ask: Ask) -> list[Answer]:
    """Each one's answer, with the usage of all its calls. A failed call ends its conversation alone."""
    waiting = {number: next(conversation) for number, conversation in enumerate(conversations)}
    heard: list[list[Reply]] = [[] for _ in conversations]
    answers: dict[int, Answer] = {}
    while waiting:
        asked, waiting = waiting, {}
        arrived = iter(ask([request for requests in asked.values() for request in requests]))
        for number, requests in asked.items():
            replies = [next(arrived) for _ in requests]
            heard[number] += replies
            step = _next_step(conversations[number], requests, replies)
            if isinstance(step, Answer):
                answers[number] = _completed(step, heard[number])
            else:
                waiting[number] = step
    return [answers[number] for number in range(len(conversations))]


def with_pictures(conversation: Conversation, pictures: tuple[str, ...]) -> Conversation:
    """The conversation with its question's pictures in every call, so that no method need know of them."""
    step: list[ChatRequest] | Answer = next(conversation)
    while not isinstance(step, Answer):
        replies = yield [replace(request, pictures=pictures) for request in step]
        step = _next_step(conversation, step, replies)
    return step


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
    usage = answer.reply.usage | totals(replies)
    steps: list[Step] = list(answer.steps)
    if answer.reply.reasoning:
        steps.append({"kind": "turn", "title": "Reasoning behind the reply", "text": answer.reply.reasoning})
    return Answer(answer.prompt, replace(answer.reply, usage=usage), steps, any(r.cut_off for r in replies))
