"""Made-up runs that ask their questions in several ways."""

from made import CHOICES, run

from leaderboard.records import Verdict


def variants(model, tag, marks_by_case, **fields):
    """The same questions under each case of a tag."""
    return [
        response
        for case, marks in marks_by_case.items()
        for response in run(
            model, marks, variant=f"{tag} {case}", tags={tag: case}, prompt=f"Worded as {case}", **fields
        )
    ]


def tagged(responses, tag, values):
    for response, value in zip(responses, values, strict=True):
        response.tags = {**response.tags, tag: value}
    return responses


def rotations(model, pickers, orders=4):
    """A question for each picker, which maps the right label to the label picked. Order 0 is ranked."""
    responses = []
    for shift in range(orders):
        shifted = run(model, [1] * len(pickers), "mcq", variant=f"order {shift}", ranked=not shift)
        for response, picker in zip(shifted, pickers, strict=True):
            gold = "ABCD"[shift]
            response.choices, response.gold = CHOICES[-shift:] + CHOICES[:-shift], [gold]
            response.verdicts = [Verdict("source", picker(gold) == gold, extracted=picker(gold))]
        responses += shifted
    return responses
