"""Made-up records for tests."""

import copy
import functools
import pickle
import shutil
import tempfile
import uuid
from pathlib import Path

from leaderboard.actions.import_results.job import ingest
from leaderboard.actions.import_results.sources import first_grader
from leaderboard.records import Response, Run, RunKey, Verdict
from leaderboard.scales import Scale
from leaderboard.scratch import scratch_folder
from leaderboard.store.loading.commit import commit
from leaderboard.store.loading.staging import Stage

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
    """Store some records, and give the import's summary if there was a database to compare them with."""
    items = [item for items in runs for item in items]
    if db.exists() or not items or not all(type(item) is Response and item.verdicts for item in items):
        return ingest(db, items, "made up", replace=replace)
    # Most tests start here, and the import's preview would be a third of their set-up.
    with scratch_folder() as folder:
        stage, keys = Stage(folder), {}
        for item in items:
            stage.add(item, 0)
            keys.setdefault(item.run, first_grader(item.verdicts))
        stage.finish()
        commit(
            db,
            stage,
            [Run(*each, "made up") for each in keys.items()],
            replace=False,
            reviews_lost=0,
            erase=False,
        )
    return None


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
