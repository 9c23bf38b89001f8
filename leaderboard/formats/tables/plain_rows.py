"""Rows of plain records as responses."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats import coerce
from leaderboard.formats.base import QuestionIds, Source
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.files.spreadsheet_text import unguard
from leaderboard.formats.pictures import cell_pictures
from leaderboard.formats.tables import exchange_cells, export_cells
from leaderboard.formats.tables.columns import RATED_RECORDS, RECORDS, Layout, laid_out
from leaderboard.formats.tables.joining import joined
from leaderboard.formats.tables.nested import with_paths
from leaderboard.formats.tables.plain_layout import (
    IDENTITY,
    check_columns,
    check_label,
    describe,
    grader_column,
    has_gold,
    has_settings,
    is_export,
    name_in,
)
from leaderboard.formats.tables.plain_runs import PlainRuns
from leaderboard.formats.tables.question_cells import (
    GoldDoubts,
    Golds,
    Options,
    own_labels,
    row_examples,
    row_options,
    row_tags,
)
from leaderboard.formats.tables.replies import batch_rows, has_samples, is_batch, trial_rows
from leaderboard.formats.tables.run_settings import Settings, row_settings
from leaderboard.formats.tables.table_files import read_rows, table_columns
from leaderboard.formats.tables.timeline import TIMES, Asked, Time
from leaderboard.formats.tables.usage_cells import DecimalMark, row_usage
from leaderboard.formats.tables.verdict_cells import Outcomes
from leaderboard.formats.tables.wide import lengthened
from leaderboard.records import (
    OWN_LABELS,
    Claim,
    Fact,
    Response,
    RunKey,
    SamplePlace,
)
from leaderboard.text import text_id
from leaderboard.text.options import option_text

T = TypeVar("T")

_SIBLINGS = ("variant", "attempt", "grader")  # with the trial, they tell apart the rows of one question


class PlainTable:
    """One reading of a table of plain records."""

    def __init__(self, source: Source) -> None:
        self.source, self.options, self.note = source, source.options, source.note
        metric = {"correct": self.options["metric"]} if self.options["metric"] else {}
        self.vocabulary = (RATED_RECORDS if self.options["scale"] else RECORDS).with_map(
            metric | dict(self.options["columns"])
        )
        self.golds, self.outcomes, self.ids = (
            Golds(self.rows, self.note),
            Outcomes(source, lambda: PlainTable(source).rows()),
            QuestionIds(),
        )
        self.decimal_mark = DecimalMark(self.raw_rows, self.vocabulary, self.note)
        self.names_graders = False  # known once the first row has been read
        self.doubts = GoldDoubts(source)
        self.runs = PlainRuns(source)
        self.facts: dict[Fact, None] = {}
        self.sample_places: list[SamplePlace] = []

    def raw_rows(self) -> Iterator[TableRow]:
        """The file's rows, with what the options draw into them, before any column has a meaning."""
        source = self.source
        own = partial(read_rows, source.file, self.vocabulary.knows)
        batch = is_batch(table_columns(source.file) or ()) and "response" not in self.options["columns"]
        rows = with_paths(
            batch_rows(own, self.options["model"]) if batch else own(), self.vocabulary.mapped.values()
        )
        rows = joined(rows, self.vocabulary, source) if self.options["questions"] else rows
        return lengthened(rows, self.vocabulary, source) if self.options["wide"] else rows

    def rows(self) -> Iterator[tuple[TableRow, Layout]]:
        for number, (row, layout, new) in enumerate(laid_out(self.raw_rows(), self.vocabulary)):
            if not number:
                check_columns(self.source, row, layout)
                self.names_graders = grader_column(layout) is not None
            if new:
                describe(self.source, layout)
            if not row.typed and "primary_grader" in layout.columns:
                row.cells, row.typed = {name: unguard(cell) for name, cell in row.cells.items()}, True
            elif not row.typed:
                self.decimal_mark.settle(row, layout)
            if has_samples(row, layout):
                yield from trial_rows(row, layout, self.source)
            else:
                yield row, layout

    def responses(self) -> Iterator[tuple[TableRow, Response]]:
        return ((row, self._response(row, layout)) for row, layout in self.rows())

    def times(self) -> Iterator[tuple[RunKey, Asked, Time]]:
        """Each row's run, question and time, if the table has times."""
        for row, layout in self.rows():
            if layout.columns.keys().isdisjoint(TIMES):
                return
            yield *self._asked(row, layout), Time.in_row(row, layout)

    def settings_by_row(self) -> Iterator[tuple[RunKey, Asked, Settings]]:
        """Each row's run, question and settings, if its first row has settings. Steps tell runs apart first."""
        for number, (row, layout) in enumerate(self.rows()):
            if not (number or has_settings(layout)):
                return
            run, asked = self._asked(row, layout)
            step = Time.in_row(row, layout).step
            yield run, asked._replace(rest=(*asked.rest, step)), row_settings(row, layout)

    def _asked(self, row: TableRow, layout: Layout) -> tuple[RunKey, Asked]:
        run, dataset = self.runs.placed(row, layout, row_options(row, layout))
        cells = {ours: row.cells.get(layout.columns.get(ours, "")) for ours in (*IDENTITY, *_SIBLINGS)}
        given, text = self.given_id(row, layout), str(cells["question"] or "")
        question_id = given or text_id(text or str(cells["prompt"]))
        trial = row.read(layout.columns.get("trial"), coerce.index)
        rest = (text, *(repr(cells[ours]) for ours in _SIBLINGS))
        return run, Asked(dataset, question_id, trial, rest)

    def _response(self, row: TableRow, layout: Layout) -> Response:
        columns, offered = layout.columns, row_options(row, layout)
        response = Response(*self.runs.placed(row, layout, offered), "")
        self.read_details(row, layout, response)
        if not row.typed:
            self.read_blanks(response)
        response.usage = row_usage(row, layout, response.response)
        response.question_id = self.given_id(row, layout) or self._made_id(row, layout, response)
        first = self.read_answers(row, layout, response, offered)
        response.verdicts = self.outcomes.verdicts(row, layout, response, first)
        if not response.verdicts and first is None and "gold" in columns:
            self.doubts.see(response, columns["gold"])
        if response.run.label and not has_gold(layout):
            check_label(self.source, row, layout, response)
        if (column := columns.get("review_samples")) and row.cells[column]:
            self._keep_places(row, column, response)
        self.read_additions(row, layout)
        return response

    def read_additions(self, row: TableRow, layout: Layout) -> None:
        if (column := layout.columns.get("additions")) and row.cells[column]:
            self.facts |= dict.fromkeys(map(self._moved, row.read(column, export_cells.additions)))

    def read_details(self, row: TableRow, layout: Layout, response: Response) -> None:
        """Fill in the texts, and what tells the response from its siblings."""
        column = layout.columns.get
        response.variant = name_in(row, layout, "variant")
        response.trial, response.attempt = (
            row.read(column("trial"), coerce.index),
            row.read(column("attempt"), coerce.index),
        )
        ranked = row.read(column("ranked"), coerce.truth)
        response.ranked = response.attempt == 0 if ranked is None else ranked
        response.tags, response.examples = row_tags(row, layout), row_examples(row, layout)
        if is_export(layout):
            exchange_cells.read_exported(row, layout, response)
        else:
            exchange_cells.read_exchange(row, layout, response, self.note)
        exchange_cells.read_ending(row, layout, response)
        if "image" in layout.columns:
            response.pictures = row.read(column("image"), cell_pictures) or None
        response.steps = cast(Any, row.read(column("steps"), coerce.objects))

    def read_answers(self, row: TableRow, layout: Layout, response: Response, offered: Options) -> int | None:
        """Fill in the choices and the gold answers. Returns the first option's number, if those were numbers."""
        response.choices = offered[0]
        if is_export(layout):
            response.gold = row.read(layout.columns.get("gold"), coerce.answers)
            return None
        response.gold, first = self.golds.read(row, layout, offered)
        if response.choices and response.run.format == "open":
            response.gold = [option_text(gold, response.choices) for gold in response.gold]
            response.choices = None
            self.note("options on open rows served only to spell out the gold answer")
        elif labels := own_labels(offered):
            response.tags[OWN_LABELS] = labels
        return first

    def _moved(self, fact: Any) -> Fact:
        """An export's fact, moved to the benchmark or label that the user gave its results."""
        if self.options["benchmark"] and getattr(fact, "benchmark", ""):
            fact = replace(fact, benchmark=self.options["benchmark"])
        if self.options["label"] and isinstance(fact, Claim) and fact.with_run:
            fact = replace(fact, label=self.options["label"])
        return cast(Fact, fact)

    def _keep_places(self, row: TableRow, column: str, response: Response) -> None:
        if self.options["benchmark"] or self.options["label"] or self.options["repeats"]:
            # a sample's filter names the runs as they were
            self.note("review samples do not follow renamed runs; their reviews were kept")
        else:
            self.sample_places += row.read(column, partial(export_cells.sample_places, response))

    def read_blanks(self, response: Response) -> None:
        """Read empty cells as not recorded, except for an empty response, which is what the model said."""
        response.question, response.prompt = response.question or None, response.prompt or None
        if response.response == "":
            self.source.warn("an empty response cell was read as an empty reply, not a failed call")

    def given_id(self, row: TableRow, layout: Layout) -> str:
        given = name_in(row, layout, "question_id")
        if is_export(layout) or coerce.plain_id(given) == given:
            return given
        self.note("ids such as 12.0 were read as 12")
        return coerce.plain_id(given)

    def _made_id(self, row: TableRow, layout: Layout, response: Response) -> str:
        if "question" not in layout.columns and response.prompt:
            asked = response.prompt
            response.question = asked if isinstance(asked, str) else exchange_cells.last_asked(asked)
            self.note("it has no questions or ids, so each prompt stands for its question")
        if not (response.question and response.question.strip()):
            column = layout.columns.get("question_id") or layout.columns.get("question")
            raise row.refuse(column, "it has neither an id nor a question; fill one in, or delete the row")
        response.question += "".join(f"\n{part['text']}" for part in response.pictures or ())
        scope = response.run, response.dataset, response.variant, response.trial, response.attempt
        question_id = self.ids.next(response.question, (scope, row.name(grader_column(layout))))
        if "#" in question_id and not self.options["repeats"]:
            self.note(f"a question repeated within a run counts anew; {option('repeats')} trials joins them")
        return question_id


def surveyed(
    tables: Iterable[Source], read: Callable[[PlainTable], Iterator[T]], shared: dict[str, Any]
) -> Iterator[T]:
    """Look through some tables beforehand. Their notes and faults are left to the reading that follows."""
    for source in tables:
        with suppress(LeaderboardError):
            yield from read(PlainTable(replace(source, shared={**shared}, notes={}, without_dataset=set())))
