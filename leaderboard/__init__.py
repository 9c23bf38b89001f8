"""Marksheet: an LLM leaderboard that shows its work.

The names in `__all__` are the public interface; every module is internal.
"""

from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING

from leaderboard.errors import LeaderboardError

__version__ = "0.2.0"
__all__ = [
    "LeaderboardError",
    "audit",
    "claims",
    "compare",
    "convert",
    "correct",
    "define",
    "explain",
    "export",
    "fetch",
    "gap",
    "grade",
    "import_results",
    "judges",
    "publish",
    "rank",
    "remove",
    "rename",
    "robustness",
    "run",
    "sql",
]

if TYPE_CHECKING:
    from leaderboard.actions.audit import audit
    from leaderboard.actions.claims import claims
    from leaderboard.actions.convert import convert
    from leaderboard.actions.correct import correct
    from leaderboard.actions.define import define
    from leaderboard.actions.explain import explain
    from leaderboard.actions.export import export
    from leaderboard.actions.fetch import fetch
    from leaderboard.actions.gap import gap
    from leaderboard.actions.grade import grade
    from leaderboard.actions.import_results import import_results
    from leaderboard.actions.judges import judges
    from leaderboard.actions.rank import rank
    from leaderboard.actions.remove import remove
    from leaderboard.actions.rename import rename
    from leaderboard.actions.robustness import robustness
    from leaderboard.actions.run import run
    from leaderboard.actions.sql import sql
    from leaderboard.present.comparing.compare import compare
    from leaderboard.site.publish import publish
else:
    # A function loads on first use, so that `leaderboard --help` does not wait for pandas. Type checkers must not
    # see `__getattr__`, or they would accept any name.
    _PACKAGES = {"compare": "present.comparing", "publish": "site"}

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'leaderboard' has no attribute {name!r}")
        action = getattr(import_module(f"leaderboard.{_PACKAGES.get(name, 'actions')}.{name}"), name)

        @wraps(action)
        def function(*arguments, **keywords):
            try:
                return action(*arguments, **keywords)
            finally:  # the caller may go on to open, copy or delete the file
                import_module("leaderboard.actions").close_idle()

        function.__module__ = __name__  # where pickle finds it again
        return globals().setdefault(name, function)

    def __dir__():
        return [*__all__, "__version__"]
