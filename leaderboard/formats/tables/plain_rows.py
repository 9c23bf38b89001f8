"""Rows of plain records as responses, with what they say of their runs."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from leaderboard.errors import option
from leaderboard.formats import coerce
from leaderboard.formats.base import QuestionIds, Source
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.files.spreadsheet_text import unguard
from leaderboard.formats.tables import export_cells
from leaderboard.formats.tables.columns import Layout, listing
from leaderboard.formats.tables.question_cells import POSITIONS, Golds, row_examples, row_options, row_tags
from leaderboard.formats.tables.record_columns import RECORDS
from leaderboard.formats.tables.table_files import laid_out, read_rows
from leaderboard.formats.tables.verdict_cells import Outcomes, row_usage
from leaderboard.records import UNSPECIFIED, Exclusion, Response, Run, RunKey, SamplePlace
from leaderboard.text import normalise
from leaderboard.text.options import option_text

IDENTITY = ("question_id", "question", "prompt")
_OUTCOME = ("correct", "response", "extracted", "status", "verdicts", "error")
_PLACE = (*RunKey._fields, "dataset")
_FLOAT_ID = re.compile(r"\d+\.0")  # pandas saves whole numbers so, once their column has had a gap


def grader_column(layout: Layout) -> str | None:
    return None if "verdicts" in layout.columns else layout.columns.get("grader")


def _is_export(layout: Layout) -> bool:
    return "verdicts" in layout.columns and "primary_grader" in layout.columns


def _has_gold(layout: Layout) -> bool:
    return not layout.columns.keys().isdisjoint(("gold", *POSITIONS))


def _name(row: TableRow, layout: Layout, ours: str) -> str:
    """An export's names are taken exactly as they are."""
    column = layout.columns.get(ours)
    return "" if column is None else row.text(column) or "" if _is_export(layout) else row.name(column)


# The fields of a response that one cell settles.
_SIMPLE: dict[str, Callable[[Any], Any]] = {
    "question": coerce.text,
    "trial": coerce.index,
    "attempt": coerce.index,
    "prompt": coerce.prompt,
    "response": lambda value: coerce.text(coerce.only(value)),
    "steps": coerce.objects,
}


