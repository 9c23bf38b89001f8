import json

import pytest

from leaderboard.models.completions import read_fault, read_reply

UPSTREAM = {"cost_details": {"upstream_inference_cost": 0.5}}


@pytest.mark.parametrize(
    ("message", "headers", "seconds"),
    [
        ("Please try again in 4.77s. Need more?", {}, 4.77),
        ("Please try again in 1m30.5s.", {}, 90.5),
        ("Please try again in 20ms.", {}, 0.02),
        ("Please try again in 2h3m4s", {}, 7384),
        ("Try again in 50 seconds.", {}, 50),
        ("Retry after 2 minutes", {}, 120),
        ("Please retry in 45.5s.", {"retry-after": "45"}, 45.5),
        ("Slow down.", {"retry-after": "7"}, 7),
        ("Try again in a while; the limit is 3 messages.", {}, None),
        ("Slow down.", {"retry-after": "nan"}, None),
        ("Slow down.", {"retry-after": "Thu, 01 Jan 1970 00:00:00 GMT"}, None),
    ],
)
def test_the_wait_is_read_wherever_the_server_puts_it(message, headers, seconds):
    assert read_fault(429, json.dumps({"error": {"message": message}}), headers).wait == seconds


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        ({"object": "error", "message": "Bad.", "code": 400}, "Bad"),
        ({"error": "Bad"}, "Bad"),
        ({"detail": "Bad"}, "Bad"),
        ([{"error": {"message": "Bad"}}], "Bad"),
        (
            {"error": {"message": "Upstream", "metadata": {"raw": '{"error": {"message": "Bad"}}'}}},
            "Upstream: Bad",
        ),
        ([], "[]"),
    ],
)
def test_an_error_is_reduced_to_its_message(body, sentence):
    assert str(read_fault(400, json.dumps(body), {})) == f"HTTP 400: {sentence}"


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ({"completion_tokens_details": {"reasoning_tokens": 4}, "total_tokens": 15}, {"reasoning_tokens": 4}),
        ({"total_tokens": 115}, {"output_tokens": 105, "reasoning_tokens": 100}),
        ({"prompt_tokens_details": {"cached_tokens": 8}}, {"cached_tokens": 8}),
        ({"prompt_cache_hit_tokens": 8, "cost": 0.5}, {"cached_tokens": 8, "cost": 0.5}),
        ({"prompt_tokens_details": {"cache_write_tokens": 8}}, {"cache_write_tokens": 8}),
        ({"cost": 0, "is_byok": True, **UPSTREAM}, {"cost": 0.5}),
        ({"cost": 0.25, "is_byok": True, **UPSTREAM}, {"cost": 0.75}),
        ({"cost": 0.5, "is_byok": False, **UPSTREAM}, {"cost": 0.5}),
        ({"cost": 0.5, **UPSTREAM}, {"cost": 0.5}),
        ({"cost": 0, "is_byok": True}, {}),
        ({"cost": {"request_cost": 0.25, "total_cost": 0.5}}, {"cost": 0.5}),
        ({"completion_tokens": None, "total_tokens": 15}, {"reasoning_tokens": 5}),
        ({"prompt_tokens_details": None, "total_tokens": "many", "cost": -1}, {}),
    ],
)
def test_every_token_and_charge_is_counted_once(sent, kept):
    body = {
        "choices": [{"message": {"content": "B"}}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5} | sent,
    }
    assert (
        read_reply(json.dumps(body), 1).usage == {"input_tokens": 10, "output_tokens": 5, "seconds": 1} | kept
    )
