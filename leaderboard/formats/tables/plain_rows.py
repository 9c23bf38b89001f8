"""Rows of plain records as responses, with what they say of their runs."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from leaderboard.formats.base import Source
from leaderboard.formats.files.spreadsheet_text import unguard
from leaderboard.formats.tables import cells, exported
from leaderboard.formats.tables.asked import POSITIONS, Golds, row_examples, row_options, row_tags
from leaderboard.formats.tables.cells import read_cell
from leaderboard.formats.tables.columns import Layout, listing
from leaderboard.formats.tables.record_columns import RECORDS
from leaderboard.formats.tables.rows import Row
from leaderboard.formats.tables.table_files import read_rows
from leaderboard.formats.tables.verdict_cells import USAGE, Outcomes, row_usage
from leaderboard.records import UNSPECIFIED, Exclusion, Response, Run, RunKey, SamplePlace
from leaderboard.text import normalise, text_id
from leaderboard.text.options import option_text

IDENTITY = ("question_id", "question", "prompt")
_OUTCOME = ("correct", "response", "extracted", "status", "verdicts", "error")
_RUN = ("benchmark", "model", "format", "method", "label")
_MOST_SHAPES = 1000
_FLOAT_ID = re.compile(r"\d+\.0")  # pandas saves whole numbers so, once their column has had a gap


def _reply(value: Any) -> str | None:
    return cells.text(value[0] if isinstance(value, list) and len(value) == 1 else value)


def _exact(value: Any) -> str:
    return cells.text(value) or ""


# The fields of a response that one cell settles.
_SIMPLE: dict[str, Any] = {
    "question": cells.text,
    "trial": lambda value: cells.whole(value) or 0,
    "attempt": lambda value: cells.whole(value) or 0,
    "prompt": cells.prompt,
    "response": _reply,
    "steps": cells.objects,
}


class _Shape:
    """What can be worked out once for all the rows that have the same columns."""

    def __init__(self, layout: Layout) -> None:
        columns = layout.columns
        self.layout = layout
        self.exported = "verdicts" in columns and "primary_grader" in columns
        self.guarded = "primary_grader" in columns
        self.grader_column = None if "verdicts" in columns else columns.get("grader")
        self.run_columns = [columns.get(ours) for ours in (*_RUN, "dataset")]
        self.name = _exact if self.exported else cells.name
        simple = _SIMPLE | {"variant": self.name}
        self.simple = [(ours, columns[ours], convert) for ours, convert in simple.items() if ours in columns]
        self.has_options = "choices" in columns or bool(layout.options)
        self.has_gold = any(ours in columns for ours in ("gold", *POSITIONS))
        self.has_tags = "tags" in columns or bool(layout.tags)
        self.has_examples = "examples" in columns or bool(layout.examples)
        self.has_usage = any(ours in columns for ours in ("usage", *USAGE))


class Reading:
    def __init__(self, source: Source) -> None:
        self.source, self.options = source, source.options
        metric = {"correct": self.options.metric} if self.options.metric else {}
        self.vocabulary = RECORDS.with_map(metric | dict(self.options.columns))
        self.notes: dict[str, None] = {}
        self.golds = Golds(
            lambda: ((row, shape.layout) for row, shape in self.rows()), source.name, self.note
        )
        self.outcomes = Outcomes(self.options, source.name, self.note)
        self.places: dict[tuple[Any, ...], tuple[RunKey, str]] = {}
        self.runs: dict[RunKey, Run] = {}
        self.exclusions: dict[Exclusion, None] = {}
        self.sample_places: list[SamplePlace] = []
        self.spellings: dict[tuple[str, str], str] = {}
        self.repeats: defaultdict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)

    def note(self, text: str) -> None:
        self.notes[text] = None

    def rows(self) -> Iterator[tuple[Row, _Shape]]:
        shapes: dict[tuple[str, ...], _Shape] = {}
        shape = None
        for row in read_rows(self.source.path, self.source.name, self.vocabulary.knows, self.note):
            names = tuple(row.cells)
            if (known := shapes.get(names)) is None:
                if len(shapes) > _MOST_SHAPES:
                    shapes.clear()
                known = shapes[names] = self._shape(row, first=shape is None)
            shape = known
            if shape.guarded and not row.typed:
                row.cells, row.typed = {name: unguard(cell) for name, cell in row.cells.items()}, True
            yield row, shape

    def _shape(self, row: Row, *, first: bool) -> _Shape:
        layout = self.vocabulary.layout(row, complete=first)
        shape, columns, name = _Shape(layout), layout.columns, self.source.name
        if not shape.exported:
            layout.ignored += [columns.pop(ours) for ours in ("origin", "excluded") if ours in columns]
        if first:
            self._check_columns(row, shape)
        if layout.assumed:
            pairs = ", ".join(f"{theirs!r} as {ours}" for ours, theirs in layout.assumed.items())
            self.note(f"{name}: read {pairs}")
        if layout.tags:
            self.note(f"{name}: kept {listing(layout.tags.values())} as tags; --map dataset=... ranks by one")
        if layout.ignored:
            self.note(f"{name}: ignored {listing(layout.ignored)}")
        if "label" in columns and not shape.has_gold:
            self.note(
                f"{name}: {columns['label']!r} tells runs apart; for gold answers pass --map gold=label"
            )
        if first and not ("correct" in columns or shape.has_gold or "verdicts" in columns):
            self.note(f"{name}: it has neither verdicts nor gold answers, so its responses are unscored")
        return shape

    def _check_columns(self, row: Row, shape: _Shape) -> None:
        columns = shape.layout.columns
        has = f"it has {listing(row.cells)}"
        if not any(ours in columns for ours in _OUTCOME):
            cure = "name one with --map correct=... or --map response=..."
            raise row.refuse(None, f"no column holds a response or a verdict; {has}; {cure}")
        if not any(ours in columns for ours in IDENTITY):
            cure = "name one with --map question_id=... or --map question=..."
            raise row.refuse(None, f"no column tells the questions apart; {has}; {cure}")
        gradable = shape.has_gold or "correct" in columns or "verdicts" in columns
        if "label" in columns and not gradable and "label" not in self.options.columns:
            cure = "pass --map gold=label or --map label=label"
            raise row.refuse(columns["label"], f"it could hold gold answers or tell runs apart; {cure}")

    def responses(self) -> Iterator[tuple[Row, Response]]:
        for row, shape in self.rows():
            yield row, self._response(row, shape)

    def _response(self, row: Row, shape: _Shape) -> Response:
        layout, values = shape.layout, row.cells
        offered = row_options(row, layout) if shape.has_options else (None, None)
        # Keyed by text, as 1 and True would be one key and a list none.
        named = (
            shape.exported,
            not offered[0],
            *[repr(values[at]) if at else None for at in shape.run_columns],
        )
        if (place := self.places.get(named)) is None:
            place = self.places[named] = self._place(row, shape, bool(offered[0]))
        response = Response(place[0], place[1], "", choices=offered[0])
        for ours, theirs, convert in shape.simple:
            value = values[theirs]
            if type(value) is not str or ours not in ("question", "response"):
                value = read_cell(row, theirs, convert)
            setattr(response, ours, value)
        if not row.typed:
            self._read_blanks(response)
        response.question_id = self._question_id(row, shape, response)
        ranked = read_cell(row, layout.columns["ranked"], cells.truth) if "ranked" in layout.columns else None
        response.ranked = response.attempt == 0 if ranked is None else ranked
        first = None
        if shape.exported:
            response.gold = read_cell(row, layout.columns.get("gold"), cells.answers)
        elif shape.has_gold:
            response.gold, first = self.golds.read(row, layout, offered)
        if shape.has_tags:
            response.tags = row_tags(row, layout)
        if shape.has_examples:
            response.examples = row_examples(row, layout)
        if shape.has_usage:
            response.usage = row_usage(row, layout, response.response)
        if response.choices and response.run.format == "open" and not shape.exported:
            response.gold = [option_text(gold, response.choices) for gold in response.gold]
            response.choices = None
            self.note(f"{self.source.name}: options on open rows served only to spell out the gold answer")
        response.verdicts = self.outcomes.verdicts(row, layout, response, first)
        if not shape.has_gold and response.run.label:
            self._check_label(row, layout, response)
        if (column := layout.columns.get("review_samples")) and values[column]:
            self._keep_places(row, column, response)
        return response

    def _check_label(self, row: Row, layout: Layout, response: Response) -> None:
        """Gold answers under `label` would split each model into a run for each answer."""
        if "label" in self.options.columns or self.options.label:
            return
        for verdict in response.verdicts:
            if verdict.correct and response.run.label in (verdict.extracted, response.response):
                cure = "pass --map gold=label, or --map label=label if it tells runs apart"
                raise row.refuse(layout.columns["label"], f"it seems to hold gold answers; {cure}")

    def _keep_places(self, row: Row, column: str, response: Response) -> None:
        if self.options.benchmark or self.options.label:  # a sample's filter names the runs as they were
            self.note(
                f"{self.source.name}: review samples do not follow renamed runs; their reviews were kept"
            )
        else:
            self.sample_places += read_cell(row, column, partial(exported.sample_places, response))

    def _read_blanks(self, response: Response) -> None:
        """An empty cell is something not recorded, but an empty response is what the model said."""
        response.question, response.prompt = response.question or None, response.prompt or None
        if response.response == "":
            self.note(
                f"{self.source.name}: an empty response cell was read as an empty reply, not a failed call"
            )

    def _place(self, row: Row, shape: _Shape, has_choices: bool) -> tuple[RunKey, str]:
        """The run and the dataset, which also are noted for the items that follow the responses."""
        given, column, name = self.options, shape.layout.columns.get, self.source.name
        stated = {ours: read_cell(row, column(ours), shape.name) for ours in (*_RUN, "dataset")}
        if not (stated["model"] or given.model):
            cure = (
                "fill it in, or pass --model" if column("model") else "pass --model NAME, or --map model=..."
            )
            raise row.refuse(column("model"), f"no model is named; {cure}")
        form = read_cell(row, column("format"), cells.answer_format)
        key = RunKey(
            given.benchmark or stated["benchmark"] or self.source.collection,
            stated["model"] or given.model or "",
            form or given.format or ("mcq" if has_choices else "open"),
            stated["method"] or given.method or UNSPECIFIED,
            given.label or stated["label"],
        )
        dataset = stated["dataset"] or given.dataset or key.benchmark
        for ours, taken in zip((*_RUN, "dataset"), (*key, dataset), strict=True):
            if (other := self.spellings.setdefault((ours, normalise(taken).rstrip(".")), taken)) != taken:
                self.note(
                    f"{name}: {ours} {other!r} and {taken!r} were kept apart; spell them alike to join them"
                )
            flag = getattr(given, ours)
            if flag and flag != taken:
                self.note(f"{name}: --{ours} was not applied to rows that name their own {ours}")
            elif not (flag or stated[ours]) and taken:
                self.note(f"{name}: where no {ours} is given, it is {taken!r}; --{ours} sets it")
        if key not in self.runs:
            primary, origin = (read_cell(row, column(at), shape.name) for at in ("primary_grader", "origin"))
            settings = read_cell(row, column("settings"), _settings)
            self.runs[key] = Run(key, primary or None, origin or None, settings)
        if reason := read_cell(row, column("excluded"), cells.text):
            self.exclusions[Exclusion(key.benchmark, dataset, reason)] = None
        return key, dataset

    def _question_id(self, row: Row, shape: _Shape, response: Response) -> str:
        layout = shape.layout
        if given := read_cell(row, layout.columns.get("question_id"), shape.name):
            if not shape.exported and _FLOAT_ID.fullmatch(given):
                self.note(f"{self.source.name}: ids such as 12.0 were read as 12")
                return given.removesuffix(".0")
            return given
        if "question" not in layout.columns and response.prompt:
            asked = response.prompt
            response.question = asked if isinstance(asked, str) else asked[-1]["content"]
            self.note(
                f"{self.source.name}: it has no questions or ids, so each prompt stands for its question"
            )
        if not (response.question and response.question.strip()):
            column = layout.columns.get("question_id") or layout.columns.get("question")
            raise row.refuse(column, "it has neither an id nor a question; fill one in, or delete the row")
        base = sys.intern(text_id(response.question))
        grader = read_cell(row, shape.grader_column, cells.name)
        seen = self.repeats[
            response.run, response.dataset, response.variant, response.trial, response.attempt, grader
        ]
        seen[base] = repeat = seen.get(base, 0) + 1
        if repeat == 1:
            return base
        self.note(
            f"{self.source.name}: a question repeated within a run counts anew; a 'trial' column joins them"
        )
        return f"{base}#{repeat}"


def _settings(value: Any) -> dict[str, Any]:
    found = cells.structure(value)
    return found if isinstance(found, dict) else {} if cells.is_blank(found) else {"settings": found}
