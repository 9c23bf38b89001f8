import pytest

from leaderboard.formats.logs.inspect_samples import solver_usage
from leaderboard.models.token_counts import token_counts

OURS = {"input_tokens": 100, "cached_tokens": 60, "output_tokens": 30, "reasoning_tokens": 20}
DETAILS = {
    "prompt_tokens_details": {"cached_tokens": 60},
    "completion_tokens_details": {"reasoning_tokens": 20},
}
SHAPES = {
    "ours": OURS,
    "chat": {"prompt_tokens": 100, "completion_tokens": 30, "total_tokens": 130, **DETAILS},
    "chat, reasoning apart": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 130, **DETAILS},
    "gateway": {"prompt_tokens": 100, "completion_tokens": 30, "cache_read_input_tokens": 60, **DETAILS},
    "anthropic": {
        "input_tokens": 40,
        "cache_read_input_tokens": 60,
        "output_tokens": 30,
        "reasoning_tokens": 20,
    },
    "google": {
        "promptTokenCount": 100,
        "cachedContentTokenCount": 60,
        "candidatesTokenCount": 10,
        "thoughtsTokenCount": 20,
    },
    "inspect": {
        "input_tokens": 40,
        "input_tokens_cache_read": 60,
        "output_tokens": 10,
        "reasoning_tokens": 20,
        "total_tokens": 130,
    },
    "older inspect": {
        "input_tokens": 100,
        "input_tokens_cache_read": 60,
        "output_tokens": 30,
        "reasoning_tokens": 20,
        "total_tokens": 130,
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_token_is_counted_once(shape):
    assert token_counts(SHAPES[shape]) == OURS


def test_inspect_counts_every_turn_of_the_solver_and_none_of_the_judge():
    output = {"model": "m", "usage": OURS | {"total_cost": 0.25}, "time": 2}
    call = {"event": "model", "output": output}
    events = [call, call, {"event": "span_begin", "type": "scorer"}, call]
    twice = {name: 2 * amount for name, amount in OURS.items()}
    assert solver_usage({"output": output, "events": events}, 2) == twice | {
        "cost": 0.5,
        "seconds": 4,
        "calls": 2,
    }
    totals = {"model_usage": {"a/judge": OURS, "a/m": twice}, "working_time": 5}
    assert solver_usage({"output": output, **totals}, 2) == twice | {"seconds": 5, "calls": 2}
    assert solver_usage({"output": output, **totals}, 1) == OURS | {"cost": 0.25, "seconds": 2}
