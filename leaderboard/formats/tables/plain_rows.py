"""Rows of plain records as responses, with what they say of their runs."""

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
from leaderboard.formats.tables import export_cells
from leaderboard.formats.tables.columns import RATED_RECORDS, RECORD_VALUE, RECORDS, Layout, laid_out, listing
from leaderboard.formats.tables.joining import joined
from leaderboard.formats.tables.nested import with_columns, with_paths
from leaderboard.formats.tables.question_cells import (
    POSITIONS,
    GoldDoubts,
    Golds,
    Options,
    hides_options,
    own_labels,
    row_examples,
    row_options,
    row_tags,
)
from leaderboard.formats.tables.replies import batch_rows, has_samples, is_batch, parts_as_text, trial_rows
from leaderboard.formats.tables.run_settings import SETTINGS, Dividers, KeptSettings, Settings, row_settings
from leaderboard.formats.tables.table_files import read_rows, table_columns
from leaderboard.formats.tables.timeline import TIMES, Asked, Time, Timeline
from leaderboard.formats.tables.usage_cells import DecimalMark, row_usage
from leaderboard.formats.tables.verdict_cells import Outcomes
from leaderboard.formats.tables.wide import lengthened
from leaderboard.records import (
    OWN_LABELS,
    UNSPECIFIED,
    Claim,
    Exclusion,
    Fact,
    Message,
    Response,
    Run,
    RunKey,
    SamplePlace,
)
from leaderboard.text import normalise, text_id
from leaderboard.text.options import option_text

T = TypeVar("T")

IDENTITY = ("question_id", "question", "prompt")
_OUTCOME = ("correct", "response", "extracted", "status", "verdicts", "error")
PLACE = (*RunKey._fields, "dataset")
_WRITTEN = {"step": "number", "date": "date such as 2026-01-31"}
_SIBLINGS = ("variant", "attempt", "grader")  # with the trial, they tell apart the rows of one question


def grader_column(layout: Layout) -> str | None:
    return None if "verdicts" in layout.columns else layout.columns.get("grader")


def is_export(layout: Layout) -> bool:
    return "verdicts" in layout.columns and "primary_grader" in layout.columns


def has_settings(layout: Layout) -> bool:
    """An export's runs are already told apart."""
    return not (layout.columns.keys().isdisjoint(SETTINGS) or is_export(layout))


def _has_gold(layout: Layout) -> bool:
    return "gold" in layout.columns or _counts_options(layout)


def _counts_options(layout: Layout) -> bool:
    return not layout.columns.keys().isdisjoint(POSITIONS)


def _name(row: TableRow, layout: Layout, ours: str) -> str:
    """The name in one of our columns. An export's names are taken exactly as they are."""
    column = layout.columns.get(ours)
    return "" if column is None else row.text(column) or "" if is_export(layout) else row.name(column)


