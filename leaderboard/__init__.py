"""Marksheet: an LLM leaderboard that shows its work.

The names in `__all__` are the public interface; every module is internal. They load on first use, so that
`leaderboard --help` does not wait for pandas.
"""

from importlib import import_module
from typing import Any

from leaderboard.errors import LeaderboardError

# name: the module that defines it
_PUBLIC = {
    "import_results": "actions.import_results",
    "fetch": "actions.fetch",
    "run": "actions.run",
    "grade": "actions.grade",
    "convert": "actions.convert",
    "rank": "actions.reports",
    "gap": "actions.reports",
    "compare": "actions.reports",
    "robustness": "actions.robustness",
    "explain": "actions.reports",
    "judges": "actions.trust",
    "claims": "actions.trust",
    "export": "actions.export",
    "audit": "actions.audit",
    "sql": "actions.reports",
    "remove": "actions.reports",
    "rename": "actions.reports",
}
__all__ = ["LeaderboardError", *_PUBLIC]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'leaderboard' has no attribute {name!r}")
    return getattr(import_module(f"leaderboard.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
