"""What a plain record says became of its response: its usage and its verdicts."""

import dataclasses
from typing import Any, cast, get_args

from leaderboard.formats.base import ReadOptions
from leaderboard.formats.files.opening import Noter
from leaderboard.formats.tables import cells, exported
from leaderboard.formats.tables.asked import position
from leaderboard.formats.tables.cells import CellError, read_cell
from leaderboard.formats.tables.columns import Layout
from leaderboard.formats.tables.rows import Row, fold
from leaderboard.records import RULES, SOURCE, Response, Status, Usage, Verdict
from leaderboard.text.options import as_label, option_label

_STATUSES: dict[str, Status | None] = {
    **{status: status for status in get_args(Status)},
    **dict.fromkeys(("timeout", "timed_out", "errored", "exception", "api_error"), "error"),
    **dict.fromkeys(("", "ok", "success", "succeeded", "completed", "complete", "done", "200"), None),
}
_CORRECT: dict[str, bool | None] = {"no_answer": False, "truncated": False, "error": None, "unjudged": None}


def _status(value: Any) -> Status | None:
    word = fold(cells.name(value))
    if word in _STATUSES or word in cells.GAPS:
        return _STATUSES.get(word)
    if word.isascii() and word.isdigit() and word[0] in "45" and len(word) == 3:
        return "error"
    raise CellError(
        f"{cells.shown(value)} is not a status; write one of {', '.join(get_args(Status))}, "
        "or pass --map status=- to ignore the column"
    )


def _failure(value: Any) -> str | None:
    written = str(value) if isinstance(value, dict | list) and value else cells.name(value or None)
    return None if written.lower() in (*cells.GAPS, "false", "0", "no") else written


def _finish(value: Any) -> str | None:
    reason = cells.name(value)
    return "length" if reason.lower() in ("length", "max_tokens", "max_output_tokens") else reason or None


USAGE = {
    "input_tokens": cells.whole,
    "output_tokens": cells.whole,
    "seconds": cells.number,
    "finish_reason": _finish,
    "error": _failure,
}


def row_usage(row: Row, layout: Layout, response: str | None) -> Usage | None:
    usage = read_cell(row, layout.columns.get("usage"), cells.mapping)
    if usage:
        names = {"prompt_tokens": "input_tokens", "completion_tokens": "output_tokens"}
        usage = {names.get(key, key): value for key, value in usage.items()}
    for ours, convert in USAGE.items():
        # Beside a reply, a column named "error" describes a mistake, not a failed call.
        if ours in layout.columns and not (ours == "error" and response):
            value = read_cell(row, layout.columns[ours], convert)
            usage = usage if value is None else (usage or {}) | {ours: value}
    return cast(Usage | None, usage)


class Outcomes:
    """Gives a response the verdict that its row states. It gets none where `rules` should decide."""

    def __init__(self, options: ReadOptions, name: str, note: Noter) -> None:
        self._threshold, self._name, self._note = options.threshold, name, note
        self._grader = f"{SOURCE}:{options.metric}" if options.metric else SOURCE

    def verdicts(self, row: Row, layout: Layout, response: Response, first: int | None) -> list[Verdict]:
        """`first` is the number of the first option, where the gold answer was given by number."""
        columns = layout.columns
        if "verdicts" in columns and (listed := read_cell(row, columns["verdicts"], exported.verdicts)):
            self._check_edit(row, layout, listed)
            return listed
        stated = "correct" in columns
        correct = read_cell(row, columns["correct"], self._score) if stated else None
        status = read_cell(row, columns["status"], _status) if "status" in columns else None
        extracted = self._extracted(row, layout, response, first)
        reason = read_cell(row, columns["reason"], cells.text) or None if "reason" in columns else None
        failure = response.usage.get("error") if response.usage else None
        if failure and not correct and status in (None, "scored"):
            status = "error"
        if status not in (None, "scored"):
            correct = self._reconciled(row, layout, status, correct)
        elif not stated:
            return [] if extracted is None else [_graded_answer(response, extracted)]
        elif correct is None:
            if status == "scored":
                raise row.refuse(
                    columns["correct"], "it is empty, but the status is scored; mend one of them"
                )
            self._note(f"{self._name}: rows with nothing in {columns['correct']!r} are unscored, not wrong")
            status = "unjudged"
        elif (
            not correct
            and not extracted
            and response.usage
            and response.usage.get("finish_reason") == "length"
        ):
            status = "truncated" if _by_rules(response).status == "truncated" else status
        grader = read_cell(row, columns["grader"], cells.name) if "grader" in columns and stated else ""
        if not grader and not stated:
            grader = SOURCE if "extracted" in columns or first is not None else RULES
            reason = reason or f"The file marks this response as {status}."
        elif reason is None and self._threshold is not None and status in (None, "scored"):
            reason = (
                f"It scored {row.cells[columns['correct']]}; {self._threshold:g} or more counts as correct."
            )
        verdict = Verdict(
            grader or self._grader, correct, status or "scored", extracted, reason or failure or None
        )
        return [verdict]

    def _score(self, value: Any) -> bool | None:
        if self._threshold is not None and not isinstance(value, bool):
            try:
                score = cells.number(value)
            except CellError:
                return cells.truth(value)
            return None if score is None else score >= self._threshold
        try:
            return cells.truth(value)
        except CellError as error:
            numeric = not isinstance(value, str) or value.strip()[:1].isdigit()
            other = (
                "pass --threshold to turn scores into verdicts" if numeric else "name the column with --map"
            )
            raise CellError(f"{error}, or {other}") from None

    def _reconciled(self, row: Row, layout: Layout, status: str, correct: bool | None) -> bool | None:
        if correct:
            raise row.refuse(
                layout.columns["correct"], f"it is true, but the status is {status}; mend one of them"
            )
        if correct is False and _CORRECT[status] is None:
            self._note(
                f"{self._name}: rows marked wrong whose call failed or is unjudged are unscored, not wrong"
            )
        return _CORRECT[status]

    @staticmethod
    def _extracted(row: Row, layout: Layout, response: Response, first: int | None) -> str | None:
        column = layout.columns.get("extracted")
        answer = None if column is None else read_cell(row, column, cells.text) or None
        if answer is None and column is not None and "correct" not in layout.columns:
            answer = "" if response.response is None else None
        if first is not None and response.choices:
            place = position(answer or response.response or "")
            if place is not None and 0 <= place - first < len(response.choices):
                return option_label(place - first)
        return as_label(answer, response.choices) if answer and response.run.format == "mcq" else answer

    def _check_edit(self, row: Row, layout: Layout, listed: list[Verdict]) -> None:
        """An export states the verdict in effect twice, and a person may have edited one of them."""
        column = layout.columns.get("correct")
        correct = read_cell(row, column, cells.truth)
        grader = read_cell(row, layout.columns.get("grader"), cells.text)
        latest = next((each for each in reversed(listed) if each.grader == grader), None)
        if column and grader and correct is not (latest and latest.correct):
            raise row.refuse(
                column,
                "it disagrees with 'verdicts'; undo the edit, or pass --map verdicts=- to use this column",
            )


def _by_rules(response: Response) -> Verdict:
    from leaderboard.grading.rules.grader import grade_by_rules

    return grade_by_rules(response)


def _graded_answer(response: Response, extracted: str) -> Verdict:
    """The file read the answer out, and left comparing it to us."""
    verdict = _by_rules(dataclasses.replace(response, response=extracted))
    reason = f"The file gives the answer as {cells.shown(extracted)}. {verdict.reason or ''}".strip()
    return dataclasses.replace(verdict, grader=SOURCE, span=None, reason=reason)
