"""Every format that `import` detects."""

from importlib import import_module

from leaderboard.formats.base import Reader
from leaderboard.formats.tables import facts, plain

# Modules under `formats`, each with a `READER`. The first that matches wins, so plain records come last.
_MODULES = [
    "published.craft_md",
    "published.big_bench_hard",
    "published.medagents",
    "published.lmentry",
    "logs.helm",
    "logs.inspect",
    "logs.lm_eval",
    "logs.lighteval",
    "logs.promptfoo",
    "logs.every_eval_ever",
    "published.mmlu_pro",
    "published.evouna",
    "published.open_llm",
]

READERS: list[Reader] = [
    *(import_module(f"leaderboard.formats.{name}").READER for name in _MODULES),
    *facts.READERS,
    plain.READER,
]
