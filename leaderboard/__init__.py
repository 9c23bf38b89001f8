"""Marksheet: an LLM leaderboard that shows its work.

The names in `__all__` are the public interface; every module is internal. They load on first use, so that
`leaderboard --help` does not wait for pandas.
"""

from importlib import import_module
from typing import Any

from leaderboard.errors import LeaderboardError

# Each is defined in the module of `actions` that has its name.
_FUNCTIONS = [
    *("import_results", "fetch", "run", "grade", "convert", "rank", "gap", "compare", "robustness"),
    *("explain", "judges", "claims", "export", "audit", "sql", "remove", "rename", "correct"),
]
__all__ = ["LeaderboardError", *_FUNCTIONS]


def __getattr__(name: str) -> Any:
    if name not in _FUNCTIONS:
        raise AttributeError(f"module 'leaderboard' has no attribute {name!r}")
    return getattr(import_module(f"leaderboard.actions.{name}"), name)


def __dir__() -> list[str]:
    return __all__
