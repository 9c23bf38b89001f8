"""Files and records into the database: read and stage everything, check it, then store it."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from leaderboard.actions.correct.regrading import apply_corrections
from leaderboard.actions.define import follow_definitions
from leaderboard.actions.import_results.definitions import new_definitions, stored_benchmark
from leaderboard.actions.import_results.notes import condensed, run_notes, unpaired_note
from leaderboard.columns import ResponseColumns
from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.formats.base import Grading, Note, Reader, Source
from leaderboard.formats.files.arrow_tables import UnusualError
from leaderboard.formats.logs.assemble import check_metric, forget_logs, name_reruns, turn
from leaderboard.formats.logs.survey import Survey
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.registry import LOG_READERS
from leaderboard.formats.repeats import Trials, datasets_by_file
from leaderboard.formats.tables import plain, plain_columns
from leaderboard.formats.tables.export_cells import groups_in_settings
from leaderboard.formats.tables.plain_rows import PlainTable, surveyed
from leaderboard.formats.tables.run_settings import Dividers
from leaderboard.formats.tables.timeline import Timeline
from leaderboard.formats.walk import find_sources
from leaderboard.grading.elementary import checking, generating, suite
from leaderboard.grading.judge.replies import read_verdict
from leaderboard.grading.rules.classes import ClassLabels
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import (
    REVIEW,
    SOURCE,
    Alias,
    Claim,
    Definition,
    Fact,
    Item,
    ModelDetails,
    Progress,
    Response,
    Run,
    RunKey,
    SamplePlace,
    Verdict,
)
from leaderboard.scratch import scratch_folder
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.facts import renames, save_facts
from leaderboard.store.loading.commit import batches, commit, preview, sources_that_reuse_ids
from leaderboard.store.loading.planning import Conflict, Preview
from leaderboard.store.loading.staging import Stage
from leaderboard.store.samples import restore_samples
from leaderboard.text import count

_MOST_ORIGINS = 10  # an export repeats them in every row
GRADING = Grading(
    grade_by_rules,
    lambda reply: read_verdict(reply).correct,
    {name: tuple(task.subsets) for name, task in suite.TASKS.items()},
    generating.question,
    checking.check,
)


@dataclass
class ImportSummary:
    """What an import read, changed and refused.

    Its sentences name options with `option`, so a front end has them `spelled`.
    """

    dry_run: bool = False
    read: list[tuple[str, str, int]] = field(default_factory=list)  # source, its format, its responses
    runs: dict[RunKey, Preview] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # notes that bear on a score
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)

    @property
    def loss(self) -> str:
        """What storing would delete that people wrote; empty if nothing."""
        losing = {key: run.reviews_lost for key, run in self.runs.items() if run.reviews_lost}
        if not losing:
            return ""
        runs = listed(list(map(str, losing)), 3)
        return f"deletes {count(sum(losing.values()), 'review')} of replies that are changed or removed, in {runs}"


@dataclass
class _SourceResult:
    """All that one source gave, apart from its staged responses."""

    name: str
    format: str
    origin: str
    notes: Iterable[Note] = ()
    responses: int = 0
    unjudged: Counter[str] = field(default_factory=Counter)  # why the rules gave no verdict, and how often
    first_graders: dict[RunKey, str] = field(default_factory=dict)
    others: list[Run | SamplePlace | Fact] = field(default_factory=list)


def ingest(db: Database, items: Iterable[Item], origin: str, *, replace: bool = False) -> ImportSummary:
    """Store records that come from no file. Raises if they cannot be stored."""
    with importing(db, replace=replace) as job:
        job.read(items, _SourceResult(origin, "records", origin))
        if failed := job.check().failed:
            raise LeaderboardError(failed[0])
        if loss := job.summary.loss:
            raise LeaderboardError(
                f"nothing was stored, as that {loss}; use {option('label')} NAME, or remove the run first"
            )
        job.store()
        return job.summary


@contextmanager
def importing(db: Database, *, replace: bool = False, progress: Progress | None = None) -> Iterator["Import"]:
    try:
        with scratch_folder() as folder:
            yield Import(db, Stage(folder), replace, progress or (lambda doing, done, total: None))
    except OSError as error:
        raise LeaderboardError(
            f"{error.filename or tempfile.gettempdir()}: {error.strerror or error}; an import needs room in the "
            "temporary folder, which TMPDIR sets"
        ) from None


def _first_grader(verdicts: list[Verdict]) -> str:
    return next((verdict.grader for verdict in verdicts if verdict.grader != REVIEW), SOURCE)


class Import:
    """One import: read the sources, check them against the database, then store them.

    A source that fails stores nothing, and is listed in the summary; the others are still stored.
    """

    def __init__(self, db: Database, stage: Stage, replace: bool, progress: Progress) -> None:
        self.db, self.stage, self.replace, self.progress = db, stage, replace, progress
        self.summary = ImportSummary()
        self.renames = renames(db)
        self.sources: dict[int, _SourceResult] = {}
        self.trials = Trials()
        self.definitions: list[Definition] = []  # those that storing adds
        self.redefined: list[str] = []  # the parts that the user names for what is replaced
        self.has_threshold = False
        self.started = self.responses = 0

    def read_paths(self, paths: Sequence[Path], options: ReadOptions) -> None:
        self.progress("Unpacking", 0, None)
        found = find_sources(paths, options, self.stage.folder, GRADING)
        self.summary.skipped += found.skipped
        self.summary.failed += found.failed
        survey = Survey(cache(partial(stored_benchmark, self.db)), self.replace)
        tables = [source for reader, source in found.sources if reader is plain.READER]
        known = (
            lambda benchmark: survey.stored(benchmark).settings,
            lru_cache(1)(lambda run: reads.asked(self.db, self._renamed_run(run))),
            self.replace,
            bool(options.get("repeats")),
        )
        distinct, by_row = plain_columns.distinct_settings, PlainTable.settings_by_row
        dividers = {
            "dividing settings": Dividers(
                surveyed(tables, distinct, {}), surveyed(tables, by_row, {}), *known
            )
        }
        timeline = Timeline(surveyed(tables, PlainTable.times, dividers), *known)
        for _, source in found.sources[:1]:
            source.shared.update({"log survey": survey, "timeline": timeline, **dividers})
        read = {self._read_source(*each): each for each in found.sources}
        logs = [(at, each) for at, each in read.items() if each[0] in LOG_READERS and at in self.sources]
        in_turn = sorted(logs, key=lambda log: turn(log[1][1]))
        if not survey.complete() or in_turn != logs:
            logs = self._read_logs_again(dict(in_turn))
        if logs and name_reruns(logs[0][1][1]):
            self._read_logs_again(dict(logs))
        if self.replace:
            self.redefined = [name for name in ("metric", "scale") if options.get(name)]
        self.has_threshold = options.get("threshold") is not None
        self._split_by_file({number: each for number, each in read.items() if each[1].without_dataset})
        for _, source in found.sources[-1:]:
            check_metric(source)

    def _read_logs_again(
        self, logs: dict[int, tuple[Reader, Source]]
    ) -> list[tuple[int, tuple[Reader, Source]]]:
        """Later logs have changed the metric or the label that an earlier one was read with. Returns those read."""
        for number, (_, source) in logs.items():
            self._drop(number)
            forget_logs(source)
        read = {
            self._read_source(reader, changed(log, notes={})): (reader, log) for reader, log in logs.values()
        }
        return [(at, each) for at, each in read.items() if at in self.sources]

    def _read_source(self, reader: Reader, source: Source) -> int:
        source = changed(source)  # so that what its `file` keeps in memory is let go after the reading
        origin = f"{reader.name}: {source.given or source.collection}"
        if reader is plain.READER:
            try:
                return self.read(
                    plain_columns.read(source), _SourceResult(source.name, reader.name, origin, source.notes)
                )
            except UnusualError:
                self._drop(self.started - 1)
                source.notes.clear()
        return self.read(
            self._items(reader, source), _SourceResult(source.name, reader.name, origin, source.notes)
        )

    def _items(self, reader: Reader, source: Source) -> Iterator[Item]:
        options, is_table = source.options, reader is plain.READER
        if (options["wide"] or options["questions"]) and not is_table:
            source.note(f"{option('wide')} and {option('questions')} apply only to plain records")
        # A log's copy or retry is no repeat, so only tables share one count.
        trials = self.trials if is_table else Trials()
        items = reader.read(source)
        yield from trials.numbered(items, source) if options["repeats"] else items

    def _split_by_file(self, unnamed: dict[int, tuple[Reader, Source]]) -> None:
        """Read again, each as a dataset of its own, the files that name no dataset and reuse each other's ids."""
        unnamed = {number: each for number, each in unnamed.items() if number in self.sources}
        files = Counter(key for number in unnamed for key in self.sources[number].first_graders)
        self.stage.flush()
        clashes = [
            pair
            for batch in batches(self.stage, (run for run in self._runs() if files[run.key] > 1))
            for pair in sources_that_reuse_ids(self.db, self.stage, batch)
            if unnamed.keys() >= set(pair)
        ]
        boards = {key.benchmark for number, _ in clashes for key in unnamed[number][1].without_dataset}
        paths = {
            at: each.path
            for at, (_, each) in unnamed.items()
            if boards & {key.benchmark for key in each.without_dataset}
        }
        for number, dataset in datasets_by_file(paths, {key.model for key in files}, clashes).items():
            reader, source = unnamed[number]
            self._drop(number)
            source = changed(source, options=source.options | {"dataset": dataset}, notes={})
            source.warn(
                "each file became a dataset, as they reuse ids; if they are repeats of the same questions, "
                f"pass {option('repeats')} trials"
            )
            self._read_source(reader, source)

    def read(self, items: Iterable[Item | ResponseColumns], source: _SourceResult) -> int:
        number, self.started = self.started, self.started + 1
        self.sources[number] = source
        try:
            classes = ClassLabels()
            for item in classes.reading_ahead(map(self._renamed, items) if self.renames else items):
                if isinstance(item, Response):
                    self._stage(item, number, source, classes)
                elif isinstance(item, ResponseColumns):
                    self._stage_columns(item, number, source)
                else:
                    source.others.append(item)
        except LeaderboardError as error:
            self._fail(number, error.message)
        return number

    def check(self) -> ImportSummary:
        self.stage.finish()
        summary = self.summary
        while conflicts := self._preview():
            for conflict in conflicts:
                if self.sources.keys() >= {conflict.source, conflict.other_source} - {None}:
                    self._fail(conflict.source, self._explain(conflict))
        notes: list[Note] = []
        for source in self.sources.values():
            summary.read.append((source.name, source.format, source.responses))
            summary.facts += [
                fact for fact in source.others if isinstance(fact, Fact) and not isinstance(fact, Definition)
            ]
            notes += source.notes
            for first, amount in source.unjudged.items():
                text = f"the rules left {count(amount, 'response')} unscored. First, question {first}"
                notes.append(Note(text, source.name, warning=True))
        self.definitions = new_definitions(self.db, self._declared(), self.redefined)
        notes[:0] = [note for key, found in summary.runs.items() for note in run_notes(key, found)]
        summary.warnings = condensed(note for note in notes if note.warning)
        summary.notes = condensed(note for note in notes if not note.warning)
        return summary

    def confirm(self, agreed: bool | Callable[[str], bool]) -> None:
        """Raises if storing would delete reviews, unless the user has agreed, or does when asked."""
        if (loss := self.summary.loss) and not (agreed(loss) if callable(agreed) else agreed):
            raise LeaderboardError(
                f"nothing was stored, as this import {loss}; "
                f"use {option('label')} NAME to keep both, or {option('yes')} to delete them"
            )

    def store(self) -> None:
        # Facts first, so that no reader ever sees an excluded dataset counted.
        summary, unpaired = self.summary, []
        save_facts(self.db, [*summary.facts, *self.definitions])
        waiting = [run for run in self._runs() if not summary.runs[run.key].changes_nothing]
        for batch in self._batches("Storing runs", waiting):
            lost = sum(summary.runs[run.key].reviews_lost for run in batch)
            unpaired += commit(self.db, self.stage, batch, replace=self.replace, reviews_lost=lost)
        summary.warnings += condensed(map(unpaired_note, unpaired))
        if not self.has_threshold:  # its verdicts are right or wrong, on no scale
            follow_definitions(self.db, list(summary.runs), self.definitions if self.redefined else [])
        if corrected := apply_corrections(self.db):
            summary.notes.append(
                f"Corrections of gold answers were then applied to {count(corrected, 'response')}."
            )
        items = (item for source in self.sources.values() for item in source.others)
        summary.notes += restore_samples(self.db, (item for item in items if isinstance(item, SamplePlace)))

    def _stage(self, response: Response, number: int, source: _SourceResult, classes: ClassLabels) -> None:
        if implied := not response.verdicts:
            response = changed(response, verdicts=[verdict := grade_by_rules(response, classes)])
            if verdict.status == "unjudged":
                source.unjudged[next(iter(source.unjudged), f"{response.question_id}: {verdict.reason}")] += 1
        if response.run not in source.first_graders:
            source.first_graders[response.run] = _first_grader(response.verdicts)
        self.stage.add(response, number, implied=implied)
        self._count(source, 1)

    def _stage_columns(self, batch: ResponseColumns, number: int, source: _SourceResult) -> None:
        places, firsts = np.unique(batch.places.codes, return_index=True)
        for place, verdicts in zip(places, batch.verdicts.codes[firsts], strict=True):
            key, _ = batch.places.values[place]
            source.first_graders.setdefault(key, _first_grader(batch.verdicts.values[verdicts]))
        self.stage.add_columns(batch, number)
        self._count(source, len(batch))

    def _count(self, source: _SourceResult, responses: int) -> None:
        source.responses += responses
        self.responses += responses
        if self.responses % 2000 < responses:
            self.progress("Reading responses", self.responses, None)

    def _preview(self) -> list[Conflict]:
        self.summary.runs, conflicts = {}, []
        for batch in self._batches("Checking runs", self._runs()):
            previews, found = preview(self.db, self.stage, batch, replace=self.replace)
            self.summary.runs |= previews
            conflicts += found
        return sorted(conflicts, key=lambda conflict: conflict.source)

    def _batches(self, doing: str, runs: list[Run]) -> Iterator[list[Run]]:
        done = 0
        for batch in batches(self.stage, runs):
            self.progress(doing, done, len(runs))
            yield batch
            done += len(batch)

    def _explain(self, conflict: Conflict) -> str:
        what = (
            f"{self.sources[conflict.source].name}: {count(conflict.responses, 'response')} of {conflict.run}, "
            f"first question {conflict.question_id} in {conflict.dataset},"
        )
        cure = f"{option('replace')} to overwrite, or {option('label')} NAME to keep both"
        if conflict.other_source is None:
            return f"{what} would differ from what is stored; use {cure}"
        if conflict.other_source == conflict.source:
            return f"{what} came twice and differ; tell them apart by trial, variant or label"
        return f"{what} would differ from {self.sources[conflict.other_source].name}; import it alone, with {cure}"

    def _runs(self) -> list[Run]:
        """The first source to state a run's primary grader, its origin or a setting decides it.

        Where none states an origin, that names the run's sources.
        """
        runs: dict[RunKey, Run] = {}
        origins: defaultdict[RunKey, dict[str, None]] = defaultdict(dict)
        stated: defaultdict[RunKey, list[Run]] = defaultdict(list)
        for source in self.sources.values():
            for key, grader in source.first_graders.items():
                runs.setdefault(key, Run(key, grader))
                origins[key][source.origin] = None
            for item in source.others:
                if isinstance(item, Run):
                    stated[item.key].append(item)
        for run in runs.values():
            named, more = list(origins[run.key])[:_MOST_ORIGINS], len(origins[run.key]) - _MOST_ORIGINS
            run.origin = "; ".join(named) + f"; and {more:,} more" * (more > 0)
            for said in reversed(stated[run.key]):
                run.primary_grader, run.origin = (
                    said.primary_grader or run.primary_grader,
                    said.origin or run.origin,
                )
                run.settings |= said.settings
        return list(runs.values())

    def _declared(self) -> list[Definition]:
        """What the sources declare, in the order in which it takes precedence."""
        items = [item for source in self.sources.values() for item in source.others]
        exported = [
            part for run in reversed(items) if isinstance(run, Run) for part in groups_in_settings(run)
        ]
        return [item for item in items if isinstance(item, Definition)] + exported

    def _renamed(self, item: Item | ResponseColumns) -> Item | ResponseColumns:
        """The item under its model's new name, if the model has been renamed."""
        if isinstance(item, ResponseColumns):
            places = [(self._renamed_run(key), dataset) for key, dataset in item.places.values]
            return changed(item, places=changed(item.places, values=places))
        if isinstance(item, Run):
            return changed(item, key=self._renamed_run(item.key))
        if isinstance(item, Response | SamplePlace):
            return changed(item, run=self._renamed_run(item.run))
        if isinstance(item, Claim | Alias | ModelDetails):
            return changed(item, model=self.renames.get(item.model, item.model))
        return item

    def _renamed_run(self, key: RunKey) -> RunKey:
        return key._replace(model=self.renames.get(key.model, key.model))

    def _fail(self, number: int, message: str) -> None:
        self._drop(number)
        self.summary.failed.append(message)

    def _drop(self, number: int) -> None:
        self.stage.discard(number)
        del self.sources[number]
