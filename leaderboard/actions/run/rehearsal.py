"""`--dry-run`: what a plan would cost, found by playing it against a model that says nothing."""

from dataclasses import dataclass

from leaderboard.actions.run.plan import Plan
from leaderboard.models.backend import Reply, Request, request_key
from leaderboard.models.conversations import converse
from leaderboard.records import Message

_BYTES_PER_TOKEN = 4


@dataclass
class Cost:
    calls: int = 0
    input_tokens: int = 0  # an estimate, without the model's own earlier turns
    max_output_tokens: int = 0


def rehearse(plan: Plan) -> Cost:
    cost, seen = Cost(), set()

    def count(requests: list[Request]) -> list[Reply]:
        for request in requests:
            if (key := request_key("", request)) not in seen:
                seen.add(key)
                size = sum(len(message["content"].encode(errors="replace")) for message in request.messages)
                cost.calls += 1
                cost.input_tokens += -(-size // _BYTES_PER_TOKEN)
                cost.max_output_tokens += request.max_tokens
        return [Reply("", {})] * len(requests)

    if plan.items:
        converse(plan.conversations([*plan.validation, *plan.items]), count)
    return cost


def first_prompt(plan: Plan) -> list[Message]:
    [conversation] = plan.conversations(plan.items[:1])
    return next(conversation)[0].messages
