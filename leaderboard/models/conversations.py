"""Carry many conversations forward together, a round of calls at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Final

from leaderboard.models.backend import Reply, Request
from leaderboard.models.methods.base import Answer, Conversation
from leaderboard.records import Step, Usage

_SUMMED: Final = ("input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens", "seconds", "cost")

Ask = Callable[[list[Request]], list[Reply]]


def converse(conversations: Sequence[Conversation], ask: Ask) -> list[Answer]:
    """Each one's answer, with the usage of all its calls. A failed call ends its conversation alone."""
    waiting = {number: next(conversation) for number, conversation in enumerate(conversations)}
    heard: list[list[Reply]] = [[] for _ in conversations]
    answers: dict[int, Answer] = {}
    while waiting:
        replies = iter(ask([request for requests in waiting.values() for request in requests]))
        asked, waiting = waiting, {}
        for number, requests in asked.items():
            own = list(islice(replies, len(requests)))
            heard[number] += own
            failed = [
                Answer(q.messages, reply)
                for q, reply in zip(requests, own, strict=True)
                if reply.text is None
            ]
            if failed:
                answers[number] = failed[0]
                continue
            try:
                waiting[number] = conversations[number].send(own)
            except StopIteration as end:
                answers[number] = end.value
    return [_completed(answers[number], replies) for number, replies in enumerate(heard)]


def _completed(answer: Answer, replies: list[Reply]) -> Answer:
    usage: Usage = answer.reply.usage.copy()
    for name in _SUMMED:
        if amounts := [reply.usage[name] for reply in replies if name in reply.usage]:
            usage[name] = round(sum(amounts), 9)
    steps: list[Step] = list(answer.steps)
    if answer.reply.reasoning:
        steps.append({"kind": "turn", "title": "Reasoning behind the reply", "text": answer.reply.reasoning})
    return Answer(answer.prompt, replace(answer.reply, usage=usage), steps, any(r.cut_off for r in replies))
