"""Made-up runs that two graders have marked."""

import made

from leaderboard.actions import reviews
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


def review_log(db, response_id):
    return reviews.history(reads.responses_by_id(db, [response_id])[0])


def undo_review(db, response_id, author):
    """Take back the response's latest review."""
    reviews.undo(db, review_log(db, response_id).standing(reviews.Review)[-1], author)
