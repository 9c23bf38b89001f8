"""The columns that only an export has: every verdict, the places in review samples, and users' additions."""

import dataclasses
import math
from typing import Any, get_args

from leaderboard.changes import KINDS, from_format_2
from leaderboard.errors import LeaderboardError, option
from leaderboard.formats import coerce, messages
from leaderboard.formats.coerce import CellError
from leaderboard.formats.files.json_io import parse_json
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import Layout
from leaderboard.plain_data import fields_of, record_from
from leaderboard.records import (
    RULES,
    Change,
    Definition,
    Fact,
    Response,
    ReviewSample,
    Run,
    SamplePlace,
    Verdict,
    latest_verdicts,
)
from leaderboard.scales import Scale

_VERDICT_FIELDS = {field.name for field in dataclasses.fields(Verdict)}
_VERDICT_TEXTS = _VERDICT_FIELDS - {
    "grader",
    "correct",
    "status",
    "span",
    "prompt",
    "score",
    "sure",
    "rules_version",
    "scale",
    "set_aside",
}
_POSSIBLE = {
    ("scored", True),
    ("scored", False),
    ("no_answer", False),
    ("truncated", False),
    ("error", None),
    ("unjudged", None),
}
_PLACE_TYPES = {"name": str, "filter": str, "seed": int, "created": str, "size": int, "position": int}
_KINDS = {kind.__name__: kind for kind in get_args(Fact) if kind is not Change} | KINDS


def listed_verdicts(row: TableRow, layout: Layout) -> list[Verdict]:
    """The verdicts of the column `verdicts`, oldest first."""
    if listed := row.read(layout.columns["verdicts"], _verdicts):
        _check_edit(row, layout, listed)
    return listed


def _check_edit(row: TableRow, layout: Layout, listed: list[Verdict]) -> None:
    """Refuse an edited row: an export states the verdict in effect twice, and the two must agree."""
    column = layout.columns.get("correct")
    correct = row.read(column, coerce.truth)
    grader = row.text(layout.columns.get("grader"))
    latest = latest_verdicts(listed).get(grader or "")
    score = row.read("score", coerce.number) if "score" in row.cells else latest and latest.score
    if latest and None not in (score, latest.score) and not math.isclose(score or 0, latest.score or 0):
        raise row.refuse("score", "it disagrees with 'verdicts'; undo the edit, and overrule it on its page")
    if column and grader and correct is not (latest and latest.correct):
        raise row.refuse(
            column,
            f"it disagrees with 'verdicts'; undo the edit, "
            f"or pass {option('columns')} verdicts=- to use this column",
        )


def _verdicts(value: Any) -> list[Verdict]:
    return [_verdict(each) for each in coerce.objects(value) or []]


def _verdict(fields: dict[str, Any]) -> Verdict:
    grader, correct = coerce.text(fields.get("grader")), coerce.truth(fields.get("correct"))
    score = coerce.number(fields.get("score"))
    is_partial = correct is None and score is not None and 0 < score < 1
    status: Any = coerce.name(fields.get("status")) or (
        "unjudged" if correct is None and not is_partial else "scored"
    )
    is_possible = (
        status == "scored" if is_partial else (status, correct) in _POSSIBLE and score in (None, correct)
    )
    if not grader or not fields.keys() <= _VERDICT_FIELDS or not is_possible:
        raise CellError("a verdict lacks its grader, has an unknown part, or contradicts its status; mend it")
    verdict = Verdict(grader, correct, status, score=score)
    if "sure" in fields:
        verdict.sure = coerce.truth(fields["sure"])
        verdict.rules_version = coerce.index(fields.get("rules_version")) or None
    elif grader == RULES and status != "error" and "highest log-likelihood" not in str(fields.get("reason")):
        verdict.sure, verdict.rules_version = None, 1  # an export of format 1
    for key, value in fields.items():
        if value is None:
            continue
        if key in _VERDICT_TEXTS:
            setattr(verdict, key, coerce.text(value))
        elif key == "scale":
            verdict.scale = _scale(value)
        elif key == "set_aside":
            verdict.set_aside = coerce.truth(value) or None
        elif key == "prompt":
            verdict.prompt = messages.prompt(value)
        elif key == "span":
            if not (isinstance(value, list) and [type(end) for end in value] == [int, int]):
                raise CellError(f"a verdict's span is {coerce.shown(value)}; write it as [start, end]")
            verdict.span = (coerce.index(value[0]), coerce.index(value[1]))
    return verdict


def _scale(value: Any) -> str:
    try:
        return str(Scale.parse(value))
    except LeaderboardError:
        raise CellError(f"a verdict's scale is {coerce.shown(value)}; write it as 1:10") from None


def sample_places(response: Response, value: Any) -> list[SamplePlace]:
    key = (response.dataset, response.question_id, response.variant, response.trial, response.attempt)
    places = []
    for fields in coerce.objects(value) or []:
        if not _is_place(fields):
            raise coerce.not_as_exported("review_samples")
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


def groups_in_settings(run: Run) -> list[Definition]:
    """The groups of datasets, which an export of format 2 has in each run's settings."""
    found = []
    for dataset, own in run.settings.items():
        if isinstance(own, dict) and isinstance(group := own.get("task_group"), str):
            average = "macro" if own.get("task_group_average") == "macro" else "micro"
            found.append(Definition(run.key.benchmark, "group", group, dataset))
            found.append(Definition(run.key.benchmark, "group_average", average, group))
    return found


def addition_fields(fact: Fact) -> dict[str, Any]:
    return {"kind": type(fact).__name__, **fields_of(fact)}


def additions(value: Any) -> list[Fact]:
    return [_fact(**fields) for fields in coerce.objects(value) or []]


def _fact(kind: Any = None, **fields: Any) -> Fact:
    try:
        if kind in ("Correction", "Dismissal", "Rename") and "id" not in fields:
            kind, fields = from_format_2(kind, fields)
        fact: Fact = record_from(_KINDS[kind], fields)
    except (KeyError, TypeError, ValueError):
        raise coerce.not_as_exported("additions") from None
    return fact
