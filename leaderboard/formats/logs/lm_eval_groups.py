"""lm-eval's groups of tasks, such as MMLU, and how its figure for each was averaged."""

from collections.abc import Mapping
from math import isclose
from statistics import fmean
from typing import Any

from leaderboard.formats.coerce import index
from leaderboard.formats.logs.metadata import figures
from leaderboard.records import GROUP, GROUP_AVERAGE

Json = Mapping[str, Any]


def group_settings(task: str, subtasks: Json, results: Json, sizes: Json) -> dict[str, str]:
    """The widest group around a task whose figure is a mean of its tasks'. A group without one is only a list."""
    members = {name: _tasks_of(name, subtasks, frozenset()) for name in subtasks}
    for name in sorted(members, key=lambda name: -len(members[name])):
        if (
            name != task
            and task in members[name]
            and (average := _average(name, members[name], results, sizes))
        ):
            return {GROUP: name, GROUP_AVERAGE: average}
    return {}


def _tasks_of(name: str, subtasks: Json, above: frozenset[str]) -> list[str]:
    inner = [each for each in subtasks.get(name) or () if each not in above]
    return [task for each in inner for task in _tasks_of(each, subtasks, above | {name})] or [name]


def _average(group: str, tasks: list[str], results: Json, sizes: Json) -> str | None:
    """Older logs do not record `weight_by_size`, so the figures decide."""
    own = [figures(results.get(task) or {}) for task in tasks]
    counts = [index((sizes.get(task) or {}).get("effective")) or 0 for task in tasks]
    for metric, figure in figures(results.get(group) or {}).items():
        if "," in metric and "_stderr" not in metric and all(metric in each for each in own):
            values = [each[metric] for each in own]
            if all(counts) and isclose(fmean(values, counts), figure, abs_tol=1e-6):
                return "micro"
            if isclose(fmean(values), figure, abs_tol=1e-6):
                return "macro"
            if not all(counts):
                return "micro"  # lm-eval's only other way
    return None
