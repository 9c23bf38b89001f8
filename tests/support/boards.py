"""The small boards in `fixtures/cases/boards`, and Inspect logs made up for a test."""

import json
from math import isnan
from pathlib import Path

from made import built_once

import leaderboard

BOARDS = Path(__file__).parents[1] / "fixtures" / "cases" / "boards"


@built_once
def case(db, *names, **options):
    """Import these cases, and return the import's notes."""
    return " ".join(
        leaderboard.import_results(*(BOARDS / name for name in names), db=db.path, **options).attrs["notes"]
    )


def scores(by="model", **filters):
    """The board as {model: score}. A run with no score has None."""
    board = leaderboard.rank(**filters)
    names = board[by].str.removeprefix("acme/")
    return {
        name: None if isnan(score) else round(score, 1)
        for name, score in zip(names, board.accuracy, strict=True)
    }


def inspect_log(path, model, values, task="sums", reported=None, **spec):
    """Write a log. `values` has each scorer's values, one a question, and `reported` the name of each one's mean."""
    samples = [
        {
            "id": number,
            "epoch": 1,
            "input": (question := f"What is item {number} of {task}?"),
            "target": "x",
            "messages": [{"role": "user", "content": question}],
            "output": {"choices": [{"message": {"content": f"Reply {number} in {path.name}"}}]},
            "scores": {name: {"value": value} for name, value in zip(values, row, strict=True)},
        }
        for number, row in enumerate(zip(*values.values(), strict=True))
    ]
    results = [
        {"name": name, "metrics": {(reported or {}).get(name, "accuracy"): {"value": sum(own) / len(own)}}}
        for name, own in values.items()
    ]
    header = {"version": 2, "status": "success", "plan": {}, "stats": {}, "results": {"scores": results}}
    spec = {"task": task, "task_id": path.name, "model": model} | spec
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(header | {"eval": spec, "samples": samples}))
    return path
