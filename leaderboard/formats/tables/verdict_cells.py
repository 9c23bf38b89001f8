"""What a plain record says became of its response: its verdicts and scores."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, get_args

from leaderboard.errors import option
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.coerce import CellError
from leaderboard.formats.files.names import suffix
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.metric_scales import GRADED, facing, lower_is_better, scale_cure
from leaderboard.formats.tables.columns import Layout
from leaderboard.formats.tables.export_cells import listed_verdicts
from leaderboard.formats.tables.plain_layout import counts_resolved
from leaderboard.formats.tables.question_cells import position
from leaderboard.records import RULES, SOURCE, Response, RunKey, Status, Verdict
from leaderboard.scales import FAILED, SHARE, Scale
from leaderboard.text.options import as_label, option_label

_OUT_OF = re.compile(r"\s*(\d{1,9}(?:[.,]\d+)?) ?/ ?(\d{1,9})\s*")
_STATUSES: dict[str, Status | None] = {
    **{status: status for status in get_args(Status)},
    **dict.fromkeys(("timeout", "timed_out", "errored", "exception", "api_error"), "error"),
    **dict.fromkeys(("", "ok", "success", "succeeded", "completed", "complete", "done", "200"), None),
}
_CORRECT: dict[str, bool | None] = {"no_answer": False, "truncated": False, "error": None, "unjudged": None}


class Mark(NamedTuple):
    score: float | None = None  # the one that counts
    failed: bool = False
    graded: float | None = None  # before a threshold was applied


class ScoreColumn:
    def __init__(self, source: Source, name: str, cells: Callable[[], Iterable[Any]]) -> None:
        """`cells` reads the whole column again, for what one cell cannot settle."""
        self._source, self._name, self._cells = source, name, cells
        self._threshold, self._given = source.options["threshold"], source.options["scale"]
        self.scale = facing(Scale.parse(self._given) if self._given else SHARE, lower_is_better(name))
        self.written = str(self.scale) if self._given or self.scale != SHARE else None
        if self.scale.span < 0:
            source.note(f"{name!r} is read as a score {self.scale.words}")

    @property
    def rule(self) -> str:
        return f"{self._threshold:g} or {'less' if self.scale.span < 0 else 'more'} counts as correct"

    @cached_property
    def keeps_graded(self) -> bool:
        """Whether the values stay as a second grader, beside the verdicts of a threshold."""
        if self._threshold is None or self._given:
            return self._threshold is not None
        if not all(map(self.scale.holds, self._values)):
            self._source.note(
                f"only the threshold's verdicts are kept; add {option('scale')} to keep the scores too"
            )
            return False
        return not self._values.keys() <= {0, 1}

    def mark(self, cell: Any) -> Mark:
        if (value := self._value(cell)) is None:
            if isinstance(cell, str) and (found := _OUT_OF.fullmatch(cell)):
                raise CellError(
                    f"{coerce.shown(cell)} is out of {found[2]}; if all are, pass {option('scale')} "
                    f"0:{found[2]} or 1:{found[2]}, whichever starts at the worst that is possible"
                )
            truth = self._truth(cell)
            return Mark() if truth is None else Mark(float(truth), graded=float(truth))
        if self._is_failure(value):
            self._source.warn(f"rows with {FAILED} in {self._name!r} are failed calls: unscored, not wrong")
            return Mark(failed=True)
        graded = self.scale.score(value) if self.scale.holds(value) else None
        if graded is None and self._given:
            raise CellError(
                f"{coerce.shown(cell)} is outside the scale {self.scale.words}; mend it, or widen {option('scale')}"
            )
        if self._threshold is not None:
            return Mark(float(self.scale.reaches(value, self._threshold)), graded=graded)
        if graded is None:
            raise CellError(
                f"{coerce.shown(cell)} is neither true nor false, nor from 0 to 1; "
                f"{scale_cure(self._values)}, "
                f"or pass {option('threshold')} to turn scores into verdicts"
            )
        return Mark(graded)

    def _is_failure(self, value: float) -> bool:
        """Whether the value marks a failed call.

        With no scale given, a column of only 1 and -1 may well mean right and wrong.
        """
        if not self.scale.is_failure(value):
            return False
        return bool(self._given) or (self._threshold is None and not self._values.keys() <= {FAILED, 1})

    @cached_property
    def _values(self) -> Counter[float]:
        return Counter(value for value in map(self._value, self._cells()) if value is not None)

    def _value(self, cell: Any) -> float | None:
        if cell is None or isinstance(cell, bool):
            return None
        if self._given and isinstance(cell, str) and (found := _OUT_OF.fullmatch(cell)):
            return float(found[1].replace(",", ".")) if int(found[2]) == max(self.scale) else None
        is_percent = isinstance(cell, str) and cell.strip().endswith("%")
        try:
            value = coerce.number(cell.strip()[:-1] if is_percent else cell)
        except CellError:
            return None
        is_share = is_percent and max(self.scale) == 1 and (self._threshold or 0) <= 1
        return value / 100 if value is not None and is_share else value

    @staticmethod
    def _truth(cell: Any) -> bool | None:
        try:
            return coerce.truth(cell)
        except CellError as error:
            raise CellError(f"{error}, or a score, or name the column with {option('columns')}") from None


def _status(value: Any) -> Status | None:
    word = fold(coerce.name(value))
    if word in _STATUSES or word in coerce.GAPS:
        return _STATUSES.get(word)
    if word.isascii() and word.isdigit() and word[0] in "45" and len(word) == 3:
        return "error"
    raise CellError(f"{coerce.shown(value)} is not a status; write one of {', '.join(get_args(Status))}")


def _run_cells(row: TableRow, layout: Layout) -> tuple[str, ...]:
    return tuple(str(row.cells.get(layout.columns.get(name, ""))) for name in RunKey._fields)


class Outcomes:
    """Gives a response the verdict that its row states. It gets none where `rules` should decide."""

    def __init__(self, source: Source, rows: Callable[[], Iterable[tuple[TableRow, Layout]]]) -> None:
        """`rows` reads the table afresh."""
        self._source, self._threshold, self._rows = source, source.options["threshold"], rows
        self._columns: dict[str, ScoreColumn] = {}
        self._grader = f"{SOURCE}:{source.options['metric']}" if source.options["metric"] else SOURCE

    def verdicts(self, row: TableRow, layout: Layout, response: Response, first: int | None) -> list[Verdict]:
        """The row's verdicts. `first` is the number of the first option, where the gold answer was given by number."""
        columns = layout.columns
        if "verdicts" in columns and (listed := listed_verdicts(row, layout)):
            return listed
        stated = "correct" in columns
        scores = self.column(columns["correct"]) if stated else None
        score, failed, graded = row.read(columns["correct"], scores.mark) if scores else Mark()
        status = layout.optional(row, "status", _status) if "status" in columns else None
        status = "error" if failed else status
        extracted = self._extracted(row, layout, response, first)
        reason = layout.optional(row, "reason", coerce.text) or None if "reason" in columns else None
        usage = response.usage or {}
        failure = usage.get("error")
        if failure and not score and status in (None, "scored"):
            status = "error"
        if status not in (None, "scored"):
            score = graded = self._reconciled(row, layout, status, score)
        elif not stated:
            return [] if extracted is None else [self._graded_answer(response, extracted)]
        elif score is None:
            if status == "scored":
                raise row.refuse(
                    columns["correct"], "it is empty, but the status is scored; mend one of them"
                )
            if not counts_resolved(layout):
                self._source.warn(f"rows with nothing in {columns['correct']!r} are unscored, not wrong")
            status = "unjudged"
        elif not (score or extracted) and usage.get("finish_reason") == "length":
            status = "truncated" if self._source.grading.by_rules(response).status == "truncated" else status
        grader = row.name(columns["grader"]) if "grader" in columns and stated else ""
        if not grader and not stated:
            grader = SOURCE if "extracted" in columns or first is not None else RULES
            reason = reason or f"The file marks this response as {status}."
        is_unmarked = row.cells.get(columns.get("correct", "")) is None and "grader" not in columns
        if status in _CORRECT and is_unmarked and first is None:
            grader = self._graders_of_answers.get(_run_cells(row, layout), grader)
        fields: dict[str, Any] = {"extracted": extracted, "reason": reason or failure or None}
        verdict = Verdict.scoring(grader or self._grader, score, status=status or "scored", **fields)
        if scores is None or self._threshold is None:
            verdict.scale = scores.written if scores else None
            return [verdict]
        if reason is None and verdict.status == "scored":
            verdict.reason = f"It scored {row.cells[columns['correct']]}; {scores.rule}."
        if not scores.keeps_graded:
            return [verdict]
        fields |= {"scale": scores.written, "status": "scored" if graded else verdict.status}
        return [verdict, Verdict.scoring(f"{verdict.grader}:{GRADED}", graded, **fields)]

    @cached_property
    def _graders_of_answers(self) -> dict[tuple[str, ...], str]:
        """Each run's grader, which must have its failed calls too. In JSON those may have other keys than the rest."""
        stated: dict[tuple[str, ...], str] = {}
        unstated: dict[tuple[str, ...], str] = {}
        for row, layout in self._rows() if "json" in suffix(self._source.path) else ():
            run, columns = _run_cells(row, layout), layout.columns
            if row.cells.get(columns.get("correct", "")) is not None:
                named = row.name(columns["grader"]) if "grader" in columns else ""
                stated.setdefault(run, named or self._grader)
            elif "correct" not in columns and "extracted" not in columns:
                unstated[run] = RULES
        return unstated | stated

    def column(self, name: str) -> ScoreColumn:
        def cells() -> Iterator[Any]:
            return (row.cells.get(name) for row, _ in self._rows())

        if name not in self._columns:
            self._columns[name] = ScoreColumn(self._source, name, cells)
        return self._columns[name]

    def _reconciled(self, row: TableRow, layout: Layout, status: str, score: float | None) -> float | None:
        if score:
            said = "it is true" if score == 1 else "it gives partial credit"
            raise row.refuse(
                layout.columns["correct"], f"{said}, but the status is {status}; mend one of them"
            )
        if score == 0 and _CORRECT[status] is None:
            self._source.warn("rows marked wrong whose call failed or is unjudged are unscored, not wrong")
        return _CORRECT[status]

    @staticmethod
    def _extracted(row: TableRow, layout: Layout, response: Response, first: int | None) -> str | None:
        column = layout.columns.get("extracted")
        answer = None if column is None else row.text(column) or None
        if answer is None and column is not None and "correct" not in layout.columns:
            answer = "" if response.response is None else None
        if first is not None:
            place = position(answer or response.response or "")
            if place is not None and 0 <= place - first < len(response.choices or range(26)):
                return option_label(place - first)
        return as_label(answer, response.choices) if answer and response.run.format == "mcq" else answer

    def _graded_answer(self, response: Response, extracted: str) -> Verdict:
        """The verdict on an answer that the file extracted but did not grade."""
        verdict = self._source.grading.by_rules(dataclasses.replace(response, response=extracted))
        reason = f"The file gives the answer as {coerce.shown(extracted)}. {verdict.reason or ''}".strip()
        return dataclasses.replace(verdict, grader=SOURCE, span=None, reason=reason)
