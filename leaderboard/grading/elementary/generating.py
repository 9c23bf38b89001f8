"""Turn the table of tasks into questions."""

import json
from collections.abc import Iterator
from random import Random

from leaderboard.errors import LeaderboardError
from leaderboard.grading.elementary.arguments import Arguments
from leaderboard.grading.elementary.suite import TASKS, Task
from leaderboard.records import Question
from leaderboard.text import text_id

MAX_NEW_TOKENS = 50
_TRIES = 1000  # this many repeats in a row: the task has no more arguments


def generate(size: int = 40, seed: int = 0) -> list[Question]:
    """`size` sets of arguments for each task and content subset (or all it has), under three templates.

    A larger size with the same seed only adds questions, so it extends a stored run.
    """
    if size < 1:
        raise LeaderboardError(f"the size is {size}: give at least 1 argument a template")
    return [
        question(name, subset, arguments, number, template.format_map(arguments))
        for name, task in TASKS.items()
        for subset, arguments in _drawn(name, task, size, seed)
        for number, template in enumerate(task.templates, 1)
    ]


def question(task: str, subset: str, arguments: Arguments, template: int, text: str) -> Question:
    """One prompt, with the tags that the checkers and the robustness analysis read."""
    stored = json.dumps({key: value for key, value in arguments.items() if key != "answer"}, sort_keys=True)
    tags = {"checker": task, "arguments": stored, "template": str(template)}
    if "first" in arguments:
        tags["argument_order"] = "first" if arguments["first"] == arguments["answer"] else "second"
    if subset:
        tags["argument_content"] = subset
    return Question(
        task,
        text_id(f"{task} {subset} {stored}"),
        text,
        gold=[arguments["answer"]] if "answer" in arguments else [],
        variant=f"template {template}",
        tags=tags,
        ranked=not subset,
    )


def _drawn(name: str, task: Task, size: int, seed: int) -> Iterator[tuple[str, Arguments]]:
    """Arguments that occur once in a task, its subsets included."""
    draws = {"": task.draw, **task.subsets}
    randoms = {subset: Random(f"{seed} {name} {subset}") for subset in draws}
    seen: set[str] = set()
    for number in range(size):
        for subset, draw in list(draws.items()):
            for _ in range(_TRIES):
                arguments = draw(randoms[subset], number)
                if (text := task.templates[0].format_map(arguments)) not in seen:
                    seen.add(text)
                    yield subset, arguments
                    break
            else:
                del draws[subset]
