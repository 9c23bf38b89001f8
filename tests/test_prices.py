from datetime import date

import pytest

from leaderboard.prices import dollars, find_price
from leaderboard.store.usage import list_rates

OWN_SERVER = "http://localhost:11434/v1"


@pytest.mark.parametrize(
    ("model", "url", "provider"),
    [
        ("gpt-4o", None, "openai"),
        ("openai/gpt-4o", None, "openai"),
        ("deepseek-chat", None, "deepseek"),
        ("gpt-4o-2024-08-06", "https://api.openai.com/v1", "openai"),
        ("openai/gpt-4o", "https://openrouter.ai/api/v1", "openrouter"),
        ("models/gemini-2.5-flash", "https://generativelanguage.googleapis.com/v1beta/openai", "google"),
        ("claude-sonnet-4-5", OWN_SERVER, "anthropic"),
        ("deepseek-r1:8b", OWN_SERVER, None),
        ("gpt-oss-20b", OWN_SERVER, None),
        ("someone/gpt-4o", OWN_SERVER, None),
        ("google/flan-t5-base", None, None),
        ("whisper-large-v3", "https://api.groq.com/openai/v1", None),
        ("", None, None),
        ("openrouter/openai/gpt-4o", None, "openrouter"),
        ("openrouter/openai/gpt-4o", "https://openrouter.ai/api/v1", "openrouter"),
        ("openai-api/groq/openai/gpt-oss-20b", None, "groq"),
        ("openai-api/mine/openai/gpt-oss-20b", None, None),
        ("openai/gpt-oss-20b", OWN_SERVER, None),
        ("vllm/openai/gpt-oss-20b", None, None),
    ],
)
def test_a_price_is_that_of_whoever_would_send_the_bill(model, url, provider):
    price = find_price(model, url)
    assert (price and price.provider.id) == provider


@pytest.mark.parametrize(
    ("model", "version", "name"),
    [
        ("prod", "gpt-4o-2024-08-06", "OpenAI's list price for gpt-4o"),
        ("openai-api/gateway/prod", "gpt-4o-2024-08-06", "OpenAI's list price for gpt-4o"),
        ("ollama/deepseek-r1", "deepseek-r1", "None"),
        ("ollama/gpt-4o", "gpt-4o", "None"),
        ("mine/deepseek-r1", "deepseek-r1", "None"),
    ],
)
def test_the_servers_name_for_a_model_does_not_say_who_served_it(model, version, name):
    assert str(find_price(model, None, version)) == name


@pytest.mark.parametrize(
    ("settings", "names", "input_price"),
    [
        ({"date": "2025-05-01"}, ["o3"], 10),
        ({"date": "2025-07-01T08:00:00+02:00"}, ["o3"], 2),
        ({"date": "2025-03-01T20:00:00+00:00"}, ["deepseek-chat"], 0.135),
        ({"date": "2025-03-01"}, ["deepseek-chat"], 0.27),
        ({"created": "2025-05-01T08:00:00+00:00"}, ["o3"], 10),
        ({}, ["o3"], None),
        ({"date": "last spring"}, ["o3"], None),
        ({"backend": "server"}, ["o3"], 2),
        ({}, ["gemini-2.5-pro"], 1.25),  # its price changed only after the import
        ({"backend": "local"}, ["gpt-4o"], None),
        ({"tool": "lighteval"}, ["openai/gpt-oss-20b"], None),
        ({"model": "gpt-4o-mini"}, ["gpt-4o"], 0.15),
        ({"model": "ollama/deepseek-r1"}, ["deepseek-r1"], None),
        ({}, ["renamed", "gpt-4o"], 2.5),
        ({}, ["gpt-4o-mini", "gpt-4o"], None),
    ],
)
def test_a_list_price_comes_from_what_the_source_recorded(settings, names, input_price):
    rates = list_rates(settings, names, None, stored=date(2026, 1, 1))
    assert (rates[0].input_price if rates else None) == input_price


def test_cache_writes_cost_more():
    usage = {"input_tokens": 1000, "cache_write_tokens": 600, "output_tokens": 0}
    assert find_price("claude-sonnet-4-5").cost(usage) == pytest.approx((400 * 3 + 600 * 3.75) / 1e6)


def test_cached_tokens_are_cheaper_and_reasoning_is_counted_once():
    price = find_price("gpt-4o")
    usage = {"input_tokens": 1000, "cached_tokens": 600, "output_tokens": 100, "reasoning_tokens": 80}
    assert price.cost(usage) == pytest.approx((400 * 2.5 + 600 * 1.25 + 100 * 10) / 1e6)
    assert price.cost({"input_tokens": 1000}) is None


def test_small_sums_keep_two_digits():
    amounts = (0, 0.0000421, 0.0042, 0.0999, 0.14, 1204.5)
    assert list(map(dollars, amounts)) == ["$0.00", "$0.000042", "$0.0042", "$0.10", "$0.14", "$1,204.50"]
