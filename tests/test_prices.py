import pytest

from leaderboard.prices import dollars, find_price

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
    ],
)
def test_a_price_is_that_of_whoever_would_send_the_bill(model, url, provider):
    price = find_price(model, url)
    assert (price and price.provider.id) == provider


def test_cached_tokens_are_cheaper_and_reasoning_is_counted_once():
    price = find_price("gpt-4o")
    usage = {"input_tokens": 1000, "cached_tokens": 600, "output_tokens": 100, "reasoning_tokens": 80}
    assert price.cost(usage) == pytest.approx((400 * 2.5 + 600 * 1.25 + 100 * 10) / 1e6)
    assert price.cost({"input_tokens": 1000}) is None


def test_small_sums_keep_two_digits():
    amounts = (0, 0.0000421, 0.0042, 0.0999, 0.14, 1204.5)
    assert list(map(dollars, amounts)) == ["$0.00", "$0.000042", "$0.0042", "$0.10", "$0.14", "$1,204.50"]
