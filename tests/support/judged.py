"""Made-up runs that two graders have marked."""

import made

from leaderboard.records import Verdict
from leaderboard.store import reads


def twice(model, by_source, by_rules, grader="rules", **fields):
    """`source` is the primary grader. A second mark of None is unjudged."""
    responses = made.run(model, by_source, **fields)
    for response, mark in zip(responses, by_rules, strict=True):
        correct = None if mark is None else bool(mark)
        response.verdicts.append(Verdict(grader, correct, reason=f"{grader} has its reasons."))
    return responses


def stored_responses(db):
    return [response for run_id in reads.runs(db).run_id for response in reads.iter_responses(db, run_id)]
