"""What `run`, `grade` and `convert` hand back, and the public function that each becomes."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import NamedTuple, ParamSpec

import pandas as pd

from leaderboard.errors import spelled

_P = ParamSpec("_P")


class Outcome(NamedTuple):
    table: pd.DataFrame
    notes: list[str]  # what the user should know, not yet `spelled`
    prompt: str | None = None  # the first that was sent, or would be

    def spelled_notes(self) -> list[str]:
        return [spelled(note) for note in dict.fromkeys(self.notes)]


def public(name: str, action: Callable[_P, Outcome]) -> Callable[_P, pd.DataFrame]:
    """The action with the same arguments and docstring, returning its table with the rest in `attrs`."""

    @wraps(action)
    def function(*arguments: _P.args, **keywords: _P.kwargs) -> pd.DataFrame:
        outcome = action(*arguments, **keywords)
        outcome.table.attrs = {"notes": outcome.spelled_notes(), "prompt": outcome.prompt}
        return outcome.table

    function.__name__ = function.__qualname__ = name
    function.__signature__ = inspect.signature(action).replace(return_annotation=pd.DataFrame)  # type: ignore[attr-defined]
    return function
