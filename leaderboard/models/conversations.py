"""Carry many conversations forward together, a round of calls at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Final

from leaderboard.models.backend import Deliver, Reply, Request
from leaderboard.models.methods.base import Answer, Conversation
from leaderboard.records import Step, Usage

_SUMMED: Final = ("input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens", "seconds", "cost")

# It is given the requests, and the number of the conversation that each belongs to.
Ask = Callable[[list[Request], list[int], Deliver], object]


def converse(
    conversations: Sequence[Conversation],
    ask: Ask,
    on_answer: Callable[[int, Answer], None] = lambda number, answer: None,
) -> list[Answer]:
    """Each one's answer, with the usage of all its calls. A failed call ends its conversation alone.

    `on_answer` is given the answers in order, each as soon as it and those before it are complete.
    """
    talks = [_Talk(conversation) for conversation in conversations]
    answers: list[Answer] = []

    def deliver(index: int, reply: Reply) -> None:
        number, place = calls[index]
        talks[number].hear(place, reply)
        while len(answers) < len(talks) and (answer := talks[len(answers)].answer):
            on_answer(len(answers), answer)
            answers.append(answer)

    while calls := [
        (number, place) for number, talk in enumerate(talks) for place in range(len(talk.requests))
    ]:
        ask(
            [talks[number].requests[place] for number, place in calls],
            [number for number, _ in calls],
            deliver,
        )
    return answers


class _Talk:
    """A conversation under way. It has either `requests` to be asked, or its `answer`."""

    def __init__(self, conversation: Conversation) -> None:
        self.requests = next(conversation)
        self.answer: Answer | None = None
        self._conversation = conversation
        self._round: dict[int, Reply] = {}
        self._heard: list[Reply] = []

    def hear(self, place: int, reply: Reply) -> None:
        self._round[place] = reply
        if len(self._round) < len(self.requests):
            return
        replies = [self._round.pop(each) for each in range(len(self.requests))]
        self._heard += replies
        for request, each in zip(self.requests, replies, strict=True):
            if each.text is None:
                self._end(Answer(request.messages, each))
                return
        try:
            self.requests = self._conversation.send(replies)
        except StopIteration as end:
            self._end(end.value)

    def _end(self, answer: Answer) -> None:
        self.requests, self.answer = [], _completed(answer, self._heard)


def _completed(answer: Answer, replies: list[Reply]) -> Answer:
    usage: Usage = answer.reply.usage.copy()
    for name in _SUMMED:
        if amounts := [reply.usage[name] for reply in replies if name in reply.usage]:
            usage[name] = round(sum(amounts), 9)
    steps: list[Step] = list(answer.steps)
    if answer.reply.reasoning:
        steps.append({"kind": "turn", "title": "Reasoning behind the reply", "text": answer.reply.reasoning})
    return Answer(answer.prompt, replace(answer.reply, usage=usage), steps, any(r.cut_off for r in replies))
