"""The `python:FILE` grader: the user's own function. Loading it runs the file, so no page may do so."""

import inspect
import numbers
import runpy
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from leaderboard.errors import LeaderboardError
from leaderboard.grading.rules.grader import without_reply
from leaderboard.records import Response, Verdict
from leaderboard.scales import SHARE, Scale
from leaderboard.text import preview, storable
from leaderboard.text.options import required_options

PREFIX = "python:"
_SIGNATURE = "def grade(question, gold, response)"


@dataclass(frozen=True)
class Function:
    path: Path
    function: Callable[..., object]
    takes_choices: bool
    scale: Scale | None = None  # of the numbers that it returns

    @property
    def name(self) -> str:
        return PREFIX + self.path.name

    def __call__(self, response: Response) -> Verdict:
        """The function sees one accepted answer at a time, and the best of its verdicts counts."""
        return replace(self._best(response), scale=self.scale and str(self.scale))

    def _best(self, response: Response) -> Verdict:
        if verdict := without_reply(response, self.name):
            return verdict
        required = required_options(response)
        golds = [", ".join(required)] if len(response.gold) > 1 and required else response.gold
        verdicts = [self._verdict(response, gold) for gold in golds or [""]]
        best = max(verdicts, key=lambda verdict: verdict.score or 0)
        return best if best.correct else next((v for v in verdicts if v.score is None), best)

    def _verdict(self, response: Response, gold: str) -> Verdict:
        more = {"choices": list(response.choices or ())} if self.takes_choices else {}
        try:
            with redirect_stdout(sys.stderr):  # its prints must not spoil a report in JSON
                result = self.function(response.question or "", gold, response.response or "", **more)
        except (Exception, SystemExit) as error:
            return Verdict(self.name, None, "unjudged", reason=_failure(self.path, error))
        value, reason = _value_and_reason(result)
        if value is None and not isinstance(result, Mapping):
            return Verdict(self.name, None, "unjudged", reason=reason or "The function returned None.")
        scale = SHARE if isinstance(value, bool | np.bool_) else self.scale or SHARE
        if not isinstance(value, numbers.Real | np.bool_) or not scale.holds(float(value)):
            returned = storable(preview(repr(result), 60))
            reason = f"The function returned {returned}, not True, False or a score {scale.words}."
            return Verdict(self.name, None, "unjudged", reason=reason)
        score = scale.score(float(value))
        reason = reason or f"The function returned {value}."
        return Verdict.scoring(self.name, score, reason=reason)


def load_function(path: Path, scale: Scale | None = None) -> Function:
    if not path.is_file():
        raise LeaderboardError(f"{path}: there is no such file; give a Python file with `{_SIGNATURE}`")
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)  # as for a script, so that it can import its neighbours
    try:
        with redirect_stdout(sys.stderr):
            function = runpy.run_path(str(path)).get("grade")
    except (Exception, SystemExit) as error:
        raise LeaderboardError(_failure(path, error)) from error
    finally:
        sys.path.remove(folder)
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise LeaderboardError(f"{path}: it has no plain function named grade; add `{_SIGNATURE}`")
    signature = inspect.signature(function)
    more = {"choices": None} if "choices" in signature.parameters else {}
    try:
        signature.bind("question", "gold", "response", **more)
    except TypeError as error:
        raise LeaderboardError(f"{path}: grade{signature} cannot be called; write `{_SIGNATURE}`") from error
    return Function(path, function, bool(more), scale)


def _value_and_reason(result: object) -> tuple[object, str | None]:
    value, reason = result, None
    if isinstance(result, Mapping):
        value, reason = result.get("score", result.get("correct")), result.get("reason")
    elif isinstance(result, tuple) and len(result) == 2:
        value, reason = result
    return value, storable(str(reason)) if reason else None


def _failure(path: Path, error: BaseException) -> str:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    place = f"{path.name}, line {lines[-1]}" if lines else path.name
    return storable(f"{place}: {type(error).__name__}: {preview(str(error), 200)}")
