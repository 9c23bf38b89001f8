import pytest

from leaderboard.names import closest, fits, shortened

MODELS = ["gpt4_1106", "gpt3_1106", "Meta-Llama-3_1-70B-Instruct", "mistral-v2", "通义千问-7B"]


@pytest.mark.parametrize(
    ("search", "found"),
    [("gpt-4", [0]), ("GPT 4.1106", [0]), ("llama-3.1", [2]), ("千问 7b", [4]), ("_", [0, 1, 2]), ("?", [])],
)
def test_a_search_ignores_case_and_punctuation(search, found):
    assert [place for place, name in enumerate(MODELS) if fits(search, name)] == found


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("gpt-4", MODELS[0]),
        ("mistrall-v2", MODELS[3]),
        ("lamma-3.1-70b", MODELS[2]),
        ("claude", None),
        ("", None),
    ],
)
def test_a_mistyped_name_has_a_suggestion_only_if_one_is_near(typed, meant):
    assert closest(typed, MODELS) == meant


def test_long_names_keep_what_tells_them_apart():
    def name(rate, step):
        return (
            f"runs/2026/llama-3.1-8b-instruct-sft-lr{rate}-cosine-warmup-packed-bf16-seed0/checkpoint-{step}"
        )

    sweep = {name(rate, step): (rate, step) for rate in ("1e5", "2e5") for step in (500, 1000, 1500)}
    short = shortened([*sweep, "gpt-4o"])
    assert len(set(short.values())) == 7
    assert max(map(len, short.values())) <= 48
    assert short["gpt-4o"] == "gpt-4o"
    assert all(short[whole].endswith(str(step)) for whole, (_, step) in sweep.items())
    assert all(f"lr{rate}" in short[whole] for whole, (rate, _) in sweep.items())


@pytest.mark.parametrize("place", range(0, 100, 9))
def test_names_that_differ_in_one_character_stay_apart(place):
    names = ["x" * place + mark + "x" * (100 - place) for mark in "ab"]
    assert len(set(shortened(names).values())) == 2