class Reading:
    def __init__(self, source: Source) -> None:
        self.source, self.options, self.note = source, source.options, source.note
        metric = {"correct": self.options.metric} if self.options.metric else {}
        self.vocabulary = RECORDS.with_map(metric | dict(self.options.columns))
        self.golds, self.outcomes, self.ids = Golds(self.rows, self.note), Outcomes(source), QuestionIds()
        self.places: dict[tuple[Any, ...], tuple[RunKey, str]] = {}
        self.runs: dict[RunKey, Run] = {}
        self.exclusions: dict[Exclusion, None] = {}
        self.sample_places: list[SamplePlace] = []
        self.spellings: dict[tuple[str, str], str] = {}

    def rows(self) -> Iterator[tuple[TableRow, Layout]]:
        rows = read_rows(self.source.path, self.source.name, self.vocabulary.knows, self.note)
        for number, (row, layout, new) in enumerate(laid_out(rows, self.vocabulary)):
            if not number:
                self._check_columns(row, layout)
            if new:
                self._describe(layout)
            if not row.typed and "primary_grader" in layout.columns:
                row.cells, row.typed = {name: unguard(cell) for name, cell in row.cells.items()}, True
            yield row, layout

    def _describe(self, layout: Layout) -> None:
        columns = layout.columns
        if not _is_export(layout):
            layout.ignored += [columns.pop(ours) for ours in ("origin", "excluded") if ours in columns]
        else:  # they repeat what `verdicts` holds
            layout.ignored = [theirs for theirs in layout.ignored if theirs not in ("score", "sure", "scale")]
        if layout.assumed:
            self.note("read " + ", ".join(f"{theirs!r} as {ours}" for ours, theirs in layout.assumed.items()))
        if layout.tags:
            self.note(
                f"kept {listing(layout.tags.values())} as tags; {option('columns')} dataset=... ranks by one"
            )
        if layout.ignored:
            self.note(f"ignored {listing(layout.ignored)}")
        if "label" in columns and not _has_gold(layout):
            self.note(
                f"{columns['label']!r} tells runs apart; for gold answers pass {option('columns')} gold=label"
            )

    def _check_columns(self, row: TableRow, layout: Layout) -> None:
        columns = layout.columns
        has = f"it has {listing(row.cells)}"
        if not any(ours in columns for ours in _OUTCOME):
            cure = f"name one with {option('columns')} correct=... or {option('columns')} response=..."
            raise row.refuse(None, f"no column holds a response or a verdict; {has}; {cure}")
        if not any(ours in columns for ours in IDENTITY):
            cure = f"name one with {option('columns')} question_id=... or {option('columns')} question=..."
            raise row.refuse(None, f"no column tells the questions apart; {has}; {cure}")
        gradable = _has_gold(layout) or "correct" in columns or "verdicts" in columns
        if "label" in columns and not gradable and "label" not in self.options.columns:
            cure = f"pass {option('columns')} gold=label or {option('columns')} label=label"
            raise row.refuse(columns["label"], f"it could hold gold answers or tell runs apart; {cure}")
        if not gradable:
            self.note("it has neither verdicts nor gold answers, so its responses are unscored")

    def responses(self) -> Iterator[tuple[TableRow, Response]]:
        return ((row, self._response(row, layout)) for row, layout in self.rows())

    def _response(self, row: TableRow, layout: Layout) -> Response:
        columns, exported, offered = layout.columns, _is_export(layout), row_options(row, layout)
        # Keyed by text, as 1 and True would be one key and a list none.
        named = (exported, not offered[0], *[repr(row.cells.get(columns.get(ours, ""))) for ours in _PLACE])
        if (place := self.places.get(named)) is None:
            place = self.places[named] = self._place(row, layout, bool(offered[0]))
        simple = {
            ours: row.read(columns[ours], convert) for ours, convert in _SIMPLE.items() if ours in columns
        }
        response = Response(*place, "", choices=offered[0], variant=_name(row, layout, "variant"), **simple)
        if not row.typed:
            self._read_blanks(response)
        response.question_id = self._question_id(row, layout, response)
        ranked = row.read(columns.get("ranked"), coerce.truth)
        response.ranked = response.attempt == 0 if ranked is None else ranked
        response.gold, first = (
            (row.read(columns.get("gold"), coerce.answers), None)
            if exported
            else self.golds.read(row, layout, offered)
        )
        response.tags, response.examples = row_tags(row, layout), row_examples(row, layout)
        response.usage = row_usage(row, layout, response.response)
        if response.choices and response.run.format == "open" and not exported:
            response.gold = [option_text(gold, response.choices) for gold in response.gold]
            response.choices = None
            self.note("options on open rows served only to spell out the gold answer")
        response.verdicts = self.outcomes.verdicts(row, layout, response, first)
        if response.run.label and not _has_gold(layout):
            self._check_label(row, layout, response)
        if (column := columns.get("review_samples")) and row.cells[column]:
            self._keep_places(row, column, response)
        return response

    def _check_label(self, row: TableRow, layout: Layout, response: Response) -> None:
        """Gold answers under `label` would split each model into a run for each answer."""
        if "label" in self.options.columns or self.options.label:
            return
        for verdict in response.verdicts:
            if verdict.correct and response.run.label in (verdict.extracted, response.response):
                cure = f"pass {option('columns')} gold=label, or {option('columns')} label=label if it tells runs apart"
                raise row.refuse(layout.columns["label"], f"it seems to hold gold answers; {cure}")

    def _keep_places(self, row: TableRow, column: str, response: Response) -> None:
        if self.options.benchmark or self.options.label:  # a sample's filter names the runs as they were
            self.note("review samples do not follow renamed runs; their reviews were kept")
        else:
            self.sample_places += row.read(column, partial(export_cells.sample_places, response))

    def _read_blanks(self, response: Response) -> None:
        """An empty cell is something not recorded, but an empty response is what the model said."""
        response.question, response.prompt = response.question or None, response.prompt or None
        if response.response == "":
            self.note("an empty response cell was read as an empty reply, not a failed call")

    def _place(self, row: TableRow, layout: Layout, has_choices: bool) -> tuple[RunKey, str]:
        """The run and the dataset, and on first sight of a run, what the row says of it."""
        given, column = self.options, layout.columns.get
        stated = {ours: _name(row, layout, ours) for ours in _PLACE}
        if not (stated["model"] or given.model):
            cure = (
                f"fill it in, or pass {option('model')}"
                if column("model")
                else f"pass {option('model')} NAME, or {option('columns')} model=..."
            )
            raise row.refuse(column("model"), f"no model is named; {cure}")
        form = row.read(column("format"), coerce.answer_format)
        key = RunKey(
            given.benchmark or stated["benchmark"] or self.source.collection,
            stated["model"] or given.model or "",
            form or given.format or ("mcq" if has_choices else "open"),
            stated["method"] or given.method or UNSPECIFIED,
            given.label or stated["label"],
        )
        dataset = stated["dataset"] or given.dataset or key.benchmark
        for ours, taken in zip(_PLACE, (*key, dataset), strict=True):
            if (other := self.spellings.setdefault((ours, normalise(taken).rstrip(".")), taken)) != taken:
                self.note(f"{ours} {other!r} and {taken!r} were kept apart; spell them alike to join them")
            flag = getattr(given, ours)
            if flag and flag != taken:
                self.note(f"{option(ours)} was not applied to rows that name their own {ours}")
            elif not (flag or stated[ours]) and taken:
                self.note(f"where no {ours} is given, it is {taken!r}; {option(ours)} sets it")
        if key not in self.runs:
            primary, origin = (_name(row, layout, at) for at in ("primary_grader", "origin"))
            settings = row.read(column("settings"), _settings)
            self.runs[key] = Run(key, primary or None, origin or None, settings)
        if reason := row.text(column("excluded")):
            self.exclusions[Exclusion(key.benchmark, dataset, reason)] = None
        return key, dataset

    def _question_id(self, row: TableRow, layout: Layout, response: Response) -> str:
        if given := _name(row, layout, "question_id"):
            if not _is_export(layout) and _FLOAT_ID.fullmatch(given):
                self.note("ids such as 12.0 were read as 12")
                return given.removesuffix(".0")
            return given
        if "question" not in layout.columns and response.prompt:
            asked = response.prompt
            response.question = asked if isinstance(asked, str) else asked[-1]["content"]
            self.note("it has no questions or ids, so each prompt stands for its question")
        if not (response.question and response.question.strip()):
            column = layout.columns.get("question_id") or layout.columns.get("question")
            raise row.refuse(column, "it has neither an id nor a question; fill one in, or delete the row")
        scope = response.run, response.dataset, response.variant, response.trial, response.attempt
        question_id = self.ids.next(response.question, (scope, row.name(grader_column(layout))))
        if "#" in question_id:
            self.note("a question repeated within a run counts anew; a 'trial' column joins them")
        return question_id


def _settings(value: Any) -> dict[str, Any]:
    found = coerce.structure(value)
    return found if isinstance(found, dict) else {} if coerce.is_blank(found) else {"settings": found}
