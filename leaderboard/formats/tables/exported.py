"""The columns that only an export has: every verdict, and the places in review samples."""

import dataclasses
from typing import Any

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files.json_io import parse_json
from leaderboard.formats.tables import cells
from leaderboard.formats.tables.cells import CellError
from leaderboard.records import Response, ReviewSample, SamplePlace, Verdict

_VERDICT_FIELDS = {field.name for field in dataclasses.fields(Verdict)}
_VERDICT_TEXTS = _VERDICT_FIELDS - {"grader", "correct", "status", "span", "prompt"}
_POSSIBLE = {
    ("scored", True),
    ("scored", False),
    ("no_answer", False),
    ("truncated", False),
    ("error", None),
    ("unjudged", None),
}
_PLACE_TYPES = {"name": str, "filter": str, "seed": int, "created": str, "size": int, "position": int}


def verdicts(value: Any) -> list[Verdict]:
    return [_verdict(each) for each in cells.objects(value) or []]


def _verdict(fields: dict[str, Any]) -> Verdict:
    grader, correct = cells.text(fields.get("grader")), cells.truth(fields.get("correct"))
    status: Any = cells.name(fields.get("status")) or ("unjudged" if correct is None else "scored")
    if not grader or not fields.keys() <= _VERDICT_FIELDS or (status, correct) not in _POSSIBLE:
        raise CellError("a verdict lacks its grader, has an unknown part, or contradicts its status; mend it")
    verdict = Verdict(grader, correct, status)
    for key, value in fields.items():
        if value is None:
            continue
        if key in _VERDICT_TEXTS:
            setattr(verdict, key, cells.text(value))
        elif key == "prompt":
            verdict.prompt = cells.prompt(value)
        elif key == "span":
            if not (isinstance(value, list) and [type(end) for end in value] == [int, int]):
                raise CellError(f"a verdict's span is {cells.shown(value)}; write it as [start, end]")
            verdict.span = (cells.whole(value[0]) or 0, cells.whole(value[1]) or 0)
    return verdict


def sample_places(response: Response, value: Any) -> list[SamplePlace]:
    key = (response.dataset, response.question_id, response.variant, response.trial, response.attempt)
    places = []
    for fields in cells.objects(value) or []:
        if not _is_place(fields):
            raise CellError("it is not as the export wrote it; undo the edit, or pass --map review_samples=-")
        position = fields.pop("position")
        places.append(SamplePlace(ReviewSample(**fields), position, response.run, key))
    return places


def _is_place(fields: dict[str, Any]) -> bool:
    if {name: type(part) for name, part in fields.items()} != _PLACE_TYPES:
        return False
    try:
        parse_json(fields["filter"], "")
    except LeaderboardError:
        return False
    return bool(abs(fields["seed"]) < 2**63 and 0 <= fields["position"] < fields["size"] < 2**24)
