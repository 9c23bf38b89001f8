"""Which run and dataset each row of plain records belongs to."""

from typing import Any

from leaderboard.errors import option
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import Layout
from leaderboard.formats.tables.plain_layout import (
    counts_options,
    counts_resolved,
    has_settings,
    is_export,
    name_in,
)
from leaderboard.formats.tables.question_cells import (
    Options,
    hides_options,
)
from leaderboard.formats.tables.run_settings import SETTINGS, Dividers, KeptSettings, row_settings
from leaderboard.formats.tables.timeline import TIMES, Time, Timeline
from leaderboard.records import (
    UNSPECIFIED,
    Definition,
    Exclusion,
    Run,
    RunKey,
)
from leaderboard.text import normalise

PLACE = (*RunKey._fields, "dataset")
_WRITTEN = {"step": "number", "date": "date such as 2026-01-31"}


class PlainRuns:
    """The runs of one table, with what its rows have said of them so far."""

    def __init__(self, source: Source) -> None:
        self.source, self.options, self.note = source, source.options, source.note
        self.facts: dict[Exclusion | Definition, None] = {}
        self.places: dict[tuple[Any, ...], tuple[RunKey, str]] = {}
        self.stated: dict[RunKey, Run] = {}
        self.dividers: Dividers = source.shared.get("dividing settings") or Dividers()
        self.kept: KeptSettings = source.shared.setdefault("kept settings", KeptSettings())
        self.spellings: dict[tuple[str, str], str] = {}

    def naming(self, layout: Layout) -> tuple[str, ...]:
        """Those of our columns that decide a row's run and dataset, or must agree within a run."""
        timeline = self._timeline(layout)
        names = (*PLACE, *SETTINGS) if has_settings(layout) else PLACE
        return (*names, *TIMES) if timeline and timeline.axes else names

    def _timeline(self, layout: Layout) -> Timeline | None:
        return None if layout.columns.keys().isdisjoint(TIMES) else self.source.shared.get("timeline")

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
        return bool(offered[0]) or counts_options(layout)

    def place(self, row: TableRow, layout: Layout, has_choices: bool) -> tuple[RunKey, str]:
        """The run and the dataset, and on first sight of a run, what the row says of it."""
        given, column = self.options, layout.columns.get
        stated = {ours: name_in(row, layout, ours) for ours in PLACE}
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
        if key not in self.stated:
            primary, origin = (name_in(row, layout, at) for at in ("primary_grader", "origin"))
            settings |= timed
            self.stated[key] = Run(key, primary or None, origin or None, settings)
        if counts_resolved(layout):
            self.facts[Definition(key.benchmark, "unscored", "wrong")] = None
        if reason := row.text(column("excluded")):
            self.facts[Exclusion(key.benchmark, dataset, reason)] = None
        return key, dataset
