"""Made-up records for tests."""

import copy
import functools
import pickle
import shutil
import tempfile
import uuid
from pathlib import Path

from leaderboard.actions.import_results.job import ingest
from leaderboard.records import Response, RunKey, Verdict
from leaderboard.scales import Scale

CHOICES = ["right", "wrong", "worse", "worst"]


def run(
    model, marks, format="open", method="zero-shot", dataset="main", benchmark="bench", label="", **fields
):
    """One response for each mark: 1, 0 or None (a failed call); a tuple stands for trials."""
    key = RunKey(benchmark, model, format, method, label)
    return [
        Response(
            key,
            dataset,
            f"q{number}",
            **{
                "question": f"What is item {number} of {dataset}?",
                "choices": CHOICES if format == "mcq" else None,
                "gold": ["A" if format == "mcq" else "right"],
                "trial": trial,
                "response": None if mark is None else CHOICES[not mark],
                "verdicts": [
                    Verdict("source", None, "error") if mark is None else Verdict("source", bool(mark))
                ],
            }
            | fields,
        )
        for number, trials in enumerate(marks)
        for trial, mark in enumerate(trials if isinstance(trials, tuple) else (trials,))
    ]


def rated(model, ratings, scale="1:10", **fields):
    """As `run`, with a rating for each response."""
    trials = [each if isinstance(each, tuple) else (each,) for each in ratings]
    responses = run(model, [(1,) * len(each) for each in trials], **fields)
    for response, rating in zip(responses, sum(trials, ()), strict=True):
        response.response = fields.get("response", f"A reply of {model} that is worth {rating}.")
        response.verdicts = [Verdict.scoring("source", Scale.parse(scale).score(rating), scale=scale)]
    return responses


def store(db, *runs, replace=False):
    return ingest(db, [item for items in runs for item in items], "made up", replace=replace)


def built_once(fill):
    """Decorate `fill(db, ...)`, so that it runs once for each set of arguments and later tests get a copy.

    It must write nothing but the database. On a database that already exists, it simply runs.
    """
    built = {}

    @functools.wraps(fill)
    def copied(db, *arguments, **keywords):
        if db.exists():
            return fill(db, *arguments, **keywords)
        key = pickle.dumps((arguments, keywords))
        if key in built:
            shutil.copy2(built[key][0], db.path)
        else:
            result, saved = fill(db, *arguments, **keywords), Path(_copies().name, uuid.uuid4().hex)
            db.copy_to(saved)
            built[key] = saved, result
        return copy.deepcopy(built[key][1])

    return copied


@functools.cache
def _copies():
    return tempfile.TemporaryDirectory(prefix="marksheet-tests-")


store_once = built_once(store)  # for lists of records that several tests store