class PlainTable:
    """One reading of a table of plain records. It gathers what the rows say of their runs as it goes."""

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
        self.places: dict[tuple[Any, ...], tuple[RunKey, str]] = {}
        self.runs: dict[RunKey, Run] = {}
        self.dividers: Dividers = source.shared.get("dividing settings") or Dividers()
        self.kept: KeptSettings = source.shared.setdefault("kept settings", KeptSettings())
        self.facts: dict[Fact, None] = {}
        self.sample_places: list[SamplePlace] = []
        self.spellings: dict[tuple[str, str], str] = {}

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
                self._check_columns(row, layout)
                self.names_graders = grader_column(layout) is not None
            if new:
                self._describe(layout)
            if not row.typed and "primary_grader" in layout.columns:
                row.cells, row.typed = {name: unguard(cell) for name, cell in row.cells.items()}, True
            elif not row.typed:
                self.decimal_mark.settle(row, layout)
            parts_as_text(row, layout)
            if has_samples(row, layout):
                yield from trial_rows(row, layout, self.source)
            else:
                yield row, layout

    def _describe(self, layout: Layout) -> None:
        columns = layout.columns
        if not is_export(layout):
            layout.ignored += [
                columns.pop(ours) for ours in ("origin", "excluded", "additions") if ours in columns
            ]
        else:  # they repeat what `verdicts` holds
            layout.ignored = [theirs for theirs in layout.ignored if theirs not in ("score", "sure", "scale")]
        # An image serves only to tell questions apart, which ids do unless repeats are joined by their text.
        if "image" in columns and "question_id" in columns and not self.options["repeats"]:
            layout.ignored.append(columns.pop("image"))
            layout.assumed.pop("image", None)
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
        if layout.assumed.get("response") == RECORD_VALUE:
            self._check_bare_answer(row)
        if lacks := list(self._lacks(row, layout)):
            raise row.refuse(None, with_columns("; ".join(lacks), row))
        gradable = _has_gold(layout) or "correct" in columns or "verdicts" in columns
        if "label" in columns and not gradable and "label" not in self.options["columns"]:
            cure = f"pass {option('columns')} gold=label or {option('columns')} label=label"
            raise row.refuse(columns["label"], f"it could hold gold answers or tell runs apart; {cure}")
        if not gradable:
            self.source.warn("it has neither verdicts nor gold answers, so its responses are unscored")

    def _lacks(self, row: TableRow, layout: Layout) -> Iterator[str]:
        """Each meaning that a record needs and no column has, with the way to name it."""
        columns, name = layout.columns, f"{option('columns')} {{}}=COLUMN".format
        chat = row.read(columns.get("prompt") or columns.get("question"), coerce.as_prompt)
        has_outcome = any(ours in columns for ours in _OUTCOME) or _ends_in_reply(chat)
        if not has_outcome:
            yield f"no column holds a response or a verdict (pass {name('response')} or {name('correct')})"
        if not any(ours in columns for ours in IDENTITY):
            yield f"no column tells the questions apart (pass {name('question_id')} or {name('question')})"
        if "model" not in columns and not self.options["model"]:
            wide = "" if has_outcome else f", or {option('wide')} if each model has a column"
            yield f"no model is named (pass {option('model')} NAME or {name('model')}{wide})"

    def _check_bare_answer(self, row: TableRow) -> None:
        """Refuse a file such as `{"q1": "Paris"}` where nothing says what its values are."""
        cell, mapping = (
            coerce.only(row.cells[RECORD_VALUE]),
            f"{option('columns')} {{}}={RECORD_VALUE}".format,
        )
        if isinstance(cell, int | float) or coerce.is_verdict_word(cell):
            cure = f"pass {mapping('response')} or {mapping('correct')}"
            raise row.refuse(None, f"{coerce.shown(cell)} could be a reply or a verdict; {cure}")
        if not self.options["questions"]:
            cure = f"give the questions and gold answers with {option('questions')} FILE"
            raise row.refuse(None, f"it seems to hold only replies under their ids; {cure}")

    def responses(self) -> Iterator[tuple[TableRow, Response]]:
        return ((row, self._response(row, layout)) for row, layout in self.rows())

    def naming(self, layout: Layout) -> tuple[str, ...]:
        """Those of our columns that decide a row's run and dataset, or must agree within a run."""
        timeline = self._timeline(layout)
        names = (*PLACE, *SETTINGS) if has_settings(layout) else PLACE
        return (*names, *TIMES) if timeline and timeline.axes else names

    def _timeline(self, layout: Layout) -> Timeline | None:
        return None if layout.columns.keys().isdisjoint(TIMES) else self.source.shared.get("timeline")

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
        run, dataset = self.placed(row, layout, row_options(row, layout))
        cells = {ours: row.cells.get(layout.columns.get(ours, "")) for ours in (*IDENTITY, *_SIBLINGS)}
        given, text = self.given_id(row, layout), str(cells["question"] or "")
        question_id = given or text_id(text or str(cells["prompt"]))
        trial = row.read(layout.columns.get("trial"), coerce.index)
        rest = (text, *(repr(cells[ours]) for ours in _SIBLINGS))
        return run, Asked(dataset, question_id, trial, rest)

    def placed(self, row: TableRow, layout: Layout, offered: Options) -> tuple[RunKey, str]:
        columns = layout.columns
        # Keyed by text, as 1 and True would be one key and a list none.
        named = (
            is_export(layout),
            not offered[0],
            *[repr(row.cells.get(columns.get(ours, ""))) for ours in self.naming(layout)],
        )
        if (place := self.places.get(named)) is None:
            place = self.places[named] = self.place(row, layout, self._shows_choices(row, layout, offered))
        return place

    def _response(self, row: TableRow, layout: Layout) -> Response:
        columns, offered = layout.columns, row_options(row, layout)
        response = Response(
            *self.placed(row, layout, offered), "", response=row.text(columns.get("response"))
        )
        self.read_details(row, layout, response)
        self._read_question(row, layout, response)
        if not row.typed:
            self.read_blanks(response)
        response.usage = row_usage(row, layout, response.response)
        if given := self.given_id(row, layout):
            _add_image(row, layout, response)
        response.question_id = given or self._made_id(row, layout, response)
        first = self.read_answers(row, layout, response, offered)
        response.verdicts = self.outcomes.verdicts(row, layout, response, first)
        if not response.verdicts and first is None and "gold" in columns:
            self.doubts.see(response, columns["gold"])
        if response.run.label and not _has_gold(layout):
            self._check_label(row, layout, response)
        if (column := columns.get("review_samples")) and row.cells[column]:
            self._keep_places(row, column, response)
        self.read_additions(row, layout)
        return response

    def _shows_choices(self, row: TableRow, layout: Layout, offered: Options) -> bool:
        """Whether a run's first row is multiple choice. With verdicts, it may have been scored by likelihood."""
        is_ours_to_say = not (
            self.options["format"] or layout.columns.keys() & {"format", "correct", "verdicts"}
        )
        if offered[0] and is_ours_to_say and hides_options(row, layout, offered[0]):
            self.note(
                f"read as open, since the prompts show no options; if wrongly, pass {option('format')} mcq"
            )
            return False
        return bool(offered[0]) or _counts_options(layout)

    def read_additions(self, row: TableRow, layout: Layout) -> None:
        if (column := layout.columns.get("additions")) and row.cells[column]:
            self.facts |= dict.fromkeys(map(self._moved, row.read(column, export_cells.additions)))

    def read_details(self, row: TableRow, layout: Layout, response: Response) -> None:
        """Fill in the prompt, the steps, and what tells the response from its siblings."""
        column = layout.columns.get
        response.variant = _name(row, layout, "variant")
        response.trial, response.attempt = (
            row.read(column("trial"), coerce.index),
            row.read(column("attempt"), coerce.index),
        )
        ranked = row.read(column("ranked"), coerce.truth)
        response.ranked = response.attempt == 0 if ranked is None else ranked
        response.tags, response.examples = row_tags(row, layout), row_examples(row, layout)
        response.prompt = layout.optional(row, "prompt", coerce.prompt)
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

    def _read_question(self, row: TableRow, layout: Layout, response: Response) -> None:
        """Fill in the question.

        A chat is the prompt, wherever it stands. With no column of responses, its last turn can be the reply.
        """
        if is_export(layout):
            response.question = row.text(layout.columns.get("question"))
            return
        asked = row.read(layout.columns.get("question"), _question)
        if (
            "response" not in layout.columns
            and isinstance(chat := response.prompt or asked, list)
            and _ends_in_reply(chat)
        ):
            response.prompt, response.response = chat[:-1], chat[-1]["content"]
            self.note("each chat's last turn was read as the response")
        if isinstance(asked, list):
            response.prompt, asked = response.prompt or asked, _last_asked(asked)
        response.question = asked

    def _moved(self, fact: Any) -> Fact:
        """An export's fact, moved to the benchmark or label that the user gave its results."""
        if self.options["benchmark"] and hasattr(fact, "benchmark"):
            fact = replace(fact, benchmark=self.options["benchmark"])
        if self.options["label"] and isinstance(fact, Claim) and fact.with_run:
            fact = replace(fact, label=self.options["label"])
        return cast(Fact, fact)

    def _check_label(self, row: TableRow, layout: Layout, response: Response) -> None:
        """Refuse a `label` that holds gold answers, which would split each model into a run for each answer."""
        if "label" in self.options["columns"] or self.options["label"]:
            return
        for verdict in response.verdicts:
            if verdict.correct and response.run.label in (verdict.extracted, response.response):
                cure = f"pass {option('columns')} gold=label, or {option('columns')} label=label if it tells runs apart"
                raise row.refuse(layout.columns["label"], f"it seems to hold gold answers; {cure}")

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

    def place(self, row: TableRow, layout: Layout, has_choices: bool) -> tuple[RunKey, str]:
        """The run and the dataset, and on first sight of a run, what the row says of it."""
        given, column = self.options, layout.columns.get
        stated = {ours: _name(row, layout, ours) for ours in PLACE}
        if not (stated["model"] or given["model"]):
            cure = f"fill it in, or pass {option('model')}"
            raise row.refuse(column("model"), f"no model is named; {cure}")
        form = row.read(column("format"), coerce.answer_format)
        key = RunKey(
            given["benchmark"] or stated["benchmark"] or self.source.collection,
            stated["model"] or given["model"] or "",
            form or given["format"] or ("mcq" if has_choices else "open"),
            stated["method"] or given["method"] or UNSPECIFIED,
            given["label"] or stated["label"],
        )
        dataset = stated["dataset"] or given["dataset"] or key.benchmark
        for ours, taken in zip(PLACE, (*key, dataset), strict=True):
            if (other := self.spellings.setdefault((ours, normalise(taken).rstrip(".")), taken)) != taken:
                self.note(f"{ours} {other!r} and {taken!r} were kept apart; spell them alike to join them")
            flag = given.get(ours)
            if flag and flag != taken:
                self.note(f"{option(ours)} was not applied to rows that name their own {ours}")
            elif not (flag or stated[ours]) and taken not in ("", UNSPECIFIED):
                self.note(f"where no {ours} is given, it is {taken!r}; {option(ours)} sets it")
        settings = row_settings(row, layout)
        if has_settings(layout):
            key = self.dividers.labelled(key, dataset, settings)
        timed: dict[str, Any] = {}
        if timeline := self._timeline(layout):
            key, timed = timeline.place(key, Time.in_row(row, layout))
            for ours in layout.columns.keys() & set(TIMES) - timed.keys():
                self.note(
                    f"{layout.columns[ours]!r} was not kept, as it gives a run no single {_WRITTEN[ours]}"
                )
        if not (stated["dataset"] or given["dataset"]):
            self.source.without_dataset.add(key)
        if not is_export(layout):
            settings, differing = self.kept.keep(key, dataset, settings)
            for name in differing:
                self.source.warn(
                    f"the rows of {key} differ in the setting {name} within a dataset, and only the first "
                    "row's settings are kept; to make them separate runs, give them a column `label`"
                )
        if key not in self.runs:
            primary, origin = (_name(row, layout, at) for at in ("primary_grader", "origin"))
            settings |= timed
            self.runs[key] = Run(key, primary or None, origin or None, settings)
        if reason := row.text(column("excluded")):
            self.facts[Exclusion(key.benchmark, dataset, reason)] = None
        return key, dataset

    def given_id(self, row: TableRow, layout: Layout) -> str:
        given = _name(row, layout, "question_id")
        if is_export(layout) or coerce.plain_id(given) == given:
            return given
        self.note("ids such as 12.0 were read as 12")
        return coerce.plain_id(given)

    def _made_id(self, row: TableRow, layout: Layout, response: Response) -> str:
        if "question" not in layout.columns and response.prompt:
            asked = response.prompt
            response.question = asked if isinstance(asked, str) else _last_asked(asked)
            self.note("it has no questions or ids, so each prompt stands for its question")
        if not (response.question and response.question.strip()):
            column = layout.columns.get("question_id") or layout.columns.get("question")
            raise row.refuse(column, "it has neither an id nor a question; fill one in, or delete the row")
        _add_image(row, layout, response)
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


def _add_image(row: TableRow, layout: Layout, response: Response) -> None:
    if response.question and (image := row.read(layout.columns.get("image"), coerce.as_text)):
        response.question += f"\n[image: {coerce.address(image)}]"


def _question(value: Any) -> str | list[Message] | None:
    """A chat, or a text. The turns of a question in several turns are joined."""
    if isinstance(value, list) and value and all(isinstance(turn, str) for turn in value):
        return "\n\n".join(value)
    return found if isinstance(found := coerce.prompt(value), list) else coerce.text(value)


def _ends_in_reply(chat: str | list[Message] | None) -> bool:
    return isinstance(chat, list) and len(chat) > 1 and chat[-1]["role"] == "assistant"


def _last_asked(chat: list[Message]) -> str:
    return next((turn for turn in reversed(chat) if turn["role"] == "user"), chat[-1])["content"]
