"""Marksheet: an LLM leaderboard that shows its work.

The names in `__all__` are the public interface; every module is internal. They load on first use, so that
`leaderboard --help` does not wait for pandas.
"""

from importlib import import_module
from typing import Any

from leaderboard.errors import LeaderboardError

_ACTIONS = [
    *("import_results", "fetch", "run", "grade", "convert", "rank", "gap", "robustness"),
    *("explain", "judges", "claims", "export", "audit", "sql", "remove", "rename", "correct"),
]
# Each is defined in the module that has its name, in this package.
_FUNCTIONS = dict.fromkeys(_ACTIONS, "actions") | {"compare": "present.comparing", "publish": "site"}
__all__ = ["LeaderboardError", *_FUNCTIONS]


def __getattr__(name: str) -> Any:
    if name not in _FUNCTIONS:
        raise AttributeError(f"module 'leaderboard' has no attribute {name!r}")
    return getattr(import_module(f"leaderboard.{_FUNCTIONS[name]}.{name}"), name)


def __dir__() -> list[str]:
    return __all__
